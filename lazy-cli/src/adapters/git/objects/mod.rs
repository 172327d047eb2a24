//! The `Git` port: refs, commits and trees.

mod blobs;
mod changelogs;
mod commit_diffs;
mod history;
mod lfs;
mod merge;
mod merge_heads;
mod merge_pairs;
mod ref_files;
mod replace_files;
mod target_tree;
mod write_tree;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use lazy_core::internal::adapter::{
    Authorship, Blob, Change, Commit, CommitDiff, Digest, Entry, FileVisitor, Git, HeadMerge,
    LfsPointer, Merge, MergedHead, NewCommit, ObjectId, PortError, PortResult, PreviewCommit,
    ReflogEntry, Renames, TargetSetup, Upstream, text,
};
use lazy_core::{BranchName, RepoPath, TaskCode};

use self::target_tree::TargetTree;
use super::command::Call;
use super::error::GIT_FAILED;
use super::{Repository, disk, installation, parse};

/// With more than this many names, listing everything is faster than matching each, and fits a
/// command line.
const MOST_ARGUMENTS: usize = 64;

impl Git for Repository {
    fn tips(&self, branches: &[&BranchName]) -> PortResult<BTreeMap<BranchName, ObjectId>> {
        if let Some(tips) = ref_files::tips(&self.common_dir, branches) {
            return Ok(tips);
        }
        let mut tips = match branches.len() {
            0 => BTreeMap::new(),
            1..=MOST_ARGUMENTS => self.heads(branches.iter().map(|branch| branch.to_ref()))?,
            _ => self.heads(["refs/heads".into()])?,
        };
        let wanted: BTreeSet<_> = branches.iter().copied().collect();
        tips.retain(|branch, _| wanted.contains(branch));
        Ok(tips)
    }

    fn branches(&self) -> PortResult<Vec<BranchName>> {
        Ok(self.heads(["refs/heads".into()])?.into_keys().collect())
    }

    fn default_branch_hints(&self) -> PortResult<Vec<BranchName>> {
        let call = self.git("for-each-ref --format=%(refname)%20%(symref) refs/remotes/*/HEAD");
        let output = call.run()?;
        let mut heads: Vec<[&str; 2]> =
            (parse::records(&output, b'\n')?.filter_map(parse::words)).collect();
        heads.sort_by_key(|[head, _]| *head != "refs/remotes/origin/HEAD");
        let named = (heads.iter())
            .filter_map(|[head, target]| target.strip_prefix(head.strip_suffix("HEAD")?));
        let config = self.user_config()?;
        let names = named.chain(config.get("init.defaultbranch"));
        Ok(names.filter_map(|name| name.parse().ok()).collect())
    }

    fn create_branch(&self, branch: &BranchName, at: &ObjectId) -> PortResult<()> {
        let call = self.git("update-ref --create-reflog --stdin -m");
        let request = format!("create {} {at}\n", branch.to_ref());
        call.arg("lazy: created").input(request).run().map(drop)
    }

    fn delete_branch(&self, branch: &BranchName, tip: &ObjectId) -> PortResult<bool> {
        // `update-ref` would silently delete a branch that is checked out.
        if !self.holders(branch)?.is_empty() {
            return Ok(false);
        }
        let call = self.git("update-ref --no-deref -d").arg(branch.to_ref());
        let Err(error) = call.ids([tip]).run() else {
            return Ok(true);
        };
        match self.tip(branch)? {
            Some(now) if now == *tip => Err(error),
            now => Ok(now.is_none()),
        }
    }

    fn keep(&self, task: &TaskCode, objects: &[&ObjectId]) -> PortResult<()> {
        let name = |id| format!("refs/lazy/{task}/{id}");
        let mut objects: BTreeSet<&ObjectId> = objects.iter().copied().collect();
        objects.retain(|&id| !ref_files::is_loose_at(&self.common_dir, &name(id), id));
        if objects.is_empty() {
            return Ok(());
        }
        let update = |id| format!("update {} {id}\n", name(id));
        let requests: String = objects.into_iter().map(update).collect();
        let call = self.git("update-ref --stdin");
        call.input(requests).run().map(drop)
    }

    fn messages(
        &self,
        head: &ObjectId,
        except: &[ObjectId],
    ) -> PortResult<Vec<(ObjectId, String)>> {
        self.list_messages(head, except)
    }

    fn authorship(&self, head: &ObjectId, except: &[ObjectId]) -> PortResult<Vec<Authorship>> {
        self.list_authorship(head, except)
    }

    fn user_name(&self) -> PortResult<Option<String>> {
        if let Some(name) = self.environment.get("GIT_AUTHOR_NAME") {
            return Ok(Some(name));
        }
        let name = self.git("config user.name").optional()?;
        Ok((name.as_deref().map(parse::line)).filter(|name| !name.is_empty()))
    }

    fn require_identity(&self) -> PortResult<()> {
        installation::require_identity(|words| self.git(words))
    }

