//! Holds the workspace to the layers of `docs/architecture.md`.
#![allow(
    clippy::disallowed_methods,
    clippy::unwrap_used,
    reason = "these tests read the sources"
)]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;

/// None of these does I/O for the core. Think twice before adding one.
const DEPENDENCIES: [&str; 23] = [
    "blake3",
    "bytemuck",
    "bytes",
    "camino",
    "encoding_rs",
    "imara-diff",
    "linkify",
    "memchr",
    "miniz_oxide",
    "postcard",
    "pulldown-cmark",
    "quick-xml",
    "regex",
    "schemars",
    "serde",
    "serde_json",
    "smallvec",
    "strsim",
    "strum",
    "thiserror",
    "toml",
    "unicode-normalization",
    "unicode-segmentation",
];

/// The core's modules. Each may import only those before it.
const LAYERS: [&str; 20] = [
    "base",
    "diff",
    "config",
    "walkthrough",
    "report",
    "check",
    "task",
    "team",
    "evidence",
    "accept",
    "wording",
    "view",
    "agent",
    "ports",
    "services",
    "usecases",
    "project",
    "testing",
    "internal",
    "lib",
];

const FRONTENDS: [&str; 3] = ["lazy-cli/src", "lazy-mcp/src", "lazy-web/src"];

#[test]
fn the_dependencies_are_the_listed_ones() {
    let manifest: toml::Table = include_str!("../Cargo.toml").parse().unwrap();
    let names = |table: &str| {
        let mut names = Vec::from_iter(manifest[table].as_table().unwrap().keys());
        names.sort();
        names
    };
    assert_eq!(names("dependencies"), DEPENDENCIES);
    assert_eq!(names("build-dependencies"), ["emojis"]);
    assert!(!manifest.contains_key("target"));
}

#[test]
fn every_module_is_a_layer_and_imports_only_earlier_ones() {
    let files = sources("lazy-core/src");
    let found = BTreeSet::from_iter(files.iter().map(Source::layer));
    assert_eq!(found, LAYERS.into());
    let rank = |layer: &str| LAYERS.iter().position(|known| *known == layer);
    for file in &files {
        for layer in file.imports() {
            let is_earlier = rank(&layer).is_some() && rank(&layer) <= rank(file.layer());
            assert!(is_earlier, "{} imports {layer}", file.path);
        }
    }
}

#[test]
fn each_way_to_import_a_layer_is_seen() {
    let imports = |path: &str, code| {
        Vec::from_iter(Source::new(format!("lazy-core/src/{path}"), code).imports())
    };
    for (path, code, layer) in [
        ("diff/a.rs", "use crate::ports::Git;", "ports"),
        (
            "diff/a.rs",
            "use crate::{\n    ports::{Git, Host},\n};",
            "ports",
        ),
        (
            "diff/a.rs",
            "fn f(git: &dyn super::super::ports::Git) {}",
            "ports",
        ),
        ("diff/mod.rs", "use super::ports as p;", "ports"),
        ("diff/a.rs", "use crate::Project;", "project"),
        ("diff/a.rs", "use crate::*;", "*"),
    ] {
        assert_eq!(imports(path, code), [layer], "{code}");
    }
    let harmless = "/// See [`crate::Project`].\nuse super::ports;\nfn f(project: u8) {}";
    assert_eq!(imports("diff/a.rs", harmless), [""; 0]);
}

#[test]
fn only_project_rs_holds_all_ports_and_implements_project() {
    assert_eq!(
        matching(&["lazy-core/src"], r"impl Project\b"),
        ["lazy-core/src/project.rs"]
    );
    let naming_ports = matching(&["lazy-core/src"], r"\bPorts\b");
    assert_eq!(
        naming_ports,
        ["lazy-core/src/internal.rs", "lazy-core/src/project.rs"]
    );
}

#[test]
fn no_service_is_reached_through_another() {
    let project = fs::read_to_string("src/project.rs").unwrap();
    let names = |pattern| {
        let found = Regex::new(pattern).unwrap();
        let names = found.captures_iter(&project).map(|it| it[1].to_owned());
        Vec::from_iter(names).join("|")
    };
    let (wired, ports) = (names(r"let (\w+) =\s+wire!"), names(r"pub (\w+): Arc<dyn"));
    assert!(wired.contains("lander") && ports.contains("store"));
    let through = Regex::new(&format!(r"\.({wired})\s*\.({wired}|{ports})\s*\.\w+\(")).unwrap();
    for file in ["lazy-core/src/services", "lazy-core/src/usecases"]
        .into_iter()
        .flat_map(sources)
    {
        for found in through.captures_iter(&file.code) {
            // A helper may hold the service or the group that its own folder is named after.
            let is_own = file
                .path
                .contains(&format!("/{}", found[1].trim_end_matches('s')));
            assert!(is_own, "{} has {}", file.path, &found[0]);
        }
    }
}

