//! Dismissing an alert until its lines change.

use super::Reviews;
use crate::base::{Result, TaskCode};
use crate::evidence::{FindingKind, Level};
use crate::task::{Action, Actor, Event};
use crate::view::{AlertError, Review, TaskDetails};
use crate::wording::FindingView;

impl Reviews {
    /// Dismisses the [alert](TaskDetails::findings) with this `code`, at the places that `details`
    /// found. Each comes back if its lines change. Only a person can dismiss.
    pub fn dismiss_alert(&self, actor: &Actor, details: &TaskDetails, code: &str) -> Result<()> {
        self.set_dismissed(actor, details.code(), &details.review.alert(code)?, true)
    }

    /// Undoes [`Self::dismiss_alert`].
    pub fn restore_alert(&self, actor: &Actor, details: &TaskDetails, code: &str) -> Result<()> {
        self.set_dismissed(actor, details.code(), &details.review.alert(code)?, false)
    }
}

#[doc(hidden)]
impl Reviews {
    /// Dismisses or restores the places that `alert` has.
    pub fn set_dismissed(
        &self,
        actor: &Actor,
        task: &TaskCode,
        alert: &FindingView,
        dismissed: bool,
    ) -> Result<()> {
        self.access.act(actor, Action::Decide, task, |task| {
            if dismissed && !alert.can_be_dismissed() {
                return Err(match alert.level {
                    Level::Alert => AlertError::NotDismissible(alert.code).into(),
                    _ => AlertError::OnlyAlerts(alert.code).into(),
                });
            }
            let keys = alert.details.iter().filter_map(|detail| detail.key);
            let places =
                Vec::from_iter(keys.filter(|key| task.dismissed.contains_key(key) != dismissed));
            let code = alert.code.into();
            Ok(match dismissed {
                false if places.is_empty() => {
                    return Err(AlertError::NotDismissed(alert.code).into());
                }
                true if places.is_empty() => Vec::new(),
                true => vec![Event::AlertDismissed { code, places }],
                false => vec![Event::AlertRestored { code, places }],
            })
        })?;
        Ok(())
    }

    /// Fails if a file of `alert` has changed since a command last showed it to the person. A run
    /// depends on every file.
    pub fn require_alert_shown(
        &self,
        actor: &Actor,
        review: &Review,
        alert: &FindingView,
    ) -> Result<()> {
        let is_run = matches!(alert.kind, FindingKind::OldTestsFail { .. });
        let all = review.outline.change.entries().iter().filter(|_| is_run);
        let paths = alert.details.iter().filter_map(|it| it.path.as_ref());
        let paths = paths.chain(all.map(|entry| &entry.path));
        (self.changes).require_files_shown(
            actor,
            &review.outline,
            &review.reading,
            &paths.collect(),
        )
    }
}
