//! Positions and prices to fills and equity.
//!
//! One [`Engine`] serves signs and weights, one instrument and universes, and fills that
//! were made elsewhere. A run tells a
//! [`Journal`] what happens, so each caller pays only for what it keeps.

mod account;
mod blotter;
mod calendar;
mod engine;
mod execution;
mod journal;
mod stops;
mod summary;
pub mod sweep;

pub use blotter::{Blotter, GivenFill, Moment};
pub use calendar::{Assumption, Calendar};
pub use engine::{Costs, Engine};
pub use execution::{Execution, PositionKind, SideMode, SignalTiming, SymbolCosts};
pub use journal::{Fill, Journal, Step, Trade};
pub use summary::Summary;
