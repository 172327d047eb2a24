//! The files through which a branch can change what the accept check runs.

use crate::base::RepoPath;
use crate::diff::Change;

/// Files that build tools read implicitly. A `*` matches anything.
const ENTRY_POINTS: &[&str] = &[
    "*.cabal",
    "*.csproj",
    "*.mk",
    ".bazelrc",
    ".cargo/config",
    ".cargo/config.toml",
    ".justfile",
    ".npmrc",
    "BUILD",
    "BUILD.bazel",
    "CMakeLists.txt",
    "Cargo.toml",
    "GNUmakefile",
    "Gemfile",
    "Justfile",
    "Makefile",
    "Package.swift",
    "Rakefile",
    "Taskfile.y*ml",
    "build.gradle*",
    "build.rs",
    "build.zig",
    "bunfig.toml",
    "composer.json",
    "conftest.py",
    "deno.json*",
    "eslint.config.*",
    "go.mod",
    "go.work",
    "gradlew",
    "jest.config.*",
    "jsconfig.json",
    "justfile",
    "makefile",
    "meson.build",
    "mix.exs",
    "mvnw",
    "noxfile.py",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "pytest.ini",
    "rust-toolchain*",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "tsconfig*.json",
    "turbo.json",
    "vite.config.*",
    "vitest.config.*",
];

/// The changed files that one of `commands` names, or that are a usual entry point of a build.
pub fn check_inputs<'a>(
    commands: impl IntoIterator<Item = &'a str>,
    change: &Change,
) -> Vec<RepoPath> {
    let mut words = Vec::new();
    for command in commands {
        // A quoted word may contain spaces, and an unquoted one ends at any of the shell's
        // punctuation.
        words.extend(command.split(['"', '\'']));
        words.extend(command.split(|c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c)));
    }
    let words: Vec<&str> = words
        .into_iter()
        .map(relative)
        .filter(|word| !word.is_empty())
        .collect();
    let is_input = |path: &RepoPath| {
        let path = path.to_text();
        // The command may have changed directory first, so any suffix of the path counts.
        let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        tails.chain([&*path]).any(|tail| {
            words.contains(&tail) || ENTRY_POINTS.iter().any(|name| is_named(tail, name))
        })
    };
    let inputs = change
        .entries()
        .iter()
        .filter(|entry| entry.names().any(is_input));
    inputs.map(|entry| entry.path.clone()).collect()
}

/// `word` without the `./`, `../` or `$DIR/` that leads to the checkout.
fn relative(word: &str) -> &str {
    match word.split_once('/') {
        Some((first, rest)) if matches!(first, "" | "." | "..") || first.starts_with('$') => {
            relative(rest)
        }
        _ => word,
    }
}

fn is_named(tail: &str, name: &str) -> bool {
    match name.split_once('*') {
        Some((start, end)) => tail.starts_with(start) && tail.ends_with(end) && !tail.contains('/'),
        None => tail == name,
    }
}
