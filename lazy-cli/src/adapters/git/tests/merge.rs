use super::*;

/// The merge of `task` into `main`, which must be clean.
fn merged(f: &Fixture, absorbed: &[&str]) -> String {
    let merge = f.open().merge(&f.upstream("main", absorbed), &f.id("task"));
    let merge = merge.unwrap();
    assert_eq!(merge.conflicts, []);
    f.contents(&merge.tree)
}

#[test]
fn the_attributes_of_a_task_hide_no_conflict() {
    let f = Fixture::new();
    f.task("put .gitattributes '* merge=union'; put a task; save");
    f.sh(
        "put a main; save; git config merge.renormalize true; git config attr.tree task
          put .gitattributes '* merge=union'; git add .",
    );
    let git = f.discover("task").unwrap();
    let merge = git.merge(&f.upstream("main", &[]), &f.id("task")).unwrap();
    assert_eq!(merge.conflicts, paths("a"));
}

#[test]
fn a_directory_that_was_split_is_a_named_conflict() {
    let f = Fixture::new();
    f.sh("put d/x x; put d/y y; save");
    f.task("put d/new new; save");
    f.sh("mkdir p q; git mv d/x p; git mv d/y q; save");
    let merge = f.open().merge(&f.upstream("main", &[]), &f.id("task"));
    assert_eq!(merge.unwrap().conflicts, paths("d"));
}

#[test]
fn work_after_a_squash_is_merged_from_the_squashed_tip() {
    for (on_task, on_main, expected) in [
        ("", "", "a:2 b:b c:c"),
        ("put a 3", "", "a:3 b:b c:c"),
        ("rm c", "", "a:2 b:b"),
        ("put d d", "git revert --no-edit HEAD", "a:a b:b d:d"),
    ] {
        let f = Fixture::new();
        f.task(&format!(
            "put a 2; put c c; save; git tag landed; {on_task}\nsave"
        ));
        f.sh(&format!(
            "git merge --squash landed; save squash; {on_main}"
        ));
        assert_eq!(merged(&f, &["landed"]), expected);
        let base = f
            .open()
            .merge_bases(&f.upstream("main", &["landed"]), &f.id("task"));
        assert_eq!(base.unwrap()[0], f.id("landed"));
    }
}

#[test]
fn a_rewritten_target_stays_rewritten() {
    for (rewrite, expected) in [
        ("git reset --hard HEAD~", "a:a b:b d:d"),
        ("put c 2; git commit -a --amend -m again", "a:a b:b c:2 d:d"),
    ] {
        let f = Fixture::new();
        f.sh("put c c; save; git tag fork");
        f.task("put d d; save");
        f.sh(&format!(
            "{rewrite}; git config --global --unset user.email"
        ));
        assert_eq!(merged(&f, &["fork"]), expected);
    }
}

#[test]
fn the_stand_in_is_the_same_whoever_makes_it_and_whenever() {
    let mut f = Fixture::new();
    f.task("save");
    let upstream = f.upstream("main", &["task"]);
    let first = f.open().stand_in(&upstream, &upstream.tip);
    (f.variables).insert("GIT_COMMITTER_DATE".into(), "2020-01-01T00:00:00Z".into());
    f.sh("git config user.name reviewer-one");
    assert_eq!(
        f.open().stand_in(&upstream, &upstream.tip).unwrap(),
        first.unwrap()
    );
}

#[test]
fn a_branch_that_merged_its_target_since_the_squash_is_based_there() {
    let f = Fixture::new();
    f.task("put c c; export GIT_COMMITTER_DATE=2090-01-01T00:00:00Z; save; git tag landed");
    f.sh("git merge --squash landed; put d d; save; git -C ~/task merge --no-edit main");
    let base = f
        .open()
        .merge_bases(&f.upstream("main", &["landed"]), &f.id("task"));
    assert_eq!(base.unwrap()[0], f.id("main"));
}

