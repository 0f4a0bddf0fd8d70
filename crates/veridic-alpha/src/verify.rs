//! The pipeline for one signal: load, run its code in the sandbox if it has any, check, certify.

use serde_json::json;
use veridic_model::{
    Bars, Certificate, Check, Progress, Reading, Reproducibility, Result, bail, tie,
};
use veridic_strategy::performance::{Market, as_sentence};
use veridic_strategy::scoring::{self, Scorer};
use veridic_strategy::{Depth, column_hashes, data};
use veridic_table::{Loaded, read_bars};
use veridic_trials::ledger::Variant;

use crate::checks::Exhibits;
use crate::inputs::{self, Context, Read};
use crate::{Recorded, Request, Settings, Source, Study, report};

/// Judges a signal. An error means bad usage or input, and is never a verdict.
pub fn verify(request: &Request, progress: &dyn Progress) -> Result<Certificate> {
    request.settings.validate()?;
    refuse_unused(request)?;
    progress.stage("Loading", 0);
    let scorer = match &request.scores {
        Source::Table(_) if request.running.depth == Depth::Prove => {
            bail!(
                "--prove replays code, and --scores is a table, so nothing would be proved. Pass \
                 the code as --scores FILE.py, or leave --prove out"
            )
        }
        Source::Table(_) => None,
        Source::Code { .. } if request.settings.score_column.is_some() => {
            bail!("--score-column names a column of a table, and --scores is code. Leave it out")
        }
        Source::Code { file, function } => {
            Some(Scorer::open(file, function, &request.ohlcv, &request.running)?)
        }
    };
    let mut loaded = read_bars(&request.ohlcv, &request.settings.reading)?;
    inputs::require_universe(&loaded.bars)?;
    let (quantiles, symbols) = (request.settings.quantiles, loaded.bars.symbol_count());
    if quantiles > symbols.max(Settings::default().quantiles) {
        bail!("--quantiles is {quantiles}, and the prices have {symbols} symbols. Give fewer");
    }
    let mut draft = Draft::new(request, &loaded, scorer.as_ref());
    if draft.checks.iter().any(Check::failed) {
        return draft.certify(None);
    }
    let context = draft.read_companions(&loaded)?;
    let (scores, variant) = match &scorer {
        Some(scorer) => draft.run_code(scorer, &loaded.bars, progress)?,
        None => draft.read_table(&mut loaded)?,
    };
    let Some(scores) = scores else { return draft.certify(None) };
    draft.inputs.hashes.insert(tie::SCORES.to_owned(), inputs::hash_with(&scores, 0.0));

    progress.stage("Checking", 0);
    let for_ledger = request.books.ledger.as_ref().map(|_| loaded.bars.clone());
    let study = Study::new(loaded.bars, scores, context, draft.settings.clone())?;
    if let Some((bars, sharpe)) = for_ledger.zip(study.account.metrics.sharpe_annualized) {
        request.books.score(&bars, vec![(variant, sharpe)])?;
    }
    draft.certify(Some(&study))
}

/// Evidence that is given must not seem to have been weighed.
fn refuse_unused(request: &Request) -> Result<()> {
    let settings = &request.settings;
    let unused = (request.companions.keys().map(|it| it.name()))
        .chain(settings.n_trials.map(|_| "n-trials"))
        .chain(settings.discovery_date.as_ref().map(|_| "discovery-date"))
        .next();
    match unused.filter(|_| settings.signal_only) {
        Some(flag) => {
            bail!("--signal-only leaves out the checks that read --{flag}. Drop one of them")
        }
        None => Ok(()),
    }
}

/// A certificate being put together.
struct Draft<'a> {
    request: &'a Request,
    /// With what the books say, once the trial is in them.
    settings: Settings,
    /// The name of the scores.
    subject: String,
    checks: Vec<Check>,
    readings: Vec<Reading>,
    inputs: Reproducibility,
}

