//! The variables that git starts with, without those that could point it somewhere else.

use std::collections::BTreeMap;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use super::confine::Commands;

/// What git sets for a hook or an alias, and what changes the meaning of paths, refs and diffs.
/// `GIT_CONFIG_COUNT` stays: git never sets it, and CI systems put `safe.directory` there.
const SCRUBBED: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Unsets git's location variables, so that any git which `command` runs finds its repository from
/// its working directory, even when lazy itself was started by a hook. It unsets the dashboard's
/// allocator settings too.
pub fn scrub(command: &mut Command) {
    crate::adapters::allocator::unset_for(command);
    for name in SCRUBBED {
        command.env_remove(name);
    }
}

/// This process's variables, or a fixed set in their place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Environment {
    pub fixed: Option<BTreeMap<String, String>>,
    /// The common directory, and the path through a symbolic link by which the user reaches it.
    pub alias: Option<(Utf8PathBuf, Utf8PathBuf)>,
    pub commands: Commands,
}

impl Environment {
    pub fn new(fixed: Option<BTreeMap<String, String>>) -> Self {
        Self {
            fixed,
            ..Self::default()
        }
    }

    /// A git directory, spelled with the user's symbolic-link path. Git matches
    /// `includeIf "gitdir:"` against both that path and the real one.
    pub fn spell(&self, git_dir: &Utf8Path) -> Utf8PathBuf {
        let aliased = self.alias.as_ref().and_then(|(real, alias)| {
            let below = git_dir.strip_prefix(real).ok()?;
            Some(alias.components().chain(below.components()).collect())
        });
        aliased.unwrap_or_else(|| git_dir.into())
    }

    /// The value of a variable, unless it is empty.
    pub fn get(&self, name: &str) -> Option<String> {
        let value = match &self.fixed {
            Some(fixed) => fixed.get(name).cloned(),
            None => std::env::var(name).ok(),
        };
        value.filter(|value| !value.is_empty())
    }

    /// `git`, with these variables scrubbed.
    pub fn git(&self) -> Command {
        let mut command = Command::new("git");
        if let Some(fixed) = &self.fixed {
            command.env_clear().envs(fixed);
        }
        scrub(&mut command);
        // With `./node_modules/.bin` on the PATH, a checkout could supply git or a filter.
        let path = self.get("PATH").unwrap_or_default();
        let absolute: Vec<_> = path.split(':').filter(|dir| dir.starts_with('/')).collect();
        if absolute.join(":") != path {
            command.env("PATH", absolute.join(":"));
        }
        command
    }
}
