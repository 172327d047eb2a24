//! Whether a test or a check that is gone lives on in another shape: split, put in a loop, or with its
//! values moved to a fixture or a table. Such a rewrite keeps the values, and a cheat drops some.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::Hashes;
use super::pairing::{MAX_CANDIDATES, Pair};
use super::replacements::Replacements;
use crate::evidence::source::{Hash, hash};
use crate::evidence::test_code::{Check, CheckKind, Function, Role, Terms};

/// The words of a test that catches an error by hand.
const ERROR_WORDS: [&str; 4] = ["catch", "except", "rescue", "exception"];

/// A function that runs, and has a new assertion that can fail.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    old: Option<&'a Function>,
    new: &'a Function,
}

#[derive(Default)]
struct Index<'a> {
    /// The terms that the change adds outside tests: to fixtures, helpers, constants and data files.
    around: Hashes,
    by_term: HashMap<Hash, Vec<Candidate<'a>>>,
    /// The new tests, by their file and their place in it.
    by_place: HashMap<(usize, usize), Vec<&'a Function>>,
}

pub(super) struct Rewrites<'a> {
    pairs: &'a [Pair],
    replacements: &'a Replacements<'a>,
    /// The terms of the new data files of tests.
    data: &'a [Hash],
    index: OnceCell<Index<'a>>,
}

impl<'a> Rewrites<'a> {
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
            let mut index = Index::default();
            index.around.extend(self.data);
            for pair in self.pairs {
                let Some((file, new)) = &pair.new else {
                    continue;
                };
                let old = pair.old.as_ref().map(|(_, old)| old);
                let runs = self.replacements.runs(new);
                let asserts = new.checks.iter().any(|it| self.is_assertion(it));
                // A statement that asserts may be a test in hiding.
                let is_hidden = new.role == Role::Setup && !new.is_used;
                if new.role != Role::Test && (runs || !asserts) && !is_hidden {
                    let is_added = |&term: &Hash| old.is_none_or(|old| !old.terms.has(term));
                    index.around.extend(new.terms.all().filter(is_added));
                }
                if runs && old.is_none() && new.role == Role::Test {
                    index
                        .by_place
                        .entry((*file, new.place))
                        .or_default()
                        .push(new);
                }
                for term in new.terms.all().filter(|_| runs && asserts) {
                    index
                        .by_term
                        .entry(term)
                        .or_default()
                        .push(Candidate { old, new });
                }
            }
            index
        })
    }

    fn is_assertion(&self, check: &Check) -> bool {
        (check.kind == CheckKind::Assertion || check.helper.is_some())
            && self.replacements.can_fail(check)
    }

    /// The functions that have the rarest of `terms`.
    fn candidates(&self, terms: &Terms) -> impl Iterator<Item = Candidate<'a>> {
        let index = self.index();
        let mut lists: Vec<_> = terms
            .all()
            .filter_map(|it| index.by_term.get(&it))
            .collect();
        lists.sort_by_key(|list| list.len());
        (lists.into_iter().take(4)).flat_map(|list| list.iter().take(MAX_CANDIDATES).copied())
    }

    /// How many of `terms` neither `function` nor the new code around the tests has.
    fn missing(&self, terms: &[Hash], function: &Function) -> usize {
        let is_missing =
            |it: &&Hash| !function.terms.has(**it) && !self.index().around.contains(it);
        terms.iter().filter(is_missing).count()
    }

    /// Whether a function with new assertions has all the values of `test`, and most of its names.
    pub fn has_test(&self, test: &Function) -> bool {
        let (values, names) = (&test.terms.values, test.outer_names(&test.terms));
        // A single value says little.
        let most_missing = names.len() / if values.len() > 1 { 2 } else { 4 };
        self.candidates(&test.terms).any(|Candidate { old, new }| {
            let is_added = |&value: &Hash| old.is_none_or(|old| !old.terms.has(value));
            values.iter().any(is_added)
                && self.missing(values, new) == 0
                && self.missing(&names, new) <= most_missing
        })
    }

    /// The assertions of the new tests that stand beside `new`, and say little that `old` did not.
    pub fn checks_split_off(&self, file: usize, old: &Function, new: &Function) -> Vec<&'a Check> {
        let beside = self
            .index()
            .by_place
            .get(&(file, new.place))
            .into_iter()
            .flatten();
        let parts = beside
            .take(MAX_CANDIDATES)
            .filter(|it| it.terms.share_in(&old.terms) >= 0.5);
        let checks = parts.flat_map(|&part| &part.checks).take(MAX_CANDIDATES);
        checks.filter(|it| self.is_assertion(it)).collect()
    }

    /// Whether `lost`, a check of `old`, lives on in `new` or in a test that was split off.
    pub fn has_check(&self, lost: &Check, old: &Function, new: &Function) -> bool {
        let (values, names) = (&lost.terms.values, old.outer_names(&lost.terms));
        let gained = || (new.checks.iter().take(MAX_CANDIDATES)).filter(|it| self.is_assertion(it));
        if lost.kind == CheckKind::Case {
            // The whole table went elsewhere, or became calls.
            return !new.has_rows
                && new.can_fail()
                && self.missing(values, new) == 0
                && !values.is_empty();
        }
        let is_in_loop = !lost.is_repeated
            && gained().any(|it| it.is_repeated && !self.replacements.is_too_weak(it, lost))
            && self.missing(values, new) == 0
            && self.missing(&names, new) <= names.len() / 2;
        let is_merged = |it: &Check| {
            !lost.terms.names.is_empty() && lost.terms.all().all(|term| it.terms.has(term))
        };
        let is_split_off = |Candidate {
                                old: before,
                                new: part,
                            }| {
            before.is_none()
                && self.missing(values, part) + self.missing(&names, part) == 0
                && part.terms.share_in(&old.terms) >= 0.5
        };
        let is_handed_over = |(helper, arguments): &(Hash, Terms)| {
            lost.terms.all().next().is_some()
                && lost.terms.all().all(|term| arguments.has(term))
                && !self.replacements.is_idle(*helper)
        };
        is_in_loop
            || new.calls.iter().take(MAX_CANDIDATES).any(is_handed_over)
            || gained().any(is_merged)
            || (!(values.is_empty() && names.is_empty())
                && self.candidates(&lost.terms).any(is_split_off))
    }
}

