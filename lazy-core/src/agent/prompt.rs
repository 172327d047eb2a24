//! What the agent is told in each step.
//!
//! A prompt starts with lazy's own text, so that user text is never mistaken for a `/command`.

use crate::accept::HookFailure;
use crate::base::text::{self, bullets, count};
use crate::check::{Output, Run};
use crate::config::{Config, MaintainedGroup};
use crate::task::{
    CommentStatus, OffBranch, Operation, Raised, Reviewer, Ruling, Step, Task, Turn,
};
use crate::view::{PlacedComment, ProtectedFile, Review};

/// The most files that a prompt lists. `lazy_show` and `lazy_diff` have the rest.
const MOST_FILES: usize = 60;

const INTRODUCTION: &str = "\
You are the agent of a task in lazy, a tool for reviewing and merging the work of coding agents. \
The current directory is the task's worktree, and the `lazy_*` tools come from its MCP server, \
`lazy`. Nobody is watching or can answer questions while you work.";

const DO_NOT_WEAKEN: &str = "\
Never weaken, skip or delete a test or a check to get it to pass. If one is wrong, or fails for a \
reason outside this task, say so with `lazy_raise`.";

/// The most characters of each of a failed command's streams that a prompt quotes.
const MOST_OUTPUT: usize = 12_000;

const HOW_TO_END: &str = "\
# How to end this turn

- When the work is complete and you have checked it, call `lazy_final`.
- If you cannot continue without a decision, call `lazy_raise` with `blocking: true` and the options \
that you see, then stop. Raise anything else that deserves a look, such as a follow-up, with \
`blocking: false`. A question in your final message is not tracked.
- Stay on this branch. Commit with `lazy_commit` as you go; lazy commits whatever you leave \
uncommitted.
- Finish with a short message that says what changed for a user.";

const HOW_TO_REPORT: &str = "\
Make one `lazy_report` call with both `sections` and `presentation.groups`, and change no files. \
The reviewer reads many of these a day and decides from yours, so be brief and exact, and claim \
only what you did and saw. Cover the whole change, and not just this turn.

`sections`, leaving out those that do not apply:
- `behavior_change`: what a user or an operator will notice, for someone who will not read the \
diff. The first sentence is the headline in their inbox. No names of files, functions or types. \
Leave it out only if nothing observable changes.
- `capabilities_lost`: whatever is now broken, slower or gone, or was asked for and is missing. \
Never bury this in another section.
- `how_to_verify`: steps that a person can take, one to a paragraph, with each command in a fenced \
block of its own and the result to expect. Give the URL of anything that you left running.
- `implementation`: the approach, and the choices that the diff does not explain, in a few \
sentences. Names belong here, in backticks.

`presentation.groups` is the walkthrough, in reading order: the core of the change first, then \
what follows from it, then tests, docs and generated files. A group is one idea, with a title, a \
tier, and a sentence on what to check in it. Put every changed file in exactly one group; a \
directory (`src/review/`) or a glob claims many at once. Where a few lines carry the risk, point \
at them with a snippet. A small change is one group. If the work is visual, attach screenshots \
with `lazy_artifact_add`, and list them in `presentation.screenshots`.

If the call is refused, fix every problem that it lists and call again.";

/// What a step's prompt is made from.
#[derive(Clone, Copy, Debug)]
pub struct Briefing<'a> {
    pub review: &'a Review,
    pub config: &'a Config,
}

impl<'a> Briefing<'a> {
    /// The prompt of `step`. Unless the agent `remembers` the turn's `work` step, the prompt is
    /// self-contained.
    pub fn prompt(&self, step: Step, remembers: bool) -> String {
        let mut parts = Vec::new();
        if step == Step::Work || !remembers {
            parts.extend([INTRODUCTION.into(), self.goal()]);
        }
        match step {
            Step::Work => {
                let news = [
                    self.progress(),
                    self.checkout(),
                    self.last_check(),
                    self.feedback(),
                ];
                let rules = [
                    self.open_items(),
                    Some(self.check()),
                    self.protected(),
                    self.maintained(),
                ];
                parts.extend(news.into_iter().chain(rules).flatten());
                parts.push(self.how_to_end());
            }
            Step::Protected => parts.push(self.ask_about_protected()),
            Step::Maintain => parts.push(self.ask_about_groups()),
            Step::Check => parts.extend(self.ask_for_fix()),
            Step::Present => parts.push(self.ask_for_report()),
            // They are part of no turn, and have a briefing of their own.
            Step::Review | Step::Ask => {}
        }
        text::visible(&(parts.join("\n\n") + "\n")).into()
    }

