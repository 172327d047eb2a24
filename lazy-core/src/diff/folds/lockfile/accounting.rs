//! Which lines the table of packages accounts for.
//!
//! Packages are compared by what their lines say, since a line diff often pairs the lines of two
//! different packages.

use std::collections::{HashMap, HashSet};

use super::Verdict;
use super::model::{Line, Lockfile, Package, REST, Role, Wanted};
use super::pairs::{self, Pair};
use crate::diff::folds::PackageChange;

/// The table, and the verdict on each line of each side. `changed` says which lines the diff shows.
pub(super) fn judge<'a>(
    files: [&'a Lockfile<'a>; 2],
    changed: &[Vec<bool>; 2],
) -> (Vec<PackageChange>, [Vec<Verdict>; 2]) {
    let mut pairs = pairs::pairs(files);
    let rows = pairs::table(&pairs);
    let table = Table::of(&pairs);
    let rest = files.map(|file| Some(&file.packages[REST]));
    let exists = changed.each_ref().map(|lines| !lines.is_empty());
    pairs.push(Pair {
        sides: [0, 1].map(|n| rest[n].filter(|_| exists[n])),
        borrowed: None,
        alert: None,
    });

    let mut verdicts = changed
        .each_ref()
        .map(|lines| vec![Verdict::Unaccounted; lines.len()]);
    let mut is_hidden = false;
    for pair in &pairs {
        let unaccounted = table.unaccounted(pair);
        let is_out_of_sight = |n: usize| unaccounted[n].iter().any(|&line| !changed[n][line]);
        // If the diff takes such a line for another package's, all that changed around it is shown.
        let shows_all = is_out_of_sight(0) || is_out_of_sight(1);
        let mut shows_any = false;
        for n in (0..2).filter(|&n| pair.borrowed != Some(n)) {
            for line in pair.sides[n].iter().flat_map(|package| &package.lines) {
                shows_any |= changed[n][line.index];
                verdicts[n][line.index] = match pair.alert {
                    Some(_) => Verdict::Alert,
                    None if shows_all || unaccounted[n].contains(&line.index) => {
                        Verdict::Unaccounted
                    }
                    None => Verdict::Accounted,
                };
            }
        }
        is_hidden |= (shows_all || pair.alert.is_some()) && !shows_any;
    }
    if is_hidden {
        verdicts
            .iter_mut()
            .for_each(|side| side.fill(Verdict::Unaccounted));
    }
    (rows, verdicts)
}

/// What the table says, for looking up. Each array has the old side, then the new.
#[derive(Default)]
struct Table<'a> {
    names: HashSet<&'a str>,
    /// The packages that were removed or added, and not replaced by another version.
    one_sided: [HashSet<&'a str>; 2],
    /// The versions that went or came.
    versions: [HashSet<Wanted<'a>>; 2],
    /// The dependencies of those versions.
    wanted: [HashSet<Wanted<'a>>; 2],
    /// The versions that are not in the table.
    kept: HashSet<Wanted<'a>>,
}

impl<'a> Table<'a> {
    fn of(pairs: &[Pair<'a>]) -> Self {
        let mut table = Self::default();
        for pair in pairs {
            for (n, package) in (0..2).filter_map(|n| Some((n, pair.sides[n]?))) {
                let version = package.version.map(|version| (package.name, version));
                if pair.keeps_version() {
                    table.kept.extend(version);
                    continue;
                }
                table.names.insert(package.name);
                table.versions[n].extend(version);
                table.one_sided[n].extend(pair.sides[1 - n].is_none().then_some(package.name));
                for line in &package.lines {
                    if let Role::Needs { wanted, .. } = &line.role {
                        table.wanted[n].extend(wanted);
                    }
                }
            }
        }
        table
    }

    /// The indexes of the lines of `pair` that say something which the table does not.
    fn unaccounted(&self, pair: &Pair<'a>) -> [HashSet<usize>; 2] {
        let differing = [0, 1].map(|n| only_in(pair.sides[n], pair.sides[1 - n]));
        [0, 1].map(|n| {
            let partners: HashMap<_, _> = differing[1 - n]
                .iter()
                .filter_map(|&line| reference(line))
                .collect();
            let is_accounted = |line: &'a Line<'a>| match &line.role {
                // The package is gone, with whatever its lines said.
                _ if pair.sides[1].is_none() => true,
                Role::Unknown => false,
                _ if !pair.keeps_version() => true,
                Role::Layout | Role::ManifestHash => true,
                Role::Field => false,
                Role::Needs { .. } | Role::Satisfies(_) => {
                    reference(line).is_some_and(|(key, wanted)| {
                        let is_range = matches!(line.role, Role::Satisfies(_));
                        self.explains(n, wanted, partners.get(&key).copied(), is_range)
                    })
                }
            };
            let lines = differing[n]
                .iter()
                .filter(|line| pair.borrowed != Some(n) && !is_accounted(line));
            lines.map(|line| line.index).collect()
        })
    }

    /// Whether a line of side `n`, in a package that kept its version, follows from the table.
    /// `other` is what the same line wants on the other side, if it is there.
    fn explains(
        &self,
        n: usize,
        wanted: &[Wanted<'a>],
        other: Option<&[Wanted<'a>]>,
        is_range: bool,
    ) -> bool {
        let is_kept =
            |n: usize, it: &Wanted<'a>| self.kept.contains(it) && !self.versions[n].contains(it);
        let Some(other) = other else {
            let dependency = wanted.first();
            return dependency
                .is_some_and(|it| self.one_sided[n].contains(it.0) && !is_kept(n, it));
        };
        let other: HashSet<&Wanted<'a>> = other.iter().collect();
        let replaced = other.iter().filter(|it| !is_kept(1 - n, it));
        let replaced: HashSet<&str> = replaced.map(|it| it.0).collect();
        wanted.iter().filter(|it| !other.contains(it)).all(|it| {
            // A switch between two versions that both stay is not in the table.
            let follows_row =
                self.names.contains(it.0) && (!is_kept(n, it) || replaced.contains(it.0));
            follows_row || (is_range && self.wanted[n].contains(it))
        })
    }
}

/// For a line that refers to packages: what identifies the line, and what it wants.
fn reference<'a>(line: &'a Line<'a>) -> Option<((&'a str, &'a str), &'a [Wanted<'a>])> {
    match &line.role {
        Role::Needs { key, wanted } => Some(((&line.section, key), wanted)),
        Role::Satisfies(wanted) => Some(((&line.section, ""), wanted)),
        _ => None,
    }
}

/// The lines of `package` that `other` does not have as often.
fn only_in<'a>(
    package: Option<&'a Package<'a>>,
    other: Option<&'a Package<'a>>,
) -> Vec<&'a Line<'a>> {
    let lines = |package: Option<&'a Package<'a>>| package.into_iter().flat_map(|it| &it.lines);
    let says = |line: &'a Line<'a>| (&line.section, line.text, matches!(line.role, Role::Unknown));
    if lines(package).map(says).eq(lines(other).map(says)) {
        return Vec::new();
    }
    let mut counts: HashMap<_, isize> = HashMap::new();
    for line in lines(other) {
        *counts.entry(says(line)).or_default() += 1;
    }
    let is_surplus = |line: &&'a Line<'a>| {
        let count = counts.entry(says(line)).or_default();
        *count -= 1;
        *count < 0
    };
    lines(package).filter(is_surplus).collect()
}
