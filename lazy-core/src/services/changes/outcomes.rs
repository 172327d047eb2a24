//! Finding the edits that a task has made to the lines of its comments.

use crate::base::Result;
use crate::diff::{Entry, FileDiff, ObjectId, ShortDiff};
use crate::services::Changes;
use crate::task::{Anchor, Comment, CommitRange};
use crate::view::{CommentOutcome, Outline};

impl Changes {
    /// For each of the task's comments that can have an outcome, the edits to its lines since it was
    /// written. What a sync or a rebase brought does not count.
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
            let find = || self.edits_since(outline, [from, &range.head], &anchors);
            let found: Vec<_> = (self.objects).cached("outcomes", (from, range, &anchors), find)?;
            for (&(_, at, _), found) in round.iter().zip(found) {
                edits[at] = found;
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
