//! The README's first task, followed to the letter in an empty home directory.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::common::{LAZY, TestEnv, read};

/// The first block of commands below `heading`.
fn commands(heading: &str) -> &'static str {
    let (_, below) = include_str!("../../README.md").split_once(heading).unwrap();
    let (_, block) = below.split_once("```sh\n").unwrap();
    block.split_once("```").unwrap().0
}

fn follow(env: &TestEnv, dir: &Path, commands: &str) {
    let path = format!(
        "{}/bin:{}",
        env.root.display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = env.command("sh", dir);
    env.run(shell.args(["-ec", commands]).env("PATH", path))
        .success();
}

#[test]
fn the_readme_leads_to_an_accepted_task_by_hand_and_then_with_an_agent() {
    let env = TestEnv::without_repo();
    fs::remove_file(env.home.join(".gitconfig")).unwrap();
    fs::create_dir(env.root.join("bin")).unwrap();
    symlink(LAZY, env.root.join("bin/lazy")).unwrap();
    let hello = env.home.join("hello");
    let status = |code| env.lazy_in(&hello, &["show", code, "--json"]).json()["status"].clone();

    follow(&env, &env.home, commands("## Your first task"));
    assert_eq!(status("greet"), "accepted");
    assert_eq!(read(&hello, "hello.sh"), "echo Hello\n");

    // A script stands in for the agent, so that none on this machine is found.
    let agent =
        "[agent]\nname = 'custom'\ncommand = ['sh', '-c', 'echo \"echo Hello \\$1\" > hello.sh']\n";
    fs::write(hello.join("lazy.toml"), read(&hello, "lazy.toml") + agent).unwrap();
    follow(&env, &hello, commands("### With an agent"));
    assert_eq!(status("by-name"), "accepted");
    assert_eq!(read(&hello, "hello.sh"), "echo Hello $1\n");
}
