//! `package-lock.json`, versions 1 to 3, with one value or bracket on each line as npm writes it.

use std::sync::LazyLock;

use regex::Regex;

use super::model::{Detail, Lockfile, Package, REST, Role, unquoted, whole};

static VALUE: LazyLock<Regex> =
    LazyLock::new(|| whole(r"[{\[]|\{\}|\[\]|STRING|true|false|null|[0-9]+"));

/// npm nests far less deeply than this.
const MAX_DEPTH: usize = 64;

const DEPENDENCIES: &[&str] = &[
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
    "requires",
];

/// `hasInstallScript` and `bin` are left out, so that they are shown: by them a package runs code
/// when it is installed, or in the place of a command.
const FIELDS: &[&str] = &[
    "bundleDependencies",
    "bundled",
    "cpu",
    "deprecated",
    "dev",
    "devOptional",
    "engines",
    "funding",
    "inBundle",
    "libc",
    "license",
    "optional",
    "os",
    "peer",
    "peerDependenciesMeta",
];

/// An object or an array that is open.
#[derive(Clone, Copy, Default)]
struct Open<'a> {
    key: &'a str,
    owner: usize,
    /// How many objects are open at the fields of the package or workspace that holds it.
    fields_at: usize,
}

/// `None` if a line has another shape, since its brackets could give later lines to any package.
pub(super) fn read<'a>(lines: &[&'a str], detail: Detail) -> Option<Lockfile<'a>> {
    let mut file = Lockfile::new(detail);
    let (mut open, mut path): (Vec<Open<'a>>, _) = (Vec::new(), Vec::new());
    for (index, &line) in lines.iter().enumerate() {
        let text = line.trim_matches([' ', '\t']);
        let text = text.strip_suffix(',').unwrap_or(text);
        let mut here = open.last().copied().unwrap_or_default();
        if matches!(text, "" | "}" | "]") {
            if !text.is_empty() {
                open.pop()?;
            }
            file.add(here.owner, index, |_| String::new(), line, Role::Layout);
            continue;
        }
        let keyed = text.strip_prefix('"').and_then(|it| it.split_once("\": "));
        let keyed = keyed.filter(|(key, _)| !key.contains(['"', '\\']));
        let (key, value) = keyed.unwrap_or(("", text));
        (VALUE.is_match(value) && open.len() < MAX_DEPTH).then_some(())?;

        path.clear();
        path.extend(open.iter().map(|it| it.key).chain([key]));
        let is_first_format = here.fields_at == 0 || !file.packages[here.owner].list.is_empty();
        let fields = &path[here.fields_at.max(1).min(path.len())..];
        let role = match fields {
            ["packages", folder] if here.fields_at == 0 && value == "{" => {
                if let Some((_, name)) = folder.rsplit_once("node_modules/") {
                    let folder = (*folder).into();
                    here.owner = file.start(Package {
                        folder,
                        ..Package::named(name)
                    });
                }
                here.fields_at = path.len();
                Role::Field
            }
            // Version 1 nests each package in the one whose folder holds it.
            ["dependencies", name] if is_first_format && value == "{" => {
                let (list, folder) = ("dependencies", path.join("/"));
                here.owner = file.start(Package {
                    list,
                    folder,
                    ..Package::named(name)
                });
                here.fields_at = path.len();
                Role::Field
            }
            [] | ["packages"] if here.fields_at == 0 => Role::Layout.when(value == "{"),
            [list] if DEPENDENCIES.contains(list) && value == "{" => Role::Layout,
            [list, name] if DEPENDENCIES.contains(list) => Role::needs(name, unquoted(value)),
            [field, ..] if FIELDS.contains(field) => Role::Field,
            [
                "name" | "version" | "lockfileVersion" | "requires" | "workspaces",
                ..,
            ] if here.owner == REST => Role::Field,
            _ if here.owner == REST || !value.starts_with('"') || value.contains('\\') => {
                Role::Unknown
            }
            ["version"] => file.packages[here.owner].set_version(unquoted(value)),
            ["resolved"] => file.packages[here.owner].add_tarball(unquoted(value)),
            ["integrity"] => file.packages[here.owner].add_checksum(value),
            _ => Role::Unknown,
        };
        let section = |package: &Package<'_>| match here.owner {
            REST => path[..path.len() - 1].join("\n"),
            _ if here.fields_at == path.len() => package.folder.clone(),
            _ => path[here.fields_at..path.len() - 1].join("\n"),
        };
        file.add(here.owner, index, section, line, role);
        if matches!(value, "{" | "[") {
            open.push(Open { key, ..here });
        }
    }
    open.is_empty().then_some(file)
}
