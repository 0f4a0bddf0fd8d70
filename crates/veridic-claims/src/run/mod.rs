//! Runs a project as its author would, in the sandbox and on a disposable copy.

mod copy;
mod entry;
mod environment;
mod failure;
mod inventory;
mod notebook;
mod outcome;
mod packages;
mod patch;
mod reach;
mod survey;
mod toolchain;
mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use veridic_model::{Error, Reading, Result};
use veridic_privacy::secrets;
use veridic_sandbox::{Ending, Interpreter, Isolation, Output, Policy, Streams, Tier};

use crate::defined::Defined;
use copy::{Copy, Lending};
pub use entry::Owners;
use entry::{Language, Plan, Step};
use environment::Environment;
pub use failure::Failure;
pub use inventory::Inventory;
pub use outcome::{Run, guarded, sha256_of_file};
pub(crate) use reach::Contents;
use survey::Survey;
pub(crate) use survey::folder_and_file;

/// How much of the end of each stream is kept.
const KEPT_BYTES: usize = 4 << 20;
/// Printing more than this on one stream ends the run.
const FLOOD_BYTES: u64 = 256 << 20;

/// How a project is run.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// A file of the project with any arguments, or a shell command. By default it is found.
    pub entry: Option<String>,
    /// The folder of the project to run `entry` in.
    pub cwd: Option<String>,
    /// The limit on one whole run.
    pub timeout: Duration,
    pub memory_mb: Option<u64>,
    pub python: Option<PathBuf>,
    pub isolation: Isolation,
    /// Files and folders outside the project that it may read.
    pub allow: Vec<PathBuf>,
    /// Names of environment variables that enter the sandbox.
    pub passthrough: Vec<String>,
    /// The code is someone else's, and runs only in namespaces or a container.
    pub untrusted: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entry: None,
            cwd: None,
            timeout: Duration::from_secs(120),
            memory_mb: None,
            python: None,
            isolation: Isolation::Auto,
            allow: Vec::new(),
            passthrough: Vec::new(),
            untrusted: false,
        }
    }
}

/// How one run differs from a plain one.
#[derive(Debug, Clone, Default)]
pub struct Variation {
    /// Other contents for files of the project, by name.
    pub replace: BTreeMap<String, Vec<u8>>,
    /// Files of the project that the copy goes without.
    pub remove: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Record Python's metric, fit and split calls in [`Run::capture_folder`].
    pub capture: bool,
    /// In place of [`Settings::timeout`].
    pub timeout: Option<Duration>,
}

/// A project that is ready to run, from several threads at once if need be. Its files go by their
/// names: paths relative to its folder.
pub struct Project {
    /// Its own metrics.
    pub(crate) defined: Defined,
    settings: Settings,
    survey: Survey,
    /// What to run and where, or why nothing can be.
    ready: std::result::Result<(Plan, Environment), Failure>,
    /// Copies made while the sandbox proved itself.
    spare: Mutex<Vec<Copy>>,
    /// The values of its passed variables and its files of secrets, which nothing may quote.
    pub(crate) secrets: Vec<String>,
}

impl Project {
    /// `path` is a folder, or the one file in it to run. An error is bad usage; a project that
    /// cannot run opens, and each [`Run`] of it carries the [`Failure`].
    pub fn open(path: &Path, settings: &Settings) -> Result<Self> {
        let (folder, file) = survey::folder_and_file(path)?;
        let survey = Survey::of(&folder, &settings.allow)?;
        let plan = match (&file, &settings.entry) {
            (Some(file), _) => Ok(Plan::of_file(&survey, file)?),
            (_, Some(entry)) => Ok(Plan::given(&survey, entry, settings.cwd.as_deref())?),
            _ => Plan::find(&survey),
        };
        let mut spare = Vec::new();
        let ready = match plan {
            Ok(plan) => {
                let (sandbox, copies) = std::thread::scope(|scope| {
                    let copies =
                        [(); 2].map(|()| scope.spawn(|| Copy::of(&survey, Lending::Large)));
                    (sandbox(&survey, settings), copies.map(|thread| thread.join()))
                });
                spare = copies.into_iter().flatten().collect::<Result<_>>()?;
                match sandbox {
                    Ok((tier, python)) => {
                        Ok((plan, Environment::new(tier, python, &survey, settings)?))
                    }
                    Err(failure) => Err(failure),
                }
            }
            Err(failure) => Err(failure),
        };
        let (defined, spare) = (Defined::default(), Mutex::new(spare));
        let secrets = [secrets::values_of(&settings.passthrough), survey.secrets()].concat();
        Ok(Self { defined, settings: settings.clone(), survey, ready, spare, secrets })
    }

