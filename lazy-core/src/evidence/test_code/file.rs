//! Comparing the two versions of one file, so that only the functions that differ are read.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet, VecDeque};

use super::body::{Body, Found};
use super::brief::Brief;
use super::definitions::{Definition, Definitions};
use super::{
    Check, CheckKind, Function, Role, Skip, Terms, assertions, cancel, lost_failures, presence,
    tables,
};
use crate::evidence::source::{Code, Hash, Kind, Source, hash};

/// Through how many helpers an assertion is followed.
const MAX_HELPER_DEPTH: usize = 4;

/// For how many changed helpers the unread tests are searched. With more, to read them is quicker.
const MAX_SEARCHED_HELPERS: usize = 16;

/// One version of a file with tests.
pub struct TestFile<'a> {
    pub source: Source<'a>,
    /// False for Rust code with inline tests.
    pub has_only_tests: bool,
    /// Whether the runner looks for tests in a file of its name.
    pub is_collected: bool,
}

/// How the tests of one file changed.
#[derive(Debug, Default)]
pub struct ChangedTests {
    /// Each function before and after, where the two differ. They are paired by name.
    pub functions: Vec<(Option<Function>, Option<Function>)>,
    /// The new markers that keep all other tests from running.
    pub only: Vec<Skip>,
    /// The new skips in hooks that the runner calls for the tests of other files.
    pub in_hooks: Vec<Skip>,
}

/// What the helpers of a file do, found out when one is first called.
pub(super) struct Helpers<'a, 'h> {
    by_name: HashMap<&'a str, &'h Definition<'a>>,
    known: RefCell<HashMap<&'a str, Summary>>,
    depth: Cell<usize>,
}

#[derive(Clone, Copy)]
struct Summary {
    assertions: usize,
    skips: bool,
    swallows: bool,
}

impl<'a, 'h> Helpers<'a, 'h> {
    /// How many of the assertions of the helper `name` can fail. `None` if the file has no such helper.
    pub fn assertions(&'h self, name: &str) -> Option<usize> {
        Some(self.summary(name)?.assertions)
    }

    pub fn skips(&'h self, name: &str) -> bool {
        self.summary(name).is_some_and(|it| it.skips)
    }

    /// Whether the helper `name` drops the failures of a function that it is given.
    pub fn swallows(&'h self, name: &str) -> bool {
        self.summary(name).is_some_and(|it| it.swallows)
    }

    fn summary(&'h self, name: &str) -> Option<Summary> {
        let helper = self.by_name.get(name)?;
        if let Some(&known) = self.known.borrow().get(name) {
            return Some(known);
        }
        if self.depth.get() == MAX_HELPER_DEPTH {
            return None;
        }
        // What a helper that calls itself finds.
        let mut summary = Summary {
            assertions: 1,
            skips: false,
            swallows: false,
        };
        self.known.borrow_mut().insert(helper.name, summary);
        self.depth.update(|depth| depth + 1);
        let body = Body::of(helper, self);
        self.depth.update(|depth| depth - 1);
        let weights = body
            .checks
            .iter()
            .filter(|it| it.kind.can_fail_with(it.strength))
            .map(|check| check.weight);
        let unseen = body.checks.is_empty() && assertions::may_fail(helper.body);
        summary.assertions = weights.fold(usize::from(unseen), usize::saturating_add);
        summary.skips = body.skips.iter().any(Skip::is_said);
        summary.swallows =
            summary.assertions == 0 && lost_failures::has_swallowing_handler(helper.body);
        self.known.borrow_mut().insert(helper.name, summary);
        Some(summary)
    }
}

/// One version of a file, with what is found out about it on demand.
struct Version<'a, 'h> {
    code: Option<Code<'a>>,
    helpers: Helpers<'a, 'h>,
    /// The bodies of the tests that were left unread.
    unread: Vec<&'a str>,
    /// How often each name is mentioned, and whether a loop runs over it.
    mentions: OnceCell<HashMap<&'a str, (usize, bool)>>,
}

