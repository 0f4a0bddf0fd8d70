//! What was tried on a data set. The best of many trials looks good by luck, so each is counted.

pub mod import;
pub mod ledger;
pub mod oracle;
mod place;
pub mod registration;
mod stamp;

pub use stamp::Stamp;
