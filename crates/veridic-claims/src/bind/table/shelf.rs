//! The tables that a run wrote or read, each loaded when first needed.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use veridic_model::{Labels, Result, Values};
use veridic_table::{ReadOptions, Table, read_columns, read_table};

use super::meaning;
use crate::Data;
use crate::bind::words::{self, Words};
use crate::run::Run;

const EXTENSIONS: &str =
    "csv tsv tab psv json jsonl ndjson parquet pq feather arrow npy xlsx xls ods txt dat";
/// Of a larger file, only the columns whose names matter are read.
const SMALL_BYTES: u64 = 8 << 20;
/// Of the files written, and again of those read.
const MOST_FILES: usize = 64;
/// A column with more distinct numbers than this holds measurements or ids.
const MOST_CLASSES: usize = 200;

/// What stays of the tables between claims.
#[derive(Debug)]
pub(crate) struct Stock {
    files: Vec<(String, OnceLock<Result<Sheet>>)>,
    /// The words of every claim.
    asked: Words,
    needs_dates: bool,
}

impl Stock {
    pub fn new(run: &Run, declared: &[String], asked: Words, needs_dates: bool) -> Self {
        let tables = |names: &[String]| -> Vec<String> {
            names.iter().filter(|name| is_table(name)).take(MOST_FILES).cloned().collect()
        };
        let mut names = [tables(&run.written), tables(&run.read), declared.to_vec()].concat();
        names.sort();
        names.dedup();
        let files = names.into_iter().map(|name| (name, OnceLock::new())).collect();
        Self { files, asked, needs_dates }
    }
}

pub(crate) fn is_table(name: &str) -> bool {
    let name = name.to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit_once('.').map(|(_, it)| it);
    extension.is_some_and(|it| words::is_in(it, EXTENSIONS))
}

#[derive(Clone, Copy)]
pub(crate) struct Shelf<'a> {
    pub run: &'a Run,
    pub stock: &'a Stock,
}

impl<'a> Shelf<'a> {
    /// The number of rows of each table.
    pub(crate) fn lengths(self) -> impl Iterator<Item = usize> {
        self.sheets(true).chain(self.sheets(false)).map(|it| it.rows)
    }

    pub(super) fn sheets(self, written: bool) -> impl Iterator<Item = &'a Sheet> {
        let names = self.stock.files.iter().map(|(name, _)| name);
        let wanted = names.filter(move |name| self.run.wrote(name) == written);
        wanted.filter_map(move |name| self.sheet(name)?.as_ref().ok())
    }

    pub(super) fn sheet(self, name: &str) -> Option<&'a Result<Sheet>> {
        let (_, slot) = self.stock.files.iter().find(|(known, _)| known == name)?;
        Some(slot.get_or_init(|| {
            let table = self.read(&self.run.file(name)?)?;
            Ok(Sheet::new(name, self.run.wrote(name), table))
        }))
    }

    pub fn keys_of(self, file: &str, column: &str) -> Option<Vec<Option<u64>>> {
        self.sheet(file)?.as_ref().ok()?.field(column)?.data.keys()
    }

    /// Why a table that the run wrote could not be read. Text and JSON need not be tables.
    pub fn refusal(self) -> Option<String> {
        self.stock.files.iter().filter(|(name, _)| self.run.wrote(name)).find_map(|(name, slot)| {
            let is_document = name.ends_with(".txt") || name.ends_with(".json");
            match slot.get()? {
                Ok(sheet) => sheet.stray_text(),
                Err(error) => {
                    (!is_document || self.run.file(name).is_err()).then(|| error.message.clone())
                }
            }
        })
    }

    fn read(self, path: &Path) -> Result<Table> {
        let options = ReadOptions::default();
        if path.metadata().is_ok_and(|it| it.len() <= SMALL_BYTES) {
            return read_table(path, &options);
        }
        let Stock { asked, needs_dates, files } = self.stock;
        let seen = Mutex::new((words::of(path.file_stem().and_then(|it| it.to_str())), false));
        let wanted = |name: &str| {
            let own = words::of([name]);
            let is_named = meaning::has_a_role(&own) || !words::shared(asked, &own).is_empty();
            let is_needed = (*needs_dates && words::any_in(&own, meaning::DATES))
                || (files.len() > 1 && words::any_in(&own, meaning::IDS));
            if let Ok(mut seen) = seen.lock() {
                seen.0.extend(own);
                seen.1 |= is_named;
            }
            is_named || is_needed
        };
        let table = read_columns(path, &options, &wanted);
        // A word that names no column may be a value in any of them.
        let is_enough = |(names, any): (Words, bool)| any && words::shared(asked, &names) == *asked;
        if seen.into_inner().is_ok_and(is_enough) { table } else { read_table(path, &options) }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Sheet {
    pub files: Vec<String>,
    pub written: bool,
    /// The words of the file's name.
    pub stem: Words,
    pub rows: usize,
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub name: String,
    /// Those of its name, or of the file's when it has none.
    pub words: Words,
    pub data: Data,
    /// Its numbers are nanoseconds since 1970.
    pub is_time: bool,
    classes: OnceLock<Option<Arc<Labels>>>,
}

impl Sheet {
    pub(super) fn new(file: &str, written: bool, mut table: Table) -> Self {
        let base = file.rsplit('/').next().unwrap_or(file).trim_end_matches(".gz");
        let stem = base.rsplit_once('.').map_or(base, |(stem, _)| stem);
        let (has_header, width) = (table.has_header, table.columns.len());
        let field = |at: usize| {
            let name = table.columns[at].name.clone();
            let is_nameless = !has_header || (width == 1 && name == "0");
            let words = words::of([if is_nameless { stem } else { &name }]);
            let values = table.take_values(at);
            Field {
                is_time: matches!(values, Values::Times(_)),
                ..Field::new(name, words, data(values))
            }
        };
        let fields = (0..width).map(field).collect();
        Self {
            files: vec![file.to_owned()],
            written,
            stem: words::of([stem]),
            rows: table.rows(),
            fields,
        }
    }

    /// A cell such as `#DIV/0!`, which turns a column of numbers into text.
    fn stray_text(&self) -> Option<String> {
        self.fields.iter().filter(|it| meaning::has_a_role(&it.words)).find_map(|field| {
            let Data::Labels(labels) = &field.data else { return None };
            let is_text = |cell: &String| !cell.is_empty() && cell.parse::<f64>().is_err();
            let texts = Vec::from_iter(labels.names.iter().map(is_text));
            let mut rows = labels.codes.iter().zip(1..).filter(|it| texts[*it.0 as usize]);
            let (&code, row): (_, usize) = rows.next()?;
            let (file, column, cell) = (&self.files[0], &field.name, &labels.names[code as usize]);
            (10 * (1 + rows.count()) <= self.rows).then(|| {
                format!("in {file}, row {row} of `{column}` holds {cell:?}, which is no number")
            })
        })
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|it| it.name == name)
    }

    pub fn dates(&self) -> Option<&[f64]> {
        self.fields.iter().find(|field| field.is_time).and_then(|field| field.data.numbers())
    }
}

