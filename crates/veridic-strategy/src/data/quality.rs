//! `data_quality`: prices that are possible but probably wrong.

use rayon::prelude::*;
use veridic_model::{Bars, Category, Check, text};

use super::calendar::{Calendar, GAP_STEPS};

const ID: &str = "data_quality";

const FROZEN_BARS: usize = 20;
const FLAT_RUN: usize = 5;
const FLAT_SHARE: f64 = 0.02;
const SPIKE_SIGMAS: f64 = 20.0;
const SPIKE_FLOOR: f64 = 0.05;
const SPIKE_REVERSAL: f64 = 0.75;
const SPLIT_RATIOS: [f64; 6] = [2.0, 3.0, 4.0, 5.0, 10.0, 20.0];
const SPLIT_TOLERANCE: f64 = 0.03;
const MISSING_SHARE: f64 = 0.01;
const ZERO_VOLUME_SHARE: f64 = 0.05;

/// Turns a median absolute deviation into the standard deviation of a normal distribution.
const MAD_TO_SIGMA: f64 = 1.4826;

/// Suspect rows, each list in no particular order.
#[derive(Default)]
struct Suspects {
    /// The first row of each run of identical bars.
    frozen: Vec<usize>,
    flat: Vec<usize>,
    /// The row of each spike, and the row on which it reverts.
    spikes: Vec<[usize; 2]>,
    splits: Vec<usize>,
}

