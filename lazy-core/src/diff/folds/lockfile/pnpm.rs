//! `pnpm-lock.yaml`, versions 6 and 9.

use std::collections::HashMap;

use super::indented::Nesting;
use super::model::{Detail, Lockfile, Package, REST, Role, Wanted, split_at_sign, unquoted};

const DEPENDENCIES: &[&str] = &[
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
];

/// `requiresBuild` and `hasBin` are left out, so that they are shown: by them a package runs code
/// when it is installed, or in the place of a command.
const FIELDS: &[&str] = &[
    "bundledDependencies",
    "cpu",
    "deprecated",
    "dev",
    "engines",
    "libc",
    "optional",
    "os",
    "peerDependenciesMeta",
];

pub(super) fn read<'a>(lines: &[&'a str], detail: Detail) -> Lockfile<'a> {
    let (mut file, mut nesting) = (Lockfile::new(detail), Nesting::default());
    // A package has an entry in `packages`, and one in `snapshots` for each set of peers.
    let mut known: HashMap<Wanted<'a>, (usize, usize)> = HashMap::new();
    let (mut owner, mut entry) = (REST, 0);
    for (index, &line) in lines.iter().enumerate() {
        if line.is_empty() {
            file.add(owner, index, |_| String::new(), line, Role::Layout);
            continue;
        }
        let (value, path) = (nesting.read(line), nesting.path());
        if path.len() <= 2 {
            owner = REST;
        }
        let role = match (&path[..], value) {
            (_, None) => Role::Unknown,
            (["packages" | "snapshots", id], Some("" | "{}")) => {
                match split_at_sign(id.strip_prefix('/').unwrap_or(id)) {
                    Some((name, version)) => {
                        let wanted = with_peers(name, version);
                        let (package, entries) = known.entry(wanted[0]).or_insert_with(|| {
                            let mut package = Package::named(name);
                            package.set_version(wanted[0].1);
                            (file.start(package), 0)
                        });
                        *entries += 1;
                        (owner, entry) = (*package, *entries);
                        Role::Needs {
                            key: String::new(),
                            wanted,
                        }
                    }
                    None => Role::Unknown,
                }
            }
            (_, Some(value)) if owner != REST => {
                field(&mut file.packages[owner], &path[2..], value)
            }
            (["importers", _, keys @ ..], Some(value)) => importer(keys, value),
            (["importers" | "packages" | "snapshots"], Some("")) => Role::Layout,
            (["lockfileVersion"] | ["settings", ..], _) => Role::Field,
            (["catalogs"] | ["catalogs", _], Some("")) => Role::Field,
            (["catalogs", _, keys @ ..], Some(value)) => direct_dependency(keys, value),
            // Version 6 has a single project's dependencies at the top.
            (keys, Some(value)) => importer(keys, value),
        };
        let above = &path[..path.len() - 1];
        let section = |_: &Package<'_>| match owner {
            REST => above.join("\n"),
            _ => format!("{entry}\n{}", above.get(2..).unwrap_or_default().join("\n")),
        };
        file.add(owner, index, section, line, role);
    }
    file
}

/// The package, and then its peers, from a version such as `1.0.0(react@19.0.0)`.
fn with_peers<'a>(name: &'a str, version: &'a str) -> Vec<Wanted<'a>> {
    let mut parts = version.split(['(', ')']);
    let first = (name, parts.next().unwrap_or_default());
    let peers = parts.filter(|peer| !peer.is_empty());
    let peers = peers.map(|peer| split_at_sign(peer).unwrap_or((peer, "")));
    [first].into_iter().chain(peers).collect()
}

fn needs<'a>(key: &str, name: &'a str, value: &'a str) -> Role<'a> {
    let wanted = with_peers(name, unquoted(value));
    let is_plain = matches!(Role::needs(name, wanted[0].1), Role::Needs { .. });
    Role::Needs {
        key: key.into(),
        wanted,
    }
    .when(is_plain && !value.starts_with(['{', '[']))
}

fn field<'a>(package: &mut Package<'a>, keys: &[&'a str], value: &'a str) -> Role<'a> {
    match keys {
        [list] if DEPENDENCIES.contains(list) => Role::Layout.when(value.is_empty()),
        [list, name] if DEPENDENCIES.contains(list) => needs(name, name, value),
        ["transitivePeerDependencies"] => Role::Layout.when(value.is_empty()),
        ["transitivePeerDependencies", "-"] => Role::needs(unquoted(value), ""),
        [field, ..] if FIELDS.contains(field) => Role::Field,
        ["resolution"] => {
            let checksum = value
                .strip_prefix("{integrity: ")
                .and_then(|it| it.strip_suffix('}'));
            match checksum.filter(|checksum| !checksum.contains([',', ' '])) {
                Some(checksum) => package.add_checksum(checksum),
                None => package.add_source(value),
            }
        }
        _ => Role::Unknown,
    }
}

/// A line in the entry of one of the workspace's projects.
fn importer<'a>(keys: &[&'a str], value: &'a str) -> Role<'a> {
    match keys {
        [] => Role::Field.when(matches!(value, "" | "{}")),
        [list] if DEPENDENCIES.contains(list) => Role::Layout.when(value.is_empty()),
        [list, keys @ ..] if DEPENDENCIES.contains(list) => direct_dependency(keys, value),
        _ => Role::Unknown,
    }
}

fn direct_dependency<'a>(keys: &[&'a str], value: &'a str) -> Role<'a> {
    match keys {
        [name] if value.is_empty() => Role::needs(name, ""),
        [name, key @ ("specifier" | "version")] => needs(key, name, value),
        _ => Role::Unknown,
    }
}
