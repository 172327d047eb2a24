//! Working with many tasks at once.

mod create;
mod list;
mod notify;
mod parallel;
mod several;

use crate::common::{TestEnv, codes};

/// The codes that `lazy list ARGS` shows.
#[track_caller]
fn listed(env: &TestEnv, args: &[&str]) -> String {
    codes(&env.json(&[&["list"], args].concat())["tasks"]).join(" ")
}
