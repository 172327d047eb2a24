//! `lazy generate`, which `cargo xtask gen` and `cargo xtask dist` run.

mod commands;
mod markdown;
mod mcp;
mod schemas;

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use clap::CommandFactory;
use clap_complete::Shell;
use lazy_core::Config;

use self::schemas::Schemas;
use super::completions;
use crate::commands::Cli;
use crate::ui::failure::{Failure, Outcome};

/// Write the files that describe this binary. It is not promised, and may change in any release
#[derive(Debug, clap::Args)]
pub struct Args {
    files: Files,
    dir: Utf8PathBuf,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Files {
    /// The references and the JSON Schemas
    Docs,
    /// Completions and man pages, where a `share` directory keeps them
    Share,
}

pub fn run(Args { files, dir }: Args) -> Outcome {
    match files {
        Files::Docs => docs(&dir),
        Files::Share => share(&dir),
    }
}

fn docs(dir: &Utf8Path) -> Outcome {
    let schemas = Schemas::generate();
    for (name, schema) in &schemas.files {
        let text = format!("{:#}\n", schema.as_value());
        write(&dir.join(name), text.as_bytes())?;
    }
    let files = [
        ("commands.md", commands::page(Cli::command(), &schemas)),
        ("mcp.md", mcp::page(&schemas)),
        (
            "schemas/lazy-toml.json",
            format!("{:#}\n", Config::json_schema()),
        ),
        (
            "schemas/report.json",
            format!("{:#}\n", mcp::report_schema()),
        ),
    ];
    (files.iter()).try_for_each(|(name, text)| write(&dir.join(name), text.as_bytes()))
}

fn share(dir: &Utf8Path) -> Outcome {
    for (shell, name) in [
        (Shell::Bash, "bash-completion/completions/lazy"),
        (Shell::Fish, "fish/vendor_completions.d/lazy.fish"),
        (Shell::Zsh, "zsh/site-functions/_lazy"),
    ] {
        write(&dir.join(name), &completions::script(shell))?;
    }
    let man = dir.join("man/man1");
    fs::create_dir_all(&man)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &man))
        .map_err(|error| Failure::file("write", man, &error))
}

fn write(path: &Utf8Path, bytes: &[u8]) -> Outcome {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, bytes))
        .map_err(|error| Failure::file("write", path, &error))
}
