//! `lazy __queue`: the detached process that works through the queue, and ends when it is empty.

use std::process::ExitCode;

use lazy_cli::adapters::process::READY;
use lazy_core::Watch;

use crate::session::open_project;
use crate::ui::failure::Outcome;
use crate::ui::{Ui, cancel_on_signals};

pub fn main() -> ExitCode {
    work().map_or_else(|failure| failure.report(&Ui, false), |()| ExitCode::SUCCESS)
}

fn work() -> Outcome {
    // Leaves the terminal's session. That fails only if a person started the worker in a shell.
    let _ = rustix::process::setsid();
    let watch = Watch::default().with_cancel(cancel_on_signals());
    let started = || drop(Ui.bytes(READY.as_bytes()));
    Ok(open_project()?.queue().work(started, &watch)?)
}
