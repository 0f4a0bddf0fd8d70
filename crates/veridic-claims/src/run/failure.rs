//! Why a run did not reach its end, in the project's own words, and what to do about it.

use std::path::Path;
use std::time::Duration;

use regex::Regex;
use veridic_model::Location;
use veridic_privacy::secrets::hidden;
use veridic_sandbox::Ending;

use super::entry::{Language, Step};
use super::environment::Environment;
use super::{Ended, FLOOD_BYTES, Project, Run, survey};

const LONGEST_MESSAGE: usize = 300;

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    /// One sentence, with the real error.
    pub why: String,
    pub fix: String,
    pub location: Option<Box<Location>>,
    /// A time limit ended the run, so another run may get further.
    pub timed_out: bool,
}

impl Failure {
    pub fn new(why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { why: why.into(), fix: fix.into(), location: None, timed_out: false }
    }
}

#[rustfmt::skip]
const NETWORK: &[&str] = &[
    "urlopen error", "name resolution", "Name or service not known", "nodename nor servname",
    "gaierror", "Network is unreachable", "Could not resolve host", "Couldn't resolve host",
    "unable to resolve host", "Max retries exceeded", "ConnectError", "NewConnectionError",
    "getaddrinfo", "fetch failed", "connect EPERM", "cannot open URL", "cannot open the connection to 'http",
    "curl: (7)", "curl: (6)", "_socket.socket.__init__",
];

/// How each language reports a missing package, and the command that installs one.
const PACKAGES: &[(&str, &str)] = &[
    (r"No module named '?([\w]+)", "pip"),
    (r"Missing optional dependency '([\w-]+)'", "pip"),
    (r"No matching distribution found for ([\w.-]+)", "pip"),
    (r"Cannot find (?:module|package) '([@\w][^']*)'", "npm install {}"),
    (r"there is no package called .([\w.]+)", "Rscript -e 'install.packages(\"{}\")'"),
    (r"Package (\w+) (?:not found|.* is required but)", "julia -e 'import Pkg; Pkg.add(\"{}\")'"),
    (r"(?:no matching package named|failed to download) `([\w-]+)", "cargo fetch"),
];

/// Modules whose package on PyPI has another name.
const DISTRIBUTIONS: &[(&str, &str)] = &[
    ("sklearn", "scikit-learn"),
    ("skimage", "scikit-image"),
    ("imblearn", "imbalanced-learn"),
    ("cv2", "opencv-python"),
    ("PIL", "pillow"),
    ("yaml", "pyyaml"),
    ("bs4", "beautifulsoup4"),
    ("dotenv", "python-dotenv"),
    ("dateutil", "python-dateutil"),
];

/// The line that states the error, by preference: Python and Node, then Rust's panics, R, Julia
/// and compilers. The flag says whether the last match is the one that ended the run.
const MESSAGES: &[(&str, bool)] = &[
    (r"(?m)^ERROR: (?:LoadError: )*(.+)", false),
    (
        r"(?m)^((?:\w+\.)*\w*(?:Error|Exception|Interrupt|Exit|error)(?: \[\w+\])?: .+|\w+Error)$",
        true,
    ),
    (r"panicked at .*:\n(.+)", false),
    (r"(?m)^(Error in .*(?:\n  .+)?)", true),
    (r"(?m)((?:fatal )?error(?:\[E\d+\])?: .+)", false),
];

pub(super) struct Scene<'a> {
    pub project: &'a Project,
    pub environment: &'a Environment,
    pub run: &'a Run,
    pub step: &'a Step,
    pub timeout: Duration,
}

