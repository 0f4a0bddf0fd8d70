//! The parts of a look-ahead probe that do not depend on how the code is run: where to cut the
//! table, what to put in place of its future, and how to compare the positions that come back.

mod compare;
mod cuts;
mod scenario;
mod surprise;
mod walk;

pub use compare::{Difference, Reported, Seen};
pub use cuts::{Landmarks, QUICK, evenly};
pub use scenario::{Inventor, Scenario, set_bar, volatility};
pub use surprise::Surprise;
pub use walk::random_walk;
