//! What a person has read of a change.

use std::collections::HashSet;

use super::{Changes, TaskRange};
use crate::base::{Result, TaskCode};
use crate::diff::{Digest, Entry, FileSummary};

use crate::task::{Actor, CommitRange, PersonId, Task};
use crate::view::{Outline, Reading};

/// What one person has read of a task. An agent has read nothing.
#[derive(Clone, Debug, Default)]
pub struct ReadMarks {
    pub(crate) person: Option<PersonId>,
    pub keys: HashSet<Digest>,
}

impl Changes {
    pub(crate) fn read_marks(&self, actor: &Actor, outline: &Outline) -> Result<ReadMarks> {
        self.marks_in(actor, &outline.family)
    }

    pub(crate) fn marks_in(&self, actor: &Actor, family: &[TaskCode]) -> Result<ReadMarks> {
        let person = actor.person_id();
        let keys = person
            .as_ref()
            .map(|person| self.store.marks(family, person))
            .transpose()?;
        Ok(ReadMarks {
            person,
            keys: keys.unwrap_or_default(),
        })
    }

    /// The counts of a change, and what `actor` has read of it.
    pub(crate) fn reading(&self, actor: &Actor, outline: &Outline) -> Result<Reading> {
        let Some(range) = &outline.range else {
            return Ok(Reading::default());
        };
        let summaries = self.summaries_of(outline, range)?;
        let read = self.read_marks(actor, outline)?;
        match outline.partial {
            Some(_) => Ok(Reading::new(summaries, &read.keys)),
            None => self.reading_of(&outline.task, range, summaries, &read),
        }
    }

    /// Like [`Self::reading`], which need not wait for the outline.
    pub(crate) fn reading_from(&self, actor: &Actor, start: &TaskRange) -> Result<Reading> {
        let Some(range) = &start.range else {
            return Ok(Reading::default());
        };
        let summaries = self.shown_summaries(&start.task.target, range)?;
        let read = self.marks_in(actor, &start.family)?;
        self.reading_of(&start.task, range, summaries, &read)
    }

    fn reading_of(
        &self,
        task: &Task,
        range: &CommitRange,
        summaries: Vec<FileSummary>,
        read: &ReadMarks,
    ) -> Result<Reading> {
        match task.status().is_open() {
            true => self.whole_reading(&task.code, range, summaries, read),
            false => Ok(Reading::new(summaries, &read.keys)),
        }
    }

    /// The reading of a task's whole change, with its withdrawn hunks.
    pub(crate) fn whole_reading(
        &self,
        task: &TaskCode,
        range: &CommitRange,
        summaries: Vec<FileSummary>,
        read: &ReadMarks,
    ) -> Result<Reading> {
        Ok(Reading {
            withdrawn: self.withdrawn(task, (range, &summaries), read)?,
            ..Reading::new(summaries, &read.keys)
        })
    }

    /// Stores the marks that are new. The order of a file's versions is then that of reading.
    pub(crate) fn add_marks(
        &self,
        person: &PersonId,
        outline: &Outline,
        mut marks: Vec<(&Entry, Digest)>,
    ) -> Result<()> {
        let task = &outline.task;
        if let Some(head) = outline.head() {
            self.branches.see_head(task, head)?;
        }
        let known = self.store.marks(std::slice::from_ref(&task.code), person)?;
        marks.retain(|(_, key)| !known.contains(key));
        Ok(self.store.add_marks(&task.code, person, &marks)?)
    }
}
