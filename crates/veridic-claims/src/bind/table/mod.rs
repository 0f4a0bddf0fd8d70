//! Offers from the tables that a run wrote or read.

mod conjectures;
mod declared;
mod join;
mod label;
mod meaning;
mod pairs;
mod parts;
mod rankings;
mod roles;
mod samples;
mod shares;
mod shelf;
pub(crate) mod suggest;
mod terms;
mod unanswered;

use std::sync::Arc;

use veridic_metrics::registry::{Convention, Metric, Role};
use veridic_model::Grade;

pub(super) use declared::declared;
pub(crate) use label::{LabelColumn, MOST_CLASSES, label_column};
use parts::Part;
pub(super) use parts::{group_behind, names_and_groups, periods_in};
use shelf::{Field, Sheet};
pub(crate) use shelf::{Shelf, Stock, is_table};
pub(crate) use unanswered::Unanswered;

use super::{Offer, RATIO_OF_SUMS, is_summary, words};
use crate::question::Question;
use crate::{About, Candidate, Data, Fold, Origin};

/// Past this many ways to fill a metric's roles, a table says nothing about which is meant.
const MOST_CASTS: usize = 64;
pub(crate) const NANOS_PER_DAY: f64 = 86_400e9;

/// A column for each role of a metric.
#[derive(Debug, Clone, Default)]
struct Cast {
    picks: Vec<Pick>,
    /// Names and values both fit, so it may refute a claim.
    is_firm: bool,
    is_tentative: bool,
    is_unusual: bool,
    is_conjecture: bool,
    /// The name that tells this cast's model from the others in the table.
    model: Option<String>,
    /// The settings that the layout itself implies.
    convention: Convention,
}

#[derive(Debug, Clone)]
struct Pick {
    role: Role,
    field: Field,
    /// Only the rows in which another column has some value.
    only: Option<Vec<bool>>,
}

impl Cast {
    fn of(picks: impl IntoIterator<Item = (Role, Field)>, is_firm: bool) -> Self {
        let picks =
            picks.into_iter().map(|(role, field)| Pick { role, field, only: None }).collect();
        Self { picks, is_firm, ..Self::default() }
    }
}

/// `with_inputs` also searches the files that the run only read.
pub(super) fn offers(
    metric: &'static Metric,
    question: &Question,
    shelf: &Shelf,
    with_inputs: bool,
) -> Vec<Offer> {
    let inputs = with_inputs.then(|| shelf.sheets(false)).into_iter().flatten();
    let sheets: Vec<&Sheet> = shelf.sheets(true).chain(inputs).collect();
    let mut joined = join::guesses_with_truths(metric, &sheets, shelf);
    joined.extend(join::with_named_groups(&sheets, question));
    let of_cast = |sheet: &Sheet, cast: &Cast| {
        let mut parts = parts::of(sheet, cast, question);
        let spelling = cast.model.as_ref().and_then(|it| question.spelling(it));
        for part in &mut parts {
            part.about.model.extend(cast.model.iter().chain(&spelling).cloned());
        }
        let of_part =
            |part| over_the_years(offer(metric, sheet, cast, part), dates_of(sheet, part));
        let filtered = conjectures::filters(metric, sheet, cast, &parts);
        Vec::from_iter(parts.iter().chain(&filtered).flat_map(of_part))
    };
    let of_sheet = |sheet: &Sheet| {
        let casts = match pairs::roles(metric) {
            Some(roles) => pairs::casts(metric, roles, sheet, question, shelf),
            None if metric.inputs.iter().any(|role| role.is_own_sample() && role.is_common()) => {
                samples::casts(metric, sheet, question)
            }
            None if metric.id == RATIO_OF_SUMS && question.claim.metric != Some(metric) => {
                Vec::new()
            }
            None => roles::casts(metric, sheet, question),
        };
        let guessed = conjectures::casts(metric, sheet);
        Vec::from_iter(
            casts.iter().take(MOST_CASTS).chain(&guessed).flat_map(|cast| of_cast(sheet, cast)),
        )
    };
    let ranked = rankings::sheets(metric, &sheets);
    let mut offers = Vec::from_iter(ranked.iter().flat_map(|(sheet, cast)| of_cast(sheet, cast)));
    offers.extend(sheets.iter().copied().chain(&joined).flat_map(of_sheet));
    if metric.id == RATIO_OF_SUMS && question.is_share_of_a_total() {
        offers.extend(
            sheets
                .iter()
                .copied()
                .chain(&joined)
                .flat_map(|it| shares::offers(metric, it, question)),
        );
    }
    let stacked = conjectures::stacked(metric, &sheets);
    // The files' names say nothing of a number that is about them all.
    offers.extend(stacked.iter().flat_map(of_sheet).map(|mut it| {
        it.candidate.about.names = it.candidate.columns.values().cloned().collect();
        Offer { is_conjecture: true, is_well_named: false, ..it }
    }));
    // One cell is a figure that somebody wrote down, and no raw value.
    offers.retain(|it| it.candidate.rows() != 1);
    offers
}

