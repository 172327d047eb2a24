//! `docs/schemas/`: a JSON Schema for each command that takes `--json`, and for each MCP tool.

use std::collections::BTreeMap;

use lazy_core::internal::frontend::{Log, json};
use lazy_mcp::Role;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use crate::commands::accept::queue::QueueStatus;
use crate::commands::admin::doctor::Diagnosis;

/// What each command prints under `--json`, by its name after `lazy`.
fn commands() -> Vec<(&'static str, Schema)> {
    vec![
        ("accept", of::<json::AcceptResults>()),
        ("alerts", of::<json::AlertList>()),
        ("artifact get", of::<json::ArtifactContent>()),
        ("artifact list", of::<json::ArtifactList>()),
        ("ask", of::<json::Consultation>()),
        ("check", of::<json::CheckOutput>()),
        ("check several", of::<json::CheckOutputs>()),
        ("comments", of::<json::CommentList>()),
        ("create", of::<json::Task>()),
        ("create from", of::<json::CreatedTasks>()),
        ("diff", of::<json::Diff>()),
        ("doctor", of::<Diagnosis>()),
        ("gc", of::<lazy_core::Pruned>()),
        ("link", of::<json::Task>()),
        ("list", of::<json::TaskList>()),
        ("log", of::<Log>()),
        ("member list", of::<json::MemberList>()),
        ("path", of::<json::TaskPath>()),
        ("pull", of::<lazy_core::Pulled>()),
        ("publish", of::<json::PublishResults>()),
        ("queue", of::<QueueStatus>()),
        ("raised", of::<json::RaisedList>()),
        ("regions", of::<json::RegionList>()),
        ("revert", of::<json::Revert>()),
        ("review", of::<json::ReviewResult>()),
        ("show", of::<json::Show>()),
        ("wait", of::<json::ProgressList>()),
    ]
}

/// The schemas of all output. A path is relative to `docs/`.
pub struct Schemas {
    pub files: BTreeMap<String, Schema>,
    /// The path of each tool's schema, by the tool's name.
    tools: BTreeMap<&'static str, String>,
}

impl Schemas {
    pub fn generate() -> Self {
        let commands = commands().into_iter();
        let mut files: BTreeMap<_, _> =
            (commands.map(|(name, schema)| (command_path(name), schema))).collect();
        files.insert("schemas/error.json".into(), of::<json::Failure>());
        let mut tools = BTreeMap::new();
        for role in [Role::Agent(None), Role::Lead, super::mcp::reviewer()] {
            for (name, schema) in role.result_schemas(generator) {
                // A tool that returns what a command prints shares that command's file.
                let same = files.iter().find(|(_, other)| **other == schema);
                let path =
                    same.map_or(format!("schemas/mcp/{name}.json"), |(path, _)| path.clone());
                files.insert(path.clone(), schema);
                tools.insert(name, path);
            }
        }
        Self { files, tools }
    }

    /// A link to the schema of the command that is `name` after `lazy`, if it has one.
    pub fn command_link(&self, name: &str) -> Option<String> {
        let path = command_path(name);
        self.files.contains_key(&path).then(|| link(&path))
    }

    /// A link to the schema of a tool's result.
    pub fn tool_link(&self, name: &str) -> String {
        link(&self.tools[name])
    }
}

fn command_path(name: &str) -> String {
    format!("schemas/commands/{}.json", name.replace(' ', "-"))
}

fn link(path: &str) -> String {
    format!("[{path}]({path})")
}

fn of<T: JsonSchema>() -> Schema {
    generator().into_root_schema_for::<T>()
}

/// The schemas describe output, so a field that is always there is required, even if it is null.
fn generator() -> SchemaGenerator {
    (SchemaSettings::draft2020_12().for_serialize())
        .with_transform(RecursiveTransform(tidy))
        .into_generator()
}

fn tidy(schema: &mut Schema) {
    // Validators refuse formats that JSON Schema does not define, such as `uint`.
    schema.remove("format");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
