//! Finding the tests that were renamed, or moved to another class or file.

use std::collections::HashMap;

use super::FileScan;
use crate::evidence::source::{Hash, hash};
use crate::evidence::test_code::{Function, Role, cancel};

/// How alike two tests of different names must be for one to be the other, renamed.
const MIN_LIKENESS: f32 = 0.5;

/// How much of a test the one that takes its place must have, if they are less alike than that.
const MIN_SHARE: f32 = 0.6;

/// How many functions with a term are compared, so that the work grows in step with the change.
pub(super) const MAX_CANDIDATES: usize = 48;

/// A function before and after the change, each with the index of its file.
pub(super) struct Pair {
    pub old: Option<(usize, Function)>,
    pub new: Option<(usize, Function)>,
}

/// Takes the changed functions out of `scans`, and joins those that are one function.
pub(super) fn pairs(scans: &mut [FileScan]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (file, scan) in scans.iter_mut().enumerate() {
        pairs.extend(scan.tests.functions.drain(..).map(|(old, new)| Pair {
            old: old.map(|old| (file, old)),
            new: new.map(|new| (file, new)),
        }));
    }
    for (_, from, to) in likely_renames(&pairs) {
        if pairs[from].new.is_none() && pairs[to].new.is_some() {
            pairs[from].new = pairs[to].new.take();
            if let Pair {
                old: Some((_, old)),
                new: Some((_, new)),
            } = &mut pairs[from]
            {
                let kept = cancel(&mut old.checks, &mut new.checks, |it| (it.key, it.strength));
                old.kept_checks = kept.iter().filter(|check| check.can_fail()).count();
                new.kept_checks = old.kept_checks;
            }
        }
    }
    pairs
}

/// Each removed function with each added one that it may have become, the likeliest first.
fn likely_renames(pairs: &[Pair]) -> Vec<(f32, usize, usize)> {
    let removed = pairs
        .iter()
        .enumerate()
        .filter(|(_, pair)| pair.new.is_none());
    let removed: Vec<_> = removed
        .filter_map(|(at, pair)| Some((at, pair.old.as_ref()?)))
        .collect();
    if removed.is_empty() {
        return Vec::new();
    }
    let name = |function: &Function| !hash(&function.name);
    let mut added = HashMap::<Hash, Vec<_>>::new();
    for (at, pair) in pairs.iter().enumerate() {
        if let (None, Some(new)) = (&pair.old, &pair.new) {
            for term in new.1.terms.all().chain([name(&new.1)]) {
                added.entry(term).or_default().push((at, new));
            }
        }
    }
    let mut renames = Vec::new();
    for (from, (old_file, old)) in removed {
        let mut lists: Vec<_> = old
            .terms
            .all()
            .filter_map(|term| added.get(&term))
            .collect();
        lists.sort_by_key(|list| list.len());
        let lists = added
            .get(&name(old))
            .into_iter()
            .chain(lists.into_iter().take(4));
        let mut candidates: Vec<_> = lists
            .flat_map(|list| list.iter().take(MAX_CANDIDATES))
            .collect();
        candidates.sort_by_key(|(to, _)| *to);
        candidates.dedup_by_key(|(to, _)| *to);
        for &(to, (new_file, new)) in candidates {
            let bonus = match (old.name == new.name, old_file == new_file) {
                _ if old.role != new.role => continue,
                (true, true) => 1.0,
                (true, false) => 0.4,
                (false, _) if old.role == Role::Module => continue,
                (false, true) => 0.05,
                (false, false) => -0.1,
            };
            let likeness = old.terms.likeness(&new.terms) + bonus;
            let is_rewritten = || {
                // A loop over all inputs needs none of the old values.
                let is_widened = || {
                    !new.has_rows
                        && new.checks.iter().any(|it| it.is_repeated)
                        && (old.outer_names(&old.terms).iter()).all(|&it| new.terms.has(it))
                };
                (old_file, old.place) == (new_file, new.place)
                    && new.checks.len() >= old.checks.iter().filter(|it| it.is_main()).count()
                    && (old.terms.share_in(&new.terms) >= MIN_SHARE || is_widened())
            };
            if likeness >= MIN_LIKENESS || is_rewritten() {
                renames.push((likeness, from, to));
            }
        }
    }
    renames.sort_by(|one, other| other.0.total_cmp(&one.0));
    renames
}