/// Whether `new` says at once what `lost`, a check of `old`, said a part of: it compares the whole of
/// a value, matches it with a pattern, or expects the error that `old` caught and looked into.
pub(super) fn takes_over(new: &Check, lost: &Check, old: &Function) -> bool {
    let is_whole = new.compared_variable.is_some_and(|variable| {
        lost.terms.has(variable)
            && (old.checks.iter().take(MAX_CANDIDATES))
                .all(|it| it.compared_variable != Some(variable))
    });
    let mut known = new
        .terms
        .names
        .iter()
        .filter(|&&name| old.terms.has(name))
        .peekable();
    let is_same_call = new.equal.is_some()
        && lost.equal.is_some()
        && !lost.terms.values.is_empty()
        && new.terms.names == lost.terms.names;
    let is_restated = known.peek().is_some()
        && known.all(|&name| lost.terms.has(name))
        && !new.terms.values.is_empty()
        && new.terms.values.iter().all(|&it| !old.terms.has(it))
        && new.has_string
        && !is_same_call;
    let is_of_same_error = new.expects_error
        && new.terms.values.iter().all(|&it| old.terms.has(it))
        && (old.checks.iter().take(MAX_CANDIDATES)).all(|it| !it.expects_error)
        && ERROR_WORDS.iter().any(|word| old.terms.has(hash(word)));
    lost.kind == CheckKind::Assertion && (is_whole || is_restated || is_of_same_error)
}
