//! Finding the two ends of a partial view, and the change between them.

use std::collections::HashSet;

use crate::base::{Coded, RepoPath, Result, TaskCode, text};
use crate::diff::{FileDiff, FileSummary, ObjectId};
use crate::ports::Upstream;
use crate::services::Changes;
use crate::task::{Actor, Commit, CommitRange};
use crate::view::{Choice, DiffOptions, NotFound, Outline, Partial, Regions, Selection, Source};

/// How many commits a picker offers, from the newest.
const COMMITS_OFFERED: usize = 100;

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "`{given}` is not one of the commits of task {task}. Name one by its id, or as HEAD or HEAD~1. \
     The latest are:\n{latest}"
)]
struct NoSuchCommit {
    task: TaskCode,
    given: String,
    latest: String,
}

impl Coded for NoSuchCommit {
    fn code(&self) -> &'static str {
        "not-found"
    }
}

/// An earlier head, moved onto the base of a later one.
pub(super) struct Start {
    /// A commit or a tree.
    pub files: ObjectId,
    conflicts: Vec<RepoPath>,
}

impl Changes {
    /// `outline`, which is of the whole change, narrowed as `options` ask.
    pub(crate) fn select(
        &self,
        actor: &Actor,
        outline: Outline,
        options: &DiffOptions,
    ) -> Result<Outline> {
        if *options == DiffOptions::default() {
            return Ok(outline);
        }
        outline.task.require_branch()?;
        let Some(whole) = outline.range.clone() else {
            return Ok(outline);
        };
        let mut partial = Partial {
            whole: whole.clone(),
            ignores_whitespace: options.ignore_whitespace,
            from: None,
            subject: "the whole change".into(),
            skips_target: false,
            conflicts: Vec::new(),
        };
        let (from, to) = match &options.selection {
            Selection::Whole => return self.narrow(outline, whole, partial),
            Selection::SinceReview => {
                let Some(reviewed) = self.last_reviewed(actor, &outline)? else {
                    partial.subject += ", since you have not yet read all of it";
                    return self.narrow(outline, whole, partial);
                };
                let short = reviewed.head.short();
                partial.subject = format!("the changes since your review of {short}");
                (reviewed.head, whole.head)
            }
            &Selection::Turn(number) => {
                partial.subject = format!("turn {number}");
                self.ends_of_turn(&outline, number, &whole.head)?
            }
            Selection::Commit(revision) => {
                let commit = self.find_commit(&outline, revision, &whole.head)?;
                let subject = subject_of(&commit);
                partial.subject = format!("commit {} ({subject})", commit.id.short());
                (commit.parents[0].clone(), commit.id)
            }
        };
        let Start { files, conflicts } = self.start(&outline, &from, &to)?;
        (partial.skips_target, partial.conflicts) = (files != from, conflicts);
        partial.from = Some(from);
        let range = CommitRange {
            base: files,
            head: to,
        };
        self.narrow(outline, range, partial)
    }

    /// `outline` narrowed to what the task has changed since an agent's review of `from`, if any.
    pub(crate) fn since(&self, outline: Outline, from: Option<&ObjectId>) -> Result<Outline> {
        let Some((from, whole)) = from.zip(outline.whole_range().cloned()) else {
            return Ok(outline);
        };
        let Start { files, conflicts } = self.start(&outline, from, &whole.head)?;
        let partial = Partial {
            ignores_whitespace: outline.ignores_whitespace(),
            from: Some(from.clone()),
            subject: format!("the changes since your review of {}", from.short()),
            skips_target: files != *from,
            conflicts,
            whole,
        };
        let (base, head) = (files, partial.whole.head.clone());
        self.narrow(outline, CommitRange { base, head }, partial)
    }

    /// `outline` with the change of `range`. Regions belong to the whole change.
    pub(crate) fn narrow(
        &self,
        mut outline: Outline,
        range: CommitRange,
        partial: Partial,
    ) -> Result<Outline> {
        if range != partial.whole {
            outline.change = self.objects.change(&range)?;
            outline.regions = Regions {
                source: Source::None,
                list: Vec::new(),
                notes: Vec::new(),
            };
        }
        outline.folds = None;
        (outline.range, outline.partial) = (Some(range), Some(partial));
        Ok(outline)
    }

