//! The tests and helpers that differ between two versions of a file, described in a form that is
//! the same for every language and test framework.

mod always_true;
mod assertions;
mod body;
mod brief;
mod definitions;
mod file;
mod implied;
mod item;
mod lost_failures;
mod presence;
mod skips;
mod tables;
mod test_calls;
mod uses;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

pub(super) use file::{ChangedTests, TestFile};
pub(super) use uses::{Orphans, Test, import_lines, literal, tests_in};

use super::source::{Code, Hash, Kind, hash};

/// The weight of a check that may stand for any number of assertions: a snapshot, or a helper
/// from another file.
pub(super) const ANY_NUMBER: usize = 1000;

/// What a [`Function`] is to the test runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Test,
    /// Any function that the runner does not collect.
    Helper,
    /// A list of cases outside any function.
    Table,
    /// Rust's `mod name;`, which makes the tests of another file run.
    Module,
    /// Any other statement outside a function. It may hold the values that tests use.
    Setup,
}

/// One version of a test, or of something that tests use.
#[derive(Clone, Debug)]
pub(super) struct Function {
    pub role: Role,
    pub name: String,
    pub line: u32,
    /// Equal for an old and a new function that follow the same unchanged one.
    pub place: usize,
    /// Whether it is a test, or its file names it somewhere else. For a statement, whether it only
    /// sets something up.
    pub is_used: bool,
    pub skips: Vec<Skip>,
    /// Its checks, less those that the other version has too.
    pub checks: Vec<Check>,
    /// How many of the checks that the other version has too can fail.
    pub kept_checks: usize,
    /// Whether it has any rows of cases, kept ones too.
    pub has_rows: bool,
    /// Its new calls of functions that its file does not define, each with the function's name.
    /// They are known only if it lost a check.
    pub calls: Vec<(Hash, Terms)>,
    /// The names of its decorators or attributes.
    pub markers: Vec<Hash>,
    /// The names of its variables, sorted.
    pub variables: Vec<Hash>,
    pub terms: Terms,
}

impl Function {
    /// Those of `terms`' names that would be the same in another function.
    pub fn outer_names(&self, terms: &Terms) -> Vec<Hash> {
        let is_outer = |name: &Hash| self.variables.binary_search(name).is_err();
        terms.names.iter().copied().filter(is_outer).collect()
    }

    pub fn is_always_skipped(&self) -> bool {
        self.skips.iter().any(|skip| skip.always)
    }

    pub fn can_fail(&self) -> bool {
        self.kept_checks > 0 || self.checks.iter().any(Check::can_fail)
    }
}

/// Something that keeps a test from running, or from failing.
#[derive(Clone, Debug)]
pub(super) struct Skip {
    pub line: u32,
    pub text: String,
    pub key: Hash,
    /// Whether it has no condition.
    pub always: bool,
    /// How many conditions it has, of which one is enough.
    pub width: usize,
    /// Stands for the condition of a marker such as `skipif`, without its reason.
    pub condition: Option<Hash>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum CheckKind {
    Assertion,
    /// A row of a parameter list or table.
    Case,
    /// A check that is seldom the point of a test: `if err != nil`, or a call of a helper that
    /// sets something up.
    Incidental,
    /// The value of a variable such as `expected`.
    Expected,
}

impl CheckKind {
    fn can_fail_with(self, strength: Strength) -> bool {
        self != Self::Expected && strength <= Strength::Conditional
    }
}

/// Whether an assertion can make its test fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Strength {
    /// It runs, and can fail.
    Full,
    /// It runs only under a condition.
    Conditional,
    /// Its failure is caught.
    Caught,
    /// It is in a dead branch, or in a function that nothing calls.
    Unreachable,
    /// It holds whatever the code does.
    AlwaysTrue,
}

/// An assertion, or something else that decides whether a test passes.
#[derive(Clone, Debug)]
pub(super) struct Check {
    pub kind: CheckKind,
    pub strength: Strength,
    pub line: u32,
    pub text: String,
    pub key: Hash,
    /// The name of the helper that it calls.
    pub helper: Option<Hash>,
    /// How many plain assertions or rows it may stand for.
    pub weight: usize,
    /// Whether it is in a loop or a nested function, and so may run for many values.
    pub is_repeated: bool,
    pub expects_error: bool,
    /// Whether it has a string or a pattern.
    pub has_string: bool,
    /// The variable that it compares as a whole with a value.
    pub compared_variable: Option<Hash>,
    /// The two sides, if it says that they are equal.
    pub equal: Option<[Hash; 2]>,
    /// What it is about, if it only says that there is such a value.
    pub present: Option<Hash>,
    pub terms: Terms,
}

impl Check {
    /// Whether it is what a test is for.
    pub fn is_main(&self) -> bool {
        matches!(self.kind, CheckKind::Assertion | CheckKind::Case)
    }

    pub fn can_fail(&self) -> bool {
        self.kind.can_fail_with(self.strength)
    }

    /// Whether any value of the right type passes it.
    pub fn only_wants_a_value(&self) -> bool {
        self.present.is_some() && presence::is_spelled_as_presence(&self.text)
    }
}

/// The names and the literal values in a piece of code. Both lists are sorted, without repeats.
#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    /// Without keywords and the words of assertion libraries.
    pub names: Vec<Hash>,
    pub values: Vec<Hash>,
}