fn data(values: Values) -> Data {
    let number = |whole: i64| if whole == i64::MIN { f64::NAN } else { whole as f64 };
    match values {
        Values::Numbers(all) => all.into(),
        Values::Integers(all) | Values::Times(all) => {
            all.into_iter().map(number).collect::<Vec<_>>().into()
        }
        Values::Flags(all) => all.into_iter().map(f64::from).collect::<Vec<_>>().into(),
        Values::Text(labels) => labels.into(),
    }
}

impl Field {
    pub fn new(name: String, words: Words, data: Data) -> Self {
        Self { name, words, data, is_time: false, classes: OnceLock::new() }
    }

    /// Its measurements. Dates are none.
    pub fn numbers(&self) -> Option<&[f64]> {
        self.data.numbers().filter(|_| !self.is_time)
    }

    /// Its text, or its few distinct whole numbers as text.
    pub fn classes(&self) -> Option<&Arc<Labels>> {
        let coded = || match &self.data {
            Data::Labels(labels) => Some(labels.clone()),
            _ => {
                let (values, distinct) = (self.numbers()?, self.few_values()?);
                let code = |value: &f64| {
                    distinct.iter().position(|it| it == value).unwrap_or(distinct.len())
                };
                let names = distinct.iter().map(f64::to_string).chain([String::new()]).collect();
                Some(Arc::new(Labels {
                    names,
                    codes: values.iter().map(|it| code(it) as u32).collect(),
                }))
            }
        };
        self.classes.get_or_init(coded).as_ref()
    }

    /// Its distinct numbers in order, if they are few and whole.
    pub fn few_values(&self) -> Option<Vec<f64>> {
        let mut distinct: Vec<f64> = Vec::new();
        for value in self.numbers()?.iter().filter(|value| !value.is_nan()) {
            // Comparing with all of them is quicker than a search that stops unpredictably.
            if !distinct.iter().fold(false, |is_known, it| is_known | (it == value)) {
                if value.fract() != 0.0 || distinct.len() == MOST_CLASSES {
                    return None;
                }
                distinct.push(*value);
            }
        }
        distinct.sort_by(f64::total_cmp);
        Some(distinct)
    }

    /// The names of its classes, without coding its rows.
    pub fn class_names(&self) -> Option<Vec<String>> {
        match &self.data {
            Data::Labels(labels) => {
                Some(labels.names.iter().filter(|it| !it.is_empty()).cloned().collect())
            }
            _ => Some(self.few_values()?.iter().map(f64::to_string).collect()),
        }
    }
}