    /// The outline that a partial one was narrowed from.
    pub(crate) fn whole_of(&self, outline: &Outline) -> Result<Outline> {
        self.outline_of(outline.task.clone(), outline.whole_range().cloned())
    }

    /// The change that the person last read or signed off.
    pub(crate) fn last_reviewed(
        &self,
        actor: &Actor,
        outline: &Outline,
    ) -> Result<Option<CommitRange>> {
        Ok(self.shown(actor, outline)?.and_then(|shown| shown.reviewed))
    }

    /// What a person can pick: the whole change, what is new, each turn, and each commit.
    pub(crate) fn choices(&self, actor: &Actor, outline: &Outline) -> Result<Vec<Choice>> {
        let choice = |selection, label: &str, detail: String| Choice {
            selection,
            label: label.into(),
            detail,
        };
        let mut choices = vec![choice(Selection::Whole, "All changes", String::new())];
        let Some(head) = outline.whole_range().map(|range| &range.head) else {
            return Ok(choices);
        };
        choices.extend(self.last_reviewed(actor, outline)?.map(|reviewed| {
            let detail = match reviewed.head == *head {
                true => "nothing new".into(),
                false => format!("from {}", reviewed.head.short()),
            };
            choice(Selection::SinceReview, "Since your last review", detail)
        }));
        for turn in outline.task.turns.iter().rev() {
            let heads = outline.task.heads_of_turn(turn.number, head);
            let detail = match heads.is_some_and(|[start, end]| start == end) {
                true => "no commits".into(),
                false => one_line(turn.final_message().unwrap_or_default()),
            };
            let label = format!("Turn {}", turn.number);
            choices.push(choice(Selection::Turn(turn.number), &label, detail));
        }
        let commits = self.own_commits(outline, std::slice::from_ref(head))?;
        choices.extend(commits.iter().take(COMMITS_OFFERED).map(|commit| {
            let selection = Selection::Commit(commit.id.to_string());
            choice(selection, commit.id.short(), subject_of(commit))
        }));
        Ok(choices)
    }

    fn ends_of_turn(
        &self,
        outline: &Outline,
        number: usize,
        head: &ObjectId,
    ) -> Result<(ObjectId, ObjectId)> {
        let task = &outline.task;
        let unknown = || NotFound::new(task, "turn", &number.to_string(), 1..=task.turns.len());
        let [start, end] = task.heads_of_turn(number, head).ok_or_else(unknown)?;
        let end = end.or(task.fork.clone()).ok_or_else(unknown)?;
        let start = start.map_or_else(|| self.fork_of(outline, &end), Ok)?;
        Ok((start, end))
    }

    /// A commit that an amend or a rebase has replaced can still be named.
    fn find_commit(&self, outline: &Outline, revision: &str, head: &ObjectId) -> Result<Commit> {
        let is_suffix = |rest: &&str| rest.is_empty() || rest.starts_with(['~', '^']);
        let from_head = |name: &str| revision.strip_prefix(name).filter(is_suffix);
        let named = match from_head("HEAD").or_else(|| from_head("@")) {
            Some(rest) => self.git.resolve(&format!("{head}{rest}"))?,
            None => self.git.resolve(revision)?,
        };
        let heads = Vec::from_iter(outline.task.heads.iter().chain([head]).cloned());
        let mut commits = self.own_commits(outline, &heads)?.into_iter();
        if let Some(commit) = commits.find(|commit| Some(&commit.id) == named.as_ref()) {
            return Ok(commit);
        }
        let commits = self.own_commits(outline, std::slice::from_ref(head))?;
        let line = |commit: &Commit| format!("{} {}", commit.id.short(), subject_of(commit));
        let given = one_line(revision);
        Err(match commits.is_empty() {
            true => NotFound::new(&outline.task, "commit", &given, [""; 0]).into(),
            false => NoSuchCommit {
                task: outline.task.code.clone(),
                given,
                latest: text::bullets(commits.iter().map(line), 5),
            }
            .into(),
        })
    }

