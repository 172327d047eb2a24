//! `cargo xtask gen`: the files in `docs/` that the binary writes about itself.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{cargo, execute, target_dir};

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
        false => {
            // A command or a tool that is gone must leave no schema behind.
            let lazy = build()?;
            for file in files(Path::new("docs"), Path::new("schemas"))? {
                fs::remove_file(Path::new("docs").join(file))?;
            }
            write(&lazy, Path::new("docs"))
        }
    }
}

pub fn check() -> Result<()> {
    let fresh = tempfile::tempdir()?;
    write(&build()?, fresh.path())?;
    let docs = Path::new("docs");
    let mut all = files(fresh.path(), Path::new(""))?;
    all.extend(files(docs, Path::new("schemas"))?);
    let stale: Vec<String> = (all.iter())
        .filter(|file| fs::read(docs.join(file)).ok() != fs::read(fresh.path().join(file)).ok())
        .map(|file| docs.join(file).display().to_string())
        .collect();
    ensure!(
        stale.is_empty(),
        "out of date: {}. Run `cargo xtask gen`",
        stale.join(", ")
    );
    Ok(())
}

/// The files below `root/dir`, as paths from `root`.
fn files(root: &Path, dir: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(root.join(dir))? {
        let path = dir.join(entry?.file_name());
        match root.join(&path).is_dir() {
            true => found.extend(files(root, &path)?),
            false => found.extend([path]),
        }
    }
    Ok(found)
}

/// The binary that the tests run: `cargo build` would build the dependencies with other features.
fn build() -> Result<PathBuf> {
    execute(&mut cargo(
        "test --quiet --locked --workspace --test runner --no-run",
    ))?;
    Ok(target_dir().join("debug/lazy"))
}

fn write(lazy: &Path, dir: &Path) -> Result<()> {
    execute(Command::new(lazy).args(["generate", "docs"]).arg(dir))
}