    /// The user's own folder. Never write there.
    pub fn folder(&self) -> &Path {
        &self.survey.folder
    }

    /// The time limit for a run on made-up data, which may keep a loop from ending.
    pub(crate) fn patience_after(&self, run: &Run) -> Duration {
        (run.elapsed * 10 + Duration::from_secs(20)).min(self.settings().timeout)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The names of the regular files that a copy starts with, sorted.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.survey.files.keys().map(String::as_str)
    }

    /// Where the user's own version of a file is.
    pub fn original(&self, name: &str) -> Option<&Path> {
        self.survey.files.get(name).map(|file| file.source.as_path())
    }

    /// The user's own version of a source file or document. Nothing if it is large or not text.
    pub fn text(&self, name: &str) -> Option<String> {
        self.survey.text(name)
    }

    /// The tier that proved itself, unless the project cannot run.
    pub fn tier(&self) -> Option<Tier> {
        self.ready.as_ref().ok().map(|(_, environment)| environment.tier)
    }

    /// What `run.entrypoint` in a contract would say to run the same thing.
    pub fn entrypoint(&self) -> Option<String> {
        self.ready.as_ref().ok().map(|(plan, _)| plan.entrypoint())
    }

    /// What is run and why, and what is left out.
    pub fn readings(&self) -> Vec<Reading> {
        let plan = self.ready.iter().map(|(plan, _)| Reading::new("run", plan.describe()));
        plan.chain(self.survey.reading()).collect()
    }

    /// Versions, for [`veridic_model::Reproducibility::environment`].
    pub fn environment(&self, run: &Run) -> BTreeMap<String, String> {
        let python = self.ready.as_ref().ok().and_then(|(_, it)| it.python.as_ref());
        let Some(python) = python else { return BTreeMap::new() };
        let mut versions = packages::versions(&run.capture_folder(), &python.path);
        versions.insert("python".to_owned(), python.version.clone());
        versions
    }

    /// SHA-256 of the code (`source/<name>`) and the data (`data/<name>`) that a run read, of the
    /// `documents` that the certificate quotes, and of each file given with `--allow`.
    pub fn hashes(&self, run: &Run, documents: &[&str]) -> Result<BTreeMap<String, String>> {
        let names = run.read.iter().map(String::as_str).chain(documents.iter().copied());
        let read = names.filter_map(|name| {
            let kind = if is_code(name) { "source" } else { "data" };
            Some((format!("{kind}/{name}"), self.original(name)?))
        });
        let allowed = self.settings.allow.iter().filter(|path| path.is_file());
        let allowed = allowed.map(|path| (format!("allowed/{}", path.display()), path.as_path()));
        let files: Vec<_> = read.chain(allowed).collect();
        files.into_par_iter().map(|(key, path)| Ok((key, outcome::sha256_of_file(path)?))).collect()
    }

