//! The sealed replay of a function that scores a universe. It treats each score as a position.

use std::path::Path;

use serde_json::json;
use veridic_model::{Check, Progress, Reading, Reproducibility, Result, bail};

use crate::lab::{Lab, Site};
use crate::performance::{Market, Origin};
use crate::replay::{self, Replay};
use crate::{Running, lookahead};

/// Stands for a missing score. It equals zero, so the replay takes it for no position.
const MISSING: f64 = -0.0;

/// A scoring function, open in the sandbox.
pub struct Scorer {
    site: Site,
    running: Running,
}

pub struct Scored {
    /// One for each row, NaN where there is none. `None` for code that does not run without its
    /// outside data.
    pub scores: Option<Vec<f64>>,
    pub checks: Vec<Check>,
    pub readings: Vec<Reading>,
    /// Every bar was proved, and the scores follow the prices alone.
    pub vouched: bool,
}

impl Scorer {
    /// Hides `ohlcv` from the code, and returns while the interpreter is still starting.
    pub fn open(file: &Path, function: &str, ohlcv: &Path, running: &Running) -> Result<Self> {
        let site = Site::open(file, function, ohlcv, running)?;
        if site.code.framework.is_some() || site.code.is_model {
            bail!("--scores needs a function `score(df)`, not a framework's class or a model");
        }
        Ok(Self { site, running: running.clone() })
    }

    /// "score() in momentum.py".
    pub fn title(&self) -> String {
        self.site.code.title()
    }

    /// As a ledger and a registration know the code.
    pub fn code_hash(&self) -> Result<String> {
        self.site.code.normal_hash()
    }

    /// Notes the code and its environment in `inputs`. `sharpe_of` prices the scores.
    pub fn replay(
        &self,
        market: &Market,
        sharpe_of: &dyn Fn(&[f64]) -> Option<f64>,
        inputs: &mut Reproducibility,
        progress: &dyn Progress,
    ) -> Result<Scored> {
        let (bars, Running { depth, again, .. }) = (market.engine().bars(), &self.running);
        let mut lab = Lab::new(&self.site, bars, progress);
        lab.missing = MISSING;
        progress.stage("Running the scores", 0);
        let (scores, checks, vouched) = match replay::establish(&lab)? {
            Ok(baseline) => {
                let mut replay = Replay::new(&lab, baseline);
                if replay.is_possible() {
                    replay.run(*depth, again.as_ref())?;
                }
                let score = |&it: &f64| if it.total_cmp(&MISSING).is_eq() { f64::NAN } else { it };
                let scores = Vec::from_iter(replay.reported.positions.iter().map(score));
                let found = lookahead::of_replay(&replay, *depth, market, sharpe_of(&scores))?;
                inputs.time_limited = replay.time_limited;
                (Some(scores), found.checks, found.origin == Origin::Prices)
            }
            Err(fault) if lab.trespasses().is_empty() => {
                let mut error = fault.into_error(&self.site, bars);
                error.message = error.message.replace("as --strategy ", "as --scores ");
                return Err(error);
            }
            Err(_) => (None, lookahead::of_trespasser(&lab), false),
        };
        inputs.hashes.extend(self.site.code.hashes()?);
        inputs.settings.insert("function".to_owned(), json!(self.site.code.function));
        Ok(Scored { scores, checks, readings: lab.describe(*depth, inputs), vouched })
    }
}

/// The probes, for scores that came without the code that made them.
pub fn of_scores_file() -> Vec<Check> {
    lookahead::without_code(
        "scores",
        "It needs the code: pass a function `score(df)` as --scores FILE.py.",
        "Put the logic in a function `score(df)` and pass it as --scores FILE.py.",
    )
}
