//! Packs a certificate with its inputs, and replays the package before anything is signed.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::NamedTempFile;
use veridic_model::{Error, Progress, Result, bail};
use veridic_proof::bundle::{Bundle, Inputs, Sealer, Staged};
use veridic_proof::{Comparison, Inspection, Stored, Trust};
use veridic_sandbox::Interpreter;

use super::job::Job;
use super::locate::locate;
use super::packing::Plan;
use super::replay::{Stage, advice, compare_inputs, repeat};
use super::{ReplayRequest, Reproduction};

pub(super) const ENDING: &str = ".veridic.zip";
const MOST_NAMED: usize = 12;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Packing {
    /// The inputs, once the packed copies have reproduced the certificate.
    #[default]
    Replayed,
    /// The inputs, once they have the recorded hashes.
    Hashed,
    /// The certificate and its evidence alone.
    NoInputs,
}

#[derive(Debug, Clone, Default)]
pub struct SealRequest {
    /// The certificate, where its inputs are, and how to run them.
    pub replay: ReplayRequest,
    /// By default beside the certificate, ending in `.veridic.zip`.
    pub out: Option<PathBuf>,
    pub packing: Packing,
    /// Files to pack although they look like secrets.
    pub include: Vec<PathBuf>,
    /// Its key must come from [`crate::open_signing_key`].
    pub sealer: Sealer,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Sealed {
    /// Absent when `replay` says why nothing was written.
    pub bundle: Option<PathBuf>,
    /// The inputs that it holds.
    pub files: Vec<PathBuf>,
    pub bytes: u64,
    /// Files that look like secrets, that git ignores and the run did not read, or that no bundle
    /// may hold.
    pub left_out: Vec<PathBuf>,
    pub replay: Option<Reproduction>,
}

impl Sealed {
    pub fn exit_code(&self) -> u8 {
        self.replay.as_ref().map_or(0, Reproduction::exit_code)
    }

    /// An ignored folder may hold thousands.
    pub fn some_of(files: &[PathBuf]) -> String {
        let (named, rest) = files.split_at(files.len().min(MOST_NAMED));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        Vec::from_iter(named.iter().map(|it| it.to_string_lossy())).join(", ") + &more
    }

