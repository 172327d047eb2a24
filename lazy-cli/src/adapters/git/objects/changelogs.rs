//! Resolving a merge's conflicts in changelogs, by the core's rule.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::sync::OnceLock;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{
    Blob, Changelogs, Content, Entry, ObjectId, PortResult, Upstream,
};

use super::blobs;
use super::target_tree::TargetTree;
use crate::adapters::git::Repository;
use crate::adapters::git::parse::{self, MergeOutput};

/// Which of the two commits of a merge is the target. The value is its stage in the index.
#[derive(Clone, Copy, Debug)]
pub(super) enum TargetIs {
    Ours = 2,
    Theirs = 3,
}

/// A changelog in conflict.
struct Versions {
    /// The index of the merge that it is from.
    merge: usize,
    path: RepoPath,
    base: Option<Blob>,
    target: Blob,
    task: Blob,
}

impl Repository {
    /// Takes the changelogs that the rule can merge out of the conflicts of `merges`, and gives
    /// each to `resolved` with its merge and its content. The number of processes does not grow with the
    /// number of merges.
    pub(super) fn resolve_changelogs(
        &self,
        tree: &TargetTree<'_>,
        upstream: &Upstream,
        merges: &mut [MergeOutput],
        target_is: TargetIs,
        mut resolved: impl FnMut(usize, RepoPath, Vec<u8>),
    ) -> PortResult<()> {
        let Some(changelogs) = &upstream.changelogs else {
            return Ok(());
        };
        let mut files = in_conflict(changelogs, merges, target_is);
        let customised =
            tree.with_merge_attribute(&Vec::from_iter(files.iter().map(|it| &it.path)))?;
        files.retain(|file| !customised.contains(&file.path));
        let texts = self.read_versions(&files)?;
        for file in files {
            let text = |blob: &Blob| texts.get(&blob.id).map(Vec::as_slice);
            let merge = || {
                let base = file.base.as_ref().map_or(Some(&[][..]), text)?;
                changelogs.merge(base, text(&file.target)?, text(&file.task)?)
            };
            if let Some(merged) = merge() {
                merges[file.merge].resolve(&file.path);
                resolved(file.merge, file.path, merged);
            }
        }
        Ok(())
    }

    /// The content of each version, unless it is too large to read.
    fn read_versions(&self, files: &[Versions]) -> PortResult<HashMap<ObjectId, Vec<u8>>> {
        let mut entries = BTreeMap::new();
        for file in files {
            for blob in file.base.iter().chain([&file.target, &file.task]) {
                entries.entry(&blob.id).or_insert_with(|| Entry {
                    path: file.path.clone(),
                    old_path: None,
                    old: None,
                    new: Some(blob.clone()),
                });
            }
        }
        let texts = Vec::from_iter(entries.iter().map(|_| OnceLock::new()));
        if !entries.is_empty() {
            blobs::visit(
                self,
                &Vec::from_iter(entries.values()),
                &|at, _, content| {
                    if let Content::Bytes(bytes) = content {
                        texts[at].get_or_init(|| bytes.to_vec());
                    }
                    ControlFlow::Continue(())
                },
            )?;
        }
        let read = entries.into_keys().zip(texts);
        Ok((read.filter_map(|(id, text)| Some((id.clone(), text.into_inner()?)))).collect())
    }
}

impl TargetTree<'_> {
    /// Those of `paths` for which an attribute says how git must merge them.
    pub fn with_merge_attribute(&self, paths: &[&RepoPath]) -> PortResult<BTreeSet<RepoPath>> {
        let paths = BTreeSet::from_iter(paths.iter().copied());
        if paths.is_empty() {
            return Ok(BTreeSet::new());
        }
        let input = paths.iter().flat_map(|path| [path.as_bytes(), b"\0"]);
        let call = self.git("check-attr -z --stdin merge");
        let output = call.input(Vec::from_iter(input).concat()).run()?;
        // Each answer is the path, the attribute and its value.
        let values = parse::records(&output, 0)?.skip(2).step_by(3);
        let set = paths
            .into_iter()
            .zip(values)
            .filter(|(_, value)| *value != b"unspecified");
        Ok(set.map(|(path, _)| path.clone()).collect())
    }
}

/// The changelogs whose only conflict is in their lines.
fn in_conflict(
    changelogs: &Changelogs,
    merges: &[MergeOutput],
    target_is: TargetIs,
) -> Vec<Versions> {
    if merges.iter().all(|merge| merge.sides.is_empty()) {
        return Vec::new();
    }
    let is_changelog = changelogs.matcher();
    let mut files = Vec::new();
    for (merge, output) in merges.iter().enumerate() {
        for sides in output.sides.chunk_by(|one, next| one.path == next.path) {
            let path = &sides[0].path;
            let stage = |stage| Some(sides.iter().find(|it| it.stage == stage)?.blob.clone());
            if let (Some(target), Some(task)) = (stage(target_is as u8), stage(5 - target_is as u8))
                && sides.iter().all(|side| is_changelog(path, side.blob.mode))
                && !output.other_conflicts.contains(path)
            {
                files.push(Versions {
                    merge,
                    path: path.clone(),
                    base: stage(1),
                    target,
                    task,
                });
            }
        }
    }
    files
}
