//! A task: its names, its events, the state that they fold into, and who may change it.

mod actor;
mod artifact;
mod checkout;
mod event;
mod feedback;
mod names;
pub(crate) mod people;
mod row;
mod run;
mod state;
mod target;
#[cfg(test)]
pub(crate) mod tests;

pub use actor::{Action, Actor, Denied, Person, PersonId, Role, Who};
pub use artifact::{Artifact, ArtifactError, MAX_ARTIFACT_BYTES, Shot};
pub use checkout::{Busy, Dirt, Operation, Stamp};
pub use event::{
    Branch, Brief, End, Event, Filed, Kept, Landed, Outcome, Record, Reviewer, Span, WayOut,
};
pub use feedback::{
    Anchor, Comment, CommentId, CommentStatus, Decision, Delivery, MAX_TEXT_BYTES, NewItem, Raised,
    RaisedId, Reply, Ruling, TextError, required_text,
};
pub use names::{BranchName, InvalidName, TaskCode, Time};
pub use people::{Member, MemberError, Pass, Purpose};
pub use row::TaskRow;
pub use run::{Capture, CheckRecord, Exit, Output, Run, Stream};
pub use state::{Consent, Reason, Status, Task};
pub use target::default_branch;
