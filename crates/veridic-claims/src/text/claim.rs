//! What a claim says, once it has been read.

use veridic_metrics::registry::{Convention, Metric, Named};

use super::Sample;

/// One number that somebody reported.
#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    /// The words that state it.
    pub text: String,
    /// All that its sentence says before the number, in any clause.
    pub lead: String,
    /// What is measured, as written: "ROC AUC", "total revenue".
    pub quantity: String,
    /// `None` for a quantity that the registry has no name for, as in "revenue was $4.2M".
    /// "Total revenue" is `column_sum` and "refund rate" is `ratio_share`, with `words` left over.
    pub metric: Option<&'static Metric>,
    /// What else the name may mean: "error rate", or a p-value whose test is not named.
    pub other_metrics: Vec<&'static Metric>,
    /// Only the settings that the wording states. Narrow it with [`Metric::keep_known`] for one of
    /// `other_metrics`.
    pub convention: Convention,
    pub comparator: Comparator,
    pub number: Number,
    /// The A of "from A to B".
    pub baseline: Option<Number>,
    /// What follows "±".
    pub spread: Option<Number>,
    pub interval: Option<Interval>,
    pub split: Option<Split>,
    /// The 5 of "5-fold".
    pub folds: Option<u32>,
    /// The 5 of "over 5 seeds".
    pub runs: Option<u32>,
    pub sample: Option<Sample>,
    pub assertions: Vec<Assertion>,
    /// The other words, in lower case and in order, without fillers. They name the model, group,
    /// class or column.
    pub words: Vec<String>,
}

impl Claim {
    pub fn asserts(&self, assertion: Assertion) -> bool {
        self.assertions.contains(&assertion)
    }

    /// Of two claims with alike numbers, the other has no finer digits and no details of its own.
    pub fn implies(&self, other: &Self) -> bool {
        let has = |own: &Option<Number>, its: &Option<Number>| its.is_none() || its == own;
        self.number.precision <= other.number.precision
            && (self.comparator == Comparator::Equals || self.number.value == other.number.value)
            && has(&self.spread, &other.spread)
            && (other.interval.is_none() || other.interval == self.interval)
            && (other.folds.is_none() || other.folds == self.folds)
            && (other.runs.is_none() || other.runs == self.runs)
            && (other.sample.is_none() || other.sample == self.sample)
    }

    /// The bare statement that a quantity equals a number.
    pub(super) fn about(quantity: &str, named: Option<Named>, number: Number) -> Self {
        Self {
            text: format!("{quantity} {}", number.text),
            lead: String::new(),
            quantity: quantity.to_owned(),
            metric: named.as_ref().map(|named| named.metric),
            other_metrics: Vec::new(),
            convention: named.map(|named| named.convention).unwrap_or_default(),
            comparator: Comparator::Equals,
            number,
            baseline: None,
            spread: None,
            interval: None,
            split: None,
            folds: None,
            runs: None,
            sample: None,
            assertions: Vec::new(),
            words: Vec::new(),
        }
    }

    /// For a metric that cannot exceed 1, a bare 87 is 87%, and 1 and 1.0 are 1.00, as 0 is 0.00.
    pub(super) fn settle_scale(&mut self) {
        let is_p_value = self.convention.get("output") == Some("p");
        let Some(metric) = self.metric.filter(|metric| metric.is_bounded_by_one() || is_p_value)
        else {
            return;
        };
        // An R² of −3 is possible as it stands.
        let value = self.number.value;
        let is_percent = !is_p_value
            && self.number.unit == Written::Plain
            && value.abs() > 1.0
            && value.abs() <= 100.0
            && (value > 0.0 || metric.range[0].is_finite());
        let numbers = [Some(&mut self.number), self.baseline.as_mut(), self.spread.as_mut()];
        let ends = self.interval.iter_mut().flat_map(|it| &mut it.ends);
        for number in
            numbers.into_iter().flatten().chain(ends).filter(|it| it.unit == Written::Plain)
        {
            if is_percent {
                *number = number.clone().in_unit(-2, Written::Percent);
            } else if [0.0, 1.0].contains(&number.value.abs()) {
                number.precision = number.precision.min(0.005);
            }
        }
    }
}

/// A number, and how precisely it was written.
#[derive(Debug, Clone, PartialEq)]
pub struct Number {
    /// As written: "$4.2M", "87%".
    pub text: String,
    /// Percent, basis points, k, M and B are multiplied out: 87% is 0.87. A time stays in its unit.
    pub value: f64,
    /// Half a unit of the last written digit, on the scale of `value`.
    pub precision: f64,
    pub unit: Written,
}

/// "95% CI 0.79 to 0.87".
#[derive(Debug, Clone, PartialEq)]
pub struct Interval {
    /// 0.95 unless another is stated.
    pub level: f64,
    pub ends: [Number; 2],
}

/// The unit that a number was written in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Written {
    Plain,
    /// Also basis points, and a bare 87 for a metric that cannot exceed 1.
    Percent,
    Currency,
    /// "2.5x".
    Times,
    /// The unit's length in seconds: 0.001 for "120 ms".
    Time {
        seconds: f64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparator {
    Equals,
    Above,
    AtLeast,
    Below,
    AtMost,
}

/// The rows that a claim says it is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Split {
    Train,
    Validation,
    Test,
    CrossValidation,
}

/// What a claim says about its own soundness. Only what the wording states is listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assertion {
    HeldOut,
    InSample,
    Net,
    Gross,
    Tradeable,
    SurvivorshipFree,
    ZeroShot,
    Significant,
    Robust,
    WalkForward,
    Generalises,
    LeakFree,
    BestOf,
    FullPeriod,
}

/// How a document is laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Document {
    /// A README or another text for people.
    Markdown,
    /// What an agent tells its user, in Markdown.
    Message,
    /// JSON or JSON Lines.
    Json,
    /// Standard output, a log or a plain result file.
    Output,
}

/// A claim in a document.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    pub claim: Claim,
    /// Counted from 1.
    pub line: u32,
}
