//! A child process that runs command lines, one at a time. The Python package starts one too.
//!
//! Work that is cancelled or overdue can then be ended whole, whatever it is doing, and a crash
//! takes nothing else along. Each line of its input is a command line in JSON. Its output is what
//! the command prints, and lines that start with a record separator and hold an [`Event`].

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Signal, getpid, kill_process};
use serde::{Deserialize, Serialize};
use veridic::{Error, Location, Progress, Result};
use veridic_model::bail;

use crate::cli::{self, output, progress};

/// JSON cannot hold this character unescaped.
const SEPARATOR: char = '\u{1e}';
const TICK: Duration = Duration::from_millis(50);
const BETWEEN_REPORTS: Duration = Duration::from_millis(200);
/// An engine with nothing to do for this long lets its Python parent go.
const IDLE: Duration = Duration::from_secs(30 * 60);
/// For an engine to end its sandboxes and remove their folders.
const CLEANING_TIME: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
enum Event {
    Printed(String),
    Progress(String),
    Done,
    Failed { message: String, location: Option<Box<Location>> },
}

/// Whoever waits for a command.
pub trait Watcher {
    fn progress(&mut self, _text: String) {}

    fn has_left(&self) -> bool {
        false
    }
}

impl Watcher for () {}

/// Starts its process when it is first needed, and again after ending it.
#[derive(Default)]
pub struct Engine(Option<Process>);

struct Process {
    child: Child,
    events: Receiver<Event>,
}

impl Engine {
    /// What the command printed. Past `limit`, or once the watcher has left, its whole process
    /// tree is ended.
    pub fn run(
        &mut self,
        line: &[String],
        limit: Duration,
        watcher: &mut dyn Watcher,
    ) -> Result<String> {
        let unstarted = |error| Error::new(format!("cannot start the verifier: {error}"));
        let alive = self.0.take().and_then(|mut it| it.order(line).is_ok().then_some(it));
        let fresh = || Process::start().and_then(|mut it| it.order(line).map(|()| it));
        let process = alive.map_or_else(fresh, Ok).map_err(unstarted)?;
        let (started, mut printed) = (Instant::now(), String::new());
        let outcome = loop {
            match process.events.recv_timeout(TICK) {
                Ok(Event::Printed(text)) => printed += &text,
                Ok(Event::Progress(text)) => watcher.progress(text),
                Ok(Event::Done) => break Ok(printed),
                Ok(Event::Failed { message, location }) => break Err(Error { message, location }),
                Err(RecvTimeoutError::Disconnected) => bail!(
                    "the verifier's process ended unexpectedly. To see why, run: veridic {}",
                    line.join(" ")
                ),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if watcher.has_left() {
                bail!("the call was cancelled");
            } else if started.elapsed() > limit {
                bail!(
                    "stopped at the limit of {:.0} s. Make the code faster, or run this in a \
                     terminal, where there is no such limit: veridic {}",
                    limit.as_secs_f64(),
                    line.join(" ")
                );
            }
        };
        self.0 = Some(process);
        outcome
    }
}

impl Process {
    fn start() -> io::Result<Self> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(["mcp", "--engine"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let lines = BufReader::new(child.stdout.take().expect("it was piped")).lines();
        let (sender, events) = mpsc::channel();
        let event = |line: String| {
            let told = line.strip_prefix(SEPARATOR).and_then(|it| serde_json::from_str(it).ok());
            told.unwrap_or_else(|| Event::Printed(line + "\n"))
        };
        thread::spawn(move || {
            lines.map_while(io::Result::ok).try_for_each(|it| sender.send(event(it)))
        });
        Ok(Self { child, events })
    }

    fn order(&mut self, line: &[String]) -> io::Result<()> {
        let input = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all((serde_json::to_string(line)? + "\n").as_bytes())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        // Its output closes when it has cleaned up.
        let deadline = Instant::now() + CLEANING_TIME;
        while self.events.recv_timeout(deadline.saturating_duration_since(Instant::now())).is_ok() {
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The engine's own side. It ends when its input does, even in the middle of a command.
pub fn serve() -> Result<u8> {
    progress::relay_to(Relay::default());
    let (sender, orders) = mpsc::channel();
    thread::spawn(move || {
        let _ = io::stdin().lines().map_while(io::Result::ok).try_for_each(|it| sender.send(it));
        // As for Ctrl-C, the handler ends the sandboxes and removes their folders.
        let _ = kill_process(getpid(), Signal::TERM);
        thread::sleep(CLEANING_TIME);
    });
    loop {
        let order = match orders.recv_timeout(IDLE) {
            Ok(order) => order,
            Err(RecvTimeoutError::Timeout) => {
                veridic::keep_warm(false);
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(0),
        };
        veridic::keep_warm(true);
        let line: Vec<String> = serde_json::from_str(&order).unwrap_or_default();
        tell(&match cli::execute(["veridic".to_owned()].into_iter().chain(line).map(Into::into)) {
            Ok(_) => Event::Done,
            Err(Error { message, location }) => Event::Failed { message, location },
        });
    }
}

/// The empty line ends whatever the command left unfinished.
fn tell(event: &Event) {
    // If nobody is listening, the end of the input follows.
    let _ = output::print(&format!("\n{SEPARATOR}{}\n", serde_json::json!(event)));
}

/// Tells the engine's caller how the work goes.
#[derive(Default)]
struct Relay(Mutex<Stage>);

#[derive(Default)]
struct Stage {
    name: String,
    done: u64,
    total: u64,
    told: Option<Instant>,
}

impl Progress for Relay {
    fn stage(&self, name: &str, total: u64) {
        let mut stage = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *stage = Stage { name: name.to_owned(), done: 0, total, told: Some(Instant::now()) };
        tell(&Event::Progress(name.to_owned()));
    }

    fn advance(&self, steps: u64) {
        let mut stage = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        stage.done += steps;
        if stage.total > 0 && stage.told.is_none_or(|it| it.elapsed() > BETWEEN_REPORTS) {
            stage.told = Some(Instant::now());
            tell(&Event::Progress(format!("{}: {} of {}", stage.name, stage.done, stage.total)));
        }
    }
}
