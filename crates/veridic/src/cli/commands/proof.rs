use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;
use veridic::Category::Integrity;
use veridic::{Packing, Reading, Result, SealRequest, Sealed, Sealer, Signer, SigningKey, Status};
use veridic_model::text::{count, counted};

use crate::cli::flags::{FormatFlags, InputFlags, PinFlag, SignFlag};
use crate::cli::{output, progress};

/// Make a key, seal a certificate with its inputs, or check either offline
#[derive(Debug, Args)]
pub struct Proof {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    Keygen(Keygen),
    Seal(Box<Seal>),
    Check(Check),
}

impl Proof {
    pub fn run(self) -> Result<u8> {
        match self.action {
            Action::Keygen(command) => command.run(),
            Action::Seal(command) => command.run(),
            Action::Check(command) => command.run(),
        }
    }
}

/// Write a new Ed25519 key to PREFIX.key and its public half to PREFIX.pub
#[derive(Debug, Args)]
struct Keygen {
    /// Neither file may exist
    prefix: PathBuf,
    #[command(flatten)]
    format: FormatFlags,
}

impl Keygen {
    fn run(self) -> Result<u8> {
        let key = SigningKey::generate()?;
        let [private, public] = key.save(&self.prefix)?.map(|path| path.display().to_string());
        let id = key.public().id();
        if self.format.is_json() {
            output::print_json(
                &json!({ "key_id": id, "private_key": private, "public_key": public }),
            )?;
        } else {
            let readings = [
                Reading::new(
                    "private",
                    format!("{private}: keep it secret, and give it to --sign"),
                ),
                Reading::new("public", format!("{public}: hand it out, for --public-key")),
            ];
            output::print(&output::screen().finding(Status::Pass, "KEY", &id, &[], &readings))?;
        }
        Ok(0)
    }
}

/// Pack a certificate and its inputs into one file that replays elsewhere
#[derive(Debug, Args)]
#[command(
    after_help = "Writes nothing and exits with 4 if the packed inputs do not reproduce the \
                        certificate, or with 5 if the certificate does not check."
)]
struct Seal {
    #[command(flatten)]
    inputs: InputFlags,
    /// Pack a file although it looks like a secret; repeat it for more
    #[arg(long, value_name = "FILE", help_heading = "Packing")]
    include: Vec<PathBuf>,
    /// Compare the inputs' hashes, but do not run them
    #[arg(long, help_heading = "Packing")]
    no_replay: bool,
    /// Seal the certificate alone, without code or data
    #[arg(long, help_heading = "Packing", conflicts_with = "include")]
    no_inputs: bool,
    /// Send a digest of the signature to this RFC 3161 authority, and keep its timestamp
    #[arg(long, value_name = "URL", help_heading = "Witnesses")]
    timestamp: Option<String>,
    /// Send the signed statement to this Rekor log, and keep its inclusion proof
    #[arg(long, value_name = "URL", help_heading = "Witnesses")]
    rekor: Option<String>,
    /// The bundle [default: beside the certificate, ending in .veridic.zip]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    key: SignFlag,
    #[command(flatten)]
    format: FormatFlags,
}

impl Seal {
    fn run(self) -> Result<u8> {
        let key = self.key.open()?.0;
        let signer = key.as_ref().map(|key| key.public().id());
        let request = SealRequest {
            sealer: Sealer::new(key, self.timestamp.as_deref(), self.rekor.as_deref())?,
            replay: self.inputs.request(),
            out: self.out,
            packing: match (self.no_inputs, self.no_replay) {
                (true, _) => Packing::NoInputs,
                (_, true) => Packing::Hashed,
                _ => Packing::Replayed,
            },
            include: self.include,
        };
        let sealed = progress::shown(|bar| veridic::seal(&request, bar))?;
        match (&sealed.bundle, &sealed.replay) {
            _ if self.format.is_json() => output::print_json(&sealed)?,
            (None, Some(replay)) => {
                output::print(&(super::replay::text(replay) + "\nNo bundle was written.\n"))?
            }
            _ => output::print(&summary(&sealed, signer))?,
        }
        Ok(sealed.exit_code())
    }
}

fn summary(sealed: &Sealed, signer: Option<String>) -> String {
    let held =
        format!("{}, {} bytes.", counted(sealed.files.len(), "file"), count(sealed.bytes as usize));
    let mut checks = vec![
        match sealed.files.len() {
            0 => Integrity.skip("inputs", "None was packed."),
            _ => Integrity.info(
                "inputs",
                held + " Whoever gets the bundle can read them; --json lists them.",
            ),
        },
        match sealed.replay {
            Some(_) => Integrity.pass("replay", "The packed inputs reproduce the certificate."),
            None => Integrity.skip("replay", "Nothing was run."),
        },
        match signer {
            Some(id) => Integrity.pass("signature", format!("Signed by key {id}.")),
            None => Integrity.warn("signature", "The bundle is not signed.", "Add --sign KEY."),
        },
    ];
    if !sealed.left_out.is_empty() {
        let summary = format!("Left out: {}", Sealed::some_of(&sealed.left_out));
        checks.push(Integrity.warn("secrets", summary, "To pack one, name it with --include."));
    }
    let bundle = sealed.bundle.clone().unwrap_or_default().display().to_string();
    output::screen().finding(Status::Pass, "SEALED", &bundle, &checks, &[])
}

/// Check signatures, digests and witnesses, and derive the id and the verdict again
#[derive(Debug, Args)]
#[command(
    after_help = "Exits with 0 if every check holds, whatever the verdict, and with 5 if not."
)]
struct Check {
    /// A certificate or a sealed bundle
    #[arg(value_name = "CERT")]
    certificate: PathBuf,
    #[command(flatten)]
    pins: PinFlag,
    /// Demand a timestamp from an authority under a root certificate in this PEM file
    #[arg(long, value_name = "FILE", help_heading = "Trust")]
    timestamp_root: Option<PathBuf>,
    /// Demand an entry in the Rekor log whose public key is in this PEM file
    #[arg(long, value_name = "FILE", help_heading = "Trust")]
    rekor_key: Option<PathBuf>,
    /// Do not fail for want of a signature
    #[arg(long, help_heading = "Trust", conflicts_with = "public_key")]
    allow_unsigned: bool,
    #[command(flatten)]
    format: FormatFlags,
}

impl Check {
    fn run(self) -> Result<u8> {
        let mut trust = self.pins.trust()?;
        trust.allow_unsigned = self.allow_unsigned;
        self.timestamp_root.iter().try_for_each(|file| trust.pin_timestamp_root(file))?;
        self.rekor_key.iter().try_for_each(|file| trust.pin_log_key(file))?;
        let found = veridic::check_proof(&self.certificate, &trust)?;
        if self.format.is_json() {
            output::print_json(&found)?;
        } else {
            let status = match (found.valid, found.signer) {
                (false, _) => Status::Fail,
                (true, Signer::Pinned) => Status::Pass,
                (true, _) => Status::Warn,
            };
            let (label, sentence) = found.headline();
            let id = [Reading::new("certificate", &found.certificate_id)];
            output::print(&output::screen().finding(status, label, &sentence, &found.checks, &id))?;
        }
        Ok(found.exit_code())
    }
}
