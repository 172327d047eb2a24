//! New dependencies and install scripts.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::Hit;
use crate::diff::{FileDiff, Side};
use crate::evidence::{DetailText, FindingKind};

/// The scripts that npm runs when a package is installed.
const INSTALL_SCRIPTS: [&str; 4] = ["preinstall", "install", "postinstall", "prepare"];

/// What a manifest makes a package manager fetch or run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Dependency(String),
    /// Its name and its command.
    Script(String, String),
}

pub(super) fn find(diff: &FileDiff<'_>) -> Vec<Hit> {
    let entry = diff.entry();
    let read: fn(&str) -> Vec<Item> = match entry.path.file_name() {
        b"build.rs" if entry.old.is_none() && !entry.path.to_text().contains("src/") => {
            let text = DetailText::InstallScript("build.rs".into());
            return vec![Hit::new(FindingKind::DependencyAdded, 1, text)];
        }
        b"Cargo.toml" => cargo,
        b"package.json" => npm,
        b"pyproject.toml" => pyproject,
        b"setup.py" => setup_py,
        b"go.mod" => go,
        b"pom.xml" => maven,
        b"build.gradle" | b"build.gradle.kts" => gradle,
        name if name == b"Gemfile" || name.ends_with(b".gemspec") => gems,
        name if name.ends_with(b".txt") || name.ends_with(b".in") => {
            if !entry.path.to_text().contains("requirements") {
                return Vec::new();
            }
            requirements
        }
        _ => return Vec::new(),
    };
    if diff.edited_lines(Side::New).next().is_none() || changes_only_versions(diff) {
        return Vec::new();
    }
    let items = |side| BTreeSet::from_iter(read(&String::from_utf8_lossy(diff.text(side))));
    let (old, new) = (items(Side::Old), items(Side::New));
    // The first changed line that has each word.
    let mut lines = HashMap::new();
    for (number, line) in diff.edited_lines(Side::New) {
        for word in words(str::from_utf8(line).unwrap_or_default()) {
            lines.entry(normal(word)).or_insert(number);
        }
    }
    let hit = |item: &Item| {
        let (name, text) = match item {
            Item::Dependency(name) => (name, DetailText::Verbatim(name.clone())),
            Item::Script(name, command) => (
                name,
                DetailText::InstallScript(format!("{name}: {command}")),
            ),
        };
        let line = words(name).last().and_then(|word| lines.get(&normal(word)));
        let first = diff
            .edited_lines(Side::New)
            .next()
            .map_or(1, |(number, _)| number);
        Hit::new(
            FindingKind::DependencyAdded,
            line.copied().unwrap_or(first),
            text,
        )
    };
    new.difference(&old).map(hit).collect()
}

/// Whether each edit of a Cargo manifest changes only strings such as `"1.2.3"`, as a release does in
/// every crate of a workspace.
fn changes_only_versions(diff: &FileDiff<'_>) -> bool {
    let is_version = |part: &[u8]| {
        part.contains(&b'.') && part.iter().all(|it| it.is_ascii_digit() || *it == b'.')
    };
    let is_same = |(old, new)| {
        let [old, new] = [(Side::Old, old), (Side::New, new)].map(|(side, lines)| {
            let parts = diff.text(side)[diff.bytes_of(side, lines)].split(|&it| it == b'"');
            parts.map(|part| (!is_version(part)).then_some(part))
        });
        old.eq(new)
    };
    diff.entry().path.file_name() == b"Cargo.toml"
        && (diff.edited(Side::Old).zip(diff.edited(Side::New))).all(is_same)
}

fn in_name(character: char) -> bool {
    character.is_alphanumeric() || "-_./@".contains(character)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !in_name(it))
        .filter(|word| !word.is_empty())
}

