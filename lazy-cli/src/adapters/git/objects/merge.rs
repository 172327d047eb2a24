//! Merges, which are computed as `git merge` would under the target's attributes, with no checkout.

use std::collections::BTreeMap;
use std::fs;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{
    Git, Merge, ObjectId, PortError, PortResult, PreviewCommit, Upstream,
};

use super::changelogs::TargetIs;
use super::target_tree::TargetTree;
use crate::adapters::git::Repository;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::error::{FileContext, Halt};
use crate::adapters::git::parse::{self, IndexEntry, MergeOutput};
use crate::adapters::git::worktree::index::Edits;

/// A merge, and the sides of each of its conflicts.
type Merged = (Merge, Vec<IndexEntry>);

impl Repository {
    pub(crate) fn bases(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Vec<ObjectId>> {
        let absorbed = self.bearing_on(upstream, head)?;
        // Given several commits, git takes a merge of all but the first.
        let call = self.git("merge-base --all").ids([head, &upstream.tip]);
        let call = call.ids(absorbed).ids(&upstream.incoming);
        let mut bases = parse::ids(&call.optional()?.ok_or_else(|| self.unrelated())?)?;
        // Once `head` has merged the target, an absorbed commit is only the older of two bases.
        bases.sort_by_key(|base| absorbed.contains(base));
        Ok(bases)
    }

    /// The absorbed commits, starting from the newest that `head` contains. An older one would be a
    /// second merge base, and git would then restore, or conflict on, what the target has changed
    /// since.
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

    /// The commit to merge `head` with in place of the tip. The same inputs give the same commit.
    pub(crate) fn stand_in(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<ObjectId> {
        let absorbed = self.bearing_on(upstream, head)?;
        if absorbed.is_empty() {
            return Ok(upstream.tip.clone());
        }
        let parents = std::iter::once(&upstream.tip).chain(absorbed);
        self.fixed_commit(&upstream.tip, parents, "stand-in")
    }

    /// A commit with the tree of `like`, whose id does not depend on who makes it, or when.
    fn fixed_commit<'p>(
        &self,
        like: &ObjectId,
        parents: impl IntoIterator<Item = &'p ObjectId>,
        message: &str,
    ) -> PortResult<ObjectId> {
        let call = self.commit_tree(&format!("{like}^{{tree}}"), parents, message);
        let date = "1000000000 +0000";
        let call =
            crate::adapters::git::worktree::commit::by_lazy(call).env("GIT_AUTHOR_DATE", date);
        call.env("GIT_COMMITTER_DATE", date).id()
    }

    /// The base's parent is the merge, whose parents are the target and the head.
    pub(crate) fn write_preview(&self, preview: PreviewCommit<'_>) -> PortResult<ObjectId> {
        let before = self.fixed_commit(preview.before, [preview.tip], "The target")?;
        let after = self.fixed_commit(preview.after, [&before, preview.head], "The merge")?;
        let base = self.fixed_commit(preview.fork, [&after], "The merge base")?;
        // No task's code starts with `_`.
        let request = format!("update refs/lazy/_previews/{base} {base}\n");
        self.git("update-ref --stdin").input(request).run()?;
        Ok(base)
    }

    /// A real merge base is an ancestor of the head, so it never has the head as a grandparent.
    pub(crate) fn read_preview(
        &self,
        base: &ObjectId,
        head: &ObjectId,
    ) -> PortResult<Option<(ObjectId, ObjectId)>> {
        let call = self.git("cat-file --batch-check=%(objectname)");
        let output = call
            .input(format!("{base}^^2\n{base}^^\n{base}^\n"))
            .run()?;
        Ok(match parse::ids(&output).as_deref() {
            Ok([merged, before, after]) if merged == head => Some((before.clone(), after.clone())),
            _ => None,
        })
    }

    /// Merges `head` into the target.
    pub(crate) fn merge_head(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merged> {
        self.merge_trees(
            upstream,
            [&self.stand_in(upstream, head)?, head],
            TargetIs::Ours,
        )
    }

    /// Merges the target into `head`, which a merge driver is given as "ours".
    pub(crate) fn merge_target(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merged> {
        self.merge_trees(
            upstream,
            [head, &self.stand_in(upstream, head)?],
            TargetIs::Theirs,
        )
    }

    fn merge_trees(
        &self,
        upstream: &Upstream,
        sides: [&ObjectId; 2],
        target_is: TargetIs,
    ) -> PortResult<Merged> {
        let renormalizes = self.user_config()?.get("merge.renormalize").is_some();
        self.with_drivers(upstream, |tree, mut settings| {
            let mut output = self.merge_in(tree, &settings, sides)?;
            // To renormalize, git takes all attributes from the merged `.gitattributes` at the top.
            let at_top = |tree: &ObjectId| self.lookup(tree, &[".gitattributes".into()]);
            if renormalizes && at_top(&output.tree)? != at_top(&upstream.tip)? {
                settings.push("merge.renormalize=false".into());
                output = self.merge_in(tree, &settings, sides)?;
            }
            let outputs = std::slice::from_mut(&mut output);
            let mut merges = self.finish_merges(tree, upstream, outputs, target_is)?;
            Ok((merges.swap_remove(0), output.sides))
        })
    }

    /// The merges of `outputs`, with the changelogs resolved that can be.
    pub(super) fn finish_merges(
        &self,
        tree: &TargetTree<'_>,
        upstream: &Upstream,
        outputs: &mut [MergeOutput],
        target_is: TargetIs,
    ) -> PortResult<Vec<Merge>> {
        let mut changelogs = Vec::new();
        let resolved = |merge, path, content| changelogs.push((merge, path, content));
        self.resolve_changelogs(tree, upstream, outputs, target_is, resolved)?;
        let texts = Vec::from_iter(changelogs.iter().map(|(.., text)| text.as_slice()));
        let blobs = self.hash_texts(&texts)?;
        let mut merges = Vec::from_iter(outputs.iter().map(|output| Merge {
            tree: output.tree.clone(),
            conflicts: output.conflicts(),
            kept_both: Vec::new(),
        }));
        let mut edits = BTreeMap::<usize, Vec<_>>::new();
        for ((merge, path, _), blob) in changelogs.iter().zip(&blobs) {
            merges[*merge].kept_both.push(path.clone());
            edits
                .entry(*merge)
                .or_default()
                .push((path.as_bytes(), blob));
        }
        let (edited, edits): (Vec<_>, Vec<_>) = (edits.into_iter())
            .map(|(at, files)| (at, (outputs[at].tree.clone(), files)))
            .unzip();
        for (at, tree) in edited.into_iter().zip(self.replace_files(&edits)?) {
            merges[at].tree = tree;
        }
        Ok(merges)
    }

    /// Calls `merge` with the target's attributes, and the settings that define the user's drivers.
    ///
    /// A driver may need any file of the target. Most merges call none, so a first pass only notes
    /// whether one would be called, and saves the checkout if not.
    pub(super) fn with_drivers<T>(
        &self,
        upstream: &Upstream,
        merge: impl Fn(&TargetTree<'_>, Vec<String>) -> PortResult<T>,
    ) -> PortResult<T> {
        let config = self.user_config()?;
        let merge_with = |tree: &TargetTree<'_>, command: &dyn Fn(&str) -> String| {
            let drivers = config.named("merge", "driver").into_iter();
            let drivers =
                drivers.map(|(name, its)| format!("merge.{name}.driver={}", command(its)));
            merge(tree, drivers.collect())
        };
        let tree = TargetTree::attributes_of(self, &upstream.tip)?;
        let Some(scripts) = &upstream.drivers_from else {
            return merge_with(&tree, &|_| "git merge-file -q %A %O %B || exit 1".into());
        };
        let merged = merge_with(&tree, &|command| match command {
            "true" | "false" => command.into(),
            _ => ": > ../called".into(),
        })?;
        if !tree.beside.join("called").exists() {
            return Ok(merged);
        }
        let tree = TargetTree::checkout(self, scripts, &upstream.tip)?;
        // A driver must neither read git's requests nor print into its answer.
        merge_with(&tree, &|command| format!("exec >&2 </dev/null; {command}"))
    }

    fn merge_in(
        &self,
        tree: &TargetTree<'_>,
        settings: &[String],
        sides: [&ObjectId; 2],
    ) -> PortResult<MergeOutput> {
        let settings = Vec::from_iter(settings.iter().map(String::as_str));
        let call = tree.git("merge-tree --write-tree -z");
        let output = call.settings(&settings).ids(sides).output()?;
        // Exit status 1 means a bad revision too, but then no tree is printed.
        match (output.status.code(), parse::merge(&output.stdout)) {
            (Some(0), merged) => merged,
            (Some(1), Ok(merged)) if !merged.conflicts().is_empty() => Ok(merged),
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

impl TargetTree<'_> {
    /// Merges the two commits on each line of `pairs`.
    pub fn merge_each(&self, settings: &[String], pairs: &str) -> PortResult<Vec<MergeOutput>> {
        let settings = Vec::from_iter(settings.iter().map(String::as_str));
        let call = self.git("merge-tree --write-tree -z --stdin");
        let call = call
            .settings(&settings)
            .settings(&["core.warnAmbiguousRefs=false"]);
        parse::merges(&call.input(pairs).run()?, pairs.lines().count())
    }
}

impl CheckoutPaths<'_> {
    /// Leaves the checkout as `git merge --no-commit` would.
    pub fn begin_merge(&self, upstream: &Upstream, message: &str) -> Result<Vec<RepoPath>, Halt> {
        self.require_idle(None)?;
        let repository = self.repository;
        let head = self.git("rev-parse --verify HEAD").id()?;
        let (
            Merge {
                tree, conflicts, ..
            },
            sides,
        ) = repository.merge_target(upstream, &head)?;
        self.ready(&head, &tree)?;
        self.switch(&head, &tree)?;

        let mut edits = Edits::new(&tree);
        sides.iter().for_each(|side| edits.set(&side.path, None));
        sides.iter().for_each(|side| edits.set_side(side));
        self.edit_index(&edits)?;
        // Write `MERGE_HEAD` last: if it existed without the merged files, a commit would undo the
        // target's changes.
        let tip = upstream.tip.as_str();
        for (name, text) in [("MERGE_MSG", message), ("MERGE_HEAD", tip)] {
            let path = self.git_dir.join(name);
            fs::write(&path, format!("{}\n", text.trim_end())).context("write", path)?;
        }
        Ok(conflicts)
    }

    /// As `git merge --abort`, which by itself refuses once a merged file has been edited.
    pub fn abort_merge(&self) -> Result<(), Halt> {
        let stage_edits = "update-index --remove --ignore-skip-worktree-entries --again";
        self.with_index_lock(|| self.git(stage_edits))?.success()?;
        self.with_index_lock(|| self.git("merge --abort"))?
            .success()?;
        if self.is_task() {
            // A submodule that is not updated does not count as uncommitted work.
            let _ = self.update_submodules();
        }
        Ok(())
    }
}
