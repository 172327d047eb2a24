//! Checking and merging.

#[expect(clippy::module_inception, reason = "each file is named after its verb")]
pub mod accept;
pub mod check;
pub mod ci;
pub mod publish;
pub mod pull;
pub mod queue;