    /// The protected files with neither an approval nor a reason for their current content.
    pub fn unexplained_files(&self) -> impl Iterator<Item = &'a ProtectedFile> {
        let files = self.review.protected.iter();
        files.filter(|file| file.approved_by.is_none() && file.reason.is_none())
    }

    /// The maintained groups that are untouched, and have no reason.
    pub fn unexplained_groups(&self) -> impl Iterator<Item = &'a MaintainedGroup> {
        let groups = self.config.maintained().iter().zip(&self.review.maintained);
        groups.filter_map(|(group, seen)| (!seen.touched && seen.reason.is_none()).then_some(group))
    }

    fn task(&self) -> &'a Task {
        &self.review.outline.task
    }

    fn goal(&self) -> String {
        let task = self.task();
        let (code, target, goal) = (&task.code, &task.target, &task.brief.goal);
        let mut told = format!(
            "# The task\n\nTask `{code}`, to be merged into `{target}`. Its goal:\n\n{goal}"
        );
        told.extend(task.brief.prompt.iter().map(|more| format!("\n\n{more}")));
        let attached = section(
            "\n\nThese files are attached to the task. Look at each with `lazy_artifact_get` before \
             you start. For an image, pass `view: true`.",
            task.given_artifacts()
                .map(|file| format!("`{}`", file.name)),
        );
        told.extend(attached);
        told
    }

    fn progress(&self) -> Option<String> {
        let earlier = self.task().turns.iter().rev().nth(1);
        if earlier.is_none() && self.review.outline.change.is_empty() {
            return None;
        }
        let mut told = String::from(
            "# Where it stands\n\nWork on this task has begun, so continue from what is in the \
             worktree. `lazy_diff` shows the change so far, and `lazy_show` any earlier report and \
             comments.",
        );
        if let Some(cause) = earlier.and_then(|turn| turn.cause.as_ref()) {
            told += &format!(" The last turn did not finish:\n\n{}", fenced(cause));
        }
        Some(told)
    }

    fn checkout(&self) -> Option<String> {
        let task = self.task();
        Some(
            match self.review.worktree_status.as_ref()?.off_branch.as_ref()? {
                OffBranch::Operation(Operation::Merge) => format!(
                    "# A merge to resolve\n\nA merge of `{}` is in progress in the worktree. Resolve \
                 it first, keeping the intent of both sides, then call `lazy_commit`. It cannot be \
                 committed while a conflict marker is left. The conflicts:\n\n{}",
                    task.target,
                    bullets(self.review.conflicts(), MOST_FILES)
                ),
                off_branch => format!(
                    "# The worktree\n\nThe worktree is {off_branch}. First switch it back to `{}`, \
                 losing no work.",
                    task.branch_name()?
                ),
            },
        )
    }

    fn feedback(&self) -> Option<String> {
        let comments = self.review.comments.iter();
        let comments = comments.filter(|placed| placed.comment.status() == CommentStatus::Queued);
        let mut parts: Vec<String> = comments.map(comment).collect();
        if !parts.is_empty() {
            parts.push(
                "Act on each comment, then answer it in a sentence or two with `lazy_reply`. If \
                 you disagree, say why there."
                    .into(),
            );
        }
        parts.extend(self.task().queued_decisions().filter_map(decision));
        (!parts.is_empty()).then(|| format!("# Feedback\n\n{}", parts.join("\n\n")))
    }

    fn open_items(&self) -> Option<String> {
        let open = self.task().blocking_items();
        let titles = open.map(|raised| format!("{}: {}", raised.id, raised.item.title));
        section(
            "# Still undecided\n\nThese blocking items are open, so `lazy_final` is refused. Do \
             what you can without the answers, and do not raise them again.",
            titles,
        )
    }

    fn check(&self) -> String {
        let commands = self.config.accept_check().into_iter();
        let commands = commands.chain(self.config.pre_accept().iter().map(String::as_str));
        let commands: Vec<String> = commands.map(fenced).collect();
        match commands.is_empty() {
            true => format!("# Tests\n\n{DO_NOT_WEAKEN}"),
            false => format!(
                "# The check\n\nThe task lands only if this passes on its merge with `{}`:\n\n{}\n\n{DO_NOT_WEAKEN}",
                self.task().target,
                commands.join("\n\n")
            ),
        }
    }

    fn last_check(&self) -> Option<String> {
        let age = match self.review.check_is_current {
            true => "",
            false => " The task or its target has changed since, so run it again first.",
        };
        // A refusal that was sent to the agent has the output already.
        let transcript = self.review.failed_check()?.run.transcript();
        let is_quoted =
            (self.task().queued_comments()).any(|comment| comment.body.contains(&transcript));
        Some(format!(
            "# The check failed\n\n{}\n\nFind the cause and fix it.{age}",
            self.check_failure(is_quoted)?
        ))
    }

    fn ask_for_fix(&self) -> Option<String> {
        Some(format!(
            "{}\n\nThe task cannot land until it passes. Find the cause and fix it, and do nothing \
             else in this step. lazy then runs the check again. {DO_NOT_WEAKEN}",
            self.check_failure(false)?
        ))
    }

    fn check_failure(&self, is_quoted: bool) -> Option<String> {
        let record = self.review.failed_check()?;
        let lacks_target = record.merged && self.review.outline.head() == Some(&record.head);
        Some(format!(
            "The project's check {} on this task merged with `{}`.{} Untracked files that would not \
             land were left out.\n\n{}",
            record.run.outcome(),
            self.task().target,
            if lacks_target {
                " The worktree does not have that merge yet: `lazy_sync` makes it."
            } else {
                ""
            },
            match is_quoted {
                true => "Its output is in a comment below.".into(),
                false => output_of(&record.run, MOST_OUTPUT),
            }
        ))
    }

    fn protected(&self) -> Option<String> {
        let patterns = self.config.protected().iter();
        let which = match self.config.protect_new() {
            true => "Adding, changing or deleting",
            false => "Changing or deleting",
        };
        let lead = format!(
            "# Protected files\n\n{which} a file that matches one of these needs a person's \
             approval. Do so only if the task needs it, and say why with `lazy_justify_protected`."
        );
        section(
            &lead,
            patterns.map(|pattern| format!("`{}`", pattern.as_str())),
        )
    }

    fn maintained(&self) -> Option<String> {
        section(
            "# Files to keep up to date\n\nUpdate each of these groups, or say why it needs no \
             change with `lazy_justify_maintain`.",
            self.config.maintained().iter().map(group),
        )
    }

    fn how_to_end(&self) -> String {
        let report = match self.task().reviewer {
            Reviewer::Human => {
                "If a report and a walkthrough are needed, you will be asked for them next."
            }
            Reviewer::Agent => "Another agent reviews this task, from that message and the diff.",
        };
        let servers = match self.config.runner() {
            Some(_) => {
                "You run in a container: when this step ends, your processes are stopped, and \
                 files outside this checkout and your home are lost. The git directory is \
                 read-only, so lazy commits for you; to restore a file, run `git show COMMIT:PATH \
                 > PATH`."
            }
            None => {
                "A server that you detach (`nohup ... &`) keeps running for the reviewer to try."
            }
        };
        format!("{HOW_TO_END} {report}\n- {servers}")
    }

    fn ask_about_protected(&self) -> String {
        let base = self.review.outline.range.as_ref().map(|range| &range.base);
        format!(
            "This task changes protected files, which a person must approve:\n\n{}\n\nFor each, \
             either restore it to its content at commit {}, or keep it and call \
             `lazy_justify_protected` with one sentence on why the task needs that change. Do not \
             keep a change whose only purpose is to make a failing check pass. Do nothing else in \
             this step.",
            bullets(
                self.unexplained_files().map(ProtectedFile::path),
                MOST_FILES
            ),
            base.map_or("", |base| base.as_str()),
        )
    }

    fn ask_about_groups(&self) -> String {
        format!(
            "This project keeps some files up to date with every change, and this task has not \
             touched these:\n\n{}\n\nFor each group, either update it, or call \
             `lazy_justify_maintain` with its title and one sentence on why it needs no change. \
             Do nothing else in this step.",
            bullets(self.unexplained_groups().map(group), usize::MAX)
        )
    }

    fn ask_for_report(&self) -> String {
        let entries = self.review.outline.change.entries();
        let files = entries.iter().enumerate().map(|(file, entry)| {
            let size = self.review.reading.tally(&[file]);
            format!("{} (+{} -{})", entry.path, size.added, size.removed)
        });
        let mut told = format!(
            "A person will now review this task. Present it to them.\n\n{HOW_TO_REPORT}\n\n\
             The change has {}, which `lazy_diff` shows:\n\n{}",
            count(entries.len(), "file"),
            bullets(files, MOST_FILES)
        );
        let check = self
            .review
            .failed_check()
            .filter(|_| self.review.check_is_current);
        let post_turn = self.task().turns.last().and_then(Turn::failed_check);
        for run in check.map(|record| &record.run).into_iter().chain(post_turn) {
            told += &format!(
                "\n\nThe project's check {} just now, and the reviewer will see that. Say in the \
                 report what it means.\n\n{}",
                run.outcome(),
                output_of(run, 2000)
            );
        }
        told
    }
}

