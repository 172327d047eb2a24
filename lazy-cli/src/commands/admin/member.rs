//! `lazy member`

use lazy_core::internal::frontend::{Role, json};

use crate::commands::review::dashboard::last_site;
use crate::session::Session;
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Manage who else may sign in to the dashboard
///
/// A reviewer can start agents. With the host runner, that amounts to shell access on this machine.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Add a member, and print a sign-in link that works once and expires in a day
    Add {
        /// The name recorded with their decisions
        name: String,
        /// What they may do
        #[arg(long, value_enum, ignore_case = true, default_value = "reviewer")]
        role: RoleArg,
    },
    /// List the members
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a new link for a member
    Link {
        /// The member's name
        name: String,
    },
    /// Remove a member, which signs them out at once. Their decisions are kept
    Remove {
        /// The member's name
        name: String,
    },
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum RoleArg {
    /// Reads and acts
    Reviewer,
    /// Only reads
    Viewer,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let Session { project, actor, .. } = &session;
    match args.command {
        Command::Add { name, role } => {
            let role = match role {
                RoleArg::Reviewer => Role::Reviewer,
                RoleArg::Viewer => Role::Viewer,
            };
            let member = project.team().add_member(actor, &name, role)?;
            ui.tell(format!(
                "Added {} as a {}.",
                member.person.name,
                role.as_str()
            ));
            link(ui, &session, &name)
        }
        Command::List { json } => list(ui, &session, json),
        Command::Link { name } => link(ui, &session, &name),
        Command::Remove { name } => {
            let member = project.team().remove_member(actor, &name)?;
            ui.say(format!(
                "Removed {}, who is now signed out.",
                member.person.name
            ))
        }
    }
}

fn link(ui: &Ui, Session { project, actor, .. }: &Session, name: &str) -> Outcome {
    let (secret, site) = (
        project.team().issue_link(actor, Some(name))?,
        last_site(project)?,
    );
    if site.is_none() {
        ui.note("No dashboard has served this repository yet, so the link has the default address. If you start `lazy dashboard` at another address, run `lazy member link` for a new link.");
    }
    ui.tell("Their sign-in link works once, and expires in a day:");
    ui.say(site.unwrap_or_default().link(&secret, None))
}

fn list(ui: &Ui, Session { project, actor, .. }: &Session, json: bool) -> Outcome {
    let members = project.team().members(actor)?;
    if json {
        return ui.json(&json::members(&members));
    }
    if members.is_empty() {
        ui.tell("There are no members. `lazy member add NAME` adds one.");
    }
    (members.iter()).try_for_each(|member| {
        ui.say(format!(
            "{:8}  {}",
            member.role.as_str(),
            member.person.name
        ))
    })
}
