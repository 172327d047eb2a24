//! `lazy diff` lists every kind of file, and its patch is one that git can apply.

mod odd_files;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::json;

use crate::common::{LAZY, TestEnv, write};
use crate::review::numbered;

fn commit_all(env: &TestEnv, dir: &Path) {
    env.git_in(dir, &["add", "-A"]);
    env.git_in(dir, &["commit", "-qm", "Change everything"]);
}

/// A task whose change is `after`, on a target to which `before` was done.
fn task(before: impl Fn(&Path), after: impl Fn(&Path)) -> TestEnv {
    let env = TestEnv::new();
    before(&env.repo);
    commit_all(&env, &env.repo);
    let worktree = env.task("t", &[]);
    after(&worktree);
    commit_all(&env, &worktree);
    env
}

#[track_caller]
fn assert_patch_gives_the_head(env: &TestEnv) {
    write(
        &env.root,
        "t.patch",
        env.lazy(&["diff", "t", "--full"]).success().stdout_bytes,
    );
    env.git(&["apply", "--index", "../t.patch"]);
    assert_eq!(
        env.git(&["write-tree"]),
        env.git(&["rev-parse", "lazy/t^{tree}"])
    );
}

#[test]
fn renames_modes_links_and_line_endings_all_have_a_row() {
    let before = |dir: &Path| {
        write(dir, "moved.txt", numbered(&[]));
        write(dir, "latin1.txt", b"caf\xe9\n");
        ["script", "to-link", "crlf.txt", "no-newline.txt"]
            .iter()
            .for_each(|name| write(dir, name, format!("{name}\n")));
    };
    let env = task(before, |dir| {
        fs::remove_file(dir.join("moved.txt")).unwrap();
        write(dir, "renamed.txt", numbered(&[(5, "five")]));
        fs::set_permissions(dir.join("script"), fs::Permissions::from_mode(0o755)).unwrap();
        fs::remove_file(dir.join("to-link")).unwrap();
        symlink("b.txt", dir.join("to-link")).unwrap();
        symlink("/nowhere", dir.join("link")).unwrap();
        fs::remove_file(dir.join("a.txt")).unwrap();
        write(dir, "empty", "");
        write(dir, "crlf.txt", "crlf.txt\r\n");
        write(dir, "no-newline.txt", "no-newline.txt");
        write(dir, "latin1.txt", b"caf\xe8\n");
    });
    assert_snapshot!(env.lazy(&["diff", "t"]), @"
      +0  -1  1 unread  D a.txt
      +1  -1  1 unread  M crlf.txt
      +0  -0  1 unread  A empty  new empty file
      +1  -1  1 unread  M latin1.txt
      +1  -0  2 unread  A link  new symbolic link
      +1  -1  1 unread  M no-newline.txt
      +1  -1  2 unread  R renamed.txt  renamed from moved.txt
      +0  -0  1 unread  M script  file → executable file (mode 100644 → 100755)
      +1  -1  2 unread  M to-link  file → symbolic link (mode 100644 → 120000)

    9 files +6 -6 · 12 hunks unread
    ");
    assert_patch_gives_the_head(&env);
}

#[test]
fn any_name_is_listed_marked_and_patched_as_itself() {
    let mut names: Vec<&[u8]> = vec![
        b"*",
        b"-rf",
        b":!a.txt",
        b":(top)x",
        b"new\nline",
        b"two words",
        "é\t\"".as_bytes(),
    ];
    // Other file systems refuse a name that is not UTF-8.
    names.extend(cfg!(target_os = "linux").then_some(&b"\xff"[..]));
    let env = task(
        |dir| write(dir, "c", ""),
        |dir| {
            names
                .iter()
                .for_each(|name| write(dir, OsStr::from_bytes(name), name))
        },
    );
    let files = env.json(&["diff", "t"])["files"]
        .as_array()
        .unwrap()
        .clone();
    for (marked, file) in files.iter().enumerate() {
        env.lazy(&[
            "read",
            "t",
            &format!("--file={}", file["path"].as_str().unwrap()),
        ])
        .success();
        assert_eq!(
            env.json(&["show", "t"])["size"]["unread"],
            names.len() - marked - 1,
            "{file}"
        );
    }
    assert_eq!(files.len(), names.len());
    assert_patch_gives_the_head(&env);
}

#[test]
fn a_file_that_is_not_shown_line_by_line_is_labelled() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let env = task(
        |dir| write(dir, "utf16.txt", utf16("one\ntwo\n")),
        |dir| {
            write(dir, "utf16.txt", utf16("one\n2\n"));
            write(dir, "huge.txt", "1234567\n".repeat(50 << 17));
            write(dir, "long-line.txt", "x".repeat(1 << 20));
            write(dir, "nul.rs", "fn main() {}\0\n");
        },
    );
    let worktree = env.lazy(&["path", "t"]).stdout;
    let (worktree, gitlink) = (
        Path::new(worktree.trim_end()),
        format!("160000,{},module", "1".repeat(40)),
    );
    fs::create_dir(worktree.join("module")).unwrap();
    env.git_in(
        worktree,
        &["update-index", "--add", "--cacheinfo", &gitlink],
    );
    env.git_in(worktree, &["commit", "-qm", "Add a submodule"]);

    assert_snapshot!(env.lazy(&["diff", "t"]), @"
              1 unread  A huge.txt  cut: over 8 MiB, not shown (50 MiB)
      +1  -0  1 unread  A long-line.txt
              1 unread  A module  new submodule · submodule at [id]
      +1  -0  1 unread  A nul.rs
      +1  -1  1 unread  M utf16.txt  UTF-16LE

    5 files +3 -1 · 5 hunks unread
    ");
    let patch = env.lazy(&["diff", "t", "--full"]).success().stdout;
    assert!(
        patch.contains("Binary files /dev/null and b/huge.txt differ")
            && patch.contains(&"x".repeat(1 << 20))
    );
}

#[test]
fn neither_attributes_nor_settings_hide_a_change() {
    let env = task(
        |dir| write(dir, ".gitattributes", "*.txt -diff\n"),
        |dir| write(dir, "a.txt", "changed\n"),
    );
    write(
        &env.repo,
        ".git/info/attributes",
        "* -diff linguist-generated\n",
    );
    for (key, value) in [
        ("diff.noprefix", "true"),
        ("diff.external", "false"),
        ("color.ui", "always"),
    ] {
        env.git(&["config", key, value]);
    }
    let file = &env.json(&["diff", "t"])["files"][0];
    assert_eq!(
        [&file["added"], &file["removed"], &file["hunks"]],
        [&json!(1); 3]
    );
    assert_snapshot!(env.lazy(&["diff", "t", "--full"]), @"
    diff --git a/a.txt b/a.txt
    index [id]..[id] 100644
    --- a/a.txt
    +++ b/a.txt
    @@ -1 +1 @@
    -a
    +changed
    ");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let env = task(
        |dir| write(dir, "c", ""),
        |dir| write(dir, "long.txt", "line\n".repeat(100_000)),
    );
    let mut command = env.command(LAZY, &env.repo);
    let mut child = command
        .args(["diff", "t", "--full"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b""[..])
    );
}

#[test]
fn a_diff_of_named_files_has_only_those_and_says_so() {
    let env = TestEnv::new();
    let worktree = env.task(
        "t",
        &[("a.txt", "1\n"), ("b.txt", "2\n"), ("sub/c.txt", "3\n")],
    );
    let args = ["diff", "--full", "--file", "c.txt", "--file", "a.txt"];
    let patch = env.lazy_in(&worktree.join("sub"), &args).success();
    assert_eq!(patch.stderr, "note: This diff is scoped to 2 of 3 files.\n");
    write(&env.root, "t.patch", patch.stdout_bytes);
    assert_eq!(
        env.git(&["apply", "--numstat", "../t.patch"]),
        "1\t1\ta.txt\n1\t0\tsub/c.txt"
    );
    let counts = env.json(&["diff", "t", "--file", "b.txt"]);
    assert_eq!(
        [&counts["files"][0]["path"], &counts["files"][1]],
        [&json!("b.txt"), &json!(null)]
    );
    env.lazy(&["diff", "t", "--file", "b.text"])
        .refused("no changed file `b.text`");
}
