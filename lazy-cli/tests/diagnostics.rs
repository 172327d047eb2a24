//! `LAZY_LOG`.

use crate::common::agent::DILIGENT;
use crate::common::{LAZY, TestEnv, read};

#[test]
fn the_log_has_git_calls_locks_and_steps_with_their_times_and_no_secret() {
    let env = TestEnv::new();
    env.script_agent(
        DILIGENT,
        "[automation]\naccept_check = 'TOKEN=hunter2 true'",
    );
    env.create("t");
    let logged = |level: &str, args: &[&str]| {
        let mut lazy = env.command(LAZY, &env.repo);
        env.run(
            lazy.env("LAZY_LOG", level)
                .env("API_KEY", "hunter2")
                .args(args),
        )
        .success()
    };
    logged("debug", &["start", "t", "--wait"]);
    let accepted = logged("debug", &["accept", "t", "--json", "--reason", "hunter2"]);
    assert_eq!(accepted.json()["results"][0]["accepted"], true);

    let log = accepted.stderr + &read(&env.repo, ".git/lazy/debug.log");
    for start in [
        "git commit-tree",
        "held lock landing",
        "ran the accept check",
        "step work",
    ] {
        let line = regex::Regex::new(&format!(r"DEBUG lazy: {start}.* \(\d+\.\d ms\)\n"));
        assert!(line.unwrap().is_match(&log), "{start}\n{log}");
    }
    let mut lines = log.lines().filter(|line| line.contains("DEBUG"));
    assert_eq!(lines.find(|line| line.contains("hunter2")), None);

    assert_eq!(logged("", &["list", "--json"]).stderr, "");
    assert!(logged("loud", &["list"]).stderr.contains("LAZY_LOG=debug"));
}
