//! A lockfile of any format: its packages, and the role of each line.

use std::collections::BTreeSet;

use crate::base::text;

/// The index of the package that holds the lines of no package, such as the file's header.
pub(super) const REST: usize = 0;

/// What Cargo writes for its default registry, whichever mirror it uses.
const CARGO_DEFAULT: &str = r#""registry+https://github.com/rust-lang/crates.io-index""#;

/// How uv and Yarn start the source of one of the project's own packages.
const WORKSPACE_SOURCES: &[&str] = &["{ editable = \"", "{ virtual = \"", "workspace:"];

/// From the weakest to the strongest.
const ALGORITHMS: &[&str] = &["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];

pub(super) struct Lockfile<'a> {
    pub packages: Vec<Package<'a>>,
    pub detail: Detail,
}

/// How much of a lockfile is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// The packages and which lines they have, which is all that an alert needs.
    Packages,
    /// Also the section and the role of each line.
    Lines,
}

#[derive(Default)]
pub(super) struct Package<'a> {
    pub name: &'a str,
    pub version: Option<&'a str>,
    /// Which list it is in, if the file has two, as go.sum has for modules and their `go.mod`.
    pub list: &'static str,
    /// The folder that it is installed in, if the file says.
    pub folder: String,
    /// Where it is fetched from, without the parts of a URL that follow from its name and version.
    pub sources: BTreeSet<&'a str>,
    pub checksums: BTreeSet<&'a str>,
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub index: usize,
    /// The keys that it is nested under.
    pub section: String,
    /// Without a trailing comma, which only says that another line follows.
    pub text: &'a str,
    pub role: Role<'a>,
}

/// A package's name, and a version or a range of versions. The latter may be empty.
pub(super) type Wanted<'a> = (&'a str, &'a str);

pub(super) enum Role<'a> {
    /// A blank line, a bracket, or the head of a known list.
    Layout,
    /// A known field, which comes and goes with a version of its package.
    Field,
    /// A hash of the manifest, which changes whenever a dependency does.
    ManifestHash,
    /// A dependency, followed by the peers that it is resolved with. `key` is what the line says
    /// besides versions.
    Needs {
        key: String,
        wanted: Vec<Wanted<'a>>,
    },
    /// The ranges that Yarn resolves to this package.
    Satisfies(Vec<Wanted<'a>>),
    Unknown,
}

impl<'a> Role<'a> {
    /// A dependency on a plain version or range. An alias, a path or a URL is unknown.
    pub fn needs(name: &'a str, range: &'a str) -> Self {
        let plain = ["workspace:", "catalog:"]
            .iter()
            .find_map(|it| range.strip_prefix(it));
        match plain.unwrap_or(range).contains([':', '/', '@', '\\']) {
            true => Self::Unknown,
            false => Self::Needs {
                key: name.into(),
                wanted: vec![(name, range)],
            },
        }
    }

    /// This role if `is_known`.
    pub fn when(self, is_known: bool) -> Self {
        if is_known { self } else { Self::Unknown }
    }
}

impl<'a> Lockfile<'a> {
    pub fn new(detail: Detail) -> Self {
        Self {
            packages: vec![Package::default()],
            detail,
        }
    }

    /// Adds a package, and returns its index.
    pub fn start(&mut self, package: Package<'a>) -> usize {
        self.packages.push(package);
        self.packages.len() - 1
    }

    pub fn add(
        &mut self,
        package: usize,
        index: usize,
        section: impl FnOnce(&Package<'a>) -> String,
        text: &'a str,
        role: Role<'a>,
    ) {
        // Some parsers end a line at a control character, and would read what follows as a field.
        let is_odd =
            |c: char| c != '\t' && (c.is_control() || (!c.is_ascii() && text::is_invisible(c)));
        let package = &mut self.packages[package];
        let (section, role) = match self.detail {
            Detail::Packages => (String::new(), Role::Unknown),
            Detail::Lines => (
                section(package),
                role.when(!text.contains(is_odd) && !text.contains(['\u{2028}', '\u{2029}'])),
            ),
        };
        package.lines.push(Line {
            index,
            section,
            text: text.strip_suffix(',').unwrap_or(text),
            role,
        });
    }
}

impl<'a> Package<'a> {
    pub fn named(name: &'a str) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    /// A second version is unknown, since parsers disagree on which one counts.
    pub fn set_version(&mut self, version: &'a str) -> Role<'a> {
        if self.version.is_some() {
            return Role::Unknown;
        }
        self.version = Some(version);
        // npm and pnpm write a path or a URL in place of the version.
        if version.contains([':', '/', '@']) {
            self.sources.insert(version);
        }
        Role::Field
    }

    pub fn add_source(&mut self, source: &'a str) -> Role<'a> {
        self.sources.insert(source);
        Role::Field
    }

    pub fn add_checksum(&mut self, checksum: &'a str) -> Role<'a> {
        self.checksums.insert(checksum);
        Role::Field
    }

    /// The source is the registry if `url` is that of this very package there, else all of `url`.
    pub fn add_tarball(&mut self, url: &'a str) -> Role<'a> {
        let (name, version) = (self.name, self.version.unwrap_or_default());
        let unscoped = name.rsplit('/').next().unwrap_or(name);
        let registry = url.strip_suffix(&format!("/{name}/-/{unscoped}-{version}.tgz"));
        self.add_source(registry.unwrap_or(url))
    }

    /// The rank of the weakest algorithm among its checksums. `None` if none names a known one.
    pub fn checksum_strength(&self) -> Option<usize> {
        let strength = |checksum: &&str| {
            // One `integrity` may list several, of which the strongest is checked.
            let parts = checksum.split(['"', '\'', ' ']);
            let names = parts.filter_map(|part| Some(part.split_once(['-', ':'])?.0));
            let ranks = names.filter_map(|name| ALGORITHMS.iter().position(|it| *it == name));
            ranks.max()
        };
        self.checksums.iter().filter_map(strength).min()
    }

    pub fn has_default_sources(&self) -> bool {
        self.sources.iter().all(|source| {
            let path = WORKSPACE_SOURCES
                .iter()
                .find_map(|it| source.strip_prefix(it));
            *source == CARGO_DEFAULT
                || path.is_some_and(|path| !path.starts_with('/') && !path.contains(".."))
        })
    }
}

/// Splits `name@version`, where the name may start with `@`.
pub(super) fn split_at_sign(text: &str) -> Option<Wanted<'_>> {
    let (at, _) = text.match_indices('@').find(|(at, _)| *at > 0)?;
    Some((&text[..at], &text[at + 1..]))
}

/// `text` without the single or double quotes around it.
pub(super) fn unquoted(text: &str) -> &str {
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

/// Compiles a pattern for a whole text, in which `STRING` is a string in double quotes.
pub(super) fn whole(pattern: &str) -> regex::Regex {
    let pattern = pattern.replace("STRING", r#""(?:[^"\\]|\\.)*""#);
    regex::Regex::new(&format!("^(?:{pattern})$")).expect("a built-in pattern is valid")
}
