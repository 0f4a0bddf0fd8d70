//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::StyledStr;
use serde::Serialize;
use serde_json::{Value, json};
use terminal_size::{Width, terminal_size_of};
use veridic::{Error, Result, Screen};

/// Longer lines are hard to read.
const WIDEST: usize = 120;

/// Standard output. In a pipe or a file it is 100 columns wide.
pub fn screen() -> Screen {
    let width = terminal_size_of(io::stdout()).map(|(Width(width), _)| WIDEST.min(width.into()));
    Screen {
        width: width.unwrap_or(Screen::default().width),
        colour: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
    }
}

/// A reader that has gone away is no error: the exit code still gives the verdict.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_help(help: &StyledStr) -> Result<()> {
    print(&if screen().colour { help.ansi().to_string() } else { help.to_string() })
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&to_json(value)?)
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string_pretty(value);
    // GitHub's runner obeys `##[` anywhere in a job's log. It can only be inside a string.
    let json = json.map(|text| text.replace("##[", "##\\u005b"));
    json.map(|text| text + "\n").map_err(|error| Error::new(format!("cannot write JSON: {error}")))
}

/// Shows an error on standard error. In a log it is not wrapped, so that it can be searched.
pub fn complain(error: &Error) {
    let mut stderr = io::stderr();
    let width = if stderr.is_terminal() { screen().width } else { u16::MAX.into() };
    let screen = Screen { width, colour: AutoStream::choice(&stderr) != ColorChoice::Never };
    // There is nowhere left to report a failure to.
    let _ = stderr.write_all(screen.error(error).as_bytes());
}

/// A line on standard error. If that is closed, the work goes on.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn error_json(error: &Error) -> Value {
    json!({ "message": error.message, "location": error.location })
}
