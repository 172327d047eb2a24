//! `lazy demo`

use std::io::{self, IsTerminal};

use camino::Utf8PathBuf;

use crate::demo::{self, Stage};
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Try lazy in a scratch repository
///
/// A scripted agent works over real MCP and real git. One task is refused by its check, fixed and
/// accepted, and three land through the queue. A folded move, a skipped test and a larger task are left
/// for you to review, in the browser if this is a terminal. It needs no model and no account, and writes
/// nothing outside its own directory.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Create the repository here. The directory must be new or empty [default: a new temporary
    /// one]
    #[arg(long)]
    dir: Option<Utf8PathBuf>,
    /// Do not start the dashboard at the end
    #[arg(long)]
    no_serve: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let stage = Stage::new(ui, args.dir.as_deref())?;
    demo::play(&stage)?;
    // Without a terminal nobody can stop the server, so it would block its caller forever.
    if args.no_serve || !io::stdout().is_terminal() {
        return Ok(());
    }
    demo::serve(&stage)
}
