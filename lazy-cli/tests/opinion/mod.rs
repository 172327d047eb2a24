//! A second opinion and a question, with a custom agent. `turns/clis.rs` has the real agents.

mod ask;
mod endings;
mod rate_limits;
mod refusals;
mod review;
mod surfaces;

use std::fs;

use serde_json::Value;

use crate::common::TestEnv;
use crate::common::agent::Scripted;

/// `say LINE BODY` suggests a comment on that line of `f`.
const SAY: &str = r#"say() { call lazy_comment "{\"file\":\"f\",\"line\":$1,\"body\":\"$2\",\"severity\":\"high\"}"; }"#;

/// A task `t` that adds the file `f`, and an agent that runs `script` in every step.
fn task_with_agent(script: &str, toml: &str) -> (TestEnv, Scripted) {
    let env = TestEnv::new();
    env.task("t", &[("f", "one\ntwo\nthree\n")]);
    let agent = env.script_agent(&format!("{SAY}\n{script}"), toml);
    (env, agent)
}

/// Each comment of `t`, as `c1 suggested`.
fn statuses(env: &TestEnv) -> Vec<String> {
    let listed = env.json(&["comments", "t"]);
    let describe = |it: &Value| format!("{} {}", text(&it["id"]), text(&it["status"]));
    (listed["comments"].as_array().unwrap().iter().map(describe)).collect()
}

fn last_consultation(env: &TestEnv) -> Value {
    let shown = env.json(&["show", "t"]);
    let all = shown["consultations"].as_array().unwrap();
    all.last().cloned().unwrap_or_default()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value}"))
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// The files and checkouts of reviews and questions that are still there. It runs no `lazy`.
pub fn leftovers(env: &TestEnv) -> Vec<String> {
    let data = fs::read_dir(env.home.join(".local/share/lazy")).unwrap();
    let checkouts = data.map(|repository| repository.unwrap().path().join("scratch"));
    let state = ["consultations", "scratch"].map(|dir| env.repo.join(".git/lazy").join(dir));
    let entries = (checkouts.chain(state)).flat_map(|dir| fs::read_dir(dir).into_iter().flatten());
    (entries.flatten().map(|it| it.path().display().to_string())).collect()
}
