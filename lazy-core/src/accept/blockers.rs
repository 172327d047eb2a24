//! The gates. Each looks at the facts, and refuses or does not.

use super::{
    Blocker, Effect, EvaluationError, Facts, OffBranch, check, history, secrets, turns, worktree,
};
use crate::base::RepoPath;
use crate::base::text::{bullets, count, is_invisible, shell_quote, visible_line};
use crate::diff::ObjectId;
use crate::task::{Actor, Operation, Override, Reviewer, Status};

/// How many files a message names.
pub(super) const MOST: usize = 20;

pub(super) fn all(facts: &Facts) -> Vec<Blocker> {
    // What else may be wrong with a task that has no branch, or has ended, is beside the point.
    if !matches!(facts.status, Status::Parked | Status::Working) {
        return not_parked(facts).into_iter().collect();
    }
    let gates = [
        not_parked,
        needs_person,
        no_changes,
        worktree::refusal,
        turns::turn_unfinished,
        head_moved,
        blocking_item,
        turns::feedback_undelivered,
        secrets::refusal,
        protected_pending,
        sign_off_missing,
        conflict,
        history::undone_on_target,
        target_busy,
        failed_check,
        failed_pre_accept,
        super::hooks::refusal,
    ];
    let errors = facts.errors.iter().map(|found| error(facts, found));
    errors
        .chain(gates.iter().filter_map(|gate| gate(facts)))
        .collect()
}

fn error(Facts { task, target, .. }: &Facts, error: &EvaluationError) -> Blocker {
    match error {
        EvaluationError::Config(problems) => Blocker::new("invalid-config", problems, ""),
        EvaluationError::Failure(message) => Blocker::new(
            "cannot-judge",
            format!("Task {task} cannot be judged."),
            message,
        ),
        EvaluationError::BranchMissing(branch, last) => Blocker::new(
            "branch-missing",
            format!("The branch `{branch}` of task {task} is gone."),
            match last {
                Some(head) => format!(
                    "Bring it back as lazy last saw it:\n\n  git branch {} {head}",
                    shell_quote(branch.as_str())
                ),
                None => "Make the branch again, or close the task.".into(),
            },
        ),
        EvaluationError::TargetMissing => Blocker::new(
            "target-missing",
            format!("The target of task {task}, the branch `{target}`, is gone."),
            format!("Bring it back, or name another with `lazy retarget {task} BRANCH`."),
        ),
    }
}

fn not_parked(facts: &Facts) -> Option<Blocker> {
    let task = &facts.task;
    let wait = |code| {
        facts.remedy(
            format!(
                "Wait for it with `lazy wait {code}`, or end the turn with `lazy stop {code}`."
            ),
            "Wait for the turn to end, or stop it.",
            "Wait for the turn to end.",
        )
    };
    let (cause, remedy) = match facts.status {
        Status::Parked => {
            let parent = facts.working_parent.as_ref()?;
            if facts.actor == Actor::Agent(parent.clone()) {
                return None;
            }
            (
                format!("would land on its parent {parent}, whose agent is working"),
                wait(parent),
            )
        }
        Status::Working if facts.actor.is_agent_of(task) => (
            "is working".into(),
            "That is your own turn. It can be accepted once you have ended it.".into(),
        ),
        Status::Working => ("is working".into(), wait(task)),
        Status::Backlog => {
            let terminal = format!(
                "Run `lazy start {task}`, or work in the folder that `lazy path {task}` prints."
            );
            (
                "is in the backlog, and has no branch yet".into(),
                facts.remedy(terminal, "Start it first.", "Start it first."),
            )
        }
        Status::Accepted => ("is already accepted".into(), String::new()),
        ended @ (Status::Rejected | Status::Closed) => {
            let elsewhere = "A person at a terminal can reopen it.";
            (
                format!("was {ended}"),
                facts.remedy(
                    format!("`lazy reopen {task}` brings it back."),
                    elsewhere,
                    elsewhere,
                ),
            )
        }
    };
    Some(Blocker::new(
        "not-parked",
        format!("Task {task} {cause}."),
        remedy,
    ))
}

