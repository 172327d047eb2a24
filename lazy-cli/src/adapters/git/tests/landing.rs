use lazy_core::internal::adapter::{Busy, Operation};

use super::*;

/// `task` edits `a`, deletes `b`, adds `new/x`, and turns the directory `d` into a file.
fn fixture(format: &str) -> Fixture {
    let f = Fixture::init(format);
    f.sh("put d/x x; put other other; put .gitignore '*.o'; save");
    f.task("put a 2; rm -r b d; put d d; put new/x x; put made.o o; git add -f made.o; save");
    f
}

fn obstacle(f: &Fixture) -> Option<Busy> {
    use lazy_core::internal::adapter::{Digest, Git, Renames};
    let (git, old, new) = (f.open(), f.id("main"), f.id("task"));
    let change = git.change(&old, &new, Renames::Detect).unwrap();
    let key = Digest::of_parts([old.as_str(), new.as_str()]);
    git.obstacle(&branch("main"), &change, &key).unwrap()
}

/// Asserts that the landing is refused as announced, and that nothing has changed.
#[track_caller]
fn refusal(f: &Fixture) -> Busy {
    let state = || f.sh("git rev-parse main; git ls-files -sv; git grep --no-index '' | sort");
    let (before, announced) = (state(), obstacle(f));
    let Ok(Advanced::Busy(busy)) = f.advance() else {
        panic!("not refused, and announced as {announced:?}");
    };
    assert_eq!(announced.as_ref(), Some(&busy));
    assert_eq!(state(), before);
    assert!(!f.open().has_journal());
    busy
}

#[test]
fn a_landing_keeps_unrelated_edits_and_its_receipt() {
    for format in formats() {
        let f = fixture(format);
        f.sh("put other staged; git add other; put other edited; put mine x; touch -t 203001010000 a");
        assert_eq!(obstacle(&f), None);
        let landed = Advanced::Landed {
            checkout: Some(f.at("repo")),
            stale_submodules: Vec::new(),
        };
        assert_eq!(f.advance(), Ok(landed));
        assert_eq!(f.id("main"), f.id("task"));
        assert_eq!(f.status("repo"), "MM other\n?? mine");
        let git = f.open();
        assert_eq!(git.recover(), Ok(Recovery::Landed("receipt".into())));
        git.finish().unwrap();
        assert_eq!(git.recover(), Ok(Recovery::Nothing));
    }
}

#[test]
fn harmless_states_of_the_checkout_land() {
    for script in [
        "rm a b",
        "put a 2; git add a",
        "mkdir -p d/empty new/x/empty",
        "git sparse-checkout set --sparse-index elsewhere",
        "git switch -qc elsewhere",
        "git switch -q --detach; git worktree add -q ~/linked main",
        "git branch -m trunk; git symbolic-ref refs/heads/main refs/heads/trunk",
    ] {
        let f = fixture("");
        f.sh(script);
        assert_eq!(obstacle(&f), None, "{script}");
        let advanced = f.advance();
        assert!(
            matches!(advanced, Ok(Advanced::Landed { .. })),
            "{script}: {advanced:?}"
        );
        assert_eq!(f.id("main"), f.id("task"));
        let uncommitted =
            f.sh("for c in ~/repo ~/linked; do [ ! -d $c ] || git -C $c status -s; done");
        assert_eq!(uncommitted, "", "{script}");
    }
}

#[test]
fn every_file_in_the_way_is_named() {
    for (script, in_the_way) in [
        ("put a mine; put b mine", "a b"),
        ("put a mine; git add a; put a a", "a"),
        ("git rm -q --cached a b", "a b"),
        ("put new/x mine; git add -N new/x", "new/x"),
        ("git update-index --assume-unchanged a; put a mine", "a"),
        ("git update-index --skip-worktree a; put a mine", "a"),
        ("put made.o mine", "made.o"),
        (
            "put made.o/deep/x mine; put d/y.o mine",
            "d/y.o made.o/deep/x",
        ),
        ("ln -s d new", "new"),
        ("put new mine; git add new; rm new", "new"),
        ("rm a; put a/x mine", "a"),
        (
            "put other 1; git stash -q; put other 2; git add other; git stash pop || :",
            "other",
        ),
    ] {
        let f = fixture("");
        f.sh(script);
        let busy = Busy::Files {
            checkout: f.at("repo"),
            paths: paths(in_the_way),
        };
        assert_eq!(refusal(&f), busy, "{script}");
    }
}

