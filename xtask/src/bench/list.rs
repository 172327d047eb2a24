//! The inbox of a project with a long history.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::input::Input;
use super::mcp::Client;
use super::measure::{Cost, medians};
use super::sandbox::{Prepare, Sandbox};
use super::table::Table;

const OPEN: usize = 50;
const ENDED: usize = 2_000;

pub fn list(sandbox: &Sandbox, table: &Table) -> Result<()> {
    let input = Input::synthetic(sandbox, 30)?;
    input.lazy("close change").text()?;
    let mut lead = Client::start(input.lazy("mcp --lead"))?;
    for task in 1..ENDED {
        let code = format!("ended-{task}");
        lead.call(
            "lazy_create",
            &json!({"goal": "An ended task", "code": code, "parent": "main"}),
        )?;
        lead.call("lazy_close", &json!({"task_id": code}))?;
    }
    for task in 0..OPEN {
        let code = format!("open-{task}");
        input.lazy("create --goal Open --code").arg(&code).text()?;
        let worktree = PathBuf::from(input.lazy("path").arg(&code).text()?);
        sandbox.git(&worktree, "checkout change -- .").text()?;
        fs::write(worktree.join(&input.paths[0]), &code)?;
        sandbox
            .git(&worktree, "commit --quiet --all --message Change")
            .text()?;
        input
            .lazy("read --file")
            .args([&input.paths[1], &code])
            .text()?;
    }
    let mut git = || Cost::of([input.git("for-each-ref refs/heads/lazy/")]);
    let costs = medians(
        table.runs,
        [&mut || Cost::of([input.lazy("list")]), &mut git],
    )?;
    table.time(
        "`lazy list`, warm",
        &format!("{OPEN} open tasks, {ENDED} ended"),
        costs,
        10.0,
    );
    Ok(())
}
