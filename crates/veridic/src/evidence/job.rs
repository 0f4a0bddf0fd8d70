//! The verification that a certificate records, made ready to run again.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use veridic_claims::run::{Inventory, sha256_of_file};
use veridic_discover::Recorded as Search;
use veridic_model::masking::{MASK, fits};
use veridic_model::{Certificate, Error, Progress, Result, bail};
use veridic_proof::Renamed;
use veridic_proof::bundle::Inputs;
use veridic_repair::Recorded as Repair;
use veridic_sandbox::Isolation;
use veridic_strategy::{Again, Ingredients, events, portfolio};

use super::ReplayRequest;
use super::workflow::{Hashes, Paths, WORKFLOWS, Workflow};
use crate::policy::Policy;
use crate::{ProjectRequest, Request, RunSettings, Running};

/// A certificate cannot keep a machine busy for longer than this a run, unless `--timeout` says so.
const LONGEST_RECORDED_TIMEOUT: Duration = Duration::from_secs(3600);

pub(super) enum Recorded {
    Strategy(Box<veridic_strategy::Recorded>),
    Portfolio(Box<portfolio::Recorded>),
    Project(veridic_claims::Recorded),
    Other(Box<dyn Workflow>),
}

impl Recorded {
    pub fn of(certificate: &Certificate) -> Result<Self> {
        let request = &certificate.reproducibility.request;
        if let Some(other) = WORKFLOWS.iter().find_map(|(key, read)| request.get(*key).map(read)) {
            return other.map(Self::Other).map_err(|error| unreadable(certificate, &error));
        }
        let recorded = match request.first_key_value() {
            Some((kind, json)) if kind == veridic_strategy::Recorded::KEY => {
                Deserialize::deserialize(json).map(Self::Strategy)
            }
            Some((kind, json)) if kind == veridic_claims::Recorded::KEY => {
                Deserialize::deserialize(json).map(Self::Project)
            }
            Some((kind, json)) if kind == portfolio::Recorded::KEY => {
                Deserialize::deserialize(json).map(Self::Portfolio)
            }
            _ => bail!("the certificate records no request that this version can make again."),
        };
        recorded.map_err(|error| unreadable(certificate, &error))
    }
}

fn unreadable(certificate: &Certificate, error: &serde_json::Error) -> Error {
    let version = &certificate.reproducibility.engine_version;
    Error::new(format!(
        "the certificate's request cannot be read: {error}. Replay it with Veridic {version}."
    ))
}

pub(super) enum Job {
    Portfolio {
        recorded: Box<portfolio::Recorded>,
        request: Box<portfolio::Request>,
    },
    /// With `search`, the strategy is the winner of that search.
    Strategy {
        recorded: Box<veridic_strategy::Recorded>,
        request: Box<Request>,
        search: Option<Search>,
        /// With `repair`, it is the repaired source.
        repair: Option<Box<Repair>>,
    },
    Project(Box<ProjectRequest>),
    Other {
        workflow: Box<dyn Workflow>,
        paths: Paths,
        running: Running,
    },
}

impl Job {
    pub fn new(certificate: &Certificate, inputs: &Inputs, own: &ReplayRequest) -> Result<Self> {
        let path = |input: &Option<PathBuf>| input.clone().unwrap_or_default();
        match Recorded::of(certificate)? {
            Recorded::Strategy(recorded) => {
                let file = path(&inputs.subject);
                let running = running(certificate, inputs, own);
                let request = recorded.request(
                    &path(&inputs.ohlcv),
                    &file,
                    inputs.equity.as_deref(),
                    running,
                )?;
                let events = inputs.named.get(events::HASH).map(PathBuf::as_path);
                let request = Box::new(request.with_events_at(events));
                let search =
                    certificate.reproducibility.request.get(Search::KEY).map(Search::deserialize);
                let search = search.transpose().map_err(|error| unreadable(certificate, &error))?;
                let repair = certificate.reproducibility.request.get(Repair::KEY);
                let repair = repair.map(Deserialize::deserialize).transpose();
                let repair = repair.map_err(|error| unreadable(certificate, &error))?;
                Ok(Self::Strategy { recorded, request, search, repair })
            }
            Recorded::Portfolio(recorded) => {
                let (ohlcv, folder) = (path(&inputs.ohlcv), path(&inputs.project));
                let request =
                    recorded.request(&ohlcv, &folder, running(certificate, inputs, own))?;
                Ok(Self::Portfolio { recorded, request: Box::new(request) })
            }
            Recorded::Other(workflow) => {
                let running = running(certificate, inputs, own);
                Ok(Self::Other { workflow, paths: inputs.named.clone(), running })
            }
            Recorded::Project(mut recorded) => {
                consent(recorded.entry.as_deref(), own)?;
                recorded.entry = own.entry.clone().or(recorded.entry);
                let own = ProjectRequest {
                    project: path(&inputs.project),
                    timeout: own.timeout.or_else(|| recorded_timeout(certificate)),
                    settings: RunSettings {
                        memory_mb: own.memory_mb,
                        python: own.python.clone(),
                        isolation: own.isolation,
                        allow: inputs.allow.clone(),
                        passthrough: own.pass_env.clone(),
                        untrusted: own.untrusted,
                        ..RunSettings::default()
                    },
                    ..ProjectRequest::default()
                };
                Ok(Self::Project(Box::new(recorded.request(own)?)))
            }
        }
    }

