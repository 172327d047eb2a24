//! Reading a task, and answering its agent.

mod approve;
mod comment;
mod diff;
mod dismiss;
mod folds;
mod image;
mod jump_links;
mod outline;
mod paint;
mod raised;
mod read;
mod rounds;
mod show;
mod shown;
mod sign_off;
mod suggested;
mod suggestion;
mod thread;
mod undo;

use std::sync::Arc;

use crate::base::Result;
use crate::ports::{Git, Host, Store, Syntax, Worktrees};
use crate::services::{
    Access, Branches, Changes, Evaluator, Folding, Forecast, GitHooks, Lander, Locks, Objects,
    ReadMarks, TaskLog, Transfers, Turns,
};
use crate::task::Actor;
use crate::usecases::Tasks;
use crate::view::{Outline, PlacedComment, Reading};

pub use approve::Approvable;
pub use image::Image;
pub use outline::PollState;
pub use paint::Highlighting;
pub use sign_off::OnShow;
pub use undo::SignOffUndo;

/// Reads a task's change, and records the reviewer's feedback.
/// [`Project::reviews`](crate::Project::reviews) returns it.
pub struct Reviews {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) syntax: Arc<dyn Syntax>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) folding: Arc<Folding>,
    pub(crate) forecast: Arc<Forecast>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) evaluator: Arc<Evaluator>,
    pub(crate) git_hooks: Arc<GitHooks>,
    pub(crate) transfers: Arc<Transfers>,
    pub(crate) lander: Arc<Lander>,
    pub(crate) turns: Arc<Turns>,
    pub(crate) access: Arc<Access>,
    pub(crate) tasks: Arc<Tasks>,
}

#[doc(hidden)]
impl Reviews {
    /// The task's comments, each at the current position of its lines.
    pub fn place_comments(&self, outline: &Outline) -> Result<Vec<PlacedComment>> {
        self.changes.place_comments(outline)
    }

    /// The counts of a change, and what `actor` has read of it.
    pub fn reading(&self, actor: &Actor, outline: &Outline) -> Result<Reading> {
        self.changes.reading(actor, outline)
    }

    pub fn read_marks(&self, actor: &Actor, outline: &Outline) -> Result<ReadMarks> {
        self.changes.read_marks(actor, outline)
    }
}
