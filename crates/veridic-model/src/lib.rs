//! The types that every other crate shares: findings, the verdict function and the certificate.

mod bars;
mod certificate;
pub mod chart;
mod check;
mod claim;
mod digest;
pub mod dossier;
mod error;
pub mod history;
pub mod masking;
mod outcome;
mod performance;
pub mod portfolio;
mod progress;
pub mod readiness;
pub mod registry;
pub mod search;
pub mod table;
pub mod text;
pub mod tie;
mod track;
mod verdict;

pub use bars::{Bars, Extra, Labels, Values};
pub use certificate::{
    Certificate, Reading, Reproducibility, SCHEMA, Signature, canonical_integer,
};
pub use check::{Category, Check, Location, Status};
pub use claim::{Binding, JudgedClaim};
pub use digest::{sha256, sha256_of};
pub use error::{Error, Result};
pub use outcome::{Agreement, Determinism, Grade, Grounds, Objection, Outcome};
pub use performance::{Benchmark, Breakdown, Metrics, Part, Replayed, Series, Stretch};
pub use progress::Progress;
pub use track::Track;
pub use verdict::Verdict;

/// Holds the passphrase of a signing key. It never enters a sandbox.
pub const PASSPHRASE_VARIABLE: &str = "VERIDIC_KEY_PASSPHRASE";
