use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use veridic::{Certificate, Error, Result, SigningKey, Stored, Verdict};
use veridic_model::{PASSPHRASE_VARIABLE, bail};
use veridic_proof::{json, read_at_most};
use veridic_report::{html, markdown};

use super::job::{self, GithubFlags};
use crate::cli::commands::verify::file_of;
use crate::cli::kind::Kind;
use crate::cli::save::Destination;
use crate::cli::{output, sarif};

const KEY_VARIABLE: &str = "VERIDIC_SIGNING_KEY";

#[derive(Debug, Clone, Copy, ValueEnum)]
#[value(rename_all = "SCREAMING_SNAKE_CASE")]
enum FailOn {
    Reject,
    NeedsMoreEvidence,
    PassWithWarnings,
    Never,
}

/// Turn one verification into a job's summary, outputs, files and comment. Runs no code
#[derive(Debug, Args)]
#[command(after_help = "Signs with the key in VERIDIC_SIGNING_KEY, if that is set. Exits with 0 \
                        below --fail-on, and always with 3 if there is no verdict.")]
pub struct Report {
    /// What `veridic verify --json` printed
    #[arg(value_name = "FILE")]
    result: PathBuf,
    /// The strategy, positions or project that was verified
    #[arg(long, value_name = "PATH")]
    subject: PathBuf,
    /// The folder for certificate.json, report.html and findings.sarif
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Fail on this verdict or a worse one, and on a project whose run fails
    #[arg(long, value_name = "VERDICT", default_value = "REJECT")]
    #[arg(ignore_case = true, value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    /// Keep one comment about this subject on the pull request
    #[arg(long)]
    comment: bool,
    #[command(flatten)]
    github: GithubFlags,
}

impl Report {
    pub fn run(self) -> Result<u8> {
        let result = read(&self.result).and_then(signed);
        let page = result.as_ref().map_or_else(markdown::error, markdown::certificate);
        let page = format!("{page}\nAbout {}.\n", markdown::code(&self.subject.to_string_lossy()));
        job::summarise(&page)?;
        // A fork's token cannot write, which says nothing about the result.
        if let Some(Err(error)) = self.comment.then(|| self.post(&page)) {
            output::print("::warning::Veridic could not comment on the pull request.\n")?;
            output::complain(&error);
        }
        let certificate = result?;
        self.save(&certificate)?;
        output::print(&output::screen().summary(&certificate))?;
        // Otherwise breaking a project's script would turn a refuted claim green.
        let did_not_run = certificate.check("run").is_some_and(|it| it.failed());
        let verdict = if did_not_run { Verdict::Reject } else { certificate.verdict };
        let fails = self.fail_on.iter().any(|level| level.is_met_by(verdict));
        Ok(if fails { certificate.verdict.exit_code().max(1) } else { 0 })
    }

    fn save(&self, certificate: &Certificate) -> Result<()> {
        let findings = sarif::of([(file_of(&self.subject).as_path(), Ok(certificate))]);
        let files = [
            ("certificate", "certificate.json", Kind::Certificate, output::to_json(certificate)?),
            ("html-report", "report.html", Kind::Report, html::report(certificate)),
            ("sarif", "findings.sarif", Kind::Sarif, output::to_json(&findings)?),
        ];
        fs::create_dir_all(&self.out).map_err(|error| {
            Error::new(format!("cannot write {}: {error}. Give another --out.", self.out.display()))
        })?;
        let mut checked = Vec::new();
        for (output, name, kind, text) in files {
            let path = self.out.join(name);
            let destination = Destination::for_flag("--out", kind, &path, &[&self.result])?;
            checked.push((output, path, destination, text));
        }
        for (output, path, destination, text) in checked {
            destination.write(&text)?;
            job::set_output(output, &path.to_string_lossy())?;
        }
        job::set_output("verdict", &certificate.verdict.to_string())?;
        job::set_output("key-id", certificate.signature.as_ref().map_or("", |it| &it.key_id))
    }

    fn post(&self, page: &str) -> Result<()> {
        let (client, pulls) = self.github.connect()?;
        let topic = format!("subject {}", self.subject.display());
        pulls
            .iter()
            .try_for_each(|pull| veridic_github::update_comment(&client, pull, &topic, page))
    }
}

impl FailOn {
    fn is_met_by(self, verdict: Verdict) -> bool {
        match self {
            Self::Reject => verdict >= Verdict::Reject,
            Self::NeedsMoreEvidence => verdict >= Verdict::NeedsMoreEvidence,
            Self::PassWithWarnings => verdict >= Verdict::PassWithWarnings,
            Self::Never => false,
        }
    }
}

/// The certificate, or the error that was printed in its place.
fn read(path: &Path) -> Result<Certificate> {
    let name = path.display().to_string();
    let bytes = read_at_most(path, json::MAX_BYTES, "what `veridic verify --json` printed")?;
    if bytes.is_empty() {
        bail!("the verification printed nothing. The log of its step says why.");
    }
    let printed = json::parse(&name, &bytes)?;
    if let Some(message) = printed["error"]["message"].as_str() {
        let location = serde_json::from_value(printed["error"]["location"].clone()).ok();
        return Err(Error { message: message.to_owned(), location });
    }
    let stored = Stored::from_json(&name, printed)?;
    if !stored.has_its_own_id() {
        bail!("{name} was changed after it was issued. Verify again.");
    }
    Ok(stored.certificate)
}

fn signed(certificate: Certificate) -> Result<Certificate> {
    let Some(key) = job::variable(KEY_VARIABLE) else { return Ok(certificate) };
    let passphrase = || job::variable(PASSPHRASE_VARIABLE);
    SigningKey::parse("the signing key", key.as_bytes(), &passphrase)?.sign_certificate(certificate)
}
