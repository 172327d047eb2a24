//! The scripted agent: it edits a worktree, and is a real MCP client of `lazy mcp`.

use std::fs;

use camino::Utf8PathBuf;
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::stage::{Stage, stopped};
use crate::ui::failure::{Failure, Outcome};

pub struct Agent<'a> {
    stage: &'a Stage<'a>,
    worktree: Utf8PathBuf,
    client: RunningService<RoleClient, ()>,
    runtime: Runtime,
}

impl<'a> Agent<'a> {
    /// Connects to a server in the worktree of `task`.
    pub fn start(stage: &'a Stage<'a>, task: &str) -> Outcome<Self> {
        let worktree = stage.worktree(task)?;
        let mut server = stage.command("lazy", &["mcp"]);
        server.current_dir(&worktree);
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| stopped("lazy mcp", error))?;
        let client = runtime.block_on(async {
            let server = TokioChildProcess::new(tokio::process::Command::from(server));
            let connecting = ().serve(server.map_err(|error| stopped("lazy mcp", error))?);
            connecting.await.map_err(|error| stopped("lazy mcp", error))
        })?;
        Ok(Self {
            stage,
            worktree,
            client,
            runtime,
        })
    }

    pub fn edit(&self, patch: &str) -> Outcome {
        self.stage.apply(&self.worktree, patch)?;
        let files: Vec<&str> = patch
            .lines()
            .filter_map(|line| line.strip_prefix("+++ b/"))
            .collect();
        self.stage.narrator.agent("edits", &files.join(", "))
    }

    /// Attaches a screenshot, and leaves no file behind to dirty the worktree.
    pub fn attach(&self, name: &str, png: &[u8]) -> Outcome {
        let path = self.worktree.join(name);
        fs::write(&path, png).map_err(|error| Failure::file("write", &path, &error))?;
        self.call(
            "lazy_artifact_add",
            json!({ "path": name, "name": format!("shots/{name}") }),
        )?;
        fs::remove_file(&path).map_err(|error| Failure::file("remove", &path, &error))
    }

    /// Calls a tool, and shows the start of its result.
    pub fn call(&self, tool: &'static str, arguments: Value) -> Outcome {
        let text = self.call_quietly(tool, arguments)?;
        self.stage.narrator.agent(tool, &text)
    }

    pub fn call_quietly(&self, tool: &'static str, arguments: Value) -> Outcome<String> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        let result = self.runtime.block_on(self.client.call_tool(request));
        let result = result.map_err(|error| stopped(tool, error))?;
        let block = result.content.first().and_then(|block| block.as_text());
        let text = block.map_or("", |block| &block.text);
        match result.is_error {
            Some(true) => Err(stopped(tool, text)),
            _ => Ok(text.into()),
        }
    }
}

impl Drop for Agent<'_> {
    fn drop(&mut self) {
        // The server also ends by itself once its input is closed.
        let _ = self.runtime.block_on(self.client.close());
    }
}
