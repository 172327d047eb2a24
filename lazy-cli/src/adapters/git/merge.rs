//! Merges, which are all computed from the git directory, where no checkout's attributes apply.

use std::fs;

use lazy_core::internal::diff::{ObjectId, RepoPath};
use lazy_core::internal::ports::{Git, Merge, PortError, PortResult, Upstream};

use super::error::{FileContext, Halt};
use super::index::Edits;
use super::parse::{self, IndexEntry};
use super::{Repository, site::Site};

/// Git's defaults, where another value would turn a conflict into a silent guess or bring in the
/// attributes of a branch.
const SETTINGS: &[&str] = &[
    "attr.tree=",
    "merge.default=text",
    "merge.directoryRenames=conflict",
    "merge.renames=true",
    "merge.renormalize=false",
];

impl Repository {
    pub(super) fn fork_point(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<ObjectId> {
        let absorbed = self.bearing_on(upstream, head)?;
        // Given several commits, git takes a merge of all but the first.
        let call = self.git("merge-base --all").ids([head, &upstream.tip]);
        let bases = call.ids(absorbed).optional()?.unwrap_or_default();
        // Once `head` has merged the target, an absorbed commit is only the older of two bases.
        let bases = parse::ids(&bases)?.into_iter();
        let base = bases.min_by_key(|base| absorbed.contains(base));
        base.ok_or_else(|| self.unrelated())
    }

    /// The absorbed commits from the newest that `head` has. An older one would be a second base,
    /// and git would then bring back or conflict on what the target has changed since.
    fn bearing_on<'u>(
        &self,
        upstream: &'u Upstream,
        head: &ObjectId,
    ) -> PortResult<&'u [ObjectId]> {
        let absorbed = &upstream.absorbed;
        for at in (1..absorbed.len()).rev() {
            if self.is_ancestor(&absorbed[at], head)? {
                return Ok(&absorbed[at..]);
            }
        }
        Ok(absorbed)
    }

    /// The commit to merge `head` with in place of the tip. The same two give the same commit.
    pub(super) fn stand_in(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<ObjectId> {
        let absorbed = self.bearing_on(upstream, head)?;
        if absorbed.is_empty() {
            return Ok(upstream.tip.clone());
        }
        let parents = std::iter::once(&upstream.tip).chain(absorbed);
        let call = self.commit_tree(&format!("{}^{{tree}}", upstream.tip), parents, "stand-in");
        let date = "1000000000 +0000";
        let call = super::commit::by_lazy(call).env("GIT_AUTHOR_DATE", date);
        call.env("GIT_COMMITTER_DATE", date).id()
    }

    /// The merge, and the sides of each conflict.
    pub(super) fn merge_trees(
        &self,
        ours: &ObjectId,
        theirs: &ObjectId,
    ) -> PortResult<(Merge, Vec<IndexEntry>)> {
        let call = self.git("merge-tree --write-tree -z");
        let output = call.settings(SETTINGS).ids([ours, theirs]).output()?;
        // Exit status 1 stands for a bad revision too, but then no tree is printed.
        match (output.status.code(), parse::merge(&output.stdout)) {
            (Some(0), merged) => merged,
            (Some(1), Ok(merged)) if !merged.0.conflicts.is_empty() => Ok(merged),
            _ if output.stderr.contains("unrelated histories") => Err(self.unrelated()),
            _ => Err(output.error()),
        }
    }

    fn unrelated(&self) -> PortError {
        let next_step = if self.common_dir.join("shallow").exists() {
            "This clone is shallow: deepen it with `git fetch --unshallow`."
        } else {
            "Rebase the branch onto its target, or give the task another target."
        };
        let message = format!("The branch and its target have no commit in common. {next_step}");
        PortError::new("unrelated-histories", message)
    }
}

impl Site<'_> {
    /// Leaves the checkout as `git merge --no-commit` would.
    pub fn begin_merge(&self, upstream: &Upstream, message: &str) -> Result<Vec<RepoPath>, Halt> {
        self.require_idle(None)?;
        let repository = self.repository;
        let head = self.git("rev-parse --verify HEAD").id()?;
        let theirs = repository.stand_in(upstream, &head)?;
        let (Merge { tree, conflicts }, sides) = repository.merge_trees(&head, &theirs)?;
        self.ready(&head, &tree)?;
        self.switch(&head, &tree)?;

        let mut edits = Edits::new(&tree);
        sides.iter().for_each(|side| edits.set(&side.path, None));
        sides.iter().for_each(|side| edits.set_side(side));
        self.edit_index(&edits)?;
        // `MERGE_HEAD` comes last: with it and without the files, a commit would undo the target.
        let tip = upstream.tip.as_str();
        for (name, text) in [("MERGE_MSG", message), ("MERGE_HEAD", tip)] {
            let path = self.git_dir.join(name);
            fs::write(&path, format!("{}\n", text.trim_end())).context("write", path)?;
        }
        Ok(conflicts)
    }
}
