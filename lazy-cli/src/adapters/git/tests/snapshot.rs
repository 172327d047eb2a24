use lazy_core::internal::adapter::{Kept, Uncommitted};

use super::*;

fn uncommitted(modified: &str, untracked: &str) -> Uncommitted {
    Uncommitted {
        modified: paths(modified),
        untracked: paths(untracked),
    }
}

/// Asserts that every way of looking finds `expected`, and returns the snapshot.
#[track_caller]
fn assert_finds(f: &Fixture, expected: &Uncommitted) -> Snapshot {
    let (git, task) = (f.open(), f.at("task"));
    let index = || std::fs::read(f.at("repo/.git/worktrees/task/index")).unwrap();
    let before = index();
    assert_eq!(&git.uncommitted(&task).unwrap(), expected);
    let exact = git.snapshot(&task, ScanMode::Exact, &[]).unwrap();
    assert_eq!(&exact.uncommitted, expected);
    assert_eq!(git.snapshot(&task, ScanMode::Quick, &[]).unwrap(), exact);
    assert_eq!(index(), before);
    exact
}

#[test]
fn no_flag_or_setting_hides_an_edit() {
    for hide in [
        "git update-index --assume-unchanged a b",
        "git update-index --skip-worktree a b",
        "git config core.ignoreStat true; rm a b; git checkout -q .",
        "git config status.showUntrackedFiles no",
        r#"hook ~/monitor 'printf "token\0"'; git config core.fsmonitor ~/monitor
           git config core.untrackedCache true; git status; git status"#,
    ] {
        let f = Fixture::new();
        f.task(hide);
        assert_eq!(
            assert_finds(&f, &uncommitted("", "")).tree,
            f.id("task^{tree}")
        );
        f.sh("cd ~/task; put a edited; rm b; put d/new new");
        let snapshot = assert_finds(&f, &uncommitted("a b", "d/new"));
        assert_eq!(f.contents(&snapshot.tree), "a:edited d/new:new", "{hide}");
    }
}

#[test]
fn a_mode_counts_unless_git_is_set_to_ignore_it() {
    let f = Fixture::new();
    f.task("chmod +x a");
    assert_ne!(
        assert_finds(&f, &uncommitted("a", "")).tree,
        f.id("task^{tree}")
    );
    f.sh("git config core.fileMode false");
    assert_eq!(
        assert_finds(&f, &uncommitted("", "")).tree,
        f.id("task^{tree}")
    );
}

#[test]
fn only_the_exact_scan_sees_an_edit_that_keeps_size_and_time() {
    let f = Fixture::new();
    let task = f.task(
        "git config core.trustctime false; touch -t 202001010000 a; git update-index --refresh
         put a A; touch -t 202001010000 a",
    );
    assert!(f.open().uncommitted(&task).unwrap().is_clean());
    let snapshot = f.open().snapshot(&task, ScanMode::Exact, &[]).unwrap();
    assert_eq!(snapshot.uncommitted, uncommitted("a", ""));
    assert_eq!(f.contents(&snapshot.tree), "a:A b:b");
}

#[test]
fn touched_ignored_filtered_and_left_out_files_are_clean() {
    for script in [
        "touch -t 203001010000 a",
        "put ~/repo/.git/info/exclude x; put x x; put d/.gitignore '*'; put d/y y",
        "git config filter.strip.clean 'grep -v local'; put .gitattributes 'a filter=strip'
         echo local >> a; save",
        "put in/x x; put out/y y; save; git sparse-checkout set --sparse-index in",
    ] {
        let f = Fixture::new();
        f.task(script);
        assert_eq!(
            assert_finds(&f, &uncommitted("", "")).tree,
            f.id("task^{tree}")
        );
    }
}

#[test]
fn files_and_directories_may_swap_places() {
    for format in formats() {
        let f = Fixture::init(format);
        f.task(
            "put d/x x; put e/x x; put .gitignore '*.o'; save
             rm -r a d e; put a/y y; put d d; ln -s a e; put x.o o; git add -f x.o",
        );
        let snapshot = assert_finds(&f, &uncommitted("a d/x e/x x.o", "a/y d e"));
        let files = f.open().paths(&snapshot.tree).unwrap();
        assert_eq!(files, paths(".gitignore a/y b d e x.o"));
        assert_eq!(snapshot.staged, None);
    }
}

#[test]
fn a_version_that_is_only_staged_is_kept() {
    let f = Fixture::new();
    f.task("put a staged; git add a; put a a");
    let snapshot = assert_finds(&f, &uncommitted("a", ""));
    assert_eq!(f.contents(&snapshot.staged.unwrap()), "a:staged b:b");
}

