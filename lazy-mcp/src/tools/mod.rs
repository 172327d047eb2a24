//! The table of tools. Each file has the tools of one theme: their descriptions, their arguments,
//! whose doc comments the model reads too, the results that no command shares, and their functions.

mod artifacts;
mod branch;
mod read;
mod report;
mod reviewer;
mod second_opinion;
mod tasks;
mod turns;

use std::sync::LazyLock;

use lazy_core::Problem;
use lazy_core::internal::frontend::text;
use rmcp::model::{ContentBlock, ToolAnnotations};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::answer::{Answer, Refusal, Reply, Text};
use crate::call::Call;
use crate::role::Role;
use crate::{arguments, schema};

/// In the order that they are listed.
const THEMES: &[fn() -> Vec<Tool>] = &[
    report::tools,
    reviewer::tools,
    branch::tools,
    artifacts::tools,
    read::tools,
    second_opinion::tools,
    tasks::tools,
    turns::tools,
];

static TOOLS: LazyLock<Vec<Tool>> =
    LazyLock::new(|| THEMES.iter().flat_map(|theme| theme()).collect());

/// Who is shown a tool, and may call it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Agent,
    Lead,
    Both,
    Reviewer,
}

type Run = dyn Fn(&Call, Value) -> Answer<Vec<ContentBlock>> + Send + Sync;
/// The tools of an agent that may only read.
const READING: [&str; 7] = [
    "lazy_list",
    "lazy_show",
    "lazy_regions",
    "lazy_diff",
    "lazy_artifact_list",
    "lazy_artifact_get",
    "lazy_result",
];

pub struct Tool {
    pub name: &'static str,
    audience: Audience,
    description: &'static str,
    read_only: bool,
    /// Whether it only waits, and returns in time by itself.
    pub waits: bool,
    schema: Map<String, Value>,
    pub result_schema: fn(SchemaGenerator) -> Schema,
    run: Box<Run>,
    /// Finds further problems in arguments that were refused for their form.
    vet: fn(&Call, Value) -> Option<Vec<Problem>>,
}

impl Tool {
    fn new<A: DeserializeOwned + JsonSchema + 'static, R: JsonSchema + 'static>(
        name: &'static str,
        audience: Audience,
        description: &'static str,
        run: fn(&Call, A) -> Reply<R>,
    ) -> Self {
        let run = Box::new(move |call: &Call, arguments| {
            let refusal = |error| Refusal(format!("The arguments were refused: {error}."));
            run(call, serde_json::from_value(arguments).map_err(refusal)?).map(Text::into_blocks)
        });
        Self {
            name,
            audience,
            description,
            read_only: false,
            waits: false,
            schema: schema::of::<A>(),
            result_schema: SchemaGenerator::into_root_schema_for::<R>,
            run,
            vet: |_, _| None,
        }
    }

    /// Tells clients that it needs no confirmation.
    fn read_only(self) -> Self {
        Self {
            read_only: true,
            ..self
        }
    }

    fn waiting(self) -> Self {
        Self {
            waits: true,
            ..self.read_only()
        }
    }

    pub fn listing(&self) -> rmcp::model::Tool {
        let annotations = ToolAnnotations::new()
            .read_only(self.read_only)
            .open_world(false);
        rmcp::model::Tool::new(self.name, self.description, self.schema.clone())
            .with_annotations(annotations)
    }

    pub fn run(&self, call: &Call, given: Map<String, Value>) -> Answer<Vec<ContentBlock>> {
        (self.run)(
            call,
            arguments::conform(given, &self.schema.clone().into(), |patched| {
                (self.vet)(call, patched).unwrap_or_default()
            })?,
        )
    }
}

/// The tools that `role` is shown.
pub fn of(role: &Role) -> impl Iterator<Item = &'static Tool> + use<> {
    let role = role.clone();
    TOOLS.iter().filter(move |tool| match role {
        Role::Agent(_) => matches!(tool.audience, Audience::Agent | Audience::Both),
        Role::Lead | Role::TrustedLead => matches!(tool.audience, Audience::Lead | Audience::Both),
        Role::Reviewer(_) => tool.audience == Audience::Reviewer || READING.contains(&tool.name),
        Role::Reader(_) => READING.contains(&tool.name),
    })
}

/// The tool of `role` that has this name.
pub fn find(role: &Role, name: &str) -> Answer<&'static Tool> {
    of(role).find(|tool| tool.name == name).ok_or_else(|| {
        let cause = match TOOLS.iter().any(|tool| tool.name == name) {
            true if matches!(role, Role::Reviewer(_) | Role::Reader(_)) => {
                format!("{name} is not for you: you can change nothing here.")
            }
            true if name == "lazy_comment" => {
                format!("{name} is for an agent that gives a second opinion.")
            }
            true if role.is_lead() => {
                format!("{name} is for a task's own agent, and a lead has no task.")
            }
            true => format!("{name} is for a lead agent, and you are a task's agent."),
            false => format!("There is no tool `{}`.", text::shorten(name, 80)),
        };
        let names = text::list(of(role).map(|tool| tool.name), usize::MAX);
        Refusal(format!("{cause} Your tools are: {names}."))
    })
}
