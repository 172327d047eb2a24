//! Which facts block, which only warn, and what lifts each blocker.

mod actors;
mod files;

use super::*;
use crate::base::{CommentId, InvalidName, RaisedId, RepoPath, TaskCode, Time};
use crate::check::{Exit, Output, Run};
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::task::*;

/// Adds one fact.
pub(crate) type Fact = fn(&mut Facts);

/// A fact for each blocker of an open task, in the order that they are listed.
pub(crate) const BLOCKERS: &[(&str, Fact)] = &[
    ("invalid-config", |f| {
        f.errors
            .push(EvaluationError::Config("lazy.toml:2: a mistake".into()))
    }),
    ("branch-missing", |f| {
        f.errors.push(EvaluationError::BranchMissing(
            name("lazy/fix-parser"),
            Some(id('a')),
        ))
    }),
    ("target-missing", |f| {
        f.errors.push(EvaluationError::TargetMissing)
    }),
    ("cannot-judge", |f| {
        f.errors
            .push(EvaluationError::Failure("git failed.".into()))
    }),
    ("not-parked", |f| f.status = Status::Working),
    ("no-changes", |f| f.effect = Effect::Nothing),
    ("dirty-worktree", |f| {
        f.worktree_status = Some(worktree_status(&["src/lexer.rs"], &["notes.txt"], None))
    }),
    ("turn-unfinished", |f| {
        let (number, ending) = (2, crate::task::Ending::Interrupted);
        f.unfinished_turn = Some(UnfinishedTurn { number, ending })
    }),
    ("head-moved", |f| f.reviewed_head = Some("bbbbbbb".into())),
    ("blocking-item", |f| {
        f.blocking = vec![(RaisedId(2), "Drop the old format?".into())]
    }),
    ("feedback-undelivered", |f| {
        f.undelivered_comments = vec![(CommentId(3), "This leaks the handle.\nSee above.".into())]
    }),
    ("protected-pending", |f| {
        f.unapproved = paths(&["tests/a b.rs", "-x", "bell\x07"])
    }),
    ("sign-off-missing", |f| {
        f.unsigned = vec![Some("lexer".into()), Some("docs".into())]
    }),
    ("conflict", |f| f.conflicts = paths(&["src/parser.rs"])),
    ("target-busy", |f| {
        f.busy = Some(Busy::Files {
            checkout: "/repo".into(),
            paths: paths(&[".env"]),
        })
    }),
    ("check-failed", |f| f.check = ran(Exit::Code(2))),
    ("check-timeout", |f| f.check = ran(Exit::TimedOut)),
    ("check-could-not-run", |f| f.check = ran(Exit::Code(127))),
    ("pre-accept-failed", |f| {
        (f.has_pre_accept, f.failed_pre_accept) = (true, Some(run(Exit::Code(1))))
    }),
];

pub(crate) const NOTICES: &[(&str, Fact)] = &[
    ("check-skipped", |f| f.check = Check::Unset),
    ("reverted-protected", |f| {
        f.reverted = paths(&["test/fixtures/schema.sql", "test/helpers/setup.ts"])
    }),
    ("check-inputs-changed", |f| {
        f.check_inputs = paths(&["package.json"])
    }),
    ("unseen-changes", |f| f.unseen = paths(&["src/lexer.rs"])),
    ("answer-undelivered", |f| {
        f.undelivered_answers = vec![RaisedId(1)]
    }),
    ("history-only-files", |f| {
        f.history_only = paths(&["dump.sql"])
    }),
    ("pattern-matches-nothing", |f| {
        f.idle_patterns = vec!["spec/**".into()]
    }),
];

pub(crate) const OVERRIDES: [Override; 4] = [
    Override::AllowUnfinished,
    Override::AllowBroken,
    Override::SkipPreAccept,
    Override::LeaveUncommitted,
];

/// A task with a check to come and nothing wrong, which an agent may accept.
pub(crate) fn facts(fact: impl FnOnce(&mut Facts)) -> Facts {
    let mut facts = Facts::new(name("fix-parser"), name("main"));
    (facts.head, facts.check, facts.reviewer) = (Some(id('a')), Check::Waiting, Reviewer::Agent);
    fact(&mut facts);
    facts
}

pub(crate) fn name<T: std::str::FromStr<Err = InvalidName>>(text: &str) -> T {
    text.parse().unwrap()
}

