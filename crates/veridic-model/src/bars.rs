//! Price bars of one instrument or a universe, by column.

use std::ops::Range;

use crate::text;

/// Text with few distinct values: row `i` holds `names[codes[i]]`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Labels {
    /// Sorted and distinct.
    pub names: Vec<String>,
    pub codes: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// NaN is missing.
    Numbers(Vec<f64>),
    Integers(Vec<i64>),
    Flags(Vec<bool>),
    /// Nanoseconds since 1970; `i64::MIN` is missing.
    Times(Vec<i64>),
    Text(Labels),
}

/// A column that Veridic gives no meaning to. The strategy still sees it.
#[derive(Debug, Clone, PartialEq)]
pub struct Extra {
    pub name: String,
    pub values: Values,
}

impl Extra {
    /// The names of columns that were joined from events begin with this.
    pub const EVENT: &str = "ev_";
}

/// Rows are sorted by time, then by symbol. Every column has one value per row.
///
/// A *step* is one instant. With one instrument it is one row; in a universe it is the rows of
/// every symbol that has a bar then.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bars {
    /// Nanoseconds since 1970. A universe always has them.
    pub time: Option<Vec<i64>>,
    /// Present when the table has a symbol column, even with one symbol in it.
    pub symbols: Option<Labels>,
    pub open: Vec<f64>,
    pub high: Vec<f64>,
    pub low: Vec<f64>,
    pub close: Vec<f64>,
    pub volume: Option<Vec<f64>>,
    pub extras: Vec<Extra>,
    /// The file had only closes. Open, high and low repeat them, so fills are at the next close.
    pub close_only: bool,
    /// One past the last row of each step. Set by [`Bars::with_steps`].
    pub step_ends: Vec<u32>,
}

impl Bars {
    /// Finds the steps of rows that are already sorted.
    pub fn with_steps(mut self) -> Self {
        let rows = self.rows();
        let ends_step = |end: usize| match (&self.time, &self.symbols) {
            (Some(time), Some(_)) => end == rows || time[end] != time[end - 1],
            _ => true,
        };
        self.step_ends = (1..=rows).filter(|&end| ends_step(end)).map(|end| end as u32).collect();
        self
    }

    pub fn rows(&self) -> usize {
        self.close.len()
    }

    pub fn steps(&self) -> usize {
        self.step_ends.len()
    }

    /// The first row of `step`; for one step past the last, the number of rows.
    #[inline]
    pub fn start_of(&self, step: usize) -> usize {
        step.checked_sub(1).map_or(0, |before| self.step_ends[before] as usize)
    }

    #[inline]
    pub fn rows_of(&self, step: usize) -> Range<usize> {
        self.start_of(step)..self.step_ends[step] as usize
    }

    pub fn step_of(&self, row: usize) -> usize {
        self.step_ends.partition_point(|&end| end as usize <= row)
    }

    pub fn time_of(&self, step: usize) -> Option<i64> {
        self.time.as_ref().map(|time| time[self.start_of(step)])
    }

    pub fn symbol_count(&self) -> usize {
        self.symbols.as_ref().map_or(1, |symbols| symbols.names.len())
    }

    /// The row's symbol, from 0 to `symbol_count() - 1`.
    #[inline]
    pub fn symbol_of(&self, row: usize) -> usize {
        self.symbols.as_ref().map_or(0, |symbols| symbols.codes[row] as usize)
    }

    /// A step as people know it: its time, or else its number from 0.
    pub fn step_name(&self, step: usize) -> String {
        self.time_of(step).map_or_else(|| format!("bar {step}"), text::stamp)
    }

    /// A row as people know it: "2024-07-01", or in a universe "AAPL on 2024-07-01".
    pub fn row_name(&self, row: usize) -> String {
        let when = self.step_name(self.step_of(row));
        match &self.symbols {
            Some(all) if all.names.len() > 1 => {
                format!("{} on {when}", all.names[self.symbol_of(row)])
            }
            _ => when,
        }
    }
}
