//! The parts that a table's rows fall into: splits, models, folds and the groups a claim names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use veridic_model::Labels;
use veridic_model::text::civil_time;

use super::{Cast, Field, Sheet, Shelf, meaning};
use crate::bind::words::{self, Words, any_in};
use crate::question::Question;
use crate::{About, Candidate, Data, Rows};

/// Groups that the claim does not name are kept, to explain a gap, while there are this few.
const MOST_SIBLINGS: usize = 24;
const MOST_PARTS: usize = 400;

#[derive(Debug, Clone)]
pub struct Part {
    /// The rows of each fold. `None` is every row.
    pub folds: Vec<Option<Vec<u32>>>,
    pub about: About,
    pub is_unusual: bool,
    /// A condition on the rows that the claim does not state.
    pub filter: Option<String>,
}

impl Part {
    pub fn whole() -> Self {
        Self { folds: vec![None], about: About::default(), is_unusual: false, filter: None }
    }

    pub fn rows(&self, all: usize) -> usize {
        self.folds.iter().map(|rows| rows.as_ref().map_or(all, Vec::len)).sum()
    }

    /// Its rows, by the value that they have in a column.
    pub fn divided<'a>(&self, column: &'a Labels) -> impl Iterator<Item = (&'a String, Self)> {
        let mut rows = vec![Vec::new(); column.names.len()];
        let mut add = |row: u32| rows[column.codes[row as usize] as usize].push(row);
        match &self.folds[0] {
            Some(own) => own.iter().copied().for_each(&mut add),
            None => (0..column.codes.len() as u32).for_each(&mut add),
        }
        let (about, is_unusual) = (self.about.clone(), self.is_unusual);
        let filled = column.names.iter().zip(rows).filter(|(_, rows)| !rows.is_empty());
        filled.map(move |(name, rows)| {
            (name, Self { folds: vec![Some(rows)], about: about.clone(), is_unusual, filter: None })
        })
    }
}

enum Division {
    /// The kind of rows that each value stands for.
    Split(BTreeMap<String, Rows>),
    Model,
    Group(String),
    Fold,
}

pub fn of(sheet: &Sheet, cast: &Cast, question: &Question) -> Vec<Part> {
    let is_used = |field: &Field| {
        cast.picks.iter().any(|pick| {
            pick.field.name == field.name
                || pick.field.name.starts_with(&format!("{} = ", field.name))
        })
    };
    let free = sheet.fields.iter().filter(|field| !is_used(field));
    let mut divisions: Vec<_> = free.filter_map(|field| division(field, question)).collect();
    divisions.extend(periods(sheet, question));
    divisions.sort_by_key(|(division, _)| matches!(division, Division::Fold));
    let mut parts = vec![Part::whole()];
    for (division, column) in &divisions {
        parts = parts.iter().flat_map(|part| divide(part, division, column, question)).collect();
        if parts.len() > MOST_PARTS {
            parts.retain(|part| part.about.group.iter().all(|(_, value)| question.names(value)));
            parts.truncate(MOST_PARTS);
        }
    }
    parts
}

fn divide(part: &Part, division: &Division, column: &Labels, question: &Question) -> Vec<Part> {
    if part.folds.len() > 1 {
        return vec![part.clone()];
    }
    let mut pieces: Vec<(&String, Part)> = part.divided(column).collect();
    let mut pooled = part.clone();
    match division {
        Division::Split(kinds) => {
            pieces.retain(|(name, _)| kinds.contains_key(*name));
            pieces
                .iter_mut()
                .for_each(|(name, piece)| piece.about.rows = kinds.get(*name).copied());
            pooled.about.rows = Some(Rows::All);
        }
        Division::Model => {
            pieces.iter_mut().for_each(|(name, piece)| piece.about.model.push(name.to_string()));
            // "Model" may also be the make of a car, so all rows together are a last resort.
            pooled.is_unusual = true;
        }
        Division::Group(key) => {
            let has_few = pieces.len() <= MOST_SIBLINGS;
            pieces.retain(|(name, _)| has_few || question.names(name));
            pieces
                .iter_mut()
                .for_each(|(name, piece)| piece.about.group.push((key.clone(), name.to_string())));
        }
        Division::Fold => {
            pooled.about.rows = pooled
                .about
                .rows
                .filter(|it| *it == Rows::Train || *it == Rows::All)
                .or(Some(Rows::CrossValidation));
            let folds = pieces.into_iter().flat_map(|(_, piece)| piece.folds).collect();
            return vec![Part { folds, ..pooled.clone() }, Part { is_unusual: true, ..pooled }];
        }
    }
    let pooled = (pieces.len() != 1 || matches!(division, Division::Group(_))).then_some(pooled);
    pieces.into_iter().map(|(_, piece)| piece).chain(pooled).collect()
}

/// It holds splits, folds or the names of models.
pub fn divides_rows(field: &Field) -> bool {
    splits(field).is_some() || any_in(&field.words, meaning::FOLDS) || holds_models(field)
}

fn division(field: &Field, question: &Question) -> Option<(Division, Arc<Labels>)> {
    let division = match splits(field) {
        Some(kinds) => Division::Split(kinds),
        None if any_in(&field.words, meaning::FOLDS) && !is_named_group(field, question) => {
            Division::Fold
        }
        None if holds_models(field) => Division::Model,
        None if is_named_group(field, question) => Division::Group(field.name.clone()),
        None => return None,
    };
    Some((division, field.classes()?.clone()))
}

