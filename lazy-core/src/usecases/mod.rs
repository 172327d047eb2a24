//! What a frontend or an embedder can ask for, in groups. A use case gathers facts through the
//! services, asks a rule, and applies the answer.

mod accept;
mod agent;
mod pulls;
mod queue;
mod remote;
mod review;
mod task;
mod team;

pub use accept::{AcceptOptions, Acceptance, Accepts, Checked};
pub use agent::{About, ReviewOptions};
pub use agent::{Agents, Filing, IdleTask, Log, Started, Stopped, TurnOptions};
pub use agent::{ChangeSoFar, FileSoFar};
pub use pulls::{PublishOptions, Published, Pulls};
pub use queue::Queue;
pub use remote::{Remotes, Unpushed};
pub use review::{Approvable, Highlighting, Image, OnShow, PollState, Reviews, SignOffUndo};
pub use task::BranchChoices;
pub use task::{AllTasks, GcOptions, Pruned};
pub use task::{CloseOptions, NewLink, NewTask, OnConflict, Revert, Tasks};
pub use team::{Dashboard, Team};