    /// The commits of `heads` that did not come from the target, newest first. The last of `heads`
    /// is the current one.
    fn own_commits(&self, outline: &Outline, heads: &[ObjectId]) -> Result<Vec<Commit>> {
        let Some(head) = heads.last() else {
            return Ok(Vec::new());
        };
        let upstream = self.upstream_at(outline, head)?;
        let except = Vec::from_iter(upstream.commits().cloned());
        let list = || Ok(self.git.commits(heads, &except)?);
        let mut commits: Vec<Commit> = self.objects.cached("commits", (heads, &except), list)?;
        commits.retain(|commit| !commit.parents.is_empty());
        Ok(commits)
    }

    /// The target as the other side of a diff with `head`. For an ended task, it is the target of
    /// that time.
    fn upstream_at(&self, outline: &Outline, head: &ObjectId) -> Result<Upstream> {
        let onto = outline.task.landed().map(|landed| &landed.onto);
        let tip = match (outline.target_tip.as_ref().or(onto), outline.whole_range()) {
            (Some(tip), _) => tip.clone(),
            (None, Some(range)) => self.objects.sides(range)?.0,
            (None, None) => head.clone(),
        };
        self.merges.upstream(&outline.task, &tip, head)
    }

    fn fork_of(&self, outline: &Outline, head: &ObjectId) -> Result<ObjectId> {
        (self.merges).fork_point(&self.upstream_at(outline, head)?, head)
    }

    /// The task's change as it was at `head`.
    pub(super) fn range_at(&self, outline: &Outline, head: &ObjectId) -> Result<CommitRange> {
        if let Some(whole) = outline.whole_range().filter(|whole| whole.head == *head) {
            return Ok(whole.clone());
        }
        Ok(CommitRange {
            base: self.fork_of(outline, head)?,
            head: head.clone(),
        })
    }

    /// The work of `from` on the base of `to`, so that a diff from there to `to` has nothing that
    /// came from the target.
    pub(super) fn start(&self, outline: &Outline, from: &ObjectId, to: &ObjectId) -> Result<Start> {
        let (old_base, new_base) = (self.fork_of(outline, from)?, self.fork_of(outline, to)?);
        let (files, conflicts) = if old_base == new_base {
            (from.clone(), Vec::new())
        } else if old_base == *from {
            (new_base, Vec::new())
        } else {
            let task = &outline.task;
            let onto = Upstream {
                absorbed: vec![old_base],
                ..self.merges.target_at(&task.target, &new_base)?
            };
            self.objects.cached("rebased", (&onto, from), || {
                let merge = self.git.merge(&onto, from)?;
                self.git.keep(&task.code, &[&merge.tree])?;
                Ok((merge.tree, merge.conflicts))
            })?
        };
        Ok(Start { files, conflicts })
    }

    /// The summary of each file of `outline`, as it is shown.
    pub(super) fn summaries_of(
        &self,
        outline: &Outline,
        range: &CommitRange,
    ) -> Result<Vec<FileSummary>> {
        let mut summaries = self.shown_summaries(&outline.task.target, range)?;
        if !outline.ignores_whitespace() {
            return Ok(summaries);
        }
        let entries = Vec::from_iter(outline.change.entries());
        let bare: Vec<FileSummary> = self.objects.cached("no-whitespace", range, || {
            self.objects.map_files(&entries, |at, old, new| {
                let diff = FileDiff::new(entries[at], old, new);
                diff.ignoring_whitespace().summary()
            })
        })?;
        // A converted diff has another kind than its stored bytes, and keeps its whitespace.
        for (summary, bare) in summaries.iter_mut().zip(bare) {
            if summary.kind == bare.kind {
                *summary = bare;
            }
        }
        Ok(summaries)
    }

    /// Those of `files` in which `outline` hides no change to whitespace.
    pub(super) fn shown_in_full(
        &self,
        outline: &Outline,
        files: &[usize],
    ) -> Result<HashSet<usize>> {
        let mut files: HashSet<usize> = files.iter().copied().collect();
        if let Some(range) = outline
            .range
            .as_ref()
            .filter(|_| outline.ignores_whitespace())
        {
            let all = self.shown_summaries(&outline.task.target, range)?;
            let shown = self.summaries_of(outline, range)?;
            files.retain(|&file| all[file].marks == shown[file].marks);
        }
        Ok(files)
    }
}

fn subject_of(commit: &Commit) -> String {
    one_line(&commit.subject)
}

fn one_line(text: &str) -> String {
    text::visible_line(&text::shorten(text::first_line(text), 72)).into()
}
