//! A feature that equals the target, or was made from it.

use std::collections::HashMap;

use super::{Case, LEAKAGE, PROCESS, correlation};
use crate::capture::{Ancestor, Rowwise, Sample, Table, Trial};
use crate::text::Assertion;
use crate::validity::{Finding, Strength};

/// With fewer rows a feature can sort the classes by chance.
const MIN_ROWS: usize = 40;
const MAX_ROWS: usize = 5_000;
const MAX_CLASSES: usize = 20;
/// Pairs of columns are tried only in tables this narrow.
const MAX_PAIRED_COLUMNS: usize = 60;
const NEAR_COPY: f64 = 0.999;

struct Giveaway {
    column: usize,
    strength: Strength,
    how: String,
}

pub(super) fn check(case: &Case, trial: &Trial) -> Option<Finding> {
    derived(case, trial).or_else(|| encoded_by_hand(case, trial))
}

/// Tables behind the model's own count only if every column of theirs reaches it.
fn derived(case: &Case, trial: &Trial) -> Option<Finding> {
    let captured = case.captured;
    let reaches = |it: &Ancestor| {
        let keeps_all = |&step: &usize| {
            captured.fit_of_step(step).is_some_and(|(_, fit)| !drops_columns(&fit.model))
        };
        it.is_whole && it.steps.iter().all(keeps_all)
    };
    let ancestors = captured.ancestors(&trial.train);
    let found = ancestors.iter().rev().filter(|it| reaches(it)).find_map(|ancestor| {
        let table = captured.table(ancestor.table)?;
        Some((ancestor.table, table, giveaway(table, ancestor, &trial.train)?))
    });
    let (id, table, Giveaway { column, strength, how }) = found?;
    let declared = case.context.contract.iter().flat_map(|it| &it.features);
    let is_vouched_for = declared.into_iter().any(|it| table.names.get(column) == Some(it));
    let strength =
        if strength == Strength::Inferred && is_vouched_for { Strength::Soft } else { strength };
    // A near copy may be a fair predictor, but a claim to be leak-free has to say that it is.
    let is_denied = !is_vouched_for && case.context.claim.asserts(Assertion::LeakFree);
    let refit =
        case.plan().filter(|it| it.source == id && (strength > Strength::Soft || is_denied));
    let corrected = refit.and_then(|mut refit| {
        refit.blank = Some(column);
        case.refit(&refit)
    });
    // A pipeline may leave the column out, and then blanking it changes nothing.
    let may_be_unused = captured.model_at(trial.fit).is_some_and(drops_columns);
    if may_be_unused
        && corrected
            .is_none_or(|it| case.context.gain(case.context.value, it) <= case.context.tolerance)
    {
        return None;
    }
    let rests_on_it = is_denied && corrected.is_none_or(|it| case.context.falls_to(it));
    let strength = if rests_on_it { strength.max(Strength::Inferred) } else { strength };
    let name = table.column_name(column);
    let next = match strength {
        Strength::Inferred => format!(
            "Remove {name} from the features or, if it is truly known before the target is, list it under `features` in verify.yaml."
        ),
        _ => format!(
            "Remove {name} from the features, unless it is truly known before the target is."
        ),
    };
    let finding = case.finding(LEAKAGE, strength, format!("The feature {name} {how}."), &next);
    Some(Finding {
        locations: Vec::from_iter(case.at(trial.fit, &format!("fitted with {name}"))),
        ..finding.corrected_to(corrected)
    })
}

fn drops_columns(model: &crate::capture::Model) -> bool {
    model.drops || model.parts.iter().any(|it| it.class == "FunctionTransformer")
}

fn giveaway(table: &Table, ancestor: &Ancestor, sample: &Sample) -> Option<Giveaway> {
    let labels = sample.target.as_ref()?.numbers()?;
    let known =
        ancestor.rows.iter().zip(labels.iter()).filter_map(|(row, label)| Some(((*row)?, *label)));
    let known: Vec<(usize, f64)> = known.collect();
    let (rows, target): (Vec<usize>, Vec<f64>) =
        known.iter().step_by(known.len().div_ceil(MAX_ROWS).max(1)).copied().unzip();
    let classes = distinct(&target);
    if rows.len() < MIN_ROWS || classes < 2 {
        return None;
    }
    let columns: Vec<Vec<f64>> =
        table.columns().map(|column| rows.iter().map(|&row| column[row]).collect()).collect();
    let each = columns.iter().enumerate().filter_map(|(column, values)| {
        let (strength, how) = gives_target(values, &target, classes)?;
        Some(Giveaway { column, strength, how: how.to_owned() })
    });
    let pair = (classes > MAX_CLASSES).then(|| combination(table, &columns, &target)).flatten();
    // A model of one feature that fits exactly is a formula, and no leak.
    let is_formula = |it: &Giveaway| columns.len() == 1 && columns[it.column] != target;
    pair.into_iter().chain(each).filter(|it| !is_formula(it)).rev().max_by_key(|it| it.strength)
}