impl Scene<'_> {
    pub fn explain(&self, ended: &Ended) -> Failure {
        let (what, fix) = match ended.ending {
            _ if ended.flooded => (
                format!("printed more than {} MiB and was stopped", FLOOD_BYTES >> 20),
                "Print less: write bulk output to a file.".to_owned(),
            ),
            Ending::TimedOut => (
                format!("was still running after {} s and was stopped", self.timeout.as_secs_f64()),
                "If it needs longer, raise --timeout. If it waits for something, remove the wait."
                    .to_owned(),
            ),
            Ending::OutOfMemory => (
                "passed the memory limit and was stopped".to_owned(),
                "Raise --memory-mb, or hold less in memory.".to_owned(),
            ),
            Ending::TooManyProcesses => (
                "started too many processes and was stopped".to_owned(),
                "Use a pool with a fixed number of workers.".to_owned(),
            ),
            Ending::Exited(code) => self.crash(code, ended),
        };
        let stop = if what.ends_with(['.', '?', '!']) { "" } else { "." };
        Failure {
            why: format!("`{}` {what}{stop}", self.step.shown),
            fix,
            location: self.location(&ended.stderr).filter(|_| !ended.flooded).map(Box::new),
            timed_out: ended.ending == Ending::TimedOut,
        }
    }

    fn crash(&self, code: i32, ended: &Ended) -> (String, String) {
        let said = if ended.stderr.trim().is_empty() { &ended.stdout } else { &ended.stderr };
        // Earlier lines are warnings that the run survived.
        let said = &said[said.floor_char_boundary(said.len().saturating_sub(20_000))..];
        let error = message(said).filter(|_| code < 128 || !said.contains("Fatal Python error"));
        let ending = match signal_name(code) {
            Some(signal) => format!("crashed with {signal}"),
            None => format!("failed with exit code {code}"),
        };
        let told =
            |what: &str| error.as_ref().map_or(what.to_owned(), |it| format!("{what}: {it}"));
        if let Some((package, fix)) = self.missing_package(said) {
            (told(&format!("needs the package `{package}`, which is not installed")), fix)
        } else if NETWORK.iter().any(|words| said.contains(words)) {
            let fix = "Download the data once, keep it in the project and read it from there.";
            (told("needs the network, which the sandbox does not have"), fix.to_owned())
        } else if let Some(program) = first_group(r"(?m)([\w.+-]+): (?:command )?not found$", said)
        {
            let fix = format!("Install `{program}` and put it on PATH.");
            (format!("needs the program `{program}`, which was not found"), fix)
        } else {
            (told(&ending), self.fix(code, error.as_deref().unwrap_or_default()))
        }
    }

    fn missing_package(&self, said: &str) -> Option<(String, String)> {
        let (package, command) = PACKAGES
            .iter()
            .find_map(|(pattern, command)| Some((first_group(pattern, said)?, *command)))?;
        let own = |name: &str| name.split(['/', '.']).any(|part| part == package);
        if self.project.files().any(own) && command == "pip" {
            return None;
        }
        let fix = match &self.environment.python {
            Some(python) if command == "pip" => {
                let renamed = DISTRIBUTIONS.iter().find(|(module, _)| *module == package);
                format!(
                    "Run `{} -m pip install {}`, or name the project's interpreter with --python.",
                    python.executable.display(),
                    renamed.map_or(&*package, |(_, distribution)| distribution)
                )
            }
            _ => format!("Run `{}` in the project.", command.replace("{}", &package)),
        };
        Some((package, fix))
    }

    fn fix(&self, code: i32, error: &str) -> String {
        let links = self.project.survey.links_out.iter();
        let outside = first_group(r#"['"`‘ ](/[^'"`’:]+)"#, error).filter(|it| {
            Path::new(it).exists() || Path::new(it).starts_with(self.project.folder())
        });
        if let Some((link, target)) = links.into_iter().find(|(name, _)| error.contains(name)) {
            let target = target.display();
            format!("{link} is a link out of the project. To follow it, pass --allow {target}")
        } else if outside
            .as_ref()
            .is_some_and(|it| Path::new(it).starts_with(self.project.folder()))
        {
            "This sandbox runs the copy at another path. Use a path relative to the project, or \
             install bubblewrap."
                .to_owned()
        } else if let Some(path) = outside {
            format!(
                "The run sees only a copy of the project. Use a path relative to the project, or \
                 let it read this one with --allow {path}"
            )
        } else if code == 128 + 25 || error.contains("File too large") {
            "One file may hold at most 4 GiB. Write less.".to_owned()
        } else if error.contains("EOFError") {
            "Nobody answers prompts in the sandbox. Take the value as an argument.".to_owned()
        } else if error.contains("arguments are required") || error.to_lowercase().contains("usage")
        {
            "Put the whole command, with its arguments, in the README or under run.entrypoint in \
             verify.yaml."
                .to_owned()
        } else {
            format!(
                "Fix the error, so that `{}` runs to its end. If that is the wrong command, set \
                 run.entrypoint in verify.yaml.",
                self.step.shown
            )
        }
    }

    /// The innermost line of the project's own code that the error output names.
    fn location(&self, stderr: &str) -> Option<Location> {
        let stderr = &stderr[stderr.floor_char_boundary(stderr.len().saturating_sub(100_000))..];
        let python = r#"File "([^"]+)", line (\d+)"#;
        if let Some((_, dump)) = stderr.rsplit_once("Fatal Python error") {
            let current = dump.split_once("Current thread").map_or(dump, |(_, rest)| rest);
            return self.places(python, current).into_iter().next();
        }
        // Python lists the innermost call last; the others list it first.
        let others = r"(?:file://)?([\w./-]+\.\w+)(?::|: line |: |#)(\d+)";
        let not_warnings: Vec<&str> =
            stderr.lines().filter(|line| !line.contains("arning")).collect();
        let first = || self.places(others, &not_warnings.join("\n")).into_iter().next();
        self.places(python, stderr).pop().or_else(first)
    }

    fn places(&self, pattern: &str, text: &str) -> Vec<Location> {
        let place = |found: regex::Captures| {
            let (file, line) = (&found[1], found[2].parse().ok()?);
            Language::of(file)?;
            let from_cwd = survey::resolve(&self.step.cwd, file);
            let names = from_cwd.as_deref().into_iter().chain([file]);
            names.into_iter().find_map(|name| self.run.locate(Path::new(name), line))
        };
        Regex::new(pattern).iter().flat_map(|it| it.captures_iter(text)).filter_map(place).collect()
    }
}

fn first_group(pattern: &str, text: &str) -> Option<String> {
    Some(Regex::new(pattern).ok()?.captures(text)?[1].to_owned())
}

/// The error as the program stated it, on one line.
fn message(said: &str) -> Option<String> {
    let stated = MESSAGES.iter().find_map(|(pattern, last)| {
        let pattern = Regex::new(pattern).ok()?;
        let mut all = pattern.captures_iter(said).filter_map(|found| found.get(1));
        if *last { all.last() } else { all.next() }.map(|found| found.as_str())
    });
    let is_own = |line: &&str| !line.trim().is_empty() && !line.starts_with("make");
    let text = stated.or_else(|| said.lines().rfind(is_own))?;
    // Before it is cut, which may leave half of a secret.
    let line = hidden(&text.split_whitespace().collect::<Vec<_>>().join(" "), &[]);
    Some(line.chars().filter(|c| !c.is_control()).take(LONGEST_MESSAGE).collect())
}

fn signal_name(code: i32) -> Option<&'static str> {
    Some(match code - 128 {
        4 => "an illegal instruction",
        6 => "an abort",
        8 => "an arithmetic fault",
        9 => "a kill signal",
        11 => "a segmentation fault",
        25 => "a file over the size limit",
        _ => return None,
    })
}
