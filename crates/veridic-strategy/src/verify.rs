//! The pipeline for one strategy: load, run in the sandbox, check, certify.

use serde_json::json;
use veridic_model::search::GridSearch;
use veridic_model::table::Table;
use veridic_model::{
    Bars, Certificate, Check, Metrics, Progress, Reading, Replayed, Reproducibility, Result,
    Stretch, bail, sha256_of,
};
use veridic_table::{Loaded, read_bars, read_positions};

use crate::books::{self, identity::Identity};
use crate::classes::{self, Survey};
use crate::code::Framework;
use crate::events::{self, Feed};
use crate::fills::{self, Account, Judged};
use crate::grid::{self, Plan};
use crate::lab::{Fault, Lab, Site, column_hashes};
use crate::performance::{Assessment, Market, Origin, Section};
use crate::replay::{self, Proof, Replay};
use crate::{Recorded, Request, Subject, data, lookahead};

/// Judges a strategy. An error means bad usage or input, and is never a verdict.
pub fn verify(request: &Request, progress: &dyn Progress) -> Result<Certificate> {
    verify_proved(request, None, progress)
}

/// The same certificate. The replay is not made again if `proof` is of the same source and bars,
/// and the code still gives the same positions.
pub fn verify_proved(
    request: &Request,
    proof: Option<&Proof>,
    progress: &dyn Progress,
) -> Result<Certificate> {
    judge(request, proof, progress, |draft, identity| {
        let (bars, certificate) = (draft.bars, draft.certify()?);
        if let Some(identity) = identity {
            request.evidence.books.score(bars, books::sharpes(&certificate, &identity))?;
        }
        Ok(certificate)
    })
}

pub struct Examined {
    pub certificate: Certificate,
    /// For each step, net of costs. All are 0 if nothing could be backtested.
    pub returns: Vec<f64>,
}

/// For work that builds on the result. A ledger is told of the trial, but not of how it did.
pub fn examine(request: &Request, progress: &dyn Progress) -> Result<Examined> {
    judge(request, None, progress, |draft, _| {
        let profits = draft.assessment.as_ref().map_or(&[][..], |it| &it.profit_by_row);
        let of_step =
            |step| profits.get(draft.bars.rows_of(step)).map_or(0.0, |it| it.iter().sum());
        let returns = (0..draft.bars.steps()).map(of_step).collect();
        Ok(Examined { returns, certificate: draft.certify()? })
    })
}

