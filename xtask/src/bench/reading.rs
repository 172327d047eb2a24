//! Showing a change, and reporting on it.

use anyhow::Result;
use serde_json::{Value, json};

use super::input::Input;
use super::mcp::Client;
use super::measure::{Cost, medians};
use super::sandbox::Prepare;
use super::table::Table;

pub const RAW_LISTING: &str = "diff-tree -r --raw -M main change";

pub fn diff(input: &Input<'_>, table: &Table) -> Result<()> {
    let mut lazy = || Cost::of([input.cold("diff change --full")]);
    let costs = medians(
        table.runs,
        [&mut lazy, &mut || Cost::of([input.git("diff main change")])],
    )?;
    // On a smaller change, starting up is a larger share.
    let target = if input.paths.len() >= 2_000 { 1.0 } else { 1.5 };
    table.time("`lazy diff --full`, cold", &input.name, costs, target);
    Ok(())
}

pub fn show(input: &Input<'_>, table: &Table) -> Result<()> {
    let worktree = input.task_with_worktree("shown")?;
    for (task, worktree) in [("change", None), ("shown", Some(&worktree))] {
        Client::start(input.lazy(&format!("mcp --task {task}")))?
            .call("lazy_report", &walkthrough(&input.paths, 16))?;
        let (show, regions) = (format!("show {task}"), format!("regions {task}"));
        let [cold, warm, regions, numstat, status] = medians(
            table.runs,
            [
                &mut || Cost::of([input.cold(&show)]),
                &mut || Cost::of([input.lazy(&show)]),
                &mut || Cost::of([input.lazy(&regions)]),
                &mut || Cost::of([input.git("diff --numstat main change")]),
                &mut || Cost::of(worktree.map(|worktree| input.sandbox.git(worktree, "status"))),
            ],
        )?
        .map(Cost::millis);
        let with = if worktree.is_some() {
            ", with a worktree"
        } else {
            ""
        };
        if input.paths.len() >= 2_000 {
            table.row(
                &format!("`lazy show`, cold{with}"),
                &input.name,
                [cold, numstat + status],
                "ms",
                1.25,
            );
        }
        for (command, time) in [("show", warm), ("regions", regions)] {
            let target = 0.1 + 1.5 * status / numstat;
            table.row(
                &format!("`lazy {command}`, warm{with}"),
                &input.name,
                [time, numstat],
                "ms",
                target,
            );
        }
    }
    input.lazy("close shown").text().map(drop)
}

pub fn report(input: &Input<'_>, table: &Table) -> Result<()> {
    let worktree = input.task_with_worktree("reported")?;
    let mut client = Client::start(input.sandbox.lazy(&worktree, "mcp"))?;
    let report = walkthrough(&input.paths, 512);
    let mut lazy = || {
        input.empty_cache();
        client.call("lazy_report", &report)
    };
    let mut git = || {
        Cost::of([
            input.sandbox.git(&worktree, "status"),
            input.git(RAW_LISTING),
        ])
    };
    table.time(
        "`lazy_report`, 512 globs, cold",
        &input.name,
        medians(table.runs, [&mut lazy, &mut git])?,
        2.0,
    );
    input.lazy("close reported").text().map(drop)
}

/// A report whose walkthrough has `globs` globs, spread over `paths`. Every other one has no
/// directory to narrow its search by.
pub fn walkthrough(paths: &[String], globs: usize) -> Value {
    let plain: Vec<&String> = paths
        .iter()
        .filter(|path| !path.contains(['*', '?', '[', ']', '{', '}', '\\']))
        .collect();
    let item = |at: usize| {
        let path = plain[at * plain.len() / globs];
        let name = path.rsplit('/').next().unwrap_or(path);
        json!({"kind": "file", "file": if at.is_multiple_of(2) { format!("{path}*") } else { format!("**/{name}*") }})
    };
    let group = json!({"title": "Claimed", "tier": "core", "items": (0..globs).map(item).collect::<Value>()});
    json!({"sections": [{"kind": "behavior_change", "body": "Much has changed."}], "presentation": {"groups": [group]}})
}
