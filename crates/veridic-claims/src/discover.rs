//! The claims to judge: those given, else the contract's, else those that the project makes.

use veridic_metrics::registry::{self, Named};
use veridic_model::text::{counted, did_you_mean};
use veridic_model::{Error, Location, Result, bail};

use crate::bind::words;
use crate::contract::{Contract, MetricEntry};
use crate::defined::Defined;
use crate::evidence::Evidence;
use crate::question::Question;
use crate::run::Project;
use crate::text::{self, Claim, Document, Found};
use crate::{Request, passage};

/// Of the claims in committed files. Any more keep the project from being confirmed.
const MOST_COMMITTED: usize = 1_000;
/// A larger output holds data, not results.
const LARGEST_DOCUMENT: u64 = 64 << 10;
const MOST_DOCUMENTS: usize = 32;
const LONGEST_TITLE: usize = 80;
const RESULTS: &str =
    "readme result metric report score summary eval evaluation finding stat performance card";
/// What is reproduced when a project claims nothing.
const USUAL_METRICS: [&str; 5] = ["accuracy", "auc", "rmse", "total_return", "sharpe"];

pub(crate) fn metric(request: &Request, defined: &Defined) -> Result<Option<Named>> {
    let Some(name) = &request.metric else { return Ok(None) };
    let unknown = || {
        let meant = did_you_mean(name, registry::ids());
        Error::new(format!("no metric is called `{name}`.{meant} `veridic recipes` lists them."))
    };
    registry::find(name).or_else(|| defined.find(name)).map(Some).ok_or_else(unknown)
}

/// The claims that are known before the project runs. With none, it is searched afterwards.
pub(crate) fn stated<'a>(
    request: &Request,
    contract: Option<&'a Contract>,
    defined: &Defined,
) -> Result<Vec<Question<'a>>> {
    let named = metric(request, defined)?;
    let entries = contract.map_or(&[][..], |it| &it.metrics);
    let mut questions = Vec::new();
    for sentence in &request.claims {
        for claim in read(sentence, named.as_ref()).map_err(|it| unquoted(request).unwrap_or(it))? {
            let found_at = request.places.get(sentence).cloned();
            questions.push(Question { found_at, ..under_contract(defined.adopt(claim), entries) });
        }
    }
    if request.claims.is_empty() {
        for entry in entries {
            let own = entry.metric().map_err(Error::new)?;
            if named.as_ref().is_none_or(|it| it.metric == own.metric) {
                let claimed = entry.claim().map_err(Error::new)?.map(Question::new);
                let question = claimed.or_else(|| unclaimed(own));
                questions.extend(question.map(|it| Question { entry: Some(entry), ..it }));
            }
        }
    }
    Ok(questions)
}

/// The shell has split one claim into its words.
fn unquoted(request: &Request) -> Option<Error> {
    let joined = request.claims.join(" ");
    let is_split = request.claims.len() > 1 && !request.claims.iter().any(|it| it.contains(' '));
    (is_split && !text::read_claims(&joined).is_empty()).then(|| {
        Error::new(format!("each word was taken as a claim. Put the claim in quotes: '{joined}'"))
    })
}

fn read(sentence: &str, named: Option<&Named>) -> Result<Vec<Claim>> {
    let mut claims = text::read_claims(sentence);
    if let Some(named) = named {
        if claims.is_empty() {
            claims.extend(text::claim_of(named.metric.id, named.clone(), sentence));
        }
        let is_alone = claims.len() == 1;
        for claim in claims.iter_mut().filter(|it| is_alone || it.metric.is_none()) {
            let renamed = text::claim_of(named.metric.id, named.clone(), &claim.number.text);
            claim.number = renamed.map_or(claim.number.clone(), |it| it.number);
            claim.convention = named.metric.keep_known(&claim.convention).and(&named.convention);
            (claim.metric, claim.other_metrics) = (Some(named.metric), Vec::new());
        }
    }
    if claims.is_empty() {
        bail!(
            "no claim can be read in {sentence:?}. Give a metric and a number, as in \"test accuracy \
             0.94\", or a number with --metric."
        );
    }
    Ok(claims)
}

/// A claim takes the contract's binding when the contract has just one for it.
fn under_contract(mut claim: Claim, entries: &[MetricEntry]) -> Question<'_> {
    let fits = |entry: &&MetricEntry| {
        entry.metric().is_ok_and(|own| {
            let agrees = |(name, value)| own.convention.get(name).is_none_or(|it| it == value);
            Some(own.metric) == claim.metric && claim.convention.iter().all(agrees)
        })
    };
    let subject = Question::new(claim.clone()).subject();
    let entry = match entries.iter().filter(fits).collect::<Vec<_>>()[..] {
        [only]
            if subject.is_subset(&words::of(only.binding.values()))
                && claim.split != Some(text::Split::Train) =>
        {
            Some(only)
        }
        _ => None,
    };
    if let Some(own) = entry.and_then(|it| it.metric().ok()) {
        claim.convention = own.convention.and(&claim.convention);
    }
    Question { entry, ..Question::new(claim) }
}

fn unclaimed<'a>(named: Named) -> Option<Question<'a>> {
    let id = named.metric.id;
    let claim = Claim { text: format!("{id} (not claimed)"), ..text::claim_of(id, named, "0")? };
    Some(Question { is_claimed: false, ..Question::new(claim) })
}

