//! The command line: a file for each verb, with its arguments and its function.

mod accept;
mod admin;
mod agent;
mod help;
mod review;
mod several;
mod synonyms;
mod task;

use std::process::ExitCode;

use clap::{Args, FromArgMatches, Parser, Subcommand};

use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};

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

/// In the order of the help. Each is in the group of [`help::GROUPS`] that starts at or above it.
#[derive(Debug, Subcommand)]
enum Command {
    List(task::list::Args),
    Create(task::create::Args),
    Start(agent::start::Args),
    Review(review::review::Args),
    Dashboard(review::dashboard::Args),
    Show(review::show::Args),
    Diff(review::diff::Args),
    Comment(review::comment::Args),
    Unblock(agent::unblock::Args),
    Accept(accept::accept::Args),

    Regions(review::regions::Args),
    Read(review::read::Args),
    Comments(review::comments::Args),
    Ask(review::ask::Args),
    Raised(review::raised::Args),
    Alerts(review::alerts::Args),
    Approve(review::approve::Args),
    Artifact(task::artifact::Args),

    Wait(agent::wait::Args),
    Log(agent::log::Args),
    Stop(agent::stop::Args),
    Mcp(agent::mcp::Args),

    Link(task::link::Args),
    Path(task::path::Args),
    Sync(task::sync::Args),
    Retarget(task::retarget::Args),
    Pull(accept::pull::Args),
    Publish(accept::publish::Args),
    Ci(accept::ci::Args),
    Trust(task::trust::Args),

    Check(accept::check::Args),
    Queue(accept::queue::Args),
    /// Reject tasks without merging them. Their work is kept, and `lazy reopen` restores it
    Reject(task::close::Args),
    /// Close tasks without merging them. Their work is kept, and `lazy reopen` restores it
    Close(task::close::Args),
    Reopen(task::reopen::Args),
    Revert(task::revert::Args),

    Demo(admin::demo::Args),
    Init(admin::init::Args),
    Doctor(admin::doctor::Args),
    Member(admin::member::Args),
    Gc(admin::gc::Args),
    Completions(admin::completions::Args),
    #[command(hide = true)]
    Generate(admin::generate::Args),
}

impl Command {
    fn run(self, ui: &Ui) -> Outcome {
        match self {
            Self::Demo(args) => admin::demo::run(ui, args),
            Self::Init(args) => admin::init::run(ui, args),
            Self::Create(args) => task::create::run(ui, args),
            Self::Link(args) => task::link::run(ui, args),
            Self::Path(args) => task::path::run(ui, args),
            Self::List(args) => task::list::run(ui, args),
            Self::Review(args) => review::review::run(ui, args),
            Self::Show(args) => review::show::run(ui, args),
            Self::Diff(args) => review::diff::run(ui, args),
            Self::Regions(args) => review::regions::run(ui, args),
            Self::Read(args) => review::read::run(ui, args),
            Self::Comment(args) => review::comment::run(ui, args),
            Self::Comments(args) => review::comments::run(ui, args),
            Self::Ask(args) => review::ask::run(ui, args),
            Self::Dashboard(args) => review::dashboard::run(ui, args),
            Self::Start(args) => agent::start::run(ui, args),
            Self::Wait(args) => agent::wait::run(ui, args),
            Self::Log(args) => agent::log::run(ui, args),
            Self::Stop(args) => agent::stop::run(ui, args),
            Self::Unblock(args) => agent::unblock::run(ui, args),
            Self::Alerts(args) => review::alerts::run(ui, args),
            Self::Raised(args) => review::raised::run(ui, args),
            Self::Approve(args) => review::approve::run(ui, args),
            Self::Artifact(args) => task::artifact::run(ui, args),
            Self::Sync(args) => task::sync::run(ui, args),
            Self::Retarget(args) => task::retarget::run(ui, args),
            Self::Check(args) => accept::check::run(ui, args),
            Self::Accept(args) => accept::accept::run(ui, args),
            Self::Queue(args) => accept::queue::run(ui, args),
            Self::Pull(args) => accept::pull::run(ui, args),
            Self::Publish(args) => accept::publish::run(ui, args),
            Self::Trust(args) => task::trust::run(ui, args),
            Self::Ci(args) => accept::ci::run(ui, args),
            Self::Reject(args) => task::close::run(ui, args, true),
            Self::Close(args) => task::close::run(ui, args, false),
            Self::Reopen(args) => task::reopen::run(ui, args),
            Self::Revert(args) => task::revert::run(ui, args),
            Self::Member(args) => admin::member::run(ui, args),
            Self::Mcp(args) => agent::mcp::run(ui, args),
            Self::Gc(args) => admin::gc::run(ui, args),
            Self::Doctor(args) => admin::doctor::run(ui, args),
            Self::Completions(args) => admin::completions::run(ui, args),
            Self::Generate(args) => admin::generate::run(args),
        }
    }
}

/// Parses the commands that take only milliseconds, without building the arguments of all the
/// others. `None` for any other command, for `--help` and for a mistake.
fn parse_quick_command() -> Option<Cli> {
    let name = std::env::args_os().nth(1)?.into_string().ok()?;
    let with_args = match name.as_str() {
        "list" => task::list::Args::augment_args,
        "show" => review::show::Args::augment_args,
        "diff" => review::diff::Args::augment_args,
        "regions" => review::regions::Args::augment_args,
        _ => return None,
    };
    let parser = clap::Command::new("lazy").subcommand(with_args(clap::Command::new(name)));
    Cli::from_arg_matches(&parser.try_get_matches().ok()?).ok()
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    admin::completions::answer_the_shell();
    // Checked separately from the parser, so that usage errors are also printed as JSON.
    let json = std::env::args_os()
        .take_while(|arg| arg != "--")
        .any(|arg| arg == "--json");
    let parsed = parse_quick_command().map_or_else(Cli::try_parse, Ok);
    let parsed = parsed.map_err(|error| {
        // The help is laid out only now, so that a command that runs does not pay for it.
        let mut error = help::grouped(&Ui).try_get_matches().err().unwrap_or(error);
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
