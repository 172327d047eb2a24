//! `lazy accept`

use lazy_core::internal::frontend::{ObjectId, Override, json};
use lazy_core::{AcceptOptions, Acceptance, CheckIn, MergeStyle, QueueOutcome, TaskCode, Watch};

use crate::session::{Session, TaskArg, confirm_unseen};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui, done};

/// Merge tasks that pass their gates
///
/// Tasks are taken in the order given, and each is checked on top of the last. A refused task does
/// not stop the rest. With --queue they are checked together, in the background.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The tasks' codes. Optional inside a task's worktree
    #[arg(value_name = "TASK")]
    tasks: Vec<TaskCode>,
    /// Judge every gate but the check, add the tasks to the queue, and return
    #[arg(long)]
    queue: bool,
    /// With --queue, wait for the results
    #[arg(long, requires = "queue")]
    wait: bool,
    /// Fetch, check the merge on the remote's tip, and push it before the target moves [default: as
    /// in lazy.toml]
    #[arg(long, overrides_with = "no_push")]
    push: bool,
    /// Land only on the local target, even if lazy.toml says to push or the task has a pull request
    #[arg(long)]
    no_push: bool,
    /// Refuse unless the task is still at this commit, the one that you reviewed
    #[arg(long, value_name = "COMMIT")]
    head: Option<String>,
    /// Approve the change to a protected file, if the task lands
    #[arg(long, value_name = "PATH")]
    approve_file: Vec<String>,
    /// Check the task's own worktree, or a fresh checkout of the merge [default: as in lazy.toml]
    #[arg(long, value_name = "worktree|merge")]
    check_in: Option<CheckIn>,
    /// Land as a merge commit, or as one squashed commit [default: as in lazy.toml]
    #[arg(long, value_name = "merge|squash")]
    style: Option<MergeStyle>,
    /// The commit's subject [default: the task's goal]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    subject: Option<String>,
    /// The commit's text, in place of the goal and the report's summary. Each use adds a paragraph
    #[arg(
        long,
        short,
        value_name = "TEXT",
        allow_hyphen_values = true,
        conflicts_with = "subject"
    )]
    message: Vec<String>,
    /// A reason, recorded with the task and in the commit message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Merge even if the check fails. The failure is still printed, and is noted in the commit
    /// message
    #[arg(long)]
    allow_broken: bool,
    /// Do not run the pre_accept commands
    #[arg(long)]
    skip_pre_accept: bool,
    /// Merge even if a git hook would refuse. Skips pre-merge-commit, pre-commit and commit-msg,
    /// and ignores a failure of pre-push
    #[arg(long)]
    no_verify: bool,
    /// Merge only the committed work of a dirty worktree, and keep the worktree
    #[arg(long)]
    leave_uncommitted: bool,
    /// Merge even if the task's last turn failed or was interrupted
    #[arg(long)]
    allow_unfinished: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    for (flag, is_given) in [
        ("--head", args.head.is_some()),
        ("--subject", args.subject.is_some()),
        ("--message", !args.message.is_empty()),
    ] {
        if is_given && args.tasks.len() > 1 {
            return Err(Failure::Usage(format!(
                "{flag} applies to a single task. Run `lazy accept` once for each task."
            )));
        }
    }
    let session = Session::open(ui)?;
    let mut tasks = args.tasks.clone();
    if tasks.is_empty() {
        tasks.push(session.task(&TaskArg { task: None })?);
    }
    // Resolve every code and ask every question before anything lands, so that a queue can run
    // unattended.
    let mut agreed = Vec::new();
    let options = tasks
        .iter()
        .map(|code| options(ui, &session, &args, code, &mut agreed))
        .collect::<Outcome<Vec<_>>>()?;

    let (meter, mut results) = (Meter::new(), Vec::new());
    let add_all = |watch: &Watch| {
        let watched = options
            .iter()
            .map(|it| it.clone().with_watch(watch.clone()));
        let requests = Vec::from_iter(tasks.iter().cloned().zip(watched));
        session.project.queue().add_all(&session.actor, &requests)
    };
    let added = args.queue.then(|| meter.during(add_all)).transpose()?;
    let mut added = added.into_iter().flatten();
    for (code, options) in tasks
        .iter()
        .zip(options)
        .take_while(|_| !meter.is_cancelled())
    {
        if tasks.len() > 1 && !args.json {
            ui.tell(format!("== {code}"));
        }
        let accept = |watch: &Watch| match added.next() {
            Some(added) if args.wait => wait(&session, code, &added?, watch),
            Some(added) => Ok(added?.to_json()),
            None => {
                let options = options.with_watch(watch.clone());
                Ok(session
                    .project
                    .accept(&session.actor, code, &options)?
                    .to_json())
            }
        };
        match meter.during(accept) {
            Ok(result) => {
                if !args.json {
                    tell(ui, &session, &result);
                }
                results.push(result);
            }
            Err(Failure::Error(kind, message)) if tasks.len() > 1 => {
                ui.error(format!("Task {code} could not be accepted. {message}"));
                results.push(json::AcceptResult::failed(
                    code,
                    json::Message::new(kind, message),
                ));
            }
            Err(failure) => return Err(failure),
        }
    }
    let done = results.iter().filter(|it| it.accepted || it.queued).count();
    if args.json {
        // The exit status says what landed, whether or not anyone reads this.
        let _ = ui.json(&json::AcceptResults { results });
    } else if tasks.len() > 1 {
        let verb = if args.queue && !args.wait {
            "queued"
        } else {
            "accepted"
        };
        ui.tell(format!("{done} of {} tasks were {verb}.", tasks.len()));
    }
    if done == tasks.len() {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}

