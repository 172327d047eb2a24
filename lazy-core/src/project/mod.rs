//! The use cases. Each gathers facts through the ports, asks a rule, and applies the answer.
//!
//! Only `list`, `show`, `report` and `accept` are promised. The other `impl` blocks are hidden.

mod absent;
mod accept;
mod accept_hooks;
mod accept_options;
mod acceptance;
mod approve;
mod artifact;
mod check;
mod cleanup;
mod close;
mod command;
mod comment;
mod commit;
mod copy;
mod create;
mod dashboard;
mod derived;
mod evaluate;
mod gate_restore;
mod gate_run;
mod gate_worktree;
mod generated;
mod hooks;
mod jump_links;
mod justify;
mod landing;
mod link;
mod list;
mod locks;
mod merge_hooks;
mod merged_by_hand;
mod merging;
mod origins;
mod outline;
mod paint;
mod people;
mod preview;
mod raise;
mod read;
mod records;
mod reopen;
mod repair;
mod report;
mod retarget;
mod running;
mod secrets;
mod settings;
mod show;
mod shown;
mod sign_off;
mod single_flight;
mod start;
mod supervise;
mod sync;
mod target;
mod textconv;
mod unfinished;
mod upstream;
mod watch;
mod withdrawal;
mod worktree;

use std::sync::Arc;

pub use accept_options::AcceptOptions;
pub use acceptance::Acceptance;
pub use approve::Approvable;
pub use check::{CheckError, Checked};
pub use close::{CloseError, Closing};
pub use comment::{CommentError, LineRange};
pub use commit::CommitError;
pub use create::{CreateError, NewTask};
pub use dashboard::{Dashboard, DashboardLock};
pub use link::NewLink;
pub use outline::PollState;
pub use paint::{Detail, ReadMarks};
pub use people::SignedIn;
pub use raise::{RaiseError, Verb};
pub use records::TaskError;
pub use report::{Filing, ReportError};
pub use running::{Log, Stopped};
pub use settings::Settings;
pub use sign_off::OnShow;
pub use start::{StartError, Started};
pub use sync::{SyncError, Synced, Syncing};
pub use watch::{Progress, Watch};
pub use worktree::WorktreeError;

use crate::ports::{
    Agents, Cache, Converters, Git, Hooks, Host, Landing, People, Process, Store, Syntax, Worktrees,
};

/// The adapters that a project works through.
#[derive(Clone)]
pub struct Ports {
    pub git: Arc<dyn Git>,
    pub converters: Arc<dyn Converters>,
    pub worktrees: Arc<dyn Worktrees>,
    pub landing: Arc<dyn Landing>,
    pub hooks: Arc<dyn Hooks>,
    pub store: Arc<dyn Store>,
    pub people: Arc<dyn People>,
    pub cache: Arc<dyn Cache>,
    pub process: Arc<dyn Process>,
    pub agents: Arc<dyn Agents>,
    pub syntax: Arc<dyn Syntax>,
    pub host: Arc<dyn Host>,
}

/// A repository and its tasks. `lazy_cli::open` makes one.
///
/// It is cheap to clone, and safe to share between threads. Every method blocks, so call it from
/// async code through `spawn_blocking`.
///
/// ```
/// # fn example(project: lazy_core::Project) -> lazy_core::Result<()> {
/// for task in project.list()? {
///     let details = project.show(&lazy_core::Actor::Owner, task.code())?;
///     println!("{} changes {} files", task.code(), details.files().len());
/// }
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Project {
    ports: Arc<Ports>,
    single_flight: Arc<single_flight::SingleFlight>,
}

#[doc(hidden)]
impl Project {
    pub fn new(ports: Ports) -> Self {
        Self {
            ports: Arc::new(ports),
            single_flight: Arc::default(),
        }
    }

    /// Runs two jobs side by side. `a` starts at once, on this thread, so it should be the longer.
    fn both<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let (mut a, mut b, mut first, mut second) = (Some(a), Some(b), None, None);
        self.ports
            .host
            .together(&mut [&mut || first = a.take().map(|job| job()), &mut || {
                second = b.take().map(|job| job())
            }]);
        first.zip(second).expect("the host runs every job")
    }
}

impl std::fmt::Debug for Project {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Project").finish_non_exhaustive()
    }
}
