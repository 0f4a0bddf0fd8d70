//! Signing, checking, replaying and sealing certificates of every kind.

mod alpha;
mod job;
mod line_ends;
mod locate;
mod monitor;
mod packing;
mod parcel;
mod quotes;
mod replay;
mod returns;
mod seal;
mod spare;
pub mod workflow;

use std::path::{Path, PathBuf};
use std::time::Duration;

use veridic_model::Result;
use veridic_proof::{Inspection, SigningKey, Trust};
use veridic_sandbox::Isolation;

pub use parcel::Parcel;
pub use replay::{Reproduction, replay};
pub use seal::{Packing, SealRequest, Sealed, seal};

/// A certificate or a bundle, and what only the one who replays it may choose. Every other setting
/// is the recorded one.
#[derive(Debug, Clone, Default)]
pub struct ReplayRequest {
    pub certificate: PathBuf,
    /// An input that is not named is the bundle's, or is looked for here and beside the certificate.
    pub project: Option<PathBuf>,
    pub ohlcv: Option<PathBuf>,
    /// A strategy's code, its positions or its fills.
    pub subject: Option<PathBuf>,
    pub equity: Option<PathBuf>,
    /// The inputs of any other workflow, by the flag that first gave each.
    pub named: workflow::Paths,
    pub allow: Vec<PathBuf>,
    pub pass_env: Vec<String>,
    /// Consent to the recorded command, which [`Isolation::None`] needs.
    pub entry: Option<String>,
    pub untrusted: bool,
    pub isolation: Isolation,
    pub python: Option<PathBuf>,
    pub timeout: Option<Duration>,
    pub memory_mb: Option<u64>,
    pub jobs: Option<usize>,
    pub trust: Trust,
}

/// Reads a private key and keeps it out of every sandbox that this process starts from now on, so
/// call it before the work. `ask` gives the passphrase of an encrypted key, unless
/// `VERIDIC_KEY_PASSPHRASE` does.
pub fn open_signing_key(path: &Path, ask: &dyn Fn() -> Option<String>) -> Result<SigningKey> {
    let key = SigningKey::read_asking(path, ask)?;
    veridic_sandbox::withhold(path);
    Ok(key)
}

/// Checks a certificate or a bundle. Nothing is run, and nothing is asked of the network.
pub fn check_proof(path: &Path, trust: &Trust) -> Result<Inspection> {
    Inspection::of_file(path, trust)
}
