//! Podman with storage of the test's own, and an image that is made from the host's files.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{LAZY, Output, TestEnv, program, write};

pub const IMAGE: &str = "localhost/test";

/// What every `lazy` has as its key to Claude.
pub const KEY: &str = "made-up-key";

pub struct Rig {
    pub env: TestEnv,
}

impl Rig {
    /// `None` where the tools are missing.
    pub fn new() -> Option<Self> {
        program("container", "podman")?;
        program("container", "runc")?;
        let busybox = program("container", "busybox")?;
        let env = TestEnv::new();
        let root = env.root.display();
        let settings = format!(
            "[containers]\ndefault_ulimits = ['nofile=1024:1024', 'nproc=1024:1024']\n\
             [engine]\nruntime = 'runc'\nlock_type = 'file'\nevents_logger = 'none'\n\
             cgroup_manager = 'cgroupfs'\ntmp_dir = '{root}/podman/tmp'\n\
             [network]\nnetwork_config_dir = '{root}/podman/net'\n"
        );
        write(&env.root, "podman/containers.conf", settings);
        let storage = format!(
            "[storage]\ndriver = 'vfs'\ngraphroot = '{root}/podman/graph'\nrunroot = '{root}/podman/run'\n"
        );
        write(&env.root, "podman/storage.conf", storage);
        let rig = Self { env };
        rig.import_image(&busybox);
        Some(rig)
    }

    /// Busybox, git, and a `claude` that only shows its key. Git's libraries are in a private
    /// directory, so the image has no C library that the relay could use.
    fn import_image(&self, busybox: &Path) {
        let (env, image) = (&self.env, self.env.root.join("image"));
        let output = |program: &str, args: &[&str]| {
            let ran = env.run(env.command(program, &env.root).args(args));
            ran.success().stdout
        };
        let (bin, git) = (image.join("bin"), image.join("git"));
        for dir in [&bin, &git, &image.join("tmp")] {
            fs::create_dir_all(dir).unwrap();
        }
        fs::copy(busybox, bin.join("busybox")).unwrap();
        let applets = output("busybox", &["--list"]);
        for applet in applets.lines().filter(|&name| name != "busybox") {
            symlink("busybox", bin.join(applet)).unwrap();
        }
        let libraries = output("ldd", &["/usr/bin/git"]);
        let files = libraries.split_whitespace().chain(["/usr/bin/git"]);
        for file in files.filter(|word| word.starts_with('/')).map(Path::new) {
            fs::copy(file, git.join(file.file_name().unwrap())).unwrap();
        }
        let start_git = "#!/bin/sh\nexec /git/ld-* --library-path /git /git/git \"$@\"\n";
        write(&bin, "git", start_git);
        write(&bin, "claude", "#!/bin/sh\nenv >\"$HOME/env\"\n");
        output("chmod", &["+x", "image/bin/git", "image/bin/claude"]);
        output("tar", &["-C", "image", "-cf", "image.tar", "."]);
        self.podman(&["import", "../image.tar", IMAGE]).success();
    }

    /// `program`, in the main checkout and with this Podman.
    pub fn command(&self, program: &str) -> Command {
        let podman = self.env.root.join("podman");
        let mut command = self.env.command(program, &self.env.repo);
        command
            .env("CONTAINERS_CONF", podman.join("containers.conf"))
            .env("CONTAINERS_STORAGE_CONF", podman.join("storage.conf"))
            .env("ANTHROPIC_API_KEY", KEY)
            .env("GH_TOKEN", "made-up-token");
        command
    }

    pub fn podman(&self, args: &[&str]) -> Output {
        self.env.run(self.command("podman").args(args))
    }

    pub fn lazy(&self, args: &[&str]) -> Output {
        self.env.run(self.command(LAZY).args(args))
    }

    /// The names of all containers, running or not.
    pub fn containers(&self) -> Vec<String> {
        let listed = self.podman(&["ps", "--all", "--external", "--format={{.Names}}"]);
        listed.success().stdout.lines().map(Into::into).collect()
    }

    /// Writes a `lazy.toml` of `toml`, and of this runner with more `run_args`.
    pub fn config(&self, toml: &str, run_args: &[&str]) {
        let run_args = json!([&["--network=none"], run_args].concat());
        self.env.config(&format!(
            "{toml}\n[runner]\ntype = 'podman'\nimage = '{IMAGE}'\nrun_args = {run_args}\n"
        ));
    }

    /// The agent's home, which is `$OUT` to a [`scripted`] one.
    pub fn home(&self, task: &str) -> PathBuf {
        self.env.repo.join(format!(".git/lazy/turns/{task}/home"))
    }

    /// The task's last turn, as `lazy show` has it.
    #[track_caller]
    pub fn turn(&self, task: &str) -> Value {
        let shown = self.lazy(&["show", task, "--json"]).json();
        shown["turns"].as_array().unwrap().last().unwrap().clone()
    }

    /// Runs a turn of `task`, and asserts how it ends.
    #[track_caller]
    pub fn run_turn(&self, task: &str, ending: &str) -> Value {
        let (started, turn) = (self.lazy(&["start", task, "--wait"]), self.turn(task));
        let log = self.lazy(&["log", task]);
        assert_eq!(turn["ending"], ending, "{started}\n{log}");
        turn
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.podman(&["rm", "--all", "--force", "--time=0"]);
    }
}

/// The `[agent]` table of a custom agent that runs `script`, and fails with any of its commands.
pub fn scripted(script: &str) -> String {
    let functions = include_str!("../common/agent.sh");
    let script = format!("OUT=$HOME\n{functions}set -e\n{script}");
    let command = json!(["sh", "-c", script]);
    format!("[agent]\nname = 'custom'\ncommand = {command}\n")
}
