//! Many open tasks, whose target has just moved.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::browser::{Browser, Running};
use super::input::Input;
use super::measure::{Cost, medians};
use super::sandbox::{Prepare, Sandbox};
use super::table::Table;

const TASKS: usize = 200;
const FILES: usize = 450;

/// Ends once a frame with the last task's row has been painted.
const ALL_ROWS: &str = "const frame = () => new Promise(requestAnimationFrame);
    while (!document.querySelector('a[href*=\"open-199\"]')) await frame();
    await frame();";

pub fn after_a_landing(sandbox: &Sandbox, table: &Table) -> Result<()> {
    let input = open_tasks(sandbox)?;
    let pairs = String::from_iter((0..TASKS).map(|task| format!("main lazy/open-{task}\n")));
    let pairs_file = sandbox.dir()?.join("pairs");
    fs::write(&pairs_file, pairs)?;
    // Each side gets a new commit, so that neither finds the merged trees already written.
    let move_target = || {
        let path = input.repo.join(&input.paths[FILES - 1]);
        fs::write(&path, fs::read_to_string(&path)? + "// More.\n")?;
        input.git("commit --quiet --all --message Move").text()
    };
    let merge_all = || {
        let mut command = input.git("merge-tree --write-tree --stdin");
        command.stdin(fs::File::open(&pairs_file)?);
        Cost::of([command])
    };
    let mut git = || move_target().and_then(|_| merge_all());
    let mut lazy = || move_target().and_then(|_| Cost::of([input.lazy("list")]));
    let name = format!("{TASKS} open tasks");
    let costs = medians(table.runs, [&mut lazy, &mut git])?;
    table.time("`lazy list`, after the target moves", &name, costs, 3.0);

    let Some(browser) = Browser::start()? else {
        eprintln!("The inbox page is skipped, since chromedriver is not on PATH.");
        return Ok(());
    };
    let (_server, link) = Running::start(&mut input.lazy("dashboard --print --port 0"), |line| {
        line.split_whitespace().find(|it| it.starts_with("http"))
    })?;
    browser.go(&link)?;
    browser.wait_at("/", ALL_ROWS)?;
    let inbox = browser.evaluate("return location.href")?;
    let inbox = inbox.as_str().context("the page has no address")?;
    let page = sandbox.dir()?.join("static.html");
    let row = |task| format!("<p><a href=open-{task}>Task {task}</a></p>");
    fs::write(&page, String::from_iter((0..TASKS).map(row)))?;
    let load = |address: &str, before: &dyn Fn() -> Result<Cost>| {
        browser.open("about:blank", "")?;
        move_target()?;
        Cost::timing(|| before().and_then(|_| browser.open(address, ALL_ROWS)))
    };
    let mut lazy = || load(inbox, &|| Ok(Cost::default()));
    let mut plain = || load(&format!("file://{}", page.display()), &merge_all);
    let costs = medians(table.runs, [&mut lazy, &mut plain])?;
    table.time("The inbox page, after the target moves", &name, costs, 3.0);
    Ok(())
}

/// Each task has a worktree, and edits two files of its own. Every tenth also edits a line that
/// another edits, so that the forecast has conflicts to find.
fn open_tasks(sandbox: &Sandbox) -> Result<Input<'_>> {
    let input = Input::synthetic(sandbox, FILES)?;
    input.lazy("close change").text()?;
    for task in 0..TASKS {
        let code = format!("open-{task}");
        input.lazy("create --goal Open --code").arg(&code).text()?;
        let worktree = PathBuf::from(input.lazy("path").arg(&code).text()?);
        let shared = task.is_multiple_of(10).then_some(2 * TASKS + task / 20);
        for file in [2 * task, 2 * task + 1].into_iter().chain(shared) {
            edit(&worktree.join(&input.paths[file]), &code)?;
        }
        let commit = "commit --quiet --all --message Change";
        sandbox.git(&worktree, commit).text()?;
    }
    input.settle(&[&input.repo])?;
    Ok(input)
}

fn edit(path: &Path, code: &str) -> Result<()> {
    let text = fs::read_to_string(path)?.replacen("Step 7", &format!("Step 7, for {code},"), 1);
    Ok(fs::write(path, text)?)
}
