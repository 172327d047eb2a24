//! Which changes need a person's approval.

use crate::base::RepoPath;
use crate::config::Config;
use crate::diff::Entry;

/// The file that holds the gates, and so is always protected.
pub const CONFIG_FILE: &str = "lazy.toml";

/// How a changed file stands to the protected patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// No pattern matches it.
    None,
    /// It is new under a pattern. That is free, and is pointed out.
    New,
    /// Its change needs approval.
    Needed,
}

impl Protection {
    pub fn of(entry: &Entry, config: &Config) -> Self {
        let before = entry.old_path.as_ref().unwrap_or(&entry.path);
        if entry.old.is_some() && config.protects(before) {
            Self::Needed
        } else if !config.protects(&entry.path) {
            Self::None
        } else if config.protect_new() || is_config(&entry.path) {
            Self::Needed
        } else {
            Self::New
        }
    }
}

impl Config {
    /// Whether a person must approve an edit, a rename or the deletion of the file at `path`.
    pub fn protects(&self, path: &RepoPath) -> bool {
        is_config(path) || self.protected().iter().any(|pattern| pattern.matches(path))
    }
}

/// Case is ignored, since some file systems would serve `Lazy.toml` in its place.
fn is_config(path: &RepoPath) -> bool {
    path.as_bytes().eq_ignore_ascii_case(CONFIG_FILE.as_bytes())
}