/// `finish` gets the subject's identity if it was entered in the books.
fn judge<T>(
    request: &Request,
    proof: Option<&Proof>,
    progress: &dyn Progress,
    finish: impl FnOnce(Draft, Option<Identity>) -> Result<T>,
) -> Result<T> {
    request.evidence.validate()?;
    match (&request.grid, &request.subject) {
        (None, _) => {}
        (Some(plan), Subject::Code { .. }) => plan.validate()?,
        (Some(_), _) => bail!("--grid needs code to call: give --strategy"),
    }
    progress.stage("Loading", 0);
    // The prices load while the interpreter imports its libraries, which leaves cores idle. Any
    // sooner, they would hold up the sandbox's start.
    let site = match &request.subject {
        Subject::Code { file, function } => {
            let events = request.evidence.events.as_ref().map(|it| it.file.as_path());
            Some(Site::with_events(file, function, &request.ohlcv, events, &request.running))
        }
        Subject::Positions(_) | Subject::Fills { .. } => None,
    };
    let (mut loaded, site) = (read_bars(&request.ohlcv, &request.reading)?, site.transpose()?);
    let feed = Feed::read(request, &loaded)?;
    let hashes = column_hashes(&loaded.bars);
    let joined = feed.as_ref().map(|feed| feed.by_publication(&loaded.bars));
    loaded.bars.extras.extend(joined.into_iter().flatten());
    let mut draft = Draft { proof, ..Draft::new(&loaded, hashes, site.as_ref(), feed.as_ref())? };
    let is_sound = !draft.checks.iter().any(Check::failed);
    let identify = || Identity::of(request, &loaded, site.as_ref().map(|site| &site.code));
    let identity = (is_sound && !request.evidence.books.is_empty()).then(identify).transpose()?;
    let identity = identity.map(|it| it.with(events::HASH, feed.as_ref().map(Feed::variant)));
    let entered =
        identity.as_ref().map(|it| books::enter(request, &loaded.bars, it)).transpose()?;
    let request = entered.as_ref().unwrap_or(request);
    draft.inputs.request.insert(Recorded::KEY.to_owned(), json!(Recorded::of(request)));
    if !is_sound {
        return finish(draft, None);
    }
    match (&request.subject, &site) {
        (Subject::Positions(file), _) => {
            let market = draft.open_market(request)?;
            let (positions, readings) = read_positions(file, &loaded, &request.reading)?;
            draft.readings.extend(readings);
            let assessment = market.assess(&positions, &request.evidence)?;
            let probes = lookahead::of_positions_file();
            draft.record_result(&market, &positions, assessment, probes, Origin::Unknown);
        }
        (Subject::Fills { file, equity }, _) => {
            fills::refuse_shaping(&request.execution, "--fills")?;
            let read = fills::read(file, equity.as_deref(), &request.reading, &loaded.bars)?;
            draft.inputs.hashes.extend(fills::hashes(&read));
            let account = Account::new(&loaded.bars, &read, &request.execution)?;
            let market = account.market()?;
            draft.record_settings(request, &market);
            let Judged { positions, assessment, mut checks } =
                account.judge(&market, &request.evidence)?;
            checks.extend(lookahead::of_fills());
            checks.sort_by_key(|check| check.category);
            draft.record_result(&market, &positions, assessment, checks, Origin::Unknown);
        }
        (_, Some(site)) => draft.run_code(request, &mut Lab::new(site, &loaded.bars, progress))?,
        (_, None) => unreachable!("code always has a site"),
    }
    finish(draft, identity)
}

/// A certificate being put together.
struct Draft<'a> {
    bars: &'a Bars,
    feed: Option<&'a Feed>,
    proof: Option<&'a Proof>,
    checks: Vec<Check>,
    readings: Vec<Reading>,
    inputs: Reproducibility,
    assessment: Option<Assessment>,
    replayed: Option<Replayed>,
    grid: Option<GridSearch>,
    tables: Vec<Table>,
}

impl<'a> Draft<'a> {
    /// `hashes` are those of the price file's columns.
    fn new(
        loaded: &'a Loaded,
        hashes: Vec<(String, String)>,
        site: Option<&Site>,
        feed: Option<&'a Feed>,
    ) -> Result<Self> {
        let mut inputs = Reproducibility {
            engine_version: env!("CARGO_PKG_VERSION").to_owned(),
            hashes: hashes.into_iter().collect(),
            ..Reproducibility::default()
        };
        if let Some(site) = site {
            inputs.hashes.extend(site.code.hashes()?);
            inputs.settings.insert("function".to_owned(), json!(site.code.function));
        }
        inputs.hashes.extend(feed.map(|it| (events::HASH.to_owned(), it.hash.clone())));
        let of_events = feed.into_iter().flat_map(|it| &it.readings);
        Ok(Self {
            bars: &loaded.bars,
            feed,
            proof: None,
            checks: vec![data::integrity(loaded)],
            readings: loaded.readings.iter().chain(of_events).cloned().collect(),
            tables: Vec::new(),
            inputs,
            assessment: None,
            replayed: None,
            grid: None,
        })
    }

