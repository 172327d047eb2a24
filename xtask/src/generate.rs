//! `cargo xtask gen`: the files in `docs/` that the binary writes about itself.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{cargo, execute, target_dir};

const FILES: [&str; 4] = [
    "commands.md",
    "mcp.md",
    "schemas/lazy-toml.json",
    "schemas/report.json",
];

/// Writes the command reference, the MCP reference and the JSON Schemas into docs/
#[derive(clap::Args)]
pub struct Args {
    /// Write nothing, and fail if one of them is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> Result<()> {
    match args.check {
        true => check(),
        false => write(Path::new("docs")),
    }
}

pub fn check() -> Result<()> {
    let fresh = tempfile::tempdir()?;
    write(fresh.path())?;
    let mut stale = Vec::new();
    for file in FILES {
        let kept = fs::read(Path::new("docs").join(file)).ok();
        if kept != Some(fs::read(fresh.path().join(file))?) {
            stale.push(format!("docs/{file}"));
        }
    }
    ensure!(
        stale.is_empty(),
        "out of date: {}. Run `cargo xtask gen`",
        stale.join(", ")
    );
    Ok(())
}

fn write(dir: &Path) -> Result<()> {
    // The binary that the tests run: `cargo build` would build the dependencies with other features.
    execute(&mut cargo(
        "test --quiet --locked --workspace --test runner --no-run",
    ))?;
    let mut lazy = Command::new(target_dir().join("debug/lazy"));
    execute(lazy.args(["generate", "docs"]).arg(dir))
}
