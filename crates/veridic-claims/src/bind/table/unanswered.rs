//! The rows that a score leaves out because they have a truth and no prediction.

use veridic_metrics::registry::{Family, Metric};

use super::{Cast, Part, Sheet, pairs};
use crate::bind::words;

/// A warm-up takes up to this share of the rows.
const LONGEST_WARM_UP: f64 = 0.2;
/// A column with one of these words shows that the rows are in order of time.
const OF_TIME: &str = "date time timestamp t step period hour day week month quarter year forecast";

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Unanswered {
    /// The first few rows of a forecast.
    pub warm_up: usize,
    /// A longer start of a series in time, which the model may have been fitted on.
    pub history: usize,
    /// Any others.
    pub skipped: usize,
}

impl Unanswered {
    pub(super) fn of(metric: &Metric, sheet: &Sheet, cast: &Cast, part: &Part) -> Self {
        let column = |role| cast.picks.iter().find(|it| it.role == role).map(|it| &it.field.data);
        let Some([Some(truth), Some(guess)]) = pairs::roles(metric).map(|it| it.map(column)) else {
            return Self::default();
        };
        let is_in_time = sheet.dates().is_some()
            || sheet.fields.iter().any(|it| words::any_in(&it.words, OF_TIME));
        let may_forecast =
            is_in_time || matches!(metric.family, Family::Forecasting | Family::Regression);
        let mut all = Self::default();
        for rows in &part.folds {
            let count = rows.as_ref().map_or(sheet.rows, Vec::len);
            let rows = (0..count).map(|at| rows.as_ref().map_or(at, |rows| rows[at] as usize));
            let gaps = rows.filter(|&row| !truth.is_missing(row)).map(|row| guess.is_missing(row));
            let leading = gaps.clone().take_while(|&it| it).count();
            all.skipped += gaps.skip(leading).filter(|&it| it).count();
            if may_forecast && leading as f64 <= LONGEST_WARM_UP * count as f64 {
                all.warm_up += leading;
            } else if is_in_time && part.about.rows.is_none() {
                all.history += leading;
            } else {
                all.skipped += leading;
            }
        }
        all
    }

    /// Without the warm-up, which no forecast can avoid.
    pub fn count(&self) -> usize {
        self.history + self.skipped
    }
}
