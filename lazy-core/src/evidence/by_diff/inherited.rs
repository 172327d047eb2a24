//! Tests that moved to a class from which others inherit them.
//!
//! A scan does not say which class extends which. So the sign of a subclass is that the change gives
//! it what the tests leave open.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::Hashes;
use super::pairing::{MAX_CANDIDATES, Pair};
use crate::evidence::source::{Hash, hash};
use crate::evidence::test_code::{Function, Role, Skip};

#[derive(Default)]
struct Index<'a> {
    /// The new functions that no runner collects by themselves, by name, each with its file.
    helpers: HashMap<&'a str, Vec<(usize, &'a Function)>>,
    /// The file and the name of each new definition that is no test.
    members: HashSet<(usize, Hash)>,
    /// The names of the new methods that are marked `@Override`.
    overrides: Hashes,
}

pub(super) struct Inherited<'a> {
    pairs: &'a [Pair],
    index: OnceCell<Index<'a>>,
}

impl<'a> Inherited<'a> {
    pub fn new(pairs: &'a [Pair]) -> Self {
        let index = OnceCell::new();
        Self { pairs, index }
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for (file, new) in self.pairs.iter().flat_map(|pair| &pair.new) {
                if new.role != Role::Test {
                    index.members.insert((*file, hash(&new.name)));
                }
                if new.role == Role::Helper {
                    index
                        .helpers
                        .entry(&new.name)
                        .or_default()
                        .push((*file, new));
                }
                if new.markers.contains(&hash("Override")) {
                    index.overrides.insert(hash(&new.name));
                }
            }
            index
        })
    }

    /// Whether `test`, which `file` lost, is now whole in another file, and `file` has a class that
    /// is empty or defines a name that the test uses there.
    pub fn by_mixin(&self, file: usize, test: &Function) -> bool {
        let index = self.index();
        let count = |it: &Function| it.checks.iter().filter(|it| it.can_fail()).count();
        let is_moved = |&(to, moved): &(usize, &Function)| {
            let mut left_open = moved.terms.names.iter().copied().chain([hash("pass")]);
            to != file
                && moved.skips.len() <= test.skips.len()
                && count(moved) >= count(test)
                && left_open.any(|name| index.members.contains(&(file, name)))
        };
        let named = index.helpers.get(&*test.name).into_iter().flatten();
        named.take(MAX_CANDIDATES).any(is_moved)
    }

    /// Whether only an abstract class keeps `new` from running as `old` did, and the change overrides
    /// a method that `new` calls.
    pub fn by_subclass(&self, old: &Function, new: &Function) -> bool {
        let is_abstract = |skip: &Skip| skip.text.split_whitespace().any(|it| it == "abstract");
        let is_known = |skip: &Skip| old.skips.iter().any(|it| it.key == skip.key);
        new.skips.iter().all(|it| is_abstract(it) || is_known(it))
            && (new.terms.names.iter()).any(|it| self.index().overrides.contains(it))
    }
}
