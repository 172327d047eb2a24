//! `cargo xtask bench`: a release build of lazy beside its baseline, in one run.

mod accept;
mod browser;
mod growth;
mod inbox;
mod input;
mod list;
mod mcp;
mod measure;
mod queue;
mod reading;
pub mod sandbox;
mod table;
mod web;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use self::input::Input;
use self::sandbox::Sandbox;
use self::table::Table;

/// Times a release build beside its baselines, and prints medians and ratios
///
/// The default inputs are two published versions of a large crate, and synthetic changes of 2,000
/// and 20,000 files. A target that is missed is marked, and does not fail the run.
#[derive(clap::Args)]
pub struct Args {
    /// Measure a change of this repository instead. It is cloned, and left as it is
    #[arg(long, value_name = "DIR", requires = "range")]
    repo: Option<PathBuf>,
    /// The two commits of that change
    #[arg(long, value_name = "A..B", requires = "repo")]
    range: Option<String>,
    /// How many times to run each side
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Run only these benchmarks
    #[arg(long, value_delimiter = ',')]
    only: Vec<Work>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Work {
    Diff,
    Show,
    Report,
    Web,
    Accept,
    List,
    Inbox,
    Queue,
    Growth,
}

type Benchmark = fn(&Input<'_>, &Table) -> Result<()>;

pub fn run(args: &Args) -> Result<()> {
    let sandbox = Sandbox::new(crate::release_binary()?)?;
    let table = Table::begin(args.runs.into());
    let wanted = |work| args.only.is_empty() || args.only.contains(&work);
    // Accept comes last, since it moves the target.
    let mut benchmarks: Vec<(Work, Benchmark)> = vec![
        (Work::Diff, reading::diff),
        (Work::Show, reading::show),
        (Work::Web, web::dashboard),
        (Work::Report, reading::report),
        (Work::Accept, accept::accept),
    ];
    benchmarks.retain(|&(work, _)| wanted(work));
    let on = |input: &Input<'_>| {
        benchmarks
            .iter()
            .try_for_each(|(_, benchmark)| benchmark(input, &table))
    };

    if let Some((repo, range)) = args.repo.as_ref().zip(args.range.as_ref()) {
        return on(&Input::of_range(&sandbox, repo, range)?);
    }
    if !benchmarks.is_empty() {
        on(&Input::published(&sandbox)?)?;
    }
    if !benchmarks.is_empty() || wanted(Work::Growth) {
        let inputs = [
            Input::synthetic(&sandbox, 20_000)?,
            Input::synthetic(&sandbox, 2_000)?,
        ];
        if wanted(Work::Growth) {
            growth::files(&inputs, &table)?;
            growth::turns(&sandbox, &table)?;
        }
        inputs.iter().rev().try_for_each(on)?;
    }
    if wanted(Work::Queue) {
        queue::queue(&sandbox, &table)?;
    }
    if wanted(Work::Inbox) {
        inbox::after_a_landing(&sandbox, &table)?;
    }
    if wanted(Work::List) {
        list::list(&sandbox, &table)?;
    }
    Ok(())
}
