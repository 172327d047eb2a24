//! Walkthroughs.

mod pattern;

pub use pattern::{Pattern, PatternError};
