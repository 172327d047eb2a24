//! The JSON that `--json` prints and the MCP tools return.
//!
//! Scripts rely on the names of these fields: add fields, and rename or remove none. Doc comments
//! become the descriptions in `docs/schemas/`, which `cargo xtask gen` writes.

mod accept;
mod artifacts;
mod check;
mod consultations;
mod diff;
mod feedback;
mod members;
mod message;
mod pull_request;
mod regions;
mod report;
mod show;
mod strings;
mod tasks;
mod turns;

pub use accept::{AcceptResult, AcceptResults};
pub use artifacts::{Artifact, ArtifactContent, ArtifactList, artifact, artifacts};
pub use check::{AlertList, Check, CheckError, CheckOutput, CheckOutputs, check, check_output};
pub use consultations::{Consultation, ReviewResult, consultation};
pub use diff::{Diff, diff};
pub use feedback::{CommentList, RaisedList, comments, raised};
pub use members::{MemberList, members};
pub use message::{Failure, Message};
pub use pull_request::{PublishResult, PublishResults};
pub use regions::{RegionList, regions};
pub use show::{Show, show};
pub use tasks::{CreatedTasks, Revert, Task, TaskList, TaskPath, list, revert, task};
pub use turns::{Progress, ProgressList, progress};
