//! The dashboard's allocator settings, which are for its own process.

#![cfg(target_env = "gnu")]

use std::fs;

use super::Dashboard;
use crate::common::accepting::sh;
use crate::common::{LAZY, TestEnv, read, write};

#[test]
fn the_dashboard_has_one_heap_and_what_it_starts_does_not() {
    let env = TestEnv::new();
    env.task("fix", &[("1.txt", "1\n")]);
    let git = sh(&env, &env.repo, "command -v git");
    let script = format!(
        "#!/bin/sh\nenv >> ~/git-env\ncat /proc/$PPID/environ >> ~/parent-env\nexec {} \"$@\"\n",
        git.trim()
    );
    write(&env.home, "spy/git", script);
    sh(&env, &env.home, "chmod +x spy/git");
    let path = sh(&env, &env.home, "echo $HOME/spy:$PATH");
    for (users, own) in [
        (None, "MALLOC_ARENA_MAX=1\0"),
        (Some("3"), "MALLOC_ARENA_MAX=3\0"),
    ] {
        let mut command = env.command(LAZY, &env.repo);
        command
            .env("PATH", path.trim())
            .envs(users.map(|value| ("MALLOC_ARENA_MAX", value)));
        drop(Dashboard::start_from(&env, command, &["--port", "0"]));
        assert!(read(&env.home, "parent-env").contains(own));
        assert_eq!(
            read(&env.home, "git-env").contains("MALLOC_"),
            users.is_some()
        );
        fs::remove_file(env.home.join("git-env")).unwrap();
    }
}
