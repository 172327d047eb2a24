//! Which changes need a person's approval.

use crate::base::RepoPath;
use crate::config::Config;
use crate::diff::Entry;

/// The config file. It sets the gates, so it is always protected.
pub const CONFIG_FILE: &str = "lazy.toml";

/// Whether a changed file needs approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// No protected pattern matches the file.
    None,
    /// The file is new and matches a pattern. It needs no approval, and is listed as a finding.
    New,
    /// The change needs approval.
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

/// Case is ignored, because a case-insensitive file system opens `Lazy.toml` as `lazy.toml`.
fn is_config(path: &RepoPath) -> bool {
    path.as_bytes().eq_ignore_ascii_case(CONFIG_FILE.as_bytes())
}
