//! Whether a check that a test lost lives on elsewhere in the change: in another test, in a helper,
//! or as a row of a table.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::Hashes;
use super::pairing::{MAX_CANDIDATES, Pair};
use crate::evidence::source::{Hash, hash};
use crate::evidence::test_code::{ANY_NUMBER, Check, CheckKind, Function, Role, shared};

/// A new check that can fail, in a function that runs.
#[derive(Clone, Copy)]
struct Added<'a> {
    function: &'a Function,
    check: &'a Check,
    /// Whether the function has new cases.
    has_cases: bool,
}

/// The checks that a change adds.
pub(super) struct Replacements<'a> {
    pairs: &'a [Pair],
    /// The changed helpers, by name.
    helpers: HashMap<Hash, &'a Function>,
    /// For each check's key, how many lost checks it can still stand for.
    keys: RefCell<HashMap<Hash, usize>>,
    /// The changed helpers that a changed test names.
    called: Hashes,
    by_value: OnceCell<HashMap<Hash, Vec<Added<'a>>>>,
}

impl<'a> Replacements<'a> {
    pub fn new(pairs: &'a [Pair]) -> Self {
        let functions = pairs.iter().filter_map(|pair| Some(&pair.new.as_ref()?.1));
        let helpers = functions.filter(|function| function.role == Role::Helper);
        let mut replacements = Self {
            pairs,
            helpers: helpers.map(|it| (hash(&it.name), it)).collect(),
            keys: RefCell::default(),
            called: Hashes::new(),
            by_value: OnceCell::new(),
        };
        replacements.called = (pairs.iter().flat_map(|pair| &pair.new))
            .filter(|(_, function)| function.role == Role::Test)
            .flat_map(|(_, function)| function.terms.names.iter().copied())
            .filter(|name| replacements.helpers.contains_key(name))
            .collect();
        let mut keys = HashMap::<Hash, usize>::new();
        for Added {
            function,
            check,
            has_cases,
        } in replacements.added()
        {
            let is_shared = function.role != Role::Test || has_cases;
            let count = keys.entry(check.key).or_default();
            *count = count.saturating_add(if is_shared { usize::MAX } else { 1 });
        }
        replacements.keys = keys.into();
        replacements
    }

    /// Whether `function` is a test that is not skipped, or something that tests use.
    pub fn runs(&self, function: &Function) -> bool {
        (function.is_used || self.called.contains(&hash(&function.name)))
            && !function.is_always_skipped()
    }

