//! The git adapter.

mod environment;

pub use environment::scrub;
