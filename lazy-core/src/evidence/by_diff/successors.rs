//! Whether something takes the place of a test or a check that is gone, although the rules cannot show
//! that it checks as much. Such a place is *rewritten*, and a run of the old tests decides about it.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::Hashes;
use super::pairing::{MAX_CANDIDATES, Pair};
use super::replacements::Replacements;
use crate::evidence::source::{Hash, hash};
use crate::evidence::test_code::{Check, CheckKind, Function, Role, Terms};

/// Names that tests of any code have.
const GENERAL_NAMES: &str = "len length size count str string String to_string into int list dict \
    set tuple sorted range vec Some None Ok Err is_ok is_err expect_err unwrap_err null undefined \
    raises match approx subTest mock call as of def do end each forEach func function async try \
    catch except finally else and or then done resolves rejects expected actual result value error \
    errors Is Run name reflect DeepEqual fmt struct _";

/// The terms of the tests of one file that check something new.
#[derive(Default)]
struct Pool {
    all: Hashes,
    /// Those that the change adds, or that are in a check which it adds.
    added: Hashes,
    /// Those of the functions that are new.
    in_new_tests: Hashes,
}

#[derive(Default)]
struct Index<'a> {
    general: Hashes,
    by_file: HashMap<usize, Pool>,
    /// The files in whose pool a term is added.
    files_with: HashMap<Hash, Vec<usize>>,
    /// The terms that the change adds outside tests.
    around: Hashes,
    /// The values that it adds to tables and data files.
    rows: Hashes,
    /// The new checks that run and can fail, by each of their names.
    checks_with: HashMap<Hash, Vec<(&'a Function, &'a Check)>>,
}

pub(super) struct Successors<'a> {
    pairs: &'a [Pair],
    replacements: &'a Replacements<'a>,
    /// The terms of the new data files of tests.
    data: &'a [Hash],
    index: OnceCell<Index<'a>>,
}