/// Ends the prompt of a `work` step that follows a hook's refusal of lazy's commit.
pub fn refused_commit(failure: &HookFailure) -> String {
    format!(
        "\n# Your work is not committed\n\nlazy tried to commit what you left in the worktree, and \
         one of the project's git hooks refused. Fix what the hook reports, then commit with \
         `lazy_commit`, with a message that the project accepts. Do not change or bypass the \
         hook.\n\n{}\n",
        fenced(&failure.to_string())
    )
}

/// The transcript of `run`, with at most `most` characters of each stream. Most of those are from its
/// end, where a check sums up.
fn output_of(run: &Run, most: usize) -> String {
    let shorten = |Output(text): &Output| {
        let length = text.chars().count();
        if length <= most {
            return Output(text.clone());
        }
        let start: String = text.chars().take(most / 4).collect();
        let end: String = text.chars().skip(length - (most - most / 4)).collect();
        Output(format!(
            "{start}\n[... {} characters left out ...]\n{end}",
            length - most
        ))
    };
    let run = Run {
        stdout: shorten(&run.stdout),
        stderr: shorten(&run.stderr),
        ..run.clone()
    };
    fenced(&run.transcript())
}

/// `lead` and a list, unless the list is empty.
fn section(lead: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let list = bullets(items, usize::MAX);
    (!list.is_empty()).then(|| format!("{lead}\n\n{list}"))
}