/// The claims in the README and result files as committed, then those that the run put out, and
/// the committed files that may hold more.
pub(crate) fn found<'a>(
    project: &Project,
    evidence: &Evidence,
    only: Option<&Named>,
) -> (Vec<Question<'a>>, Vec<Unread>) {
    let Committed { claims, mut unread } = evidence.committed(project).clone();
    let committed = claims.into_iter().map(|it| (it, false));
    let put_out = evidence.figures.all.iter().map(|it| ((it.claim.clone(), it.at.clone()), true));
    let mut questions: Vec<Question> = Vec::new();
    for ((claim, at), is_output) in committed.chain(put_out) {
        let question = Question { found_at: Some(at.clone()), is_output, ..Question::new(claim) };
        let is_wanted = only.is_none_or(|it| question.claim.metric == Some(it.metric));
        if !is_wanted || questions.iter().any(|known| known.says_the_same_as(&question)) {
            continue;
        }
        if is_output || questions.len() < MOST_COMMITTED {
            questions.push(question);
        } else if unread.iter().all(|it| it.file != at.file) {
            let why = format!("the project has over {}", counted(MOST_COMMITTED, "claim"));
            unread.push(Unread { file: at.file, why });
        }
    }
    (questions, unread)
}

/// Numbers to reproduce when nothing is claimed.
pub(crate) fn unclaimed_metrics<'a>(only: Option<&Named>) -> Vec<Question<'a>> {
    match only {
        Some(named) => Vec::from_iter(unclaimed(named.clone())),
        None => {
            USUAL_METRICS.into_iter().filter_map(registry::find).filter_map(unclaimed).collect()
        }
    }
}

/// What the README and the result files say, as committed.
#[derive(Debug, Clone, Default)]
pub(crate) struct Committed {
    pub claims: Vec<(Claim, Location)>,
    unread: Vec<Unread>,
}

/// A committed file that may hold claims which are not judged.
#[derive(Debug, Clone)]
pub(crate) struct Unread {
    pub file: String,
    pub why: String,
}

pub(crate) fn committed(project: &Project) -> Committed {
    let is_result =
        |name: &&str| name.matches('/').count() <= 2 && words::any_in(&words::of([name]), RESULTS);
    let mut names: Vec<&str> =
        project.files().filter(|name| kind_of(name).is_some()).filter(is_result).collect();
    names.sort_by_key(|name| !name.to_lowercase().starts_with("readme"));
    let mut all = Committed::default();
    for name in names {
        let unread = |why: &str| Unread { file: name.to_owned(), why: why.to_owned() };
        let Some(Ok(bytes)) = project.original(name).map(passage::bytes_of) else {
            all.unread.push(unread("it is over 64 MiB, or cannot be read"));
            continue;
        };
        let text = String::from_utf8_lossy(&bytes);
        let claims = project.defined.found(&text, |it| claims_in(name, it));
        if claims.len() >= text::MOST_CLAIMS {
            all.unread.push(unread("it has too many figures"));
        }
        all.claims.extend(claims);
    }
    all
}

/// The README that names the project in its first heading, and that name.
pub(crate) fn title(project: &Project) -> Option<(&str, String)> {
    let is_readme = |name: &&str| !name.contains('/') && name.to_lowercase().starts_with("readme");
    project.files().filter(is_readme).find_map(|name| Some((name, heading(&project.text(name)?)?)))
}

/// After `#`, or underlined with `=`, and before any code.
fn heading(text: &str) -> Option<String> {
    let lines = Vec::from_iter(text.lines().take_while(|it| !it.starts_with("```")).chain([""]));
    let heading = lines.windows(2).find_map(|pair| {
        let underlined = Some(pair[0]).filter(|it| !it.is_empty() && pair[1].starts_with("==="));
        pair[0].strip_prefix("# ").or(underlined)
    })?;
    // Badges often follow the name.
    let name = heading.split("[![").next()?.split("![").next()?.trim();
    (!name.is_empty()).then(|| name.chars().take(LONGEST_TITLE).collect())
}

/// The claims in what a run printed, and in the small documents that it wrote.
pub(crate) fn put_out(run: &crate::run::Run) -> Vec<(Claim, Location)> {
    let is_document =
        |name: &&String| kind_of(name).is_some() && run.file(name).is_ok_and(|it| is_small(&it));
    let names = run.written.iter().filter(is_document).take(MOST_DOCUMENTS);
    let saved =
        names.filter_map(|name| Some(claims_in(name, &run.masked(run.text(name).ok()?)))).flatten();
    // Results come last, after any progress lines.
    let start =
        run.stdout.floor_char_boundary(run.stdout.len().saturating_sub(LARGEST_DOCUMENT as usize));
    claims_in(STANDARD_OUTPUT, &run.stdout[start..]).into_iter().chain(saved).collect()
}

pub(crate) const STANDARD_OUTPUT: &str = "standard output";

fn is_small(path: &std::path::Path) -> bool {
    path.metadata().is_ok_and(|it| it.len() <= LARGEST_DOCUMENT)
}

fn kind_of(name: &str) -> Option<Document> {
    match name.rsplit_once('.').map_or("", |(_, it)| it).to_lowercase().as_str() {
        _ if name.ends_with(crate::defined::SUFFIX) => None,
        "md" | "markdown" | "rst" => Some(Document::Markdown),
        _ if name.to_lowercase().starts_with("readme") => Some(Document::Markdown),
        "json" => Some(Document::Json),
        "txt" | "log" | "yaml" | "yml" | "out" => Some(Document::Output),
        _ => None,
    }
}

fn claims_in(name: &str, text: &str) -> Vec<(Claim, Location)> {
    let lines: Vec<&str> = text.lines().collect();
    let placed = |Found { claim, line }| {
        let source =
            lines.get(line as usize - 1).map_or(String::new(), |it| it.chars().take(300).collect());
        (claim, Location { file: name.to_owned(), line, source, ..Location::default() })
    };
    text::find_claims(text, kind_of(name).unwrap_or(Document::Output))
        .into_iter()
        .map(placed)
        .collect()
}
