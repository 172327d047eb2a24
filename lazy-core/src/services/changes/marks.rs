//! What a person has read of a change.

use std::collections::HashSet;

use crate::base::{Result, TaskCode};
use crate::diff::Digest;
use crate::services::Changes;
use crate::task::{Actor, PersonId};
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
        Ok(Reading::new(
            self.shown_summaries(&outline.task.target, range)?,
            &self.read_marks(actor, outline)?.keys,
        ))
    }
}