#[test]
fn a_busy_duplicate_or_missing_checkout_blocks_the_landing() {
    let at_work = |f: &Fixture, operation| Busy::Operation {
        checkout: f.at("repo"),
        operation,
    };
    for format in formats() {
        let f = fixture(format);
        f.sh("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD~");
        assert_eq!(refusal(&f), at_work(&f, Operation::Rebase));
        f.sh("git rebase --abort; git merge -q --no-ff --no-commit task");
        assert_eq!(refusal(&f), at_work(&f, Operation::Merge));
        f.sh("git merge --abort; git worktree add -qf ~/twice main");
        let twice = vec![f.at("repo"), f.at("twice")];
        assert_eq!(refusal(&f), Busy::CheckedOutTwice(twice));
        f.sh("git switch -q --detach; mv ~/twice ~/moved");
        assert_says(format!("{:?}", refusal(&f)), "git worktree repair");
    }
}

#[test]
fn a_stale_lock_is_named_and_left() {
    for name in ["index.lock", "HEAD.lock", "refs/heads/main.lock"] {
        let f = fixture("");
        f.sh(&format!("touch -t 202001010000 .git/{name}"));
        let lock = f.at("repo/.git").join(name);
        assert_eq!(refusal(&f), Busy::Locked(lock.clone()));
        assert!(lock.exists());
    }
}

#[test]
fn a_moved_target_is_distinguished_from_a_moved_task_branch() {
    let f = fixture("");
    let (git, main, task) = (f.open(), f.id("main"), f.id("task"));
    let advance = |old, verified| {
        git.advance(Advance {
            branch: &branch("main"),
            old,
            new: &task,
            verify: &[(&branch("task"), verified)],
            hooks: true,
            reflog: "",
            receipt: "",
        })
    };
    let earlier = f.id("main~");
    assert_eq!(advance(&earlier, &task), Ok(Advanced::BranchMoved));
    assert_eq!(advance(&main, &main), Ok(Advanced::VerifyFailed));
    assert_eq!((f.id("main"), f.status("repo")), (main, String::new()));
}

#[test]
fn only_a_hook_outside_every_checkout_may_refuse() {
    let refuse = "'echo frozen >&2; exit 1'";
    for (dir, setup, refuses) in [
        (".git/hooks", "", true),
        ("~/hooks", "git config core.hooksPath '~/hooks'", true),
        (".husky", "git config core.hooksPath .husky", false),
        ("~/task/h", "git config core.hooksPath ~/task/h", false),
        (
            "h",
            "ln -s ../../h/reference-transaction .git/hooks/",
            false,
        ),
    ] {
        let f = fixture("");
        f.sh(&format!(
            "hook {dir}/reference-transaction {refuse}; {setup}"
        ));
        match f.advance().unwrap() {
            Advanced::Busy(Busy::Refused(reason)) if refuses => assert_says(reason, "frozen"),
            Advanced::Landed { .. } if !refuses => {}
            other => panic!("{dir}: {other:?}"),
        }
        assert_eq!(f.sh("cat a"), if refuses { "a" } else { "2" });
    }
}

#[test]
fn a_checkout_that_switches_to_the_branch_during_the_landing_is_updated() {
    let f = fixture("");
    f.sh(
        r#"git switch -q --detach; hook .git/hooks/reference-transaction \
            '[ $1 != committed ] || echo "ref: refs/heads/main" > ~/repo/.git/HEAD'"#,
    );
    assert!(matches!(
        f.advance(),
        Ok(Advanced::Landed {
            checkout: Some(_),
            ..
        })
    ));
    assert_eq!(f.status("repo"), "");
}

#[test]
fn a_bumped_submodule_is_reported_as_stale() {
    let f = Fixture::new();
    f.add_submodule();
    f.task("git submodule -q update --init; (cd sm; save); save");
    let landed = Advanced::Landed {
        checkout: Some(f.at("repo")),
        stale_submodules: paths("sm"),
    };
    assert_eq!(f.advance(), Ok(landed));
}
