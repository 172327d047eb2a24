//! Writing blobs and trees without a checkout.

use std::fs;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Blob, ObjectId, PortResult};

use crate::adapters::git::error::FileContext;
use crate::adapters::git::worktree::index::TemporaryIndex;
use crate::adapters::git::{Repository, disk, parse};

impl Repository {
    pub(super) fn hash_texts(&self, texts: &[&[u8]]) -> PortResult<Vec<ObjectId>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let (_dir, dir) = disk::temporary()?;
        let mut paths = String::new();
        for (number, text) in texts.iter().enumerate() {
            let path = dir.join(number.to_string());
            fs::write(&path, text).context("write", &path)?;
            paths += &format!("{path}\n");
        }
        let call = self.git("hash-object -w --no-filters --stdin-paths");
        let ids = call.input(paths).run()?;
        parse::records(&ids, b'\n')?.map(parse::id).collect()
    }

    pub(super) fn tree_with(
        &self,
        base: &ObjectId,
        edits: &[(RepoPath, Option<Blob>)],
    ) -> PortResult<ObjectId> {
        let edited: std::collections::HashSet<_> = edits.iter().map(|(path, _)| path).collect();
        let files = self.files(base, &[])?;
        let kept = (files.iter()).filter(|(path, _)| !edited.contains(path));
        let added = (edits.iter()).filter_map(|(path, blob)| Some((path, blob.as_ref()?)));
        let files = kept.map(|(path, blob)| (path, blob)).chain(added);
        TemporaryIndex::new(&self.main_paths(), files)?.write_tree()
    }
}
