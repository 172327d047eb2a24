//! Merging many heads into one target, in one git process for each core.

use std::collections::HashMap;

use lazy_core::internal::adapter::{
    Change, HeadMerge, Merge, ObjectId, PortResult, Renames, Upstream,
};

use super::changelogs::TargetIs;
use crate::adapters::git::{Repository, parse, threads};

/// Fewer merges than this are not worth another process.
const LEAST_PER_PROCESS: usize = 32;

/// This many heads fit a command line on every system.
const MOST_HEADS: usize = 1000;

impl Repository {
    pub(super) fn merge_each_head(
        &self,
        upstream: &Upstream,
        heads: &[&ObjectId],
    ) -> PortResult<Vec<Option<HeadMerge>>> {
        // Renormalizing may take a second merge with other settings.
        if heads.is_empty() || self.user_config()?.get("merge.renormalize").is_some() {
            return Ok(vec![None; heads.len()]);
        }
        let (mut merges, mut tip_tree) = (Vec::new(), upstream.tip.clone());
        for heads in heads.chunks(MOST_HEADS) {
            tip_tree = self.find_bases(&upstream.tip, heads, &mut merges)?;
        }
        let is_behind =
            |it: &Option<HeadMerge>| it.as_ref().is_some_and(|it| it.base != upstream.tip);
        let behind = heads.iter().zip(&merges).filter(|(_, it)| is_behind(it));
        let behind = Vec::from_iter(behind.map(|(&head, _)| head));
        // The threads would each find the attributes.
        if behind.len() > LEAST_PER_PROCESS {
            self.attributes(&upstream.tip)?;
        }
        let merge = |heads: Vec<&&ObjectId>| -> PortResult<Vec<_>> {
            let heads = Vec::from_iter(heads.into_iter().map(|&head| head.clone()));
            let merges = self.merge_all(upstream, &heads)?;
            let effects = self.effects(&tip_tree, &merges)?;
            Ok(Vec::from_iter(
                heads.into_iter().zip(merges.into_iter().zip(effects)),
            ))
        };
        let mut merged = HashMap::new();
        for some in threads::deal(&behind, LEAST_PER_PROCESS, merge) {
            merged.extend(some?);
        }
        for (&head, it) in heads.iter().zip(&mut merges) {
            if let Some((it, (merge, effect))) = it.as_mut().zip(merged.get(head).cloned()) {
                (it.merge, it.effect) = (merge, Some(effect));
            }
        }
        Ok(merges)
    }

    /// Adds the merge of each head to `merges` as if it were a fast-forward, and returns the tree
    /// of `tip`. For `A...B`, git prints both, and then each merge base after a `^`.
    fn find_bases(
        &self,
        tip: &ObjectId,
        heads: &[&ObjectId],
        merges: &mut Vec<Option<HeadMerge>>,
    ) -> PortResult<ObjectId> {
        let tree = |commit| format!("{commit}^{{tree}}");
        let questions = heads
            .iter()
            .flat_map(|&head| [tree(head), format!("{head}...{tip}")]);
        // Git would look for a ref with the name of each id.
        let call = self
            .git("rev-parse")
            .settings(&["core.warnAmbiguousRefs=false"]);
        let output = call.args(questions).arg(tree(tip)).run()?;
        let mut lines = parse::records(&output, b'\n')?.peekable();
        for _ in heads {
            let head_tree = parse::id(lines.next().unwrap_or_default())?;
            lines.nth(1);
            let bases = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(b"^")));
            merges.push(match Vec::from_iter(bases)[..] {
                [base] => Some(HeadMerge {
                    base: parse::id(&base[1..])?,
                    merge: Merge {
                        tree: head_tree.clone(),
                        conflicts: Vec::new(),
                        kept_both: Vec::new(),
                    },
                    head_tree,
                    effect: None,
                }),
                _ => None,
            });
        }
        parse::id(lines.next().unwrap_or_default())
    }

    fn merge_all(&self, upstream: &Upstream, heads: &[ObjectId]) -> PortResult<Vec<Merge>> {
        let input = String::from_iter(
            heads
                .iter()
                .map(|head| format!("{} {head}\n", upstream.tip)),
        );
        self.with_drivers(upstream, |tree, settings| {
            let mut outputs = tree.merge_each(&settings, &input)?;
            self.finish_merges(tree, upstream, &mut outputs, TargetIs::Ours)
        })
    }

    /// The diff from the tree `onto` to each of `merges`.
    fn effects(&self, onto: &ObjectId, merges: &[Merge]) -> PortResult<Vec<Change>> {
        let input = String::from_iter(merges.iter().map(|it| format!("{onto} {}\n", it.tree)));
        let call = self.diff_tree(Renames::Ignore).arg("--stdin");
        let diffs = parse::tree_diffs(&call.input(input).run()?, merges.len())?;
        Ok(diffs.into_iter().map(Change::new).collect())
    }
}
