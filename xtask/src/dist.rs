//! `cargo xtask dist`: an archive that installs lazy without Rust.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{execute, notices, release_binary, target_dir};

/// The project's licences, and those of the library that is vendored into the binary.
const LICENCES: [&str; 4] = [
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "lazy-web/assets/vendor/mermaid.LICENSE",
    "lazy-web/assets/vendor/mermaid.THIRD_PARTY_NOTICES",
];

/// Builds an archive of the binary, completions, man pages and licences, and prints its path
///
/// It is laid out as a prefix such as ~/.local is: bin/ and share/.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<()> {
    let lazy = release_binary()?;
    let name = format!("lazy-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let stage = tempfile::tempdir()?;
    let prefix = stage.path().join(&name);
    copy_into(&prefix.join("bin"), &lazy)?;
    for licence in LICENCES {
        copy_into(&prefix.join("share/doc/lazy"), Path::new(licence))?;
    }
    fs::write(
        prefix.join("share/doc/lazy/crates.THIRD_PARTY_NOTICES"),
        notices::text()?,
    )?;
    let share = prefix.join("share");
    execute(Command::new(lazy).args(["generate", "share"]).arg(share))?;

    let dist = target_dir().join("dist");
    fs::create_dir_all(&dist)?;
    let archive = dist.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(&archive);
    execute(tar.arg("-C").arg(stage.path()).arg(name))?;
    println!("{}", archive.display());
    Ok(())
}

fn copy_into(dir: &Path, file: &Path) -> Result<()> {
    fs::create_dir_all(dir)?;
    let copy = dir.join(file.file_name().unwrap_or_default());
    fs::copy(file, copy).with_context(|| format!("{} could not be copied", file.display()))?;
    Ok(())
}
