//! `lazy log`

use std::thread;
use std::time::Duration;

use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Show what a task's agent has said and done, in all of its turns
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Keep printing until the task parks
    #[arg(long, short, conflicts_with = "json")]
    follow: bool,
    /// Print the log as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let code = session.task_to_read(&args.task)?;
    let (mut offset, mut whole) = (0, String::new());
    loop {
        let mut log = session.project.agents().log(&code, offset)?;
        offset = log.next;
        match log.text.is_empty() {
            false if args.json => whole += &log.text,
            false => ui.bytes(log.text.as_bytes())?,
            true if args.follow && log.working => thread::sleep(Duration::from_millis(100)),
            true if args.json => {
                log.text = whole;
                return ui.json(&log);
            }
            true => break,
        }
    }
    if offset == 0 {
        let task = session.project.tasks().task(&code)?;
        let why = match task.steps().next() {
            Some(_) => "`lazy gc` has removed it",
            None => "lazy has not run an agent on it",
        };
        ui.note(format!("Task {code} has no log, because {why}."));
    }
    Ok(())
}
