//! A sealed bundle: a zip file with a certificate, the evidence for it and the inputs to replay it.

mod contents;
mod secrets;
mod write;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use veridic_model::{Error, Result, bail};
use zip::ZipArchive;

use crate::{Stored, json};
pub use contents::{Contents, Inputs, MOST_BYTES, MOST_FILES, Packed, check_size, is_packable};
pub use secrets::{Purpose, looks_secret};
pub use write::{Sealer, Staged};

pub const CERTIFICATE: &str = "certificate.json";
pub(crate) const CONTENTS: &str = "contents.json";
pub(crate) const STATEMENT: &str = "statement.json";
pub(crate) const ENVELOPE: &str = "envelope.json";
pub(crate) const SIGNER: &str = "signer.pem";
/// The envelope's signature as bytes: what the timestamp is over.
pub(crate) const SIGNATURE: &str = "signature.bin";
pub(crate) const SSHSIG: &str = "statement.json.sig";
pub(crate) const ALLOWED_SIGNERS: &str = "allowed_signers";
pub(crate) const TIMESTAMP: &str = "timestamp.tsr";
pub(crate) const REKOR: &str = "rekor.json";
/// The parts that only a signed bundle has.
pub(crate) const SIGNED: [&str; 7] =
    [ENVELOPE, SIGNER, SIGNATURE, SSHSIG, ALLOWED_SIGNERS, TIMESTAMP, REKOR];
const FILES: &str = "files";

/// Opening one checks its form, and nothing that it says.
pub struct Bundle {
    archive: ZipArchive<BufReader<File>>,
    parts: BTreeMap<&'static str, Vec<u8>>,
    pub stored: Stored,
    /// Absent when only the evidence was sealed.
    pub contents: Option<Contents>,
}

/// An input that is not as listed.
#[derive(Debug, Clone, PartialEq)]
pub struct Altered {
    pub name: PathBuf,
    pub listed: Option<String>,
    pub found: Option<String>,
}

impl Bundle {
    /// Whether a file starts as a zip file does.
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; 4];

        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *b"PK\x03\x04"
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).map_err(|error| {
            let why = error.message.trim_end_matches('.');
            Error::new(format!("{} is not a sound bundle: {why}. Get it again.", path.display()))
        })
    }

    fn read(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(damaged)?;
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        if archive.has_duplicate_names() {
            bail!("it holds two files of one name");
        }
        let mut parts = BTreeMap::new();
        for name in [CERTIFICATE, CONTENTS, STATEMENT].into_iter().chain(SIGNED) {
            if let Some(index) = archive.index_for_name(name) {
                let (part, mut bytes) = (archive.by_index(index).map_err(damaged)?, Vec::new());
                part.take(json::MAX_BYTES + 1).read_to_end(&mut bytes).map_err(damaged)?;
                parts.insert(name, bytes);
            }
        }
        let Some(certificate) = parts.get(CERTIFICATE) else { bail!("it has no {CERTIFICATE}") };
        let stored = Stored::parse(CERTIFICATE, certificate)?;
        let listed = |bytes: &Vec<u8>| {
            let contents = Contents::deserialize(json::parse(CONTENTS, bytes)?).map_err(damaged)?;
            contents.validate().map(|()| contents)
        };
        let contents = parts.get(CONTENTS).map(listed).transpose()?;
        Ok(Self { archive, parts, stored, contents })
    }

    pub(crate) fn part(&self, name: &str) -> Option<&[u8]> {
        self.parts.get(name).map(Vec::as_slice)
    }

    /// Hashes every input. With `root`, an empty folder, it also writes them there.
    pub fn altered(&mut self, root: Option<&Path>) -> Result<Vec<Altered>> {
        let mut altered = self.unlisted()?;
        for (name, packed) in self.contents.iter().flat_map(|contents| &contents.files) {
            let found = match (self.archive.by_name(&entry_name(name)), root) {
                (Ok(mut entry), None) => packed.copy(&mut entry, &mut io::sink()).ok(),
                (Ok(mut entry), Some(root)) => Some(
                    packed
                        .write(&mut entry, &root.join(name))
                        .map_err(contents::unwritable(name))?,
                ),
                (Err(_), _) => None,
            };
            if found.as_ref() != Some(&packed.sha256) {
                let (name, listed) = (entry_name(name).into(), Some(packed.sha256.clone()));
                altered.push(Altered { name, listed, found });
            }
        }
        Ok(altered)
    }

    /// Veridic never reads these, but someone who unzips the bundle would take them as sealed.
    fn unlisted(&self) -> Result<Vec<Altered>> {
        let is_input = |name: &str| {
            let inside =
                Path::new(name).strip_prefix(FILES).ok().filter(|it| entry_name(it) == name);
            inside.zip(self.contents.as_ref()).is_some_and(|(it, all)| all.files.contains_key(it))
        };
        let mut unlisted = Vec::new();
        for name in self.archive.file_names() {
            let name = name.map_err(damaged)?;
            if !(name.ends_with('/') || self.parts.contains_key(&*name) || is_input(&name)) {
                let found = Some("a file that was not sealed".to_owned());
                unlisted.push(Altered { name: name.as_ref().into(), listed: None, found });
            }
        }
        Ok(unlisted)
    }
}

fn entry_name(name: &Path) -> String {
    format!("{FILES}/{}", name.display())
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(error.to_string())
}
