//! Settings that are each valid, and do not work together.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::problem::{Problem, quoted};
use super::reader::Findings;

/// Adds to `findings`. A key that already has a problem is not reported again.
pub fn check(findings: &mut Findings) {
    let Findings {
        settings,
        errors,
        warnings,
    } = findings;
    let find = |path: &str| settings.iter().find(|setting| setting.path == path);
    let value = |path: &str| find(path).and_then(|set| Some((set.line, set.value.as_ref()?)));
    let line_if = |path: &str, test: &dyn Fn(&Value) -> bool| {
        value(path)
            .filter(|(_, value)| test(value))
            .map(|(line, _)| line)
    };
    let is = |path: &str, wanted: Value| line_if(path, &|value| *value == wanted);
    let unset_or = |path: &str, empty: Value| find(path).is_none() || is(path, empty).is_some();
    let set_without = |path: &str, switch: &str| {
        line_if(path, &|value| *value != json!([])).filter(|_| find(switch).is_none())
    };
    let (enabled, commands) = (
        "automation.pre_accept.enabled",
        "automation.pre_accept.commands",
    );

    errors.extend(problems([
        (
            is(enabled, json!(true)).filter(|_| unset_or(commands, json!([]))),
            "`[automation.pre_accept]` is enabled but has no commands. \
             Add `commands = [\"...\"]`, or write `enabled = false`.",
        ),
        (
            is("automation.accept_check_runner", json!("container"))
                .filter(|_| unset_or("runner.type", json!("host"))),
            "The check is set to run in a container, but the runner is the host. \
             Under `[runner]`, set `type` to \"docker\" or \"podman\", and set `image`.",
        ),
        (
            line_if("runner.type", &|kind| kind != "host")
                .filter(|_| find("runner.image").is_none()),
            "A container runner needs an image. Add `image = \"...\"` under `[runner]`.",
        ),
        (
            is("agent.name", json!("custom")).filter(|_| unset_or("agent.command", json!([]))),
            "A custom agent needs a command. \
             Add `command = [\"program\", \"argument\"]` under `[agent]`.",
        ),
        (
            is("review.agent", json!("custom"))
                .or(is("review.agent", json!("acp")))
                .filter(|_| {
                    unset_or("review.command", json!([])) && unset_or("agent.command", json!([]))
                }),
            "An ACP or custom reviewer needs a command. \
             Add `command = [\"program\", \"argument\"]` under `[review]`.",
        ),
        (
            is("agent.name", json!("acp")).filter(|_| unset_or("agent.command", json!([]))),
            "An ACP agent needs a command. \
             Add `command = [\"program\", \"argument\"]` under `[agent]`.",
        ),
        (
            line_if("agent.command", &|words| {
                words[0].as_str().is_some_and(|w| w.trim().is_empty())
            }),
            "The first item of `command` is empty. Name the agent's program there.",
        ),
    ]));
    warnings.extend(problems([
        (
            set_without(commands, enabled),
            "These commands do not run. Add `enabled = true` under `[automation.pre_accept]`.",
        ),
        (
            set_without("runner.image", "runner.type"),
            "The image is not used, and everything runs on the host. \
             Under `[runner]`, set `type` to \"docker\" or \"podman\".",
        ),
        (
            set_without("agent.command", "agent.name").filter(|_| find("review.agent").is_none()),
            "Only the `acp` and `custom` agents run this command. \
             To make one the default, add `name = \"acp\"` or `name = \"custom\"` under `[agent]`.",
        ),
    ]));

    let mut first_lines = HashMap::new();
    for setting in settings
        .iter()
        .filter(|set| set.path == "automation.maintain.title")
    {
        if let Some(Value::String(title)) = &setting.value
            && let Some(first) = first_lines.insert(title.to_lowercase(), setting.line)
        {
            let title = quoted(title);
            let message = format!("The title {title} is also on line {first}. Change one of them.");
            errors.push(Problem::at(setting.line, message));
        }
    }
}

/// A problem for each rule that found a line.
fn problems<const N: usize>(rules: [(Option<usize>, &str); N]) -> impl Iterator<Item = Problem> {
    rules
        .into_iter()
        .filter_map(|(line, message)| Some(Problem::at(line?, message)))
}
