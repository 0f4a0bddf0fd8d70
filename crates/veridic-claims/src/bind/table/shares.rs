//! A group's share of a column's total.

use veridic_metrics::registry::{self, Metric, Role};

use super::parts::{self, Part};
use super::{Cast, Field, Sheet, offer, roles};
use crate::bind::Offer;
use crate::question::Question;

/// `metric` is the ratio of two sums.
pub fn offers(metric: &'static Metric, sheet: &Sheet, question: &Question) -> Vec<Offer> {
    let of_total = |total: &Cast| {
        let share = |part: Part| {
            // With two groups, either may limit the total too.
            let ([_], [Some(rows)]) = (&part.about.group[..], &part.folds[..]) else { return None };
            let whole = &total.picks.first()?.field;
            let picks = [(Role::Value, only(whole, rows)?), (Role::Weight, whole.clone())];
            let part = Part { folds: vec![None], ..part };
            Some(offer(metric, sheet, &Cast::of(picks, total.is_firm), &part))
        };
        Vec::from_iter(parts::of(sheet, total, question).into_iter().filter_map(share))
    };
    let totals = registry::get("column_sum").map(|sum| roles::casts(sum, sheet, question));
    totals.iter().flatten().flat_map(of_total).collect()
}

/// The column, with 0 in every other row.
fn only(field: &Field, rows: &[u32]) -> Option<Field> {
    let all = field.numbers()?;
    let mut kept = vec![0.0; all.len()];
    rows.iter().for_each(|&row| kept[row as usize] = all[row as usize]);
    Some(Field::new(field.name.clone(), field.words.clone(), kept.into()))
}
