//! `lazy gc`

use std::time::Duration;

use lazy_core::GcOptions;
use lazy_core::internal::frontend::text::{count, size};

use crate::session::Session;
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Prune the cache, old logs, the trash and the refs of long-ended tasks
///
/// No commit is lost, and every task can still be shown, reopened or reverted.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Prune what ended, or was last written, this long ago. The trash is always kept for 14 days
    /// [default: 30]
    #[arg(long, value_name = "DAYS", value_parser = days)]
    older_than: Option<u32>,
    /// Say what would be freed, and delete nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Print what was freed as JSON
    #[arg(long)]
    json: bool,
}

fn days(typed: &str) -> Result<u32, &'static str> {
    (typed.strip_suffix('d').unwrap_or(typed).parse()).or(Err("give a number of days, such as 30"))
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let age = (args.older_than).map(|days| Duration::from_secs(24 * 60 * 60) * days);
    let options = age
        .into_iter()
        .fold(GcOptions::default(), GcOptions::with_older_than);
    let pruned =
        (session.project.tasks()).gc(&session.actor, options.with_dry_run(args.dry_run))?;
    if args.json {
        return ui.json(&pruned);
    }
    let kinds = [
        ("Cache", pruned.cache),
        ("Logs", pruned.logs),
        ("Trash", pruned.trash),
    ];
    if pruned.refs == 0 && kinds.iter().all(|(_, freed)| freed.files == 0) {
        return ui.say("There is nothing to prune.");
    }
    for (kind, freed) in kinds {
        ui.say(format!(
            "{kind:<7}{}, {}",
            count(freed.files, "file"),
            size(freed.bytes)
        ))?;
    }
    ui.say(format!("Refs   {}", pruned.refs))?;
    let total = size(kinds.iter().map(|(_, freed)| freed.bytes).sum());
    ui.say(match args.dry_run {
        true => format!("Would free {total}. Nothing was deleted."),
        false => format!("Freed {total}."),
    })
}
