//! Git's hooks run where git would run them, and never as a task has written them.

mod commits;
mod everyday;
mod installed;
mod landings;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::common::{TestEnv, write};

const HOOKS: [&str; 7] = [
    "pre-commit",
    "pre-merge-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "post-merge",
    "post-checkout",
];

/// Writes an executable shell script.
pub fn script(dir: &Path, path: &str, body: &str) {
    write(dir, path, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(dir.join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

/// Installs a hook in `.git/hooks`.
pub fn install(env: &TestEnv, hook: &str, body: &str) {
    script(&env.repo, &format!(".git/hooks/{hook}"), body);
}

/// What hooks have appended to `~/log` since the last call.
fn take_log(env: &TestEnv) -> String {
    let log = std::fs::read_to_string(env.home.join("log")).unwrap_or_default();
    write(&env.home, "log", "");
    log
}

/// Has every hook log its name, its arguments, and what git tells it.
fn log_all(env: &TestEnv) {
    let body = r#"hook=${0##*/}; [ -f "$1" ] && file=${1##*/} && shift && set -- $file "$@"
        case $hook in
            pre-*) set -- $(git diff --cached --name-only) $(cat c.txt) $(git status --porcelain | grep -v '^[AM] ') ;;
            *-msg) set -- "$@" $(git rev-parse -q --verify MERGE_HEAD >/dev/null && echo merging) ;;
            post-merge) set -- "$@" $(git diff --name-only ORIG_HEAD HEAD) ;;
            post-checkout) set -- $(echo $1 | tr -s 0) $(git name-rev --name-only --refs=heads/main $2) $3 ;;
        esac
        echo $hook on $(git branch --show-current): "$@" >> ~/log"#;
    for hook in HOOKS {
        install(env, hook, body);
    }
}
