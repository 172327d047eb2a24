//! Just enough of an MCP client to time a tool's call on a server that is already running.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::measure::Cost;

pub struct Client {
    server: Child,
    answers: BufReader<ChildStdout>,
    requests: u64,
}

impl Client {
    pub fn start(mut server: Command) -> Result<Self> {
        let mut server = server
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(server.stdout.take().context("stdout is piped")?);
        let mut client = Self {
            server,
            answers,
            requests: 0,
        };
        let info = json!({"name": "benchmark", "version": "1"});
        client.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info}),
        )?;
        client
            .send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string())?;
        Ok(client)
    }

    /// Returns the time from sending the call to its answer.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Cost> {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Cost> {
        self.requests += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params});
        let (request, mut line) = (request.to_string(), String::new());
        let cost = Cost::timing(|| {
            self.send(&request)?;
            Ok(self.answers.read_line(&mut line).map(drop)?)
        })?;
        let answer: Value = serde_json::from_str(&line)?;
        ensure!(
            answer["result"].is_object() && answer["result"]["isError"] != true,
            "{method} failed: {line}"
        );
        Ok(cost)
    }

    fn send(&mut self, message: &str) -> Result<()> {
        let stdin = self.server.stdin.as_mut().context("stdin is piped")?;
        Ok(stdin.write_all(format!("{message}\n").as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        let _ = self.server.wait();
    }
}
