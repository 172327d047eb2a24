use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use lazy_core::internal::adapter::{Content, Entry, MAX_DIFF_BYTES, Mode};

use super::*;

#[test]
fn branches_are_found_by_their_whole_name_and_never_as_tags() {
    let f = Fixture::new();
    f.sh("git branch x/y; git tag main; git tag only-tag; save");
    let git = f.open();
    let names = ["main", "only-tag", "x"].map(branch);
    let expected = BTreeMap::from([(branch("main"), f.id("refs/heads/main"))]);
    for count in [3, 300] {
        let names: Vec<_> = names.iter().cycle().take(count).collect();
        assert_eq!(git.tips(&names).unwrap(), expected);
    }
    assert_eq!(git.branches().unwrap(), ["main", "x/y"].map(branch));
}

#[test]
fn origin_gives_the_best_hint() {
    let f = Fixture::new();
    f.sh(
        "for r in fork/dev origin/trunk; do git update-ref refs/remotes/$r HEAD
          git symbolic-ref refs/remotes/${r%/*}/HEAD refs/remotes/$r; done",
    );
    let hints = f.open().default_branch_hints().unwrap();
    assert_eq!(hints, ["trunk", "dev", "main"].map(branch));
}

#[test]
fn a_branch_is_created_once_and_deleted_only_at_its_tip_when_not_checked_out() {
    for format in formats() {
        let f = Fixture::init(format);
        f.sh("save");
        let (git, x) = (f.open(), branch("x"));
        let (first, second) = (f.id("main~"), f.id("main"));
        git.create_branch(&x, &first).unwrap();
        assert_says(git.create_branch(&x, &second).unwrap_err(), "exists");
        assert_says(
            git.create_branch(&branch("x/sub"), &first).unwrap_err(),
            "refs/heads/x",
        );
        assert_eq!(git.delete_branch(&x, &second), Ok(false));
        assert_eq!(git.delete_branch(&branch("main"), &second), Ok(false));
        assert_eq!(git.delete_branch(&x, &first), Ok(true));
        assert_eq!(git.delete_branch(&x, &first), Ok(true));
    }
}

#[test]
fn kept_commits_need_no_identity_and_survive_gc() {
    let f = Fixture::new();
    f.sh("git config --global --unset user.email; git config commit.gpgsign true");
    let git = f.open();
    let own = NewCommit {
        tree: &git.tree_of(&f.id("main")).unwrap(),
        parents: &[f.id("main")],
        message: "--first\0\nsecond",
        published: false,
    };
    let commit = git.write_commit(own).unwrap();
    git.keep(&code("t"), &[&commit, &commit, own.tree]).unwrap();
    f.sh("git gc -q --prune=now");
    assert_eq!(git.subject(&commit).unwrap(), "--first\u{fffd}");
    assert_eq!(git.is_ancestor(&f.id("main"), &commit), Ok(true));
    assert_eq!(git.is_ancestor(&commit, &f.id("main")), Ok(false));

    assert_eq!(git.user_name().unwrap().unwrap(), "Test User");
    let published = NewCommit {
        published: true,
        ..own
    };
    assert_eq!(git.write_commit(published).unwrap_err().code, "no-identity");
}

#[test]
fn a_signing_program_that_hangs_times_out() {
    let f = Fixture::new();
    // The fake signer reads the commit, then writes to git until git is gone.
    f.sh(
        "hook ~/gpg 'cat >/dev/null; while echo; do sleep 0.1; done'; git config gpg.program ~/gpg",
    );
    let git = f.open();
    let call = git.commit_tree(f.id("main^{tree}").as_str(), [], "message");
    let error = crate::adapters::git::worktree::commit::signed(call, Duration::from_millis(50))
        .unwrap_err();
    assert_says(error, "did not respond");
}

#[test]
fn no_git_setting_affects_the_diff() {
    let f = Fixture::new();
    f.sh(
        "seq 100 > one; seq 200 300 > two; put mode m; put link l; save
          git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sm; git commit -qm sm",
    );
    f.sh(
        r#"git mv one uno; git mv two dos; echo >> uno; echo >> dos; chmod +x mode
          rm link b; ln -s a link; : > empty; put '-x
y' z; put .gitattributes '* -diff'
          printf '[submodule "sm"]\npath = sm\nurl = ./sm\nignore = all\n' > .gitmodules
          git add -A; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sm
          git commit -qm change"#,
    );
    let (git, old, new) = (f.open(), f.id("main~"), f.id("main"));
    let plain = git.change(&old, &new, Renames::Detect).unwrap();
    let row = |entry: &Entry| format!("{:?} {}", entry.status(), entry.path);
    assert_eq!(
        plain
            .entries()
            .iter()
            .map(row)
            .collect::<Vec<_>>()
            .join(", "),
        "Added -x\\ny, Added .gitattributes, Added .gitmodules, Deleted b, Renamed dos, \
         Added empty, Modified link, Modified mode, Modified sm, Renamed uno"
    );
    assert_eq!(git.change(&old, &new, Renames::Ignore).unwrap().len(), 12);

    f.sh(
        "for s in diff.noprefix=true diff.mnemonicPrefix=true diff.external=false \
            diff.renames=copies diff.renameLimit=1 diff.orderFile=/absent diff.submodule=diff \
            diff.ignoreSubmodules=all diff.relative=true color.ui=always core.quotepath=true \
            core.abbrev=4 core.bigFileThreshold=1 submodule.sm.ignore=all
          do git config ${s%=*} ${s#*=}; done; git replace main main~2",
    );
    assert_eq!(git.change(&old, &new, Renames::Detect).unwrap(), plain);
}

#[test]
fn a_missing_object_is_an_error_and_never_an_empty_answer() {
    let f = Fixture::new();
    let (git, main) = (f.open(), f.id("main"));
    let gone = ObjectId::parse(&"1".repeat(40)).unwrap();
    assert!(git.change(&main, &gone, Renames::Detect).is_err());
    assert!(git.changed_paths(&[(gone.clone(), main.clone())]).is_err());
    assert!(git.changed_paths(&[(main.clone(), gone.clone())]).is_err());
    assert!(git.is_ancestor(&gone, &main).is_err());
    assert!(git.merge(&f.upstream("main", &[]), &gone).is_err());
    assert!(git.merge_bases(&f.upstream("main", &[]), &gone).is_err());
    assert!(git.lookup(&gone, &paths("a")).is_err());
    let entry = Entry {
        path: "a".into(),
        old_path: None,
        old: None,
        new: Some(lazy_core::internal::adapter::Blob {
            mode: Mode::File,
            id: gone,
        }),
    };
    let visited = git.visit(&[&entry], &|_, _, _| unreachable!());
    assert_says(visited.unwrap_err(), "is missing from the repository");
}

#[test]
fn each_pair_gets_its_own_paths() {
    let f = Fixture::new();
    f.sh("put a 2; save; put :c c; save");
    let [x, y, z] = ["main~2", "main~", "main"].map(|name| f.id(name));
    let pairs = [(&x, &z), (&z, &z), (&y, &z), (&y, &x), (&x, &z)];
    let pairs = pairs.map(|(old, new)| (old.clone(), new.clone()));
    let expected = [":c a", "", ":c", "a", ":c a"].map(paths);
    assert_eq!(f.open().changed_paths(&pairs).unwrap(), expected);
}

#[test]
fn a_path_is_looked_up_as_it_is_written() {
    let f = Fixture::new();
    f.sh("put '*' star; put ':!a' magic; put d/e e; save");
    let (git, main) = (f.open(), f.id("main"));
    assert_eq!(git.paths(&main).unwrap(), paths("* :!a a b d/e"));
    for times in [1, 20] {
        let asked = paths(&"* :!a d/e d ? ../a /a ./a a\0 ".repeat(times));
        let found = git.lookup(&main, &asked).unwrap();
        let found = asked.iter().zip(found).filter(|(_, blob)| blob.is_some());
        let found: Vec<_> = found.map(|(path, _)| path.clone()).collect();
        assert_eq!(found, paths(&"* :!a d/e ".repeat(times)));
    }
}

#[test]
fn every_entry_is_visited_once_with_both_sides() {
    let f = Fixture::new();
    let large = MAX_DIFF_BYTES + 1;
    f.sh(&format!(
        "put a new; git mv b moved; : > empty; head -c {large} /dev/zero > large
         for n in $(seq 100 299); do echo $n > n$n; done; git add -A
         git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sm; git commit -qm x"
    ));
    let git = f.open();
    let change = (git.change(&f.id("main~"), &f.id("main"), Renames::Detect)).unwrap();
    let entries: Vec<_> = change.entries().iter().collect();
    let show = |content: Content<'_>| match content {
        Content::Bytes(bytes) => bytes.escape_ascii().to_string(),
        other => format!("{other:?}"),
    };
    let seen = Mutex::new(Vec::new());
    let record = |index: usize, old: Content<'_>, new: Content<'_>| {
        let row = format!("{} {} {}", entries[index].path, show(old), show(new));
        seen.lock().unwrap().push(row);
        ControlFlow::Continue(())
    };
    git.visit(&entries, &record).unwrap();
    let mut expected = vec![
        r"a a\n new\n".to_string(),
        "empty Absent ".into(),
        format!("large Absent TooLarge({large})"),
        r"moved b\n b\n".into(),
    ];
    expected.extend((100..300).map(|n| format!(r"n{n} Absent {n}\n")));
    expected.push("sm Absent Absent".into());
    let mut all = std::mem::take(&mut *seen.lock().unwrap());
    all.sort();
    assert_eq!(all, expected);

    let stop = |index, old: Content<'_>, new: Content<'_>| {
        let _ = record(index, old, new);
        ControlFlow::Break(())
    };
    git.visit(&entries, &stop).unwrap();
    assert!(seen.lock().unwrap().len() < entries.len() / 2);
}

#[test]
fn a_reflog_is_read_as_git_lists_it() {
    let fixture = Fixture::new();
    fixture
        .sh("save 'a > b\tc'; git reset -q --hard HEAD~; git update-ref refs/heads/main main@{1}");
    let listed = fixture.sh("git log -g --format='%H %gs' main");
    let entries = fixture.open().reflog(&"main".parse().unwrap()).unwrap();
    let read = entries.iter().map(|it| format!("{} {}", it.id, it.message));
    assert_eq!(read.collect::<Vec<_>>().join("\n"), listed);
    assert_eq!(entries.len(), 4);
}

#[test]
fn a_commit_that_only_a_reflog_still_names_is_skipped() {
    let fixture = Fixture::new();
    let (head, pruned) = (
        fixture.id("main"),
        ObjectId::parse(&"1".repeat(40)).unwrap(),
    );
    let commits = fixture.open().commits(&[pruned, head], &[]).unwrap();
    assert_eq!(commits.len(), 1);
}
