//! A container gets the agent's key, but none of its settings files. If those name a private
//! endpoint, the key and the code would go to the vendor instead.

use std::path::PathBuf;
use std::{env, fs};

use lazy_core::internal::adapter::{AgentName, Container, PortError, PortResult};

/// Fails if the agent's settings on the host name an endpoint that is not passed to `container`.
pub fn require_passed_on(agent: AgentName, container: Container<'_>) -> PortResult<()> {
    let (variable, dir_variable, dir, file) = match agent {
        AgentName::Claude => (
            "ANTHROPIC_BASE_URL",
            Some("CLAUDE_CONFIG_DIR"),
            ".claude",
            "settings.json",
        ),
        AgentName::Codex => (
            "OPENAI_BASE_URL",
            Some("CODEX_HOME"),
            ".codex",
            "config.toml",
        ),
        AgentName::Gemini => ("GOOGLE_GEMINI_BASE_URL", None, ".gemini", ".env"),
        _ => return Ok(()),
    };
    let value = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    let in_run_args = |arg: &String| arg.contains(&format!("{variable}="));
    if value(variable).is_some() || container.run_args.iter().any(in_run_args) {
        return Ok(());
    }
    let chosen = dir_variable.and_then(value).map(PathBuf::from);
    let dir = chosen.or_else(|| Some(env::home_dir()?.join(dir)));
    let path = dir.unwrap_or_default().join(file);
    let settings = fs::read_to_string(&path).unwrap_or_default();
    if !names_endpoint(agent, variable, &settings) {
        return Ok(());
    }
    let message = format!(
        "{} sets a custom API endpoint, but containers do not get that file, so nothing was run. \
         Set {variable} to the URL to which the agent in the container should send its key and \
         your code.",
        path.display()
    );
    Err(PortError::new("endpoint-not-set", message))
}

fn names_endpoint(agent: AgentName, variable: &str, settings: &str) -> bool {
    match agent {
        AgentName::Claude => serde_json::from_str::<serde_json::Value>(settings)
            .is_ok_and(|settings| settings["env"][variable].is_string()),
        AgentName::Codex => settings.parse::<toml::Table>().is_ok_and(|settings| {
            let provider = settings.get("model_provider");
            settings.contains_key("openai_base_url")
                || provider.is_some_and(|name| name.as_str() != Some("openai"))
        }),
        AgentName::Gemini => (settings.lines()).any(|line| {
            line.trim()
                .trim_start_matches("export ")
                .starts_with(variable)
        }),
        _ => false,
    }
}
