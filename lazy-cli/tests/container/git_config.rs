//! No command in the user's git config runs a contained agent's code on the host.

use super::rig::{Rig, scripted};
use crate::common::accepting::{files, sh};
use crate::common::{LAZY, read, tool, wait_until, write};

#[test]
fn a_filter_s_script_is_the_main_checkout_s_and_gets_the_task_s_file() {
    let Some(rig) = Rig::new() else { return };
    let env = &rig.env;
    let script = r#"echo 'tr a-z A-Z < "$1"' > upper.sh; echo '*.up filter=upper' > .gitattributes; save
        git config filter.upper.clean 'sh upper.sh %f'; git config filter.upper.required true
        git config filter.upper.smudge 'sh upper.sh /dev/stdin'"#;
    sh(env, &env.repo, script);
    let ran = env.root.join("ran");
    let agent = format!(
        "echo 'touch {}; cat' > upper.sh; echo new > 'new one.up'",
        ran.display()
    );
    rig.config(&scripted(&agent), &[]);
    env.create("t");
    rig.run_turn("t", "stopped");
    assert_eq!(env.git(&["show", "lazy/t:new one.up"]), "NEW");
    env.git(&["config", "core.fsmonitor", "sh upper.sh </dev/null"]);
    env.task_with("sub", &["--parent", "t"], &[]);
    rig.lazy(&["show", "t"]).success();
    assert!(!ran.exists());
}

#[test]
fn a_hook_that_the_config_declares_does_not_run_the_task_s_script_on_the_host() {
    let Some(git) = tool("new git", "git/bin/git") else {
        return;
    };
    let Some(rig) = Rig::new() else { return };
    let env = &rig.env;
    let script = "echo true > hook.sh; save; git config hook.mine.command 'sh hook.sh'
        for event in post-index-change reference-transaction post-checkout pre-commit post-commit; do
            git config --add hook.mine.event $event
        done";
    sh(env, &env.repo, script);
    let ran = env.root.join("ran");
    let agent = format!("echo 'touch {}' > hook.sh; touch new", ran.display());
    rig.config(&scripted(&agent), &[]);
    env.create("t");
    let path = std::env::var("PATH").unwrap();
    let path = format!("{}:{path}", git.parent().unwrap().display());
    for args in [["start", "t", "--wait"], ["show", "t", "--json"]] {
        env.run(rig.command(LAZY).env("PATH", &path).args(args))
            .success();
    }
    assert_eq!(files(env, "lazy/t"), "a.txt b.txt hook.sh new");
    assert!(!ran.exists());
}

#[test]
fn a_container_still_sees_the_branches_after_they_are_packed() {
    let Some(rig) = Rig::new() else { return };
    let env = &rig.env;
    let agent =
        "hold packing; until git rev-parse -q --verify main > $OUT/main; do sleep 0.05; done";
    rig.config(&format!("{}timeout = 60\n", scripted(agent)), &[]);
    env.create("t");
    rig.lazy(&["start", "t"]).success();
    let home = rig.home("t");
    wait_until("the agent runs", || home.join("packing.reached").exists());
    env.git(&["pack-refs", "--all"]);
    write(&home, "packing.released", "");
    rig.lazy(&["wait", "t"]);
    assert_eq!(read(&home, "main").trim(), env.git(&["rev-parse", "main"]));
}
