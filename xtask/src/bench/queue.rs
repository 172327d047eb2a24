//! Twenty tasks through the queue, beside `git merge` and the check by hand for each.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::input::Input;
use super::measure::{Cost, medians};
use super::sandbox::{Prepare, Sandbox};
use super::table::Table;

const TASKS: usize = 20;
const CHECK: &str = "sleep 2";

pub fn queue(sandbox: &Sandbox, table: &Table) -> Result<()> {
    let mut lazy = || {
        let (input, codes) = with_tasks(sandbox)?;
        let mut accept = input.lazy("accept --queue --wait");
        accept.args(codes);
        Cost::of([accept])
    };
    let mut by_hand = || {
        let (input, codes) = with_tasks(sandbox)?;
        let merge = |code| input.git(&format!("merge --quiet --no-ff --no-edit lazy/{code}"));
        let check = || sandbox.shell(&input.repo, CHECK);
        Cost::of(codes.iter().flat_map(|code| [merge(code), check()]))
    };
    // A round by hand takes forty seconds, so there are fewer.
    table.time(
        "`lazy accept --queue --wait`",
        &format!("{TASKS} tasks, a 2 s check"),
        medians(table.runs.min(3), [&mut lazy, &mut by_hand])?,
        0.15,
    );
    Ok(())
}

/// A new project in which each task has a worktree, edits a file of its own, and has been shown.
fn with_tasks(sandbox: &Sandbox) -> Result<(Input<'_>, Vec<String>)> {
    let input = Input::synthetic(sandbox, 30)?;
    fs::write(
        input.repo.join("lazy.toml"),
        format!("automation.accept_check = '{CHECK}'\n"),
    )?;
    let codes = Vec::from_iter((0..TASKS).map(|task| format!("task-{task}")));
    for (code, path) in codes.iter().zip(&input.paths) {
        input.lazy("create --goal Edit --code").arg(code).text()?;
        let worktree = PathBuf::from(input.lazy("path").arg(code).text()?);
        sandbox
            .git(&worktree, "checkout change --")
            .arg(path)
            .text()?;
        sandbox
            .git(&worktree, "commit --quiet --all --message Edit")
            .text()?;
        input.lazy("show").arg(code).text()?;
    }
    Ok((input, codes))
}
