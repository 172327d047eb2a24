//! The services that need no git, on ports in memory.

use std::sync::Arc;
use std::time::Duration;

use super::{Commands, LockKey, Locks, TaskLog, Watch};
use crate::base::TaskCode;
use crate::check::Exit;
use crate::ports::{Cancel, Store};
use crate::task::{Brief, Ending, Event, Reviewer, Task, TaskRow, TurnEvent, Who};
use crate::testing::{FakeHost, FakeProcess, FakeStore};

fn log_with(code: &str) -> (TaskLog, TaskCode) {
    let (store, code) = (
        Arc::new(FakeStore::default()),
        code.parse::<TaskCode>().unwrap(),
    );
    let log = TaskLog {
        store: store.clone(),
        host: Arc::new(FakeHost::default()),
    };
    let created = Event::Created {
        brief: Brief::default(),
        parent: None,
        target: "main".parse().unwrap(),
        reviewer: Reviewer::Human,
    };
    let records = log.stamp(&Who::Lazy, vec![created]);
    let task = Task::fold(code.clone(), &records).unwrap();
    assert!(store.append(0, &records, &TaskRow::from(&task)).unwrap());
    (log, code)
}

#[test]
fn a_writer_that_loses_a_race_decides_again() {
    let ((log, code), mut versions) = (log_with("t"), Vec::new());
    let task = log.record(&code, &Who::Lazy, |task| {
        versions.push(task.version);
        if !task.set_up {
            log.note(&code, Event::SetUp)?;
        }
        Ok(vec![Event::Restored])
    });
    assert_eq!((versions, task.unwrap().version), (vec![1, 2], 3));
}

#[test]
fn an_event_goes_to_the_turn_that_it_names() {
    let (log, code) = log_with("t");
    let ended = |ending| TurnEvent::Ended {
        ending,
        cause: None,
        last_alive: None,
    };
    let opened = Event::Turn(TurnEvent::Opened { by_hand: false });
    let endings = |event| {
        Vec::from_iter(
            log.note(&code, event)
                .unwrap()
                .turns
                .iter()
                .map(|it| it.ending),
        )
    };
    assert_eq!(
        [endings(opened.clone()).len(), endings(opened).len()],
        [1, 2]
    );
    let (done, stopped) = (Ending::Done, Ending::Stopped);
    assert_eq!(endings(Event::InTurn(1, ended(done))), [Some(done), None]);
    assert_eq!(
        endings(Event::Turn(ended(stopped))),
        [Some(done), Some(stopped)]
    );
}

#[test]
fn a_missing_task_is_reported_with_the_nearest_code() {
    let error = log_with("fix-parser")
        .0
        .load(&"fix-parsre".parse().unwrap())
        .unwrap_err();
    assert_eq!(error.code(), "no-such-task");
    assert!(error.to_string().contains("fix-parser"), "{error}");
}

#[test]
fn locks_have_the_names_that_a_released_lazy_uses() {
    let (host, code) = (Arc::new(FakeHost::default()), "t".parse().unwrap());
    let locks = Locks { host: host.clone() };
    let keys = [
        LockKey::Task(&code),
        LockKey::Branch(&code),
        LockKey::Landing,
        LockKey::Launch(&code),
    ];
    let _held = keys.map(|key| locks.lock(key).unwrap());
    let names = Vec::from_iter(host.held.lock().unwrap().clone());
    assert_eq!(names, ["branch-t", "landing", "launch-t", "task-t"]);
}

#[test]
fn a_wait_for_a_lock_can_be_cancelled() {
    let (locks, cancel) = (
        Locks {
            host: Arc::new(FakeHost::default()),
        },
        Cancel::new(),
    );
    let _held = locks.lock(LockKey::Landing).unwrap();
    let watch = Watch::default().with_cancel(cancel.clone());
    let watch = watch.with_observer(move |_| cancel.cancel());
    let error = locks.wait(LockKey::Landing, "Waiting", &watch).err();
    assert_eq!(error.unwrap().code(), "interrupted");
}

#[test]
fn a_cancelled_command_is_an_interruption_and_not_a_failed_run() {
    let run = |exit| {
        let commands = Commands {
            process: Arc::new(FakeProcess(exit)),
        };
        commands.run(
            "setup",
            "make",
            "/".into(),
            Duration::MAX,
            None,
            &Watch::default(),
        )
    };
    let failed = run(Exit::Code(2)).unwrap();
    assert_eq!((failed.passed(), failed.stderr.0.as_str()), (false, "make"));
    assert_eq!(run(Exit::Cancelled).unwrap_err().code(), "interrupted");
}
