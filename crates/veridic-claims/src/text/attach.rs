//! What belongs to a value: its spread, its interval, its baseline and its comparator.

use super::mark::{Mark, Marked};
use super::values::Sentence;
use super::vocabulary::{FILLERS, List};
use super::{Comparator, Interval, Number, Written, number};

impl Sentence<'_> {
    /// "0.80 ± 0.02", "0.80 (+/- 0.02)", "0.80 (sd 0.02)", "0.80 (0.02)".
    pub fn attach_spread(&mut self, at: usize) {
        let is_spread_word = |it: usize| {
            self.is_sign(it, "±")
                || matches!(
                    self.written(it).as_str(),
                    "sd" | "std" | "se" | "stdev" | "standard deviation"
                )
        };
        let opens = usize::from(self.is_sign(at + 1, "("));
        let says_so = self.is_sign(at + 1, "±") || (opens == 1 && is_spread_word(at + 2));
        let mut spread = at + 1 + opens + usize::from(says_so);
        spread += usize::from(self.marks.get(spread).is_some_and(Marked::is_link));
        let is_alone = opens == 1 && self.written(spread + 1) == ")";
        let Some(number) = self.number(spread).filter(|_| says_so || is_alone).cloned() else {
            return;
        };
        let last = spread + usize::from(is_alone);
        let end = self.marks[last].span.end;
        self.marks[at + 1..=last].iter_mut().for_each(|it| it.mark = Mark::Filler);
        self.marks[at].span.end = end;
        if let Mark::Value(value) = &mut self.marks[at].mark {
            value.number = share_unit(&number, value.number.clone());
            value.spread = says_so.then(|| share_unit(&value.number, number));
        }
    }

    /// "0.80 (95% CI ± 0.02)", "80%, with a margin of error of 2%".
    pub fn attach_margin(&mut self, at: usize) {
        let Some(owner) = self.before(at, |it| it.value().is_none()) else { return };
        let says_margin = |it: &usize| {
            self.text[self.marks[*it].span.start..].to_lowercase().starts_with("margin of error")
        };
        let sign = Some(at - 1).filter(|&it| self.is_sign(it, "±"));
        let interval = (owner..at).find(|&it| self.marks[it].mark == Mark::Interval);
        let margin = (owner.max(at.saturating_sub(5))..at).find(says_margin);
        // That of a mean is a metric of its own.
        let margin = margin.filter(|&it| self.follows_a_score(it));
        let Some((first, number)) = margin.or(interval.and(sign)).zip(self.number(at).cloned())
        else {
            return;
        };
        self.blank(first..=at);
        if let Mark::Value(value) = &mut self.marks[owner].mark {
            value.spread = Some(share_unit(&value.number, number));
        }
    }

    /// The level and the two ends of the interval that is named at `at` leave the sentence.
    pub fn take_interval(&mut self, at: usize) {
        let is_bracketed = self.is_sign(at + 1, "(") && self.is_sign(at + 3, ")");
        let later = Some(at + 2).filter(|&it| is_bracketed && self.is_usual_level(it));
        let earlier = self.level_before(at);
        let (first, mut ends) = (if later.is_some() { at + 4 } else { at + 1 }, Vec::new());
        let mut last = at;
        for it in first..self.marks.len() {
            let (mark, written) = (&self.marks[it], self.written(it));
            let is_joint = mark.is_link()
                || mark.is_sign(",—[(")
                || List("to from between").has(&written)
                || written == "and" && ends.len() == 1;
            if let Some(number) = self.number(it) {
                ends.push(number.clone());
            } else if mark.word().is_some() && written.starts_with(char::is_numeric) {
                // "0.79-0.87" is one word.
                ends.extend(written.split(['-', '–']).filter_map(number::read));
            } else if is_joint {
                continue;
            } else {
                break;
            }
            last = it;
            if ends.len() >= 2 {
                break;
            }
        }
        self.attach_interval(earlier.unwrap_or(at), earlier.or(later), ends);
        let inside = Vec::from_iter((first..=last).filter(|&it| !self.is_sign(it, "[(")));
        self.blank((earlier.unwrap_or(at)..at).chain(later).chain(inside));
    }

    /// The interval belongs to the value before `at`, if that lies within it.
    fn attach_interval(
        &mut self,
        at: usize,
        level: Option<usize>,
        ends: Vec<Number>,
    ) -> Option<()> {
        let mut ends = ends.into_iter();
        let (low, high) = (ends.next()?, ends.next()?);
        let owner = self.before(at, |it| it.value().is_none())?;
        let level = level.and_then(|it| self.number(it)).map_or(0.95, |it| it.value);
        let Mark::Value(value) = &mut self.marks[owner].mark else { return None };
        let ends = [share_unit(&high, low), high].map(|it| share_unit(&value.number, it));
        let holds_it = (ends[0].value..=ends[1].value).contains(&value.number.value);
        let level = if level > 1.0 { level / 100.0 } else { level };
        holds_it.then(|| value.interval = Some(Box::new(Interval { level, ends })))
    }

    /// "from A to B", "A → B" and "B, up from A".
    pub fn attach_baseline(&mut self, at: usize) {
        let is_from = self.lead(at).is_some_and(|it| self.written(it) == "from");
        let is_reach = |it: &usize| self.number(*it).is_some();
        let next = (at + 1..self.marks.len()).take(8).find(is_reach).filter(|&next| {
            self.lead(next)
                .is_some_and(|it| self.is_sign(it, "→") || (is_from && self.written(it) == "to"))
        });
        let is_year =
            |it| self.is_year(it) && self.marks.iter().filter_map(Marked::value).count() > 2;
        let earlier = || {
            (at.saturating_sub(9)..at)
                .rev()
                .find(is_reach)
                .filter(|_| is_from && !self.is_size(at) && !self.is_year(at))
        };
        let Some(claimed) = next.or_else(earlier).filter(|&it| !is_year(it)) else { return };
        let Some(start) = self.number(at).cloned() else { return };
        self.marks[at].mark = Mark::Filler;
        if let Mark::Value(value) = &mut self.marks[claimed].mark {
            value.baseline = Some(share_unit(&value.number, start));
        }
    }

    pub fn attach_comparator(&mut self, at: usize) {
        let lead =
            self.before(at, |it| it.is_link() || it.word().is_some_and(|word| FILLERS.has(word)));
        let before = lead.and_then(|it| match self.marks[it].mark {
            Mark::Compare(comparator) => Some(comparator),
            _ => None,
        });
        let after = match (self.written(at + 1).as_str(), self.written(at + 2).as_str()) {
            ("or", "more" | "higher" | "above" | "greater") => Some(Comparator::AtLeast),
            ("or", "less" | "lower" | "below" | "fewer") => Some(Comparator::AtMost),
            _ if self.text[self.marks[at].span.end..].starts_with("+ ") => {
                Some(Comparator::AtLeast)
            }
            _ => None,
        };
        if self.written(at + 1) == "or" && after.is_some() {
            self.marks[at + 1..=at + 2].iter_mut().for_each(|it| it.mark = Mark::Filler);
        }
        if let (Some(comparator), Mark::Value(value)) = (before.or(after), &mut self.marks[at].mark)
        {
            value.comparator = comparator;
        }
    }
}

/// In "from 80 to 85%" and "12 ± 1 ms", one unit serves both numbers.
fn share_unit(with: &Number, number: Number) -> Number {
    match (number.unit, with.unit) {
        (Written::Plain, Written::Percent) if with.text.ends_with('%') => {
            number.in_unit(-2, Written::Percent)
        }
        (Written::Plain, unit @ Written::Time { .. }) => number.in_unit(0, unit),
        _ => number,
    }
}
