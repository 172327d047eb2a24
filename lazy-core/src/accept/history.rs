//! What the histories of a task and its target have to say to an accept.

use super::blockers::MOST;
use super::{Blocker, Facts, Notice};
use crate::base::text::{bullets, count, shorten, visible_line};

pub(super) fn undone_on_target(facts: &Facts) -> Option<Blocker> {
    let Facts { task, target, .. } = facts;
    if facts.undone.is_empty() {
        return None;
    }
    let cause = format!(
        "`{target}` has commits of task {task}, but no longer their changes to:\n{}",
        bullets(&facts.undone, MOST)
    );
    let restore = format!(
        "No merge brings them back. If they are wanted, revert the commit that undid them on `{target}`."
    );
    let elsewhere = format!("{restore} If not, close the task, or sync it to keep its newer work.");
    let terminal = format!(
        "{restore} If not, run `lazy close {task}`, or `lazy sync {task}` to keep its newer work."
    );
    let remedy = facts.remedy(terminal, &elsewhere, &elsewhere);
    Some(Blocker::new("reverted-on-target", cause, remedy))
}

pub(super) fn upstream_commits(facts: &Facts) -> Option<Notice> {
    let commits = facts.incoming.iter().map(|commit| {
        let subject = shorten(&commit.subject, 80);
        format!("{} {}", commit.id.short(), visible_line(&subject))
    });
    (!facts.incoming.is_empty()).then(|| {
        let message = format!(
            "`{}` is behind its remote branch, from which this task has {}. They come along with it, and are not in its diff:\n{}",
            facts.target,
            count(facts.incoming.len(), "upstream commit"),
            bullets(commits, MOST)
        );
        Notice::new("upstream-commits", message)
    })
}
