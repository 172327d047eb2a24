//! `lazy completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::commands::Cli;
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Print a shell's completion script
///
/// Load it from the shell's start-up file: `source <(lazy completions bash)` in ~/.bashrc, the same
/// with zsh in ~/.zshrc, or `lazy completions fish | source` in config.fish.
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
    // By default the generator also completes hidden commands.
    let all = Cli::command();
    let visible = all.get_subcommands().filter(|verb| !verb.is_hide_set());
    let mut lazy = clap::Command::new("lazy")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands(visible.cloned());
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut lazy, "lazy", &mut script);
    script
}
