//! Merging many pairs of tasks in one git process, to see which would conflict.

use std::collections::BTreeMap;
use std::fs;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{MergedHead, ObjectId, PortResult, Upstream};

use super::changelogs::TargetIs;
use crate::adapters::git::error::FileContext;
use crate::adapters::git::parse::{self, MergeOutput};
use crate::adapters::git::{Repository, disk};

impl Repository {
    pub(super) fn conflicts_of_pairs(
        &self,
        upstream: &Upstream,
        pairs: &[[MergedHead<'_>; 2]],
    ) -> PortResult<Vec<Vec<RepoPath>>> {
        let commits = self.merge_commits(&upstream.tip, pairs.as_flattened())?;
        let request = |pair: &[MergedHead<'_>; 2]| {
            format!("{} {}\n", commits[pair[0].head], commits[pair[1].head])
        };
        let input: String = pairs.iter().map(request).collect();
        self.with_drivers(upstream, |tree, settings| {
            let mut merges = tree.merge_each(&settings, &input)?;
            self.resolve_changelogs(tree, upstream, &mut merges, TargetIs::Ours, |_, _, _| {})?;
            Ok(merges.iter().map(MergeOutput::conflicts).collect())
        })
    }

    /// For each head, a commit that merges it into `tip`. `commit-tree` would take a process each.
    fn merge_commits<'h>(
        &self,
        tip: &ObjectId,
        merged: &[MergedHead<'h>],
    ) -> PortResult<BTreeMap<&'h ObjectId, ObjectId>> {
        let trees = BTreeMap::from_iter(merged.iter().map(|it| (it.head, it.tree)));
        let (_dir, dir) = disk::temporary()?;
        let mut files = String::new();
        for (head, tree) in &trees {
            let by = "lazy <lazy@localhost> 1000000000 +0000";
            let commit = format!(
                "tree {tree}\nparent {tip}\nparent {head}\nauthor {by}\ncommitter {by}\n\nThe merge\n"
            );
            let file = dir.join(head.as_str());
            fs::write(&file, commit).context("write", &file)?;
            files.extend([file.as_str(), "\n"]);
        }
        let call = self.git("hash-object -w -t commit --no-filters --stdin-paths");
        let output = call.input(files).run()?;
        let commits = parse::ids(&output)?;
        if commits.len() != trees.len() {
            return Err(parse::unexpected(&output));
        }
        Ok(trees.into_keys().zip(commits).collect())
    }
}
