//! The command line: a file for each verb, with its arguments and its function.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::failure::{Failure, Outcome};
use crate::ui::Ui;

/// Review and merge the work of coding agents
///
/// An agent ends its turn with a report and a walkthrough of every changed file. You read that
/// with `lazy show`, and `lazy accept` merges it if it passes its gates. Try `lazy demo`.
#[derive(Debug, Parser)]
#[command(
    name = "lazy",
    version,
    arg_required_else_help = true,
    max_term_width = 100
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

mod accept;
mod approve;
mod artifact;
mod check;
mod close;
mod comment;
mod comments;
mod completions;
mod create;
mod dashboard;
mod demo;
mod diff;
mod doctor;
mod generate;
mod init;
mod link;
mod list;
mod log;
mod mcp;
mod member;
mod path;
mod raised;
mod read;
mod regions;
mod reopen;
mod retarget;
mod review;
mod show;
mod start;
mod stop;
mod sync;
mod synonyms;
mod unblock;
mod wait;

/// In the order of a working day, which is the order of the help.
#[derive(Debug, Subcommand)]
enum Command {
    Demo(demo::Args),
    Init(init::Args),
    Create(create::Args),
    Link(link::Args),
    Path(path::Args),
    Start(start::Args),
    Wait(wait::Args),
    Log(log::Args),
    Stop(stop::Args),
    List(list::Args),
    Review(review::Args),
    Show(show::Args),
    Diff(diff::Args),
    Regions(regions::Args),
    Read(read::Args),
    Comment(comment::Args),
    Comments(comments::Args),
    Dashboard(dashboard::Args),
    Raised(raised::Args),
    Unblock(unblock::Args),
    Approve(approve::Args),
    Artifact(artifact::Args),
    Sync(sync::Args),
    Retarget(retarget::Args),
    Check(check::Args),
    Accept(accept::Args),
    /// End a task unmerged, as unwanted. Its work is kept, and `lazy reopen` brings it back
    Reject(close::Args),
    /// End a task unmerged. Its work is kept, and `lazy reopen` brings it back
    Close(close::Args),
    Reopen(reopen::Args),
    Member(member::Args),
    Mcp(mcp::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Generate(generate::Args),
}

impl Command {
    fn run(self, ui: &Ui) -> Outcome {
        match self {
            Self::Demo(args) => demo::run(ui, args),
            Self::Init(args) => init::run(ui, args),
            Self::Create(args) => create::run(ui, args),
            Self::Link(args) => link::run(ui, args),
            Self::Path(args) => path::run(ui, args),
            Self::List(args) => list::run(ui, args),
            Self::Review(args) => review::run(ui, args),
            Self::Show(args) => show::run(ui, args),
            Self::Diff(args) => diff::run(ui, args),
            Self::Regions(args) => regions::run(ui, args),
            Self::Read(args) => read::run(ui, args),
            Self::Comment(args) => comment::run(ui, args),
            Self::Comments(args) => comments::run(ui, args),
            Self::Dashboard(args) => dashboard::run(ui, args),
            Self::Start(args) => start::run(ui, args),
            Self::Wait(args) => wait::run(ui, args),
            Self::Log(args) => log::run(ui, args),
            Self::Stop(args) => stop::run(ui, args),
            Self::Unblock(args) => unblock::run(ui, args),
            Self::Raised(args) => raised::run(ui, args),
            Self::Approve(args) => approve::run(ui, args),
            Self::Artifact(args) => artifact::run(ui, args),
            Self::Sync(args) => sync::run(ui, args),
            Self::Retarget(args) => retarget::run(ui, args),
            Self::Check(args) => check::run(ui, args),
            Self::Accept(args) => accept::run(ui, args),
            Self::Reject(args) => close::run(ui, args, true),
            Self::Close(args) => close::run(ui, args, false),
            Self::Reopen(args) => reopen::run(ui, args),
            Self::Member(args) => member::run(ui, args),
            Self::Mcp(args) => mcp::run(ui, args),
            Self::Doctor(args) => doctor::run(ui, args),
            Self::Completions(args) => completions::run(ui, args),
            Self::Generate(args) => generate::run(args),
        }
    }
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    // Read apart from the parser, so that wrong usage too is answered in JSON.
    let json = std::env::args_os()
        .take_while(|arg| arg != "--")
        .any(|arg| arg == "--json");
    let parsed = Cli::try_parse().map_err(|mut error| {
        let first = std::env::args_os().nth(1).unwrap_or_default();
        synonyms::suggest(&mut error, &first.to_string_lossy());
        error
    });
    let outcome = match parsed {
        Ok(cli) => cli.command.run(&Ui),
        Err(error) if json && error.use_stderr() => Err(Failure::Usage(
            error
                .to_string()
                .trim()
                .trim_start_matches("error: ")
                .into(),
        )),
        Err(error) => error.exit(),
    };
    outcome.map_or_else(|failure| failure.report(&Ui, json), |()| ExitCode::SUCCESS)
}
