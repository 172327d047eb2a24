//! Accepts that fail or are killed at any point. Each leaves its task either accepted or not, the
//! user's edits intact, and the next command able to continue.

mod faults;
mod kills;
mod ports;

use std::path::PathBuf;

use crate::common::accepting::*;
use crate::common::{TestEnv, write};

/// A repository with a user's edits of every kind, in which one task after another is accepted.
struct Scene {
    env: TestEnv,
    /// How many tasks there have been.
    round: usize,
    tree: PathBuf,
}

impl Scene {
    fn new(config: &str) -> Self {
        let env = TestEnv::new();
        sh(
            &env,
            &env.repo,
            "echo .env > .gitignore; save; echo staged > a.txt; git add a.txt; echo edited > b.txt; echo key > .env",
        );
        env.config(config);
        let mut scene = Self {
            env,
            round: 0,
            tree: PathBuf::new(),
        };
        scene.next_task();
        scene
    }

    fn code(&self) -> String {
        format!("t{}", self.round)
    }

    /// Makes a task that adds, edits and deletes files and has a subtask, and moves its target.
    fn next_task(&mut self) {
        self.round += 1;
        let (env, code, round) = (&self.env, self.code(), self.round);
        self.tree = env.task(&code, &[]);
        write(&self.tree, ".env", "task's key\n");
        sh(env, &self.tree, &format!(
            "rm -rf work; mkdir work; for n in $(seq {round} $(({round} + 30))); do echo {code} $n > work/$n; done; save
             lazy create --code sub-{code} --goal Goal --parent {code}
             cd ~/../repo; echo {code} > moved; git add moved; git commit -qm Move moved"
        ));
    }

    /// Runs the next command, and asserts that all is then in order. If the task turns out to be
    /// accepted, it says so and makes another.
    #[track_caller]
    fn settle(&mut self, after: &str) -> bool {
        let (env, code) = (&self.env, self.code());
        let next = env.lazy(&["list", "--all", "--json"]).success();
        let list = next.json();
        let task = |code: &str| {
            list["tasks"]
                .as_array()
                .unwrap()
                .iter()
                .find(|task| task["code"] == code)
                .unwrap()
        };
        let accepted = task(&code)["status"] == "accepted";
        let found = sh(env, &env.repo, &format!(
            "git status --porcelain; git show :a.txt; cat a.txt b.txt .env
             git log --format='%(trailers)' main | grep -x 'Lazy-Task: {code}' || git branch --list --format='%(refname)' lazy/{code}
             find .git -name '*.lock' ! -path '.git/lazy/*' -o -name landing.json"
        ));
        let (state, target) = match accepted {
            true => (format!("Lazy-Task: {code}"), "main".into()),
            false => (format!("refs/heads/lazy/{code}"), format!("lazy/{code}")),
        };
        let edits = "M  a.txt\n M b.txt\n?? lazy.toml\nstaged\nstaged\nedited\nkey";
        assert_eq!(
            found,
            format!("{edits}\n{state}"),
            "after {after}:\n{}",
            next.stderr
        );
        assert_eq!(
            task(&format!("sub-{code}"))["target"],
            target,
            "after {after}"
        );
        assert_eq!(
            self.tree.exists(),
            !accepted,
            "after {after}:\n{}",
            next.stderr
        );
        assert!(
            !next.stderr.contains("is kept as"),
            "after {after}:\n{}",
            next.stderr
        );
        if accepted {
            let script = format!(
                "cat ../trash/{code}.*/.env; git -C ~/../repo branch --list lazy/{code}; ls -A"
            );
            let data = self.tree.parent().unwrap();
            assert_eq!(sh(env, data, &script), "task's key", "after {after}");
            self.next_task();
        }
        accepted
    }
}
