//! Which numbers of a sentence are reported values. The others become words or settings.

use veridic_metrics::registry::{self, Family, Metric};

use super::mark::{Mark, Marked};
use super::vocabulary::{FILLERS, KNOBS, List, PREPOSITIONS, SIZES};
use super::{Number, Written};

/// A sentence's marks, with its text.
pub(super) struct Sentence<'a> {
    pub text: &'a str,
    pub marks: Vec<Marked>,
}

impl Sentence<'_> {
    /// Numbers before `label_end` are part of a label, such as a table's row and column.
    pub fn settle_values(&mut self, label_end: usize, has_trading: bool) {
        self.take_settings();
        self.name_correct_shares();
        self.tell_knobs_from_names(has_trading);
        self.name_intervals();
        self.each_value(Self::drop_resamples);
        self.drop_intervals_and_lists();
        self.each_value(Self::drop_scale);
        self.each_value(Self::drop_explanation);
        self.pair_splits();
        self.each_value(Self::unname_if_constrained);
        self.each_value(Self::drop_coverage);
        self.each_value(|this, at| {
            if !this.becomes_setting(at)
                && (this.marks[at].span.start < label_end || this.follows_knob(at))
            {
                this.demote(at);
            }
        });
        self.each_value(Self::drop_level);
        self.each_value(Self::attach_spread);
        self.each_value(Self::attach_margin);
        self.each_value(Self::attach_baseline);
        // The surest signs go first, since each only counts while another value is left.
        for is_condition in [Self::is_year, Self::is_size, Self::is_condition] {
            self.each_value(|this, at| {
                if this.marks.iter().filter_map(Marked::value).count() > 1 && is_condition(this, at)
                {
                    this.demote(at);
                }
            });
        }
        self.each_value(|this, at| {
            let is_unrelated = this.marks.iter().any(|it| it.names().is_some())
                && this.is_size(at)
                && this.follows_preposition(at);
            if is_unrelated || (this.is_year(at) && this.follows_preposition(at)) {
                this.demote(at);
            }
        });
        self.each_value(Self::attach_comparator);
    }

    fn each_value(&mut self, mut visit: impl FnMut(&mut Self, usize)) {
        for at in 0..self.marks.len() {
            if self.marks[at].value().is_some() {
                visit(self, at);
            }
        }
    }

    pub fn written(&self, at: usize) -> String {
        self.marks.get(at).map(|it| self.text[it.span.clone()].to_lowercase()).unwrap_or_default()
    }

    pub fn is_sign(&self, at: usize, signs: &str) -> bool {
        self.marks.get(at).is_some_and(|it| it.is_sign(signs))
    }

    pub fn number(&self, at: usize) -> Option<&Number> {
        Some(&self.marks.get(at)?.value()?.number)
    }

    fn demote(&mut self, at: usize) {
        self.marks[at].mark = Mark::Word(self.written(at));
    }

    /// The nearest mark before `at` that is not passed over.
    pub fn before(&self, at: usize, passes: impl Fn(&Marked) -> bool) -> Option<usize> {
        (0..at).rev().find(|&it| !passes(&self.marks[it]))
    }

    /// The mark before `at`, past "the" and "about".
    pub fn lead(&self, at: usize) -> Option<usize> {
        let is_filler = |word: &str| {
            FILLERS.has(word) && !PREPOSITIONS.has(word) && word != "to"
                || List("remaining other first last").has(word)
        };
        self.before(at, |it| it.mark == Mark::Filler || it.word().is_some_and(is_filler))
    }

    fn follows_preposition(&self, at: usize) -> bool {
        self.lead(at).is_some_and(|lead| {
            PREPOSITIONS.has(&self.written(lead)) || self.written(lead) == "with"
        })
    }

    /// Alpha and beta are metrics only in talk of trading. "Target" before a name is a goal.
    fn tell_knobs_from_names(&mut self, has_trading: bool) {
        let is_greek = |this: &Self, at| matches!(this.written(at).as_str(), "alpha" | "beta");
        let is_other = |at: usize| {
            let family = self.marks[at].names().map(|names| names[0].metric.family);
            family.is_some_and(|it| !matches!(it, Family::Quant | Family::Analytics))
        };
        let is_trading = has_trading && !(0..self.marks.len()).any(is_other);
        for at in 0..self.marks.len() {
            let is_beside_name = |it: usize| {
                self.marks.get(it).is_some_and(|it| it.names().is_some() || it.value().is_some())
            };
            if is_greek(self, at) && !is_trading {
                self.marks[at].mark = Mark::Knob(self.written(at));
            } else if self.written(at) == "target"
                && (is_beside_name(at + 1)
                    || is_beside_name(at.wrapping_sub(1))
                    || self.written(at + 1) == ":")
            {
                self.marks[at].mark = Mark::Aside;
            }
        }
    }

    /// "95% CI 0.7 to 0.9" and "[0.8 0.9 0.7]".
    fn drop_intervals_and_lists(&mut self) {
        for at in 0..self.marks.len() {
            let is_interval = self.marks[at].mark == Mark::Interval;
            // "80% interval coverage".
            let name = self.written(at + 1);
            if self.number(at).is_some_and(|it| it.unit == Written::Percent)
                && name.trim_start_matches("prediction ").starts_with("interval")
                && self.marks[at + 1..].iter().any(|it| it.value().is_some())
            {
                self.marks[at].mark = Mark::Filler;
            }
            if is_interval {
                self.take_interval(at);
            } else if self.marks[at].is_sign("[") {
                let is_inside = |it: &usize| self.number(*it).is_some() || self.is_sign(*it, ",—");
                let inside = (at + 1..self.marks.len()).take_while(is_inside);
                let values = Vec::from_iter(inside.filter(|&it| self.number(it).is_some()));
                if values.len() > 1 {
                    self.blank(values);
                }
            }
        }
    }

    /// "train/test AUC: 0.99/0.81" gives each value its own rows.
    fn pair_splits(&mut self) {
        let find = |is_it: fn(&Marked) -> bool| {
            self.marks
                .windows(3)
                .position(|it| is_it(&it[0]) && it[1].is_sign("/") && is_it(&it[2]))
        };
        let rows = find(|it| matches!(it.mark, Mark::Rows(..)));
        if let Some((rows, values)) =
            rows.zip(find(|it| it.value().is_some())).filter(|(rows, values)| rows < values)
        {
            self.marks[rows + 1].mark = Mark::Filler;
            let mark = std::mem::replace(&mut self.marks[rows + 2].mark, Mark::Filler);
            self.marks
                .insert(values + 2, Marked { mark, span: self.marks[values + 2].span.clone() });
        }
    }

    /// "Recall at 90% precision" is neither of the two.
    fn unname_if_constrained(&mut self, at: usize) {
        let is_name = |it: usize| self.marks.get(it).is_some_and(|it| it.names().is_some());
        if at > 1 && self.written(at - 1) == "at" && is_name(at - 2) && is_name(at + 1) {
            [at - 2, at, at + 1].into_iter().for_each(|it| self.demote(it));
        }
    }

    /// "At 60% coverage" and "on 60% of the rows" limit the figure before them.
    fn drop_coverage(&mut self, at: usize) {
        let lead = self.lead(at).map(|it| self.written(it)).unwrap_or_default();
        let noun = at + 2 + usize::from(self.written(at + 2) == "the");
        let last = match (lead.as_str(), self.written(at + 1).as_str()) {
            ("at", "coverage") => at + 1,
            ("on", "of")
                if List("rows samples examples cases questions").has(&self.written(noun)) =>
            {
                noun
            }
            _ => return,
        };
        let is_share = self.number(at).is_some_and(|it| it.unit == Written::Percent);
        if is_share && self.marks[..at].iter().any(|it| it.value().is_some()) {
            self.marks[at..=last].iter_mut().for_each(|it| it.mark = Mark::Filler);
        }
    }

    /// "95% VaR", "NPV at 10%", "k=5", "class 1".
    fn becomes_setting(&mut self, at: usize) -> bool {
        let Some(number) = self.number(at).cloned() else { return false };
        let name_at = |it: usize| Some(self.marks.get(it)?.names()?[0].metric.id);
        let mut near = (at.saturating_sub(3)..at + 4).filter_map(name_at);
        let key = self
            .before(at, |it| it.is_sign("=:") || it.mark == Mark::Link)
            .map(|it| self.written(it))
            .unwrap_or_default();
        let has_other = self.marks.iter().filter_map(Marked::value).count() > 1;
        let is_rate = key.starts_with("discount")
            || key == "at"
            || self.written(at + 1).starts_with("discount");
        let is_tail = |id| registry::get(id).is_some_and(Metric::has_level);
        let is_low_tail =
            matches!(number.text.as_str(), "1%" | "5%") && name_at(at + 1).is_some_and(is_tail);
        let percent =
            number.clone().in_unit(if number.value < 1.0 { 2 } else { 0 }, Written::Plain).value;
        let (name, value) = match key.replace([' ', '-', '_'], "").as_str() {
            _ if has_other && (is_level(&number) || is_low_tail) && near.any(is_tail) => {
                ("p", percent)
            }
            _ if has_other
                && is_rate
                && (0..self.marks.len())
                    .any(|it| self.written(it) == "npv" || name_at(it) == Some("npv")) =>
            {
                ("rate", number.value)
            }
            "quantile" | "percentile" if has_other && self.marks[at - 1].names().is_some() => {
                ("p", percent)
            }
            _ if has_other
                && matches!(self.written(at + 1).as_str(), "quantile" | "percentile") =>
            {
                ("p", percent)
            }
            "riskfreerate" | "rf" if number.unit == Written::Percent && number.value < 0.1 => {
                ("risk_free", number.value)
            }
            "k" => ("k", number.value),
            "bins" => ("bins", number.value),
            "lag" => ("lag", number.value),
            "ddof" => ("ddof", number.value),
            "periods" => ("periods", number.value),
            "beta"
                if matches!(self.marks[at - 1].mark, Mark::Sign(_) | Mark::Knob(_))
                    && self.follows_knob(at) =>
            {
                ("beta", number.value)
            }
            "class" | "label" if number.is_bare_whole() => ("positive", number.value),
            _ if self.written(at + 1) == "bins" => ("bins", number.value),
            _ => return false,
        };
        self.marks[at].mark = Mark::Setting(name, value.to_string());
        true
    }

    fn follows_knob(&self, at: usize) -> bool {
        let Some(key) = self.before(at, |it| it.is_sign("=:#") || it.mark == Mark::Link) else {
            return false;
        };
        let is_spaced = key + 1 == at;
        let is_plain = self.number(at).is_some_and(|it| it.unit == Written::Plain);
        let is_whole = self.number(at).is_some_and(Number::is_bare_whole);
        let Some(word) = self.marks[key]
            .word()
            .filter(|it| KNOBS.has(it) || matches!(self.marks[key].mark, Mark::Knob(_)))
        else {
            // "n_samples=500", "#3".
            let is_count = key > 0 && self.written(key - 1) == "n" && SIZES.has(&self.written(key));
            return is_count || self.marks[at - 1].is_sign("#");
        };
        let follows_value = self.marks[..key].iter().any(|it| it.value().is_some());
        let is_count = self.number(at).is_some_and(|it| is_plain && it.value.fract() == 0.0);
        let is_size =
            word == "n" || word == "size" && self.written(key.wrapping_sub(1)) == "sample";
        if is_size && is_count && follows_value {
            return true;
        }
        // In "mean order size is 3.2" the number is still a result.
        let opens = self.before(key, |it| it.value().is_none() && it.names().is_none());
        let awaits_value = opens.is_some_and(|it| self.marks[it].names().is_some());
        let rest = self.marks[at + 1..].iter().enumerate();
        // The next value is this name's, unless it has a name of its own in another clause.
        let has_later = rest
            .take_while(|(step, it)| *step == 0 || it.names().is_none())
            .any(|(_, it)| it.value().is_some());
        let is_named_next =
            self.marks.get(at + 1).is_some_and(|it| it.names().is_some()) && !has_later;
        let is_label = word.len() == 1 && !is_whole && !self.marks[key + 1].is_sign("=");
        // The layers of "with 3 layers is 0.9" have their number already.
        let is_spent = key > 0
            && self.number(key - 1).is_some_and(Number::is_bare_whole)
            && self.marks[key + 1].mark == Mark::Link;
        let may_be_result = is_spent
            || (awaits_value && !has_later && !(is_spaced && is_whole))
            || is_named_next
            || is_label;
        !may_be_result && (is_plain || matches!(self.marks[key].mark, Mark::Knob(_)))
    }

    pub fn is_year(&self, at: usize) -> bool {
        let looks_so = self
            .number(at)
            .is_some_and(|it| it.is_bare_whole() && (1900.0..2100.0).contains(&it.value));
        let is_next_linked = self.marks.get(at + 1).is_some_and(Marked::is_link);
        looks_so
            && (is_next_linked || !at.checked_sub(1).is_some_and(|it| self.marks[it].is_link()))
    }

    /// "2,000 test rows", "a 20% hold-out", "5 bps costs".
    pub fn is_size(&self, at: usize) -> bool {
        let Some(number) = self.number(at) else { return false };
        let is_owned =
            self.before(at, Marked::is_link).is_some_and(|it| self.marks[it].names().is_some());
        let is_word = |it: &usize| {
            matches!(self.marks[*it].mark, Mark::Word(_) | Mark::Rows(..))
                && !FILLERS.has(&self.written(*it))
        };
        let nouns: Vec<usize> = (at + 1..self.marks.len())
            .take(3)
            .take_while(|it| is_word(it) || SIZES.has(&self.written(*it)))
            .collect();
        let next = at + 1 + nouns.len();
        let is_share = number.unit == Written::Percent
            && nouns.first().is_some_and(|&it| matches!(self.marks[it].mark, Mark::Rows(..)))
            && !(next..next + 2)
                .any(|it| self.marks.get(it).is_some_and(|it| it.names().is_some()));
        let is_counted = number.value.fract() == 0.0
            || number.text.ends_with("bps")
            || self.follows_preposition(at);
        let is_key = self.marks.get(next).is_some_and(|it| it.is_sign("=")) && nouns.len() == 1;
        !is_owned
            && !is_key
            && (is_share || (is_counted && nouns.iter().any(|&it| SIZES.has(&self.written(it)))))
    }

    /// A number after a preposition, or inside a label: "at 100 users", "ResNet 50 accuracy: 0.9".
    fn is_condition(&self, at: usize) -> bool {
        let is_edge = |it: &Marked| it.mark == Mark::Break || it.is_sign(",;/—");
        let rest = self.marks[at + 1..].iter().take_while(|it| !is_edge(it));
        let ahead: Vec<&Marked> = rest.take_while(|it| it.value().is_none()).collect();
        let has_later = self.number(at + 1 + ahead.len()).is_some();
        let is_named_next = ahead
            .iter()
            .find(|it| !matches!(it.mark, Mark::Rows(..) | Mark::Setting(..)))
            .is_some_and(|it| it.names().is_some());
        let owner = self.before(at, |it| it.is_link() || matches!(it.mark, Mark::Compare(_)));
        let is_owned = owner.is_some_and(|it| self.marks[it].names().is_some());
        let is_linked = at > 0 && self.marks[at - 1].is_link();
        let is_whole =
            self.number(at).is_some_and(|it| it.precision >= 0.5 && it.unit == Written::Plain);
        let follows = |words, link| {
            self.written(at.wrapping_sub(1)) == link
                && List(words).has(&self.written(at.wrapping_sub(2)))
        };
        if is_whole && (follows("dataset sample cohort", "of") || follows("trained tested", "on")) {
            return true;
        }
        if self.follows_preposition(at) {
            let is_at = self.lead(at).is_some_and(|it| self.written(it) == "at");
            let counts_something = is_whole && !ahead.is_empty() || self.written(at + 1) == "of";
            let has_own_name = is_named_next && !(is_at && has_later);
            let is_first = !self.marks[..at].iter().any(|it| it.value().is_some());
            let is_rival = self.lead(at).is_some_and(|it| {
                matches!(self.written(it).as_str(), "over" | "than" | "with" | "at")
            });
            return !has_own_name && (has_later || counts_something || !(is_first || is_rival));
        }
        let ends_in_link = ahead.last().is_some_and(|it| it.is_link());
        has_later
            && is_whole
            && !is_owned
            && !is_linked
            && (ends_in_link || is_named_next || ahead.is_empty())
    }
}

/// A confidence level: 95%, 0.99.
pub(super) fn is_level(number: &Number) -> bool {
    let levels = [0.9, 0.95, 0.975, 0.99, 0.995, 0.999];
    levels.iter().any(|level| {
        number.value == *level || number.clone().in_unit(-2, Written::Percent).value == *level
    })
}