fn needs_person(facts: &Facts) -> Option<Blocker> {
    let agent = matches!(facts.actor, Actor::Agent(_) | Actor::Lead | Actor::Step(_));
    (agent && facts.reviewer == Reviewer::Human).then(|| {
        let cause = format!("The reviewer of task {} is a person.", facts.task);
        Blocker::new("needs-person", cause, "Leave it parked for them to accept.")
    })
}

fn no_changes(facts: &Facts) -> Option<Blocker> {
    let Facts { task, target, .. } = facts;
    let is_dirty =
        (facts.worktree_status.as_ref()).is_some_and(|place| !place.uncommitted.is_clean());
    let remedy = if is_dirty {
        "None of its work is committed yet.".into()
    } else if facts.cut_short {
        go_on(facts)
    } else {
        let elsewhere = "Its work has to be committed first. If there is none, close it.";
        let terminal = format!("Commit its work first. If there is none, run `lazy close {task}`.");
        facts.remedy(terminal, elsewhere, elsewhere)
    };
    (facts.effect == Effect::Nothing).then(|| {
        let cause = format!("Merging task {task} into `{target}` would change nothing.");
        Blocker::new("no-changes", cause, facts.unless_working(remedy))
    })
}

/// The way on for a task whose last turn was cut short.
pub(super) fn go_on(facts: &Facts) -> String {
    let terminal = format!("`lazy unblock {}` has the agent go on.", facts.task);
    let elsewhere = "Send it back for the agent to go on.";
    let remedy = facts.remedy(terminal, elsewhere, elsewhere);
    format!("Its last turn was cut short. {remedy}")
}

fn head_moved(facts: &Facts) -> Option<Blocker> {
    let (task, head) = (&facts.task, facts.head.as_ref()?);
    let now = head.short();
    let cause = match (&facts.checked_head, &facts.reviewed_head) {
        (Some(checked), _) if checked != head => {
            format!(
                "Task {task} moved from {} to {now} while its check ran.",
                checked.short()
            )
        }
        (_, Some(reviewed)) if !abbreviates(reviewed, head) => {
            format!(
                "Task {task} is at {now}, not at {}, which was reviewed.",
                visible_line(reviewed)
            )
        }
        _ => return None,
    };
    let elsewhere = "Read what is new, then accept again.";
    let terminal =
        format!("Read what is new with `lazy diff {task} --full --unread`, then accept again.");
    Some(Blocker::new(
        "head-moved",
        cause,
        facts.remedy(terminal, elsewhere, elsewhere),
    ))
}

fn abbreviates(given: &str, id: &ObjectId) -> bool {
    let given = given.trim().to_ascii_lowercase();
    given.len() >= 4 && id.as_str().starts_with(&given)
}

fn blocking_item(facts: &Facts) -> Option<Blocker> {
    let (task, (first, _)) = (&facts.task, facts.blocking.first()?);
    let items = facts
        .blocking
        .iter()
        .map(|(id, title)| format!("{id}: {}", visible_line(title)));
    let open = count(facts.blocking.len(), "open blocking item");
    Some(Blocker::new(
        "blocking-item",
        format!("Task {task} has {open}:\n{}", bullets(items, MOST)),
        facts.remedy(
            format!("Respond to each, or acknowledge, dismiss or promote it:\n\n  lazy raised respond {task} {first} 'your answer'"),
            "Respond to each, or acknowledge, dismiss or promote it.",
            "The task's reviewer has to decide each one.",
        ),
    ))
}

