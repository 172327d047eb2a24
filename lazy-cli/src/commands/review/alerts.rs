//! `lazy alerts`

use lazy_core::internal::frontend::{DetailView, FindingView, Review, json};

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Page, Ui, findings, report};

/// List a task's alerts, send one to its agent, or dismiss one
///
/// An alert is something that lazy itself found, such as a skipped test. The notes that can be
/// sent to the agent are listed too. `lazy show --json` has every finding.
#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    act: Option<Act>,
    #[command(flatten)]
    task: TaskArg,
    /// Print them as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Act {
    /// Queue an alert or a note as a comment, and start the agent's next turn
    Send(Alert),
    /// Dismiss an alert until what it is about changes
    Dismiss(Alert),
    /// Undo a dismissal
    Restore(Alert),
    /// Print the full output of the run that a finding quotes
    Output(Named),
}

#[derive(Debug, clap::Args)]
struct Named {
    /// The task's code, optional inside its worktree, and the finding's, such as old-tests-fail
    #[arg(value_name = "[TASK] FINDING", required = true, num_args = 1..=2)]
    words: Vec<String>,
}

#[derive(Debug, clap::Args)]
struct Alert {
    /// The task's code, optional inside its worktree, and the alert's, such as test-skipped
    #[arg(value_name = "[TASK] ALERT", required = true, num_args = 1..=2)]
    words: Vec<String>,
    /// Only its places in this file
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Only its place on this line
    #[arg(long, value_name = "N", requires = "file")]
    line: Option<u32>,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (project, actor) = (&session.project, &session.actor);
    let Some(act) = args.act else {
        return list(ui, &session, &args.task, args.json);
    };
    let named = match &act {
        Act::Send(named) | Act::Dismiss(named) | Act::Restore(named) => named,
        Act::Output(named) => return output(ui, &session, named),
    };
    let (review, alert) = find(&session, named)?;
    let task = &review.outline.task;
    if let Act::Send(_) = act {
        let started = Meter::new()
            .during(|watch| (project.agents()).send_finding(actor, &task.code, &alert, watch))?;
        let notes = started.iter().flat_map(|started| started.notes());
        notes.for_each(|note| ui.note(note));
        return ui.say(alert.sent_message(task, started.map(|it| it.turn())));
    }
    let dismissed = matches!(act, Act::Dismiss(_));
    if dismissed {
        (project.reviews()).require_alert_shown(actor, &review, &alert)?;
    }
    (project.reviews()).set_dismissed(actor, &task.code, &alert, dismissed)?;
    ui.say(findings::dismissal(&alert, dismissed))
}

fn output(ui: &Ui, session: &Session, named: &Named) -> Outcome {
    let whole = Alert {
        words: named.words.clone(),
        file: None,
        line: None,
    };
    let (review, found) = find(session, &whole)?;
    let run = review.whole_run(&found).ok_or_else(|| {
        Failure::Usage(format!(
            "`{}` quotes no failed run of the task's tests, so it has no output.",
            found.code
        ))
    })?;
    ui.say(run.transcript())
}

fn find(session: &Session, named: &Alert) -> Outcome<(Review, FindingView)> {
    let (task, rest) = session.leading_task(&named.words)?;
    let usage = |cause: String| Failure::Usage(format!("{cause} `lazy alerts {task}` lists them."));
    let [code] = rest else {
        return Err(usage("Name one alert.".into()));
    };
    let review = session.project.reviews().review(&session.actor, &task)?;
    let mut alert = review.alert(code)?;
    if let Some(typed) = &named.file {
        let file = (review.outline).file(&session.repo_path(&review.outline, typed))?;
        let is_named = |detail: &DetailView| {
            detail.file == Some(file) && named.line.is_none_or(|line| detail.line == Some(line))
        };
        let elsewhere = || usage(format!("That is not one of the places of `{code}`."));
        alert = alert.only(is_named).ok_or_else(elsewhere)?;
    }
    Ok((review, alert))
}

fn list(ui: &Ui, session: &Session, task: &TaskArg, as_json: bool) -> Outcome {
    let reviews = session.project.reviews();
    let review = session.read(task, |code| reviews.review(&session.actor, code))?;
    let (alerts, mut page) = (review.alerts(), Page::new(ui.width()));
    reviews.mark_alerts_shown(&session.actor, &review, &alerts);
    if as_json {
        let task = review.outline.task.code.clone();
        return ui.json(&json::AlertList { task, alerts });
    }
    if alerts.iter().all(|it| it.kind.is_note_for_agent()) {
        ui.tell("There are no alerts.");
    }
    for alert in &alerts {
        page.gap();
        page.hint(alert.code);
        report::finding(&mut page, alert);
    }
    ui.print(&page.lines)
}
