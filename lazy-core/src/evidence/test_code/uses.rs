//! What the tests of one file use: their values, and the names of the code under test.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::definitions::{Definition, Definitions};
use super::item::Item;
use super::{Role, Terms, file, test_calls};
use crate::evidence::source::{Code, Hash, Kind, MAX_DEPTH, Source, hash};

/// The value of the string or number at `at`, as [`Terms`] has it.
pub(in crate::evidence) fn literal(code: Code<'_>, at: usize) -> Option<Hash> {
    let mut terms = Terms::default();
    if code.is(at, Kind::Text) || code.is(at, Kind::Number) {
        terms.add(code, at);
    }
    terms.values.pop()
}

/// A longer string of a test is a document, or a snapshot.
const MAX_STRING_BYTES: usize = 80;

pub(in crate::evidence) struct Test<'a> {
    pub name: &'a str,
    /// With those of the tables, fixtures and helpers that it names.
    pub terms: Terms,
    /// The short ones of its body, its cases and those tables.
    pub strings: Vec<&'a str>,
}

fn strings<'a>(definition: &Definition<'a>) -> Vec<&'a str> {
    let arguments = definition.attributes.iter().map(|it| it.arguments);
    let parts = arguments
        .chain(definition.tables.iter().copied())
        .chain([definition.body]);
    let of_part = |code: Code<'a>| {
        let texts = (0..code.len()).filter(move |&at| code.is(at, Kind::Text));
        texts.map(move |at| code.unquoted(at))
    };
    parts
        .flat_map(of_part)
        .filter(|it| it.len() <= MAX_STRING_BYTES)
        .collect()
}

pub(in crate::evidence) fn tests_in<'a>(source: &'a Source<'a>, only_tests: bool) -> Vec<Test<'a>> {
    let all = Definitions::of(source, only_tests, true).all;
    let (tests, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.role == Role::Test);
    let others: HashMap<Hash, _> = (others.into_iter())
        .map(|it| (hash(it.name), (it, file::terms(it))))
        .collect();
    let test = |definition: &Definition<'a>| {
        let (mut terms, mut texts) = (file::terms(definition), strings(definition));
        let named = terms.names.iter().copied().chain([hash("setUp")]);
        for (other, its) in Vec::from_iter(named.filter_map(|name| others.get(&name))) {
            terms.names.extend(&its.names);
            terms.values.extend(&its.values);
            if other.role == Role::Table {
                texts.extend(strings(other));
            }
        }
        Test {
            name: definition.name,
            terms: terms.sorted(),
            strings: texts,
        }
    };
    tests.into_iter().map(test).collect()
}

/// The lines of the statements that import something, counted from 0.
pub(in crate::evidence) fn import_lines(source: &Source<'_>) -> HashSet<usize> {
    let code = source.code();
    let starts = (0..code.len()).filter(|&at| code.starts_line(at) || at == 0);
    let mut lines = HashSet::new();
    for rest in starts.map(|at| code.from(at)) {
        let mut ends = rest.top().skip(1);
        let end = ends.find(|&at| rest.starts_line(at) || rest.is(at, Kind::Close));
        let statement = rest.to(end.unwrap_or(rest.len()));
        if is_import(statement) {
            lines.extend(lines_of(statement));
        }
    }
    lines
}

fn is_import(statement: Code<'_>) -> bool {
    match statement.at(0) {
        "import" | "from" | "use" | "require" | "require_relative" => statement.at(1) != ".",
        "const" | "let" | "var" => statement
            .find(&["="])
            .is_some_and(|at| statement.at(at + 1) == "require"),
        _ => false,
    }
}

fn lines_of(code: Code<'_>) -> Range<usize> {
    // A Python block closes where the next statement starts.
    let is_written = |&at: &usize| !code.at(at).trim().is_empty();
    let last = (0..code.len()).rfind(is_written).unwrap_or(0);
    code.line() as usize - 1..code.to(last + 1).last_line() as usize
}

/// The tests and statements of an old file that use removed code, and that the new file lacks.
pub(in crate::evidence) struct Orphans<'a> {
    /// The removed names, and those of the helpers that went with them.
    names: HashSet<&'a str>,
    kept: HashSet<&'a str>,
    /// Counted from 0.
    pub lines: Vec<Range<usize>>,
    /// Whether that is all of the tests.
    pub is_all: bool,
}

impl<'a> Orphans<'a> {
    pub fn of(old: Code<'a>, new: &'a str, removed: impl Iterator<Item = &'a str>) -> Self {
        let mut found = Self {
            names: removed.collect(),
            kept: new.lines().map(str::trim).collect(),
            lines: Vec::new(),
            is_all: false,
        };
        // The second pass finds the tests of a helper that is defined below them.
        found.block(old, 0, false);
        found.lines.clear();
        found.is_all = found.block(old, 0, false);
        found
    }

    fn uses(&self, code: Code<'_>) -> bool {
        code.words().any(|word| self.names.contains(word))
    }

    fn is_gone(&self, code: Code<'_>) -> bool {
        let first = code.text().lines().next().unwrap_or_default().trim();
        !self.kept.contains(first) && !self.kept.contains(&*format!("{first};"))
    }

    /// Returns whether no test is left in `block`, which may be that of a group that `is_gone`.
    fn block(&mut self, block: Code<'a>, depth: usize, is_gone: bool) -> bool {
        let (mut has_tests, mut lost_setup) = (false, false);
        for statement in block.statements() {
            let code = statement.attributes().1;
            let (name, body, is_group) = match Item::of(code) {
                Item::Container(_, _, body) => ("", Some(body), true),
                Item::Call(call) => ("", Some(call.body), call.is_group),
                Item::Function(name, body) => (name, Some(body), false),
                Item::Wrapper => ("", Some(code.to(0)), false),
                Item::Other => ("", None, false),
            };
            if is_import(code) || !self.uses(statement) || depth == MAX_DEPTH {
                has_tests |= body.is_some();
                continue;
            }
            let (inside, is_gone) = (self.lines.len(), is_gone || self.is_gone(code));
            let is_empty =
                body.is_none_or(|body| self.block(body, depth + 1, is_gone) || !is_group);
            if is_empty && is_gone {
                self.lines.truncate(inside);
                self.lines.push(lines_of(statement));
                self.names.extend(Some(name).filter(|it| !it.is_empty()));
                lost_setup |=
                    name.to_ascii_lowercase().starts_with("setup") || test_calls::is_hook(code);
            } else {
                has_tests |= body.is_some();
            }
        }
        !has_tests || lost_setup
    }
}