    /// Under the policy of `first`, whose inputs are part of the recorded request.
    pub fn run(&self, first: &Certificate, progress: &dyn Progress) -> Result<Certificate> {
        let policy = Policy::of(first)?;
        let fresh = match self {
            Self::Portfolio { request, .. } => portfolio::verify(request, progress),
            Self::Strategy { request, search: Some(search), .. } => {
                veridic_discover::repeat(request, *search, progress)
            }
            Self::Strategy { request, repair: Some(repair), .. } => {
                let ruled = |fresh| policy.iter().try_fold(fresh, |it, policy| policy.apply(it));
                veridic_repair::repeat(request, repair, &ruled, progress)
            }
            Self::Strategy { request, .. } => veridic_strategy::verify(request, progress),
            Self::Project(request) => veridic_claims::verify(request, progress),
            Self::Other { workflow, paths, running } => {
                workflow.run(paths, running.clone(), progress)
            }
        };
        policy.iter().try_fold(fresh?, |fresh, policy| policy.apply(fresh))
    }

    /// The inputs as they are now, with nothing run. `recorded` says which of a project's count.
    pub fn hashes(&self, recorded: &Hashes) -> Result<Hashes> {
        match self {
            Self::Strategy { recorded: asked, request, .. } => {
                // What the subject makes of the prices shows only in a run. Its keys name no file.
                let mut hashes = recorded.clone();
                hashes.retain(|key, _| !key.contains('/'));
                // Broken prices end a verification before it reads any positions or fills.
                let was_read = asked.code().is_some() || !hashes.is_empty();
                hashes.extend(asked.price_hashes(&request.ohlcv)?);
                if was_read {
                    hashes.extend(Ingredients::of(request)?.hashes);
                }
                Ok(hashes)
            }
            Self::Portfolio { recorded, request } => recorded.hashes(request),
            Self::Other { workflow, paths, running } => {
                let mut hashes = recorded.clone();
                hashes.retain(|key, _| !key.contains('/'));
                for input in workflow.inputs() {
                    hashes.extend(match &input.code {
                        Some(code) => code.ingredients(&paths[&input.name], running)?.hashes,
                        None => workflow.hashes(&input.name, paths)?,
                    });
                }
                Ok(hashes)
            }
            Self::Project(request) => {
                let allow = &request.settings.allow;
                let files = Inventory::of(&request.project, allow)?.files;
                let own = |key: &String| Some((key.clone(), files.get(project_file(key)?)?));
                let allowed = allow.iter().filter(|path| path.is_file());
                let allowed = allowed.map(|path| (format!("allowed/{}", path.display()), path));
                let all = recorded.keys().filter_map(own).chain(allowed);
                all.map(|(key, path)| Ok((key, sha256_of_file(path)?))).collect()
            }
        }
    }

    /// Whether the hash under this key may decide what the code does.
    pub fn is_of_code(&self, key: &str) -> bool {
        match self {
            Self::Other { .. } => ["source/", "allowed/", "captured/", "function"]
                .iter()
                .any(|it| key.starts_with(it)),
            _ => !key.starts_with("data/"),
        }
    }

    /// The same code under another name is the same strategy.
    pub fn renamed(&self) -> Option<Renamed> {
        let Self::Strategy { recorded, request, .. } = self else { return None };
        let now = veridic_strategy::Recorded::of(request).code()?.to_owned();
        // Only such a name can be told from the other words of a certificate.
        let is_source = |name: &str| is_file_name(name) && name.ends_with(".py");
        Some(Renamed { recorded: recorded.code()?.to_owned(), now })
            .filter(|it| it.recorded != it.now && is_source(&it.recorded) && is_source(&it.now))
    }
}

/// The name of the project's file that a hash is of.
pub(super) fn project_file(key: &str) -> Option<&str> {
    key.strip_prefix("source/").or_else(|| key.strip_prefix("data/"))
}

/// One name, with no folder.
pub(super) fn is_file_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|last| last == name)
}

fn running(certificate: &Certificate, inputs: &Inputs, own: &ReplayRequest) -> Running {
    let cut_short =
        certificate.replayed.as_ref().filter(|_| certificate.reproducibility.time_limited);
    let defaults = Running::default();
    Running {
        jobs: own.jobs,
        timeout: own.timeout.unwrap_or(defaults.timeout),
        memory_mb: own.memory_mb,
        python: own.python.clone(),
        isolation: own.isolation,
        allow: inputs.allow.clone(),
        again: Some(Again { cwd: inputs.cwd.clone(), cuts: cut_short.map(|it| it.bars_checked) }),
        ..defaults
    }
}

fn recorded_timeout(certificate: &Certificate) -> Option<Duration> {
    let seconds = certificate.reproducibility.settings.get("timeout").and_then(Value::as_f64)?;
    Some(Duration::try_from_secs_f64(seconds).ok()?.min(LONGEST_RECORDED_TIMEOUT))
}

/// Trusting a project enough to run it unconfined is not trusting a command in a certificate.
fn consent(recorded: Option<&str>, own: &ReplayRequest) -> Result<()> {
    match (recorded, own.entry.as_deref()) {
        (recorded, Some(given)) if !recorded.is_some_and(|it| fits(it, given)) => {
            bail!("--entry is not the command that the certificate records. Leave it out.")
        }
        (Some(command), None) if command.contains(MASK) => {
            bail!(
                "the certificate masks a secret in {command:?}. Give the whole command as --entry."
            )
        }
        (Some(command), None) if own.isolation == Isolation::None => bail!(
            "the certificate would run {command:?} with no sandbox. If you trust that command, \
             repeat it as --entry."
        ),
        _ => Ok(()),
    }
}