/// One kind of defect: what was seen and what to do.
struct Finding(String, &'static str);

/// Judges bars that passed [`super::integrity`]. `profit_by_row` is the strategy's
/// mark-to-market profit on each row, as a fraction of equity.
pub fn quality(bars: &Bars, profit_by_row: Option<&[f64]>) -> Check {
    let suspects = suspects(bars);
    let calendar = Calendar::of(bars);
    let gaps: Vec<_> = calendar.iter().flat_map(Calendar::gaps).collect();
    let missing = calendar.as_ref().and_then(Calendar::missing_share);
    let zero_volume = zero_volume_share(bars);
    let [spike_share, split_share] = [suspects.spikes.as_flattened(), &suspects.splits[..]]
        .map(|rows| profit_share(rows, profit_by_row?));

    let mut findings = price_findings(bars, &suspects);
    findings.extend(veridic_table::runs_backwards(bars).then(|| {
        Finding(
            "bars that open where the next bar closes".to_owned(),
            "Check whether the open and the close are swapped, and name them with --columns.",
        )
    }));
    findings.extend(coverage_findings(&gaps, missing, zero_volume));
    let most = |share: Option<f64>| {
        let share = share.filter(|&share| share > 0.5)?;
        Some(if share < 1.0 { text::percent(share) } else { "all".to_owned() })
    };
    let check = match (most(spike_share), most(split_share), findings.as_slice()) {
        (Some(share), _, [Finding(spikes, next), ..]) => {
            let summary = format!("Bad prints supply {share} of the profit: {spikes}.");
            Category::Integrity.fail(ID, summary, *next)
        }
        // A price can really halve, so this only asks for evidence.
        (_, Some(share), _) => {
            let Finding(jumps, next) = &findings[usize::from(!suspects.spikes.is_empty())];
            let summary = format!("What may be splits supply {share} of the profit: {jumps}.");
            Category::Statistics.fail(ID, summary, *next)
        }
        (_, _, []) => Category::Integrity.pass(ID, "No spikes, split jumps, stale prices or gaps."),
        _ => {
            let (seen, next): (Vec<_>, Vec<_>) = findings.into_iter().map(|f| (f.0, f.1)).unzip();
            let summary = format!("The data has {}.", seen.join("; "));
            Category::Integrity.warn(ID, summary, next.join(" "))
        }
    };
    check
        .with("spikes", suspects.spikes.len())
        .with("spike_profit_share", spike_share)
        .with("split_jumps", suspects.splits.len())
        .with("split_profit_share", split_share)
        .with("frozen_runs", suspects.frozen.len())
        .with("flat_bars", suspects.flat.len())
        .with("gaps", gaps.len())
        .with("missing_share", missing)
        .with("zero_volume_share", zero_volume)
}

fn suspects(bars: &Bars) -> Suspects {
    let of_symbol = |rows: &Vec<u32>| {
        let mut found = Suspects::default();
        find_stale(bars, rows, &mut found);
        find_jumps(bars, rows, &mut found);
        found
    };
    let by_symbol: Vec<Suspects> = super::rows_by_symbol(bars).par_iter().map(of_symbol).collect();
    by_symbol.into_iter().fold(Suspects::default(), |mut all, one| {
        all.frozen.extend(one.frozen);
        all.flat.extend(one.flat);
        all.spikes.extend(one.spikes);
        all.splits.extend(one.splits);
        all
    })
}

fn find_stale(bars: &Bars, rows: &[u32], found: &mut Suspects) {
    let bar =
        |&row: &u32| [&bars.close, &bars.open, &bars.high, &bars.low].map(|p| p[row as usize]);
    for run in rows.chunk_by(|a, b| bar(a) == bar(b)).filter(|run| run.len() >= FLAT_RUN) {
        let first = run[0] as usize;
        if run.len() >= FROZEN_BARS {
            found.frozen.push(first);
        }
        if bars.high[first] == bars.low[first] {
            found.flat.extend(run.iter().map(|&row| row as usize));
        }
    }
}

fn find_jumps(bars: &Bars, rows: &[u32], found: &mut Suspects) {
    let ratio = |at: &[u32]| bars.close[at[1] as usize] / bars.close[at[0] as usize];
    let moves: Vec<f64> = rows.windows(2).map(|at| libm::log(ratio(at))).collect();
    if !moves.iter().any(|size| size.abs() > SPIKE_FLOOR) {
        return;
    }
    let limit = (SPIKE_SIGMAS * robust_sigma(moves.clone())).max(SPIKE_FLOOR);
    let mut at = 0;
    while let Some(&size) = moves.get(at) {
        let reverts = moves.get(at + 1).is_some_and(|next| -next / size >= SPIKE_REVERSAL);
        if size.abs() > limit && reverts {
            found.spikes.push([rows[at + 1] as usize, rows[at + 2] as usize]);
            at += 1;
        } else if size.abs() > SPIKE_FLOOR && is_split_ratio(libm::exp(size.abs())) {
            found.splits.push(rows[at + 1] as usize);
        }
        at += 1;
    }
}

fn is_split_ratio(ratio: f64) -> bool {
    SPLIT_RATIOS.iter().any(|split| (ratio / split - 1.0).abs() <= SPLIT_TOLERANCE)
}

fn robust_sigma(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    let median = |all: &mut [f64]| *all.select_nth_unstable_by(middle, f64::total_cmp).1;
    let centre = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    MAD_TO_SIGMA * median(&mut values)
}

/// The share of a profit earned on some rows. It is measured in log growth, so that holding through
/// a spike and its reversal counts for nothing.
fn profit_share(rows: &[usize], profit_by_row: &[f64]) -> Option<f64> {
    if rows.is_empty() {
        return None;
    }
    let growth = |&profit: &f64| libm::log1p(profit);
    let total: f64 = profit_by_row.iter().map(growth).sum();
    let on_rows: f64 = rows.iter().filter_map(|&row| profit_by_row.get(row)).map(growth).sum();
    (total > 0.0).then(|| on_rows / total)
}

/// A volume that is zero throughout is a volume that the vendor does not have.
fn zero_volume_share(bars: &Bars) -> Option<f64> {
    let zeros = bars.volume.as_ref()?.iter().filter(|&&volume| volume == 0.0).count();
    (zeros < bars.rows()).then(|| zeros as f64 / bars.rows() as f64)
}

/// Spikes come first, then splits.
fn price_findings(bars: &Bars, suspects: &Suspects) -> Vec<Finding> {
    let spikes: Vec<usize> = suspects.spikes.iter().map(|spike| spike[0]).collect();
    let flat_matters = suspects.flat.len() as f64 > FLAT_SHARE * bars.rows() as f64;
    let flat = if flat_matters { suspects.flat.as_slice() } else { &[] };
    let frozen = format!("of {FROZEN_BARS} or more identical bars");
    let kinds = [
        (
            spikes.as_slice(),
            ("price spike", "undone on the next bar"),
            "Compare the spikes with a second source, and correct or delete the bad prints.",
        ),
        (
            &suspects.splits,
            ("jump", "the size of a stock split"),
            "Use prices adjusted for splits, or add an Adj Close column.",
        ),
        (&suspects.frozen, ("run", &frozen), "Download the frozen stretches again, or drop them."),
        (flat, ("bar", "in flat runs"), "Delete the bars that only fill in times without trading."),
    ];
    let finding = |(rows, (noun, detail), next): (&[usize], (&str, &str), _)| {
        let (count, first) = (text::counted(rows.len(), noun), bars.row_name(*rows.iter().min()?));
        Some(Finding(format!("{count} {detail} (first: {first})"), next))
    };
    kinds.into_iter().filter_map(finding).collect()
}

fn coverage_findings(
    gaps: &[(i64, i64)],
    missing: Option<f64>,
    zero_volume: Option<f64>,
) -> impl Iterator<Item = Finding> {
    let gaps = gaps.iter().max_by_key(|(from, to)| to.saturating_sub(*from)).map(|&(from, to)| {
        let (count, from, to) =
            (text::counted(gaps.len(), "gap"), text::stamp(from), text::stamp(to));
        Finding(
            format!("{count} of over {GAP_STEPS} bars (longest: {from} to {to})"),
            "Fill the gaps from the data source, or confirm that the market was closed then.",
        )
    });
    let missing = missing.filter(|&share| share >= MISSING_SHARE).map(|share| {
        Finding(
            format!("{} of its bars missing in a market that never closes", text::percent(share)),
            "Download the missing bars.",
        )
    });
    let zero_volume = zero_volume.filter(|&share| share > ZERO_VOLUME_SHARE).map(|share| {
        Finding(
            format!("zero volume on {} of its bars", text::percent(share)),
            "Delete the bars without trades, since no order could have filled on them.",
        )
    });
    [gaps, missing, zero_volume].into_iter().flatten()
}
