//! The project's own commands, run as `cargo xtask VERB`. Each verb has a file.

mod bench;
mod dist;
mod evidence;
mod generate;
mod notices;
mod test;

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Verb {
    Test(test::Args),
    Gen(generate::Args),
    Bench(bench::Args),
    Evidence(evidence::Args),
    Dist(dist::Args),
}

fn main() -> ExitCode {
    let done = enter_workspace().and_then(|()| match Verb::parse() {
        Verb::Test(args) => test::run(&args),
        Verb::Gen(args) => generate::run(&args),
        Verb::Bench(args) => bench::run(&args),
        Verb::Evidence(args) => evidence::run(&args),
        Verb::Dist(args) => dist::run(&args),
    });
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Every verb names its files from the workspace's root.
fn enter_workspace() -> Result<()> {
    let xtask = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    Ok(env::set_current_dir(PathBuf::from(xtask).join(".."))?)
}

/// Where cargo builds.
fn target_dir() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| "target".into(), PathBuf::from)
}

/// Builds the binary that is shipped, and returns its path.
fn release_binary() -> Result<PathBuf> {
    execute(&mut cargo("build --locked --release --package lazy-cli"))?;
    Ok(target_dir().join("release/lazy").canonicalize()?)
}

/// The cargo that runs this program, with `args` split at spaces.
fn cargo(args: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(args.split(' '));
    cargo
}

/// Runs `command` on this terminal, and fails if it does.
fn execute(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("{program} could not be run"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
