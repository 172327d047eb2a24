//! The adapter against real git, each test in a directory and an environment of its own.

mod commit;
mod discover;
mod landing;
mod merge;
mod objects;
mod parse;
mod recovery;
mod snapshot;
mod worktrees;

use std::collections::BTreeMap;
use std::process::Command;

use camino::Utf8PathBuf;
use lazy_core::internal::adapter::{
    Advance, Advanced, Checkout, Committed, FileRead, FileSearch, Git, Landing, NewCommit,
    ObjectId, PortResult, Recovery, Renames, ScanMode, Snapshot, Upstream, Worktrees,
};
use lazy_core::{BranchName, RepoPath, TaskCode};

use super::{Environment, Repository, disk};

/// `put FILE TEXT` writes a line, `save` commits everything, and `hook FILE CODE` writes a script.
const PRELUDE: &str = r##"set -e
put() { mkdir -p -- "$(dirname -- "$1")"; printf '%s\n' "$2" > "$1"; }
save() { git add -A; git commit -q --allow-empty -m "${1:-work}"; }
hook() { put "$1" "#!/bin/sh
$2"; chmod +x "$1"; }
"##;

const CONFIG: &str = "[user]\nname = Test User\nemail = test@example.com\nuseConfigOnly = true\n\
                      [init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n\
                      [maintenance]\nauto = false\n";

/// A home directory. Its `repo` has `a` and `b` committed on `main`.
struct Fixture {
    home: Utf8PathBuf,
    variables: BTreeMap<String, String>,
    _dir: tempfile::TempDir,
}

impl Fixture {
    fn new() -> Self {
        Self::init("")
    }

    fn init(options: &str) -> Self {
        let (_dir, home) = disk::temporary().unwrap();
        let home = disk::resolve(&home).unwrap();
        std::fs::write(home.join(".gitconfig"), CONFIG).unwrap();
        std::fs::create_dir(home.join("repo")).unwrap();
        let variables = [
            ("HOME", home.as_str()),
            ("PATH", &std::env::var("PATH").unwrap()),
            ("GIT_CEILING_DIRECTORIES", home.as_str()),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ];
        let variables = variables.map(|(k, v)| (k.into(), v.into())).into();
        let fixture = Self {
            home,
            variables,
            _dir,
        };
        fixture.sh(&format!(
            "git init -q {options}; put a a; put b b; save base"
        ));
        fixture
    }

    /// Runs a script in `repo`, and returns what it printed.
    fn sh(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("{PRELUDE}{script}"));
        let command = command.env_clear().envs(&self.variables);
        let output = command.current_dir(self.at("repo")).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{script}\n{stderr}");
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    /// Makes the branch `task` in the worktree `~/task`, and runs a script there.
    fn task(&self, script: &str) -> Utf8PathBuf {
        self.sh(&format!(
            "git worktree add -q -b task ~/task; cd ~/task\n{script}"
        ));
        self.at("task")
    }

    fn at(&self, path: &str) -> Utf8PathBuf {
        self.home.join(path)
    }

    fn discover(&self, path: &str) -> PortResult<Repository> {
        let fixed = Some(self.variables.clone());
        Repository::discover_in(Environment::new(fixed), &self.at(path))
    }

    fn open(&self) -> Repository {
        self.discover("repo").unwrap()
    }

    fn id(&self, revision: &str) -> ObjectId {
        ObjectId::parse(&self.sh(&format!("git rev-parse '{revision}'"))).unwrap()
    }

    fn upstream(&self, tip: &str, absorbed: &[&str]) -> Upstream {
        Upstream {
            absorbed: absorbed.iter().map(|name| self.id(name)).collect(),
            ..Upstream::at(self.id(tip))
        }
    }

    /// `path:line` for each line of each file in a tree, with spaces between them.
    fn contents(&self, tree: &ObjectId) -> String {
        let lines = self.sh(&format!("git grep '' {tree} | cut -d: -f2-"));
        lines.replace('\n', " ")
    }

    fn status(&self, checkout: &str) -> String {
        self.sh(&format!("git -C ~/{checkout} status --porcelain"))
    }

    /// Commits the submodule `sm`, which has the file `s`.
    fn add_submodule(&self) {
        self.sh("git init -q ~/sm; (cd ~/sm; put s s; save); git submodule -q add ~/sm sm; save");
    }

    /// Moves `main` from where it is to `task`, which must stay put.
    fn advance(&self) -> PortResult<Advanced> {
        let (old, new) = (self.id("main"), self.id("task"));
        self.open().advance(Advance {
            branch: &branch("main"),
            old: &old,
            new: &new,
            verify: &[(&branch("task"), &new)],
            hooks: true,
            reflog: "accept",
            receipt: "receipt",
        })
    }
}

/// The options of `git init` for each kind of repository that the installed git can make.
fn formats() -> Vec<&'static str> {
    let version = Environment::default().git().arg("--version").output();
    let version = super::parse::version(&version.unwrap().stdout).unwrap();
    let mut formats = vec!["", "--object-format=sha256"];
    formats.extend((version >= (2, 45)).then_some("--ref-format=reftable"));
    formats
}

fn branch(name: &str) -> BranchName {
    name.parse().unwrap()
}

fn code(name: &str) -> TaskCode {
    name.parse().unwrap()
}

/// The paths between the spaces of `names`.
fn paths(names: &str) -> Vec<RepoPath> {
    names.split_whitespace().map(RepoPath::from).collect()
}

#[track_caller]
fn assert_says(message: impl ToString, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part), "no `{part}` in: {message}");
}
