//! The text that each audience reads, for the facts that the tests of `accept/` list.

mod commit_message;
mod messages;
mod under_way;

use super::*;
use crate::accept::tests::*;
use crate::accept::{Check, Effect, Facts};
use crate::config::CheckIn;
use crate::task::*;

/// Every message, each after its code.
fn said(facts: &Facts) -> String {
    let verdict = decide(facts);
    let blockers = verdict
        .blockers()
        .iter()
        .map(|blocker| (blocker.code(), blocker.message()));
    let notices = verdict
        .notices()
        .iter()
        .map(|notice| (notice.code(), notice.message()));
    let all = blockers.chain(notices);
    all.map(|(code, message)| format!("[{code}] {message}\n\n"))
        .collect()
}

#[test]
fn nobody_but_the_owner_is_given_a_command_that_overrides_or_approves() {
    for actor in all_but_the_owner() {
        for &(_, fact) in BLOCKERS {
            let said = said(&facts(fact).with_actor(actor.clone()));
            for command in ["lazy accept", "lazy approve", "lazy regions", "lazy raised"] {
                assert!(!said.contains(command), "{said}");
            }
        }
    }
}

#[test]
fn the_cause_has_no_part_of_the_advice() {
    let verdict = decide(&facts(|f| f.unapproved = paths(&["a.rs"])));
    assert_eq!(
        verdict.blockers()[0].cause(),
        "Task fix-parser changes 1 protected file, which no person has approved:\n  - a.rs"
    );
}
