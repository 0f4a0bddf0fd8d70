//! `veridic verify --server URL`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;
use veridic::{Error, Parcel, Progress, Result};
use veridic_model::bail;
use veridic_server::client::Client;
use veridic_server::pack::{self, Entries};
use veridic_server::request::{Bundle, Label, Options, Submission};
use veridic_server::secret;
use veridic_server::service::{Status, Verification};

use super::errand::{Errand, Start};
use super::{Kind, Verify};
use crate::cli::{output, progress};

const KEY: &str = "VERIDIC_KEY";

#[derive(Debug, Args)]
#[command(next_help_heading = "Service")]
pub struct ServerFlags {
    /// Send the files to a `veridic serve`, with the key in VERIDIC_KEY, and wait for its verdict
    #[arg(long, value_name = "URL", conflicts_with = "sign")]
    pub server: Option<String>,
    /// What the service lists it as [default: the subject's file or folder]
    #[arg(long, value_name = "TEXT", requires = "server")]
    job_name: Option<String>,
    /// The limit on the whole job there [default: 120]
    #[arg(long, value_name = "N", requires = "server")]
    job_seconds: Option<u32>,
}

impl Verify {
    pub(super) fn remotely(&self, server: &str, kind: &Kind) -> Result<u8> {
        let key = secret::from_env(KEY)
            .ok_or_else(|| Error::new(format!("set {KEY} to a key of that service.")))?;
        let (client, errand) = (Client::new(server, &key)?, Errand::of(self, kind, Start::Top)?);
        let subject = PathBuf::from(self.typed.0[kind.flag].last().cloned().unwrap_or_default());
        let sent =
            errand.parcel.files.values().map(PathBuf::as_path).filter(|_| self.project.is_none());
        let issuer = self.output.open(&Vec::from_iter([&*subject].into_iter().chain(sent)))?;
        let (mut request, entry) = self.submission(&errand, &subject)?;
        let stored = progress::shown(|bar: &dyn Progress| {
            bar.stage("Sending the files", 0);
            let archive = pack::pack(&entries(&errand.parcel))
                .map_err(|why| Error::new(format!("cannot pack the files: {why}")))?;
            request.bundle = Some(Bundle::packed(client.upload(&archive)?, entry));
            let mut job = client.submit(&request)?;
            while !job.status.is_final() {
                bar.stage(&format!("Waiting for verification {}", job.number), 0);
                job = client.wait(&job.id)?;
                // A log shows no progress bar, and a service with no worker would seem to hang.
                if job.status == Status::Queued && !io::stderr().is_terminal() {
                    output::remark(&format!(
                        "Verification {} is waiting for a worker.",
                        job.number
                    ));
                }
            }
            completed(job).and_then(|id| client.result(&id))
        })?;
        // The service has applied the policy, and its signature covers the result.
        let certificate = issuer.publish(stored.certificate)?;
        issuer.print(&certificate).map(|()| certificate.exit_code())
    }

    /// Without its bundle, and with the bundle's entry point.
    fn submission(&self, errand: &Errand, subject: &Path) -> Result<(Submission, Option<String>)> {
        let (mut request, mut entry, mut options) = (Submission::default(), None, Vec::new());
        let label = |text: &str| Label::try_from(text.to_owned()).map_err(Error::new);
        for (name, value) in &errand.flags {
            let values =
                Vec::from_iter(value.as_array().into_iter().flatten().filter_map(Value::as_str));
            let last = values.last().copied().unwrap_or("true");
            match name.as_str() {
                // A service never uses a cache, and trusts no job.
                "no_cache" | "untrusted" => {}
                "entry" => entry = Some(last.to_owned()),
                "metric" => request.recipe_id = Some(label(last)?),
                "memory_mb" => request.limits.memory_mb = last.parse().ok(),
                "pass_env" => {
                    request.env_passthrough = values.iter().map(|&it| it.to_owned()).collect()
                }
                _ if values.len() > 1 => {
                    bail!("--{} can be given only once with --server.", name.replace('_', "-"))
                }
                _ => options.push((name.as_str(), last)),
            }
        }
        if let Some((project, claims)) = errand.words.split_first() {
            options.push(("project", project));
            request.claims = claims.to_vec();
        }
        request.options = Options::from_typed(options).map_err(|name| {
            Error::new(format!(
                "a service does not take --{}. Leave it out, or verify here.",
                name.replace('_', "-")
            ))
        })?;
        let own_name = subject.canonicalize().unwrap_or(subject.to_owned());
        request.name = match &self.remote.job_name {
            Some(name) => Some(label(name)?),
            None => own_name.file_name().and_then(|it| label(&it.to_string_lossy()).ok()),
        };
        request.limits.wall_seconds = self.remote.job_seconds;
        Ok((request, entry))
    }
}

fn completed(job: Verification) -> Result<String> {
    match (job.status, job.error) {
        (Status::Completed, _) => Ok(job.id),
        (_, Some(failure)) => {
            Err(Error { location: failure.location, ..Error::new(failure.message) })
        }
        _ => bail!("verification {} was cancelled.", job.number),
    }
}

/// A service takes no links, so what a link leads to is sent under its name too.
fn entries(parcel: &Parcel) -> Entries {
    let files = parcel.files.iter().map(|(name, file)| (name.clone(), Some(file.clone())));
    let mut entries: Entries =
        parcel.folders.iter().map(|it| (it.clone(), None)).chain(files).collect();
    for (link, target) in &parcel.links {
        let copy = |(name, file): (&PathBuf, &Option<PathBuf>)| {
            Some((link.iter().chain(name.strip_prefix(target).ok()?).collect(), file.clone()))
        };
        entries.extend(Vec::from_iter(entries.iter().filter_map(copy)));
    }
    entries
}