    fn refused(self, why: Reproduction) -> Self {
        Self { replay: Some(why), ..self }
    }
}

pub fn seal(request: &SealRequest, progress: &dyn Progress) -> Result<Sealed> {
    let own = &request.replay;
    let stored = Stored::open(&own.certificate)?;
    let out = request.out.clone().unwrap_or_else(|| default_name(&own.certificate));
    // Before the work, which may be long.
    draft(request, &out)?;
    let mut trust = Trust::default();
    trust.allow_unsigned = true;
    let (proof, mut sealed) = (Inspection::of(&stored, &trust), Sealed::default());
    if !proof.valid {
        let why = "The certificate does not check.";
        return Ok(sealed.refused(Reproduction::unrun(proof, Comparison::default(), why)));
    } else if request.packing == Packing::NoInputs {
        return write(request, &stored, None, out, sealed);
    }

    progress.stage("Packing", 0);
    let inputs = locate(&stored.certificate, own, Inputs::default())?.inputs;
    let job = Job::new(&stored.certificate, &inputs, own)?;
    let before = compare_inputs(&stored, &job)?;
    if !before.is_same() {
        let next_actions = advice(&stored.certificate, &before, &inputs, own);
        let refusal = Reproduction::unrun(proof, before, "These are not the certificate's inputs.");
        return Ok(sealed.refused(Reproduction { next_actions, ..refusal }));
    }
    let (plan, stage) = (Plan::of(&job, &stored.certificate)?, Stage::new()?);
    let (contents, left_out) = plan.stage(&stage.root, &request.include, &out)?;
    (sealed.files, sealed.bytes) = (contents.files.keys().cloned().collect(), contents.bytes());
    sealed.left_out = left_out;
    let packed = contents.furnish(&stage.root)?;

    let was_replayed = request.packing == Packing::Replayed;
    if was_replayed {
        let replayed = repeat(&stored, proof, packed, &elsewhere(own, &plan), progress);
        let mut replayed = replayed.map_err(|error| not_alone(&error, &sealed.left_out))?;
        if !replayed.reproduced {
            replayed.next_actions.insert(0, mend(&sealed.left_out));
            return Ok(sealed.refused(replayed));
        }
        sealed.replay = Some(replayed);
    } else if let needed @ [_, ..] = &plan.needed_among(&sealed.left_out)[..] {
        bail!(
            "a replay needs {}, which may hold a secret. Take the secret out, pack the file with \
             --include, or add --no-inputs.",
            Sealed::some_of(needed)
        );
    }
    progress.stage("Sealing", 0);
    let staged = Staged { root: &stage.root, contents: &contents, was_replayed };
    write(request, &stored, Some(&staged), out, sealed)
}

/// The request of someone who has only the bundle, and an interpreter like the sealer's.
fn elsewhere(own: &ReplayRequest, plan: &Plan) -> ReplayRequest {
    let found = || {
        let (_, python) = Interpreter::find_with_tier(own.isolation, None, plan.folder()).ok()?;
        Some(python.ok()?.executable)
    };
    ReplayRequest {
        project: None,
        ohlcv: None,
        subject: None,
        equity: None,
        named: Default::default(),
        allow: Vec::new(),
        python: own.python.clone().or_else(|| plan.python.clone()).or_else(found),
        ..own.clone()
    }
}

fn mend(left_out: &[PathBuf]) -> String {
    let secret = left_out.first().map(|_| {
        let files = Sealed::some_of(left_out);
        format!(
            "Left out: {files}. If the run needs one that may be shared, pack it with --include. "
        )
    });
    let rest = "If the run needs an absolute path or installed files, seal with --no-replay.";
    secret.unwrap_or_default() + rest
}

fn not_alone(error: &Error, left_out: &[PathBuf]) -> Error {
    Error::new(format!("the packed files do not run alone: {error}\n{}", mend(left_out)))
}

fn write(
    request: &SealRequest,
    stored: &Stored,
    staged: Option<&Staged>,
    out: PathBuf,
    sealed: Sealed,
) -> Result<Sealed> {
    let draft = draft(request, &out)?;
    request.sealer.write(stored, staged, draft.as_file())?;
    draft.as_file().sync_all().map_err(unwritable(&out))?;
    draft.persist(&out).map_err(|failure| unwritable(&out)(failure.error))?;
    Ok(Sealed { bundle: Some(out), ..sealed })
}

/// Beside the certificate. A bundle that is sealed again keeps its file.
fn default_name(certificate: &Path) -> PathBuf {
    match certificate.to_str().and_then(|it| it.strip_suffix(ENDING)) {
        Some(stem) => format!("{stem}.resealed{ENDING}").into(),
        None => certificate.with_extension(&ENDING[1..]),
    }
}

/// Only an earlier bundle is replaced, and never by one that holds less.
fn check_replaceable(request: &SealRequest, out: &Path) -> Result<()> {
    if out.symlink_metadata().is_err() {
        return Ok(());
    }
    let why = match Bundle::open(out) {
        Err(_) => "exists and is not a bundle",
        _ if out.canonicalize().ok() == request.replay.certificate.canonicalize().ok() => {
            "is the bundle that is being sealed again"
        }
        Ok(old) if old.contents.is_some() && request.packing == Packing::NoInputs => {
            "holds inputs, which a bundle with --no-inputs would lose"
        }
        Ok(_) => return Ok(()),
    };
    bail!("{} {why}. Choose another path with --out.", out.display())
}

fn draft(request: &SealRequest, out: &Path) -> Result<NamedTempFile> {
    check_replaceable(request, out)?;
    let like_any_new_file = Permissions::from_mode(0o666);
    let folder = out.parent().unwrap_or(Path::new("."));
    tempfile::Builder::new()
        .permissions(like_any_new_file)
        .tempfile_in(folder)
        .map_err(unwritable(out))
}

fn unwritable(out: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| {
        let (name, why) = (out.display(), error.kind());
        Error::new(format!("cannot write {name}: {why}. Choose another path with --out."))
    }
}
