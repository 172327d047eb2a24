//! A task's target as the other side of its diff and its merge.

use std::collections::HashSet;

use crate::base::{BranchName, RepoPath, Result};
use crate::diff::ObjectId;
use crate::ports::{TargetSetup, Upstream};
use crate::services::Merges;
use crate::task::{Graph, Inherited, Reflogs, Task};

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
        (branch, head): (&BranchName, &ObjectId),
        mut absorbed: Vec<ObjectId>,
    ) -> Result<Upstream> {
        let git = &self.git;
        let setup = git.target_setup(target)?;
        let remote_tip = setup.remote_tip.clone().filter(|remote| remote != tip);
        let key = (target, tip, branch, head, &absorbed, &remote_tip);
        let inherited = self.objects.cached("inherited", key, || {
            let mut reflogs = Reflogs {
                target: git.reflog(target)?,
                branch: Vec::new(),
            };
            let others = absorbed
                .iter()
                .chain(&remote_tip)
                .chain(reflogs.replaced_tips());
            let mut from: Vec<ObjectId> = others.filter(|id| *id != tip).cloned().collect();
            if from.is_empty() {
                return Ok(Inherited::default());
            }
            from.push(head.clone());
            let graph = Graph(git.commits(&from, std::slice::from_ref(tip))?);
            if from[..from.len() - 1].iter().any(|id| graph.has(id)) {
                reflogs.branch = git.reflog(branch)?;
            }
            let copies = self.rebased_copies(&graph, head, &absorbed)?;
            let remote_tip = remote_tip.as_ref();
            Ok(Inherited::find(
                &graph, head, &absorbed, &copies, remote_tip, &reflogs,
            ))
        })?;
        absorbed.extend(inherited.unrecorded);
        Ok(Upstream {
            absorbed,
            dropped: inherited.dropped,
            incoming: inherited.incoming,
            ..self.with_rules(target, tip, &setup)?
        })
    }

    /// `target` at `tip` with the rules for a merge into it, and nothing of a task's history.
    pub(crate) fn target_at(&self, target: &BranchName, tip: &ObjectId) -> Result<Upstream> {
        self.with_rules(target, tip, &self.git.target_setup(target)?)
    }

    fn with_rules(
        &self,
        target: &BranchName,
        tip: &ObjectId,
        setup: &TargetSetup,
    ) -> Result<Upstream> {
        Ok(Upstream {
            rules: Some(setup.rules),
            changelogs: Some(self.configs.changelogs(target, tip)?),
            drivers_from: match setup.has_drivers {
                true => self.branches.top_level_tip(target)?,
                false => None,
            },
            ..Upstream::at(tip.clone())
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
