//! How events fold into a task.

use super::{Ending, TurnEvent, *};
use crate::base::Time;
use crate::diff::{Digest, ObjectId};
use crate::report::{Section, SectionKind};
use crate::walkthrough::{CapExceeded, ChangedFiles, Group, Item, Tier, partition};

fn record(event: Event) -> Record {
    Record {
        at: Time(0),
        by: Who::Lazy,
        event,
    }
}

/// The task `t`, after `events`.
pub(crate) fn task(events: impl IntoIterator<Item = Event>) -> Task {
    let target = "main".parse().unwrap();
    let created = Event::Created {
        brief: Brief::default(),
        parent: None,
        target,
        reviewer: Reviewer::Human,
    };
    let records: Vec<Record> = [created].into_iter().chain(events).map(record).collect();
    Task::fold("t".parse().unwrap(), &records).unwrap()
}

fn opened(by_hand: bool) -> Event {
    Event::Turn(TurnEvent::Opened { by_hand })
}

fn ended(ending: Ending) -> Event {
    Event::Turn(TurnEvent::Ended {
        ending,
        cause: None,
        last_alive: None,
    })
}

fn comment() -> Event {
    Event::Commented {
        body: "Why?".into(),
        anchor: None,
    }
}

fn reported(with_walkthrough: bool, refused: Option<CapExceeded>) -> Event {
    let tree = ObjectId::parse(&"1".repeat(40)).unwrap();
    Event::Reported {
        sections: vec![Section::new(SectionKind::Commentary, "Done.")],
        images: Vec::new(),
        raised: Vec::new(),
        walkthrough: with_walkthrough.then(|| Filed {
            digest: Digest::of(b""),
            tree,
            as_parent: false,
        }),
        screenshots: None,
        refused,
        version: None,
    }
}

#[test]
fn a_hand_run_agent_opens_a_turn_at_first_and_after_feedback() {
    assert!(task([]).opening().is_some());
    assert!(
        task([opened(true), reported(false, None)])
            .opening()
            .is_none()
    );
    assert!(task([opened(true), comment()]).opening().is_some());
    assert!(
        task([opened(true), comment(), opened(true)])
            .opening()
            .is_none()
    );
}

#[test]
fn a_running_turn_takes_every_write_until_it_ends() {
    let running = task([opened(false), comment()]);
    assert_eq!(
        (running.status(), running.opening()),
        (Status::Working, None)
    );
    assert!(
        task([opened(false), ended(Ending::Stopped)])
            .opening()
            .is_some()
    );
}

#[test]
fn a_turn_that_is_cut_short_loses_no_feedback() {
    for (ending, status) in [
        (Ending::Done, CommentStatus::Delivered),
        (Ending::Failed, CommentStatus::Queued),
        (Ending::Interrupted, CommentStatus::Queued),
    ] {
        let delivered = task([comment()]).delivery().unwrap();
        let task = task([comment(), opened(false), delivered, ended(ending)]);
        assert_eq!(task.comments[0].status(), status, "{ending:?}");
    }
}

#[test]
fn a_cap_refusal_lasts_until_a_later_turn_files_a_walkthrough() {
    let groups = vec![Group::new("Group", Tier::Core, [Item::file("a")]); 33];
    let cap = partition(&groups, &ChangedFiles::from_iter(["a"]))
        .unwrap_err()
        .cap();
    let mut task = task([opened(true), reported(false, cap), reported(true, None)]);
    for event in [opened(true), reported(false, None)] {
        assert!(task.refused.is_some());
        task.apply(&record(event));
    }
    assert!(task.refused.is_some() && task.walkthrough.is_some());
    task.apply(&record(reported(true, None)));
    assert_eq!(task.refused, None);
}
