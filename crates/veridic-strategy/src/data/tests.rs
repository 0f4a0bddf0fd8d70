use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use veridic_model::{Bars, Check, Labels, Status, Verdict};
use veridic_table::{Loaded, ReadOptions, read_bytes};

use super::{integrity, quality, survivorship};

const MINUTE: i64 = 60_000_000_000;
const DAY: i64 = 1440 * MINUTE;
/// 1 January 2024, a Monday.
const START: i64 = 19_723 * DAY;

fn weekdays(count: usize) -> Vec<i64> {
    (0..).filter(|day| day % 7 < 5).map(|day| START + day * DAY).take(count).collect()
}

/// A fat-tailed random walk that moves about 1% a bar.
fn walk(time: Vec<i64>, seed: u64) -> Bars {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut price = 100.0;
    let mut bars = Bars { volume: Some(vec![1.0; time.len()]), ..Bars::default() };
    for _ in &time {
        let open = price;
        price *= 1.0 + 0.01 * rng.random_range(-1.0..1.0) / rng.random_range(0.15..1.0);
        bars.open.push(open);
        bars.high.push(f64::max(open, price) * 1.001);
        bars.low.push(f64::min(open, price) * 0.999);
        bars.close.push(price);
    }
    Bars { time: Some(time), ..bars }.with_steps()
}

fn edited(edit: impl Fn(&mut Bars)) -> Bars {
    let mut bars = walk(weekdays(500), 1);
    edit(&mut bars);
    bars
}

fn each_price(bars: &mut Bars, edit: impl Fn(&mut [f64])) {
    [&mut bars.open, &mut bars.high, &mut bars.low, &mut bars.close]
        .into_iter()
        .for_each(|all| edit(all));
}

fn without(mut time: Vec<i64>, rows: std::ops::Range<usize>) -> Vec<i64> {
    time.drain(rows);
    time
}

#[track_caller]
fn assert_says(check: &Check, status: Status, words: &str) {
    assert!(check.status == status && check.summary.contains(words), "{check:?}");
}

#[test]
fn integrity_names_the_line_of_the_first_fault() {
    for (row, status, words) in [
        ("2024-07-02,10,12,9,12.01", Status::Pass, "3 bars"),
        ("2024-07-02,10,12,9,12.02", Status::Fail, "line 3 (2024-07-02): the close 12.02 lies"),
        ("2024-07-02,10,9,12,11", Status::Fail, "line 3 (2024-07-02): the high 9 is below"),
        ("2024-07-02,,12,9,11", Status::Fail, "the open is missing"),
        ("2024-07-02,10,inf,9,11", Status::Fail, "the high is missing or not a finite"),
        ("2024-07-02,10,12,0,11", Status::Fail, "the low is 0"),
        ("2024-07-02,-2,-1,-3,-2", Status::Fail, "adjustment"),
        ("2024-07-01,10,12,9,11", Status::Fail, "repeats that of p.csv line 2"),
        ("2024-07-04,10,12,9,11", Status::Fail, "line 4 (2024-07-03): the timestamp is earlier"),
    ] {
        let file =
            format!("date,open,high,low,close\n2024-07-01,1,1,1,1\n{row}\n2024-07-03,1,1,1,1");
        let options = ReadOptions::default();
        let table = read_bytes("p.csv", file.into_bytes(), &options).unwrap();
        assert_says(&integrity(&Loaded::from_table(table, &options).unwrap()), status, words);
    }
}

#[test]
fn quality_finds_each_planted_defect() {
    let halve = |prices: &mut [f64]| prices[200..].iter_mut().for_each(|price| *price /= 2.0);
    let hourly = || Vec::from_iter((0..2000).map(|hour| START + hour * 60 * MINUTE));
    let one_in_fifty = hourly().chunks(50).flat_map(|hours| hours[1..].to_vec()).collect();
    for (bars, words) in [
        (
            edited(|bars| bars.close[100] *= 2.0),
            "1 price spike undone on the next bar (first: 2024-05-20)",
        ),
        (edited(|bars| each_price(bars, halve)), "1 jump the size of a stock split"),
        (
            edited(|bars| {
                each_price(bars, |all| {
                    let first = all[50];
                    all[50..70].fill(first)
                })
            }),
            "1 run of 20",
        ),
        (
            edited(|bars| {
                let last = bars.close[49];
                each_price(bars, |all| all[50..62].fill(last))
            }),
            "12 bars in flat runs",
        ),
        (edited(|bars| bars.volume.as_mut().unwrap()[..30].fill(0.0)), "zero volume on 6.0%"),
        (edited(|bars| std::mem::swap(&mut bars.open, &mut bars.close)), "open where the next"),
        (walk(without(weekdays(500), 100..110), 1), "1 gap of over 5 bars"),
        (walk(without(hourly(), 125..133), 1), "1 gap of over 5 bars"),
        (walk(without(sessions(), 2010..2020), 1), "1 gap of over 5 bars"),
        (walk(one_in_fifty, 1), "2.0% of its bars missing"),
    ] {
        assert_says(&quality(&bars, None), Status::Warn, words);
    }
}

