//! A task's target as the other side of its diff and its merge.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::base::{BranchName, RepoPath, Result};
use crate::diff::ObjectId;
use crate::ports::{TargetSetup, Upstream};
use crate::services::Merges;
use crate::task::{Graph, Inherited, Reflogs, Task, TaskRow};

/// What a task's merge depends on, besides its target.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct TaskHead<'a> {
    pub branch: &'a BranchName,
    pub head: &'a ObjectId,
    pub absorbed: &'a [ObjectId],
}

impl<'a> TaskHead<'a> {
    /// `None` unless `tips` has the task's branch.
    pub fn of(row: &'a TaskRow, tips: &'a BTreeMap<BranchName, ObjectId>) -> Option<Self> {
        let (branch, head) = tips.get_key_value(row.branch.as_ref()?)?;
        Some(Self {
            branch,
            head,
            absorbed: &row.absorbed,
        })
    }
}

/// The commits that a target lacks: its tasks', its remote branch's, and those that it once had.
pub(super) struct UnmergedHistory<'a> {
    /// Empty if all but the tasks' heads are the target's tip.
    graph: Graph,
    ids: HashSet<ObjectId>,
    remote_tip: Option<&'a ObjectId>,
    /// With the target's entries only.
    reflogs: Reflogs,
}

impl UnmergedHistory<'_> {
    pub fn has(&self, commit: &ObjectId) -> bool {
        self.ids.contains(commit)
    }
}

/// `target` as the other side for a task that has these commits from it.
pub(super) fn inheriting(
    target: Upstream,
    mut absorbed: Vec<ObjectId>,
    inherited: Inherited,
) -> Upstream {
    absorbed.extend(inherited.unrecorded);
    Upstream {
        absorbed,
        dropped: inherited.dropped,
        incoming: inherited.incoming,
        ..target
    }
}

impl Merges {
    /// The target of `task` at `tip`, as the other side of a diff or merge with `head`.
    pub(crate) fn upstream(
        &self,
        task: &Task,
        tip: &ObjectId,
        head: &ObjectId,
    ) -> Result<Upstream> {
        let branch = task.require_branch()?;
        self.upstream_of((&task.target, tip), (branch, head), task.absorbed())
    }

    pub(crate) fn upstream_of(
        &self,
        (target, tip): (&BranchName, &ObjectId),
        branch: (&BranchName, &ObjectId),
        absorbed: Vec<ObjectId>,
    ) -> Result<Upstream> {
        let setup = self.git.target_setup(target)?;
        let history = self.history_of((target, tip), &setup, branch, absorbed)?;
        self.with_rules(target, history, &setup)
    }

    /// Like [`Self::upstream_of`], without the rules for a merge.
    pub(super) fn history_of(
        &self,
        (target, tip): (&BranchName, &ObjectId),
        setup: &TargetSetup,
        (branch, head): (&BranchName, &ObjectId),
        absorbed: Vec<ObjectId>,
    ) -> Result<Upstream> {
        let remote_tip = setup.remote_tip.as_ref().filter(|remote| *remote != tip);
        let key = (target, tip, branch, head, &absorbed, remote_tip);
        let inherited = self.objects.cached("inherited", key, || {
            let task = TaskHead {
                branch,
                head,
                absorbed: &absorbed,
            };
            let history = self.unmerged_history((target, tip), remote_tip, &[task])?;
            self.inherited(&history, task)
        })?;
        Ok(inheriting(Upstream::at(tip.clone()), absorbed, inherited))
    }

    /// One git process answers for all of `tasks`.
    pub(super) fn unmerged_history<'a>(
        &self,
        (target, tip): (&BranchName, &ObjectId),
        remote_tip: Option<&'a ObjectId>,
        tasks: &[TaskHead<'_>],
    ) -> Result<UnmergedHistory<'a>> {
        let reflogs = Reflogs {
            target: self.git.reflog(target)?,
            branch: Vec::new(),
        };
        let absorbed = tasks.iter().flat_map(|task| task.absorbed);
        let others = absorbed.chain(remote_tip).chain(reflogs.replaced_tips());
        let mut from = Vec::from_iter(others.filter(|id| *id != tip).cloned());
        let mut commits = Vec::new();
        if !from.is_empty() {
            from.extend(tasks.iter().map(|task| task.head.clone()));
            commits = self.git.commits(&from, std::slice::from_ref(tip))?;
        }
        Ok(UnmergedHistory {
            ids: commits.iter().map(|commit| commit.id.clone()).collect(),
            graph: Graph(commits),
            remote_tip,
            reflogs,
        })
    }

    pub(super) fn inherited(
        &self,
        history: &UnmergedHistory<'_>,
        task: TaskHead<'_>,
    ) -> Result<Inherited> {
        let others = task.absorbed.iter().chain(history.remote_tip);
        let mut others = Vec::from_iter(others.chain(history.reflogs.replaced_tips()));
        others.retain(|id| history.has(id));
        if others.is_empty() {
            return Ok(Inherited::default());
        }
        // Other tasks' commits must not affect the answer.
        let wanted = history
            .graph
            .ancestors(others.into_iter().chain([task.head]));
        let commits = history.graph.0.iter().filter(|it| wanted.contains(&it.id));
        let graph = Graph(commits.cloned().collect());
        let reflogs = Reflogs {
            target: history.reflogs.target.clone(),
            branch: self.git.reflog(task.branch)?,
        };
        let (head, absorbed, remote_tip) = (task.head, task.absorbed, history.remote_tip);
        let copies = self.rebased_copies(&graph, head, absorbed)?;
        Ok(Inherited::find(
            &graph, head, absorbed, &copies, remote_tip, &reflogs,
        ))
    }

    /// `target` at `tip` with the rules for a merge into it, and nothing of a task's history.
    pub(crate) fn target_at(&self, target: &BranchName, tip: &ObjectId) -> Result<Upstream> {
        self.with_rules(
            target,
            Upstream::at(tip.clone()),
            &self.git.target_setup(target)?,
        )
    }

    pub(super) fn with_rules(
        &self,
        target: &BranchName,
        history: Upstream,
        setup: &TargetSetup,
    ) -> Result<Upstream> {
        Ok(Upstream {
            rules: Some(setup.rules),
            changelogs: Some(self.configs.changelogs(target, &history.tip)?),
            drivers_from: match setup.has_drivers {
                true => self.branches.top_level_tip(target)?,
                false => None,
            },
            ..history
        })
    }

    /// `git rebase` onto a target that dropped a commit copies that commit, along with the task's.
    fn rebased_copies(
        &self,
        graph: &Graph,
        head: &ObjectId,
        absorbed: &[ObjectId],
    ) -> Result<Vec<ObjectId>> {
        let pairs = graph.copies(head, absorbed);
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let commits = pairs.iter().flatten();
        let steps = Vec::from_iter(commits.map(|it| (it.parents[0].clone(), it.id.clone())));
        let changed = self.git.changed_paths(&steps)?;
        let is_copy = |paths: &[Vec<RepoPath>]| {
            let original = HashSet::<_>::from_iter(&paths[1]);
            paths[0].iter().all(|path| original.contains(path))
        };
        let copies = pairs.iter().zip(changed.chunks_exact(2));
        let copies = copies.take_while(|(_, paths)| is_copy(paths));
        Ok(copies.map(|([copy, _], _)| copy.id.clone()).collect())
    }
}
