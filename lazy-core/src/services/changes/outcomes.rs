//! Finding the edits that a task has made to the lines of its comments.

use std::collections::BTreeSet;

use crate::base::Result;
use crate::diff::{Entry, FileDiff, ObjectId, ShortDiff};
use crate::services::Changes;
use crate::task::{Anchor, Comment, CommitRange};
use crate::view::{CommentOutcome, Outline};

impl Changes {
    /// For each of the task's comments that can have an outcome, the edits to its lines since it was
    /// written. What a sync, a rebase or an applied suggestion brought does not count.
    pub(super) fn edits_under_comments(&self, outline: &Outline) -> Result<Vec<Option<ShortDiff>>> {
        let task = &outline.task;
        let mut edits = vec![None; task.comments.len()];
        let Some(range) = outline.whole_range() else {
            return Ok(edits);
        };
        let mut written: Vec<(&ObjectId, usize, &Anchor)> = Vec::new();
        for (at, comment @ Comment { id, anchor, .. }) in task.comments.iter().enumerate() {
            if let Some((head, anchor)) = task.head_at_comment(*id).zip(anchor.as_ref())
                && *head != range.head
                && CommentOutcome::may_have(task, comment)
            {
                written.push((head, at, anchor));
            }
        }
        for round in written.chunk_by(|a, b| a.0 == b.0) {
            let (from, anchors) = (round[0].0, Vec::from_iter(round.iter().map(|it| it.2)));
            let applied = task.applied_since(task.comments[round[0].1].id);
            let find = || self.edits_around(outline, [from, &range.head], &applied, &anchors);
            let key = (from, range, &applied, &anchors);
            let found: Vec<_> = self.objects.cached("outcomes", key, find)?;
            for (&(_, at, _), found) in round.iter().zip(found) {
                edits[at] = found;
            }
        }
        Ok(edits)
    }

    /// The edits to each of `anchors`, without those of the `applied` suggestions. Where one of
    /// those changed the lines, these are the latest edits before or after it.
    fn edits_around(
        &self,
        outline: &Outline,
        [from, to]: [&ObjectId; 2],
        applied: &[[&ObjectId; 2]],
        anchors: &[&Anchor],
    ) -> Result<Vec<Option<ShortDiff>>> {
        let mut edits = self.edits_since(outline, [from, to], anchors)?;
        let mut mixed = BTreeSet::new();
        for &heads in applied {
            let found = self.edits_since(outline, heads, anchors)?;
            mixed.extend(
                (0..anchors.len()).filter(|&at| found[at].is_some() && edits[at].is_some()),
            );
        }
        if mixed.is_empty() {
            return Ok(edits);
        }
        mixed.iter().for_each(|&at| edits[at] = None);
        let starts = [from]
            .into_iter()
            .chain(applied.iter().map(|heads| heads[1]));
        let ends = applied.iter().map(|heads| heads[0]).chain([to]);
        for (start, end) in starts.zip(ends).filter(|(start, end)| start != end) {
            let mut found = self.edits_since(outline, [start, end], anchors)?;
            for &at in &mixed {
                edits[at] = found[at].take().or(edits[at].take());
            }
        }
        Ok(edits)
    }

    fn edits_since(
        &self,
        outline: &Outline,
        [from, to]: [&ObjectId; 2],
        anchors: &[&Anchor],
    ) -> Result<Vec<Option<ShortDiff>>> {
        let change = self.objects.change(&CommitRange {
            base: self.start(outline, from, to)?.files,
            head: to.clone(),
        })?;
        let changed = |(at, anchor): (usize, &&Anchor)| {
            let file = change.position_by_either_name(&anchor.path)?;
            Some((at, &change.entries()[file]))
        };
        let (places, entries): (Vec<usize>, Vec<&Entry>) =
            anchors.iter().enumerate().filter_map(changed).unzip();
        let blobs = Vec::from_iter(
            places
                .iter()
                .map(|&at| (&anchors[at].path, &anchors[at].blob)),
        );
        let written = (self.objects).map_blobs(&blobs, |bytes| Some(bytes.to_vec()))?;
        let found = self.objects.map_files(&entries, |at, old, new| {
            let anchor = anchors[places[at]];
            FileDiff::new(entries[at], old, new)
                .edits_to(written[at].as_ref()?, anchor.start..=anchor.end)
        })?;
        let mut edits = vec![None; anchors.len()];
        places
            .into_iter()
            .zip(found)
            .for_each(|(at, found)| edits[at] = found);
        Ok(edits)
    }
}
