//! The partition and the accept decision, with no repository: values in, values out.
//!
//! `cargo run --package lazy-core --example rules`

#![allow(clippy::disallowed_macros, reason = "an example prints")]

use std::error::Error;
use std::time::Duration;

use lazy_core::{AcceptFacts, ChangedFiles, Group, Item, Tier, decide, partition};

fn main() -> Result<(), Box<dyn Error>> {
    let files = ChangedFiles::from_iter(["src/retry.rs", "tests/retry.rs", "Cargo.lock"]);
    let groups = [
        Group::new("Retry policy", Tier::Core, [Item::file("src/")]),
        Group::new("Tests", Tier::Tests, [Item::file("tests/*.rs")]),
    ];
    for region in partition(&groups, &files)?.regions() {
        for file in region.files() {
            println!("{}: {file}", region.title());
        }
    }

    let elapsed = Duration::from_secs(6);
    let facts = AcceptFacts::new("fix-retry".parse()?, "main".parse()?).with_check(
        "cargo check",
        101,
        elapsed,
        b"",
        b"error[E0425]",
    );
    for blocker in decide(&facts).blockers() {
        println!("\n[{}] {}", blocker.code(), blocker.message());
    }
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
