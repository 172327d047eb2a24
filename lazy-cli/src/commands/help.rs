//! `lazy --help`, with the commands grouped by job.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use super::Cli;
use crate::ui::Ui;

/// Each group's title and its first command. A group runs until the next one starts, so every command
/// is in one.
pub const GROUPS: [(&str, &str); 6] = [
    ("Every day", "list"),
    ("Review in detail", "regions"),
    ("Follow agents", "wait"),
    ("Work with branches", "link"),
    ("Land, end and undo", "check"),
    ("Set up and maintain", "demo"),
];

const MOST_COLUMNS: usize = 100;

/// The visible commands of `lazy`, under the title of each group.
pub fn groups(lazy: &Command) -> Vec<(&'static str, Vec<&Command>)> {
    let (mut groups, mut at) = (GROUPS.map(|(title, _)| (title, Vec::new())), 0);
    for verb in lazy.get_subcommands().filter(|verb| !verb.is_hide_set()) {
        at = (GROUPS
            .iter()
            .position(|(_, first)| *first == verb.get_name()))
        .unwrap_or(at);
        groups[at].1.push(verb);
    }
    groups.into()
}

/// The parser, with a help that lists the groups.
pub fn grouped(ui: &Ui) -> Command {
    let lazy = Cli::command();
    let (header, literal) = (
        *lazy.get_styles().get_header(),
        *lazy.get_styles().get_literal(),
    );
    let longest = lazy
        .get_subcommands()
        .map(|verb| verb.get_name().len())
        .max();
    let width = longest.unwrap_or(0) + 2;
    let columns = ui.width().unwrap_or(MOST_COLUMNS).min(MOST_COLUMNS);
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (title, verbs) in groups(&lazy) {
        let _ = writeln!(template, "\n{header}{title}:{header:#}");
        for verb in verbs {
            let (name, about) = (
                verb.get_name(),
                verb.get_about().unwrap_or_default().to_string(),
            );
            let lines = textwrap::wrap(&about, columns.saturating_sub(width + 2).max(20));
            let about = lines.join(&format!("\n  {:width$}", ""));
            let _ = writeln!(template, "  {literal}{name:width$}{literal:#}{about}");
        }
    }
    let _ = write!(template, "\n{header}Options:{header:#}\n{{options}}");
    lazy.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_group_starts_at_its_command_and_they_hold_all_in_order() {
        let lazy = Cli::command();
        let groups = groups(&lazy);
        let first = groups
            .iter()
            .map(|(title, verbs)| (*title, verbs[0].get_name()));
        assert_eq!(Vec::from_iter(first), GROUPS);
        let visible = lazy.get_subcommands().filter(|verb| !verb.is_hide_set());
        let listed = groups.iter().flat_map(|(_, verbs)| verbs);
        assert!((listed.map(|verb| verb.get_name())).eq(visible.map(Command::get_name)));
    }
}
