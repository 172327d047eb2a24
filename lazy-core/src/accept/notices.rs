//! What a reviewer should know before an accept. None of it refuses.

use super::blockers::MOST;
use super::{Check, Facts, Notice, check, history, turns};
use crate::base::RepoPath;
use crate::base::text::{bullets, count};
use crate::config::MergeStyle;
use crate::task::{Override, Status};

pub(super) fn all(facts: &Facts) -> Vec<Notice> {
    if !matches!(facts.status, Status::Parked | Status::Working) {
        return Vec::new();
    }
    let found = [
        check_skipped,
        reverted_protected,
        check_inputs_changed,
        unseen_changes,
        turns::answer_undelivered,
        history_only_files,
        history::upstream_commits,
        pattern_matches_nothing,
    ];
    let taken = facts
        .overrides_used()
        .into_iter()
        .filter_map(|taken| remedy(facts, taken));
    taken
        .chain(found.iter().filter_map(|notice| notice(facts)))
        .collect()
}

fn remedy(facts: &Facts, taken: Override) -> Option<Notice> {
    Some(match taken {
        Override::AllowBroken => check::overridden(facts, facts.failed_check()?.0),
        Override::SkipPreAccept => Notice::new(
            "pre-accept-skipped",
            "The pre_accept commands are skipped, as asked.",
        ),
        Override::AllowUnfinished => turns::unfinished_allowed(facts)?,
        Override::NoVerify => Notice::new(
            "hooks-skipped",
            "Git's hooks cannot refuse this merge, as asked.",
        ),
        Override::LeaveUncommitted => {
            let path = &facts.worktree_status.as_ref()?.path;
            Notice::new(
                "uncommitted-left",
                format!("Uncommitted work does not land. It stays in {path}."),
            )
        }
    })
}

fn check_skipped(facts: &Facts) -> Option<Notice> {
    let message = "No accept check is set, so nothing shows that this task builds. Set accept_check under [automation] in lazy.toml.";
    (facts.check == Check::Unset).then(|| Notice::new("check-skipped", message))
}

fn reverted_protected(facts: &Facts) -> Option<Notice> {
    let paths = &facts.reverted;
    let verb = if paths.len() == 1 { "was" } else { "were" };
    let files = count(paths.len(), "protected file");
    about(
        "reverted-protected",
        paths,
        &format!("{files} {verb} reverted during this task:"),
        "Those changes are NOT in the diff you are reviewing — the tree being merged is\n\
         not the tree the agent last built against.",
    )
}

/// A notice about `paths`, if there are any.
fn about(code: &'static str, paths: &[RepoPath], before: &str, after: &str) -> Option<Notice> {
    let message = format!("{before}\n{}\n\n{after}", bullets(paths, MOST));
    (!paths.is_empty()).then(|| Notice::new(code, message.trim_end()))
}

fn check_inputs_changed(facts: &Facts) -> Option<Notice> {
    let before = "This task changes files that decide what the accept check runs:";
    about(
        "check-inputs-changed",
        &facts.check_inputs,
        before,
        "Read them before you trust a pass.",
    )
}

fn unseen_changes(facts: &Facts) -> Option<Notice> {
    about(
        Notice::UNSEEN_CHANGES,
        &facts.unseen,
        "The change is not the one that you last saw. It differs in:",
        "",
    )
}

fn history_only_files(facts: &Facts) -> Option<Notice> {
    let before = "The task's commits hold files that its change does not, and a merge commit keeps them in history:";
    let elsewhere =
        "A squash leaves them out: merge_style in lazy.toml, or --style squash at a terminal.";
    let after = facts.remedy(
        "Accept with --style squash to leave them out.",
        elsewhere,
        elsewhere,
    );
    about("history-only-files", &facts.history_only, before, &after)
        .filter(|_| facts.style == MergeStyle::Merge)
}

fn pattern_matches_nothing(facts: &Facts) -> Option<Notice> {
    let (target, patterns) = (&facts.target, bullets(&facts.idle_patterns, MOST));
    let message =
        format!("These protected patterns in lazy.toml match no file in `{target}`:\n{patterns}");
    (!facts.idle_patterns.is_empty()).then(|| Notice::new("pattern-matches-nothing", message))
}
