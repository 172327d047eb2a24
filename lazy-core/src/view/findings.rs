//! "Look here first": what lazy itself found, set apart from what the agent says.

use serde::Serialize;

use super::Review;
use crate::accept::Check;
use crate::base::RepoPath;
use crate::base::text::count;
use crate::diff::{Entry, FileStatus};
use crate::task::Status;

/// How much a finding should worry the reviewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Alert,
    Note,
    Good,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub code: &'static str,
    pub level: Level,
    /// One short line.
    pub title: String,
    pub details: Vec<Detail>,
}

/// A line under a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Detail {
    pub path: Option<RepoPath>,
    /// lazy's words.
    pub text: Option<String>,
    /// The agent's words, to be shown as such.
    pub agent_says: Option<String>,
}

impl Detail {
    fn path(path: &RepoPath) -> Self {
        Self {
            path: Some(path.clone()),
            ..Self::default()
        }
    }

    fn text(text: impl Into<String>) -> Self {
        Self::default().with_text(text)
    }

    fn with_text(self, text: impl Into<String>) -> Self {
        Self {
            text: Some(text.into()),
            ..self
        }
    }

    fn with_agent(self, says: Option<&String>) -> Self {
        Self {
            agent_says: says.cloned(),
            ..self
        }
    }
}

/// A finding titled "N `noun`s `rest`", if there are any details.
fn counted(
    code: &'static str,
    level: Level,
    noun: &str,
    rest: &str,
    details: impl Iterator<Item = Detail>,
) -> Option<Finding> {
    let details: Vec<Detail> = details.collect();
    let title = format!("{} {rest}", count(details.len(), noun))
        .trim_end()
        .into();
    (!details.is_empty()).then_some(Finding {
        code,
        level,
        title,
        details,
    })
}

fn paths(paths: &[RepoPath]) -> impl Iterator<Item = Detail> {
    paths.iter().map(Detail::path)
}

impl Review {
    /// What to look at first, in the order that every surface shows it.
    pub fn findings(&self) -> Vec<Finding> {
        use Level::{Alert, Note};
        let (task, entries) = (&self.outline.task, self.outline.change.entries());
        let blocking = (task.blocking_items())
            .map(|raised| Detail::text(raised.id.to_string()).with_agent(Some(&raised.item.title)));
        let new = self
            .newly_protected
            .iter()
            .map(|&file| Detail::path(&entries[file].path));
        let steering = entries.iter().filter(|entry| entry.names().any(steers_git));
        let skipped = (self
            .maintained
            .iter()
            .filter(|group| !group.touched && !entries.is_empty()))
        .map(|group| Detail::text(&group.title).with_agent(group.reason.as_ref()));
        let secrets = self.facts.secrets.iter().map(|secret| {
            Detail::path(&secret.path).with_text(format!("line {}: {}", secret.line, secret.kind))
        });
        let absent = "reverted, and not in this diff";
        let target = format!("with `{}`", task.target);
        let findings = [
            counted("blocking-items", Alert, "blocking item", "", blocking),
            counted(
                "secrets",
                Alert,
                "credential",
                "in the task's commits",
                secrets,
            ),
            self.failed_turn(),
            self.protected_files(),
            counted(
                "reverted-protected",
                Alert,
                "protected file",
                absent,
                paths(self.reverted()),
            ),
            counted(
                "new-protected",
                Note,
                "new file",
                "under a protected pattern",
                new,
            ),
            counted(
                "deleted-tests",
                Alert,
                "test file",
                "deleted",
                entries.iter().filter_map(deleted_test),
            ),
            counted(
                "check-inputs",
                Alert,
                "changed file",
                "that the check depends on",
                paths(&self.facts.check_inputs),
            ),
            counted(
                "git-settings",
                Note,
                "changed file",
                "that git obeys",
                steering.map(|e| Detail::path(&e.path)),
            ),
            counted(
                "maintained-skipped",
                Note,
                "maintained group",
                "skipped",
                skipped,
            ),
            self.uncommitted_work(),
            counted(
                "conflicts",
                Alert,
                "conflict",
                &target,
                paths(self.conflicts()),
            ),
            self.post_turn(),
            self.last_check(),
        ];
        findings.into_iter().flatten().collect()
    }

    fn failed_turn(&self) -> Option<Finding> {
        let turn = self.outline.task.turns.last()?;
        let ending = turn.ending.filter(|ending| ending.is_abnormal())?;
        let title = format!("Turn {} ended as {}", turn.number, ending.as_str());
        let details = turn.cause.iter().map(Detail::text).collect();
        Some(Finding {
            code: "turn-failed",
            level: Level::Alert,
            title,
            details,
        })
    }

