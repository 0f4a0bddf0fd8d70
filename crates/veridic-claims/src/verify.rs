//! The pipeline for a project: read the claims, run it, bind, repeat, judge, certify.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use veridic_model::text::counted;
use veridic_model::{
    Category, Certificate, Check, JudgedClaim, Outcome, Progress, Reading, Reproducibility, Result,
};

use crate::bind::{self, Choice, Offer, Offers};
use crate::case::Case;
use crate::compare::{ENOUGH_RUNS, FEWEST_RUNS};
use crate::contract::{self, Contract};
use crate::defined::Defined;
use crate::discover::Unread;
use crate::evidence::Evidence;
use crate::judge::{judge, unjudged};
use crate::lookahead::Probes;
use crate::question::Question;
use crate::run::{Project, Variation};
use crate::scramble::Scrambler;
use crate::scrutiny::Scrutiny;
use crate::{Recorded, Request, Rows, cross_engine, discover, text};

/// A project whose result varies is run again for this long, and at least six times.
const REPEAT_BUDGET: Duration = Duration::from_secs(20);

/// Of the figures that the run puts out.
const MOST_OUTPUT_CLAIMS: usize = 100;
/// Of the figures that are left out.
const MOST_NAMED: usize = 3;

type Bound<'a> = (Question<'a>, Offers);

/// Judges a project's claims. An error means bad usage or input, and is never a verdict.
pub fn verify(request: &Request, progress: &dyn Progress) -> Result<Certificate> {
    examine(request, progress, |certificate, _, _| Ok(certificate))
}

/// Gives `finish` the certificate while the project and the cases are still at hand.
pub(crate) fn examine<T>(
    request: &Request,
    progress: &dyn Progress,
    finish: impl FnOnce(Certificate, &Project, &[Case]) -> Result<T>,
) -> Result<T> {
    examine_unless(|_| None, request, progress, finish)
}

/// Nothing runs if `recall` has the answer for the opened project.
pub(crate) fn examine_unless<T>(
    recall: impl FnOnce(&Project) -> Option<T>,
    request: &Request,
    progress: &dyn Progress,
    finish: impl FnOnce(Certificate, &Project, &[Case]) -> Result<T>,
) -> Result<T> {
    let contract = contract::load(folder_of(&request.project))?;
    let contract = contract.as_ref();
    let defined = Defined::of(folder_of(&request.project))?;
    let stated = discover::stated(request, contract, &defined)?;
    progress.stage("Running the project", 0);
    let mut project = Project::open(&request.project, &request.settings_under(contract))?;
    project.defined = defined;
    let _patched_files = project.patch(&request.patch)?;
    if let Some(answer) = recall(&project) {
        return Ok(answer);
    }
    let watched = crate::capture::also_watching(stated.iter().flat_map(Question::metrics));
    let mut runs = Runs {
        project: &project,
        contract,
        variation: Variation { capture: true, env: [watched].into(), ..Variation::default() },
        count: 0,
        time_limited: false,
    };
    let (mut first, mut second) = runs.without_caches()?;

    progress.stage("Recomputing", 0);
    let (readme, title) = discover::title(&project).unzip();
    let mut readings = Vec::from_iter(title.map(|it| Reading::new(Reading::PROJECT, it)));
    readings.extend(project.readings());
    readings.extend(request.withheld_secrets(contract));
    readings.extend(project.defined.readings());
    let (bound, unread) = bind_all(request, stated, &project, &mut first, &mut readings)?;
    let (questions, offers): (Vec<_>, Vec<_>) = bound.into_iter().unzip();
    let mut cases: Vec<Case> = questions
        .iter()
        .zip(&offers)
        .map(|(question, offers)| Case::new(question, offers))
        .collect();
    second.expect(&questions);
    let committed = questions.iter().filter(|it| !it.is_output).flat_map(|it| &it.found_at);
    let mut documents = Vec::from_iter(committed.map(|at| at.file.as_str()).chain(readme));
    documents.extend(project.defined.files_within(&project));
    let (hashes, ()) = both(
        || project.hashes(&first.run, &documents),
        || cases.iter_mut().for_each(|case| case.observe(&first, &second)),
    );
    drop(second);
    runs.until_settled(&mut cases, &questions, &first, progress)?;

    progress.stage("Checking validity", 0);
    let mut checks = vec![run_check(&first, &runs, cases.is_empty() && unread.is_empty())];
    let probes = Probes::new(&project, &first.run, &runs.variation.remove);
    let scrambler = Scrambler::new(&project, &first, &runs.variation, &questions);
    let mut claims = Vec::new();
    for case in &cases {
        let mut scrutiny = Scrutiny::of(case, &first, &project, &probes, &scrambler);
        if request.cross_engine {
            cross_engine::examine(case, &mut scrutiny);
        }
        let (mut claim, mut own) = judge(case, &scrutiny, &first, &project);
        suggest_spelling(case.question, &mut claim, &mut own);
        claims.push(claim);
        for check in own {
            if !checks.contains(&check) {
                checks.push(check);
            }
        }
    }
    for (claim, check) in unread.iter().map(|it| unjudged(it, &first, &project)) {
        claims.push(claim);
        checks.push(check);
    }
    runs.time_limited |= probes.time_limited() || scrambler.time_limited();
    checks.sort_by_key(|check| check.category);
    readings.extend(runs.readings());
    let inputs = Reproducibility { hashes: hashes?, ..runs.reproducibility(request, &first) };
    let mut certificate = Certificate::new(checks, readings, inputs);
    certificate.outcome =
        Some(Outcome::headline(&Vec::from_iter(claims.iter().map(|it| it.outcome))));
    certificate.claims = claims;
    finish(certificate.seal_without(&project.secrets)?, &project, &cases)
}

