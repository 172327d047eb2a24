//! Turning on diagnostics with `LAZY_LOG`.

use std::fs::File;
use std::io;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

use super::Ui;

pub fn to_stderr() {
    match level() {
        Some(Ok(level)) => start(level, io::stderr),
        Some(Err(_)) => {
            Ui.warn("LAZY_LOG is not a log level, so nothing is logged. Set LAZY_LOG=debug.")
        }
        None => {}
    }
}

/// For a worker, which has no terminal and runs in git's common directory.
pub fn to_file() {
    if let Some(Ok(level)) = level()
        && let Ok(file) = File::options()
            .append(true)
            .create(true)
            .open("lazy/debug.log")
    {
        start(level, file);
    }
}

fn level() -> Option<Result<LevelFilter, impl std::error::Error>> {
    let given = std::env::var_os("LAZY_LOG").filter(|it| !it.is_empty())?;
    Some(given.to_string_lossy().trim().parse::<LevelFilter>())
}

/// The diagnostics of libraries stay off, since they hold messages and requests.
fn start(level: LevelFilter, out: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    let lines = tracing_subscriber::fmt::layer().with_writer(out);
    let only_lazy = Targets::new().with_target("lazy", level);
    (tracing_subscriber::registry().with(lines).with(only_lazy)).init();
}
