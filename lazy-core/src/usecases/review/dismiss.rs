//! Dismissing an alert until its lines change.

use std::collections::BTreeSet;

use super::Reviews;
use crate::base::{RepoPath, Result, TaskCode};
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

    /// Fails if a file of `alert` has changed since a command last showed it to the person.
    pub fn require_alert_shown(
        &self,
        actor: &Actor,
        review: &Review,
        alert: &FindingView,
    ) -> Result<()> {
        let paths = BTreeSet::from_iter(paths_of(review, alert));
        (self.changes).require_files_shown(actor, &review.outline, &review.reading, &paths)
    }

    /// Records that a command has listed `alerts`, and no other part of the change.
    pub fn mark_alerts_shown(&self, actor: &Actor, review: &Review, alerts: &[FindingView]) {
        let paths = alerts.iter().flat_map(|alert| paths_of(review, alert));
        let files = paths.filter_map(|path| review.outline.change.position_by_either_name(path));
        let files = Vec::from_iter(BTreeSet::from_iter(files));
        self.mark_fetched(actor, &review.outline, Some(&files));
    }
}

/// The files that `alert` depends on. A run depends on every file.
fn paths_of<'a>(review: &'a Review, alert: &'a FindingView) -> impl Iterator<Item = &'a RepoPath> {
    let is_run = matches!(alert.kind, FindingKind::OldTestsFail { .. });
    let all = review
        .outline
        .change
        .entries()
        .iter()
        .filter(move |_| is_run);
    let paths = alert.details.iter().filter_map(|it| it.path.as_ref());
    paths.chain(all.map(|entry| &entry.path))
}