impl<'a> Successors<'a> {
    pub fn new(pairs: &'a [Pair], replacements: &'a Replacements<'a>, data: &'a [Hash]) -> Self {
        Self {
            pairs,
            replacements,
            data,
            index: OnceCell::new(),
        }
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let mut index = Index {
                general: GENERAL_NAMES.split_whitespace().map(hash).collect(),
                around: self.data.iter().copied().collect(),
                rows: self.data.iter().copied().collect(),
                ..Index::default()
            };
            for pair in self.pairs {
                let Some((file, new)) = &pair.new else {
                    continue;
                };
                let old = pair.old.as_ref().map(|(_, old)| old);
                let is_added = |&term: &Hash| old.is_none_or(|old| !old.terms.has(term));
                let added = || new.terms.all().filter(is_added);
                if new.role != Role::Test && (new.checks.is_empty() || self.replacements.runs(new))
                {
                    index.around.extend(added());
                }
                if matches!(new.role, Role::Table | Role::Setup) {
                    index.rows.extend(added());
                }
                if !self.checks_more(old, new) {
                    continue;
                }
                for check in new
                    .checks
                    .iter()
                    .filter(|it| self.replacements.can_fail(it))
                {
                    for &name in &check.terms.names {
                        index
                            .checks_with
                            .entry(name)
                            .or_default()
                            .push((new, check));
                    }
                }
                let grows = old.is_some_and(|old| new.checks.len() > old.checks.len());
                let in_checks = (new.checks.iter().filter(|_| grows)).flat_map(|it| it.terms.all());
                let pool = index.by_file.entry(*file).or_default();
                pool.in_new_tests
                    .extend(new.terms.all().filter(|_| old.is_none()));
                pool.all.extend(new.terms.all());
                for term in added().chain(in_checks) {
                    if pool.added.insert(term) {
                        index.files_with.entry(term).or_default().push(*file);
                    }
                }
            }
            index
        })
    }

    /// Whether `new` runs, and may fail in a way in which `old` did not.
    fn checks_more(&self, old: Option<&Function>, new: &Function) -> bool {
        let has_new_check = new.checks.iter().any(|it| self.replacements.can_fail(it));
        let calls_helper =
            || (new.terms.names.iter()).any(|&it| self.replacements.assertions_in(it) > 0);
        match new.role {
            // A macro or a loop may make tests that the rules do not see.
            Role::Setup => true,
            _ if !self.replacements.runs(new) => false,
            Role::Test => {
                let has_new_inputs =
                    || new.can_fail() && old.is_some_and(|old| adds_terms(old, new));
                let is_new_example = old.is_none() && is_go_example(new);
                has_new_check || is_new_example || calls_helper() || has_new_inputs()
            }
            _ => has_new_check,
        }
    }

    /// Those names of `terms` that tell what `function` is about.
    fn subjects(&self, function: &Function, terms: &Terms) -> Vec<Hash> {
        let mut names = function.outer_names(terms);
        names.retain(|name| !self.index().general.contains(name));
        names
    }

    /// Whether the new checks of one file are about `terms`, which `function` had in `file`: they have
    /// all of the names, or more than half of the names and the values, or its calls and some values.
    pub fn are_about(&self, file: usize, function: &Function, terms: &Terms) -> bool {
        let index = self.index();
        let (names, values) = (self.subjects(function, terms), &terms.values);
        // The names of parameters and of a loop's variables mean nothing, and cannot be told from others.
        let mut called = called_in_checks(function);
        called.retain(|it| names.binary_search(it).is_ok());
        let wanted = || names.iter().chain(values);
        let mut lists = Vec::from_iter(wanted().filter_map(|it| index.files_with.get(it)));
        lists.sort_by_key(|list| list.len());
        let others = (lists.into_iter().take(4)).flat_map(|list| list.iter().take(MAX_CANDIDATES));
        let mut pools = ([&file].into_iter().chain(others)).filter_map(|it| index.by_file.get(it));
        let is_about = |pool: &Pool| {
            let has = |it: &Hash| pool.all.contains(it) || index.around.contains(it);
            let is_touched = wanted().any(|it| pool.added.contains(it) || index.rows.contains(it));
            is_touched
                && match (share(&names, has), share(values, has)) {
                    (Some(names), Some(values)) => {
                        let has_calls = !called.is_empty() && called.iter().all(has);
                        names >= 1.0 || names + values > 1.0 || (has_calls && values > 0.3)
                    }
                    (Some(only), None) | (None, Some(only)) => only > 0.5,
                    (None, None) => false,
                }
        };
        let in_rows = share(values, |it| index.rows.contains(it));
        pools.any(is_about) || (values.len() > 1 && in_rows.is_some_and(|it| it > 0.6))
    }

    /// Whether other tests take the place of `test`, which `file` lost.
    pub fn has_test(&self, file: usize, test: &Function) -> bool {
        let checks = || test.checks.iter().filter(|it| it.is_main());
        let unanswered = checks().filter(|it| self.has_only_look_alikes(it, test));
        self.are_about(file, test, &test.terms) && unanswered.count() * 2 <= checks().count()
    }

    /// Whether `check`, in `new`, is about the same code as `lost`, in `old`, and cannot stand for it:
    /// it only wants a value, or is one more example that lacks the values of `lost`.
    fn is_look_alike(&self, [lost, check]: [&Check; 2], [old, new]: [&Function; 2]) -> bool {
        let is_gone = |it: &Hash| !new.terms.has(*it) && !self.index().around.contains(it);
        let is_example = lost.kind == CheckKind::Assertion
            && check.kind == CheckKind::Assertion
            && new.role == Role::Test
            && !(check.is_repeated || new.has_rows)
            && check.helper == lost.helper
            && check.equal.is_some() == lost.equal.is_some()
            && (1..=lost.terms.values.len()).contains(&check.terms.values.len())
            && new.outer_names(&check.terms) == old.outer_names(&lost.terms)
            && lost.terms.values.iter().any(is_gone);
        is_example || self.replacements.is_too_weak(check, lost)
    }

    /// Whether the change has new checks about the subject of `lost`, and all are look-alikes.
    pub fn has_only_look_alikes(&self, lost: &Check, old: &Function) -> bool {
        let names = self.subjects(old, &lost.terms);
        let lists = names
            .iter()
            .filter_map(|it| self.index().checks_with.get(it));
        let mut related = lists.flatten().take(MAX_CANDIDATES).peekable();
        related.peek().is_some()
            && related.all(|&(new, check)| self.is_look_alike([lost, check], [old, new]))
    }

    /// Whether changed tests use the helper or the table `function`, and check something themselves.
    fn take_over_from(&self, function: &Function) -> bool {
        let name = hash(&function.name);
        let mut pools = self.index().by_file.values().take(MAX_CANDIDATES);
        pools.any(|pool| pool.all.contains(&name))
    }

    /// The checks among `gained` that are new, or say more than the one that they replace in `edits`.
    pub fn widened<'c>(
        &self,
        [before, after]: [&Function; 2],
        gained: &[&'c Check],
        edits: &[(&Check, &Check)],
    ) -> Vec<&'c Check> {
        let replaced: HashMap<_, _> = edits.iter().map(|(old, new)| (new.key, *old)).collect();
        let says_more = |new: &Check, old: &Check| {
            let has_new_value = new.terms.values.iter().any(|&it| !old.terms.has(it));
            after.outer_names(&new.terms) != before.outer_names(&old.terms)
                || new.terms.values.len() > old.terms.values.len()
                || (new.is_repeated && !old.is_repeated)
                || (new.helper.is_some() && old.helper != new.helper)
                || (new.compared_variable.is_some() && old.compared_variable.is_none())
                || (old.equal.is_none() && has_new_value && (new.has_string || new.equal.is_some()))
        };
        let is_widened = |new: &&Check| {
            (self.replacements.can_fail(new) || new.kind == CheckKind::Expected)
                && replaced.get(&new.key).is_none_or(|old| says_more(new, old))
        };
        (gained.iter().copied().filter(is_widened))
            .take(MAX_CANDIDATES)
            .collect()
    }

    /// Whether `lost`, a check of `old` in `file`, has a successor: one of the `widened` checks of
    /// `new`, cases from another source, a helper that the rules cannot see, or a check elsewhere.
    pub fn has_check(
        &self,
        file: usize,
        lost: &Check,
        [old, new]: [&Function; 2],
        widened: &[&Check],
    ) -> bool {
        let is_in_place = if lost.kind == CheckKind::Case {
            let is_kept = |it: &Hash| new.terms.has(*it) || self.index().around.contains(it);
            let keeps_values = share(&lost.terms.values, is_kept).is_some_and(|it| it >= 0.5);
            let has_other_source = !new.has_rows && new.can_fail() && adds_terms(old, new);
            has_other_source
                || (widened.iter()).any(|it| keeps_values || it.kind != CheckKind::Case)
        } else {
            let is_helper = |(name, call): &(Hash, Terms)| {
                let is_too_weak =
                    lost.equal.is_some() && self.replacements.only_wants_values(*name);
                !(is_too_weak || self.replacements.is_idle(*name))
                    && call.all().any(|it| old.terms.has(it))
            };
            (widened.iter()).any(|it| !self.is_look_alike([lost, it], [old, new]))
                || new.calls.iter().take(MAX_CANDIDATES).any(is_helper)
                || (is_go_example(new) && !is_go_example(old))
        };
        is_in_place
            || (new.role != Role::Test && !new.can_fail() && self.take_over_from(new))
            || self.is_elsewhere(file, lost, [old, new])
    }

    /// Whether `lost` went to another test or a helper, with the code that led up to it.
    fn is_elsewhere(&self, file: usize, lost: &Check, [old, new]: [&Function; 2]) -> bool {
        let is_left_empty = new.role == Role::Test && !new.can_fail();
        if is_left_empty || self.has_only_look_alikes(lost, old) {
            return false;
        }
        let is_gone = |it: &Hash| !new.terms.has(*it);
        let only_gone = |terms: &Terms| Terms {
            names: terms.names.iter().copied().filter(is_gone).collect(),
            values: terms.values.iter().copied().filter(is_gone).collect(),
        };
        let is_split_off = |pool: &Pool| {
            let names = match lost.kind {
                CheckKind::Case => self.subjects(old, &old.terms),
                _ => self.subjects(old, &lost.terms),
            };
            share(&names, |it| pool.in_new_tests.contains(it)).is_some_and(|it| it > 0.5)
        };
        self.index().by_file.get(&file).is_some_and(is_split_off)
            || self.are_about(file, old, &only_gone(&lost.terms))
            || self.are_about(file, old, &only_gone(&old.terms))
    }
}

fn adds_terms(old: &Function, new: &Function) -> bool {
    new.terms.all().any(|it| !old.terms.has(it))
}

/// Go compares what an example prints with its last comment.
fn is_go_example(test: &Function) -> bool {
    test.role == Role::Test && test.name.starts_with("Example")
}

/// The names that are called in the assertions of `test`.
fn called_in_checks(test: &Function) -> Hashes {
    let assertions = (test.checks.iter()).filter(|it| it.kind == CheckKind::Assertion);
    let heads = assertions.flat_map(|it| it.text.rsplit('(').skip(1));
    let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
    (heads
        .filter_map(|head| head.rsplit(is_gap).next())
        .map(hash))
    .collect()
}

/// The share of `terms` that are `found`, from 0 to 1. `None` if there are no terms.
fn share(terms: &[Hash], found: impl Fn(&Hash) -> bool) -> Option<f32> {
    let count = terms.iter().filter(|it| found(it)).count();
    (!terms.is_empty()).then(|| count as f32 / terms.len() as f32)
}
