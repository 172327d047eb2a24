//! A custom agent in sh, which speaks real MCP. `agent.sh` has the functions that it can call.

use std::path::PathBuf;

use serde_json::Value;

use super::{LAZY, Output, TestEnv, read, wait_until, write};

/// A script that does the job properly: it adds a line to `a.txt`, declares the work done, and
/// presents it.
pub const DILIGENT: &str = "case $LAZY_STEP in
    work) echo \"turn $TURN\" >>a.txt; call lazy_final; echo 'Added a line.' ;;
    present) present ;;
esac";

/// The agent's directory, `$OUT`, where it keeps its prompts and the replies to its calls.
pub struct Scripted {
    pub out: PathBuf,
}

impl TestEnv {
    /// Writes a `lazy.toml` whose agent runs `script` for each step. `toml` follows its `[agent]` keys.
    pub fn script_agent(&self, script: &str, toml: &str) -> Scripted {
        let out = self.root.join("agent");
        let (dir, functions) = (out.display(), include_str!("agent.sh"));
        write(
            &out,
            "agent.sh",
            format!("OUT='{dir}' LAZY='{LAZY}'\n{functions}{script}\n"),
        );
        self.config(&format!(
            "[agent]\nname = 'custom'\ncommand = ['sh', '{dir}/agent.sh']\n{toml}"
        ));
        Scripted { out }
    }

    /// Creates a task, and runs its first turn to the end.
    #[track_caller]
    pub fn first_turn(&self, code: &str) -> Output {
        self.create(code);
        self.lazy(&["start", code, "--wait"])
    }

    /// Creates a task in the backlog.
    #[track_caller]
    pub fn create(&self, code: &str) {
        let goal = format!("Goal of {code}");
        self.lazy(&["create", "--code", code, "--goal", &goal])
            .success();
    }

    /// A task's turns, each as `done: work present`.
    #[track_caller]
    pub fn turns(&self, code: &str) -> Vec<String> {
        let describe = |turn: &Value| {
            let steps = turn["steps"].as_array().unwrap().iter();
            let steps: Vec<&str> = steps.map(|step| step.as_str().unwrap()).collect();
            format!(
                "{}: {}",
                turn["ending"].as_str().unwrap_or("running"),
                steps.join(" ")
            )
        };
        let shown = self.json(&["show", code]);
        shown["turns"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect()
    }
}

impl Scripted {
    #[track_caller]
    pub fn prompt(&self, task: &str, turn: usize, step: &str) -> String {
        read(&self.out, &format!("{task}.{turn}.{step}"))
    }

    /// Waits until the script has reached `hold NAME`.
    #[track_caller]
    pub fn await_hold(&self, name: &str) {
        wait_until(name, || self.out.join(format!("{name}.reached")).exists());
    }

    pub fn release(&self, name: &str) {
        write(&self.out, format!("{name}.released"), "");
    }
}
