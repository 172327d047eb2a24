//! Lists the open tasks of the current repository, and accepts each one that nothing blocks.
//!
//! `cargo run --no-default-features --example accept_ready`

use lazy_core::{AcceptOptions, Actor};

fn main() -> lazy_core::Result<()> {
    let project = lazy_cli::open(".")?;
    for task in project.list()? {
        println!("{} is {}: {}", task.code(), task.status(), task.goal());
        let details = project.show(&Actor::Owner, task.code())?;
        let Some(head) = details.head() else { continue };

        // Only the commit that was inspected may land.
        let options = AcceptOptions::default().with_head(head);
        let acceptance = project.accept(&Actor::Owner, task.code(), &options)?;
        if acceptance.accepted() {
            println!("  accepted into {}", details.target());
        }
        for blocker in acceptance.verdict().blockers() {
            println!("  refused: {}", blocker.code());
        }
    }
    Ok(())
}