#[test]
fn a_conflict_and_a_branch_with_no_commit_are_kept_as_on_disk() {
    let f = Fixture::new();
    f.task("put a task; save; (cd ~/repo; put a main; save); git merge main || put a mine");
    assert_eq!(
        f.contents(&assert_finds(&f, &uncommitted("a", "")).tree),
        "a:mine b:b"
    );
    f.sh("cd ~/task; git merge --abort; git checkout -q --orphan fresh");
    assert_eq!(
        f.contents(&assert_finds(&f, &uncommitted("a b", "")).tree),
        "a:task b:b"
    );
}

#[test]
fn excepted_files_are_left_out_unless_tracked() {
    let f = Fixture::new();
    let task = f.task("put a 2; put made/x x; put made2 y");
    let snapshot = f.open().snapshot(&task, ScanMode::Exact, &paths("a made"));
    let snapshot = snapshot.unwrap();
    assert_eq!(snapshot.uncommitted, uncommitted("a", "made2"));
    assert_eq!(f.contents(&snapshot.tree), "a:2 b:b made2:y");
}

#[test]
fn a_nested_repository_is_one_untracked_path_and_no_part_of_the_tree() {
    let f = Fixture::new();
    f.task("git init -q empty; git init -q full; cd full; put x x; save");
    assert_eq!(
        assert_finds(&f, &uncommitted("", "empty full")).tree,
        f.id("task^{tree}")
    );
}

#[test]
fn work_inside_a_submodule_counts() {
    for (script, modified) in [
        ("", ""),
        ("put sm/stray x", "sm"),
        ("git submodule -q update --init", ""),
        ("git submodule -q update --init; put sm/s edited", "sm"),
        ("git submodule -q update --init; put sm/new x", "sm"),
        ("git submodule -q update --init; cd sm; save", "sm"),
    ] {
        let f = Fixture::new();
        f.add_submodule();
        f.task(&format!("git config submodule.sm.ignore all; {script}"));
        assert_finds(&f, &uncommitted(modified, ""));
    }
}

#[test]
fn nothing_in_a_worktree_makes_git_run_a_program() {
    let f = Fixture::new();
    let task = f.task(
        "git init -q nested; (cd nested; put x x; put .gitattributes '* filter=own'; save); save
         hook ~/spy 'touch ~/ran; cat'; git config core.hooksPath hooks
         for name in pre-commit post-index-change reference-transaction post-checkout
         do hook hooks/$name 'touch ~/ran'; done
         git -C nested config filter.own.clean ~/spy; git -C nested config core.fsmonitor ~/spy
         put nested/x y; put .git \"gitdir: $PWD/nested/.git\"",
    );
    let git = f.open();
    assert_eq!(git.uncommitted(&task).unwrap().modified, paths("nested"));
    git.snapshot(&task, ScanMode::Exact, &[]).unwrap();
    let committed = Worktrees::commit(&git, &task, "work", &[], &[]).unwrap();
    assert_eq!(committed, Committed::Commit(f.id("task")));
    drop(git.scratch(&f.id("task"), None).unwrap());
    assert!(matches!(f.advance(), Ok(Advanced::Landed { .. })));
    git.begin_merge(&task, &f.upstream("main", &[]), "sync")
        .unwrap();
    let error = git.remove(&code("task"), &task).unwrap_err();
    assert_eq!(error.code, "submodule-commit-unsaved");
    assert!(!f.at("ran").exists());
}

#[test]
fn a_snapshot_is_restored_as_uncommitted_work() {
    let f = Fixture::new();
    let task = f.task("put a 2; rm b; put d/new new");
    let git = f.open();
    let snapshot = git.snapshot(&task, ScanMode::Exact, &[]).unwrap();
    let kept = Kept {
        commit: f.id("task"),
        tree: snapshot.tree,
        staged: None,
        unfinished: false,
    };
    git.main_paths().restore(&kept, |_| false).unwrap();
    assert_eq!(f.status("repo"), " M a\n D b\n?? d/");
}

#[test]
fn a_checkout_that_cannot_be_read_is_an_error() {
    let f = Fixture::new();
    let task = f.task("put ~/repo/.git/worktrees/task/index garbage");
    assert_says(f.open().uncommitted(&task).unwrap_err(), "index file");
    f.sh("rm -r ~/task");
    assert_eq!(
        f.open().uncommitted(&task).unwrap_err().code,
        "not-a-checkout"
    );
}
