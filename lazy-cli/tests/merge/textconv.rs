//! Binary files for which the target has a `textconv`.

use crate::common::TestEnv;
use crate::common::accepting::*;

/// The task `t` changes one line of `data.gz`. `set_up` runs on `main` afterwards.
fn changed_archive(set_up: &str) -> (TestEnv, std::path::PathBuf) {
    let env = TestEnv::new();
    sh(&env, &env.repo, "seq 200 | gzip -n > data.gz; save");
    let tree = env.task("t", &[]);
    sh(&env, &tree, "seq 201 | gzip -n > data.gz; save");
    assert!(!patch(&env).contains("+201"));
    sh(&env, &env.repo, set_up);
    (env, tree)
}

fn patch(env: &TestEnv) -> String {
    env.lazy(&["diff", "t", "--full"]).success().stdout
}

const GZ: &str = "echo '*.gz diff=gz' > .gitattributes; git add .gitattributes; git commit -qm Rule
    git config diff.gz.textconv 'gzip -dc'";

#[test]
fn the_converted_diff_is_shown_and_marked_and_the_patch_still_applies() {
    let (env, tree) = changed_archive(GZ);
    let piped = patch(&env);
    assert!(
        piped.contains(" 200\n+201\n") && piped.contains("textconv"),
        "{piped}"
    );
    let script = "lazy diff t --full | git apply; gzip -dc data.gz | tail -1";
    assert_eq!(sh(&env, &env.repo, script), "201");
    assert_eq!(env.json(&["diff", "t"])["files"][0]["added"], 1);

    let read = env
        .agent(&tree)
        .call("lazy_diff", serde_json::json!({ "full": true }))
        .unwrap();
    assert!(read.contains("+201") && read.contains("textconv"));
    if let Some(terminal) = crate::common::Terminal::start(&env, "$LAZY diff t --full", (100, 30)) {
        terminal.shows("converted by textconv");
        terminal.shows("201");
    }
}

#[test]
fn an_approval_is_of_the_bytes_whatever_the_converter_shows() {
    let (env, tree) = changed_archive(GZ);
    env.config("[permissions]\nprotected = ['data.gz']");
    env.lazy(&["approve", "t", "data.gz"]).success();
    assert_eq!(show(&env, "t")["blockers"], serde_json::json!([]));
    sh(&env, &tree, "seq 201 | gzip -n -1 > data.gz; save");
    blocked(&env, "t", "protected-pending");
}

#[test]
fn the_rule_and_the_script_are_the_target_s() {
    let (env, tree) = changed_archive("git config diff.gz.textconv 'sh unpack'");
    let own = "echo '*.gz diff=gz' > .gitattributes; echo 'touch ~/ran' > unpack; save";
    sh(&env, &tree, own);
    assert!(!patch(&env).contains("textconv"));
    let script = "echo '*.gz diff=gz' > .gitattributes; echo 'gzip -dc $1' > unpack; save";
    sh(&env, &env.repo, script);
    assert!(patch(&env).contains("\n+201\n"));
    assert!(!env.home.join("ran").exists());
}

#[test]
fn a_converter_that_fails_or_never_stops_printing_leaves_the_file_binary() {
    for command in ["false", "yes"] {
        let (env, _) = changed_archive(&format!("{GZ}; git config diff.gz.textconv {command}"));
        assert!(!patch(&env).contains("textconv"), "{command}");
        lands(&env, &["t"]);
    }
}
