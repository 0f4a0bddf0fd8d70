//! The ways in which a call gives no positions, and how to tell the user.

use std::path::PathBuf;

use serde::Deserialize;
use veridic_model::text::counted;
use veridic_model::{Bars, Error, Location};

use super::Site;

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub(crate) struct Exception {
    #[serde(rename = "type")]
    kind: String,
    message: String,
    /// The module that could not be found.
    module: Option<String>,
    /// Files and lines, outermost first.
    stack: Vec<(PathBuf, Option<u32>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Fault {
    Raised(Box<Exception>),
    WrongLength(usize),
    Infinite {
        row: usize,
    },
    /// A negative code is the signal that ended it.
    Died {
        code: i64,
        at: Option<Box<Location>>,
    },
}

impl Fault {
    /// The error to give when the call on the whole table ends this way.
    pub fn into_error(self, site: &Site, bars: &Bars) -> Error {
        let title = site.code.title();
        let (message, at) = match self {
            Self::Raised(exception) => {
                let mut innermost = exception.stack.iter().rev();
                let at = innermost.find_map(|(file, line)| site.code.locate(file, (*line)?));
                (exception.explain(site, bars), at)
            }
            Self::WrongLength(got) => {
                let (got, rows) = (counted(got, "position"), counted(bars.rows(), "row"));
                let fix = "Return one for each row, with 0 or NaN where there is none. After dropping \
                           rows, end with `.reindex(df.index)`; after stacking a universe, with \
                           `.reindex(pd.MultiIndex.from_frame(df[[\"timestamp\", \"symbol\"]]))`";
                (format!("{title} returned {got} for {rows}. {fix}"), None)
            }
            Self::Infinite { row } => {
                let place = bars.row_name(row);
                (format!("{title} returned an infinite position at row {row} ({place})"), None)
            }
            Self::Died { code: code @ 0.., at } => {
                (format!("{title} ended its process with exit code {code}"), at.map(|at| *at))
            }
            Self::Died { code, at } => {
                (format!("{title} crashed with signal {}", -code), at.map(|at| *at))
            }
        };
        at.into_iter().fold(Error::new(message), Error::at)
    }
}

impl Exception {
    fn explain(&self, site: &Site, bars: &Bars) -> String {
        let Self { kind, message, .. } = self;
        let (title, file) = (site.code.title(), &site.code.main().name);
        let (python, origin) = (site.python.executable.display(), site.python.origin);
        match (kind.as_str(), &self.module) {
            (_, Some(module)) => format!(
                "`{module}` is not installed for {python} ({origin}). Install it there, or name \
                 another interpreter with --python"
            ),
            ("NoFunctionError", _) => format!(
                "{file} has no function `{}` (it defines: {}). Name one as --strategy {file}:NAME",
                site.code.function,
                if message.is_empty() { "none" } else { message }
            ),
            ("UnfitError", _) => format!("{title} cannot run on these prices: {message}"),
            ("NoParameterError", _) => {
                format!("{title} has no parameter {message}. Correct the key in --grid")
            }
            ("BadResultError", _) => {
                format!("{title} returned {message}. Return one number for each row")
            }
            ("SystemExit", _) => format!(
                "{file} called exit({message}). Return the positions, and keep script code under \
                 `if __name__ == \"__main__\":`"
            ),
            ("KeyError" | "AttributeError" | "NameError", _) if site.code.framework.is_some() => {
                format!(
                    "{title} raised {kind}: {message}. The class gets the price file's columns, and no \
                 script around it is run: compute in the class whatever else it needs"
                )
            }
            ("KeyError" | "AttributeError", _) => format!(
                "{title} raised {kind}: {message}. The frame's columns are {}",
                super::frame::names(bars).join(", ")
            ),
            _ if message.contains("DatetimeIndex") || message.contains("'RangeIndex'") => format!(
                "{title} raised {kind}: {message}. The times are in a column: start with \
                 `df = df.set_index(\"timestamp\")`"
            ),
            _ if message.is_empty() => format!("{title} raised {kind}"),
            _ => format!("{title} raised {kind}: {message}"),
        }
    }
}

/// The user's innermost line in the traceback that Python's `faulthandler` printed.
pub(super) fn last_line_run(site: &Site, output: &str) -> Option<Location> {
    let (_, dump) = output.rsplit_once("Fatal Python error")?;
    dump.lines().find_map(|line| {
        let (file, rest) = line.trim_start().strip_prefix("File \"")?.split_once("\", line ")?;
        site.code.locate(file.as_ref(), rest.split(' ').next()?.parse().ok()?)
    })
}