impl<'a, 'h> Version<'a, 'h> {
    fn new(file: Option<&'a TestFile<'a>>, definitions: &'h [Definition<'a>]) -> Self {
        let helpers = definitions.iter().filter(|it| it.role == Role::Helper);
        Self {
            code: file.map(|file| file.source.code()),
            helpers: Helpers {
                by_name: helpers.map(|it| (it.name, it)).collect(),
                known: RefCell::default(),
                depth: Cell::new(0),
            },
            unread: (definitions.iter().map(|it| it.body))
                .filter(|body| body.is(0, Kind::Unread))
                .map(Code::text)
                .collect(),
            mentions: OnceCell::new(),
        }
    }

    /// Whether the body of a test that was left unread has `name`.
    fn may_call_unread(&self, name: &str) -> bool {
        self.unread.iter().any(|body| body.contains(name))
    }

    fn mentions(&self, name: &str, wanted: &HashSet<&'a str>) -> (usize, bool) {
        let count = || {
            let mut mentions = HashMap::<_, (usize, bool)>::new();
            // Comparing lengths first spares most words the hash.
            let lengths = wanted
                .iter()
                .fold(0u64, |all, name| all | 1 << (name.len() % 64));
            for (code, at) in self
                .code
                .into_iter()
                .flat_map(|code| (0..code.len()).map(move |at| (code, at)))
            {
                let word = code.unquoted(at);
                if lengths >> (word.len() % 64) & 1 == 1
                    && wanted.contains(word)
                    && !is_of_another(code, at)
                {
                    let entry = mentions.entry(word).or_default();
                    *entry = (entry.0 + 1, entry.1 || tables::is_iterated_at(code, at));
                }
            }
            mentions
        };
        self.mentions
            .get_or_init(count)
            .get(name)
            .copied()
            .unwrap_or_default()
    }
}

impl ChangedTests {
    /// `None` if the answer depends on a body that was left unread.
    pub fn between<'a>(
        old: Option<&'a TestFile<'a>>,
        new: Option<&'a TestFile<'a>>,
    ) -> Option<Self> {
        let definitions = |file: Option<&'a TestFile<'a>>| {
            let found =
                file.map(|it| Definitions::of(&it.source, it.has_only_tests, it.is_collected));
            found.unwrap_or_default()
        };
        let (before, after) = (definitions(old), definitions(new));
        let (mut pairs, places) = differing(&before.all, &after.all);
        // Only the values that such a statement adds count.
        pairs.retain(|&(old, _)| old.is_none_or(|old| old.role != Role::Setup));
        let is_unread = |it: &Definition<'_>| it.body.is(0, Kind::Unread);
        let needs_all = |&(old, new): &Pair<'_, '_>| {
            // Any test may loop over a table.
            (old.iter().chain(&new)).any(|it| is_unread(it) || it.role == Role::Table)
        };
        let helpers = pairs
            .iter()
            .filter(|(old, new)| old.or(*new).is_some_and(|it| it.role == Role::Helper));
        if (helpers.count() > MAX_SEARCHED_HELPERS || pairs.iter().any(needs_all))
            && before.all.iter().chain(&after.all).any(is_unread)
        {
            return None;
        }
        let named = pairs.iter().flat_map(|(old, new)| old.iter().chain(new));
        let wanted: HashSet<&str> = named
            .filter(|it| matches!(it.role, Role::Helper | Role::Table))
            .map(|it| it.name)
            .collect();
        let versions = [
            Version::new(old, &before.all),
            Version::new(new, &after.all),
        ];
        let mut only = [before.only.clone(), after.only.clone()];
        let mut functions = Vec::new();
        for (old, new) in pairs {
            let mut brief = (old.zip(new)).and_then(|(old, new)| {
                Brief::of([old, new], versions.each_ref().map(|it| &it.helpers))
            });
            let mut calls = [Vec::new(), Vec::new()];
            let mut read = |side: usize, definition| {
                let definition: &Definition<'_> = definition;
                let version = &versions[side];
                let (mut body, terms) = match brief.as_mut().and_then(|it| it.take(side)) {
                    Some(read) => read,
                    None => (Body::of(definition, &version.helpers), terms(definition)),
                };
                only[side].append(&mut body.only);
                let is_used = match definition.role {
                    Role::Test | Role::Module => true,
                    Role::Setup => !assertions::may_fail(definition.body),
                    _ if body.checks.is_empty() => false,
                    // A second test of its name has taken its place.
                    Role::Helper if definition.is_shadowed => false,
                    Role::Helper if is_called_by_runner(definition) => true,
                    Role::Helper => {
                        version.mentions(definition.name, &wanted).0 > 1
                            || version.may_call_unread(definition.name)
                    }
                    Role::Table => version.mentions(definition.name, &wanted).1,
                };
                if definition.role == Role::Table && !is_used {
                    body.checks.clear();
                }
                let place = places[side][definition.index];
                let function = function(definition, &mut body, terms, is_used, place);
                let keyed = body
                    .checks
                    .into_iter()
                    .map(|check| (check.code.key(), check));
                calls[side] = body.calls;
                (function, keyed.collect::<Vec<_>>())
            };
            let (mut old, mut new) = (old.map(|it| read(0, it)), new.map(|it| read(1, it)));
            if let (Some((old, lost)), Some((new, gained))) = (&mut old, &mut new) {
                let kept = cancel(lost, gained, |(key, check)| (*key, check.strength));
                old.kept_checks = kept
                    .iter()
                    .filter(|(_, it)| it.kind.can_fail_with(it.strength))
                    .count();
                new.kept_checks = old.kept_checks;
                if !lost.is_empty() {
                    let named = calls[1].iter().map(|it| (hash(it.at(0)), *it));
                    let added = named.filter(|&(name, _)| !old.terms.has(name));
                    new.calls = added
                        .map(|(name, call)| (name, Terms::of([call])))
                        .collect();
                }
            }
            let finish = |(function, checks): (Function, Vec<(Hash, Found<'_>)>)| Function {
                checks: checks
                    .into_iter()
                    .map(|(key, found)| check(key, &found))
                    .collect(),
                ..function
            };
            functions.push((old.map(finish), new.map(finish)));
        }
        let [mut had, mut only] = only;
        cancel(&mut had, &mut only, |marker| marker.key);
        if only.len() <= had.len() {
            only.clear();
        }
        let (mut had, mut in_hooks) = (before.in_hooks.clone(), after.in_hooks.clone());
        cancel(&mut had, &mut in_hooks, |skip| skip.always);
        Some(Self {
            functions,
            only,
            in_hooks,
        })
    }
}

