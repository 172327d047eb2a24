//! Who a message is for, and the commands that it can offer them.

use super::MAX_LISTED;
use crate::accept::Facts;
use crate::base::text::{is_invisible, shell_quote};
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::task::{Actor, Override};

/// Who reads a message.
#[derive(Clone, Copy)]
enum Audience {
    /// The owner, who can paste a command.
    Terminal,
    /// A team member on a web page.
    Page,
    /// An agent. It is never given a command that overrides or approves.
    Agent,
}

/// What every message about one accept shares.
pub(super) struct Context<'a> {
    pub task: &'a TaskCode,
    pub target: &'a BranchName,
    audience: Audience,
    /// The flags of the accept that was asked for.
    flags: Vec<&'a str>,
}

impl<'a> Context<'a> {
    pub fn of(facts: &'a Facts) -> Self {
        let audience = match facts.actor {
            Actor::Owner => Audience::Terminal,
            Actor::Member(..) => Audience::Page,
            Actor::Agent(_)
            | Actor::Lead
            | Actor::TrustedLead
            | Actor::Step(_)
            | Actor::Consulted(..) => Audience::Agent,
        };
        let mut flags: Vec<&str> = facts.flags.iter().map(String::as_str).collect();
        flags.extend(facts.overrides.iter().map(|given| given.flag()));
        Self {
            task: &facts.task,
            target: &facts.target,
            audience,
            flags,
        }
    }

    pub fn for_page(self) -> Self {
        let audience = Audience::Page;
        Self { audience, ..self }
    }

    /// The one of three texts that is for the audience.
    pub fn by_audience(&self, terminal: impl Into<String>, page: &str, agent: &str) -> String {
        match self.audience {
            Audience::Terminal => terminal.into(),
            Audience::Page => page.into(),
            Audience::Agent => agent.into(),
        }
    }

    /// `terminal` for the owner, and `others` for everyone who cannot run a command.
    pub fn terminal_or(&self, terminal: impl Into<String>, others: &str) -> String {
        self.by_audience(terminal, others, others)
    }

    /// The `lazy accept` command that was asked for, plus `flag`. The other flags stay, because
    /// without them the command might check another tree or land another commit.
    pub fn accept_with(&self, flag: Override) -> String {
        let flags = [&self.flags[..], &[flag.flag()]].concat();
        format!("lazy accept {} {}", self.task, flags.join(" "))
    }

    /// The `lazy approve` command for `paths`.
    pub fn approve(&self, paths: &[RepoPath]) -> String {
        let words: Vec<String> = paths.iter().take(MAX_LISTED).map(argument).collect();
        format!("lazy approve {} {}", self.task, words.join(" "))
    }

    /// What to do about a last turn that failed or was interrupted.
    pub fn continue_turn(&self) -> String {
        let remedy = self.terminal_or(
            format!("Run `lazy unblock {}` to continue it.", self.task),
            "Send the task back to its agent to continue.",
        );
        format!("The last turn did not finish. {remedy}")
    }
}

/// A path as one word of a command line.
fn argument(path: &RepoPath) -> String {
    // `lazy approve` reads `\xNN`, so no control character needs to reach the terminal.
    let escape = |c: char| match is_invisible(c) || c.is_control() {
        true => (c.to_string().bytes())
            .map(|byte| format!(r"\x{byte:02x}"))
            .collect(),
        false => c.to_string(),
    };
    let text: String = path.to_text().chars().map(escape).collect();
    let prefix = if text.starts_with('-') { "./" } else { "" };
    shell_quote(&format!("{prefix}{text}")).into_owned()
}
