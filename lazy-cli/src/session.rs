//! What a command works with: the current project, the actor, and the selected task.

use std::collections::HashSet;
use std::env;

use camino::Utf8Path;
use lazy_cli::OpenOptions;
use lazy_cli::adapters::agents::REPOSITORY_VARIABLE;
use lazy_core::internal::frontend::{Outline, Review, Step};
use lazy_core::{Actor, Project, TaskCode};

use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};

/// The `TASK` that most commands take.
#[derive(Clone, Debug, clap::Args)]
pub struct TaskArg {
    /// The task's code. Optional inside the task's worktree
    pub task: Option<TaskCode>,
}

pub struct Session {
    pub project: Project,
    pub actor: Actor,
    _resume: Option<ResumeQueue>,
}

/// Resumes the queue when the command ends. At its start, the worker could land a task before a
/// `lazy reject` or `lazy queue cancel` of it.
struct ResumeQueue(Project);

impl Drop for ResumeQueue {
    fn drop(&mut self) {
        if let Err(error) = self.0.queue().resume() {
            Ui.warn(error);
        }
    }
}

impl Session {
    /// Opens the repository that the current directory is in, and finishes what an earlier command
    /// left undone.
    pub fn open(ui: &Ui) -> Outcome<Self> {
        let session = Self::open_without_queue(ui)?;
        let _resume = (session.actor == Actor::Owner).then(|| ResumeQueue(session.project.clone()));
        Ok(Self { _resume, ..session })
    }

    /// Like [`Self::open`], but it never starts the queue's worker, whose checks would get this
    /// process's environment.
    pub fn open_without_queue(ui: &Ui) -> Outcome<Self> {
        let project = open_project()?;
        project
            .tasks()
            .recover()?
            .iter()
            .for_each(|note| ui.note(note));
        Ok(Self {
            project,
            actor: actor(),
            _resume: None,
        })
    }

    /// The task that was named, else the one whose checkout this is.
    pub fn task(&self, given: &TaskArg) -> Outcome<TaskCode> {
        if let Some(code) = &given.task {
            return Ok(code.clone());
        }
        if let Actor::Consulted(code, _) = &self.actor {
            return Ok(code.clone());
        }
        let message = "This directory is not a task's worktree, so give a task code. `lazy list` shows the codes, and `lazy link` creates a task from this branch.";
        self.project
            .tasks()
            .task_here()?
            .ok_or_else(|| Failure::Usage(message.into()))
    }

    /// Calls `read` with the task that was named, for which a unique prefix is enough. Only a command
    /// that changes nothing may use this.
    pub fn read<T>(
        &self,
        given: &TaskArg,
        read: impl Fn(&TaskCode) -> lazy_core::Result<T>,
    ) -> Outcome<T> {
        let code = self.task(given)?;
        match read(&code) {
            Err(error) if error.code() == "no-such-task" => {
                let whole = self.project.tasks().with_prefix(&code)?;
                Ok(read(&whole.ok_or(error)?)?)
            }
            result => Ok(result?),
        }
    }

    /// Like [`Self::task`], but a unique prefix is enough.
    pub fn task_to_read(&self, given: &TaskArg) -> Outcome<TaskCode> {
        self.read(given, |code| Ok(self.project.tasks().task(code)?.code))
    }

    /// The task that `words` start with, and the rest of them. Inside a task's worktree they need
    /// not start with one.
    pub fn leading_task<'a>(&self, words: &'a [String]) -> Outcome<(TaskCode, &'a [String])> {
        let named = words[0].parse::<TaskCode>().map_err(lazy_core::Error::from);
        match named.and_then(|code| self.project.tasks().task(&code)) {
            Ok(task) => Ok((task.code, &words[1..])),
            Err(error) => Ok((self.project.tasks().task_here()?.ok_or(error)?, words)),
        }
    }

    /// The files of `region`, else the files and directories that a person `typed`, else all, in
    /// the walkthrough's order.
    pub fn files(
        &self,
        outline: &Outline,
        region: Option<&str>,
        typed: &[String],
    ) -> Outcome<Vec<usize>> {
        if let Some(id) = region {
            return Ok(outline.region(id)?.files.clone());
        }
        let named = typed
            .iter()
            .map(|path| outline.files_within(&self.repo_path(outline, path)));
        let named: Vec<Vec<usize>> = named.collect::<Result<_, _>>()?;
        let named: HashSet<usize> = named.into_iter().flatten().collect();
        let mut files = outline.order();
        files.retain(|file| typed.is_empty() || named.contains(file));
        Ok(files)
    }

    /// Converts a path that the user typed to one from the repository's root. If it does not name a
    /// changed file as typed, it may be relative to the current directory, as shell completion
    /// writes it.
    pub fn repo_path(&self, outline: &Outline, typed: &str) -> String {
        let from_here = || {
            let absolute = std::path::absolute(typed).ok()?;
            let mut parts: Vec<&str> = Vec::new();
            for part in Utf8Path::from_path(&absolute)?
                .strip_prefix(self.project.tasks().here()?)
                .ok()?
            {
                if part == ".." {
                    parts.pop().map(drop)?
                } else {
                    parts.push(part)
                }
            }
            Some(if parts.is_empty() {
                ".".into()
            } else {
                parts.join("/")
            })
        };
        // Taken literally, `.` would mean the whole repository, wherever it was typed.
        let changed =
            |path: &String| outline.files_within(path).is_ok() || matches!(typed, "." | "./");
        from_here().filter(changed).unwrap_or_else(|| typed.into())
    }
}

/// The project of the repository that the current directory is in, or that it is a throwaway copy of.
pub fn open_project() -> Outcome<Project> {
    let original =
        env::var_os(REPOSITORY_VARIABLE).filter(|_| matches!(actor(), Actor::Consulted(..)));
    let here = (original.map_or_else(env::current_dir, |path| Ok(path.into())))
        .map_err(|error| Failure::file("use", "the current directory", &error))?;
    let program =
        env::current_exe().map_err(|error| Failure::file("find", "the lazy program", &error))?;
    Ok(OpenOptions::new().with_program(program).open(here)?)
}

/// Warns before a decision if the change differs from what the person last saw. On a terminal, also
/// asks for confirmation.
pub fn confirm_unseen(ui: &Ui, review: &Review, question: &str) -> Outcome {
    let Some(notice) = review.verdict.unseen_changes() else {
        return Ok(());
    };
    ui.warn(notice.message());
    if !ui.can_ask() {
        return Ok(());
    }
    let task = &review.outline.task.code;
    let declined = format!(
        "Nothing was done. `lazy diff {task} --unread --full` shows what you have not read."
    );
    ui.confirm(question)
        .then_some(())
        .ok_or(Failure::Error("declined", declined))
}

/// The owner, unless this command was started from inside an agent's step.
fn actor() -> Actor {
    let Some(step) = env::var_os("LAZY_STEP").filter(|step| !step.is_empty()) else {
        return Actor::Owner;
    };
    let named = env::var("LAZY_TASK")
        .ok()
        .and_then(|task| task.parse().ok());
    let task = named.unwrap_or_else(|| "unknown".parse().expect("that is a valid code"));
    match [Step::Review, Step::Ask]
        .into_iter()
        .find(|it| step == it.as_str())
    {
        Some(step) => Actor::Consulted(task, step),
        None => Actor::Step(task),
    }
}
