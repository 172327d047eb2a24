//! An accept with no check, beside the same done by hand.

use std::cell::Cell;
use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::input::Input;
use super::measure::{Cost, medians};
use super::sandbox::Prepare;
use super::table::Table;

pub fn accept(input: &Input<'_>, table: &Table) -> Result<()> {
    let (base, round) = (input.git("rev-parse main").text()?, Cell::new(0));
    let next = || -> Result<String> {
        input.git("reset --quiet --hard").arg(&base).text()?;
        round.set(round.get() + 1);
        Ok(format!("round-{}", round.get()))
    };
    let mut lazy = || {
        let code = next()?;
        input.task_with_worktree(&code)?;
        input.lazy("show").arg(&code).text()?;
        approve_test_keys(input, &code)?;
        Cost::of([input.lazy(&format!("accept {code}"))])
    };
    let mut by_hand = || {
        let (branch, worktree, index) = (
            next()?,
            input.sandbox.dir()?,
            input.sandbox.dir()?.join("index"),
        );
        input
            .git("worktree add --quiet -b")
            .arg(&branch)
            .arg(&worktree)
            .text()?;
        input.bring_change_into(&worktree)?;
        let snapshot = ["read-tree HEAD", "add --all", "write-tree"].map(|args| {
            let mut git = input.sandbox.git(&worktree, args);
            git.env("GIT_INDEX_FILE", &index);
            git
        });
        let mut remove = input.git("worktree remove");
        remove.arg(&worktree);
        let merge = input.git(&format!("merge --quiet --no-ff --no-edit {branch}"));
        Cost::of(snapshot.into_iter().chain([merge, remove]))
    };
    // Each round makes two checkouts, so there are fewer.
    table.time(
        "`lazy accept`, after `lazy show`",
        &input.name,
        medians(table.runs.min(3), [&mut lazy, &mut by_hand])?,
        1.5,
    );
    Ok(())
}

/// A real change may add keys for its tests, as OpenSSL's does. They block until approved.
fn approve_test_keys(input: &Input<'_>, code: &str) -> Result<()> {
    let shown: Value = serde_json::from_str(&input.lazy("show --json").arg(code).text()?)?;
    let secrets = shown["secrets"].as_array().into_iter().flatten();
    let paths: BTreeSet<&str> = secrets.filter_map(|it| it["path"].as_str()).collect();
    if !paths.is_empty() {
        input.lazy("approve").arg(code).args(paths).text()?;
    }
    Ok(())
}
