//! `lazy init`

use std::fs::File;
use std::io::{ErrorKind, Write};

use lazy_core::internal::frontend::{CONFIG_FILE, TEMPLATE};

use crate::session::Session;
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};

const NEXT_STEPS: &str = "
lazy sets up the agents that it runs. To have one that you run by hand report to lazy, register the
MCP server with it:

  claude mcp add lazy -- lazy mcp
  codex mcp add lazy -- lazy mcp
  gemini mcp add --scope user lazy lazy mcp

Such an agent has your whole shell, so deny it the commands that decide for you:

  lazy accept, approve, reject, close, reopen, read, raised, regions, comments, retarget,
  member, dashboard, review, mcp

In Claude Code that is a rule such as \"Bash(lazy accept *)\" under permissions.deny.";

/// Write a commented lazy.toml, and say how to connect an agent
///
/// No other command needs this first. An existing lazy.toml is left as it is.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(ui: &Ui, _: Args) -> Outcome {
    let project = Session::open(ui)?.project;
    let message = "This repository is bare. Run `lazy init` in a worktree, and commit the file on the default branch.";
    let root = project
        .tasks()
        .config_home()?
        .ok_or_else(|| Failure::Error("no-checkout", message.into()))?;
    let path = root.join(CONFIG_FILE);
    match File::create_new(&path).and_then(|mut file| file.write_all(TEMPLATE.as_bytes())) {
        Ok(()) => ui.say(format!(
            "Wrote {path}. Set accept_check there, and accept will refuse work that does not build."
        ))?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            ui.say(format!("{path} exists, and is left as it is."))?
        }
        Err(error) => return Err(Failure::file("write", path, &error)),
    }
    ui.say(NEXT_STEPS)
}
