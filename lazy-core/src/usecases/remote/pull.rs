//! Fetching the targets, fast-forwarding them, and accepting the tasks that have landed elsewhere.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Remotes;
use crate::base::{BranchName, Result, text};
use crate::ports::{Advanced, PortError, Rows, ScanMode};
use crate::services::Watch;
use crate::task::{Action, Actor, PullState, RemoteBranch, Who};
use crate::usecases::accept::stale_submodules_note;
use crate::view::json::Message;
use crate::view::{Pulled, PulledTarget};

/// A dashboard's pulls are at least this far apart for each pull request. Reading one takes about
/// eight requests, so they use under a third of the 5,000 an hour that GitHub allows.
const PER_PULL_REQUEST: Duration = Duration::from_secs(20);

impl Remotes {
    /// Fetches the default branch and the open tasks' targets, and fast-forwards each along with its
    /// checkout. A task whose work has landed on its target becomes accepted.
    ///
    /// A target that cannot be fetched or moved is one of the [problems](Pulled::problems), and does
    /// not stop the others. Only a person can pull.
    pub fn pull(&self, actor: &Actor, watch: &Watch) -> Result<Pulled> {
        actor.may(Action::Decide, None)?;
        self.pull_as(&self.access.who(actor)?, &watch.clone().attended_by(actor))
    }

    /// Like [`Self::pull`], when nobody asked for it or can answer a prompt.
    #[doc(hidden)]
    pub fn pull_unattended(&self, watch: &Watch) -> Result<Pulled> {
        self.pull_as(&Who::Lazy, &watch.clone().unattended())
    }

    /// How long a dashboard waits between two pulls. `None` if it is not to pull.
    #[doc(hidden)]
    pub fn pull_interval(&self) -> Result<Option<Duration>> {
        let rows = self.store.rows(Rows::Open)?;
        let pulls = rows.iter().filter(|row| row.pull_request.is_some()).count();
        let interval = self.configs.settings(None)?.require()?.pull_interval();
        Ok(interval.map(|it| it.max(PER_PULL_REQUEST * pulls as u32)))
    }

    /// Whether there is anything to pull from.
    #[doc(hidden)]
    pub fn exist(&self) -> Result<bool> {
        self.transfers.has_remote()
    }

    fn pull_as(&self, by: &Who, watch: &Watch) -> Result<Pulled> {
        let mut pulled = Pulled::default();
        if !self.exist()? {
            return Ok(pulled);
        }
        self.store.require_writable()?;
        // The forge is asked first, so that the fetch brings each merge that it reports.
        pulled.pull_requests = self.pull_requests.bring_all(watch)?;
        for (target, upstream) in self.targets()? {
            let moved = self.pull_target(&target, &upstream, &mut pulled.notes, watch);
            watch.proceed()?;
            pulled.targets.push(PulledTarget {
                target,
                upstream: upstream.to_string(),
                commits: *moved.as_ref().unwrap_or(&0),
                problem: (moved.err()).map(|error| Message::new(error.code(), &error)),
            });
        }
        for landing in self.transfers.unfinished()? {
            if !pulled
                .targets
                .iter()
                .any(|it| it.upstream == landing.to.to_string())
            {
                let settled = self.transfers.fetch_and_settle(&landing.to, watch);
                (pulled.notes)
                    .extend(settled.map_or_else(|error| vec![error.to_string()], |it| it.1));
            }
        }
        for row in self.store.rows(Rows::Open)? {
            let is_pulled = |it: &PulledTarget| it.target == row.target && it.problem.is_none();
            let is_merged = (row.pull_request).is_some_and(|it| it.state == PullState::Merged);
            if !is_merged && !pulled.targets.iter().any(is_pulled) {
                continue;
            }
            watch.proceed()?;
            // A command that holds the task looks at its target itself.
            let Some(_lock) = self.access.try_lock_task(&row.code)? else {
                continue;
            };
            match self.accepts.record_if_landed(&row.code, by) {
                Ok(found) => pulled.tasks.extend(found),
                Err(error) => pulled.notes.push(format!(
                    "lazy could not tell whether task {} has landed. {error}",
                    row.code
                )),
            }
        }
        for row in self.store.rows(Rows::NeedingCleanup)? {
            if !row.status.is_open()
                && let Some(_lock) = self.access.try_lock_task(&row.code)?
            {
                (pulled.notes).extend(self.cleanup.clean_up(&row.code, ScanMode::Exact));
            }
        }
        Ok(pulled)
    }

    fn targets(&self) -> Result<Vec<(BranchName, RemoteBranch)>> {
        let rows = self.store.rows(Rows::Open)?.into_iter();
        let top_level = rows.filter(|row| row.parent.is_none());
        let mut names = BTreeSet::from_iter(top_level.map(|row| row.target));
        names.extend(self.branches.default_branch(&self.worktrees.list()?).ok());
        names.extend(self.transfers.unfinished()?.into_iter().map(|it| it.target));
        // A task's branch follows its pull request, and is no target to fast-forward.
        for row in self.store.rows(Rows::Open)? {
            names.retain(|name| Some(name) != row.branch.as_ref());
        }
        let mut targets = Vec::new();
        for name in names {
            targets.extend(self.transfers.upstream(&name)?.map(|it| (name, it)));
        }
        Ok(targets)
    }

    /// Returns by how many commits the target has moved.
    fn pull_target(
        &self,
        target: &BranchName,
        upstream: &RemoteBranch,
        notes: &mut Vec<String>,
        watch: &Watch,
    ) -> Result<usize> {
        let left = |code, message: String| Err(PortError::new(code, message).into());
        let (remote, settled) = self.transfers.fetch_and_settle(upstream, watch)?;
        notes.extend(settled);
        let Some(remote) = remote else {
            let RemoteBranch { remote, branch } = upstream;
            let message = format!(
                "`{remote}` has no branch `{branch}`, which `{target}` tracks. Push it, or choose another with `git branch --set-upstream-to`."
            );
            return left("upstream-missing", message);
        };
        let lock = self.lander.lock(watch)?;
        let local = self.branches.require_tip(target)?;
        let behind = match self.transfers.compare(&local, &remote)? {
            (0, _) => return Ok(0),
            (behind, 0) => behind,
            (behind, ahead) => {
                let message = format!(
                    "`{target}` has diverged from `{upstream}`, and was left as it is: it is {} behind and {ahead} ahead. Rebase or merge it with git.",
                    text::count(behind, "commit")
                );
                return left("diverged", message);
            }
        };
        let advanced = self
            .transfers
            .fast_forward(&lock, target, &local, &remote)?;
        drop(lock);
        notes.extend(stale_submodules_note(&advanced));
        let (cause, advice) = match advanced {
            Advanced::Landed { .. } => {
                notes.extend(self.transfers.after_fast_forward(target, &local, watch));
                return Ok(behind);
            }
            Advanced::Busy(busy) => busy.explain(target),
            Advanced::BranchMoved | Advanced::VerifyFailed => {
                (format!("`{target}` moved during the pull."), "Try again.")
            }
        };
        left("target-busy", format!("{cause}\n\n{advice}"))
    }
}