    fn tree_of(&self, commit: &ObjectId) -> PortResult<ObjectId> {
        let call = self.git("rev-parse --verify");
        call.arg(format!("{commit}^{{tree}}")).id()
    }

    fn resolve(&self, revision: &str) -> PortResult<Option<ObjectId>> {
        if revision.contains('\0') {
            return Ok(None);
        }
        let call = self.git("rev-parse --verify --quiet --end-of-options");
        // For some revisions that name nothing, git fails despite `--quiet`.
        let output = call.arg(format!("{revision}^{{commit}}")).output()?;
        Ok(ObjectId::parse(&parse::line(&output.stdout)).filter(|_| output.status.success()))
    }

    fn subject(&self, commit: &ObjectId) -> PortResult<String> {
        let call = self.git("rev-list -1 --first-parent --no-merges --no-commit-header --format=%B --encoding=UTF-8");
        let message = call.ids([commit]).run()?;
        Ok(text::first_line(&text::from_bytes(&message)).into())
    }

    fn blob(&self, id: &ObjectId) -> PortResult<Vec<u8>> {
        self.git("cat-file blob").ids([id]).run()
    }

    fn lfs_object(&self, pointer: &LfsPointer) -> PortResult<Option<Vec<u8>>> {
        lfs::read(self, pointer)
    }

    fn is_ancestor(&self, ancestor: &ObjectId, of: &ObjectId) -> PortResult<bool> {
        let call = self.git("merge-base --is-ancestor").ids([ancestor, of]);
        Ok(call.optional()?.is_some())
    }

    fn commits(&self, from: &[ObjectId], except: &[ObjectId]) -> PortResult<Vec<Commit>> {
        self.list_commits(from, except)
    }

    fn reflog(&self, branch: &BranchName) -> PortResult<Vec<ReflogEntry>> {
        self.read_reflog(branch)
    }

    fn target_setup(&self, target: &BranchName) -> PortResult<TargetSetup> {
        self.setup_of(target)
    }

