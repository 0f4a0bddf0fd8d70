//! Verifies any number that a project claims: runs it, binds the claim to raw values, recomputes
//! the number and checks that it means what the claim says.

mod bind;
mod cache;
mod candidate;
pub mod capture;
mod case;
mod compare;
pub mod contract;
mod cross_engine;
pub mod defined;
mod details;
mod discover;
mod draft;
mod evidence;
mod exhibit;
mod explain;
pub mod gate;
mod judge;
mod literal;
pub mod lookahead;
pub mod passage;
mod question;
mod record;
mod request;
pub mod run;
mod scale;
mod scramble;
mod scrutiny;
pub mod text;
pub mod validity;
mod verify;

pub use bind::{Fit, fitting_metrics};
pub use cache::{Verified, verify_cached};
pub use candidate::{About, Candidate, Data, Fold, Origin, Rows};
pub use draft::{Desk, draft, draft_with};
pub use exhibit::{Exhibit, Head};
pub use record::Recorded;
pub use request::Request;
pub use verify::verify;
