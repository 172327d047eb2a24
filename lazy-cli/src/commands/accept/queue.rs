//! `lazy queue`

use clap::Subcommand;
use jiff::Timestamp;
use lazy_core::internal::frontend::{Time, json};
use lazy_core::{QueueEntry, QueueOutcome, QueueResult, TaskCode};
use schemars::JsonSchema;
use serde::Serialize;

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::styled::{BOLD, DIM, GREEN, Line, PLAIN, RED, YELLOW, line};
use crate::ui::{Page, Ui};

/// Show the tasks that wait to land, and recent results
///
/// `lazy accept --queue` adds a task. A background worker checks the queued tasks together, lands
/// those that pass, and ends when the queue is empty.
#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Verb>,
    /// Print the queue as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Subcommand)]
enum Verb {
    /// Take tasks out of the queue, even during their check
    Cancel {
        /// The tasks' codes. Optional inside a task's worktree
        #[arg(value_name = "TASK")]
        tasks: Vec<TaskCode>,
    },
}

/// The queue, and what it did last.
#[derive(Serialize, JsonSchema)]
pub struct QueueStatus {
    /// The queued tasks, in order.
    entries: Vec<Entry>,
    /// The last result of each task that has left the queue, newest first: all within an hour of the newest, and at least 20.
    results: Vec<Recent>,
}

/// A task in the queue.
#[derive(Serialize, JsonSchema)]
struct Entry {
    /// The task's code.
    task: TaskCode,
    /// `checking` once the worker has taken the task into a batch, and `waiting` until then.
    #[schemars(extend("enum" = ["waiting", "checking"]))]
    state: &'static str,
    /// Who queued it.
    by: String,
    /// When it was queued, in RFC 3339.
    since: String,
    /// The commit that is to land.
    head: String,
    /// The branch that it is to land on.
    target: String,
}

/// How a task left the queue.
#[derive(Serialize, JsonSchema)]
struct Recent {
    /// `refused` by a gate, `failed` with an error, `cancelled` by someone, or `accepted`.
    #[schemars(with = "String", extend("enum" = ["accepted", "refused", "failed", "cancelled"]))]
    outcome: QueueOutcome,
    /// When, in RFC 3339.
    at: String,
    #[serde(flatten)]
    result: json::AcceptResult,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let queue = session.project.queue();
    if let Some(Verb::Cancel { tasks }) = args.verb {
        return cancel(ui, &session, tasks);
    }
    let (entries, recent) = queue.overview()?;
    if args.json {
        return ui.json(&QueueStatus {
            entries: entries.iter().map(entry).collect(),
            results: recent.iter().map(result).collect(),
        });
    }
    ui.page(|page| {
        if entries.is_empty() {
            page.message("The queue is empty. `lazy accept --queue TASK` adds a task.");
        } else {
            page.section(format!("In the queue ({})", entries.len()), |page| {
                page.columns(entries.iter().map(entry_row).collect());
                crate::ui::queue::progress(page, &queue.progress());
            });
        }
        if !recent.is_empty() {
            page.section("Recent results", |page| recent_results(page, &recent));
        }
    })
}

fn cancel(ui: &Ui, session: &Session, mut tasks: Vec<TaskCode>) -> Outcome {
    if tasks.is_empty() {
        tasks.push(session.task(&TaskArg { task: None })?);
    }
    let results = session.project.queue().cancel_all(&session.actor, &tasks)?;
    let mut outcome = Ok(());
    for (code, result) in tasks.iter().zip(results) {
        match result {
            Ok(()) => ui.say(format!("Took {code} out of the queue."))?,
            Err(error) => {
                ui.error(error.to_string());
                outcome = Err(Failure::Reported);
            }
        }
    }
    outcome
}

fn timestamp(at: Time) -> Timestamp {
    Timestamp::from_second((at.0 / 1000) as i64).unwrap_or_default()
}

fn ago(at: Time) -> String {
    let (count, unit) = match Timestamp::now()
        .duration_since(timestamp(at))
        .as_secs()
        .max(0)
    {
        seconds @ ..60 => (seconds, "s"),
        seconds @ ..3600 => (seconds / 60, " min"),
        seconds @ ..86400 => (seconds / 3600, " h"),
        seconds => (seconds / 86400, " d"),
    };
    format!("{count}{unit} ago")
}

fn entry(entry: &QueueEntry) -> Entry {
    Entry {
        task: entry.task().clone(),
        state: entry.in_queue.state(),
        by: entry.in_queue.by.to_string(),
        since: timestamp(entry.in_queue.since).to_string(),
        head: entry.head().into(),
        target: entry.target().to_string(),
    }
}

fn result((task, at, result): &(TaskCode, Time, QueueResult)) -> Recent {
    Recent {
        outcome: result.outcome(),
        at: timestamp(*at).to_string(),
        result: json::AcceptResult::of_queue(task, result),
    }
}

fn entry_row(entry: &QueueEntry) -> Vec<Line> {
    let in_queue = &entry.in_queue;
    vec![
        line(entry.task(), BOLD),
        line(
            in_queue.state(),
            if entry.is_checking() { YELLOW } else { PLAIN },
        ),
        line(format!("→ {}", entry.target()), PLAIN),
        line(
            format!("queued by {} {}", in_queue.by, ago(in_queue.since)),
            DIM,
        ),
    ]
}

fn recent_results(page: &mut Page, recent: &[(TaskCode, Time, QueueResult)]) {
    let width = recent
        .iter()
        .map(|(task, ..)| task.as_str().len())
        .max()
        .unwrap_or(0);
    for (task, at, result) in recent {
        let outcome = match (result.outcome(), result.commit()) {
            (QueueOutcome::Accepted, Some(commit)) => {
                line(format!("accepted as {commit:.12}"), GREEN)
            }
            (QueueOutcome::Accepted, None) => line("accepted", GREEN),
            (QueueOutcome::Refused, _) => line("refused", RED),
            (QueueOutcome::Cancelled, _) => line("cancelled", PLAIN),
            _ => line("failed", RED),
        };
        page.item(line(task, BOLD).pad(width).add("  ", PLAIN), |page| {
            page.say(Line::dotted([outcome, line(ago(*at), DIM)]));
            for blocker in result.blockers() {
                let summary = blocker.cause().split("\n\n").next().unwrap_or_default();
                page.message(&summary.replace('\n', " "));
            }
            result.notes().iter().for_each(|note| page.hint(note));
        });
    }
    if let Some((task, ..)) = recent
        .iter()
        .find(|(.., it)| it.outcome() == QueueOutcome::Refused)
    {
        page.gap();
        page.hint(format!("`lazy show {task}` has the whole refusal."));
    }
}
