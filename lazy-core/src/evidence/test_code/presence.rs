//! What tells an exact assertion from one that only says that there is a value.

use super::assertions::{find, operands};
use crate::evidence::source::{Code, Hash};

/// The assertions and matchers that any value of the right type passes.
const MATCHERS: [&str; 17] = [
    "assertIsNotNone",
    "assertIsInstance",
    "assertNotNull",
    "assertInstanceOf",
    "isNotNull",
    "isNotEmpty",
    "toBeDefined",
    "toBeTruthy",
    "toBeInstanceOf",
    "toBeTypeOf",
    "NotNil",
    "NotEmpty",
    "NotZero",
    "refute_nil",
    "refute_empty",
    "be_truthy",
    "be_a",
];

/// The matchers that say so when they are negated.
const NEGATED: [&str; 4] = ["toBeNull", "toBeUndefined", "be_nil", "be_empty"];

/// What may follow a value in a condition that says no more than that it is there.
const ENDINGS: [&[&str]; 12] = [
    &["is", "not", "None"],
    &["!=", "None"],
    &["!=", "null"],
    &["!==", "null"],
    &["!=", "undefined"],
    &["!==", "undefined"],
    &["!=", "nil"],
    &[".", "is_some", "(", ")"],
    &[".", "is_ok", "(", ")"],
    &[".", "length", ">", "0"],
    &[".", "length"],
    &[".", "len", "(", ")", ">", "0"],
];

fn without_ending<'a>(code: Code<'a>, ending: &[&str]) -> Option<Code<'a>> {
    let start = code.len().checked_sub(ending.len())?;
    (code.from(start).starts_with(ending)).then(|| code.to(start))
}

/// Stands for what `assertion` is about, if it only says that this is present, true or of a type.
pub(super) fn said_to_be_present(assertion: Code<'_>) -> Option<Hash> {
    let at = find(assertion)?;
    let word = assertion.at(at + 2 * usize::from(assertion.at(at + 1) == "."));
    let is_of_truth = matches!(word, "assert" | "assertTrue" | "ok" | "truthy");
    let is_negated = || assertion.find(&["not", "not_to", "to_not"]).is_some();
    let has_matcher = || match assertion.find(&MATCHERS) {
        Some(_) => !is_negated(),
        None => assertion.find(&NEGATED).is_some() && is_negated(),
    };
    if !is_of_truth && !has_matcher() {
        return None;
    }
    let value = *operands(assertion, at).first()?;
    let value = match value.at(0) {
        _ if !is_of_truth => value,
        "!" => without_ending(value.from(1), &[".", "is_empty", "(", ")"])?,
        "isinstance" | "bool" | "len"
            if matches!(value.from(value.after(1)).text(), "" | "> 0" | ">= 0") =>
        {
            *value.inside(1).split(&[","]).first()?
        }
        _ => (ENDINGS.iter().find_map(|it| without_ending(value, it))).unwrap_or(value),
    };
    Some(value.key())
}

/// Whether the words of an assertion say no more than that a value is there, or is of a type.
pub(super) fn is_spelled_as_presence(assertion: &str) -> bool {
    let mut words = assertion.split(|it: char| !it.is_alphanumeric() && it != '_');
    let tight: String = assertion.split_whitespace().collect();
    let is_ending = |ending: &&[&str]| {
        let end = tight.trim_end_matches([')', ';']);
        end.ends_with(ending.concat().trim_end_matches(')'))
    };
    !assertion.contains(" and ")
        && !assertion.contains("&&")
        && (ENDINGS.iter().any(is_ending)
            || words
                .any(|it| MATCHERS.contains(&it) || NEGATED.contains(&it) || it == "isinstance"))
}

/// Stands for each of the two `sides` of an equality, unless that only says that one is true.
pub(super) fn compared_exactly(sides: &[Code<'_>]) -> Option<[Hash; 2]> {
    let key = |side: &Code<'_>| {
        let value = without_ending(*side, &[".", "unwrap", "(", ")"]).unwrap_or(*side);
        (!matches!(value.text(), "true" | "True")).then(|| value.key())
    };
    Some([key(sides.first()?)?, key(sides.get(1)?)?])
}
