//! A task: its names, its events, the state that they fold into, and who may change it.

mod actor;
mod artifact;
mod checkout;
mod event;
mod feedback;
mod fold;
mod history;
mod names;
pub(crate) mod people;
mod row;
mod run;
mod state;
mod status;
mod target;
#[cfg(test)]
pub(crate) mod tests;
mod work_version;
mod written;

pub use actor::{Action, Actor, Denied, Person, PersonId, Role, Who};
pub use artifact::{Artifact, ArtifactError, MAX_ARTIFACT_BYTES, Shot};
pub use checkout::{Busy, Dirt, Operation, Stamp};
pub use event::{
    Branch, Brief, End, Event, Filed, Kept, Landed, Outcome, Record, Restoring, Reviewer, Span,
    WayOut,
};
pub use feedback::{
    Anchor, Comment, CommentId, CommentStatus, Decision, Delivery, NewItem, Raised, RaisedId,
    Reply, Ruling,
};
pub use history::{Commit, ReflogEntry};
pub(crate) use history::{Graph, Inherited, Reflogs};
pub use names::{BranchName, InvalidName, TaskCode, Time};
pub use people::{Member, MemberError, Pass, Purpose};
pub use row::TaskRow;
pub use run::{Capture, CheckRecord, Exit, Output, Run, Stream};
pub use state::{Consent, Reason, Task};
pub use status::Status;
pub use target::default_branch;
pub use work_version::WorkVersion;
pub use written::{MAX_TEXT_BYTES, TextError, optional_text, required_text};
