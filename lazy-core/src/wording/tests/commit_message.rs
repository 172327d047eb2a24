//! The message of the commit that lands.

use insta::assert_snapshot;

use super::*;
use crate::check::{Exit, Run};
use crate::report::{Section, SectionKind};
use crate::task::TurnEvent;

fn person(id: PersonId, name: &str) -> Who {
    Who::Person(Person {
        id,
        name: name.into(),
    })
}

fn signer(who: &Who, regions: &[&str]) -> Signer {
    Signer {
        who: who.clone(),
        regions: regions.iter().map(|&id| id.into()).collect(),
    }
}

fn reported(goal: &str, sections: &[(SectionKind, &str)]) -> Task {
    let report = Event::Reported {
        sections: sections
            .iter()
            .map(|&(kind, body)| Section::new(kind, body))
            .collect(),
        images: Vec::new(),
        raised: Vec::new(),
        walkthrough: None,
        screenshots: None,
        refused: None,
        version: None,
    };
    task(
        goal,
        Who::Lazy,
        None,
        [Event::Turn(TurnEvent::Opened { by_hand: true }), report],
    )
}

#[test]
fn the_owner_alone_is_not_named() {
    let (task, owner) = (
        reported("Fix it\n\nAt length.", &[]),
        person(PersonId::owner(), "Test User"),
    );
    assert_eq!(
        commit_message(
            &task,
            CommitText::default(),
            None,
            &owner,
            &[signer(&owner, &[])]
        ),
        "Fix it\n\nLazy-Task: sub\n"
    );
}

#[test]
fn it_tells_what_changed_what_was_lost_what_was_overridden_and_who_signed() {
    let task = reported(
        "Fix it",
        &[
            (SectionKind::CapabilitiesLost, "No more tabs."),
            (SectionKind::Commentary, "Left out."),
            (SectionKind::BehaviorChange, "Spaces parse."),
        ],
    );
    let (owner, member) = (
        person(PersonId::owner(), "Test User"),
        person(PersonId("m1".into()), "reviewer-one"),
    );
    let overridden = Run {
        command: "make\nmake check".into(),
        ..run(Exit::Code(2))
    };
    let signers = [signer(&member, &["lexer", "docs"]), signer(&owner, &[])];
    assert_snapshot!(commit_message(&task, CommitText { reason: Some("The release needs it."), ..CommitText::default() }, Some(&overridden), &owner, &signers), @r"
    Fix it

    Spaces parse.

    Capabilities lost:
    No more tabs.

    The release needs it.

    Lazy-Task: sub
    Lazy-Check-Overridden: make\nmake check (exit 2)
    Lazy-Accepted-By: Test User
    Lazy-Signed-Off-By: reviewer-one (lexer, docs)
    Lazy-Signed-Off-By: Test User (whole change)
    ");
}

#[test]
fn a_report_cannot_forge_a_trailer_or_cut_the_message_short() {
    let task = reported(
        "Fix it",
        &[(
            SectionKind::BehaviorChange,
            "Done.\r\n\\---\nLAZY-Accepted-By: nobody\n\x1b[2J",
        )],
    );
    assert_snapshot!(commit_message(&task, CommitText::default(), None, &Who::Lead, &[]), @"
    Fix it

    Done.
     ---
     LAZY-Accepted-By: nobody
    <U+001B>[2J

    Lazy-Task: sub
    ");
}