impl<'a> Draft<'a> {
    fn new(request: &'a Request, loaded: &Loaded, scorer: Option<&Scorer>) -> Self {
        let (hashes, integrity) =
            rayon::join(|| column_hashes(&loaded.bars), || data::integrity(loaded));
        // The reader says how a strategy is filled without opens. The portfolio says its own.
        let without_fills = |it: &Reading| {
            Reading::new(&it.topic, it.text.replace(", so orders fill at the next close", ""))
        };
        let file = request.scores.file().file_name().unwrap_or_default().to_string_lossy();
        Self {
            request,
            settings: request.settings.clone(),
            subject: scorer.map_or(file.into_owned(), Scorer::title),
            checks: vec![integrity],
            readings: loaded.readings.iter().map(without_fills).collect(),
            inputs: Reproducibility {
                engine_version: env!("CARGO_PKG_VERSION").to_owned(),
                hashes: hashes.into_iter().collect(),
                ..Reproducibility::default()
            },
        }
    }

    fn note(&mut self, read: Read) {
        self.readings.push(read.reading);
        self.inputs.hashes.extend([read.hash]);
    }

    fn read_companions(&mut self, loaded: &Loaded) -> Result<Context> {
        let mut context = Context::default();
        for (&companion, path) in &self.request.companions {
            let read = context.read(companion, path, loaded, &self.settings)?;
            self.note(read);
        }
        Ok(context)
    }

    fn read_table(&mut self, loaded: &mut Loaded) -> Result<(Option<Vec<f64>>, Variant)> {
        if self.request.books.is_empty() {
            // Only a ledger reads these, and a large universe needs the room.
            let bars = &mut loaded.bars;
            (bars.high, bars.low, bars.extras) = Default::default();
        }
        let (scores, read) =
            inputs::read_scores(self.request.scores.file(), loaded, &self.settings)?;
        let variant = self.enter(&loaded.bars, &read.hash.1, false)?;
        self.note(read);
        self.checks.extend(scoring::of_scores_file());
        Ok((Some(scores), variant))
    }

    fn run_code(
        &mut self,
        scorer: &Scorer,
        bars: &Bars,
        progress: &dyn Progress,
    ) -> Result<(Option<Vec<f64>>, Variant)> {
        let variant = self.enter(bars, &scorer.code_hash()?, true)?;
        let market = Market::new(bars, &self.settings.trading())?;
        let sharpe_of = |scores: &[f64]| {
            let (context, settings) = (Context::default(), self.settings.clone());
            let study = Study::new(bars.clone(), scores.to_vec(), context, settings).ok()?;
            study.account.metrics.sharpe_annualized
        };
        let scored = scorer.replay(&market, &sharpe_of, &mut self.inputs, progress)?;
        self.checks.extend(scored.checks);
        self.readings.extend(scored.readings);
        self.settings.is_vouched = scored.vouched;
        Ok((scored.scores, variant))
    }

    /// Counts this run as a trial. Another horizon or other buckets make another variant.
    fn enter(&mut self, bars: &Bars, hash: &String, is_code: bool) -> Result<Variant> {
        let Settings { horizon, quantiles, .. } = self.settings;
        let label = format!("{} horizon={horizon} quantiles={quantiles}", self.subject);
        let variant = Variant::new(&json!([Recorded::KEY, hash, horizon, quantiles]), &label);
        let books = &self.request.books;
        if !books.is_empty() {
            let (counted, trials) =
                books.enter(bars, vec![variant.clone()], is_code.then_some(hash), None)?;
            let others = trials.iter().flatten().filter(|it| it.variant.id != variant.id);
            let sharpes = others.filter_map(|it| it.sharpe).collect();
            self.settings.ledger_sharpes = trials.is_some().then_some(sharpes);
            self.settings.counted = counted;
        }
        Ok(variant)
    }

    fn certify(self, study: Option<&Study>) -> Result<Certificate> {
        let Self { request, settings, subject, mut checks, mut readings, mut inputs } = self;
        let mut exhibits = Exhibits::default();
        if let Some(study) = study {
            checks.extend(study.checks(&mut exhibits));
            let trials = settings.trials().unwrap_or(1);
            checks.extend(settings.counted.checks(trials).map(as_sentence));
            readings.extend(report::readings(study));
            inputs.settings.extend(report::settings(study));
        }
        checks.sort_by_key(|check| check.category);
        inputs.request.insert(Recorded::KEY.to_owned(), json!(Recorded::of(request, &settings)));
        let mut certificate = Certificate::new(checks, readings, inputs);
        report::fill(&mut certificate, subject, study, exhibits);
        certificate.seal()
    }
}
