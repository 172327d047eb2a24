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
fn a_page_is_offered_a_control_wherever_a_terminal_is_given_a_command() {
    let command = regex::Regex::new(r"(?m)(`|^  )lazy [a-z]|--style").unwrap();
    let statuses: [(&str, Fact); 2] = [
        ("backlog", |f| f.status = Status::Backlog),
        ("closed", |f| f.status = Status::Closed),
    ];
    let explained = |verdict: Verdict| {
        let blockers = verdict.blockers().iter().map(Blocker::explain);
        Vec::from_iter(blockers.chain(verdict.notices().iter().map(Notice::explain)))
    };
    for &(code, fact) in [BLOCKERS, NOTICES, &statuses].into_iter().flatten() {
        let facts = facts(fact).with_actor(Actor::Owner);
        let on_pages = explained(decide_for_page(&facts));
        for (terminal, page) in explained(decide(&facts)).iter().zip(on_pages) {
            assert!(!command.is_match(&page.to_string()), "{code}: {page}");
            let names_one = command.is_match(&terminal.to_string());
            assert!(!names_one || !page.offers.is_empty(), "{code}: {page}");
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
