//! Reading a task, and answering its agent.

pub mod alerts;
pub mod approve;
pub mod ask;
pub mod comment;
pub mod comments;
pub mod dashboard;
pub mod diff;
pub mod raised;
pub mod read;
pub mod regions;
#[expect(clippy::module_inception, reason = "each file is named after its verb")]
pub mod review;
pub mod show;
