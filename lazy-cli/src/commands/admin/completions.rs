//! `lazy completions`, and the answers to the script that it prints.

use clap::{Arg, Command, CommandFactory, ValueHint};
use clap_complete::env::Shells;
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate, Shell};
use lazy_core::Status;
use lazy_core::internal::frontend::text::{first_line, shorten, visible_line};

use crate::commands::Cli;
use crate::session::open_project;
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// The script runs `lazy` with this set to the name of its shell.
const VARIABLE: &str = "LAZY_COMPLETE";

/// zsh loads a file of its `fpath` by running it as the completion function, at the first Tab.
const ZSH_AUTOLOAD: &str = r#"if [[ $funcstack[1] = _lazy ]]; then _clap_dynamic_completer_lazy "$@"; fi
"#;

/// Print a shell's completion script
///
/// Load it from the shell's start-up file: `source <(lazy completions bash)` in ~/.bashrc, the same
/// with zsh in ~/.zshrc, or `lazy completions fish | source` in config.fish. It completes commands,
/// flags and task codes.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell to complete in
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    ui.bytes(&script(args.shell))
}

pub fn script(shell: Shell) -> Vec<u8> {
    let (shells, mut script) = (Shells::builtins(), Vec::new());
    let completer = shells.completer(&shell.to_string());
    (completer.expect("each shell has a completer"))
        .write_registration(VARIABLE, "lazy", "lazy", "lazy", &mut script)
        .expect("writing to memory does not fail");
    if shell == Shell::Zsh {
        script.extend(ZSH_AUTOLOAD.as_bytes());
    }
    script
}

/// If the script has run this process, prints the completions and exits.
pub fn answer_the_shell() {
    let lazy = || with_candidates(Cli::command());
    CompleteEnv::with_factory(lazy).var(VARIABLE).complete();
}

/// Goes by the names of values, so that a new command needs no line here.
fn with_candidates(command: Command) -> Command {
    let is_wanted: fn(Status) -> bool = match command.get_name() {
        "reopen" => |status| matches!(status, Status::Rejected | Status::Closed),
        "revert" => |status| status == Status::Accepted,
        "stop" => |status| status == Status::Working,
        _ => Status::is_open,
    };
    let complete = |arg: Arg| {
        let name = arg.get_value_names().and_then(|names| names.first());
        match name.map_or(String::new(), ToString::to_string) {
            name if name.contains("TASK") => {
                arg.add(ArgValueCandidates::new(move || codes(is_wanted)))
            }
            name if ["FILE", "PATH", "DIR"].contains(&name.as_str()) => {
                arg.value_hint(ValueHint::AnyPath)
            }
            _ => arg,
        }
    };
    command.mut_args(complete).mut_subcommands(with_candidates)
}

/// There are none outside a repository.
fn codes(is_wanted: fn(Status) -> bool) -> Vec<CompletionCandidate> {
    let rows = open_project()
        .ok()
        .and_then(|project| project.tasks().rows().ok());
    let candidates = rows.into_iter().flatten().map(|row| {
        let goal = visible_line(&shorten(first_line(&row.goal), 60)).into_owned();
        // A hidden one is offered only if nothing else matches.
        (CompletionCandidate::new(row.code.as_str()).help(Some(goal.into())))
            .hide(!is_wanted(row.status))
    });
    candidates.collect()
}