fn normal(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

fn dependency(name: &str) -> Item {
    Item::Dependency(name.into())
}

/// Each value whose key passes `is_wanted`, at any depth of a TOML file.
fn toml_values(text: &str, is_wanted: fn(&str) -> bool) -> Vec<toml::Value> {
    let (mut tables, mut found) = (Vec::from_iter(text.parse::<toml::Table>()), Vec::new());
    while let Some(table) = tables.pop() {
        for (key, value) in table {
            match value {
                value if is_wanted(&key) => found.push(value),
                toml::Value::Table(inner) => tables.push(inner),
                _ => {}
            }
        }
    }
    found
}

fn cargo(text: &str) -> Vec<Item> {
    let tables = toml_values(text, |key| key.ends_with("dependencies"));
    let entries = tables.iter().filter_map(toml::Value::as_table).flatten();
    // The workspace's own manifest names what a member takes from it.
    let fetched =
        entries.filter(|(_, it)| it.get("workspace").is_none() && it.get("path").is_none());
    let name = |(name, it): (&String, &toml::Value)| {
        dependency(
            it.get("package")
                .and_then(toml::Value::as_str)
                .unwrap_or(name),
        )
    };
    fetched.map(name).collect()
}

fn npm(text: &str) -> Vec<Item> {
    let manifest: Value = serde_json::from_str(text).unwrap_or_default();
    let tables = [
        "dependencies",
        "devDependencies",
        "optionalDependencies",
        "peerDependencies",
    ];
    let entries = tables
        .iter()
        .filter_map(|key| manifest[key].as_object())
        .flatten();
    let dependencies =
        entries.filter_map(|(name, version)| match version.as_str()?.split_once(':') {
            Some(("workspace" | "file" | "link", _)) => None,
            // An alias fetches another package than its key names.
            Some(("npm", other)) => Some(dependency(
                other
                    .rsplit_once('@')
                    .map(|it| it.0)
                    .filter(|it| !it.is_empty())
                    .unwrap_or(other),
            )),
            _ => Some(dependency(name)),
        });
    let script = |&name: &&str| {
        Some(Item::Script(
            name.into(),
            manifest["scripts"][name].as_str()?.into(),
        ))
    };
    dependencies
        .chain(INSTALL_SCRIPTS.iter().filter_map(script))
        .collect()
}

/// The package that a line such as `Requests[socks]>=2` asks for.
fn requirement(line: &str) -> Option<Item> {
    let line = line.trim().trim_start_matches("-e ");
    let name = match line.contains("://") && !line.contains(" @ ") {
        true => line.split_whitespace().next()?,
        false => line.split(|it| !in_name(it) || it == '@').next()?,
    };
    name.starts_with(char::is_alphanumeric)
        .then(|| dependency(&normal(name)))
}

fn requirements(text: &str) -> Vec<Item> {
    text.lines().filter_map(requirement).collect()
}

fn pyproject(text: &str) -> Vec<Item> {
    let is_list = |key: &str| {
        key.ends_with("dependencies") || matches!(key, "dependency-groups" | "requires")
    };
    let mut items = Vec::new();
    let mut add_list =
        |list: &[toml::Value]| items.extend(list.iter().filter_map(|it| requirement(it.as_str()?)));
    let mut keys = Vec::new();
    for value in toml_values(text, is_list) {
        match value {
            toml::Value::Array(list) => add_list(&list),
            toml::Value::Table(table) => {
                for (key, value) in table {
                    match value {
                        // A named group of dependencies.
                        toml::Value::Array(list) => add_list(&list),
                        _ if key == "python" => {}
                        _ => keys.push(dependency(&normal(&key))),
                    }
                }
            }
            _ => {}
        }
    }
    items.extend(keys);
    items
}

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split(['"', '\'']).skip(1).step_by(2)
}

fn setup_py(text: &str) -> Vec<Item> {
    let lists = text
        .split("_requires")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('[')?.1.split_once(']')?.0));
    lists.flat_map(quoted).filter_map(requirement).collect()
}

fn go(text: &str) -> Vec<Item> {
    let module = |line: &str| {
        let mut words = line
            .trim()
            .trim_start_matches("require ")
            .split_whitespace();
        let (path, version) = (words.next()?, words.next()?);
        (path.contains('.') && version.starts_with('v')).then(|| dependency(path))
    };
    text.lines().filter_map(module).collect()
}

fn maven(text: &str) -> Vec<Item> {
    let element = |text: &str, name: &str| {
        let content = text.split_once(&format!("<{name}>"))?.1;
        Some(content.split_once('<')?.0.trim().to_owned())
    };
    let blocks = ["<dependency>", "<plugin>"]
        .into_iter()
        .flat_map(|tag| text.split(tag).skip(1));
    blocks
        .filter_map(|block| Some(Item::Dependency(element(block, "artifactId")?)))
        .collect()
}

fn gradle(text: &str) -> Vec<Item> {
    let coordinates = |line: &str| {
        let kind = words(line).next()?.to_ascii_lowercase();
        let is_dependency = ["implementation", "api", "only", "classpath", "processor"]
            .iter()
            .any(|end| kind.ends_with(end));
        let mut parts = quoted(line).next().filter(|_| is_dependency)?.split(':');
        let (group, name) = (parts.next().filter(|it| !it.is_empty())?, parts.next()?);
        Some(Item::Dependency(format!("{group}:{name}")))
    };
    text.lines().filter_map(coordinates).collect()
}

fn gems(text: &str) -> Vec<Item> {
    let declares = |line: &&str| {
        !line.trim_start().starts_with('#')
            && words(line)
                .next()
                .is_some_and(|word| word == "gem" || word.ends_with("_dependency"))
    };
    (text
        .lines()
        .filter(declares)
        .filter_map(|line| quoted(line).next().map(dependency)))
    .collect()
}