fn splits(field: &Field) -> Option<BTreeMap<String, Rows>> {
    let kind = |name: &str| match words::split(name).concat().as_str() {
        "eval" | "outofsample" => Some(Rows::Test),
        "is" | "insample" | "fit" => Some(Rows::Train),
        _ => words::rows(&words::of([name])),
    };
    if let Data::Labels(labels) = &field.data {
        let kinds: Option<BTreeMap<_, _>> =
            labels.names.iter().map(|it| Some((it.clone(), kind(it)?))).collect();
        return kinds;
    }
    // `is_test` and `in_train` mark one side with 1. `y_test` holds labels.
    let is_marker =
        any_in(&field.words, "is in") || (field.words.len() == 1 && field.name.len() > 2);
    let marked = words::rows(&field.words)
        .filter(|_| is_marker && field.few_values() == Some(vec![0.0, 1.0]))?;
    let other = if marked == Rows::Train { Rows::Test } else { Rows::Train };
    Some([("1".to_owned(), marked), ("0".to_owned(), other)].into())
}

fn holds_models(field: &Field) -> bool {
    let Data::Labels(labels) = &field.data else { return false };
    let is_plain = |word: &String| {
        words::is_in(word, meaning::MODELS) || words::is_in(word, "name id version type")
    };
    let is_model = |name: &String| words::of([name]).iter().any(|word| word.starts_with('#'));
    labels.names.len() <= MOST_SIBLINGS
        && ((any_in(&field.words, meaning::MODELS) && field.words.iter().all(is_plain))
            || labels.names.iter().all(is_model))
}

/// The claim names one of its values. A bare number counts only beside the column's name.
pub fn is_named_group(field: &Field, question: &Question) -> bool {
    let is_column_named = !words::shared(&question.wording, &field.words).is_empty();
    let is_named = |value: &String| {
        let is_bare_number = value.parse::<f64>().is_ok() && value.len() != 4;
        question.names(value) && (is_column_named || !is_bare_number)
    };
    let may_be = matches!(field.data, Data::Labels(_))
        || question.words.iter().any(|it| words::is_selective(it));
    (!question.words.is_empty() || question.claim.baseline.is_some())
        && may_be
        && field.class_names().is_some_and(|names| names.iter().any(is_named))
}

/// Years, quarters and months, where the claim names one that the dates have.
fn periods(sheet: &Sheet, question: &Question) -> Vec<(Division, Arc<Labels>)> {
    let Some(dates) =
        sheet.dates().filter(|_| question.words.iter().any(|it| words::is_selective(it)))
    else {
        return Vec::new();
    };
    let named = |key: &str| {
        let column = labels(dates.iter().map(|&nanos| period(key, nanos)));
        column
            .names
            .iter()
            .any(|it| question.names(it))
            .then(|| (Division::Group(key.to_owned()), Arc::new(column)))
    };
    ["year", "quarter", "month"].into_iter().filter_map(named).collect()
}

fn period(key: &str, nanos: f64) -> String {
    let at = civil_time(nanos as i64);
    match key {
        "year" => at.year().to_string(),
        "quarter" => format!("q{}", (at.month() + 2) / 3),
        _ => words::MONTHS[at.month() as usize - 1].to_owned(),
    }
}

/// The years, quarters or months that the run's tables have dates in.
pub fn periods_in(shelf: &Shelf, key: &str) -> BTreeSet<String> {
    let sheets = shelf.sheets(true).chain(shelf.sheets(false));
    let dates = sheets.filter_map(Sheet::dates).flatten().filter(|it| it.is_finite());
    dates.map(|&nanos| period(key, nanos)).collect()
}

/// The words that name the run's tables and columns, and the values of each column of groups.
pub fn names_and_groups(shelf: &Shelf) -> (Words, BTreeMap<String, BTreeSet<String>>) {
    let (mut names, mut groups) = (Words::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for sheet in shelf.sheets(true).chain(shelf.sheets(false)) {
        names.extend(sheet.stem.iter().cloned());
        for field in &sheet.fields {
            names.extend(field.words.iter().cloned());
            if let Data::Labels(labels) = &field.data
                && labels.names.len() <= MOST_SIBLINGS
            {
                let values = field.class_names().unwrap_or_default();
                groups.entry(field.name.clone()).or_default().extend(values);
            }
        }
    }
    (names, groups)
}

/// The group that a call was limited to: its figure is printed under the group's name, and it took
/// as many rows as the group has.
pub fn group_behind(candidate: &Candidate, shelf: &Shelf) -> Option<(String, String)> {
    let lines = Vec::from_iter(candidate.about.printed.iter().map(|it| words::of([it])));
    let is_printed = |value: &str| {
        let name = words::of([value]);
        value.contains(char::is_alphabetic) && lines.iter().all(|line| name.is_subset(line))
    };
    let of_field = |field: &Field| {
        let Data::Labels(labels) = &field.data else { return None };
        let rows = |code: usize| labels.codes.iter().filter(|&&it| it as usize == code).count();
        let values = labels.names.iter().enumerate();
        let mut values = values.filter(|_| (2..=MOST_SIBLINGS).contains(&labels.names.len()));
        let (code, value) = values.find(|it| is_printed(it.1))?;
        // A line that names two groups does not say whose figure this is.
        let is_sole = !values.any(|it| is_printed(it.1));
        (is_sole && rows(code) == candidate.rows()).then(|| (field.name.clone(), value.clone()))
    };
    lines.first()?;
    shelf.sheets(true).chain(shelf.sheets(false)).flat_map(|it| &it.fields).find_map(of_field)
}

pub fn labels(cells: impl Iterator<Item = String>) -> Labels {
    let cells: Vec<String> = cells.collect();
    let names = Vec::from_iter(BTreeSet::from_iter(&cells).into_iter().cloned());
    let codes = cells.iter().map(|cell| names.partition_point(|name| name < cell) as u32).collect();
    Labels { names, codes }
}