    fn merge_bases(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Vec<ObjectId>> {
        self.bases(upstream, head)
    }

    fn merge(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merge> {
        Ok(self.merge_head(upstream, head)?.0)
    }

    fn merge_into(&self, upstream: &Upstream, head: &ObjectId) -> PortResult<Merge> {
        Ok(self.merge_target(upstream, head)?.0)
    }

    fn merge_heads(
        &self,
        upstream: &Upstream,
        heads: &[&ObjectId],
    ) -> PortResult<Vec<Option<HeadMerge>>> {
        self.merge_each_head(upstream, heads)
    }

    fn merge_pairs(
        &self,
        upstream: &Upstream,
        pairs: &[[MergedHead<'_>; 2]],
    ) -> PortResult<Vec<Vec<RepoPath>>> {
        self.conflicts_of_pairs(upstream, pairs)
    }

    fn with_merge_attribute(
        &self,
        tip: &ObjectId,
        paths: &[&RepoPath],
    ) -> PortResult<BTreeSet<RepoPath>> {
        if paths.is_empty() {
            return Ok(BTreeSet::new());
        }
        TargetTree::attributes_of(self, tip)?.with_merge_attribute(paths)
    }

    fn generated(&self, tip: &ObjectId, paths: &[&RepoPath]) -> PortResult<BTreeSet<RepoPath>> {
        self.marked_generated(tip, paths)
    }

    fn attributes_digest(&self, tip: &ObjectId) -> PortResult<Digest> {
        let mut files = self.attributes(tip)?;
        files.sort();
        let parts = files
            .iter()
            .flat_map(|(path, text)| [path.as_bytes(), text]);
        Ok(Digest::of_parts(parts))
    }

    fn has_tree(&self, tree: &ObjectId, beside: &[&ObjectId]) -> PortResult<bool> {
        let known = beside.iter().map(|commit| format!("^{commit}^{{tree}}"));
        let call = self.git("rev-list --objects --quiet --missing=allow-promisor");
        // Given a plain id that is missing, git may ignore it.
        let call = call.arg(format!("{tree}^{{tree}}"));
        Ok(call.args(known).output()?.status.success())
    }

    fn keep_preview(&self, preview: PreviewCommit<'_>) -> PortResult<ObjectId> {
        self.write_preview(preview)
    }

    fn preview_sides(
        &self,
        base: &ObjectId,
        head: &ObjectId,
    ) -> PortResult<Option<(ObjectId, ObjectId)>> {
        self.read_preview(base, head)
    }

    fn touched(&self, upstream: &Upstream, heads: &[ObjectId]) -> PortResult<Vec<RepoPath>> {
        let revisions: String = (heads.iter().map(|head| format!("{head}\n")))
            .chain(upstream.commits().map(|id| format!("^{id}\n")))
            .collect();
        let commits = self.git("rev-list --stdin").input(revisions).run()?;
        let call = self.diff_tree(Renames::Ignore).input(commits);
        let options = ["--stdin", "--root", "-c", "--no-commit-id", "--name-only"];
        let mut paths = parse::paths(&call.args(options).run()?)?;
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    fn commit_diffs(&self, head: &ObjectId, except: &[ObjectId]) -> PortResult<Vec<CommitDiff>> {
        self.diff_commits(head, except)
    }

    fn change(&self, old: &ObjectId, new: &ObjectId, renames: Renames) -> PortResult<Change> {
        let call = self.diff_tree(renames).ids([old, new]);
        Ok(Change::new(parse::diff(&call.run()?)?))
    }

    fn changed_paths(&self, pairs: &[(ObjectId, ObjectId)]) -> PortResult<Vec<Vec<RepoPath>>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let request = |(old, new): &(ObjectId, ObjectId)| format!("{new} {old}\n");
        let call = self
            .diff_tree(Renames::Ignore)
            .args(["--stdin", "--always"]);
        let call = call.input(pairs.iter().map(request).collect::<String>());
        let diffs = parse::diffs(&call.run()?)?;
        // Git ignores a missing commit, and exits 0.
        if diffs.len() != pairs.len() {
            let message =
                "A commit that lazy recorded is missing from the repository. Try `git fsck`.";
            return Err(PortError::new(GIT_FAILED, message));
        }
        Ok(diffs)
    }

    fn paths(&self, tree: &ObjectId) -> PortResult<Vec<RepoPath>> {
        let call = self.git("ls-tree -r -z --full-tree --name-only");
        parse::paths(&call.ids([tree]).run()?)
    }

    fn lookup(&self, tree: &ObjectId, paths: &[RepoPath]) -> PortResult<Vec<Option<Blob>>> {
        let plain: Vec<_> = paths.iter().filter(|path| disk::is_plain(path)).collect();
        let short = |path: &&RepoPath| path.as_bytes().len() <= 1024;
        let files = match plain.len() {
            0 => Vec::new(),
            1..=MOST_ARGUMENTS if plain.iter().all(short) => self.files(tree, &plain)?,
            _ => self.files(tree, &[])?,
        };
        let files: HashMap<_, _> = files.into_iter().collect();
        Ok(paths.iter().map(|path| files.get(path).cloned()).collect())
    }

    fn visit(&self, entries: &[&Entry], visit: &FileVisitor<'_>) -> PortResult<()> {
        blobs::visit(self, entries, visit)
    }

    fn write_blobs(&self, texts: &[&[u8]]) -> PortResult<Vec<ObjectId>> {
        self.hash_texts(texts)
    }

    fn edit_tree(
        &self,
        base: &ObjectId,
        edits: &[(RepoPath, Option<Blob>)],
    ) -> PortResult<ObjectId> {
        self.tree_with(base, edits)
    }

    fn commit(&self, commit: NewCommit<'_>) -> PortResult<ObjectId> {
        self.write_commit(commit)
    }

    fn commit_unattended(&self, commit: NewCommit<'_>) -> PortResult<ObjectId> {
        self.write_unattended(commit)
    }
}

impl Repository {
    pub(super) fn tip(&self, branch: &BranchName) -> PortResult<Option<ObjectId>> {
        Ok(self.tips(&[branch])?.remove(branch))
    }

    /// The files of `tree` at or below `roots`, or all of them if there are none.
    pub(super) fn files(
        &self,
        tree: &ObjectId,
        roots: &[&RepoPath],
    ) -> PortResult<Vec<(RepoPath, Blob)>> {
        let roots = roots.iter().map(|root| OsStr::from_bytes(root.as_bytes()));
        let call = self.git("ls-tree -r -z --full-tree");
        let call = call.option("--literal-pathspecs").ids([tree]).arg("--");
        parse::tree(&call.args(roots).run()?)
    }

    /// The branches at or below each of these full names.
    fn heads(
        &self,
        prefixes: impl IntoIterator<Item = String>,
    ) -> PortResult<BTreeMap<BranchName, ObjectId>> {
        let call = self.git("for-each-ref --format=%(objectname)%0a%(refname)");
        let output = call.args(prefixes).run()?;
        let mut lines = parse::records(&output, b'\n')?;
        let mut heads = BTreeMap::new();
        while let (Some(id), Some(name)) = (lines.next(), lines.next()) {
            heads.extend(parse::branch(name).zip(Some(parse::id(id)?)));
        }
        Ok(heads)
    }

    /// Without `--ignore-submodules=none` a branch's own `.gitmodules` could hide a bump, and
    /// without `-l` the user's `diff.renameLimit` would apply.
    pub(super) fn diff_tree(&self, renames: Renames) -> Call<'_> {
        let call = self.git("diff-tree -r -z --no-abbrev --ignore-submodules=none");
        match renames {
            Renames::Detect => call.args(["-M", "-l1000"]),
            Renames::Ignore => call.arg("--no-renames"),
        }
    }
}