#[test]
fn the_boundary_to_the_other_crates_is_two_explicit_lists() {
    forbid(
        &["lazy-core/src/lib.rs", "lazy-core/src/internal.rs"],
        r"\*",
    );
    let mut importers = matching(&FRONTENDS, r"internal::(\{[^;]*)?adapter\b");
    importers.retain(|path| !path.starts_with("lazy-cli/src/adapters/"));
    assert_eq!(importers, ["lazy-cli/src/open.rs"]);
}

#[test]
fn rules_return_data_and_callers_match_on_it() {
    forbid(
        &["lazy-core/src/accept", "lazy-core/src/evidence"],
        r"base::(\{[^;]*)?\btext\b|\btext::",
    );
    let callers = [
        &FRONTENDS[..],
        &["lazy-core/src/services", "lazy-core/src/usecases"],
    ]
    .concat();
    forbid(
        &callers,
        r"match \w*blocker\.code\(\) \{|blocker\.code\(\)\s*([=!]=|\.(starts_with|contains))|matches!\(\s*blocker\.code",
    );
    forbid(&callers, r"\.message\(\)\s*\.r?split");
}

#[test]
fn output_is_typed_and_facts_are_gathered_in_full() {
    forbid(
        &[
            "lazy-core/src/view",
            "lazy-cli/src/commands",
            "lazy-mcp/src/tools",
        ],
        r"\bjson!",
    );
    forbid(
        &["lazy-core/src/services", "lazy-core/src/usecases"],
        r"\b(Accept)?Facts::new",
    );
}

#[test]
fn types_have_plain_names() {
    let names = "Trial|Ground|Prospect|Judged|Trouble|WayOut|Dirt|Workplace|Astray|Scrutiny|Story|\
                 Telling|Passage|Glance|Pulse|Underway|Vacancy|Shot|Pass|Dialect|Hearing|Heard|\
                 Cell|Switchboard|Footprint|Exposure|Site";
    let defined = |names| format!(r"\b(struct|enum|trait|type) ({names})\b");
    forbid(&["lazy-core/src", "lazy-cli/src/adapters"], &defined(names));
    forbid(&["lazy-core/src/task"], &defined("Span"));
}

/// A file's code, without its comments and its tests.
struct Source {
    /// From the workspace's root.
    path: String,
    code: String,
}

impl Source {
    fn new(path: String, text: &str) -> Self {
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        let code = Vec::from_iter(lines).join("\n");
        Self { path, code }
    }

    fn layer(&self) -> &str {
        self.path.split(['/', '.']).nth(2).unwrap()
    }

    /// The layers that a file of the core names. An item of the crate's root counts as its layer.
    fn imports(&self) -> BTreeSet<String> {
        let depth =
            self.path.matches('/').count() - 1 - usize::from(self.path.ends_with("/mod.rs"));
        let root = Regex::new(&format!(r"(^|[^:\w$])(crate::|(super::){{{depth}}})")).unwrap();
        let paths = root.find_iter(&self.code).map(|it| &self.code[it.end()..]);
        paths.flat_map(first_segments).map(layer_of).collect()
    }
}

/// `a` of `a::b`, and `a` and `c` of `{a::b, c}`.
fn first_segments(path: &str) -> Vec<&str> {
    let in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '*';
    let (mut depth, mut starts) = (0, Vec::new());
    for (at, c) in path.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        if depth == 0 {
            starts.extend((at == 0).then_some(0));
            break;
        }
        starts.extend((depth == 1 && "{,".contains(c)).then_some(at + 1));
    }
    let names = starts
        .into_iter()
        .filter_map(|at| path[at..].trim_start().split(|c| !in_name(c)).next());
    names.filter(|name| !name.is_empty()).collect()
}

fn layer_of(name: &str) -> String {
    if LAYERS.contains(&name) {
        return name.into();
    }
    let export = Regex::new(&format!(r"pub use (\w+)::[^;]*\b{}\b", regex::escape(name))).unwrap();
    let found = export.captures(include_str!("../src/lib.rs"));
    found.map_or(name.into(), |it| it[1].into())
}

/// The files at or below `path`, but for those that hold only tests.
fn sources(path: &str) -> Vec<Source> {
    let on_disk = Path::new("..").join(path);
    if path.ends_with("/tests") || path.ends_with("/tests.rs") {
        Vec::new()
    } else if on_disk.is_dir() {
        let names = fs::read_dir(on_disk)
            .unwrap()
            .map(|it| it.unwrap().file_name());
        let mut files =
            Vec::from_iter(names.flat_map(|name| sources(&format!("{path}/{}", name.display()))));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    } else {
        assert!(on_disk.exists(), "{path}");
        let read = || Source::new(path.into(), &fs::read_to_string(on_disk).unwrap());
        Vec::from_iter(path.ends_with(".rs").then(read))
    }
}

fn matching(paths: &[&str], pattern: &str) -> Vec<String> {
    let (files, pattern) = (
        paths.iter().flat_map(|path| sources(path)),
        Regex::new(pattern).unwrap(),
    );
    let found = files.filter(|file| pattern.is_match(&file.code));
    found.map(|file| file.path).collect()
}

#[track_caller]
fn forbid(paths: &[&str], pattern: &str) {
    assert_eq!(matching(paths, pattern), [""; 0], "these have {pattern}");
}
