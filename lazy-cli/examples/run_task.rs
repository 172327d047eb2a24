//! Takes one task from its goal to its merge, in the repository here. The agent of `lazy.toml` does
//! the work. You answer its questions and review its hunks at a prompt.
//!
//! `cargo run --no-default-features --example run_task -- "$(which lazy)" "Retry failed uploads"`

use std::error::Error;
use std::{env, io, slice};

use lazy_core::{
    AcceptOptions, Actor, Ending, ItemDecision, NewTask, OnConflict, Project, TaskCode,
    TaskDetails, Watch,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const YOU: &Actor = &Actor::Owner;

fn main() -> Result<()> {
    let mut args = env::args().skip(1);
    let (lazy, goal) = (args.next().zip(args.next())).ok_or("usage: run_task LAZY GOAL")?;
    let project = lazy_cli::OpenOptions::new().with_program(lazy).open(".")?;
    let task = project.tasks().create(YOU, NewTask::new(goal))?;
    println!("Created {task}");

    loop {
        if run_turn(&project, &task)? == Ending::NeedsDecision {
            answer_questions(&project, &task)?;
            continue;
        }
        (project.tasks()).sync(YOU, &task, OnConflict::Refuse, &Watch::default())?;
        let details = project.show(YOU, &task)?;
        read_new_hunks(&project, &details)?;
        match ask("Type a comment for the agent, or nothing to accept.")?.as_str() {
            "" => return accept(&project, &details),
            comment => project
                .reviews()
                .add_comment(YOU, &details, comment, None)?,
        };
    }
}

/// The turn is given all comments and answers since the last one.
fn run_turn(project: &Project, task: &TaskCode) -> Result<Ending> {
    let (agents, watch) = (project.agents(), Watch::default());
    println!("Turn {}", agents.start(YOU, task, &watch)?.turn());
    // With no timeout, it returns only when the turn is over.
    let idle = &agents.wait(YOU, slice::from_ref(task), None, &watch)?[0];
    match idle.ending() {
        Some(Ending::Failed | Ending::Interrupted) | None => {
            Err(idle.cause().unwrap_or("the turn did not finish").into())
        }
        Some(ending) => Ok(ending),
    }
}

fn answer_questions(project: &Project, task: &TaskCode) -> Result<()> {
    let reviews = project.reviews();
    for item in reviews.raised_items(task)? {
        if item.is_blocking() && item.decision().is_none() {
            let answer = ask(&format!("{:?} {:?}", item.title(), item.options()))?;
            reviews.decide_item(YOU, task, &item.id(), ItemDecision::Respond, Some(&answer))?;
        }
    }
    Ok(())
}

/// A hunk that is marked read is left out of later rounds, for as long as it stays the same.
fn read_new_hunks(project: &Project, details: &TaskDetails) -> Result<()> {
    let reviews = project.reviews();
    for file in reviews.diff(details, details.files())? {
        for hunk in file.hunks().iter().filter(|hunk| !hunk.is_read()) {
            println!("== {} {:?}", file.path(), file.notes());
            for line in hunk.lines() {
                println!("{}{}", line.sign(), line.text());
            }
        }
        reviews.mark_hunks_read(YOU, details, file.hunks())?;
    }
    Ok(())
}

fn accept(project: &Project, details: &TaskDetails) -> Result<()> {
    for path in details.unapproved_files() {
        if ask(&format!("Approve the protected file {path}? [y/N]"))? == "y" {
            project.reviews().approve_file(YOU, details, path)?;
        }
    }
    // Only the commit that you have read may land.
    let head = details.head().ok_or("the task has no branch")?;
    let options = AcceptOptions::default().with_head(head);
    let acceptance = project.accept(YOU, details.code(), &options)?;
    for blocker in acceptance.verdict().blockers() {
        eprintln!("{}", blocker.message());
    }
    if !acceptance.accepted() {
        return Err("the task was not accepted".into());
    }
    println!("Accepted into {}", details.target());
    Ok(())
}

fn ask(question: &str) -> Result<String> {
    println!("{question}");
    let line = io::stdin().lines().next().ok_or("there is no answer")??;
    Ok(line.trim().into())
}
