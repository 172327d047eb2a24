//! `lazy list`

use lazy_core::internal::frontend::json;

use crate::session::Session;
use crate::ui::failure::Outcome;
use crate::ui::{Ui, inbox};

/// List the open tasks, sorted by who must act
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Include accepted, rejected and closed tasks
    #[arg(long)]
    all: bool,
    /// Print the tasks as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let rows = session
        .project
        .tasks()
        .inbox_with_folds(&session.actor, args.all)?;
    if args.json {
        return ui.json(&json::list(&rows));
    }
    if rows.is_empty() {
        ui.tell(inbox::EMPTY);
        return Ok(());
    }
    ui.page(|page| inbox::draw(page, &rows))
}
