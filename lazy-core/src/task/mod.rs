//! A task: its names, its events, the state that they fold into, and who may change it.

mod actor;
mod artifact;
mod checklist;
mod checkout;
mod consultation;
mod event;
mod feedback;
mod fold;
mod history;
mod private;
mod pull_request;
mod queue;
mod remote;
mod rounds;
mod row;
mod spending;
mod state;
mod status;
mod target;
#[cfg(test)]
pub(crate) mod tests;
mod thread;
mod turn;
mod usage;
mod work_version;
mod written;

pub use actor::{Action, Actor, Denied, Person, PersonId, Role, Who};
pub use artifact::{Artifact, ArtifactError, ImageRef, MAX_ARTIFACT_BYTES};
pub use checklist::{Checklist, ChecklistError, ChecklistItem};
pub use checkout::{Busy, OffBranch, Operation, Stamp, Uncommitted};
pub use consultation::{
    Consultation, ConsultationEnd, ConsultationEvent, ConsultationRequest, Topic,
};
pub use event::{
    Branch, Brief, CommitRange, End, Event, Filed, Kept, Landed, LandingId, Outcome, Override,
    Record, Restoring, Reviewer,
};
pub use feedback::{
    Anchor, Comment, CommentStatus, Decision, Delivery, NewItem, Raised, Reply, Ruling,
};
pub use history::{Commit, ReflogEntry};
pub(crate) use history::{Graph, Inherited, Reflogs};
pub use private::{CommentKind, Severity};
pub use pull_request::{
    Ci, CiState, ForgeComment, Job, PublishedText, PullEvent, PullRequest, PullState, PullSummary,
    TaskPull,
};
pub use queue::{
    InQueue, QueueEvent, QueueMessage, QueueOutcome, QueueRequest, QueueResult, QueueState,
    Requester,
};
pub use remote::{Behind, RemoteBranch};
pub use row::TaskRow;
pub use spending::{Spending, Spent};
pub use state::{Consent, Reason, Task};
pub use status::Status;
pub use target::default_branch;
pub use thread::{Message, MessageId, Revisions, ThreadEvent};
pub(crate) use turn::STOPPED;
pub use turn::{Conversation, Ending, Step, StepRecord, Turn, TurnEvent, TurnReport};
pub use usage::{Metered, Usage};
pub use work_version::WorkVersion;
pub use written::{MAX_TEXT_BYTES, TextError, optional_text, required_text};
