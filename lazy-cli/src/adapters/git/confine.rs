//! Keeps the commands in the user's git config from running a contained agent's files on the host.
//!
//! Git starts a filter in the checkout that it reads or writes, so `./scripts/clean` or
//! `python -m tool` would be the task's. In a repository where a container has run, such commands
//! start in the main checkout instead.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::PortResult;
use lazy_core::internal::adapter::text::shell_quote;

use super::Repository;

const COMMANDS: &str = "^(filter\\..*\\.(clean|smudge|process)|hook\\..*\\.command\
                        |core\\.sshcommand|credential\\.(.*\\.)?helper)$";

/// These filters read the checkout's files by their relative paths, and run none of them.
const IN_PLACE: [&str; 2] = ["git-lfs", "git-annex"];

/// One lazy command reads the config once, and a long-running server still sees edits.
const REREAD_AFTER: Duration = Duration::from_secs(1);

/// Keys of git's config with their values, in the order in which git reads them.
pub type Entries = Vec<(String, String)>;

/// The commands in the user's config, as they were last read.
#[derive(Clone, Debug, Default)]
pub struct Commands(Arc<Mutex<Option<(Instant, Entries)>>>);

impl Repository {
    /// The directory in which containers are recorded. It exists once one has run.
    pub fn container_records(&self) -> Utf8PathBuf {
        self.state_dir().join("containers")
    }

    /// The settings that a git in `checkout` needs on top of the user's.
    pub(super) fn confinement(&self, checkout: &Utf8Path) -> PortResult<Entries> {
        if !self.container_records().exists() {
            return Ok(Vec::new());
        }
        let commands = self.commands()?;
        if commands.is_empty() {
            return Ok(commands);
        }
        let home = self.user_checkout()?;
        Ok(match home == checkout {
            true => Vec::new(),
            false => confine(&commands, &home, checkout),
        })
    }

    /// The checkout whose files are the user's.
    pub(super) fn user_checkout(&self) -> PortResult<Utf8PathBuf> {
        Ok(self.primary_checkout()?.root)
    }

    /// The entries whose keys match `pattern`. A key with no value is `true`.
    pub(super) fn config_entries(&self, pattern: &str) -> PortResult<Entries> {
        let call = self.git("config -z --get-regexp").with_hooks();
        let output = call.arg(pattern).optional()?.unwrap_or_default();
        let entry = |entry: &str| {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            (key.into(), value.into())
        };
        let output = String::from_utf8_lossy(&output);
        Ok(output.split_terminator('\0').map(entry).collect())
    }

    fn commands(&self) -> PortResult<Entries> {
        let known = self.environment.commands.0.lock();
        let mut known = known.unwrap_or_else(PoisonError::into_inner);
        known.take_if(|(read, _)| read.elapsed() > REREAD_AFTER);
        if let Some((_, entries)) = &*known {
            return Ok(entries.clone());
        }
        let entries = self.config_entries(COMMANDS)?;
        *known = Some((Instant::now(), entries.clone()));
        Ok(entries)
    }
}

fn confine(commands: &Entries, home: &Utf8Path, checkout: &Utf8Path) -> Entries {
    let home = shell_quote(home.as_str());
    let go_home = format!("cd {home} || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; ");
    // Credential helpers accumulate, and an empty one resets the list.
    let mut settings = vec![("credential.helper".to_owned(), String::new())];
    for (key, command) in commands {
        let (prefix, name) = key.rsplit_once('.').unwrap_or_default();
        let value = match name {
            // Git 2.54 turns a hook off only by its name.
            "command" => {
                settings.push((format!("{prefix}.enabled"), "false".into()));
                continue;
            }
            "helper" => match command.strip_prefix('!') {
                Some(script) => format!("!{go_home}{script}"),
                None => command.clone(),
            },
            _ if command.is_empty() || runs_in_place(command) => command.clone(),
            "clean" | "smudge" => go_home.replace('%', "%%") + &with_full_path(command, checkout),
            _ => format!("{go_home}{command}"),
        };
        settings.push((key.clone(), value));
    }
    settings
}

fn runs_in_place(command: &str) -> bool {
    let command = command.replacen("git ", "git-", 1);
    let program = command.split(' ').next().unwrap_or_default();
    let program = Utf8Path::new(program.trim_matches(['"', '\'']));
    let is_it = |name: &&str| program == *name || program.is_absolute() && program.ends_with(name);
    IN_PLACE.iter().any(is_it)
}

/// A filter that opens `%f` must get the checkout's file, and not the main checkout's.
fn with_full_path(command: &str, checkout: &Utf8Path) -> String {
    let full = format!("{}/%f", shell_quote(checkout.as_str()).replace('%', "%%"));
    let parts = command.split("%%").map(|part| part.replace("%f", &full));
    parts.collect::<Vec<_>>().join("%%")
}
