//! `docs/commands.md`, from the parser.

use clap::{Arg, Command};

use super::markdown::{GENERATED, table, words};
use super::schemas::Schemas;
use crate::commands::help::groups;

pub fn page(lazy: Command, schemas: &Schemas) -> String {
    let mut lazy = lazy.disable_help_subcommand(true).disable_help_flag(true);
    lazy.build();
    let index = groups(&lazy).into_iter().flat_map(|(title, verbs)| {
        verbs.into_iter().enumerate().map(move |(at, verb)| {
            let job = if at == 0 { title } else { "" };
            let about = verb.get_about().unwrap_or_default().to_string();
            [
                job.into(),
                format!("[`lazy {0}`](#lazy-{0})", verb.get_name()),
                about,
            ]
        })
    });
    format!(
        "{GENERATED}\n# Commands\n\n\
         `lazy COMMAND --help` prints the same. [Scripting](scripting.md) has the exit statuses \
         and the JSON.\n{}{}",
        table(["Job", "Command", "Does"], index),
        verbs(&lazy)
            .map(|verb| section(verb, schemas))
            .collect::<String>()
    )
}

fn verbs(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|verb| !verb.is_hide_set())
}

fn section(verb: &Command, schemas: &Schemas) -> String {
    let name = verb.get_bin_name().unwrap_or_default();
    let about = verb.get_long_about().or(verb.get_about());
    let usage = verb.clone().render_usage().to_string();
    let usage = usage
        .trim_start_matches("Usage: ")
        .replace("\n       ", "\n");
    let arguments = verb.get_arguments().filter(|arg| !arg.is_hide_set());
    let schema = schemas.command_link(name.trim_start_matches("lazy "));
    let schema = schema.map(|link| format!("\nThe schema of `--json` is {link}.\n"));
    format!(
        "\n{} {name}\n\n{}\n\n```text\n{usage}\n```\n{}{}{}",
        "#".repeat(name.split(' ').count()),
        about.unwrap_or_default(),
        table(["Argument", "Meaning"], arguments.map(row)),
        schema.unwrap_or_default(),
        verbs(verb)
            .map(|verb| section(verb, schemas))
            .collect::<String>()
    )
}

fn row(arg: &Arg) -> [String; 2] {
    let help = arg.get_long_help().or(arg.get_help());
    let mut meaning = help.unwrap_or_default().to_string();
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values();
        if !values.is_empty() {
            let names = values.iter().map(|value| value.get_name());
            meaning += &format!(" [one of {}]", words(names));
        }
        if let [default] = arg.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    let short = arg.get_short().map(|short| format!("-{short}"));
    [words(short.into_iter().chain([arg.to_string()])), meaning]
}
