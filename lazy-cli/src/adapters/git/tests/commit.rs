use super::*;

fn commit(f: &Fixture, only: &str, except: &str) -> PortResult<Committed> {
    let (only, except) = (paths(only), paths(except));
    Worktrees::commit(&f.open(), &f.at("task"), "-message", &only, &except)
}

#[track_caller]
fn assert_commits(f: &Fixture, only: &str, except: &str, expected: &str) {
    let committed = commit(f, only, except).unwrap();
    assert_eq!(committed, Committed::Commit(f.id("task")));
    assert_eq!(f.contents(&f.id("task")), expected);
}

#[test]
fn everything_is_committed_but_the_excepted_and_no_hook_runs() {
    for format in formats() {
        let f = Fixture::init(format);
        f.task(
            "git update-index --assume-unchanged a; put a 2; rm b; put b/c c; put .env x
             put staged.env x; git add staged.env
             for h in pre-commit reference-transaction; do hook ~/repo/.git/hooks/$h 'exit 1'; done",
        );
        assert_commits(&f, "", ".env staged.env a", "a:2 b/c:c");
        assert_eq!(f.status("task"), "A  staged.env\n?? .env");
        assert_eq!(
            f.sh("git log -1 --format='%an %s' task"),
            "Test User -message"
        );
        assert_eq!(commit(&f, "", ".env staged.env"), Ok(Committed::Nothing));
    }
}

#[test]
fn what_is_not_chosen_stays_as_it_was() {
    let f = Fixture::new();
    f.task("put a staged; git add a; put b 2; put d/x x; put dd y; put '*' star");
    assert_commits(&f, "d *", "", "*:star a:a b:b d/x:x");
    assert_eq!(f.status("task"), "M  a\n M b\n?? dd");
}

#[test]
fn a_refusal_leaves_the_index_and_the_branch() {
    for (cause, says) in [
        ("git config --global --unset user.email", "user.email"),
        ("touch ~/repo/.git/refs/heads/task.lock", "task.lock"),
        ("touch ~/repo/.git/worktrees/task/index.lock", "index.lock"),
        ("git checkout -q --detach", "has a detached HEAD"),
        ("git bisect start", "middle of a bisect"),
    ] {
        let f = Fixture::new();
        f.task(&format!("put a 2; put c c; {cause}"));
        assert_says(commit(&f, "", "").unwrap_err(), says);
        assert_eq!(f.status("task"), " M a\n?? c");
        assert_eq!(f.id("task"), f.id("main"));
    }
}

#[test]
fn a_commit_is_signed_when_git_is_set_to() {
    let f = Fixture::new();
    f.task(
        r#"hook ~/gpg 'cat >/dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo signature'
           git config commit.gpgsign yes; git config gpg.program ~/gpg; put a 2"#,
    );
    assert_commits(&f, "", "", "a:2 b:b");
    assert_says(f.sh("git cat-file commit task"), "gpgsig signature");
}

#[test]
fn a_merge_is_concluded_only_once_its_own_markers_are_gone() {
    for format in formats() {
        let f = Fixture::init(format);
        let task = f.task("put a task; echo '<<<<<<< an example' >> a; save");
        f.sh("put a main; put c c; save");
        let conflicts = f
            .open()
            .begin_merge(&task, &f.upstream("main", &[]), "sync");
        assert_eq!(conflicts.unwrap(), paths("a"));
        assert_eq!(f.status("task"), "UU a\nA  c");
        assert_eq!(commit(&f, "", ""), Ok(Committed::Unresolved(paths("a"))));
        assert_eq!(f.status("task"), "UU a\nA  c");
        f.sh("git -C ~/task add a");
        assert_eq!(commit(&f, "", ""), Ok(Committed::Unresolved(paths("a"))));

        f.sh("put ~/task/a '<<<<<<< an example'");
        assert_commits(&f, "", "", "a:<<<<<<< an example b:b c:c");
        assert_eq!(f.id("task^2"), f.id("main"));
        assert_eq!(f.status("task"), "");
        assert_eq!(f.open().list().unwrap()[1].operation, None);
    }
}

#[test]
fn a_begun_merge_is_one_that_git_can_abort_and_spares_ignored_files() {
    let f = Fixture::new();
    let task = f.task("put .gitignore c; put a task; save; put c mine");
    f.sh("put a main; put c c; save");
    let begin = || {
        f.open()
            .begin_merge(&task, &f.upstream("main", &[]), "sync")
    };
    assert_says(begin().unwrap_err(), "  - c");
    assert_eq!(f.sh("cat ~/task/c; rm ~/task/c"), "mine");
    begin().unwrap();
    assert_says(begin().unwrap_err(), "middle of a merge");
    f.sh("git -C ~/task merge --abort");
    assert_eq!(f.status("task"), "");
}
