//! Does a profit rest on something that may or may not have been known at the time?

use veridic_model::Category::Statistics;
use veridic_model::Check;
use veridic_model::text::percent;

/// Two total returns: as reported, and without the thing in doubt.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reliance {
    pub reported: f64,
    pub without: f64,
}

impl Reliance {
    /// Whether over half of a profit goes.
    pub fn is_heavy(self) -> bool {
        self.reported > 0.0 && self.without < self.reported / 2.0
    }

    /// Doubt is no proof, so a failure only asks for evidence. `condition` begins the summary.
    pub fn check(self, id: &str, condition: &str, next: &str) -> Check {
        let [reported, without] = [self.reported, self.without].map(percent);
        let summary = format!("{condition}, the return of {reported} would be {without}.");
        match self.is_heavy() {
            true => Statistics.fail(id, summary, next),
            false => Statistics.pass(id, summary),
        }
    }
}