pub(crate) fn id(digit: char) -> ObjectId {
    ObjectId::parse(&digit.to_string().repeat(40)).unwrap()
}

pub(crate) fn paths(paths: &[&str]) -> Vec<RepoPath> {
    paths.iter().map(|&path| path.into()).collect()
}

pub(crate) fn worktree_status(
    modified: &[&str],
    untracked: &[&str],
    off_branch: Option<OffBranch>,
) -> WorktreeStatus {
    let uncommitted = Uncommitted {
        modified: paths(modified),
        untracked: paths(untracked),
    };
    WorktreeStatus {
        path: "/trees/fix-parser".into(),
        main: false,
        uncommitted,
        off_branch,
    }
}

pub(crate) fn run(exit: Exit) -> Run {
    let (stdout, stderr) = (Output::default(), Output("no luck\n".into()));
    Run {
        command: "make check".into(),
        exit,
        millis: 1500,
        stdout,
        stderr,
    }
}

pub(crate) fn ran(exit: Exit) -> Check {
    Check::Ran {
        run: run(exit),
        fresh: false,
    }
}

pub(crate) fn member(role: Role) -> Actor {
    Actor::Member(
        Person {
            id: PersonId("m1".into()),
            name: "reviewer-one".into(),
        },
        role,
    )
}

pub(crate) fn all_but_the_owner() -> [Actor; 5] {
    let parent = name::<TaskCode>("parent");
    [
        member(Role::Reviewer),
        Actor::Agent(parent.clone()),
        Actor::Lead,
        Actor::TrustedLead,
        Actor::Step(parent),
    ]
}

/// The task `sub`, which `by` created under `parent`.
pub(crate) fn task(
    goal: &str,
    by: Who,
    parent: Option<&str>,
    later: impl IntoIterator<Item = Event>,
) -> Task {
    let brief = Brief {
        goal: goal.into(),
        ..Brief::default()
    };
    let created = Event::Created {
        brief,
        parent: parent.map(name),
        target: name("main"),
        reviewer: Reviewer::Agent,
    };
    let record = |event| Record {
        at: Time(0),
        by: by.clone(),
        event,
    };
    let records: Vec<_> = [created].into_iter().chain(later).map(record).collect();
    Task::fold(name("sub"), &records).unwrap()
}

fn blockers(facts: &Facts) -> Vec<&'static str> {
    let all = super::blockers(facts);
    all.iter().map(|(kind, _)| kind.code()).collect()
}

fn notices(facts: &Facts) -> Vec<&'static str> {
    super::notices(facts).iter().map(NoticeKind::code).collect()
}

#[test]
fn each_fact_gives_its_own_blocker_or_notice_and_no_other() {
    for fine in [facts(|_| ()), facts(|f| f.check = ran(Exit::Code(0)))] {
        assert_eq!((blockers(&fine), notices(&fine)), (vec![], vec![]));
    }
    for &(code, fact) in BLOCKERS {
        assert_eq!(
            (blockers(&facts(fact)), notices(&facts(fact))),
            (vec![code], vec![])
        );
    }
    for &(code, fact) in NOTICES {
        assert_eq!(
            (blockers(&facts(fact)), notices(&facts(fact))),
            (vec![], vec![code])
        );
    }
}

#[test]
fn everything_is_listed_at_once_unless_the_task_is_not_under_way() {
    let mut all = facts(|f| NOTICES.iter().chain(BLOCKERS).for_each(|(_, fact)| fact(f)));
    // The check has one outcome: the last one that was set.
    let expected = BLOCKERS.iter().map(|&(code, _)| code);
    let expected: Vec<_> = expected
        .filter(|code| !matches!(*code, "check-failed" | "check-timeout"))
        // These two are about work that would land, and `no-changes` says that none would.
        .filter(|code| !matches!(*code, "turn-unfinished" | "feedback-undelivered"))
        .collect();
    assert_eq!(blockers(&all), expected);
    assert_eq!(notices(&all).len(), NOTICES.len() - 1);
    for status in [
        Status::Backlog,
        Status::Accepted,
        Status::Rejected,
        Status::Closed,
    ] {
        all.status = status;
        assert_eq!(
            (blockers(&all), notices(&all)),
            (vec!["not-parked"], vec![])
        );
    }
}

