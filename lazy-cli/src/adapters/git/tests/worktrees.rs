use camino::Utf8Path;
use lazy_core::internal::adapter::Operation;

use super::*;

#[test]
fn the_list_tells_what_each_checkout_is_in_the_middle_of() {
    for format in formats() {
        let f = Fixture::init(format);
        f.sh("git tag base; put a main; save
              for name in bisect gone merge pick rebase revert; do
                git worktree add -q -b $name ~/$name base; (cd ~/$name; put a $name; save; save)
              done
              rm -r ~/gone; git branch stacked rebase~; git -C ~/bisect bisect start HEAD base
              ! git -C ~/merge merge main; ! git -C ~/pick cherry-pick main
              ! git -C ~/rebase rebase --update-refs main; git -C ~/revert revert main || :");
        let list = f.open().list().unwrap();
        let row = |c: &Checkout| {
            let names = |names: &[BranchName]| lazy_core::internal::adapter::text::list(names, 9);
            (
                names(c.branch.as_slice()),
                names(&c.held),
                c.operation,
                c.missing,
            )
        };
        let expected = [
            ("main", "", None, false),
            ("", "bisect", Some(Operation::Bisect), false),
            ("gone", "", None, true),
            ("merge", "", Some(Operation::Merge), false),
            ("pick", "", Some(Operation::CherryPick), false),
            ("", "rebase, stacked", Some(Operation::Rebase), false),
            ("revert", "", Some(Operation::Revert), false),
        ];
        let expected = expected.map(|(on, held, op, gone)| (on.into(), held.into(), op, gone));
        assert_eq!(
            list.iter().map(row).collect::<Vec<_>>(),
            expected,
            "{format}"
        );
        assert_eq!((list[0].main, &list[0].head), (true, &Some(f.id("main"))));
    }
}

#[test]
fn sixteen_worktrees_are_made_and_removed_at_once() {
    for format in formats() {
        let f = Fixture::init(format);
        let (git, main) = (f.open(), f.id("main"));
        let cycle = |name: String| {
            git.create_branch(&branch(&name), &main).unwrap();
            let root = git.add(&code(&name), &branch(&name), None).unwrap();
            assert!(git.list().unwrap().iter().any(|found| found.path == root));
            assert!(root.join("a").exists());
            assert_eq!(git.remove(&code(&name), &root), Ok(None));
        };
        std::thread::scope(|scope| {
            for n in 0..16 {
                scope.spawn(move || cycle(format!("t{n}")));
            }
        });
        assert_eq!(git.list().unwrap().len(), 1);
    }
}

#[test]
fn a_worktree_is_as_sparse_as_the_main_checkout_locked_and_outside_the_repository() {
    let f = Fixture::new();
    f.sh(
        "put in/x x; put out/x x; git tag t; save; git branch t; git sparse-checkout set in; ln -s repo ~/link
          hook .git/hooks/post-checkout 'exit 1'",
    );
    let git = f.open();
    let add = |dir: Option<&str>| git.add(&code("t"), &branch("t"), dir.map(Utf8Path::new));
    for inside in ["trees", "../link/trees", "../absent/../repo/x"] {
        assert_eq!(add(Some(inside)).unwrap_err().code, "bad-worktree-dir");
    }
    let root = add(None).unwrap();
    let pattern = "~/.local/share/lazy/repo-????????/worktrees/t";
    assert_eq!(f.sh(&format!("echo {pattern}")), root);
    let seen = f.sh(&format!(
        "cd {root}; git reset -q --hard; test ! -e out; cat in/x; git symbolic-ref HEAD"
    ));
    assert_eq!(seen, "x\nrefs/heads/t");

    f.sh(&format!("rm -r {root}; git worktree prune"));
    assert!(git.list().unwrap()[1].missing);
    assert_eq!(add(Some("../trees")).unwrap(), f.at("trees/t"));
    assert_eq!(git.list().unwrap().len(), 2);
    assert_says(add(Some("../trees")).unwrap_err(), "already");
    f.sh("rm ~/trees/t/a; echo 'a task of lazy, not yet checked out' > .git/worktrees/t/locked");
    assert!(add(Some("~/trees")).unwrap().join("a").exists());
}

#[test]
fn a_scratch_checkout_is_removed_when_its_owner_is_gone() {
    let f = Fixture::new();
    let (git, main) = (f.open(), f.id("main"));
    let live = git.scratch(&main, None).unwrap();
    let root = live.path().to_owned();
    assert_eq!(git.list().unwrap().len(), 1);
    // What a killed lazy leaves: a checkout, and a lease that nobody holds.
    f.sh("git worktree add -q --detach --lock ~/scratch-dead
          printf %s ~/scratch-dead > .git/lazy/scratch/scratch-dead");
    drop(git.scratch(&main, None).unwrap());
    assert!(root.join("a").exists() && !f.at("scratch-dead").exists());
    drop(live);
    assert!(!root.exists());
    assert_eq!(f.sh("git worktree list | sed 1d; ls .git/lazy/scratch"), "");
}

#[test]
fn removal_moves_what_git_does_not_track_to_the_trash() {
    let f = Fixture::new();
    let task = f.task(
        "put .gitignore '*.env'; put src/x x; save; put src/a.env 1; put late 2; ln -s ~/repo link
         put node_modules/m/x x; put build/CACHEDIR.TAG x; put web/node_modules/x x; put web/keep 3
         git init -q --template= src; git init -q --template= nested; put nested/node_modules/x 4",
    );
    let git = f.open();
    let trash = git.remove(&code("task"), &task).unwrap().unwrap();
    let kept = f.sh(&format!(
        "cd {trash}; find . ! -type d ! -name config | LC_ALL=C sort"
    ));
    assert_eq!(
        kept.replace('\n', " "),
        "./late ./link ./nested/.git/HEAD ./nested/node_modules/x ./src/.git/HEAD ./src/a.env \
         ./web/keep"
    );
    assert!(!task.exists() && f.at("repo/a").exists());
    assert_eq!(git.remove(&code("task"), &task), Ok(None));

    git.release_trash(&code("task")).unwrap();
    f.sh(&format!(
        "touch -t 202001010000 {trash}; git worktree add -q ~/task"
    ));
    assert_eq!(git.remove(&code("task"), &task), Ok(None));
    assert!(!trash.exists());
}

#[test]
fn removal_leaves_alone_what_is_no_linked_worktree_and_can_be_retried() {
    let f = Fixture::new();
    let task = f.task("put untracked x; put ~/plain/x x; put ~/.local 'in the way'");
    let git = f.open();
    for other in ["repo", "plain"] {
        let error = git.remove(&code("task"), &f.at(other)).unwrap_err();
        assert_eq!(error.code, "not-a-worktree");
    }
    assert_says(git.remove(&code("task"), &task).unwrap_err(), ".local");
    assert_eq!(f.status("task"), "?? untracked");
    f.sh("rm ~/.local");
    let trash = git.remove(&code("task"), &task).unwrap().unwrap();
    assert!(trash.join("untracked").exists());
}

#[test]
fn a_commit_made_in_a_submodule_is_fetched_out_or_keeps_the_worktree() {
    let f = Fixture::new();
    f.add_submodule();
    let task = f.task("git submodule -q update --init; (cd sm; put s 2; save); save");
    let only_copy = f.id("task:sm");
    let git = f.open();
    f.sh("mv .git/modules ~/modules");
    assert_says(
        git.remove(&code("task"), &task).unwrap_err(),
        only_copy.short(),
    );
    assert_eq!(f.status("task"), "");

    f.sh("mv ~/modules .git/modules");
    git.remove(&code("task"), &task).unwrap();
    let kept = f.sh(&format!("git -C sm show refs/lazy/task/{only_copy}:s"));
    assert_eq!(kept, "2");
}

#[test]
fn a_submodule_with_no_commit_of_its_own_is_no_obstacle() {
    let f = Fixture::new();
    f.add_submodule();
    let task = f.task("git submodule -q update --init; mv ~/repo/.git/modules ~/modules");
    f.open().remove(&code("task"), &task).unwrap();
    assert!(!task.exists());
}

#[test]
fn copies_replace_nothing_and_pass_through_no_link() {
    let f = Fixture::new();
    let task =
        f.task("mkdir ~/outside; ln -s ~/outside via; ln -s ~/outside/x dangling; put own own");
    f.sh(
        "put .gitignore .env; put ~/secret 1; ln -s ../secret .env; put conf/deep/x 2
          put via/x 3; put dangling 4; put own 5",
    );
    let git = f.open();
    struct Everything;
    impl FileSearch for Everything {
        fn wants(&self, _: &RepoPath, _: &[RepoPath]) -> bool {
            true
        }
        fn enters(&self, _: &RepoPath, _: &[RepoPath]) -> bool {
            false
        }
    }
    let untracked = git.untracked_in_main(&Everything).unwrap();
    assert_eq!(untracked, paths(".env .gitignore conf dangling own via"));
    let asked = paths(".env conf via/x dangling own absent ../secret");
    git.copy_from_main(&asked, &task).unwrap();
    let seen = f.sh("cd ~/task; test ! -L .env; cat .env conf/deep/x own; ls ~/outside");
    assert_eq!(seen, "1\n2\nown");
}

#[test]
fn only_regular_files_inside_the_checkout_are_read() {
    let f = Fixture::new();
    f.sh("ln -s a inside; ln -s ~/.gitconfig out; mkfifo pipe; put long 12345; ln -s no lazy.toml");
    let (git, root) = (f.open(), f.at("repo"));
    let a = FileRead::Bytes(b"a\n".into());
    for (path, expected) in [
        ("inside", a.clone()),
        (root.join("a").as_str(), a),
        ("absent/x", FileRead::Missing),
        ("out", FileRead::Outside),
        ("../absent", FileRead::Outside),
        (".git/config", FileRead::Outside),
        ("pipe", FileRead::NotAFile),
        (".", FileRead::NotAFile),
        ("long", FileRead::TooLarge(6)),
    ] {
        assert_eq!(git.read(&root, path.into(), 5), Ok(expected), "{path}");
    }
    assert_says(git.read_config(5).unwrap_err(), "is a symbolic link");
}
