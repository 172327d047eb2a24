use super::*;
use crate::adapters::git::landing::journal::Journal;

/// A landing that was killed after its journal, having done what `script` does.
fn killed(script: &str) -> Fixture {
    let f = Fixture::new();
    f.sh("put d/x x; put e e; put mode m; put other other; save");
    f.task("put a 'the new a'; rm -r b d e; put d d; put e/x x; ln -s a link; chmod +x mode; save");
    f.sh("mkdir .git/lazy; put other staged; git add other");
    let journal = Journal {
        branch: branch("main"),
        old: f.id("main"),
        new: f.id("task"),
        checkout: Some(f.at("repo")),
        others: vec![branch("task")],
        begun: true,
        reflog: "accept".into(),
        receipt: "receipt".into(),
    };
    f.open().write_journal(&journal).unwrap();
    f.sh(script);
    f
}

#[track_caller]
fn assert_lands(f: &Fixture, status: &str) {
    assert_eq!(f.open().recover(), Ok(Recovery::Landed("receipt".into())));
    assert_eq!(f.id("main"), f.id("task"));
    assert_eq!(f.status("repo"), status);
}

#[track_caller]
fn stuck(f: &Fixture) -> String {
    let before = (f.id("main"), f.status("repo"));
    let recovery = f.open().recover().unwrap();
    let Recovery::Stuck(message) = recovery else {
        panic!("{recovery:?}");
    };
    assert!(f.open().has_journal());
    assert_eq!((f.id("main"), f.status("repo")), before);
    message
}

const FILES: &str = "git read-tree -m -u main task";

#[test]
fn a_landing_that_changed_nothing_is_forgotten() {
    for script in [
        "",
        "put a 'an edit since'",
        "git commit -qm since",
        "git switch -qc away",
    ] {
        let f = killed(script);
        let before = (f.id("main"), f.status("repo"));
        assert_eq!(f.open().recover(), Ok(Recovery::Nothing), "{script}");
        assert!(!f.open().has_journal());
        assert_eq!((f.id("main"), f.status("repo")), before);
    }
}

#[test]
fn mixed_files_are_rolled_forward_from_every_point() {
    let steps = [
        "rm b",
        "rm -r d",
        "rm e",
        "rm a",
        "put a 'the new a'",
        "put d d",
        "mkdir e",
        "put e/x x",
        "ln -s a link",
        "rm mode",
        "cp ~/task/mode .",
    ];
    for done in 1..=steps.len() {
        assert_lands(&killed(&steps[..done].join("; ")), "M  other");
    }
}

#[test]
fn with_the_files_done_only_the_ref_moves_and_later_edits_stay() {
    assert_lands(&killed(&format!("{FILES}; put a later")), " M a\nM  other");
}

#[test]
fn a_moved_ref_is_a_landing_whatever_came_after() {
    let f = killed(&format!(
        "{FILES}; git update-ref refs/heads/main task; save later"
    ));
    assert_eq!(f.open().recover(), Ok(Recovery::Landed("receipt".into())));
    assert_eq!(f.advance().unwrap_err().code, "landing-interrupted");
}

#[test]
fn stale_locks_are_reported_with_a_command_that_removes_them() {
    for script in [
        "rm b; touch .git/index.lock".into(),
        format!("{FILES}; cd .git; touch HEAD.lock refs/heads/main.lock refs/heads/task.lock"),
    ] {
        let f = killed(&script);
        let message = stuck(&f);
        let (_, command) = message.lines().next().unwrap().split_once(": ").unwrap();
        f.sh(command);
        assert_eq!(f.sh("find .git -name '*.lock'"), "");
        assert_lands(&f, "M  other");
    }
}

#[test]
fn locks_are_named_although_the_landing_had_not_begun() {
    let f = killed("rm b; touch .git/HEAD.lock");
    let git = f.open();
    let journal = Journal {
        begun: false,
        ..git.read_journal().unwrap().unwrap()
    };
    git.write_journal(&journal).unwrap();
    assert_says(stuck(&f), "HEAD.lock");
    f.sh("rm .git/HEAD.lock");
    assert_eq!(git.recover(), Ok(Recovery::Nothing));
}

#[test]
fn a_truncated_or_edited_file_is_named_and_never_overwritten() {
    for script in ["printf 'the n' > a", "rm b; put a mine"] {
        let f = killed(script);
        assert_says(stuck(&f), "  - a\n");
        f.sh("mv a ~/a");
        assert_lands(&f, "M  other");
    }
}

#[test]
fn an_ignored_file_made_since_is_still_in_the_way() {
    let f = killed("rm b; put .git/info/exclude '*.o'; put d/y.o mine");
    assert!(matches!(f.open().recover(), Ok(Recovery::Stuck(why)) if why.contains("d/y.o")));
    assert_eq!(f.sh("cat d/y.o; rm d/y.o"), "mine");
    assert_lands(&f, "M  other");
}

#[test]
fn leftover_files_are_named_once_the_target_has_moved() {
    let f = killed("put a 'the new a'; git commit -qm since");
    assert_says(stuck(&f), "  - a\n");
    f.sh("git restore --staged --worktree a");
    assert_eq!(f.open().recover(), Ok(Recovery::Nothing));
}

#[test]
fn a_filter_that_fails_halfway_is_rolled_forward_once_fixed() {
    let f = Fixture::new();
    f.task("put a 2; put b 2; save");
    f.sh(
        "put .git/info/attributes 'b filter=x'; git config filter.x.required true
          git config filter.x.clean cat; git config filter.x.smudge false",
    );
    assert_eq!(f.advance().unwrap_err().code, "landing-interrupted");
    assert!(matches!(f.open().recover(), Ok(Recovery::Stuck(why)) if why.contains("smudge")));
    f.sh("git config filter.x.smudge cat");
    assert_lands(&f, "");
}

#[test]
fn the_git_that_changes_files_holds_the_guard_and_has_its_own_process_group() {
    let f = Fixture::new();
    f.task("put a 2; save");
    f.sh(r#"hook ~/smudge 'echo said >&2; cp ~/repo/.git/lazy/landing.log ~/log; kill -0 -$PPID && cat'
            put .git/info/attributes 'a filter=x'; git config filter.x.required true
            git config filter.x.clean cat; git config filter.x.smudge ~/smudge"#);
    assert!(matches!(f.advance(), Ok(Advanced::Landed { .. })));
    assert_eq!(f.sh("cat ~/log"), "said");
}