#[test]
fn an_override_lifts_only_its_own_blockers_and_says_so() {
    for given in OVERRIDES {
        for &(code, fact) in BLOCKERS {
            let mut facts = facts(fact);
            facts.overrides = vec![given];
            let expected = match given {
                Override::AllowBroken if code.starts_with("check-") => {
                    (vec![], vec!["check-overridden"])
                }
                Override::LeaveUncommitted if code == "dirty-worktree" => {
                    (vec![], vec!["uncommitted-left"])
                }
                Override::AllowUnfinished if code == "turn-unfinished" => {
                    (vec![], vec!["unfinished-allowed"])
                }
                Override::SkipPreAccept if code == "pre-accept-failed" => {
                    // The flag skips the commands. It does not override one that ran and failed.
                    (vec![code], vec!["pre-accept-skipped"])
                }
                _ => (vec![code], vec![]),
            };
            assert_eq!((blockers(&facts), notices(&facts)), expected, "{given:?}");
            assert_eq!(facts.overrides_used().len(), expected.1.len());
        }
    }
}

#[test]
fn nobody_but_the_owner_can_override() {
    for actor in all_but_the_owner() {
        for &(code, fact) in BLOCKERS {
            let mut facts = facts(fact);
            (facts.actor, facts.overrides) = (actor.clone(), OVERRIDES.into());
            assert_eq!((blockers(&facts), notices(&facts)), (vec![code], vec![]));
        }
    }
}

#[test]
fn only_a_person_or_a_trusted_lead_accepts_what_a_person_reviews() {
    for (actor, refused) in [
        (Actor::Owner, false),
        (member(Role::Reviewer), false),
        (Actor::TrustedLead, false),
        (Actor::Lead, true),
        (Actor::Agent(name("parent")), true),
    ] {
        let facts = facts(|f| (f.actor, f.reviewer) = (actor, Reviewer::Human));
        assert_eq!(
            blockers(&facts),
            Vec::from_iter(refused.then_some("needs-person"))
        );
    }
}

#[test]
fn an_agent_passes_approvals_and_sign_offs_up_but_not_the_check() {
    let mut facts = facts(|f| {
        (f.actor, f.own_subtask) = (Actor::Agent(name("parent")), true);
        (f.working_parent, f.check) = (Some(name("parent")), ran(Exit::Code(1)));
        (f.unapproved, f.unsigned) = (paths(&["tests/a.rs"]), vec![None]);
    });
    assert_eq!(blockers(&facts), ["check-failed"]);
    (facts.actor, facts.own_subtask) = (Actor::Owner, false);
    assert_eq!(
        blockers(&facts),
        [
            "not-parked",
            "protected-pending",
            "sign-off-missing",
            "check-failed"
        ]
    );
}

#[test]
fn the_reviewed_head_may_be_abbreviated_but_not_to_nothing() {
    for (given, moved) in [
        ("aaaa", false),
        (" AAAAAAA\n", false),
        ("aaa", true),
        ("", true),
        ("HEAD", true),
    ] {
        let facts = facts(|f| f.reviewed_head = Some(given.into()));
        assert_eq!(!blockers(&facts).is_empty(), moved, "{given:?}");
    }
}

#[test]
fn a_notice_is_left_out_where_its_advice_is_already_taken() {
    let squash = facts(|f| (f.history_only, f.style) = (paths(&["dump.sql"]), MergeStyle::Squash));
    assert!(notices(&squash).is_empty());
}

#[test]
fn a_fix_to_the_branch_waits_while_its_agent_is_working() {
    let remedies = |status, actor| {
        let facts = facts(|f| f.conflicts = paths(&["a.rs"]));
        let all = super::blockers(&facts.with_status(status).with_actor(actor));
        Vec::from_iter(all.into_iter().map(|(_, remedy)| remedy))
    };
    assert_eq!(remedies(Status::Parked, Actor::Owner), [Remedy::TellAgent]);
    assert_eq!(
        remedies(Status::Working, Actor::Owner),
        [Remedy::SeeTurns, Remedy::WaitForAgent]
    );
    assert_eq!(
        remedies(Status::Working, Actor::Agent(name("fix-parser"))),
        [Remedy::SeeTurns, Remedy::TellAgent]
    );
}
