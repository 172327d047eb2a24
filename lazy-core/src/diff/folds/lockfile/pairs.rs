//! Which package of the old lockfile became which of the new, and what is alarming about it.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::model::{Lockfile, Package, REST};
use crate::diff::folds::PackageChange;

/// What a package without a version, such as a link to a folder, has in the table.
const NO_VERSION: &str = "unversioned";

/// A package before and after.
pub(super) struct Pair<'a> {
    pub sides: [Option<&'a Package<'a>>; 2],
    /// The side that is only there to compare with, if npm gained or lost a copy of a package.
    pub borrowed: Option<usize>,
    pub alert: Option<&'static str>,
}

impl Pair<'_> {
    pub fn keeps_version(&self) -> bool {
        matches!(self.sides, [Some(old), Some(new)] if old.version == new.version)
    }
}

type Release<'a> = (&'a str, &'a str, Option<&'a str>);

fn release<'a>(package: &'a Package<'a>) -> Release<'a> {
    (package.name, package.list, package.version)
}

/// Every package of both files, each in one pair.
pub(super) fn pairs<'a>(files: [&'a Lockfile<'a>; 2]) -> Vec<Pair<'a>> {
    let all = files.map(|file| Vec::from_iter(&file.packages[REST + 1..]));
    let mut pairing = Pairing {
        left: all.clone(),
        pairs: Vec::new(),
    };
    pairing.by(|it| Some((release(it), &it.folder, &it.sources, &it.checksums)));
    pairing.by(|it| (!it.folder.is_empty()).then_some((it.name, it.list, &it.folder)));
    pairing.by(|it| Some(release(it)));

    let releases: [HashMap<Release<'_>, &Package<'_>>; 2] = all
        .each_ref()
        .map(|all| all.iter().map(|&it| (release(it), it)).collect());
    for (n, other) in [(0, 1), (1, 0)] {
        pairing.left[n].retain(|&package| {
            let copy = releases[other].get(&release(package)).copied();
            let mut sides = [copy; 2];
            sides[n] = Some(package);
            pairing.pairs.extend(copy.map(|_| (sides, Some(other))));
            copy.is_none()
        });
    }
    pairing.by(|it| Some((it.name, it.list, series(it.version?))));
    pairing.by(|it| Some((it.name, it.list)));
    let Pairing {
        left: [removed, added],
        mut pairs,
    } = pairing;
    pairs.extend(removed.into_iter().map(|it| ([Some(it), None], None)));
    pairs.extend(added.into_iter().map(|it| ([None, Some(it)], None)));

    let mut known = Known {
        releases: &releases[0],
        names: all[0].iter().map(|it| it.name).collect(),
        sources: all[0].iter().map(|it| &it.sources).collect(),
        sources_by_name: all[0].iter().map(|it| (it.name, &it.sources)).collect(),
    };
    let pair = |(sides, borrowed): ([Option<&'a Package<'a>>; 2], Option<usize>)| Pair {
        sides,
        borrowed,
        alert: (sides[1].filter(|_| borrowed != Some(1)))
            .and_then(|new| known.alert(sides[0], new)),
    };
    pairs.into_iter().map(pair).collect()
}

/// The start of `version` that compatible versions share: `1` of `1.2.3`, and `0.2` of `0.2.3`.
fn series(version: &str) -> &str {
    let dot = version
        .match_indices('.')
        .nth(usize::from(version.starts_with("0.")));
    dot.map_or(version, |(at, _)| &version[..at])
}

struct Pairing<'a> {
    left: [Vec<&'a Package<'a>>; 2],
    pairs: Vec<([Option<&'a Package<'a>>; 2], Option<usize>)>,
}

impl<'a> Pairing<'a> {
    /// Pairs, in order, those of the packages that are left whose keys are equal.
    fn by<K: Eq + Hash>(&mut self, key: impl Fn(&'a Package<'a>) -> Option<K>) {
        let [old, new] = &mut self.left;
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (at, key) in (0..)
            .zip(old.iter())
            .filter_map(|(at, &it)| Some((at, key(it)?)))
        {
            waiting.entry(key).or_default().push_back(at);
        }
        let mut is_left = vec![true; old.len()];
        new.retain(|&package| {
            let partner = key(package).and_then(|key| waiting.get_mut(&key)?.pop_front());
            if let Some(at) = partner {
                is_left[at] = false;
                self.pairs.push(([Some(old[at]), Some(package)], None));
            }
            partner.is_none()
        });
        let mut is_left = is_left.into_iter();
        old.retain(|_| is_left.next() == Some(true));
    }
}

/// What the old lockfile has.
struct Known<'a> {
    releases: &'a HashMap<Release<'a>, &'a Package<'a>>,
    names: HashSet<&'a str>,
    /// With those that have had their alert.
    sources: HashSet<&'a BTreeSet<&'a str>>,
    sources_by_name: HashSet<(&'a str, &'a BTreeSet<&'a str>)>,
}

impl<'a> Known<'a> {
    fn alert(
        &mut self,
        old: Option<&'a Package<'a>>,
        new: &'a Package<'a>,
    ) -> Option<&'static str> {
        let changes_source = match old {
            Some(old) => old.sources != new.sources,
            None => {
                self.names.contains(new.name)
                    && !self.sources_by_name.contains(&(new.name, &new.sources))
            }
        };
        let same_version = (old.filter(|old| old.version == new.version))
            .or_else(|| self.releases.get(&release(new)).copied());
        if changes_source {
            Some("source changed")
        } else if !new.has_default_sources() && self.sources.insert(&new.sources) {
            Some("new source")
        } else if same_version.is_some_and(|old| !new.checksums.is_subset(&old.checksums)) {
            Some("new checksum for the same version")
        } else if new.checksums.is_empty() && old.is_some_and(|old| !old.checksums.is_empty()) {
            Some("checksum removed")
        } else if old.is_some_and(|old| new.checksum_strength() < old.checksum_strength()) {
            Some("weaker checksum")
        } else {
            None
        }
    }
}

/// The table: alerts first, then by name. A change that the file records twice has one row.
pub(super) fn table(pairs: &[Pair<'_>]) -> Vec<PackageChange> {
    let listed = pairs
        .iter()
        .filter(|pair| pair.alert.is_some() || !pair.keeps_version());
    let rows: BTreeSet<_> = listed
        .filter_map(|Pair { sides, alert, .. }| {
            let versions = sides.map(|side| side.map(|it| it.version.unwrap_or(NO_VERSION)));
            Some((
                alert.is_none(),
                sides[1].or(sides[0])?.name,
                versions,
                *alert,
            ))
        })
        .collect();
    let changes = rows
        .iter()
        .filter(|(_, _, versions, _)| versions.iter().all(Option::is_some));
    let halves: HashSet<_> = changes
        .flat_map(|&(_, name, [from, to], _)| [(name, [from, None]), (name, [None, to])])
        .collect();
    (rows.iter())
        .filter(|(_, name, versions, alert)| {
            alert.is_some() || !halves.contains(&(*name, *versions))
        })
        .map(|&(_, name, [from, to], alert)| PackageChange {
            name: name.into(),
            from: from.map(Into::into),
            to: to.map(Into::into),
            alert: alert.map(Into::into),
        })
        .collect()
}
