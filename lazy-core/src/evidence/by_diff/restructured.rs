//! Whether a change only gives its tests another form, one that the rules cannot follow: cases move
//! to a data file, or behind helpers, a loop or a small language of the project's own.
//!
//! With the code untouched, such a change has no bug of its own to hide. So what the rules miss in
//! its tests counts as [rewritten](super::successors).

use std::collections::HashSet;

use super::pairing::Pair;
use super::{FileScan, Hashes};
use crate::base::RepoPath;
use crate::diff::Entry;
use crate::evidence::source::{Language, hash};
use crate::evidence::test_code::{Check, Function, Role};
use crate::evidence::{TestFiles, is_source};

/// How many lines of tests may go for each that comes. A table is far shorter than its tests were.
const MAX_LINES_REPLACED: usize = 3;

pub(super) fn is_restructured(entries: &[Entry], scans: &[FileScan], pairs: &[Pair]) -> bool {
    let is_of_tests = |path: &RepoPath| TestFiles::default().role(path).is_some();
    let tests = Vec::from_iter(scans.iter().filter(|it| it.edits_only_tests || it.is_new));
    let paths = HashSet::<_>::from_iter(tests.iter().map(|it| &it.path));
    let is_code = |it: &Entry| {
        is_source(&it.path) && !paths.contains(&it.path) && !it.names().all(is_of_tests)
    };
    if entries.iter().any(is_code) {
        return false;
    }
    let [removed, added] = [0, 1].map(|side| tests.iter().map(|it| it.lines[side]).sum::<usize>());
    let has_new_data = (tests.iter())
        .any(|it| it.is_new && Language::of(&it.path).is_none() && is_of_tests(&it.path));
    let all = || (pairs.iter()).filter_map(|it| Some((it.old.is_none(), &it.new.as_ref()?.1)));
    let is_run = |it: &Function| matches!(it.role, Role::Test | Role::Setup);
    let named = all()
        .filter(|it| is_run(it.1))
        .flat_map(|it| it.1.terms.all());
    let named = Hashes::from_iter(named);
    // A test that is renamed so that no runner finds it looks like a new helper.
    let changed =
        || all().filter(|&(is_new, it)| !is_new || is_run(it) || named.contains(&hash(&it.name)));
    let checks_more = |(is_new, function): (bool, &Function)| {
        function.checks.iter().any(is_strong) || (is_new && function.role == Role::Setup)
    };
    let is_indirect = |(is_new, function): (bool, &Function)| {
        let mut checks = function.checks.iter().filter(|it| is_strong(it));
        match function.role {
            Role::Test => checks.any(|it| it.is_repeated),
            _ => is_new || checks.next().is_some(),
        }
    };
    removed <= added * MAX_LINES_REPLACED
        && (has_new_data || (changed().any(checks_more) && changed().any(is_indirect)))
}

/// Whether `check` can fail, and on more than a missing value.
fn is_strong(check: &Check) -> bool {
    check.can_fail() && check.present.is_none()
}
