//! Files that are binary, in another encoding, very long, or that crash the syntax parser.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{assert_patch_gives_the_head, task};
use crate::common::{PNG, Terminal, TestEnv, write};

#[test]
fn a_patch_with_binary_files_applies_in_a_clone_that_lacks_them() {
    let noise = |seed: u32| -> Vec<u8> {
        let bytes = (0..3000_u32).map(|n| (n.wrapping_mul(n).wrapping_mul(seed) >> 13) as u8);
        PNG.iter().copied().chain(bytes).collect()
    };
    let before = |dir: &Path| {
        write(dir, "changed.png", noise(7919));
        write(dir, "gone.bin", b"\0\x01");
        write(dir, "utf16.txt", b"\xff\xfea\0\n\0");
        write(dir, "auth.js", "// a\nrun()\n");
    };
    let env = task(before, |dir| {
        write(dir, "changed.png", noise(104_729));
        write(dir, "new.png", PNG);
        write(dir, "large.png", [PNG, &vec![0; 8 << 20]].concat());
        fs::remove_file(dir.join("gone.bin")).unwrap();
        write(dir, "utf16.txt", b"\xff\xfeb\0\n\0");
        write(dir, "auth.js", "// \0\nrun()\n");
    });
    env.git(&[
        "clone",
        "-q",
        "--no-local",
        "--single-branch",
        ".",
        "../clone",
    ]);
    let clone = env.root.join("clone");
    let tree = || env.git_in(&clone, &["write-tree"]);
    let start = tree();
    assert_patch_gives_the_head(&env);
    env.git_in(&clone, &["apply", "--index", "../t.patch"]);
    assert_eq!(tree(), env.git(&["rev-parse", "lazy/t^{tree}"]));
    env.git_in(&clone, &["apply", "--index", "--reverse", "../t.patch"]);
    assert_eq!(tree(), start);
}

#[test]
fn an_agent_reads_every_byte_of_a_patch() {
    let env = task(
        |dir| write(dir, "sjis.txt", b"\x82\xa0\n"),
        |dir| {
            write(dir, "sjis.txt", b"\x82\xa2\n");
            write(dir, "auth.js", "// \0\nad\u{fe0f}min()\n");
            write(dir, "utf16.txt", b"\xff\xfeb\0\n\0");
            write(dir, "new.png", PNG);
        },
    );
    let patch = env
        .lead()
        .call("lazy_diff", json!({"task_id": "t", "full": true}))
        .unwrap();
    for part in [
        "\n-<82><A0>\n+<82><A2>\n",
        "\n+// <U+0000>\n+ad<U+FE0F>min()\n",
        "\n+b\n",
        "Binary files /dev/null and b/new.png differ",
    ] {
        assert!(patch.contains(part), "{part}: {patch}");
    }
}

#[test]
fn a_terminal_shows_the_edit_at_the_end_of_a_long_line() {
    let line = |end| format!("{} {end}\n", "x".repeat(15_000));
    let env = task(
        |dir| write(dir, "long.txt", line("safe")),
        |dir| write(dir, "long.txt", line("evil")),
    );
    let Some(terminal) = Terminal::start(&env, "$LAZY diff t --full", (300, 24)) else {
        return;
    };
    let screen = terminal.shows("exit 0");
    assert!(screen.contains("+ [cut: 14.5 KiB unchanged] x") && screen.contains("x evil\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_million_empty_lines_are_drawn_in_little_memory() {
    let env = TestEnv::new();
    env.task("t", &[("empty.txt", &"\n".repeat(1 << 20))]);
    write(
        &env.root,
        "capped",
        "ulimit -d 180000; PAGER='tail -n 2' exec \"$LAZY\" diff t --full",
    );
    let Some(terminal) = Terminal::start(&env, "sh ../capped", (80, 24)) else {
        return;
    };
    let screen = terminal.shows("restored");
    assert!(screen.contains("1048576 +") && screen.contains("exit 0"));
}

#[test]
fn a_directory_names_the_files_below_it() {
    let env = TestEnv::new();
    let files = ["src/a.rs", "src/deep/b.rs", "src2/c.rs"];
    let tree = env.task("t", &files.map(|path| (path, "x\n")));
    let count = |dir: &Path, name| {
        let listed = env.lazy_in(dir, &["diff", "t", "--json", "--file", name]);
        listed.success().json()["files"].as_array().unwrap().len()
    };
    assert_eq!(
        ["src", "src/", "./src/deep", "."].map(|name| count(&tree, name)),
        [2, 2, 1, 3]
    );
    assert_eq!(
        [".", "deep", ".."].map(|name| count(&tree.join("src"), name)),
        [2, 1, 3]
    );
    env.lazy(&["diff", "t", "--file", "sr"])
        .refused("no changed file `sr`");
    env.lazy(&["read", "t", "--file", "src"]).success();
    assert_eq!(env.json(&["show", "t"])["size"]["unread"], 1);
}

#[cfg(feature = "syntax")]
#[test]
fn a_file_that_aborts_its_grammar_is_plain_and_others_keep_their_colour() {
    // With tabs, the file is small enough to be parsed whole.
    let indent = |depth: usize| "\t".repeat(depth / 8) + &" ".repeat(depth % 8);
    let ifs: String = (0..600).map(|depth| indent(depth) + "if x:\n").collect();
    let python = format!("{ifs}{}'retry'\n", indent(600));
    let ruby = format!("x = <<{}\nretry\n", "A".repeat(290));
    let env = TestEnv::new();
    let tree = env.task(
        "t",
        &[
            ("a.py", &python),
            ("a.rb", &ruby),
            ("z.py", "def retry(): pass\n"),
        ],
    );
    let sections = json!([{"kind": "implementation", "body": "See `retry`."}]);
    env.agent(&tree)
        .ok("lazy_report", json!({ "sections": sections }));
    assert_eq!(
        env.json(&["show", "t"])["report"]["links"][0]["path"],
        "z.py"
    );

    let options = lazy_cli::OpenOptions::new().with_program(crate::common::LAZY);
    let syntax = options.ports(&env.repo).unwrap().syntax;
    for (path, text) in [("a.py", &python), ("a.rb", &ruby)] {
        assert_eq!(syntax.spans(&path.into(), text.as_bytes()), []);
        assert_ne!(syntax.spans(&path.into(), b"x = 1\n"), []);
    }

    let Some(terminal) = Terminal::start(&env, "$LAZY diff t --full", (80, 24)) else {
        return;
    };
    assert!(
        terminal
            .shows("restored")
            .contains("+ def retry(): pass\n\nexit 0")
    );
}
