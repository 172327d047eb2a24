//! `lazy __supervise TASK NUMBER [consultation]`: the detached process that runs one turn, or one
//! review or question.

use std::ffi::OsString;
use std::process::ExitCode;

use lazy_cli::adapters::agents::CONSULTATION_ARG;
use lazy_cli::adapters::process::{READY, SUPERVISOR_VERB};
use lazy_core::Watch;

use crate::session::open_project;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Ui, cancel_on_signals};

/// `args` are those after the verb.
pub fn main(args: impl Iterator<Item = OsString>) -> ExitCode {
    crate::ui::log::to_file();
    let args: Vec<String> = args.flat_map(OsString::into_string).collect();
    supervise(&args).map_or_else(|failure| failure.report(&Ui, false), |()| ExitCode::SUCCESS)
}

fn supervise(args: &[String]) -> Outcome {
    let usage = format!("`lazy {SUPERVISOR_VERB}` is for lazy's own use. See `lazy --help`.");
    let (args, is_consultation) = match args.split_last() {
        Some((last, rest)) if last == CONSULTATION_ARG => (rest, true),
        _ => (args, false),
    };
    let (task, turn) = match args {
        [task, turn] => task.parse().ok().zip(turn.parse().ok()),
        _ => None,
    }
    .ok_or(Failure::Usage(usage))?;
    // Detach from the terminal. This fails only for a supervisor that a person started in a shell.
    let _ = rustix::process::setsid();
    let watch = Watch::default().with_cancel(cancel_on_signals());
    // The turn runs even if the launching process has gone.
    let enlisted = || drop(Ui.bytes(READY.as_bytes()));
    let project = open_project()?;
    Ok(match is_consultation {
        true => (project.agents()).supervise_consultation(&task, turn, enlisted, &watch),
        false => project.agents().supervise(&task, turn, enlisted, &watch),
    }?)
}