/// Five-minute bars with a lunch break and a holiday, an hour earlier in the last days.
fn sessions() -> Vec<i64> {
    let day = |(at, day): (usize, i64)| {
        let opening = day + if at < 77 { 570 } else { 510 } * MINUTE;
        (0..24).chain(42..66).map(move |bar| opening + 5 * bar * MINUTE)
    };
    without(weekdays(81), 12..13).into_iter().enumerate().flat_map(day).collect()
}

#[test]
fn closures_and_fat_tails_are_no_defects() {
    let calendars = [
        weekdays(1000),
        without(weekdays(500), 29..35),
        sessions(),
        weekdays(60)
            .into_iter()
            .flat_map(|day| (0..24).map(move |at| day + at * 60 * MINUTE))
            .collect(),
        (0..1000).map(|day| START + day * DAY).collect(),
        (0..240).map(|month| START + month * 3044 / 100 * DAY).collect(),
    ];
    for (seed, time) in (0..120).zip(calendars.iter().cycle()) {
        assert_says(&quality(&walk(time.clone(), seed), None), Status::Pass, "No spikes");
    }
    let no_volume = edited(|bars| bars.volume = Some(vec![0.0; 500]));
    assert_says(&quality(&no_volume, None), Status::Pass, "No spikes");
}

#[test]
fn spikes_fail_only_when_they_supply_most_of_the_profit() {
    let bars = edited(|bars| bars.close[100] *= 2.0);
    let judge = |elsewhere: f64, on_spike: [f64; 2]| {
        let mut profit = vec![elsewhere; 500];
        profit[100..102].copy_from_slice(&on_spike);
        quality(&bars, Some(&profit)).status
    };
    assert_eq!(judge(0.0001, [0.0, 0.5]), Status::Fail);
    assert_eq!(judge(0.002, [0.0, 0.5]), Status::Warn);
    assert_eq!(judge(0.0001, [1.0, -0.5]), Status::Warn, "held through the spike");
    assert_eq!(judge(-0.002, [0.0, 0.5]), Status::Warn, "no profit to supply");
}

#[test]
fn splits_withhold_the_pass_only_when_they_supply_most_of_the_profit() {
    let halve = |prices: &mut [f64]| prices[200..].iter_mut().for_each(|price| *price /= 2.0);
    let bars = edited(|bars| each_price(bars, halve));
    let judge = |elsewhere: f64, on_split: f64| {
        let mut profit = vec![elsewhere; 500];
        profit[200] = on_split;
        Verdict::called_for_by(&quality(&bars, Some(&profit)))
    };
    assert_eq!(judge(0.0001, 0.5), Verdict::NeedsMoreEvidence);
    assert_eq!(judge(0.002, 0.5), Verdict::PassWithWarnings);
    assert_eq!(judge(0.002, -0.5), Verdict::PassWithWarnings, "it lost on the split");
}

#[test]
fn survivorship_needs_a_symbol_that_ends_early() {
    let ending_at = |last: usize| {
        let rows =
            |(step, time)| (0..if step < last { 2 } else { 1 }).map(move |code| (time, code));
        let (time, codes): (Vec<i64>, _) =
            weekdays(100).into_iter().enumerate().flat_map(rows).unzip();
        let symbols = Some(Labels { names: vec!["A".into(), "B".into()], codes });
        survivorship(&Bars { symbols, ..walk(time, 1) }.with_steps()).status
    };
    assert_eq!([100, 99, 1].map(ending_at), [Status::Warn; 3]);
    assert_eq!(ending_at(60), Status::Pass);
    assert_eq!(survivorship(&walk(weekdays(10), 1)).status, Status::Skip);
}