/// How one column gives the target away, if it does.
pub fn gives_away(values: &[f64], target: &[f64]) -> Option<(Strength, &'static str)> {
    let classes = distinct(target);
    let is_telling = classes > 1 && (target.len() >= MIN_ROWS || values == target);
    is_telling.then(|| gives_target(values, target, classes))?
}

fn gives_target(
    values: &[f64],
    target: &[f64],
    classes: usize,
) -> Option<(Strength, &'static str)> {
    match classes {
        _ if values == target => Some((Strength::Authoritative, "equals the target")),
        ..=MAX_CLASSES => gives_class(values, target, classes),
        _ => gives_number(values, target),
    }
}

fn distinct(values: &[f64]) -> usize {
    values.iter().map(|it| it.to_bits()).collect::<std::collections::HashSet<_>>().len()
}

fn by_value(values: &[f64], target: &[f64]) -> Vec<(f64, f64)> {
    let mut pairs: Vec<(f64, f64)> = values.iter().copied().zip(target.iter().copied()).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    pairs
}

fn gives_class(values: &[f64], target: &[f64], classes: usize) -> Option<(Strength, &'static str)> {
    let pairs = by_value(values, target);
    let runs: Vec<_> = pairs.chunk_by(|a, b| a.0.to_bits() == b.0.to_bits()).collect();
    let is_function = runs.iter().all(|run| run[0].1 == run[run.len() - 1].1);
    let blocks: Vec<_> = pairs.chunk_by(|a, b| a.1 == b.1).collect();
    let is_sorted = is_function && blocks.len() == classes && blocks.iter().all(|it| it.len() >= 5);
    let is_constant =
        |block: &&[(f64, f64)]| block[0].0.to_bits() == block[block.len() - 1].0.to_bits();
    // Classes that lie well apart, as irises do, leave a gap. A threshold on the feature does not.
    let is_cut = |two: &[&[(f64, f64)]]| {
        let (below, above) = (&two[0][two[0].len() - 5..], &two[1][..5]);
        above[0].0 - below[4].0 <= (below[4].0 - below[0].0) + (above[4].0 - above[0].0)
    };
    let mean_gap = |class: f64| {
        let gaps: Vec<f64> =
            pairs.iter().filter(|it| it.1 == class).map(|it| it.0 - it.1).collect();
        (gaps.iter().sum::<f64>() / gaps.len() as f64).abs()
    };
    let r = correlation(values, target).abs();
    let commonest = |run: &[(f64, f64)]| run.chunk_by(|a, b| a.1 == b.1).map(<[_]>::len).max();
    let strays = || values.len() - runs.iter().filter_map(|run| commonest(run)).sum::<usize>();
    let is_centred = || blocks.iter().take(2 * classes).all(|it| mean_gap(it[0].1) < 0.05);
    match () {
        () if is_function && runs.len() * 10 <= values.len() && runs.len() <= 2 * classes => {
            Some((Strength::Authoritative, "determines the class in every row"))
        }
        () if is_sorted && classes == 2 && blocks.iter().any(is_constant) => Some((
            Strength::Authoritative,
            "takes one value for one class, and never for the other",
        )),
        () if is_sorted && values.len() >= 100 && blocks.windows(2).all(is_cut) => {
            Some((Strength::Authoritative, "gives the class by a threshold"))
        }
        () if r >= 0.9 && runs.len() > MAX_CLASSES && is_centred() => {
            Some((Strength::Authoritative, "is the label plus noise"))
        }
        () if r >= 0.9 && runs.len() == classes && 100 * strays() <= 3 * values.len() => {
            Some((Strength::Inferred, "is the label in nearly every row"))
        }
        () if r >= 0.9 && runs.len() == classes || r >= NEAR_COPY => {
            Some((Strength::Soft, "is nearly a copy of the label"))
        }
        () => None,
    }
}

