//! `lazy list`

use std::fmt::Display;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lazy_core::Status;
use lazy_core::internal::frontend::{Bucket, Has, InboxRow, ListFilter, json};

use crate::session::Session;
use crate::ui::failure::Outcome;
use crate::ui::watching::Watching;
use crate::ui::{Page, Ui, inbox};

/// List the open tasks, sorted by who must act
///
/// A task must pass every filter. Give several values to one with commas.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only tasks with each of these words in their code, goal, headline or branch
    #[arg(value_name = "WORD")]
    search: Vec<String>,
    /// Include accepted, rejected and closed tasks
    #[arg(long)]
    all: bool,
    /// Only tasks in any of these parts of the list
    #[arg(long, value_name = "PART", value_delimiter = ',', value_parser = one_of(&Bucket::ALL))]
    inbox: Vec<Bucket>,
    /// Only tasks with any of these statuses
    #[arg(long, value_delimiter = ',', value_parser = one_of(&STATUSES))]
    status: Vec<Status>,
    /// Only tasks that have all of these. A failure is of a turn, post_turn, the check or the queue
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = one_of(&Has::ALL))]
    has: Vec<Has>,
    /// Only tasks that land on this task or branch
    #[arg(long, value_name = "TASK|BRANCH")]
    parent: Option<String>,
    /// Keep the list up to date until Ctrl-C. Piped, or with --json, print it again when it changes
    #[arg(long, short)]
    watch: bool,
    /// Print the tasks as JSON
    #[arg(long)]
    json: bool,
}

const STATUSES: [Status; 6] = [
    Status::Backlog,
    Status::Working,
    Status::Parked,
    Status::Accepted,
    Status::Rejected,
    Status::Closed,
];

/// Also takes a name with `_`, as JSON spells it.
fn one_of<T>(all: &'static [T]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Display + Send + Sync + 'static,
{
    let value = |it: &T| {
        let name = it.to_string();
        clap::builder::PossibleValue::new(&name).alias(name.replace('-', "_"))
    };
    PossibleValuesParser::new(all.iter().map(value)).map(move |given| {
        let found = all
            .iter()
            .find(|it| it.to_string() == given.replace('_', "-"));
        *found.expect("the parser takes no other name")
    })
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let filter = ListFilter {
        search: args.search.join(" "),
        buckets: args.inbox,
        statuses: args.status,
        target: args.parent,
        has: args.has,
    };
    let rows = || -> Outcome<Vec<InboxRow>> {
        let all = args.all || filter.wants_ended();
        let mut rows = (session.project.tasks()).inbox_with_folds(&session.actor, all)?;
        rows.retain(|row| filter.matches(row));
        Ok(rows)
    };
    let empty = match filter == ListFilter::default() {
        true => inbox::EMPTY,
        false if args.all || filter.wants_ended() => "No task matches.",
        false => "No open task matches. --all includes the ended ones.",
    };
    if args.watch {
        let mut watching = Watching::start(ui, args.json)?;
        loop {
            let rows = rows()?;
            let mut page = Page::new(ui.width());
            match rows.is_empty() {
                true => page.hint(empty),
                false => inbox::draw(&mut page, &rows),
            }
            if watching.room().is_some_and(|room| page.lines.len() > room) {
                page = Page::new(ui.width());
                inbox::draw_short(&mut page, &rows);
            }
            match args.json {
                true => watching.json(&json::list(&rows))?,
                false => watching.lines(page.lines)?,
            }
            if !watching.pause() {
                return Ok(());
            }
        }
    }
    let rows = rows()?;
    if args.json {
        return ui.json(&json::list(&rows));
    }
    if rows.is_empty() {
        ui.tell(empty);
        return Ok(());
    }
    ui.page(|page| inbox::draw(page, &rows))
}