    fn protected_files(&self) -> Option<Finding> {
        let details = self.protected.iter().map(|protected| {
            let state = match (&protected.approved_by, protected.file) {
                (Some(who), _) => format!("approved by {who}"),
                (None, Some(_)) => "needs approval".into(),
                (None, None) => "needs approval; the merge changes it, since the target moved a file of the task's here".into(),
            };
            Detail::path(protected.path()).with_text(state).with_agent(protected.reason.as_ref())
        });
        let pending = self
            .protected
            .iter()
            .any(|protected| protected.approved_by.is_none());
        counted(
            "protected",
            if pending { Level::Alert } else { Level::Note },
            "protected file",
            "changed",
            details,
        )
    }

    /// That the task's checkout holds work which the diff does not, if it does.
    pub fn uncommitted_work(&self) -> Option<Finding> {
        let place = self
            .worktree_status
            .as_ref()
            .filter(|place| !place.is_clean())?;
        let title = match (&place.off_branch, place.uncommitted.paths().count()) {
            (Some(off_branch), _) => format!("The worktree is {off_branch}"),
            (None, files) => format!("{} uncommitted, and not in this diff", count(files, "file")),
        };
        let details = place.uncommitted.paths().map(Detail::path).collect();
        Some(Finding {
            code: "uncommitted",
            level: Level::Alert,
            title,
            details,
        })
    }

    fn post_turn(&self) -> Option<Finding> {
        let turn = self.outline.task.turns.last()?;
        let run = turn.post_turn.as_ref()?;
        let (outcome, elapsed) = (run.outcome(), run.elapsed());
        let printed = run.last_lines().into_iter().filter(|_| !run.passed());
        let command = Detail::text(format!("`{}`", run.command));
        Some(Finding {
            code: "post-turn",
            level: if run.passed() {
                Level::Good
            } else {
                Level::Alert
            },
            title: format!("post_turn {outcome} after turn {} ({elapsed})", turn.number),
            details: [command]
                .into_iter()
                .chain(printed.map(Detail::text))
                .collect(),
        })
    }

    fn last_check(&self) -> Option<Finding> {
        let task = &self.outline.task;
        let Some(check) = &self.check else {
            let waiting = self.facts.check == Check::Waiting && task.status() == Status::Parked;
            let title = "The check has not run yet".into();
            return waiting.then_some(Finding {
                code: "check",
                level: Level::Note,
                title,
                details: Vec::new(),
            });
        };
        let run = &check.run;
        let (tree, level) = match (self.check_is_current, run.passed()) {
            (true, true) => ("this tree", Level::Good),
            (true, false) => ("this tree", Level::Alert),
            (false, _) => ("another tree or with other settings", Level::Note),
        };
        let title = format!("Check {} on {tree} ({})", run.outcome(), run.elapsed());
        let details = vec![Detail::text(format!(
            "`{}`, in {}",
            run.command,
            check.place()
        ))];
        Some(Finding {
            code: "check",
            level,
            title,
            details,
        })
    }
}

/// Whether `path` changes what git shows, ignores or fetches.
fn steers_git(path: &RepoPath) -> bool {
    matches!(
        path.file_name(),
        b".gitattributes" | b".gitignore" | b".gitmodules"
    )
}

/// A test file that is deleted, or is renamed to something that no longer looks like one.
fn deleted_test(entry: &Entry) -> Option<Detail> {
    match (entry.status(), &entry.old_path) {
        (FileStatus::Deleted, _) if is_test(&entry.path) => Some(Detail::path(&entry.path)),
        (_, Some(old)) if is_test(old) && !is_test(&entry.path) => {
            Some(Detail::path(old).with_text(format!("renamed to {}", entry.path)))
        }
        _ => None,
    }
}

/// Whether a directory or the file's name has "test" or "spec" as a word of its own.
fn is_test(path: &RepoPath) -> bool {
    let path = path.to_text();
    let is_word = |word: &str| {
        ["test", "tests", "spec", "specs", "e2e", "conftest"]
            .iter()
            .any(|w| word.eq_ignore_ascii_case(w))
    };
    let in_camel_case = |word: &str| {
        ["Test", "Tests", "Spec"]
            .iter()
            .any(|end| word.ends_with(end))
    };
    !path.ends_with(".md")
        && path
            .split(['/', '_', '-', '.'])
            .any(|word| is_word(word) || in_camel_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_files_are_known_by_the_usual_conventions() {
        for test in [
            "tests/a.rs",
            "a_test.go",
            "test_a.py",
            "a.spec.ts",
            "__tests__/a.js",
            "ATest.java",
            "src/tests.rs",
        ] {
            assert!(is_test(&test.into()), "{test}");
        }
        for other in [
            "src/latest.rs",
            "contest/a.rs",
            "inspect.py",
            "docs/spec.md",
        ] {
            assert!(!is_test(&other.into()), "{other}");
        }
    }
}