fn gives_number(values: &[f64], target: &[f64]) -> Option<(Strength, &'static str)> {
    let r = correlation(values, target).abs();
    let pairs = if r > 0.3 { by_value(values, target) } else { return None };
    let is_monotone =
        pairs.is_sorted_by(|a, b| a.1 <= b.1) || pairs.is_sorted_by(|a, b| a.1 >= b.1);
    // A count and the total that grows with it are in one order too, so the rows must not be.
    let is_trend = target.is_sorted() || values.is_sorted();
    match () {
        () if r > 1.0 - 1e-9 || is_monotone && !is_trend && distinct(values) > MAX_CLASSES => {
            Some((Strength::Authoritative, "is a function of the target"))
        }
        () if r >= NEAR_COPY => Some((Strength::Soft, "is nearly a copy of the target")),
        () => None,
    }
}

/// As `price` is `area` times `price_per_area`.
fn combination(table: &Table, columns: &[Vec<f64>], target: &[f64]) -> Option<Giveaway> {
    type Operation = (&'static str, fn(f64, f64) -> f64, f64);
    // A stored ratio is often rounded.
    const OPERATIONS: [Operation; 4] = [
        ("plus", |a, b| a + b, 1e-9),
        ("minus", |a, b| a - b, 1e-9),
        ("times", |a, b| a * b, 5e-4),
        ("divided by", |a, b| a / b, 5e-4),
    ];
    let width = Some(columns.len()).filter(|&it| it <= MAX_PAIRED_COLUMNS)?;
    let mut pairs =
        (0..width).rev().flat_map(|a| (0..width).filter(move |&b| b != a).map(move |b| (a, b)));
    pairs.find_map(|(a, b)| {
        let holds = |(_, operation, slack): &&Operation| {
            let mut rows = columns[a].iter().zip(&columns[b]).zip(target);
            rows.all(|((&a, &b), target)| (operation(a, b) - target).abs() <= slack * target.abs())
        };
        let how =
            format!("{} {} is the target", OPERATIONS.iter().find(holds)?.0, table.column_name(b));
        (distinct(&columns[a]) > 1 && distinct(&columns[b]) > 1).then_some(Giveaway {
            column: a,
            strength: Strength::Authoritative,
            how,
        })
    })
}

/// A column whose every value is the mean target of the rows that have it, test rows included.
fn encoded_by_hand(case: &Case, trial: &Trial) -> Option<Finding> {
    let captured = case.captured;
    let (train, test) =
        (trial.train.target.as_ref()?.numbers()?, trial.test.target.as_ref()?.numbers()?);
    let in_samples = || {
        let (fitted, tested) =
            (captured.table(trial.train.table)?, captured.table(trial.test.table)?);
        let column = fitted.columns().zip(tested.columns()).position(|(a, b)| {
            let values = trial
                .train
                .rows
                .iter()
                .map(|&row| a[row])
                .chain(trial.test.rows.iter().map(|&row| b[row]));
            is_mean_of_its_rows(values.zip(train.iter().chain(test.iter()).copied()))
        });
        Some(fitted.column_name(column?))
    };
    let in_split = || {
        let ancestors = captured.ancestors(&trial.test);
        let mut splits = captured.events_of(crate::capture::What::split).map(|(_, split)| split);
        splits.find_map(|split| {
            ancestors.iter().find(|it| it.table == split.table && it.is_whole)?;
            let (table, target) =
                (captured.table(split.table)?, captured.data(split.target.as_ref()?)?.numbers()?);
            let column = table
                .columns()
                .position(|it| is_mean_of_its_rows(it.iter().copied().zip(target.iter().copied())));
            Some(table.column_name(column?))
        })
    };
    let name = in_split()
        .or_else(in_samples)
        .filter(|_| captured.rows_scored(trial) != crate::Rows::Train)?;
    let summary = format!(
        "The feature {name} is the mean of the target in each category, taken over the test rows too."
    );
    let next = "Compute the means on the training rows alone, or use TargetEncoder in a Pipeline.";
    let locations = Vec::from_iter(case.at(trial.fit, &format!("fitted with {name}")));
    Some(Finding { locations, ..case.finding(PROCESS, Strength::Authoritative, summary, next) })
}

fn is_mean_of_its_rows(rows: impl Iterator<Item = (f64, f64)>) -> bool {
    let mut groups: HashMap<u64, (f64, f64)> = HashMap::new();
    for (value, target) in rows {
        let (sum, count) = groups.entry(value.to_bits()).or_default();
        (*sum, *count) = (*sum + target, *count + 1.0);
    }
    let is_mean = |(value, (sum, count)): (&u64, &(f64, f64))| {
        (sum / count - f64::from_bits(*value)).abs() <= 1e-9 * (sum / count).abs()
    };
    groups.len() >= 3 && groups.iter().all(is_mean)
}