    fn added(&self) -> impl Iterator<Item = Added<'a>> {
        self.pairs.iter().flat_map(move |pair| {
            let function = pair
                .new
                .as_ref()
                .map(|(_, new)| new)
                .filter(|new| self.runs(new));
            function.into_iter().flat_map(move |function| {
                let checks = function
                    .checks
                    .iter()
                    .filter(|it| self.can_fail(it) || it.kind == CheckKind::Expected);
                let has_cases = function.checks.iter().any(|it| it.kind == CheckKind::Case);
                checks.map(move |check| Added {
                    function,
                    check,
                    has_cases,
                })
            })
        })
    }

    /// Whether `check` can fail, given what the change makes of the helper that it calls.
    pub fn can_fail(&self, check: &Check) -> bool {
        let is_from_another_file = check.weight == ANY_NUMBER;
        check.can_fail()
            && !(is_from_another_file && check.helper.is_some_and(|it| self.is_idle(it)))
    }

    /// Whether `lost` said what a value is, and `new` or its helper only says that there is one.
    pub fn is_too_weak(&self, new: &Check, lost: &Check) -> bool {
        lost.equal.is_some()
            && (new.only_wants_a_value() || new.helper.is_some_and(|it| self.only_wants_values(it)))
    }

    /// Whether `name` is a changed helper that only says that there are values.
    pub fn only_wants_values(&self, name: Hash) -> bool {
        self.helpers.get(&name).is_some_and(|it| {
            it.kept_checks == 0
                && !it.checks.is_empty()
                && it.checks.iter().all(Check::only_wants_a_value)
        })
    }

    /// Whether `name` is a changed helper that cannot fail.
    pub fn is_idle(&self, name: Hash) -> bool {
        self.helpers.get(&name).is_some_and(|it| !it.can_fail())
    }

    /// How many assertions the changed helper `name` has. It may be in any file.
    pub fn assertions_in(&self, name: Hash) -> usize {
        let helper = self.helpers.get(&name);
        helper.map_or(0, |it| {
            it.kept_checks + it.checks.iter().filter(|it| it.can_fail()).count()
        })
    }

    /// Whether the same check was added elsewhere. Each added one answers for one that was lost,
    /// unless it is in a helper or runs for many cases.
    pub fn take_same(&self, lost: &Check) -> bool {
        let mut keys = self.keys.borrow_mut();
        let left = keys.get_mut(&lost.key).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    }

    /// Whether a new check has all of `values`, and is about one of `names`.
    pub fn covers(&self, values: &[Hash], names: &[Hash]) -> bool {
        let is_about = |added: &Added<'_>| {
            added.function.role == Role::Table
                || (added.function.role == Role::Helper && added.check.kind == CheckKind::Case)
                || names.is_empty()
                || shared(names, &added.function.terms.names) > 0
                || (added.check.helper.and_then(|name| self.helpers.get(&name)))
                    .is_some_and(|helper| shared(names, &helper.terms.names) > 0)
        };
        let has_values = |added: &Added<'_>| {
            if added.check.kind == CheckKind::Incidental
                && added
                    .check
                    .helper
                    .is_some_and(|it| names.binary_search(&it).is_ok())
                && added.check.weight == ANY_NUMBER
            {
                // The old test called it too, so it is the code under test and no helper.
                return false;
            }
            // What a row or a helper's call leaves out may be in the assertion that it feeds.
            let helper = added.check.helper.and_then(|name| self.helpers.get(&name));
            let is_row = added.check.kind == CheckKind::Case;
            let own = added
                .function
                .checks
                .iter()
                .take(MAX_CANDIDATES)
                .filter(|it| is_row && it.kind != CheckKind::Case);
            let lists = [&added.check.terms]
                .into_iter()
                .chain(own.map(|it| &it.terms))
                .chain(helper.map(|it| &it.terms));
            (values.iter()).all(|value| {
                lists
                    .clone()
                    .any(|it| it.values.binary_search(value).is_ok())
            })
        };
        let index = self.by_value();
        let mut lists: Vec<_> = values.iter().filter_map(|value| index.get(value)).collect();
        lists.sort_by_key(|list| list.len());
        let mut candidates =
            (lists.into_iter().take(4)).flat_map(|list| list.iter().take(MAX_CANDIDATES));
        candidates.any(|added| has_values(added) && is_about(added))
    }

    /// Whether most of `values` are new in one of the functions that have the check `key`.
    pub fn has_inputs(&self, values: &[Hash], key: Hash) -> bool {
        let candidates = self.by_value().get(&!key).into_iter().flatten();
        candidates.take(MAX_CANDIDATES).any(|added| {
            let found = shared(values, &added.function.terms.values);
            !added.has_cases && found * 3 >= values.len() * 2
        })
    }

    /// The added checks by each of their values, and by the complement of their key.
    fn by_value(&self) -> &HashMap<Hash, Vec<Added<'a>>> {
        self.by_value.get_or_init(|| {
            let mut index = HashMap::<Hash, Vec<_>>::new();
            for added in self.added() {
                for value in added
                    .check
                    .terms
                    .values
                    .iter()
                    .copied()
                    .chain([!added.check.key])
                {
                    index.entry(value).or_default().push(added);
                }
            }
            index
        })
    }
}
