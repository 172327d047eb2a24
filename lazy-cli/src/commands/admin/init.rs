//! `lazy init`

use std::fs::File;
use std::io::{ErrorKind, Write};

use lazy_core::internal::frontend::{Action, CONFIG_FILE, TEMPLATE};

use crate::session::Session;
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};

const NEXT_STEPS: &str = "
lazy configures the agents that it starts. For an agent that you start yourself, register lazy's
MCP server:

  claude mcp add lazy -- lazy mcp
  codex mcp add lazy -- lazy mcp --shell-env
  gemini mcp add --scope user lazy lazy mcp --shell-env

That agent can run any shell command, so deny it the commands that make review decisions:

  lazy accept, queue cancel, approve, reject, close, reopen, revert, read, raised, regions,
  comments, retarget, member, dashboard, review, mcp

In Claude Code that is a rule such as \"Bash(lazy accept *)\" under permissions.deny.";

/// Write a commented lazy.toml, and print how to connect an agent
///
/// Other commands work without this one. An existing lazy.toml is not changed.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(ui: &Ui, _: Args) -> Outcome {
    let session = Session::open(ui)?;
    (session.actor.may(Action::Work, None)).map_err(lazy_core::Error::from)?;
    let project = session.project;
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
            ui.say(format!("{path} already exists, and was not changed."))?
        }
        Err(error) => return Err(Failure::file("write", path, &error)),
    }
    ui.say(NEXT_STEPS)
}
