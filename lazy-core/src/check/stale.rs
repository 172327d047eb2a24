//! Whether the files that a command generated from one tree are still valid for another.

use super::check_inputs;
use crate::base::RepoPath;
use crate::diff::Change;

/// Files that say what to install, besides lock files and those that [`check_inputs`] knows.
const MANIFESTS: &[&str] = &[
    ".tool-versions",
    "Pipfile",
    "Podfile",
    "bun.lockb",
    "environment.yml",
    "go.sum",
    "npm-shrinkwrap.json",
    "pnpm-workspace.yaml",
    "pubspec.yaml",
];

fn lists_dependencies(path: &RepoPath) -> bool {
    let path = path.to_text();
    let name = path.rsplit('/').next().unwrap_or_default();
    let locks = [".lock", "-lock.json", "-lock.yaml", ".lock.json"];
    MANIFESTS.contains(&name)
        || locks.iter().any(|end| name.ends_with(end))
        || (path.contains("requirements") && name.ends_with(".txt"))
}

/// Whether `setup` would install something else after `change`.
pub fn changes_dependencies(setup: &str, change: &Change) -> bool {
    let mut names = change.entries().iter().flat_map(|entry| entry.names());
    names.any(lists_dependencies) || !check_inputs([setup], change).is_empty()
}

/// Whether `change`, which has no renames, deletes a file. Build tools rebuild the output of an
/// edited source, but leave the output of a deleted one behind.
pub fn deletes_a_file(change: &Change) -> bool {
    change.entries().iter().any(|entry| entry.new.is_none())
}