/// Only once the word has proved to be no column, since a column may have any name.
fn suggest_spelling(question: &Question, claim: &mut JudgedClaim, checks: &mut [Check]) {
    let is_open = claim.outcome == Outcome::CantConfirm && claim.grounds.ran;
    if let Some(meant) = is_open.then(|| text::misspelt_metric(&question.claim)).flatten() {
        let fix = claim.fix.take().unwrap_or_default();
        claim.fix = Some(format!("Did you mean `{meant}`? If not: {fix}"));
        for check in checks.iter_mut().filter(|it| it.id == "claim") {
            check.next_action = claim.fix.clone();
        }
    }
}

pub(crate) fn folder_of(project: &Path) -> &Path {
    let parent = project.parent().filter(|it| !it.as_os_str().is_empty());
    if project.is_file() { parent.unwrap_or(Path::new(".")) } else { project }
}

/// The claims, each with its offers. Stray figures that nothing backs are not held against a
/// project that has claims of its own. A committed claim that is past a limit is.
fn bind_all<'a>(
    request: &Request,
    stated: Vec<Question<'a>>,
    project: &Project,
    evidence: &mut Evidence,
    readings: &mut Vec<Reading>,
) -> Result<(Vec<Bound<'a>>, Vec<Unread>)> {
    if !stated.is_empty() {
        return Ok((with_offers(stated, evidence), Vec::new()));
    }
    let only = discover::metric(request, &project.defined)?;
    let (mut found, unread) = discover::found(project, evidence, only.as_ref());
    let most = found.iter().filter(|it| !it.is_output).count() + MOST_OUTPUT_CLAIMS;
    let surplus = found.len().saturating_sub(most);
    found.truncate(most);
    let all: Vec<_> = found.iter().map(|it| (it.claim.text.clone(), it.found_at.clone())).collect();
    let is_bound = |(question, offers): &(Question, Offers)| {
        Choice::new(question, &offers.all).likely.iter().any(|it| it.is_firm())
    };
    let mut bound = with_offers(found, evidence);
    bound.retain(|it| it.0.surely_names_a_metric() || is_bound(it));
    if bound.iter().any(|it| !it.0.is_output || is_bound(it)) {
        bound.retain(|it| {
            !it.0.is_output
                || is_bound(it)
                || it.1.all.iter().any(|it| it.candidate.scores_a_model())
        });
    }
    bound.iter_mut().for_each(|(question, offers)| excuse_training_score(question, offers));
    let is_kept = |text: &str, at: &_| {
        bound.iter().any(|(it, _)| it.claim.text == text && it.found_at == *at)
    };
    let others = all.iter().filter(|(text, at)| !is_kept(text, at));
    readings
        .extend(left_out(&Vec::from_iter(others.map(|(text, _)| format!("\"{text}\""))), surplus));
    if bound.is_empty() {
        bound = with_offers(discover::unclaimed_metrics(only.as_ref()), evidence);
        bound.retain(|it| only.is_some() || is_bound(it));
        // Classes have an RMSE too, but it means nothing.
        let family = bound.first().and_then(|it| it.0.claim.metric).map(|it| it.family);
        bound.retain(|it| it.0.claim.metric.map(|it| it.family) == family);
    }
    Ok((bound, unread))
}