fn protected_pending(facts: &Facts) -> Option<Blocker> {
    // They pass up: the parent's change then holds them, and a person accepts that.
    if facts.unapproved.is_empty() || facts.own_subtask {
        return None;
    }
    let (task, paths) = (&facts.task, &facts.unapproved);
    let files = count(paths.len(), "protected file");
    Some(Blocker::new(
        "protected-pending",
        format!(
            "Task {task} changes {files}, which no person has approved:\n{}",
            bullets(paths, MOST)
        ),
        facts.remedy(
            format!(
                "Read each change, then approve it:\n\n  lazy approve {task} {}",
                arguments(paths)
            ),
            "Read each change, then approve it.",
            "Only a person can approve a protected file. Putting the file back also clears this.",
        ),
    ))
}

/// Paths as words of a command line.
pub(super) fn arguments(paths: &[RepoPath]) -> String {
    let words = paths.iter().take(MOST).map(|path| {
        // `lazy approve` reads `\xNN`, so no control character need reach the terminal.
        let text: String = (path.to_text().chars())
            .map(|c| match is_invisible(c) || c.is_control() {
                true => c
                    .to_string()
                    .bytes()
                    .map(|byte| format!(r"\x{byte:02x}"))
                    .collect(),
                false => c.to_string(),
            })
            .collect();
        let guard = if text.starts_with('-') { "./" } else { "" };
        shell_quote(&format!("{guard}{text}")).into_owned()
    });
    words.collect::<Vec<_>>().join(" ")
}

fn sign_off_missing(facts: &Facts) -> Option<Blocker> {
    let (task, first) = (
        &facts.task,
        facts.unsigned.first().filter(|_| !facts.own_subtask)?,
    );
    let (cause, region) = match first {
        None => ("its change has no current one.".into(), String::new()),
        Some(id) => {
            let regions = bullets(facts.unsigned.iter().flatten(), 33);
            (
                format!("these regions have no current one:\n{regions}"),
                format!(" --region {}", shell_quote(id)),
            )
        }
    };
    Some(Blocker::new(
        "sign-off-missing",
        format!("Task {task} needs a sign-off (require_sign_off is set), and {cause}"),
        facts.remedy(
            format!("Read it, then sign it off:\n\n  lazy regions {task}{region} --sign-off"),
            "Read it, then sign it off.",
            "Only a person can sign off.",
        ),
    ))
}

fn conflict(facts: &Facts) -> Option<Blocker> {
    let Facts { task, target, .. } = facts;
    if facts.conflicts.is_empty() {
        return None;
    }
    let remedy = match facts.off_branch() {
        Some(OffBranch::Operation(Operation::Merge)) => facts.remedy(
            format!("Resolve them in its worktree and commit, or have the agent do so:\n\n  lazy unblock {task}"),
            "Send it back, for its agent to finish the merge.",
            "Its agent can resolve them in the worktree, and commit with lazy_commit.",
        ),
        _ => facts.remedy(
            format!("Merge `{target}` into its worktree, then resolve the conflicts there:\n\n  lazy sync {task} --resolve"),
            "Send it back, for its agent to merge the target and resolve them.",
            "Its agent can merge the target with lazy_sync, resolve them, and commit with lazy_commit.",
        ),
    };
    let files = bullets(&facts.conflicts, MOST);
    let cause = format!("Task {task} conflicts with `{target}` in:\n{files}");
    Some(Blocker::new(
        "conflict",
        cause,
        facts.unless_working(remedy),
    ))
}

fn target_busy(facts: &Facts) -> Option<Blocker> {
    let target = &facts.target;
    let (cause, remedy) = match &facts.busy {
        Some(busy) => busy.explain(target),
        None if facts.outrun => (
            format!("`{target}` moved again each time that the merge was made and checked."),
            "Try again when it is quiet.",
        ),
        None => return None,
    };
    Some(Blocker::new("target-busy", cause, remedy))
}

fn failed_check(facts: &Facts) -> Option<Blocker> {
    let (run, fresh) = facts.failed_check()?;
    (!facts.lifts(Override::AllowBroken)).then(|| check::refusal(facts, run, fresh))
}

fn failed_pre_accept(facts: &Facts) -> Option<Blocker> {
    Some(check::pre_accept_refusal(
        facts,
        facts.failed_pre_accept.as_ref()?,
    ))
}
