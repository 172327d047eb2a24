//! The untracked files that stay in a worktree while the check runs, whoever created them.

use crate::base::RepoPath;

/// Installed dependencies and caches, wherever they are.
const DEPENDENCIES: &[&str] = &[
    ".build",
    ".bundle",
    ".cache",
    ".dart_tool",
    ".direnv",
    ".eggs",
    ".eslintcache",
    ".gradle",
    ".hypothesis",
    ".mypy_cache",
    ".nox",
    ".nx",
    ".parcel-cache",
    ".pixi",
    ".pnp.cjs",
    ".pnp.loader.mjs",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".stack-work",
    ".terraform",
    ".tox",
    ".turbo",
    ".venv",
    ".yarn",
    ".zig-cache",
    "Pods",
    "__pycache__",
    "__pypackages__",
    "bower_components",
    "dist-newstyle",
    "elm-stuff",
    "node_modules",
    "venv",
];

/// The state of editors, agents and other version control systems, which may be in use.
const TOOLS: &[&str] = &[
    ".DS_Store",
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".hg",
    ".husky",
    ".idea",
    ".jj",
    ".sl",
    ".vscode",
    ".zed",
];

/// A folder that contains one of these files is a cache, a virtual environment or a build tool's
/// output.
const MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"];

/// Names that source folders may have too. They count only at the root, or beside one of these
/// manifests.
const BESIDE: &[(&str, &[&str])] = &[
    ("target", &["Cargo.toml", "pom.xml", "build.sbt"]),
    ("vendor", &["composer.json", "go.mod", "Gemfile"]),
    ("vendor/bundle", &["Gemfile"]),
    ("deps", &["mix.exs", "rebar.config"]),
    ("_build", &["mix.exs", "rebar.config", "dune-project"]),
];

/// Whether the untracked file or folder at `path` is a dependency, a cache or a tool's state.
/// `exists` says whether the worktree has a path.
pub fn is_dependency_or_tool(path: &RepoPath, exists: impl Fn(&RepoPath) -> bool) -> bool {
    let text = path.to_text();
    let exists = |path: String| exists(&RepoPath::from_text(&path));
    let is_known = |name: &str| {
        DEPENDENCIES.contains(&name) || TOOLS.contains(&name) || name.ends_with(".egg-info")
    };
    let has_manifest = |&(name, manifests): &(&str, &[&str])| match text.strip_suffix(name) {
        Some("") => true,
        Some(dir) if dir.ends_with('/') => {
            manifests.iter().any(|file| exists(format!("{dir}{file}")))
        }
        _ => false,
    };
    text.split('/').any(is_known)
        || BESIDE.iter().any(has_manifest)
        || MARKERS.iter().any(|file| exists(format!("{text}/{file}")))
}

/// Of those, the names of what a package manager installs. A check cannot make them again, as it can
/// a cache.
const INSTALLED: &[&str] = &[
    ".bundle",
    ".dart_tool",
    ".eggs",
    ".pixi",
    ".pnp.cjs",
    ".pnp.loader.mjs",
    ".yarn",
    "Pods",
    "__pypackages__",
    "bower_components",
    "deps",
    "node_modules",
    "vendor",
];

/// Whether the untracked file or folder at `path` holds installed dependencies.
pub fn is_installed(path: &RepoPath, exists: impl Fn(&RepoPath) -> bool) -> bool {
    let text = path.to_text();
    let is_known = |name: &str| INSTALLED.contains(&name) || name.ends_with(".egg-info");
    let has = |file: &str| exists(&RepoPath::from_text(&format!("{text}/{file}")));
    (text.split('/').any(is_known) || has("pyvenv.cfg") || has("conda-meta"))
        && is_dependency_or_tool(path, &exists)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_folders_are_not_taken_for_dependencies() {
        let files = ["api/Cargo.toml", "env/pyvenv.cfg", "out/CACHEDIR.TAG"];
        let stays = |path: &str| {
            is_dependency_or_tool(&path.into(), |file| files.contains(&&*file.to_text()))
        };
        for path in [
            "web/node_modules",
            "target",
            "api/target",
            "env",
            "out",
            "src/a.egg-info",
            ".yarn/cache",
        ] {
            assert!(stays(path), "{path}");
        }
        for path in [
            "lib",
            "dist",
            ".env",
            "src/target",
            "api/mytarget",
            "src/vendor",
        ] {
            assert!(!stays(path), "{path}");
        }
    }
}
