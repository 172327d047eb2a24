//! Counting the lines to read of each task in the inbox.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};

use super::Tasks;
use crate::base::Result;
use crate::services::{Folding, Settings};
use crate::task::{Actor, CommitRange, TaskRow};
use crate::view::{InboxRow, Reading, ToRead};

const CACHED_AS: &str = "lines to read";

#[doc(hidden)]
impl Tasks {
    /// Like [`Self::inbox`], but waits until the folds of every open task are found.
    pub fn inbox_with_folds(&self, actor: &Actor, all: bool) -> Result<Vec<InboxRow>> {
        let (mut rows, mut settings) = (self.inbox(actor, all)?, BTreeMap::new());
        for row in rows.iter().filter(|row| matches!(row.summary, Some(Ok(_)))) {
            if let Entry::Vacant(new) = settings.entry(row.task.target.clone()) {
                new.insert(self.folding.settings(&row.task.target)?);
            }
        }
        let count = |rows: &mut [InboxRow]| {
            for InboxRow { task, summary, .. } in rows {
                let Some(Ok(brief)) = summary else { continue };
                // One task that cannot be read must not hide the others.
                match self.count_to_read(task, &settings[&task.target], &brief.range) {
                    Ok(to_read) if brief.to_read == Some(to_read) => {}
                    Ok(to_read) => {
                        let key = (&task.code, &brief.range);
                        self.objects.replace_cached(CACHED_AS, key, &to_read);
                        brief.to_read = Some(to_read);
                    }
                    Err(error) => *summary = Some(Err(error.to_string())),
                }
            }
        };
        let half = rows.len() / 2;
        let (first, second) = rows.split_at_mut(half);
        self.host.both(|| count(first), || count(second));
        Ok(rows)
    }

    /// The last count for this change of `task`, without any wait.
    pub(super) fn known_to_read(&self, task: &TaskRow, range: &CommitRange) -> Option<ToRead> {
        self.objects.known(CACHED_AS, (&task.code, range))
    }

    fn count_to_read(
        &self,
        task: &TaskRow,
        settings: &Settings,
        range: &CommitRange,
    ) -> Result<ToRead> {
        let change = self.objects.change(range)?;
        let folds = (self.folding).folds((&task.target, settings), range, &change)?;
        let summaries = self.changes.shown_summaries(&task.target, range)?;
        let reading = Reading::new(summaries, &HashSet::new());
        let protected = Folding::protected(settings, &change);
        let repeats_in = |mut files: Vec<usize>| {
            files.retain(|file| protected.binary_search(file).is_err());
            reading.repeats(files.into_iter(), Some(&folds))
        };
        let mut repeats = repeats_in((0..change.len()).collect());
        // An edit is repeated only within a region. Most changes repeat none, and need no regions.
        if !repeats.is_empty() {
            let task = self.log.load(&task.code)?;
            let outline = self.changes.outline_of(task, Some(range.clone()))?;
            let regions = outline.signable().into_iter();
            repeats = Vec::from_iter(regions.flat_map(|it| repeats_in(outline.files_of(it))));
        }
        let files = ToRead::of_each(&reading, Some(&folds), &repeats);
        Ok(ToRead::sum(&files))
    }
}
