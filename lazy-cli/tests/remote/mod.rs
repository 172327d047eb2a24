//! A target with an upstream branch, in a real bare repository.

mod faults;
mod pull;
mod push;
mod reading;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::common::accepting::{sh, show};
use crate::common::{TestEnv, write};

/// `main` tracks the bare `~/origin`, of which `~/other` is someone else's clone.
fn cloned() -> TestEnv {
    let env = TestEnv::new();
    let script = "git init -q --bare -b main ~/origin; git remote add origin ~/origin
        git push -qu origin main; git clone -q ~/origin ~/other";
    sh(&env, &env.repo, script);
    env
}

/// Someone else runs `script` on the latest `main`, and pushes. `origin/work` is the task `work`.
#[track_caller]
fn elsewhere(env: &TestEnv, script: &str) {
    let script = format!("git pull -q --ff-only\n{script}\ngit push -q");
    sh(env, &env.home.join("other"), &script);
}

fn share_work(env: &TestEnv) {
    env.git(&["push", "-q", "origin", "lazy/work:work"]);
}

fn local(env: &TestEnv) -> String {
    env.git(&["rev-parse", "main"])
}

fn remote(env: &TestEnv) -> String {
    env.git_in(&env.home.join("origin"), &["rev-parse", "main"])
}

fn status_of(env: &TestEnv, task: &str) -> String {
    show(env, task)["status"].as_str().unwrap().into()
}

/// The tasks that have landed on the remote's `main`, newest first.
fn landed(env: &TestEnv) -> String {
    let script = "git log --format='%(trailers:key=Lazy-Task,valueonly)' main | xargs";
    sh(env, &env.home.join("origin"), script)
}

fn hook(git_dir: &Path, name: &str, script: &str) {
    let path = format!("hooks/{name}");
    write(git_dir, &path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(git_dir.join(path), PermissionsExt::from_mode(0o755)).unwrap();
}
