use super::*;

#[test]
fn every_checkout_leads_to_one_repository() {
    let f = Fixture::new();
    f.task("mkdir -p 'x/new\nline'");
    f.sh("put lazy.toml main");
    for (from, here) in [
        ("repo", Some("repo")),
        ("repo/.git/refs", None),
        ("task/x/new\nline", Some("task")),
    ] {
        let git = f.discover(from).unwrap();
        assert_eq!(git.common_dir(), f.at("repo/.git"));
        assert_eq!(git.here(), here.map(|here| f.at(here)).as_deref());
        assert_eq!(git.read_config(9), Ok(FileRead::Bytes(b"main\n".into())));
        assert!(!git.state_dir().exists());
    }
}

#[test]
fn a_repository_that_was_opened_before_is_found_as_git_would_find_it() {
    let mut f = Fixture::new();
    f.sh("mkdir -p x/y; git init -q x/nested; git init -q --bare x/bare");
    f.open().target_setup(&branch("main")).unwrap();
    let found = |f: &Fixture, from| {
        let git = f.discover(from).unwrap();
        (
            git.common_dir().to_owned(),
            git.here().map(ToOwned::to_owned),
        )
    };
    let checkout = |f: &Fixture, root| (f.at(root).join(".git"), Some(f.at(root)));
    assert_eq!(found(&f, "repo/x/nested"), checkout(&f, "repo/x/nested"));
    assert_eq!(found(&f, "repo/x/bare/refs"), (f.at("repo/x/bare"), None));
    assert_eq!(found(&f, "repo/.git/refs"), (f.at("repo/.git"), None));

    let path = f.variables.insert("PATH".into(), f.at("nowhere").into());
    assert_eq!(found(&f, "repo/x/y"), checkout(&f, "repo"));
    f.variables.insert("PATH".into(), path.unwrap());
    f.sh("git config core.bare true");
    f.open().target_setup(&branch("main")).unwrap();
    assert_eq!(found(&f, "repo/x/y"), (f.at("repo/.git"), None));
}

#[test]
fn the_variables_of_a_hook_do_not_lead_elsewhere() {
    let mut f = Fixture::new();
    f.sh("git init -q ~/other; put a edited");
    for (name, value) in [
        ("GIT_DIR", f.at("other/.git").as_str()),
        ("GIT_INDEX_FILE", f.at("other/.git/index").as_str()),
        ("GIT_GLOB_PATHSPECS", "1"),
    ] {
        f.variables.insert(name.into(), value.into());
    }
    let git = f.open();
    assert_eq!(git.uncommitted(&f.at("repo")).unwrap().modified, paths("a"));
    let tip = git.tip(&branch("main")).unwrap().unwrap();
    assert!(git.lookup(&tip, &paths("a")).unwrap()[0].is_some());
}

#[test]
fn a_bare_repository_works_from_its_worktrees_when_only_explicit_ones_are_safe() {
    let f = Fixture::new();
    f.sh(
        "git clone -q --bare . ~/bare/.git; git -C ~/bare worktree add -q -b task ~/task
          (cd ~/task; put c c; save); git config --global safe.bareRepository explicit",
    );
    let git = f.discover("task").unwrap();
    let list = git.list().unwrap();
    assert!(list[0].bare && list[0].main && !list[0].missing);
    assert_eq!(
        (&list[0].branch, &list[0].head),
        (&Some(branch("main")), &None)
    );
    assert_eq!(git.read_config(9), Ok(FileRead::Missing));
    let (old, new) = (f.id("main"), list[1].head.clone().unwrap());
    let advance = Advance {
        branch: &branch("main"),
        old: &old,
        new: &new,
        verify: &[],
        hooks: true,
        reflog: "accept",
        receipt: "",
    };
    assert!(matches!(
        git.advance(advance),
        Ok(Advanced::Landed { checkout: None, .. })
    ));
    assert_eq!(f.sh("git -C ~/task reflog -1 --format=%gs main"), "accept");
    assert!(git.scratch(&new, None).unwrap().path().join("c").exists());
}

#[test]
fn a_git_directory_kept_apart_finds_its_checkout_or_says_how_to() {
    let f = Fixture::init("--separate-git-dir ~/apart");
    f.task("");
    assert_eq!(f.open().list().unwrap()[0].path, f.at("repo"));
    let error = f.discover("task").unwrap().read_config(9).unwrap_err();
    assert_says(error, "git config core.worktree");
    f.sh("git config core.worktree \"$PWD\"");
    assert_eq!(
        f.discover("task").unwrap().list().unwrap()[0].path,
        f.at("repo")
    );
}

#[test]
fn each_refusal_names_its_cause() {
    let mut f = Fixture::new();
    f.sh(r#"mkdir ~/plain; hook ~/old/git '[ "$1" = --version ] && echo git version 2.30.2'"#);
    assert_eq!(f.discover("plain").unwrap_err().code, "not-a-repository");
    assert_says(f.discover("absent").unwrap_err(), "No such file");

    (f.variables).insert("GIT_TEST_ASSUME_DIFFERENT_OWNER".into(), "1".into());
    let error = f.discover("repo").unwrap_err();
    assert_eq!(error.code, "dubious-ownership");
    assert_says(error, "safe.directory");

    f.variables.insert("PATH".into(), f.at("old").into());
    assert_says(f.discover("repo").unwrap_err(), "This is git 2.30.");
    f.variables.insert("PATH".into(), f.at("plain").into());
    assert_eq!(f.discover("repo").unwrap_err().code, "git-missing");
}

// macOS has no such names.
#[cfg(target_os = "linux")]
#[test]
fn a_directory_that_is_not_utf8_is_refused() {
    let f = Fixture::new();
    f.sh(r#"d=~/$(printf 'x\377'); git init -q "$d"; ln -s "$d" ~/link"#);
    assert_eq!(f.discover("link").unwrap_err().code, "path-not-utf8");
}
