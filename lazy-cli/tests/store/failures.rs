//! A store that is newer, damaged, read-only or on a full disk.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use insta::assert_snapshot;

use crate::common::{LAZY, Output, TestEnv, codes, skip, write};

fn with_task() -> (TestEnv, PathBuf) {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "A\n")]);
    let store = env.repo.join(".git/lazy/lazy.db");
    (env, store)
}

/// Runs `script` where it may mount file systems that nothing else sees. `$0` is lazy.
fn with_mounts(env: &TestEnv, script: &str) -> Option<Output> {
    let unshare = |script| {
        let mut command = env.command("unshare", &env.repo);
        command.args(["--map-root-user", "--mount", "sh", "-c", script, LAZY]);
        command
    };
    if !unshare("mount -t tmpfs none .git")
        .output()
        .is_ok_and(|probe| probe.status.success())
    {
        skip(
            "full and read-only disks",
            "`unshare` cannot mount a file system here",
        );
        return None;
    }
    Some(env.run(&mut unshare(script)))
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let (env, store) = with_task();
    rusqlite::Connection::open(&store)
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let before = fs::read(&store).unwrap();
    assert_snapshot!(env.lazy(&["accept", "t"]), @"
    ------- stderr -------
    error: The store $ROOT/repo/.git/lazy/lazy.db has format 99, and this lazy knows formats up to 2. Nothing was changed. Install a newer lazy, or restart this process if you have already upgraded.
    [exit status: 1]
    ");
    assert_eq!(fs::read(&store).unwrap(), before);
}

#[test]
fn a_damaged_store_is_never_taken_for_an_empty_one() {
    let (env, store) = with_task();
    let whole = fs::read(&store).unwrap();
    let overwritten = |from: usize| [&whole[..from], &vec![b'x'; whole.len() - from]].concat();
    for damaged in [
        Vec::new(),
        overwritten(0),
        overwritten(4096),
        whole[..5000].to_vec(),
    ] {
        fs::write(&store, &damaged).unwrap();
        for command in [
            &["list"][..],
            &["accept", "t"],
            &["create", "--goal", "More"],
        ] {
            assert_eq!(env.json(command)["error"]["code"], "store-damaged");
        }
        assert_eq!(fs::read(&store).unwrap(), damaged);
    }
    assert_snapshot!(env.lazy(&["list"]), @"
    ------- stderr -------
    error: The store $ROOT/repo/.git/lazy/lazy.db is damaged (database disk image is malformed). Nothing was changed in it. Restore it from a backup, or move it away to start with no tasks. The work itself is in git: on the branches, and under refs/lazy/.
    [exit status: 1]
    ");
    assert_eq!(env.git(&["show", "main:a.txt"]), "a");
}

#[test]
fn a_damaged_cache_is_computed_again() {
    let (env, store) = with_task();
    let before = env.json(&["show", "t"]);
    for entry in fs::read_dir(store.with_file_name("cache")).unwrap() {
        fs::write(entry.unwrap().path(), b"[{").unwrap();
    }
    assert_eq!(env.json(&["show", "t"]), before);
}

#[test]
fn a_read_only_store_refuses_an_accept_before_anything_moves() {
    let (env, _) = with_task();
    let script = "mount --bind -o ro .git/lazy .git/lazy && \"$0\" accept t";
    let Some(output) = with_mounts(&env, script) else {
        return;
    };
    assert_snapshot!(output, @"
    ------- stderr -------
    error: The store $ROOT/repo/.git/lazy/lazy.db cannot be written (unable to open database file). Nothing was changed in it. Make its folder and the files inside writable, and try again.
    [exit status: 1]
    ");
    assert_eq!(env.git(&["show", "main:a.txt"]), "a");
}

#[test]
fn a_read_only_file_in_a_writable_folder_refuses_an_accept_too() {
    let (env, _) = with_task();
    let script =
        "cd .git/lazy && mount --bind -o ro lazy.db lazy.db && cd ../.. && \"$0\" accept t";
    let Some(output) = with_mounts(&env, script) else {
        return;
    };
    assert!(output.to_string().contains("cannot be written"), "{output}");
    assert_eq!(env.git(&["show", "main:a.txt"]), "a");
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let (env, _) = with_task();
    write(&env.root, "large", vec![1; 4 << 20]);
    let script =
        "mv .git/lazy ../store && mkdir .git/lazy && mount -t tmpfs -o size=1m none .git/lazy
        cp -R ../store/. .git/lazy
        \"$0\" artifact add t ../large
        \"$0\" artifact list t && \"$0\" artifact add t a.txt";
    let Some(output) = with_mounts(&env, script) else {
        return;
    };
    assert_snapshot!(output, @"
    Attached a.txt (2 B).
    ------- stderr -------
    error: The store $ROOT/repo/.git/lazy/lazy.db cannot grow, since the disk is full (database or disk is full). Nothing was changed in it. Free some space, and try again.
    Task t has no artifacts.
    ");
}

#[test]
fn first_uses_at_once_share_one_store() {
    let env = TestEnv::new();
    let create = |_| {
        env.command(LAZY, &env.repo)
            .args(["create", "--goal", "Same"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let children: Vec<_> = (0..4).map(create).collect();
    children
        .into_iter()
        .for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_eq!(
        codes(&env.json(&["list"])["tasks"]),
        ["same", "same-2", "same-3", "same-4"]
    );
}