fn group(group: &MaintainedGroup) -> String {
    let mut told = format!("{} (`{}`)", group.title, group.pattern.as_str());
    told.extend(group.instructions.iter().map(|how| format!(": {how}")));
    told
}

/// The whole thread, since the agent may be in a new conversation.
pub(super) fn comment(placed: &PlacedComment) -> String {
    let comment = &placed.comment;
    let (id, by) = (comment.id, &comment.by);
    let mut told = match placed.location().zip(comment.anchor.as_ref()) {
        Some((location, anchor)) => format!(
            "## Comment {id}, from {by}, on {location}\n\n{}",
            fenced(&anchor.quote)
        ),
        None => format!("## Comment {id}, from {by}"),
    };
    for message in comment.messages() {
        told += match message.id.reply {
            None => String::new(),
            Some(_) if message.from_agent => "\n\n### Your reply".into(),
            Some(_) if message.is_unsent() => format!("\n\n### New reply from {}", message.by),
            Some(_) => format!("\n\n### Reply from {}", message.by),
        }
        .as_str();
        told += &format!("\n\n{}", message.body);
        if message.is_unsent() && message.revisions.is_edited() {
            told += "\n\n(Its author has edited this. It replaces any earlier text.)";
        }
        if let Some(commit) = &message.revisions.applied {
            told += &format!("\n\n(This suggestion is committed, as {}.)", commit.short());
        } else if !message.from_agent && message.suggestion().is_some() {
            told += "\n\n(The `suggestion` block is the text to put in place of the quoted lines.)";
        }
    }
    told
}

pub(super) fn decision(raised: &Raised) -> Option<String> {
    let decision = raised.decision.as_ref()?;
    let (id, title, by) = (raised.id, &raised.item.title, &decision.by);
    let ruling = match &decision.ruling {
        Ruling::Responded => format!("Answered by {by}:"),
        Ruling::Acknowledged => format!("Acknowledged by {by}."),
        Ruling::Dismissed => format!("Dismissed by {by}, so do not pursue it."),
        Ruling::Promoted(task) => format!("It is now task `{task}`, so leave it out of this one."),
    };
    let mut told = format!("## Your item {id}: {title}\n\n{ruling}");
    told.extend(decision.text.iter().map(|text| format!("\n\n{text}")));
    Some(told)
}

/// `code` in a fence that nothing in it can close.
pub(crate) fn fenced(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    let code = code.replace("\r\n", "\n");
    format!("{fence}\n{}\n{fence}", code.trim_end_matches('\n'))
}

#[cfg(test)]
mod tests {
    use super::fenced;

    #[test]
    fn quoted_code_cannot_close_its_fence() {
        assert_eq!(fenced("a\r\n"), "```\na\n```");
        assert_eq!(fenced("```sh"), "````\n```sh\n````");
    }
}
