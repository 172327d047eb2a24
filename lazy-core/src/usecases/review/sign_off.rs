//! Signing off regions, and setting their owners.

use super::Reviews;
use crate::base::Result;
use crate::diff::Digest;
use crate::services::NotShown;
use crate::task::{Action, Actor, Event, optional_text};
use crate::view::{Outline, Region};

/// What a person was shown when they signed off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnShow {
    /// In a UI: the [`Reading::digest`](crate::view::Reading::digest) of what was displayed.
    Digest(Digest),
    /// The same, in a UI that shows a region's counts but not its code. The stored record of what
    /// the person last saw must match too.
    Counts(Digest),
    /// For a command: the stored record of what the person last saw, if any.
    Stored,
}

/// The region `id`, or with `None` all that can be signed off.
fn chosen<'a>(outline: &'a Outline, id: Option<&str>) -> Result<Vec<Option<&'a Region>>> {
    outline.task.require_branch()?;
    Ok(match id {
        Some(id) => vec![Some(outline.region(id)?)],
        None => outline.signable(),
    })
}

#[doc(hidden)]
impl Reviews {
    /// Signs off a region, and marks its hunks read. With no `region` that is every region, or the
    /// whole change if there are none. Fails if that part of `outline` differs from what was
    /// `shown`.
    pub fn sign_off(
        &self,
        actor: &Actor,
        outline: &Outline,
        region: Option<&str>,
        shown: OnShow,
    ) -> Result<()> {
        actor.may(Action::Decide, Some(&outline.task))?;
        outline.require_whole()?;
        let (regions, reading) = (
            chosen(outline, region)?,
            self.changes.reading(actor, outline)?,
        );
        let named = region.map(|id| outline.region(id)).transpose()?;
        match shown {
            OnShow::Stored => self
                .changes
                .require_shown(actor, outline, &reading, named)?,
            OnShow::Digest(digest) | OnShow::Counts(digest)
                if digest != reading.digest(&outline.change, named) =>
            {
                return Err(NotShown::on_screen(outline, named).into());
            }
            OnShow::Digest(_) => {}
            OnShow::Counts(_) => self
                .changes
                .require_shown(actor, outline, &reading, named)?,
        }
        let signed = |region: &Option<&Region>| Event::SignedOff {
            region: region.map(|region| region.id.clone()),
            digest: reading.digest(&outline.change, *region),
        };
        self.access
            .act(actor, Action::Decide, &outline.task.code, |_| {
                Ok(regions.iter().map(signed).collect())
            })?;
        let signed_files = named.map(|region| &region.files[..]);
        self.see_withdrawn_if(actor, outline, |hunk| hunk.is_in(outline, signed_files))?;
        let files = regions.iter().flat_map(|region| outline.files_of(*region));
        self.mark_read(
            actor,
            outline,
            &reading.keys(&files.collect::<Vec<_>>()),
            true,
        )
    }

    /// Withdraws the person's own sign-off, and returns whether they had one. Their read marks are
    /// kept.
    pub fn unsign(&self, actor: &Actor, outline: &Outline, region: Option<&str>) -> Result<bool> {
        let (regions, who) = (chosen(outline, region)?, self.access.who(actor)?);
        let mut had_one = false;
        self.access
            .act(actor, Action::Decide, &outline.task.code, |task| {
                let is_signed = |id: &Option<String>| {
                    (task.sign_offs.get(id).into_iter().flatten()).any(|it| it.by.is(&who))
                };
                let ids = regions.iter().map(|it| it.map(|region| region.id.clone()));
                let signed = ids.filter(is_signed);
                let events = Vec::from_iter(signed.map(|region| Event::Unsigned { region }));
                had_one = !events.is_empty();
                Ok(events)
            })?;
        Ok(had_one)
    }

    /// Sets who should review a region. A blank name clears the owner.
    pub fn set_owner(
        &self,
        actor: &Actor,
        outline: &Outline,
        region: &str,
        owner: &str,
    ) -> Result<()> {
        let region = &outline.region(region)?.id;
        let owner = optional_text("owner", Some(owner))?;
        let event = Event::OwnerSet {
            region: region.clone(),
            owner,
        };
        self.access
            .act(actor, Action::Direct, &outline.task.code, |_| {
                Ok(vec![event.clone()])
            })?;
        Ok(())
    }
}
