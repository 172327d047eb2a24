//! The `lazy` program.

mod commands;
mod demo;
mod failure;
mod input;
mod session;
mod ui;

use std::process::ExitCode;

use lazy_cli::adapters::process::{KEEPER_VERB, keeper_main};

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_some_and(|verb| verb == KEEPER_VERB) {
        return keeper_main(args);
    }
    commands::run()
}