/// Whether the runner calls `helper` before or after each test.
fn is_called_by_runner(helper: &Definition<'_>) -> bool {
    let name = helper.name.to_ascii_lowercase();
    name.starts_with("setup")
        || name.starts_with("teardown")
        || (helper.attributes.iter())
            .any(|it| it.name.starts_with("Before") || it.name.starts_with("After"))
}

/// Whether the name at `at` is a member of something other than the test itself.
fn is_of_another(code: Code<'_>, at: usize) -> bool {
    code.before(at) == "."
        && !matches!(
            code.at(at.wrapping_sub(2)),
            "self" | "this" | "cls" | "s" | "suite"
        )
}

type Pair<'a, 'h> = (Option<&'h Definition<'a>>, Option<&'h Definition<'a>>);

/// The definitions that are on one side only, or differ between the two. With them comes the
/// [`Function::place`] of every old and new definition.
fn differing<'a, 'h>(
    old: &'h [Definition<'a>],
    new: &'h [Definition<'a>],
) -> (Vec<Pair<'a, 'h>>, [Vec<usize>; 2]) {
    let is_same = |old: &Definition<'_>, new: &Definition<'_>| {
        old.whole.text() == new.whole.text()
            && old
                .skips
                .iter()
                .map(|it| it.key)
                .eq(new.skips.iter().map(|it| it.key))
            && old
                .tables
                .iter()
                .map(|it| it.text())
                .eq(new.tables.iter().map(|it| it.text()))
    };
    let name = |it: &Definition<'a>| (it.role, it.scope, it.name);
    let mut by_name = HashMap::<_, VecDeque<usize>>::new();
    (new.iter().enumerate())
        .for_each(|(at, it)| by_name.entry(name(it)).or_default().push_back(at));
    let mut is_paired = vec![false; new.len()];
    let mut take = |old: &Definition<'a>, must_be_same: bool| {
        let candidates = by_name.get_mut(&name(old))?;
        // Tests may share a title, or have none. Only the next few are tried.
        let at =
            (candidates.iter().take(16)).position(|&at| !must_be_same || is_same(old, &new[at]))?;
        let at = candidates.remove(at)?;
        is_paired[at] = true;
        Some(&new[at])
    };
    let mut places = [vec![0; old.len()], vec![0; new.len()]];
    let mut is_changed = |old: &&Definition<'a>| {
        let same = take(old, true);
        if let Some(new) = same.filter(|it| it.role == Role::Test) {
            (places[0][old.index], places[1][new.index]) = (new.index + 1, new.index + 1);
        }
        same.is_none()
    };
    let changed: Vec<_> = old.iter().filter(&mut is_changed).collect();
    for places in &mut places {
        for at in 1..places.len() {
            if places[at] == 0 {
                places[at] = places[at - 1];
            }
        }
    }
    let mut pairs: Vec<Pair<'a, 'h>> = changed
        .into_iter()
        .map(|old| (Some(old), take(old, false)))
        .collect();
    if pairs
        .iter()
        .any(|(old, new)| new.is_none() && old.is_some_and(|it| it.role == Role::Test))
    {
        // To remove one of two equal tests is to remove none.
        let whole =
            |it: &Definition<'_>, body| (it.scope, body, it.attributes.len(), it.skips.len());
        // An unread body is known only by its text.
        let text = |it: &Definition<'_>| hash(it.body.text().trim().trim_end_matches(';'));
        let key = |it: &Definition<'_>| match it.body.is(0, Kind::Unread) {
            true => text(it),
            false => it.body.key(),
        };
        let remaining = new
            .iter()
            .zip(&is_paired)
            .filter(|&(it, &is_paired)| is_paired && it.role == Role::Test);
        let remaining: HashSet<_> = remaining.map(|(it, _)| whole(it, key(it))).collect();
        pairs.retain(|(old, new)| {
            new.is_some()
                || old.is_some_and(|it| {
                    !it.tables.is_empty()
                        || it.attributes.len() > 1
                        || ![key(it), text(it)]
                            .iter()
                            .any(|&body| remaining.contains(&whole(it, body)))
                })
        });
    }
    let added = new
        .iter()
        .zip(is_paired)
        .filter(|(_, is_paired)| !is_paired);
    pairs.extend(added.map(|(new, _)| (None, Some(new))));
    (pairs, places)
}

