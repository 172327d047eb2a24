//! `lazy create --from` and `--start`.

use insta::assert_snapshot;

use super::listed;
use crate::common::agent::DILIGENT;
use crate::common::{TestEnv, codes, write};

const LIST: &str = "# Today\r\n\r\n1. [x] Done\r\n2. [ ] Retry uploads\r\n  Three times.\r\n  - then log\r\n3. Tidy\r\n4. Tidy\r\n";

#[test]
fn each_open_item_becomes_a_task_however_the_file_is_saved() {
    let utf16 = format!("\u{feff}{LIST}");
    let utf16 = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [LIST.as_bytes().to_vec(), utf16] {
        let env = TestEnv::new();
        write(&env.repo, "todo.md", saved);
        let created = env.json(&["create", "--from", "todo.md", "--prompt", "Add tests."]);
        assert_eq!(
            codes(&created["tasks"]),
            ["retry-uploads", "tidy", "tidy-2"]
        );
        let prompt = |code| env.json(&["show", code])["prompt"].clone();
        assert_eq!(
            prompt("retry-uploads"),
            "Three times.\n- then log\n\nAdd tests."
        );
        assert_eq!(prompt("tidy"), "Add tests.");
    }
}

#[test]
fn a_list_that_is_refused_makes_no_task() {
    let env = TestEnv::new();
    write(&env.repo, "todo.md", LIST);
    for (args, code) in [
        (&["a.txt"][..], "no-list"),
        (&["/dev/zero"], "over-limit"),
        (&["todo.md", "--parent", "nowhere"], "no-target"),
        (&["todo.md", "--code", "one"], "usage"),
    ] {
        let refused = env.json(&[&["create", "--from"], args].concat());
        assert_eq!(refused["error"]["code"], code);
    }
    assert_eq!(listed(&env, &[]), "");
}

#[test]
fn start_runs_each_new_task_and_one_task_keeps_its_json() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    write(&env.repo, "todo.md", "- [x] Done\n- One\n- Two\n");
    assert_snapshot!(env.lazy(&["create", "--from", "todo.md", "--start"]), @"
    Created task one, to land on main.
    Created task two, to land on main.
    Started turn 1 of task one (custom), in $DATA/worktrees/one
    Started turn 1 of task two (custom), in $DATA/worktrees/two
    ------- stderr -------
    note: Skipped 1 ticked item.
    `lazy list --watch` shows how they go.
    ");
    let third = env.json(&["create", "--goal", "Three", "--start"]);
    assert_eq!(third["branch"], "lazy/three");
    for code in ["one", "two", "three"] {
        assert_eq!(env.json(&["wait", code])["tasks"][0]["ending"], "done");
    }
}

#[test]
fn a_task_that_cannot_start_is_kept_and_named() {
    let env = TestEnv::new();
    let args = ["create", "--goal", "One", "--agent", "custom", "--start"];
    env.lazy(&args).refused("`lazy start one` tries again");
    let as_json = env.lazy(&[&args[..], &["--json"]].concat());
    assert_eq!(as_json.refused("names no program").json()["code"], "one-2");
}

#[test]
fn the_address_of_a_link_stays_out_of_the_code() {
    let env = TestEnv::new();
    write(
        &env.repo,
        "todo.md",
        "- Fix [the crash](https://example.com/12) now\n",
    );
    let created = env.json(&["create", "--from", "todo.md"]);
    assert_eq!(codes(&created["tasks"]), ["fix-the-crash-now"]);
}