/// What came of a task that was to be queued, in the form that a plain accept gives.
fn wait(
    session: &Session,
    code: &TaskCode,
    added: &Acceptance,
    watch: &Watch,
) -> Outcome<json::AcceptResult> {
    if !added.verdict().passes() {
        return Ok(added.to_json());
    }
    let result = session.project.queue().wait(code, watch).map_err(|error| match error.code() {
        "interrupted" => Failure::Error(
            "interrupted",
            format!("Stopped waiting. The queue goes on, and `lazy queue cancel {code}` takes the task out."),
        ),
        _ => error.into(),
    })?;
    match (result.outcome(), result.blockers()) {
        // The worker's error code was read from the store, and this process is about to end.
        (QueueOutcome::Failed | QueueOutcome::Cancelled, [error, ..]) => Err(Failure::Error(
            error.code().to_owned().leak(),
            error.message().into(),
        )),
        _ => {
            let mut result = json::AcceptResult::of_queue(code, &result);
            let mut notes = added.notes().to_vec();
            notes.retain(|note| !result.notes.contains(note));
            result.notes.extend(notes);
            Ok(result)
        }
    }
}

/// `agreed` describes the local commits that the person has agreed to push for an earlier task.
fn options(
    ui: &Ui,
    session: &Session,
    args: &Args,
    code: &TaskCode,
    agreed: &mut Vec<String>,
) -> Outcome<AcceptOptions> {
    let (mut options, mut head) = (AcceptOptions::default(), args.head.clone());
    session.project.tasks().task(code)?;
    if ui.can_ask() && head.is_none() {
        let review = session.project.reviews().review(&session.actor, code)?;
        confirm_unseen(ui, &review, &format!("Accept {code} anyway?"))?;
        // A subtask that is earlier in the queue is expected to move this task's head.
        let mut ahead = args.tasks.iter().take_while(|other| *other != code);
        let is_subtask = |other| {
            let other = session.project.tasks().task(other);
            other.is_ok_and(|other| other.parent.as_ref() == Some(code))
        };
        if !ahead.any(is_subtask) {
            head = review.outline.head().map(ToString::to_string);
        }
    }
    if args.push || args.no_push {
        options = options.with_push(args.push);
    }
    if ui.can_ask()
        && let Some(unpushed) =
            (session.project.remotes()).unpushed(&session.actor, code, &options)?
    {
        let description = unpushed.description().to_owned();
        if !agreed.contains(&description) {
            ui.warn(&description);
            if !ui.confirm(&format!("Push them along with {code}?")) {
                let declined = "Nothing was done. `--no-push` lands on the local target only.";
                return Err(Failure::Error("declined", declined.into()));
            }
            agreed.push(description);
        }
        options = options.with_unpushed(&unpushed);
    }
    if !args.approve_file.is_empty() {
        let outline = session.project.reviews().outline(code)?;
        let paths = args
            .approve_file
            .iter()
            .map(|path| session.repo_path(&outline, path));
        options = paths.fold(options, AcceptOptions::with_approved);
    }
    let flags = [
        (args.allow_broken, Override::AllowBroken),
        (args.skip_pre_accept, Override::SkipPreAccept),
        (args.no_verify, Override::NoVerify),
        (args.leave_uncommitted, Override::LeaveUncommitted),
        (args.allow_unfinished, Override::AllowUnfinished),
    ];
    let overrides = flags
        .into_iter()
        .filter_map(|(given, kind)| given.then_some(kind));
    options = overrides.fold(options, AcceptOptions::with_override);
    options = head.into_iter().fold(options, AcceptOptions::with_head);
    options = args
        .check_in
        .into_iter()
        .fold(options, AcceptOptions::with_check_in);
    options = args
        .style
        .into_iter()
        .fold(options, AcceptOptions::with_style);
    options = args
        .subject
        .iter()
        .fold(options, AcceptOptions::with_subject);
    if !args.message.is_empty() {
        options = options.with_message(args.message.join("\n\n"));
    }
    Ok(args.reason.iter().fold(options, AcceptOptions::with_reason))
}

fn tell(ui: &Ui, session: &Session, result: &json::AcceptResult) {
    let code = &result.task;
    for notice in &result.notices {
        ui.warn(format!("{}\n", notice.message));
    }
    if result.accepted || result.queued {
        let task = session.project.tasks().task(code);
        let target = task.map_or_else(|_| "its target".into(), |task| task.target.to_string());
        // A reader that has gone must not stop the remaining tasks.
        let _ = ui.say(match result.queued {
            true => format!("Queued {code} to land on {target}. `lazy queue` shows how it goes."),
            false => done::accept(code, target, result.commit.as_ref().map(ObjectId::as_str)),
        });
    }
    result.notes.iter().for_each(|note| ui.note(note));
    if !result.blockers.is_empty() {
        let messages = result
            .blockers
            .iter()
            .map(|blocker| blocker.message.as_str());
        ui.tell(Vec::from_iter(messages).join("\n\n"));
    }
}