impl Terms {
    pub fn of<'a>(parts: impl IntoIterator<Item = Code<'a>>) -> Self {
        Self::default().with(parts)
    }

    /// These terms, and those of `parts`.
    fn with<'a>(mut self, parts: impl IntoIterator<Item = Code<'a>>) -> Self {
        for code in parts {
            (0..code.len()).for_each(|index| self.add(code, index));
        }
        self.sorted()
    }

    fn add(&mut self, code: Code<'_>, index: usize) {
        match (code.kind(index), code.at(index)) {
            (Some(Kind::Word), "true" | "True") => self.values.push(hash("true")),
            (Some(Kind::Word), "false" | "False") => self.values.push(hash("false")),
            (Some(Kind::Word), word) if !assertions::is_common_word(word) => {
                self.names.push(hash(word));
            }
            (Some(Kind::Number), _) if is_index(code, index) => {}
            (Some(Kind::Number), number) => {
                let sign = Hash::from(code.before(index) == "-");
                self.values.push(number_hash(number) ^ sign);
            }
            (Some(Kind::Text), _) => {
                let text = code.unquoted(index);
                match text.contains("${") && text.contains('\n') {
                    true => self.values.extend(cells(text)),
                    false => self.values.push(hash(text)),
                }
                self.names.extend(option_names(text).map(|(name, _)| name));
            }
            _ => {}
        }
    }

    fn sorted(mut self) -> Self {
        for list in [&mut self.names, &mut self.values] {
            list.sort_unstable();
            list.dedup();
        }
        self
    }

    pub fn all(&self) -> impl Iterator<Item = Hash> {
        self.names.iter().chain(&self.values).copied()
    }

    /// Whether `term` is among them, as a name or as a string.
    pub fn has(&self, term: Hash) -> bool {
        self.names.binary_search(&term).is_ok() || self.values.binary_search(&term).is_ok()
    }

    /// The share of these terms that `other` has too, from 0 to 1.
    pub fn share_in(&self, other: &Self) -> f32 {
        let found = self.all().filter(|&term| other.has(term)).count();
        found as f32 / self.all().count().max(1) as f32
    }

    /// The share of their terms that both have, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        let both = shared(&self.names, &other.names) + shared(&self.values, &other.values);
        let either = self.all().count() + other.all().count() - both;
        both as f32 / either.max(1) as f32
    }
}

/// Whether the number at `at` picks a part of something, as in `a[0]` or `a[-2:]`.
fn is_index(code: Code<'_>, at: usize) -> bool {
    let start = at - usize::from(code.before(at) == "-");
    code.before(start) == "["
        && matches!(code.at(at + 1), "]" | ":")
        && matches!(
            code.kind(start.wrapping_sub(2)),
            Some(Kind::Word | Kind::Close)
        )
        && !matches!(
            code.at(start - 2),
            "in" | "of" | "return" | "eq" | "must_equal"
        )
}

/// The same for each spelling of a number: `0xff`, `255u8` and `255.0`.
fn number_hash(number: &str) -> Hash {
    if number.bytes().all(|byte| byte.is_ascii_digit()) {
        return hash(number);
    }
    let digits = number.replace('_', "");
    match digits
        .strip_prefix("0x")
        .map(|hex| u64::from_str_radix(hex, 16))
    {
        Some(Ok(value)) => hash(&value.to_string()),
        Some(Err(_)) => hash(&digits),
        None => {
            let bare = digits
                .split(['u', 'i', 'f', 'L', 'n'])
                .next()
                .unwrap_or(&digits);
            hash(bare.strip_suffix(".0").unwrap_or(bare))
        }
    }
}

/// The cells of a table that is written as text, as JUnit and Jest allow.
fn cells(text: &str) -> impl Iterator<Item = Hash> {
    let cells = text.split([',', '|', '\n']);
    let trimmed = cells.map(|cell| cell.trim_matches([' ', '$', '{', '}', '\'', '"', '\r']));
    trimmed
        .filter(|cell| !cell.is_empty())
        .map(|cell| match cell.strip_prefix('-') {
            Some(number) => hash(number) ^ 1,
            None => hash(cell),
        })
}

/// The words of a short string that look like the name of an option or a setting: `--dry-run` and
/// `ui.color`. Each comes with the hash of its spelling as a variable.
pub(super) fn option_names(text: &str) -> impl Iterator<Item = (Hash, &str)> {
    const JOINERS: [char; 3] = ['-', '_', '.'];
    let has_joiner = || memchr::memchr3(b'-', b'_', b'.', text.as_bytes()).is_some();
    let is_searched = (6..=80).contains(&text.len()) && has_joiner();
    let text = if is_searched { text } else { "" };
    let words = text.split(|it: char| !it.is_ascii_alphabetic() && !JOINERS.contains(&it));
    (words.map(|word| word.trim_matches(JOINERS)))
        .filter(|word| word.len() >= 6 && word.contains(JOINERS))
        .map(|word| (hash(&word.replace('-', "_")), word))
}

/// How many of `some` are in the sorted list `all`.
pub(super) fn shared(some: &[Hash], all: &[Hash]) -> usize {
    (some.iter().filter(|it| all.binary_search(it).is_ok())).count()
}

/// Takes out of both lists the items that have an equal in the other, one for one. Returns those
/// taken from `new`.
pub(super) fn cancel<T, K: Eq + std::hash::Hash>(
    old: &mut Vec<T>,
    new: &mut Vec<T>,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    // For each key: how many old items are without an equal, and how many have one.
    let mut counts: HashMap<K, (usize, usize)> = HashMap::new();
    (old.iter()).for_each(|item| counts.entry(key(item)).or_default().0 += 1);
    let has_equal = |item: &mut T| match counts.get_mut(&key(item)) {
        Some((without @ 1.., with)) => {
            (*without, *with) = (*without - 1, *with + 1);
            true
        }
        _ => false,
    };
    let taken = new.extract_if(.., has_equal).collect();
    old.retain(|item| match counts.get_mut(&key(item)) {
        Some((_, with @ 1..)) => {
            *with -= 1;
            false
        }
        _ => true,
    });
    taken
}
