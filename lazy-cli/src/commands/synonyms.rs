//! Suggesting the right command when the user types another tool's word for it.

use clap::error::{ContextKind, ContextValue};

/// Each command, and the words that people try for it.
const SYNONYMS: [(&str, &[&str]); 19] = [
    ("accept", &["merge", "land", "ship", "apply", "finish"]),
    ("artifact", &["attach"]),
    (
        "close",
        &[
            "rm", "remove", "delete", "drop", "abandon", "discard", "archive",
        ],
    ),
    ("create", &["new", "add", "task"]),
    ("dashboard", &["web", "serve", "server", "open", "browse"]),
    ("diff", &["changes", "patch"]),
    ("gc", &["clean", "cleanup", "prune"]),
    ("init", &["setup", "config"]),
    ("link", &["import", "adopt", "track"]),
    ("list", &["status", "st", "ls", "ps", "inbox", "tasks"]),
    ("log", &["tail", "watch", "follow"]),
    ("path", &["cd", "checkout", "switch", "worktree"]),
    ("revert", &["undo", "rollback"]),
    ("review", &["tui", "ui"]),
    ("show", &["view", "info", "report", "describe"]),
    ("start", &["run", "launch", "spawn"]),
    ("stop", &["kill", "cancel", "abort", "pause"]),
    ("sync", &["rebase", "update"]),
    (
        "unblock",
        &["resume", "continue", "retry", "send", "feedback"],
    ),
];

/// If `error` is about the command line's `first` word, and that word is a known synonym, suggests
/// the command with that meaning instead of one with a similar spelling.
pub fn suggest(error: &mut clap::Error, first: &str) {
    let is_unknown =
        error.get(ContextKind::InvalidSubcommand) == Some(&ContextValue::String(first.into()));
    let meant = SYNONYMS.iter().find(|(_, words)| words.contains(&first));
    if let Some((command, _)) = meant.filter(|_| is_unknown) {
        error.insert(
            ContextKind::SuggestedSubcommand,
            ContextValue::String((*command).into()),
        );
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::SYNONYMS;
    use crate::commands::Cli;

    #[test]
    fn each_synonym_is_not_a_command_and_suggests_one() {
        let lazy = Cli::command();
        for (command, words) in SYNONYMS {
            assert!(lazy.find_subcommand(command).is_some(), "{command}");
            assert_eq!(
                words
                    .iter()
                    .find(|word| lazy.find_subcommand(word).is_some()),
                None
            );
        }
    }
}
