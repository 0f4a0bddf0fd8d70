//! What the dates alone tell: a future that has nothing else, and positions that need nothing else.

use std::collections::BTreeMap;

use veridic_model::Bars;
use veridic_model::text::civil_time;

use crate::scenario::table_of;
use crate::surprise::{DAY, WEEK};

/// A timetable changes a symbol's position at most this often in its cycle.
const MOST_CHANGES: usize = 12;
/// With fewer rows to each of its slots, it could be a table of this very sample.
const FEWEST_CYCLES: usize = 3;

/// Two futures with the real dates from after `cut` until step `until`, and the cut's symbols. One
/// repeats the cut's values and the other the table's first, so neither holds a later value.
pub fn dated_futures(bars: &Bars, cut: usize, until: usize) -> [Bars; 2] {
    let rows = || (cut + 1..until).flat_map(|step| bars.rows_of(cut).map(move |row| (step, row)));
    let time = rows().map(|it| bars.time_of(it.0)).collect();
    let held = Bars { time, ..table_of(bars, rows().map(|it| it.1)) };
    let (time, symbols) = (held.time.clone(), held.symbols.clone());
    [held, Bars { time, symbols, ..table_of(bars, rows().map(|_| 0)) }]
}

/// Whether the positions are the same each day, week, month or year, and change only a few times
/// within it. That leaves them no room to store the future.
pub fn is_timetable(bars: &Bars, positions: &[f64]) -> bool {
    let times = Vec::from_iter((0..bars.steps()).filter_map(|step| bars.time_of(step)));
    let days = times.chunk_by(|a, b| a.div_euclid(DAY) == b.div_euclid(DAY));
    // Daylight saving moves a session's hours in UTC, but not the order of its bars.
    let places = Vec::from_iter(days.flat_map(|day| 0..day.len() as i64));
    let date = |step: usize| civil_time(times[step]);
    let in_day = |step: usize| times[step].rem_euclid(DAY);
    let in_month = |step: usize| i64::from(date(step).day()) * DAY + in_day(step);
    let slots: [&dyn Fn(usize) -> i64; 5] =
        [&in_day, &|step| places[step], &|step| times[step].rem_euclid(WEEK), &in_month, &|step| {
            i64::from(date(step).month()) * 32 * DAY + in_month(step)
        }];
    !times.is_empty() && slots.iter().any(|slot| repeats(bars, positions, slot))
}

fn repeats(bars: &Bars, positions: &[f64], slot_of: &dyn Fn(usize) -> i64) -> bool {
    let mut cycles = vec![BTreeMap::new(); bars.symbol_count()];
    let agrees = (0..bars.steps()).all(|step| {
        let slot = slot_of(step);
        bars.rows_of(step).all(|row| {
            *cycles[bars.symbol_of(row)].entry(slot).or_insert(positions[row]) == positions[row]
        })
    });
    let changes = |cycle: &BTreeMap<i64, f64>| {
        cycle.values().zip(cycle.values().skip(1)).filter(|(a, b)| a != b).count()
    };
    agrees
        && FEWEST_CYCLES * cycles.iter().map(BTreeMap::len).sum::<usize>() <= bars.rows()
        && cycles.iter().all(|cycle| changes(cycle) <= MOST_CHANGES)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hourly(days: i64) -> Bars {
        let time = Some((0..24 * days).map(|hour| hour * DAY / 24).collect());
        let [open, high, low, close] =
            [(); 4].map(|()| (0..24 * days).map(|it| it as f64).collect());
        Bars { time, open, high, low, close, ..Bars::default() }.with_steps()
    }

    #[test]
    fn a_timetable_is_short_and_repeats() {
        let check = |days: i64, held: fn(i64) -> bool| {
            let positions = Vec::from_iter((0..24 * days).map(|it| f64::from(u8::from(held(it)))));
            is_timetable(&hourly(days), &positions)
        };
        assert!(check(5, |hour| hour % 24 == 15));
        assert!(check(30, |hour| hour / 24 % 7 == 3));
        assert!(!check(2, |hour| hour % 24 == 15));
        assert!(!check(5, |hour| hour % 2 == 0));
        assert!(!check(5, |hour| hour / 24 == 3));
    }

    #[test]
    fn a_dated_future_has_no_later_value() {
        let bars = hourly(1);
        let [held, first] = dated_futures(&bars, 5, 8);
        assert_eq!((held.close, first.close), (vec![5.0; 2], vec![0.0; 2]));
        assert_eq!(first.time.unwrap(), bars.time.unwrap()[6..8]);
    }
}
