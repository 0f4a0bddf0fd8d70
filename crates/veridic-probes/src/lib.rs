//! The parts of a look-ahead probe that do not depend on how the code is run: where to cut the
//! table, what to put in place of its future, and how to compare the positions that come back.

mod calendar;
mod compare;
mod cuts;
mod scenario;
mod surprise;
mod walk;

pub use calendar::{dated_futures, is_timetable};
pub use compare::{Difference, Reported, Seen};
pub use cuts::{Landmarks, QUICK, evenly};
pub use scenario::{Inventor, Scenario, set_bar, volatility};
pub use surprise::{Surprise, rising_columns, with_rises_reversed};
pub use walk::random_walk;
