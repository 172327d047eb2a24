//! Undoing a sign-off, or the withdrawal of one.

use serde::{Deserialize, Serialize};

use super::Reviews;
use crate::base::{Result, TaskCode};
use crate::diff::Digest;
use crate::task::{Action, Actor, Denied, Event, Task, Who};
use crate::view::Outline;

/// How to put one person's sign-offs and read marks back as they were. A frontend keeps it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignOffUndo {
    /// Each region that changed, with the digest that the person had signed off before.
    sign_offs: Vec<(Option<String>, Option<Digest>)>,
    /// The hunks that were unread before.
    marks: Vec<Digest>,
    /// The marks of the withdrawn hunks that counted as seen with the sign-off.
    withdrawn: Vec<Digest>,
}

fn signed_by(task: &Task, region: &Option<String>, by: &Who) -> Option<Digest> {
    let given = task.sign_offs.get(region)?;
    Some(given.iter().find(|it| it.by.is(by))?.digest)
}

#[doc(hidden)]
impl Reviews {
    /// Runs `change`, which gives or withdraws sign-offs, and returns how to undo it.
    pub fn undoably(
        &self,
        actor: &Actor,
        outline: &Outline,
        change: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<SignOffUndo> {
        let state = || -> Result<_> {
            let marks = self.changes.read_marks(actor, outline)?.keys;
            Ok((self.log.load(&outline.task.code)?, marks))
        };
        let (before, read_before) = state()?;
        change(self)?;
        let ((after, read_after), by) = (state()?, self.access.who(actor)?);
        let earlier = |region: &Option<String>| {
            let earlier = signed_by(&before, region, &by);
            (earlier != signed_by(&after, region, &by)).then(|| (region.clone(), earlier))
        };
        Ok(SignOffUndo {
            sign_offs: after.sign_offs.keys().filter_map(earlier).collect(),
            marks: read_after.difference(&read_before).copied().collect(),
            withdrawn: read_before.difference(&read_after).copied().collect(),
        })
    }

    /// A sign-off that comes back is for the code that it was given to, so it may be stale.
    pub fn undo_sign_off(&self, actor: &Actor, code: &TaskCode, undo: &SignOffUndo) -> Result<()> {
        let restore = |(region, digest): (Option<String>, Option<Digest>)| match digest {
            Some(digest) => Event::SignedOff { region, digest },
            None => Event::Unsigned { region },
        };
        self.access.act(actor, Action::Decide, code, |task| {
            let known = (undo.sign_offs.iter()).filter(|it| task.sign_offs.contains_key(&it.0));
            Ok(known.cloned().map(restore).collect())
        })?;
        let person = actor.person_id().ok_or(Denied::NotAPerson)?;
        self.store.restore_marks(code, &person, &undo.withdrawn)?;
        let family = self.outline(code)?.family;
        Ok(self.store.remove_marks(&family, &person, &undo.marks)?)
    }
}