fn left_out(quotes: &[String], surplus: usize) -> Option<Reading> {
    let (named, rest) = quotes.split_at(quotes.len().min(MOST_NAMED));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    let unbound = format!("{}{more}, with no raw values to recompute from", named.join(", "));
    let late = format!(
        "{} of the output, past its first {MOST_OUTPUT_CLAIMS}",
        counted(surplus, "figure")
    );
    let parts = [(!named.is_empty()).then_some(unbound), (surplus > 0).then_some(late)];
    let text = Vec::from_iter(parts.into_iter().flatten()).join("; ");
    (!text.is_empty()).then(|| Reading::new(Reading::LEFT_OUT, text))
}

/// A run that prints its training score beside its held-out one does not pass it off as held out.
fn excuse_training_score(question: &mut Question, offers: &Offers) {
    let is_held_out = |it: &Offer| {
        !it.candidate.about.printed.is_empty()
            && it.rows().is_some_and(|rows| !matches!(rows, Rows::Train | Rows::All))
    };
    if question.is_output
        && question.split().is_none()
        && offers.all.iter().any(is_held_out)
        && Choice::new(question, &offers.all)
            .likely
            .first()
            .is_some_and(|it| it.rows() == Some(Rows::Train))
    {
        question.claim.split = Some(text::Split::Train);
    }
}

fn with_offers<'a>(questions: Vec<Question<'a>>, evidence: &mut Evidence) -> Vec<Bound<'a>> {
    evidence.expect(&questions);
    let offers: Vec<_> = questions.iter().map(|it| bind::gather(it, evidence)).collect();
    questions.into_iter().zip(offers).collect()
}

/// Shows that the project ran, or with no claim to carry it, why there is nothing to show.
fn run_check(evidence: &Evidence, runs: &Runs, has_no_claims: bool) -> Check {
    match &evidence.run.failure {
        Some(failure) => Category::Claim
            .fail("run", &failure.why, &failure.fix)
            .at(failure.location.as_deref().cloned()),
        None if has_no_claims => Category::Claim.fail(
            "claim",
            "The project ran, but no claim was found in its README, result files or output.",
            "Give the claim, as in: veridic verify DIR \"test accuracy 0.94\"",
        ),
        None => Category::Integrity.pass(
            "run",
            format!("The project ran to its end on a fresh copy, {}.", counted(runs.count, "time")),
        ),
    }
}

/// Runs the project as often as the claims need.
struct Runs<'a> {
    project: &'a Project,
    contract: Option<&'a Contract>,
    variation: Variation,
    count: usize,
    time_limited: bool,
}

