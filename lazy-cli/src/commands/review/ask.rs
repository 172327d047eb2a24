//! `lazy ask`

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, PoisonError};

use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{About, json};
use lazy_core::{Consultation, Ending, LineRange, Progress, Side, TaskCode, Watch};

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Ui, cancel_on_signals};

/// Ask a task's agent a question, and print its answer
///
/// The agent answers in a throwaway checkout, from a fork of its conversation if it can. This is not
/// a turn: it changes nothing and blocks nothing. `lazy comments` keeps the question and the answer.
#[derive(Debug, clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Args {
    /// The task's code. Optional inside the task's worktree
    task: Option<TaskCode>,
    /// The question
    question: String,
    /// The file that it is about [default: the task as a whole]
    #[arg(long, value_name = "PATH", requires = "line")]
    file: Option<String>,
    /// The first line
    #[arg(long, value_name = "N", requires = "file")]
    line: Option<u32>,
    /// The last line [default: the first]
    #[arg(long, value_name = "N", requires = "line")]
    end: Option<u32>,
    /// The file before the change, or after it [default: new, unless the file is deleted]
    #[arg(long, requires = "line", value_parser = super::comment::side())]
    side: Option<Side>,
    /// Follow up on the question with this id, in its thread
    #[arg(long, value_name = "ID", conflicts_with = "file")]
    thread: Option<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task(&TaskArg { task: args.task })?;
    let (agents, actor) = (session.project.agents(), &session.actor);
    let outline = session.project.reviews().outline(&code)?;
    let lines = args.file.zip(args.line).map(|(file, start)| LineRange {
        file: session.repo_path(&outline, &file),
        side: args.side,
        start,
        end: args.end.unwrap_or(start),
    });
    let about = (lines.as_ref().map(About::Lines)).or(args.thread.as_deref().map(About::Thread));
    let watch = Watch::default().with_cancel(cancel_on_signals());
    let asked = agents.ask_about(
        actor,
        &outline,
        &args.question,
        about.unwrap_or(About::Task),
    )?;

    // A script gets the answer alone. A person also sees what the agent says on the way there.
    let streams = io::stdout().is_terminal() && !args.json;
    let printed = Arc::<Mutex<String>>::default();
    let so_far = Arc::clone(&printed);
    let watch = watch.with_observer(move |progress| match progress {
        Progress::Step(step) if streams => Ui.tell(format!("{step}. Ctrl-C stops it.")),
        Progress::Output(words) if streams => {
            let words = String::from_utf8_lossy(words);
            let _ = Ui.bytes(visible(&words).as_bytes());
            *so_far.lock().unwrap_or_else(PoisonError::into_inner) += &words;
        }
        _ => {}
    });
    let answered = agents.follow(&asked, &watch).or_else(|_| {
        agents.stop_consultation(actor, &asked)?;
        agents.follow(&asked, &Watch::default())
    })?;
    let printed = printed.lock().unwrap_or_else(PoisonError::into_inner);
    require_done(&answered).inspect_err(|_| drop(finish(ui, &printed, "")))?;
    if args.json {
        return ui.json(&json::consultation(&answered));
    }
    finish(ui, &printed, answered.message().unwrap_or_default())?;
    let (id, spent) = (answered.question().unwrap_or_default(), answered.spent());
    ui.tell(format!(
        "Kept as {id} ({spent}). `lazy ask {code} QUESTION --thread {id}` follows up."
    ));
    Ok(())
}

/// Prints the part of `answer` that `printed` does not end with, and ends the line.
fn finish(ui: &Ui, printed: &str, answer: &str) -> Outcome {
    let words = printed.trim_end();
    let lengths = (0..=answer.len().min(words.len())).rev();
    let mut starts = lengths.filter_map(|length| answer.get(..length));
    let said = starts
        .find(|start| words.ends_with(start))
        .unwrap_or_default();
    let rest = &answer[said.len()..];
    match rest.strip_prefix(&printed[words.len()..]).unwrap_or(rest) {
        "" if printed.is_empty() || printed.ends_with('\n') => Ok(()),
        rest => ui.say(rest),
    }
}

/// Fails for a review or a question that did not finish.
pub fn require_done(consultation: &Consultation) -> Outcome {
    let summary = consultation.summary();
    match (consultation.ending(), consultation.cause()) {
        (Some(Ending::Done), _) => Ok(()),
        (_, Some(cause)) => Err(Failure::Error(
            "agent-failed",
            format!("{summary}.\n{cause}"),
        )),
        (_, None) => Err(Failure::Error("interrupted", format!("{summary}."))),
    }
}
