//! Each agent's oldest version that works with lazy.

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::time::Duration;
use std::{fmt, fs};

use camino::Utf8Path;
use lazy_core::Cancel;
use lazy_core::internal::adapter::{AgentName, Exit, PortError, PortResult, Stream};

use super::program;
use crate::adapters::process::Processes;

const PATIENCE: Duration = Duration::from_secs(30);
const MOST_BYTES: usize = 4096;

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u32, u32, u32);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// `None` if no limit is known.
pub(super) fn oldest(agent: AgentName) -> Option<Version> {
    match agent {
        // It added `--permission-prompts`.
        AgentName::Claude => Some(Version(2, 1, 259)),
        // It added `default_tools_approval_mode` for MCP servers, without which lazy's tools are refused.
        AgentName::Codex => Some(Version(0, 122, 0)),
        // It added `--skip-trust`.
        AgentName::Gemini => Some(Version(0, 39, 1)),
        _ => None,
    }
}

/// The version of the agent on `PATH`. One that is too old is an error. An agent that has no limit is
/// not asked, and one that does not say is taken to work.
pub fn check(agent: AgentName) -> PortResult<Option<Version>> {
    let Some(oldest) = oldest(agent) else {
        return Ok(None);
    };
    match ask(program(agent)) {
        Some(found) if found < oldest => {
            let message = format!(
                "`{agent}` is version {found}, and lazy needs {oldest} or newer. Update it, or choose \
                 another agent."
            );
            Err(PortError::new("agent-too-old", message))
        }
        found => Ok(found),
    }
}

/// Like [`check`], and an agent that is not on `PATH` is an error too. Some agents take seconds to
/// answer, so a program that has passed is noted in the folder `cache`, and is asked again only once
/// it has changed.
pub(super) fn require(agent: AgentName, cache: &Utf8Path) -> PortResult<()> {
    if agent.needs_command() {
        return Ok(());
    }
    let program = program(agent);
    let path = which::which(program).map_err(|_| {
        let message = format!(
            "The agent ({agent}) cannot run: `{program}` is not on PATH. Install it, or choose \
             another agent."
        );
        PortError::new("no-agent", message)
    })?;
    let (Ok(file), Some(oldest)) = (path.metadata(), oldest(agent)) else {
        return Ok(());
    };
    let stamp = format!(
        "{oldest} {} {}.{}",
        file.ino(),
        file.ctime(),
        file.ctime_nsec()
    );
    let note = cache.join(agent.as_str());
    if !fs::read_to_string(&note).is_ok_and(|noted| noted == stamp) && check(agent)?.is_some() {
        let _ = fs::create_dir_all(cache).and_then(|()| fs::write(note, stamp));
    }
    Ok(())
}

fn ask(program: &str) -> Option<Version> {
    let mut command = Command::new(program);
    command.arg("--version");
    let mut printed = Vec::new();
    let mut keep = |stream: Stream, bytes: &[u8]| {
        if stream == Stream::Stdout && printed.len() < MOST_BYTES {
            printed.extend_from_slice(bytes);
        }
    };
    let ran = Processes::new(None).run_command(command, PATIENCE, &mut keep, &Cancel::new());
    ran.ok().filter(|(exit, _)| *exit == Exit::Code(0))?;
    parse(&String::from_utf8_lossy(&printed))
}

/// The first version on the last line. A wrapper may print its own before that.
fn parse(printed: &str) -> Option<Version> {
    let mut words = printed
        .trim()
        .lines()
        .last()?
        .split(|c: char| c != '.' && !c.is_ascii_digit());
    let found = words.find_map(|word| {
        let mut numbers = word.split('.').map(|number| number.parse::<u32>().ok());
        Some(Version(
            numbers.next()??,
            numbers.next()??,
            numbers.next()??,
        ))
    });
    // A build from source has no version.
    found.filter(|found| *found != Version(0, 0, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_in_what_each_agent_prints() {
        for (printed, version) in [
            ("2.1.358 (Claude Code)\n", Some(Version(2, 1, 358))),
            (
                "Now using node v20.1.0\ncodex-cli 0.177.3\r\n",
                Some(Version(0, 177, 3)),
            ),
            ("0.73.0-nightly.20261230", Some(Version(0, 73, 0))),
            ("codex-cli 0.0.0", None),
            ("", None),
        ] {
            assert_eq!(parse(printed), version, "{printed}");
        }
    }
}