impl<'a> Runs<'a> {
    fn once(&self, variation: &Variation) -> Result<Evidence<'a>> {
        Evidence::collect(self.project, variation, self.contract)
    }

    fn twice(&self, variation: &Variation) -> Result<(Evidence<'a>, Evidence<'a>)> {
        let (first, second) = both(|| self.once(variation), || self.once(variation));
        Ok((first?, second?))
    }

    /// Two runs. If they only read results that the project would make when they are missing, two
    /// runs that make them.
    fn without_caches(&mut self) -> Result<(Evidence<'a>, Evidence<'a>)> {
        self.count = 2;
        let plain = self.twice(&self.variation)?;
        let run = &plain.0.run;
        let remove = Vec::from_iter(
            run.read.iter().filter(|it| bind::is_named_as_output(it) && !run.wrote(it)).cloned(),
        );
        if remove.is_empty() || run.failure.is_some() || !plain.0.literals.may_test_for_files() {
            return Ok(plain);
        }
        let variation = Variation { remove, ..self.variation.clone() };
        let fresh = self.twice(&variation)?;
        self.time_limited |= fresh.0.run.failure.as_ref().is_some_and(|it| it.timed_out);
        if fresh.0.run.failure.is_some() || !variation.remove.iter().any(|it| fresh.0.run.wrote(it))
        {
            return Ok(plain);
        }
        self.variation = variation;
        Ok(fresh)
    }

    fn until_settled(
        &mut self,
        cases: &mut [Case],
        questions: &[Question],
        first: &Evidence,
        progress: &dyn Progress,
    ) -> Result<()> {
        let started = Instant::now();
        while self.count < ENOUGH_RUNS && cases.iter().any(Case::needs_more_runs) {
            if self.count >= FEWEST_RUNS && started.elapsed() > REPEAT_BUDGET {
                self.time_limited = true;
                break;
            }
            progress.stage("Repeating the run", 0);
            // Runs that time themselves must not share the machine.
            let repeats = match cases.iter().any(Case::is_timed) {
                true => vec![self.once(&self.variation)?],
                false => <[_; 2]>::from(self.twice(&self.variation)?).into(),
            };
            for mut again in repeats {
                again.expect(questions);
                cases.iter_mut().for_each(|case| case.observe(first, &again));
                self.count += 1;
            }
        }
        Ok(())
    }

    fn readings(&self) -> Vec<Reading> {
        let removed = Some(self.variation.remove.join(", ")).filter(|it| !it.is_empty());
        let removed = removed.map(|it| {
            Reading::new(
                "cache",
                format!("{it} was left out of the copy, so that the run made it again"),
            )
        });
        let tier = self
            .project
            .tier()
            .map(|it| Reading::new("sandbox", format!("{it}; {}", counted(self.count, "run"))));
        removed.into_iter().chain(tier).collect()
    }

    fn reproducibility(&self, request: &Request, first: &Evidence) -> Reproducibility {
        let settings = [
            ("claims", json!(request.claims)),
            ("metric", json!(request.metric)),
            ("entrypoint", json!(self.project.entrypoint())),
            ("timeout", json!(self.project.settings().timeout.as_secs_f64())),
            ("contract", json!(self.contract)),
        ];
        let settings = settings.into_iter().chain(self.project.defined.pins());
        Reproducibility {
            engine_version: env!("CARGO_PKG_VERSION").to_owned(),
            settings: settings.map(|(name, value)| (name.to_owned(), value)).collect(),
            request: [(Recorded::KEY.to_owned(), json!(Recorded::of(request)))].into(),
            hashes: Default::default(),
            isolation: self.project.tier().map(|it| it.to_string()),
            environment: self.project.environment(&first.run),
            time_limited: self.time_limited
                || first.run.failure.as_ref().is_some_and(|it| it.timed_out),
        }
    }
}

/// On threads of their own, since each may wait on a process while the pool has other work.
fn both<A: Send, B>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let (a, b) = (scope.spawn(a), b());
        (a.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), b)
    })
}
