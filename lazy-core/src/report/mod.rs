//! An agent's report: its shape, what makes one valid, its images and its Markdown.
//!
//! The groups of a report's presentation are validated in `walkthrough`.

mod image;
pub mod markdown;
mod section;
mod shape;
#[cfg(test)]
mod tests;
mod validate;

pub use image::{ImageKind, RasterFormat, screenshot_problem};
pub use section::{
    NO_BEHAVIOR_CHANGE, Section, SectionKind, UnknownSectionKind, declares_no_behavior_change,
    reading_order,
};
pub use shape::{Presentation, Report, Screenshot};
pub use validate::{MAX_SCREENSHOTS, validate};