fn offer(metric: &'static Metric, sheet: &Sheet, cast: &Cast, part: &Part) -> Offer {
    let folds: Vec<Fold> =
        part.folds.iter().map(|rows| fold(metric, cast, rows.as_deref(), sheet.rows)).collect();
    let fields = || cast.picks.iter().map(|pick| &pick.field);
    let files =
        sheet.files.iter().map(|file| file.rsplit_once('.').map_or(&**file, |it| it.0).to_owned());
    let about = About {
        names: fields().map(|it| it.name.clone()).chain(files).collect(),
        ..part.about.clone()
    };
    let mut candidate = Candidate {
        metric,
        folds,
        convention: calendar(metric, sheet, part).and(&cast.convention),
        produced: None,
        grade: Grade::PlausiblyBound,
        single_precision: fields().any(|field| meaning::is_single_precision(&field.data)),
        origin: Origin::Tables { files: sheet.files.clone(), written: sheet.written },
        columns: cast
            .picks
            .iter()
            .map(|pick| (pick.role.to_string(), pick.field.name.clone()))
            .chain(part.filter.clone().map(|it| ("rows".to_owned(), it)))
            .collect(),
        about,
    };
    // Predictions that are missing would not have been missed at random.
    let is_whole = !candidate.scores_a_model() || candidate.rows() == part.rows(sheet.rows);
    if cast.is_firm
        && (sheet.written || candidate.scores_a_model() || metric.inputs == [Role::Duration])
    {
        candidate.grade = Grade::IndependentlyBound;
    }
    Offer {
        seconds: fields().find_map(|field| words::seconds(&field.words)),
        is_tentative: cast.is_tentative
            || !sheet.written
            || !is_whole
            || is_summary(metric)
            || metric.is_specialist()
            // Textbooks scale these by the training rows, which the table lacks.
            || matches!(metric.id, "mase" | "rmsse"),
        is_well_named: cast.is_firm && part.filter.is_none(),
        is_conjecture: cast.is_conjecture || part.filter.is_some(),
        is_unusual: cast.is_unusual || part.is_unusual,
        unanswered: if is_whole {
            Unanswered::default()
        } else {
            Unanswered::of(metric, sheet, cast, part)
        },
        is_whole_columns: candidate.rows() == sheet.rows
            && candidate.folds.len() == 1
            && fields().all(|field| sheet.fields.iter().any(|it| it.data.is(&field.data))),
        ..Offer::new(candidate)
    }
}

/// The cast's values in some rows, without the rows that lack one. All rows are never copied.
fn fold(metric: &Metric, cast: &Cast, rows: Option<&[u32]>, length: usize) -> Fold {
    let fold_of = |pick: &Pick| {
        let paired =
            if pick.role.is_own_sample() { std::slice::from_ref(pick) } else { &cast.picks };
        let data = &pick.field.data;
        let keeps_gaps = metric.counts_gaps();
        if rows.is_none()
            && paired
                .iter()
                .all(|it| it.only.is_none() && (keeps_gaps || !it.field.data.has_gaps()))
        {
            return (pick.role, data.clone());
        }
        let is_kept = |row: &u32| {
            let row = *row as usize;
            let has = |it: &Pick| {
                (keeps_gaps || !it.field.data.is_missing(row))
                    && it.only.as_ref().is_none_or(|only| only[row])
            };
            paired.iter().all(has)
        };
        let kept: Vec<u32> = match rows {
            Some(rows) => rows.iter().copied().filter(is_kept).collect(),
            None => (0..length as u32).filter(is_kept).collect(),
        };
        (pick.role, data.take(&kept))
    };
    Fold(cast.picks.iter().map(fold_of).collect())
}

