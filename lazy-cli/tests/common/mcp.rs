//! rmcp's own client on a real `lazy mcp`, behind blocking calls.

use std::path::Path;
use std::process::Command;

use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, ProtocolVersion, Tool};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::TokioChildProcess;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::{LAZY, TestEnv, normalize};

/// A connection. The server ends when it is dropped.
pub struct Mcp {
    client: RunningService<RoleClient, ()>,
    runtime: Runtime,
    root: String,
}

impl TestEnv {
    /// The agent of whatever task `dir` is the checkout of.
    pub fn agent(&self, dir: &Path) -> Mcp {
        self.mcp(dir, &[])
    }

    /// A lead, in the main checkout.
    pub fn lead(&self) -> Mcp {
        self.mcp(&self.repo, &["--lead"])
    }

    /// `lazy mcp ARGS`, run in `dir`.
    pub fn mcp(&self, dir: &Path, args: &[&str]) -> Mcp {
        let mut command = self.command(LAZY, dir);
        command.arg("mcp").args(args);
        let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
        self.connect(
            command,
            ClientLifecycleMode::Discover { preferred_versions },
        )
    }

    /// The server that `command` starts.
    pub fn connect(&self, command: Command, lifecycle: ClientLifecycleMode) -> Mcp {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let client = runtime.block_on(async {
            let server = TokioChildProcess::new(tokio::process::Command::from(command)).unwrap();
            ().serve_with_lifecycle(server, lifecycle).await.unwrap()
        });
        Mcp {
            client,
            runtime,
            root: self.root.display().to_string(),
        }
    }
}

impl Mcp {
    /// The text of a tool's result, or of its refusal. Either must be one block that fits.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let Value::Object(arguments) = arguments else {
            panic!("the arguments must be an object");
        };
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = self
            .runtime
            .block_on(self.client.call_tool(request))
            .unwrap();
        assert_eq!(
            (result.content.len(), &result.structured_content),
            (1, &None)
        );
        let text = result.content[0].as_text().unwrap().text.clone();
        assert!(text.chars().count() <= 30_000, "{tool} returned too much");
        if result.is_error == Some(true) {
            Err(text)
        } else {
            Ok(text)
        }
    }

    /// The JSON of a call that must succeed.
    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        match self.call(tool, arguments) {
            Ok(text) => serde_json::from_str(&text).unwrap(),
            Err(refusal) => panic!("{tool} was refused:\n{refusal}"),
        }
    }

    /// The refusal of a call that must be refused, in a form that is the same on every run.
    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value) -> String {
        match self.call(tool, arguments) {
            Ok(text) => panic!("{tool} was not refused:\n{text}"),
            Err(refusal) => normalize(&refusal, &self.root),
        }
    }

    /// The names of the tools.
    pub fn tools(&self) -> Vec<String> {
        self.listing()
            .into_iter()
            .map(|tool| tool.name.into())
            .collect()
    }

    pub fn listing(&self) -> Vec<Tool> {
        self.runtime.block_on(self.client.list_all_tools()).unwrap()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.close());
    }
}
