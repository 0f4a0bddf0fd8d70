//! The binary half of the log: arrays that events point into.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use veridic_model::Labels;

use crate::{Data, candidate};

/// Twice what the shim writes in one process. A forged log could name one stretch many times.
const MAX_BYTES: u64 = 4 << 30;

/// A stretch of one process's binary file.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Bytes {
    process: u64,
    start: u64,
    length: u64,
}

impl Bytes {
    /// How many 8-byte words it holds.
    pub fn words(self) -> usize {
        (self.length / 8) as usize
    }
}

/// Each process's binary file.
#[derive(Debug, Default)]
pub struct Store {
    pub files: BTreeMap<u64, File>,
    read: AtomicU64,
}

impl Store {
    /// Nothing if the log points past the end of the file.
    pub fn read<T: bytemuck::Pod>(&self, bytes: Bytes) -> Option<Vec<T>> {
        let file = self.files.get(&bytes.process)?;
        if bytes.start.checked_add(bytes.length)? > file.metadata().ok()?.len()
            || self.read.fetch_add(bytes.length, Ordering::Relaxed) > MAX_BYTES
        {
            return None;
        }
        let mut words = vec![T::zeroed(); bytes.length as usize / size_of::<T>()];
        file.read_exact_at(bytemuck::cast_slice_mut(&mut words), bytes.start).ok()?;
        Some(words)
    }
}

/// A vector, or a matrix by rows.
#[derive(Debug, Deserialize)]
pub struct Array {
    data: Bytes,
    width: usize,
    /// It was made of 32-bit floats.
    #[serde(default)]
    pub single: bool,
    /// Its numbers are nanoseconds since 1970.
    #[serde(default)]
    pub time: bool,
    /// Its numbers are codes into these.
    levels: Option<Vec<String>>,
    #[serde(skip)]
    loaded: OnceLock<Option<Data>>,
}

impl Array {
    pub fn rows(&self) -> usize {
        self.data.words().checked_div(self.width).unwrap_or(0)
    }

    pub fn load(&self, store: &Store) -> Option<&Data> {
        self.loaded.get_or_init(|| self.decode(store.read(self.data)?)).as_ref()
    }

    fn decode(&self, values: Vec<f64>) -> Option<Data> {
        if self.rows() == 0 || self.rows() * self.width != values.len() {
            return None;
        }
        match (&self.levels, self.width) {
            (None, 1) => Some(values.into()),
            (None, width) => Some(Data::Matrix { values: Arc::new(values), width }),
            (Some(levels), 1) => {
                let names = Vec::from_iter(BTreeSet::from_iter(levels.iter().cloned()));
                let place = |level| names.partition_point(|name| name < level) as u32;
                let places: Vec<u32> = levels.iter().map(place).collect();
                let codes = values.iter().map(|&code| places.get(code as usize).copied());
                Some(Labels { codes: codes.collect::<Option<_>>()?, names }.into())
            }
            (Some(_), _) => None,
        }
    }
}

/// What capture needs of a column, whatever it holds.
pub trait Rowwise {
    fn rows(&self) -> usize;
    /// A number a row: text gives its codes, and a matrix nothing.
    fn numbers(&self) -> Option<Arc<Vec<f64>>>;
    /// These rows, which must exist.
    fn take(&self, rows: &[usize]) -> Self;
    /// The vector itself, or each column of a matrix.
    fn columns(&self) -> Vec<Arc<Vec<f64>>>;
    /// For a matrix, the number of the largest column in each row.
    fn largest_columns(&self) -> Option<Arc<Vec<f64>>>;
}

impl Rowwise for candidate::Data {
    fn rows(&self) -> usize {
        self.column().rows()
    }

    fn numbers(&self) -> Option<Arc<Vec<f64>>> {
        match self {
            Self::Numbers(values) => Some(values.clone()),
            Self::Labels(labels) => {
                Some(Arc::new(labels.codes.iter().map(|&it| it.into()).collect()))
            }
            Self::Matrix { .. } => None,
        }
    }

    fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(values) => rows.iter().map(|&row| values[row]).collect::<Vec<_>>().into(),
            Self::Labels(labels) => {
                let codes = rows.iter().map(|&row| labels.codes[row]).collect();
                Labels { names: labels.names.clone(), codes }.into()
            }
            Self::Matrix { values, width } => {
                let taken = rows.iter().flat_map(|&row| &values[row * width..][..*width]);
                Self::Matrix { values: Arc::new(taken.copied().collect()), width: *width }
            }
        }
    }

    fn columns(&self) -> Vec<Arc<Vec<f64>>> {
        let Self::Matrix { values, width } = self else { return Vec::from_iter(self.numbers()) };
        let column = |at: usize| Arc::new(values[at..].iter().step_by(*width).copied().collect());
        (0..*width).map(column).collect()
    }

    fn largest_columns(&self) -> Option<Arc<Vec<f64>>> {
        let Self::Matrix { values, width } = self else { return None };
        let largest = |row: &[f64]| {
            (0..row.len()).rev().max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0) as f64
        };
        Some(Arc::new(values.chunks_exact(*width).map(largest).collect()))
    }
}
