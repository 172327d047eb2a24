//! `docs/mcp.md` and the report's schema, from the server's table of tools.

use lazy_mcp::Role;
use rmcp::model::Tool;
use serde_json::Value;

use super::markdown::{GENERATED, table, words};
use super::schemas::Schemas;

const INTRODUCTION: &str = "\
`lazy mcp` serves a task's agent on stdio, and `lazy mcp --lead` an agent that directs tasks. An \
agent that gives a second opinion has the tools of a reviewer, and one that answers a question has \
those without `lazy_comment`. Each is shown its own tools, and is refused the others. A result is one block of text of at most 30,000 \
characters. A refusal is a tool error that lists every problem with its fix.

The text of a result is a JSON object, apart from the patch of `lazy_diff`. Each tool below links to \
its schema, which describes the whole result. A longer result is split into pages: each page but \
the last adds `next_offset` and `more`, and each but the first adds `continues_at`. To get the whole \
result, merge the pages' objects and join their lists and strings. A write has no later pages, so a \
long result is cut short and adds `more`.

No call outlasts the client's timeout, which is 60 seconds unless `lazy mcp --client-timeout` names \
another. A call that is not finished after five sixths of that time answers with `running: true` and \
a `call_id` in place of its result. It goes on in the background, and [lazy_result](#lazy_result) \
waits for it. A call stops if the client cancels it before then, or hangs up.

The descriptions below are the ones that the model reads.";

/// The role of an agent that reviews some task.
pub fn reviewer() -> Role {
    Role::Reviewer("task".parse().expect("that is a valid code"))
}

pub fn page(schemas: &Schemas) -> String {
    let (agent, lead) = (Role::Agent(None).tools(), Role::Lead.tools());
    let (mut index, mut sections) = (Vec::new(), String::new());
    let reviewer = reviewer().tools();
    let others = lead
        .iter()
        .chain(&reviewer)
        .filter(|tool| !agent.contains(tool));
    for tool in agent.iter().chain(others) {
        let title = match agent.iter().any(|own| own.name == tool.name && own != tool) {
            true => format!("{} for a lead", tool.name),
            false => tool.name.to_string(),
        };
        let has = |tools: &[Tool]| if tools.contains(tool) { "yes" } else { "no" }.into();
        let link = format!("[{title}](#{})", title.replace(' ', "-"));
        index.push([link, has(&agent), has(&lead), has(&reviewer)]);
        sections += &section(&title, tool, schemas);
    }
    let index = table(["Tool", "Task's agent", "Lead", "Reviewer"], index);
    format!("{GENERATED}\n# MCP tools\n\n{INTRODUCTION}\n{index}{sections}")
}

/// The arguments of `lazy_report`, as a self-contained schema.
pub fn report_schema() -> Value {
    let tools = Role::Agent(None).tools();
    let report = tools.iter().filter(|tool| tool.name == "lazy_report");
    let head = [
        ("$schema", "https://json-schema.org/draft/2020-12/schema"),
        ("title", "The arguments of lazy_report"),
    ];
    let head = head
        .into_iter()
        .map(|(key, value)| (key.to_owned(), Value::from(value)));
    head.chain(report.flat_map(|tool| (*tool.input_schema).clone()))
        .collect()
}

fn section(title: &str, tool: &Tool, schemas: &Schemas) -> String {
    let arguments = fields("", &(*tool.input_schema).clone().into());
    format!(
        "\n## {title}\n\n{}\n{}\nThe schema of the result is {}.\n",
        tool.description.as_deref().unwrap_or_default(),
        table(["Argument", "Type", "Required", "Meaning"], arguments),
        schemas.tool_link(&tool.name)
    )
}

/// A row for each field of `schema` and of everything in it, named by its path below `path`.
fn fields(path: &str, schema: &Value) -> Vec<[String; 4]> {
    if let Some(items) = schema.get("items") {
        return fields(&format!("{path}[]"), items);
    }
    let mut rows = Vec::new();
    for variant in list(&schema["oneOf"]) {
        let kind = variant["properties"]["kind"]["const"].as_str();
        rows.extend(fields(
            &format!("{path}({})", kind.unwrap_or_default()),
            variant,
        ));
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let required = list(&schema["required"]).contains(&name.as_str().into());
        let path = format!("{path}.{name}").trim_start_matches('.').to_owned();
        rows.push([
            format!("`{path}`"),
            kind(field),
            if required { "yes" } else { "no" }.into(),
            field["description"].as_str().unwrap_or_default().into(),
        ]);
        rows.extend(fields(&path, field));
    }
    rows
}

/// The allowed values of a field, or else its type.
fn kind(field: &Value) -> String {
    let constants = list(&field["oneOf"])
        .iter()
        .chain([field])
        .map(|of| &of["const"]);
    let allowed = list(&field["enum"]).iter().chain(constants);
    let allowed = words(allowed.filter_map(Value::as_str));
    let named = list(&field["type"]).first().unwrap_or(&field["type"]);
    match (allowed.is_empty(), field.get("items")) {
        (false, _) => allowed,
        (true, Some(items)) => format!("list of {}s", kind(items)),
        (true, None) => named.as_str().unwrap_or("object").into(),
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