fn function(
    definition: &Definition<'_>,
    read: &mut Body<'_, '_>,
    terms: Terms,
    is_used: bool,
    place: usize,
) -> Function {
    let mut variables: Vec<_> = read.variables.keys().map(|name| hash(name)).collect();
    variables.sort_unstable();
    let name = definition.name;
    Function {
        role: definition.role,
        name: name[..name.floor_char_boundary(200)].into(),
        line: definition.item.line(),
        place,
        is_used,
        skips: std::mem::take(&mut read.skips),
        has_rows: read.checks.iter().any(|it| it.kind == CheckKind::Case),
        variables,
        calls: Vec::new(),
        markers: (definition.attributes.iter().map(|it| hash(it.name))).collect(),
        checks: Vec::new(),
        kept_checks: 0,
        terms,
    }
}

pub(super) fn terms(definition: &Definition<'_>) -> Terms {
    let body = definition.body;
    let docstring = usize::from(body.is(0, Kind::Text) && body.starts_line(1));
    let arguments = definition.attributes.iter().map(|it| it.arguments);
    let tables = definition.tables.iter().copied();
    Terms::of(arguments.chain(tables).chain([body.from(docstring)]))
}

fn check(key: Hash, found: &Found<'_>) -> Check {
    let is_assertion = found.kind == CheckKind::Assertion;
    let assertion = is_assertion.then_some(found.code);
    let sides = assertion.and_then(assertions::equal_sides);
    Check {
        kind: found.kind,
        strength: found.strength,
        line: found.code.line(),
        text: found.code.quote(),
        key,
        helper: found.helper.map(hash),
        weight: found.weight,
        is_repeated: found.is_repeated,
        has_string: (0..found.code.len()).any(|at| found.code.is(at, Kind::Text)),
        expects_error: is_assertion && assertions::expects_error(found.code),
        compared_variable: (sides.as_deref().and_then(assertions::variable_among)).map(hash),
        equal: sides.as_deref().and_then(presence::compared_exactly),
        present: (assertion.filter(|_| sides.is_none())).and_then(presence::said_to_be_present),
        terms: match found.kind {
            CheckKind::Case => tables::terms(found.code),
            _ => Terms::of([assertions::without_message(found.code)]),
        },
    }
}