    /// For positions, which the engine sizes and fills.
    fn open_market(&mut self, request: &Request) -> Result<Market<'a>> {
        let market = market_of_positions(self.bars, request)?;
        self.readings.extend(market.readings());
        self.record_settings(request, &market);
        Ok(market)
    }

    fn record_settings(&mut self, request: &Request, market: &Market) {
        self.inputs.settings.extend(market.settings());
        self.inputs.settings.insert("evidence".to_owned(), json!(request.evidence));
    }

    fn run_code(&mut self, request: &Request, lab: &mut Lab) -> Result<()> {
        lab.progress.stage("Running the strategy", 0);
        lab.events = self.feed.map_or(0, Feed::columns);
        self.checks.extend(self.feed.map(events::checks::quality));
        let fault = match (&request.grid, lab.site.code.framework) {
            (Some(plan), _) => self.run_grid(request, plan, lab)?,
            (None, Some(framework)) => {
                lab.brief = classes::brief(framework, self.bars, &request.execution)?;
                self.run_class(request, framework, lab)?
            }
            (None, None) => self.run_function(request, lab)?,
        };
        match fault {
            Some(fault) if lab.trespasses().is_empty() => {
                return Err(grid::run::fatal(lab, fault));
            }
            Some(_) => self.checks.extend(lookahead::of_trespasser(lab)),
            None => {}
        }
        self.readings.extend(lab.describe(request.running.depth, &mut self.inputs));
        Ok(())
    }

    /// Gives the fault, if the code does not run on the whole table.
    fn run_function(&mut self, request: &Request, lab: &Lab) -> Result<Option<Fault>> {
        let market = &self.open_market(request)?;
        let replay = match self.replay(request, lab)? {
            Ok(replay) => replay,
            Err(fault) => return Ok(Some(fault)),
        };
        let positions = &replay.reported.positions;
        let mut assessment = market.assess(positions, &request.evidence)?;
        let sharpe = assessment.metrics.sharpe_annualized;
        let found = lookahead::of_replay(&replay, request.running.depth, market, sharpe)?;
        self.replayed = replayed(&replay, &mut assessment, |assessment| {
            let positions = [&positions[..], &replay.positions()];
            market.compare(positions, replay.unbroken_from(), &mut assessment.charts)
        });
        self.record_result(market, positions, assessment, found.checks, found.origin);
        if let Some(learner) = &replay.learner {
            self.readings.push(learner.reading(lab));
            self.inputs.settings.insert("model".to_owned(), learner.settings());
            self.add(learner.judge(lab, market, positions)?);
        }
        if let Some(feed) = self.feed {
            self.add(events::checks::of_replay(feed, &replay, market)?);
        }
        Ok(None)
    }

    fn add(&mut self, mut section: Section) {
        self.checks.append(&mut section.checks);
        self.checks.sort_by_key(|check| check.category);
        self.tables.append(&mut section.tables);
        if let Some(assessment) = &mut self.assessment {
            assessment.charts.append(&mut section.charts);
        }
    }

    /// Searches, then judges the winner as any other function, with the search as its trials.
    fn run_grid(&mut self, request: &Request, plan: &Plan, lab: &mut Lab) -> Result<Option<Fault>> {
        let market = market_of_positions(self.bars, request)?;
        let found = match grid::run::search(lab, &market, plan)? {
            Ok(found) => found,
            Err(fault) => return Ok(Some(fault)),
        };
        let mut request = request.clone();
        request.evidence.searched = Some(found.searched);
        let fault = self.run_function(&request, lab)?;
        self.add(Section { checks: found.checks, charts: found.charts, tables: Vec::new() });
        self.readings.push(found.reading);
        self.grid = Some(found.section);
        Ok(fault)
    }

    fn run_class(&mut self, request: &Request, of: Framework, lab: &Lab) -> Result<Option<Fault>> {
        let survey = match Survey::run(of, lab, &request.execution)? {
            Ok(survey) => survey,
            Err(fault) => return Ok(Some(fault)),
        };
        let account = Account::new(self.bars, &survey.fills, &survey.execution)?;
        let market = &account.market()?;
        self.record_settings(request, market);
        let replay = match self.replay(request, lab)? {
            Ok(replay) => replay,
            Err(fault) => return Ok(Some(fault)),
        };
        let Judged { positions, mut assessment, mut checks } =
            account.judge(market, &request.evidence)?;
        let sharpe = assessment.metrics.sharpe_annualized;
        let found = lookahead::of_replay(&replay, request.running.depth, market, sharpe)?;
        // A leak is named before the fills that it explains.
        checks.splice(0..0, found.checks);
        checks.extend(survey.checks(&replay, &request.evidence));
        checks.extend(self.feed.map(|_| events::checks::of_class()));
        checks.sort_by_key(|check| check.category);
        assessment.readings.push(survey.reading());
        self.replayed = replayed(&replay, &mut assessment, |assessment| {
            let all = &replay.reported.positions[..];
            let held = |signals| classes::held(of, self.bars, [signals, all], &assessment.metrics);
            let positions = [&held(all)[..], &held(&replay.positions())];
            let plainly = "both sides hold the signals' side from the next open, without the \
                           class's sizes and stops";
            assessment.readings.push(Reading::new("replayed", plainly));
            market.compare(positions, replay.unbroken_from().max(1), &mut assessment.charts)
        });
        self.inputs.environment.extend([survey.version()]);
        let origin = if survey.is_covered() { found.origin } else { Origin::Unknown };
        self.record_result(market, &positions, assessment, checks, origin);
        Ok(None)
    }

    fn replay<'l>(
        &mut self,
        request: &Request,
        lab: &'l Lab,
    ) -> Result<std::result::Result<Replay<'l>, Fault>> {
        let mut replay = replay::establish(lab)?.map(|baseline| Replay::new(lab, baseline));
        let depth = request.running.depth;
        if let Some(replay) = replay.as_mut().ok().filter(|it| it.is_possible())
            && !self.proof.is_some_and(|proof| replay.takes_over(proof, depth))
        {
            replay.run(depth, request.running.again.as_ref())?;
            self.inputs.time_limited = replay.time_limited;
        }
        Ok(replay)
    }

    fn record_result(
        &mut self,
        market: &Market,
        positions: &[f64],
        mut assessment: Assessment,
        probes: Vec<Check>,
        origin: Origin,
    ) {
        let bars = market.engine().bars();
        let ((quality, accuracy), hash) = rayon::join(
            || {
                let quality = || data::quality(bars, Some(&assessment.profit_by_row));
                rayon::join(quality, || market.accuracy_of(positions, origin))
            },
            || sha256_of(positions),
        );
        self.checks.extend([quality, data::survivorship(bars)]);
        self.checks.extend(probes);
        self.checks.push(accuracy);
        self.checks.append(&mut assessment.checks);
        self.readings.append(&mut assessment.readings);
        self.inputs.hashes.insert("positions".to_owned(), hash);
        self.assessment = Some(assessment);
    }

    fn certify(mut self) -> Result<Certificate> {
        self.checks.sort_by_key(|check| check.category);
        let mut certificate = Certificate::new(self.checks, self.readings, self.inputs);
        if let Some(assessment) = &self.assessment {
            assessment.fill(&mut certificate);
        }
        certificate.replayed = self.replayed;
        certificate.grid = self.grid;
        certificate.tables.extend(self.tables);
        grid::charts::present(&mut certificate);
        certificate.seal()
    }
}

pub(crate) fn market_of_positions<'a>(bars: &'a Bars, request: &Request) -> Result<Market<'a>> {
    if request.execution.cash.is_some() {
        bail!(
            "--cash applies to --fills and to strategy classes. Positions are fractions of any equity"
        );
    }
    Market::new(bars, &request.execution)
}

/// Prices the replayed positions. Bars that were not replayed are left out once any bar differs,
/// because keeping their reported positions would keep the leak in the result.
pub(crate) fn replayed(
    replay: &Replay,
    reported: &mut Assessment,
    price: impl FnOnce(&mut Assessment) -> (Metrics, Option<Stretch>),
) -> Option<Replayed> {
    let (bars_checked, unmatched) = (replay.cuts.len(), replay.unmatched());
    replay.is_possible().then(|| {
        let (metrics, stretch) =
            if unmatched == 0 { (reported.metrics.clone(), None) } else { price(reported) };
        Replayed { bars_checked, bars_proved: bars_checked - unmatched, metrics, stretch }
    })
}
