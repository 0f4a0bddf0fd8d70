//! Why no verdict could be given.

use std::fmt;

use veridic_privacy::secrets::hidden;

use crate::Location;

/// Bad usage or input. It is never a verdict: the command exits with [`Error::EXIT_CODE`].
#[derive(Debug, Clone, PartialEq)]
pub struct Error {
    /// Names the file, row or source line at fault, and what to do about it.
    pub message: String,
    /// The source line to show, when code is at fault.
    pub location: Option<Box<Location>>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub const EXIT_CODE: u8 = 3;

    /// The message may quote the user's code, so its secrets are masked.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: hidden(&message.into(), &[]), location: None }
    }

    pub fn at(self, location: Location) -> Self {
        Self { location: Some(Box::new(location.masked())), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(at) = &self.location {
            write!(f, "{}:{}: ", at.file, at.line)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Returns early with an [`Error`] built like `format!`.
#[macro_export]
macro_rules! bail {
    ($($arg:tt)*) => {
        return Err($crate::Error::new(format!($($arg)*)))
    };
}