#[test]
fn unrelated_histories_say_how_to_deepen_a_shallow_clone() {
    let f = Fixture::new();
    f.task("put c c; save");
    f.sh("save; git clone -q --depth 1 --no-single-branch \"file://$PWD\" ~/shallow");
    let git = f.discover("shallow").unwrap();
    let (upstream, head) = (f.upstream("main", &[]), f.id("task"));
    assert_says(git.merge(&upstream, &head).unwrap_err(), "--unshallow");
    assert_says(
        git.merge_bases(&upstream, &head).unwrap_err(),
        "--unshallow",
    );
}

#[test]
fn touched_includes_reverted_files_and_none_of_the_targets() {
    let f = Fixture::new();
    f.task(
        "put a 2; put added x; chmod +x b; save; git revert --no-edit HEAD
         git switch -qc side; put side x; save; git rm -q side; save
         git switch -q task; git merge --no-ff --no-edit side
         (cd ~/repo; put theirs 1; save); git merge --no-edit main
         (cd ~/repo; put theirs 2; save); git merge --no-commit main; put in-merge x; save
         put amended x; save; git tag former; git rm -q amended; git commit --amend --allow-empty -m x",
    );
    let (git, upstream) = (f.open(), f.upstream("main", &[]));
    let touched = |upstream, heads: &[&str]| {
        let heads: Vec<_> = heads.iter().map(|head| f.id(head)).collect();
        git.touched(upstream, &heads).unwrap()
    };
    assert_eq!(
        touched(&upstream, &["task"]),
        paths("a added b in-merge side")
    );
    assert_eq!(
        touched(&upstream, &["task", "former"]),
        paths("a added amended b in-merge side")
    );
    assert_eq!(touched(&upstream, &[]), []);
    let squashed = f.upstream("main", &["side"]);
    assert_eq!(touched(&squashed, &["task"]), paths("in-merge"));
}

#[test]
fn merging_many_heads_gives_what_merging_each_does() {
    let f = Fixture::new();
    f.sh(
        "put NEWS 0; put d/e/CHANGELOG.md 0; put d/other x; save; git branch landed
          on() { git checkout -q -b $1 ${3:-main}; eval \"$2\"; save $1; git checkout -q main; }
          on plain 'put new n; rm b'
          on logs 'echo t >> NEWS; echo t >> d/e/CHANGELOG.md'
          on clash 'put a task; echo u >> NEWS'
          git checkout -q --orphan unrelated; save unrelated; git checkout -q main
          put a main; echo m >> NEWS; echo m >> d/e/CHANGELOG.md; save; on ahead 'put a ahead'",
    );
    let upstream = Upstream {
        changelogs: Some(Default::default()),
        ..f.upstream("main", &[])
    };
    let heads = ["plain", "landed", "logs", "clash", "ahead", "unrelated"].map(|it| f.id(it));
    let git = f.open();
    let mut merges = git.merge_heads(&upstream, &heads.each_ref()).unwrap();
    assert_eq!(merges.pop(), Some(None));
    let merges = Vec::from_iter(merges.into_iter().map(Option::unwrap));
    for (head, it) in heads.iter().zip(&merges) {
        assert_eq!(it.merge, git.merge(&upstream, head).unwrap());
        assert_eq!(
            git.merge_bases(&upstream, head).unwrap(),
            std::slice::from_ref(&it.base)
        );
        assert_eq!(it.head_tree, git.tree_of(head).unwrap());
        let effect = git.change(&upstream.tip, &it.merge.tree, Renames::Ignore);
        assert_eq!(
            it.effect,
            (it.base != upstream.tip).then(|| effect.unwrap())
        );
    }
    let changelog = format!("git show {}:d/e/CHANGELOG.md | sort", merges[2].merge.tree);
    assert_eq!(f.sh(&changelog), "0\nm\nt");
    assert_eq!(merges[3].merge.conflicts, paths("a"));
}
