//! The `lazy` program.

mod commands;
mod demo;
mod session;
mod tui;
mod ui;
mod workers;

use std::process::ExitCode;

use lazy_cli::adapters::container::{RELAY_VERB, relay_main};
use lazy_cli::adapters::process::{KEEPER_VERB, RECOVER_VERB, SUPERVISOR_VERB, keeper_main};
use lazy_cli::adapters::queue::QUEUE_VERB;
#[cfg(feature = "syntax")]
use lazy_cli::adapters::syntax;

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    match args.next() {
        Some(verb) if verb == KEEPER_VERB => keeper_main(args),
        Some(verb) if verb == RECOVER_VERB => match session::Session::open_without_queue(&ui::Ui) {
            Ok(_) => ExitCode::SUCCESS,
            Err(failure) => failure.report(&ui::Ui, false),
        },
        Some(verb) if verb == QUEUE_VERB => workers::queue::main(),
        Some(verb) if verb == RELAY_VERB => relay_main(args),
        Some(verb) if verb == SUPERVISOR_VERB => workers::supervisor::main(args),
        #[cfg(feature = "syntax")]
        Some(verb) if verb == syntax::PARSER_VERB => syntax::parser_main(),
        _ => {
            ui::log::to_stderr();
            ui::stop_on_background_reads();
            commands::run()
        }
    }
}
