//! Whether lazy may run an agent's code before a person has read it.

use crate::config::{AgentName, Config};

/// Why the check has rights that `agent` lacks, if it has. The check runs the agent's code, so
/// running it unasked would hand the agent those rights.
pub fn check_exceeds_agent(config: &Config, agent: AgentName) -> Option<&'static str> {
    match (config.accept_check_runner(), config.runner()) {
        (Some(_), _) => None,
        (None, Some(_)) => Some("the check runs on the host, and the agent in a container"),
        (None, None) => {
            (agent == AgentName::Codex).then_some("the check runs outside Codex's sandbox")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_runs_unasked_only_with_the_agents_own_rights() {
        let runs = |toml: &str, agent| {
            check_exceeds_agent(&Config::parse(toml.as_bytes()).unwrap(), agent).is_none()
        };
        let contained = "runner = { type = 'podman', image = 'dev' }\n";
        let host_check = format!("{contained}automation.accept_check_runner = 'host'");
        assert!(runs("", AgentName::Claude) && runs(contained, AgentName::Codex));
        assert!(!runs("", AgentName::Codex) && !runs(&host_check, AgentName::Claude));
    }
}