    /// Runs every step on a fresh copy. An error is ours or the machine's, never the project's.
    pub fn run(&self, variation: &Variation) -> Result<Run> {
        let (plan, environment) = match &self.ready {
            Ok(ready) => ready,
            Err(failure) => return Run::refused(failure.clone()),
        };
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.pop());
        let copy = spare.map_or_else(|| Copy::of(&self.survey, Lending::Large), Ok)?;
        let run = self.run_on(copy, plan, environment, variation)?;
        if run.may_have_failed_on_a_lent_file() {
            let copy = Copy::of(&self.survey, Lending::Nothing)?;
            return self.run_on(copy, plan, environment, variation);
        }
        Ok(run)
    }

    fn run_on(
        &self,
        mut copy: Copy,
        plan: &Plan,
        environment: &Environment,
        variation: &Variation,
    ) -> Result<Run> {
        for (name, contents) in &variation.replace {
            copy.replace(name, contents)?;
        }
        variation.remove.iter().for_each(|name| copy.remove(name));
        let mut notebooks = Vec::new();
        for name in plan.steps.iter().filter_map(|step| step.notebook.as_ref()) {
            match notebook::Notebook::read(&copy.root().join(name), name) {
                Ok(notebook) => {
                    copy.replace(&notebook::script_name(name), notebook.script.as_bytes())?;
                    notebooks.push(notebook);
                }
                Err(failure) => return Run::refused(failure),
            }
        }
        let mut policy = environment.policy(&mut copy, &self.survey, variation)?;
        let timeout = variation.timeout.unwrap_or(self.settings.timeout);
        let mut run = Run::on(copy, policy.cwd.clone(), notebooks);
        let watch = run.copy.watch();
        let started = Instant::now();
        let root = policy.cwd.clone();
        run.secrets = self.secrets.clone();
        for step in &plan.steps {
            policy.cwd = root.join(&step.cwd);
            let left = timeout.saturating_sub(started.elapsed());
            let ended = execute(environment.tier, &policy, step, left)?;
            let [stdout, stderr] = [&ended.stdout, &ended.stderr]
                .map(|text| run.masked(run.without_scratch_paths(text)));
            run.stdout += &stdout;
            run.stderr += &stderr;
            if ended.flooded || ended.ending != Ending::Exited(0) {
                let ended = Ended { stdout, stderr, ..ended };
                let scene = failure::Scene { project: self, environment, run: &run, step, timeout };
                run.failure = Some(scene.explain(&ended));
                break;
            }
        }
        run.elapsed = started.elapsed();
        run.take_stock(watch);
        Ok(run)
    }
}

/// Whether a file's name is that of code in a language that can be run.
pub fn is_code(name: &str) -> bool {
    Language::of(name).is_some()
}

/// The tier, and the interpreter if the project has any Python.
fn sandbox(
    survey: &Survey,
    settings: &Settings,
) -> std::result::Result<(Tier, Option<Result<Interpreter>>), Failure> {
    let refused = |error: Error| {
        let fix = "Run `veridic doctor` to see which sandbox works here.";
        Failure::new(format!("The project was not run: {error}."), fix)
    };
    let may_use_python = survey.has(Language::Python)
        || survey.has(Language::Notebook)
        || survey.has(Language::Shell);
    let (tier, python) = if may_use_python {
        let chosen = settings.python.clone().or_else(|| survey.own_python());
        Interpreter::find_with_tier(settings.isolation, chosen.as_deref(), &survey.folder)
            .map(|(tier, python)| (tier, Some(python)))
    } else {
        Tier::select(settings.isolation).map(|tier| (tier, None))
    }
    .map_err(refused)?;
    if settings.untrusted && !tier.has_mounts() {
        return Err(Failure::new(
            format!("The project is marked untrusted, and the `{tier}` tier is too weak for that."),
            "Install bubblewrap, or pass --isolation container.",
        ));
    }
    Ok((tier, python))
}

/// How one step ended.
struct Ended {
    ending: Ending,
    flooded: bool,
    stdout: String,
    stderr: String,
}

fn execute(tier: Tier, policy: &Policy, step: &Step, timeout: Duration) -> Result<Ended> {
    let (stdout, out) = Output::pipe_up_to(KEPT_BYTES, FLOOD_BYTES)?;
    let (stderr, err) = Output::pipe_up_to(KEPT_BYTES, FLOOD_BYTES)?;
    let streams = Streams { stdin: Stdio::null(), stdout: out.into(), stderr: err.into() };
    let ending = tier.spawn(policy, &step.command(), streams, Some(timeout))?.wait();
    let (printed, complained) = (stdout.text(), stderr.text());
    let flooded = stdout.count().max(stderr.count()) > FLOOD_BYTES;
    Ok(Ended { ending, flooded, stdout: printed, stderr: complained })
}
