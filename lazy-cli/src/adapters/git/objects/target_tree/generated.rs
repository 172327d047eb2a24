//! Which paths the target's committed attributes mark as generated.

use std::collections::BTreeSet;
use std::fs;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{ObjectId, PortResult};

use super::TargetTree;
use crate::adapters::git::error::FileContext;
use crate::adapters::git::{Repository, parse};

impl Repository {
    pub(in crate::adapters::git::objects) fn marked_generated(
        &self,
        tip: &ObjectId,
        paths: &[&RepoPath],
    ) -> PortResult<BTreeSet<RepoPath>> {
        let mentions_it = |(_, text): &(RepoPath, Vec<u8>)| {
            String::from_utf8_lossy(text).contains("linguist-generated")
        };
        if paths.is_empty() || !self.attributes(tip)?.iter().any(mentions_it) {
            return Ok(BTreeSet::new());
        }
        let tree = TargetTree::attributes_of(self, tip)?;
        // Git always reads `info/attributes`, which an agent can write without a commit. So it
        // runs in an empty repository.
        let git_dir = tree.beside.join("git");
        for folder in ["objects", "refs"].map(|name| git_dir.join(name)) {
            fs::create_dir_all(&folder).context("create", &folder)?;
        }
        let head = git_dir.join("HEAD");
        fs::write(&head, "ref: refs/heads/main\n").context("write", &head)?;
        let call = self.git_in(&git_dir, "check-attr -z --stdin linguist-generated");
        let call = call.option("-C").option(&tree.root);
        let call = call.option(format!("--work-tree={}", tree.root));
        let call = call.settings(&[
            "attr.tree=",
            "core.attributesFile=/dev/null",
            "core.ignoreCase=false",
        ]);
        let input = paths.iter().flat_map(|path| [path.as_bytes(), b"\0"]);
        let call = call.env("GIT_ATTR_NOSYSTEM", "1");
        let output = call.input(Vec::from_iter(input).concat()).run()?;
        // Each answer is the path, the attribute and its value.
        let values = parse::records(&output, 0)?.skip(2).step_by(3);
        let marked =
            (paths.iter().zip(values)).filter(|(_, value)| matches!(*value, b"set" | b"true"));
        Ok(marked.map(|(&path, _)| path.clone()).collect())
    }
}
