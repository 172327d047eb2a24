//! What a person has read of a change.

use std::collections::HashSet;

use crate::base::{Result, TaskCode};
use crate::diff::{Digest, Entry, FileSummary};
use crate::services::Changes;
use crate::task::{Actor, CommitRange, PersonId};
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
        let (summaries, read) = (
            self.summaries_of(outline, range)?,
            self.read_marks(actor, outline)?,
        );
        match outline.partial.is_some() || !outline.task.status().is_open() {
            true => Ok(Reading::new(summaries, &read.keys)),
            false => self.whole_reading(&outline.task.code, range, summaries, &read),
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
