//! How the cost grows when the work is ten times larger.

use anyhow::Result;

use super::input::Input;
use super::mcp::Client;
use super::measure::{Cost, medians};
use super::reading::walkthrough;
use super::sandbox::{Prepare, Sandbox};
use super::table::Table;

/// `inputs` are the changes of 20,000 and of 2,000 files.
pub fn files(inputs: &[Input<'_>; 2], table: &Table) -> Result<()> {
    let name = "20,000 files against 2,000";
    compare(table, "`lazy diff --full`, cold", name, inputs, |input| {
        Cost::of([input.cold("diff change --full")])
    })?;
    compare(table, "`lazy show`, cold", name, inputs, |input| {
        Cost::of([input.cold("show change")])
    })?;
    compare(table, "`lazy show`, warm", name, inputs, |input| {
        Cost::of([input.lazy("show change")])
    })
}

pub fn turns(sandbox: &Sandbox, table: &Table) -> Result<()> {
    let with_turns = |turns| {
        let input = Input::synthetic(sandbox, 30)?;
        let mut agent = Client::start(input.lazy("mcp --task change"))?;
        for _ in 0..turns {
            agent.call("lazy_report", &walkthrough(&input.paths, 4))?;
            input.lazy("comment change --message Again").text()?;
        }
        anyhow::Ok(input)
    };
    let inputs = [with_turns(500)?, with_turns(50)?];
    compare(
        table,
        "`lazy show`, warm",
        "500 turns against 50",
        &inputs,
        |input| Cost::of([input.lazy("show change")]),
    )
}

fn compare(
    table: &Table,
    work: &str,
    name: &str,
    [large, small]: &[Input<'_>; 2],
    run: impl Fn(&Input<'_>) -> Result<Cost>,
) -> Result<()> {
    let costs = medians(table.runs, [&mut || run(large), &mut || run(small)])?;
    table.time(work, name, costs, 12.0);
    table.row(
        &format!("{work}: memory"),
        name,
        costs.map(Cost::megabytes),
        "MB",
        12.0,
    );
    Ok(())
}