fn dates_of<'a>(sheet: &'a Sheet, part: &'a Part) -> impl Iterator<Item = f64> {
    let dates = sheet.dates().unwrap_or_default();
    let rows = part.folds[0].as_ref().filter(|_| !dates.is_empty());
    let count = rows.map_or(dates.len(), Vec::len);
    (0..count).map(move |at| dates[rows.map_or(at, |rows| rows[at] as usize)])
}

/// The periods per year that the dates of these rows call for.
fn calendar(metric: &Metric, sheet: &Sheet, part: &Part) -> Convention {
    let periods =
        metric.setting("periods").and_then(|_| periods_per_year(dates_of(sheet, part).collect()));
    metric.keep_known(&periods.map(|it| ("periods", it)).into_iter().collect())
}

/// A rate per year runs from the first date to the last. People also count the rows.
fn over_the_years(offer: Offer, dates: impl Iterator<Item = f64>) -> Vec<Offer> {
    if offer.candidate.metric.setting("years").is_none() {
        return vec![offer];
    }
    let (first, last) =
        dates.fold((f64::NAN, f64::NAN), |(low, high), it| (it.min(low), it.max(high)));
    let years = (last - first) / NANOS_PER_DAY / 365.25;
    if years.is_nan() || years == 0.0 {
        return vec![offer];
    }
    let mut dated = offer.clone();
    dated.candidate.convention = dated.candidate.convention.with("years", format!("{years:.6}"));
    vec![dated, Offer { is_unusual: true, ..offer }]
}

/// The periods per year of the dated tables that a captured series could have come from. A much
/// longer table may have been resampled, so it only shows that the series is no finer than itself.
pub(super) fn calendar_behind(candidate: &Candidate, shelf: &Shelf) -> Option<f64> {
    let default = candidate.metric.setting("periods")?.default;
    let used: f64 = candidate.convention.get("periods").or(default)?.parse().ok()?;
    let rows = candidate.rows();
    let sheets = shelf.sheets(true).chain(shelf.sheets(false)).filter(|it| it.rows >= rows);
    let nearest = sheets.filter(|it| it.dates().is_some()).min_by_key(|it| it.rows)?;
    let dated = f64::from(periods_per_year(nearest.dates()?.to_vec())?);
    (dated < used || 2 * nearest.rows <= 3 * rows).then_some(dated)
}

/// Only the usual calendars. Another spacing leaves the choice to the metric's default.
fn periods_per_year(mut dates: Vec<f64>) -> Option<u32> {
    dates.sort_by(f64::total_cmp);
    dates.retain(|it| it.is_finite());
    let days = (dates.last()? - dates.first()?) / NANOS_PER_DAY;
    let per_year = 365.25 * (dates.len() - 1) as f64 / days;
    // Daily rows with weekends are often made-up dates, which people annualise by 252 or by 365.
    [1, 4, 12, 52, 252].into_iter().find(|&usual| (per_year / f64::from(usual) - 1.0).abs() < 0.1)
}

impl Data {
    fn numbers(&self) -> Option<&[f64]> {
        if let Self::Numbers(values) = self { Some(values) } else { None }
    }

    /// The very same values, not a copy.
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Numbers(a), Self::Numbers(b)) => Arc::ptr_eq(a, b),
            (Self::Labels(a), Self::Labels(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    fn has_gaps(&self) -> bool {
        match self {
            Self::Numbers(values) | Self::Matrix { values, .. } => {
                values.iter().any(|it| it.is_nan())
            }
            Self::Labels(labels) => labels.names.iter().any(String::is_empty),
        }
    }

    fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(values) => values[row].is_nan(),
            Self::Labels(labels) => labels.names[labels.codes[row] as usize].is_empty(),
            Self::Matrix { values, width } => {
                values[row * width..][..*width].iter().any(|it| it.is_nan())
            }
        }
    }

    fn take(&self, rows: &[u32]) -> Self {
        let rows = rows.iter().map(|&row| row as usize);
        match self {
            Self::Numbers(values) => Vec::from_iter(rows.map(|row| values[row])).into(),
            Self::Labels(labels) => {
                let codes = rows.map(|row| labels.codes[row]).collect();
                veridic_model::Labels { names: labels.names.clone(), codes }.into()
            }
            Self::Matrix { values, width } => {
                let cells = rows.flat_map(|row| &values[row * width..][..*width]).copied();
                Self::Matrix { values: Vec::from_iter(cells).into(), width: *width }
            }
        }
    }
}
