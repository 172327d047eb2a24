//! Holds the core to its shape: few dependencies, and rules that stand without ports.
#![allow(
    clippy::disallowed_methods,
    clippy::unwrap_used,
    reason = "these tests read the sources"
)]

use std::fs;
use std::path::{Path, PathBuf};

/// None of these does I/O for the core. Think twice before adding one.
const DEPENDENCIES: [&str; 20] = [
    "blake3",
    "camino",
    "emojis",
    "encoding_rs",
    "imara-diff",
    "linkify",
    "memchr",
    "miniz_oxide",
    "postcard",
    "pulldown-cmark",
    "regex",
    "schemars",
    "serde",
    "serde_json",
    "strsim",
    "strum",
    "thiserror",
    "toml",
    "unicode-normalization",
    "unicode-segmentation",
];

/// Everything else under `src` is a rule.
const NOT_RULES: [&str; 3] = ["lib", "ports", "project"];

#[test]
fn the_dependencies_are_the_listed_ones() {
    let manifest: toml::Table = include_str!("../Cargo.toml").parse().unwrap();
    let dependencies = manifest["dependencies"].as_table().unwrap();
    let mut names: Vec<&String> = dependencies.keys().collect();
    names.sort();
    assert_eq!(names, DEPENDENCIES);
    for other_way_in in ["build-dependencies", "target"] {
        assert!(!manifest.contains_key(other_way_in), "{other_way_in}");
    }
}

#[test]
fn no_rule_imports_ports_or_project() {
    let is_rule = |path: &PathBuf| {
        !NOT_RULES
            .iter()
            .any(|name| path.file_stem().unwrap() == *name)
    };
    let files: Vec<PathBuf> = entries("src".as_ref())
        .filter(is_rule)
        .flat_map(sources)
        .collect();
    assert!(files.contains(&"src/config/mod.rs".into()));
    for file in files {
        let source = fs::read_to_string(&file).unwrap();
        assert_eq!(forbidden_path(&source), None, "in {}", file.display());
    }
}

#[test]
fn each_way_to_import_them_is_seen() {
    for source in [
        "use crate::ports::Git;",
        "use crate::{\n    diff::{Change, RepoPath},\n    project,\n};",
        "fn f(git: &dyn super::super::ports::Git) {}",
        "use crate::Project;",
        "use crate::internal::ports as p;",
        "use crate::*;",
    ] {
        assert!(forbidden_path(source).is_some(), "{source}");
    }
    let harmless =
        "/// See [`crate::Project`].\nuse crate::reports;\nfn f(project: crate::A, ports: u8) {}";
    assert_eq!(forbidden_path(harmless), None);
}

fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path())
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        return entries(&path).flat_map(sources).collect();
    }
    Vec::from_iter(
        path.extension()
            .is_some_and(|kind| kind == "rs")
            .then_some(path),
    )
}

/// The first path in `source`, outside comments, that leads to the ports or the use cases.
fn forbidden_path(source: &str) -> Option<String> {
    let lines = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join("\n");
    let starts = code
        .match_indices("crate::")
        .chain(code.match_indices("super::"));
    let mut paths = starts.map(|(at, _)| leading_path(&code[at..]));
    let is_forbidden = |name| matches!(name, "ports" | "project" | "Project" | "internal");
    let found =
        paths.find(|path| *path == "crate::*" || path.split(|c| !in_name(c)).any(is_forbidden));
    found.map(String::from)
}

/// The path that `code` starts with, its `{...}` groups included.
fn leading_path(code: &str) -> &str {
    let mut depth = 0;
    let end = code.find(|c| {
        match c {
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            _ => return depth == 0 && !in_name(c) && c != ':' && c != '*',
        }
        false
    });
    &code[..end.unwrap_or(code.len())]
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
