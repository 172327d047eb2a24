//! Conditions and assertions whose result does not depend on the code under test.

use super::assertions::{is_comparison, is_standard, operands};
use crate::evidence::source::Language::{JavaScript, Python};
use crate::evidence::source::{Code, Kind};

/// The value of a condition that does not depend on anything.
pub(super) fn constant(condition: Code<'_>) -> Option<bool> {
    let plain = |code: Code<'_>| {
        let is_negated = matches!(code.at(0), "!" | "not");
        let code = code.from(usize::from(is_negated)).unwrapped();
        let value = match code.text() {
            "true" | "True" | "1" => true,
            "false" | "False" | "0" | "None" | "nil" | "null" | "undefined" => false,
            _ if code.len() == 3 && code.is(0, Kind::Number) && code.is(2, Kind::Number) => {
                match code.at(1) {
                    "==" | "===" => code.at(0) == code.at(2),
                    "!=" | "!==" => code.at(0) != code.at(2),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(value != is_negated)
    };
    // One operand decides an `or` by being true, and an `and` by being false.
    let decide = |values: Vec<Option<bool>>, decisive: bool| match values.contains(&Some(decisive))
    {
        true => Some(decisive),
        false => (!values.is_empty() && !values.contains(&None)).then_some(!decisive),
    };
    let all = |code: Code<'_>| {
        let operands = code.unwrapped().split(&["and", "&&"]);
        decide(operands.into_iter().map(plain).collect(), false)
    };
    let operands = condition.unwrapped().split(&["or", "||"]);
    decide(operands.into_iter().map(all).collect(), true)
}

/// Whether `condition` compares something with itself by one of `operators`.
pub(super) fn compares_with_itself(condition: Code<'_>, operators: &[&str]) -> bool {
    matches!(condition.unwrapped().split(operators)[..], [one, other] if one.key() == other.key())
}

/// Whether the assertion whose word is at `at` holds whatever the code does.
pub(super) fn is_always_true(statement: Code<'_>, at: usize) -> bool {
    let (word, language) = (statement.at(at), statement.language());
    let is_method_of_subject = statement.before(at) == "." && statement.path().1 <= at;
    if !(is_standard(word) || is_comparison(word) || word == "pass") || is_method_of_subject {
        return false;
    }
    let rest = statement.from(at + 1);
    if rest.top().any(|index| rest.is(index, Kind::Block)) {
        return false;
    }
    let takes_matcher = word == "expect" || word == "assertThat";
    let operands = operands(statement, at);
    if takes_matcher && rest.at(0) == "(" && operands.len() == 1 {
        // Chai's matchers, such as `to.be.true`, are not called.
        let matcher = rest.from(rest.after(0));
        let is_uncalled =
            language == JavaScript && matcher.len() == 2 && matcher.at(1).starts_with("to");
        if matcher.is_empty() || is_uncalled {
            return true;
        }
    }
    let Some(&first) = operands.first() else {
        return word == "pass" || (language == JavaScript && word == "assert" && rest.len() == 2);
    };
    let method = if rest.at(0) == "." { rest.at(1) } else { word };
    if matches!(method, "assertions" | "plan" | "fail" | "Fail") {
        return false;
    }
    if method.starts_with("ObjectsAre") {
        return true;
    }
    let is_literal = |code: &Code<'_>| {
        (0..code.len()).all(|index| match (code.kind(index), code.at(index)) {
            (Some(Kind::Text), text) => !text.contains('{'),
            (Some(Kind::Word), "true" | "True" | "false" | "False" | "None" | "null" | "nil") => {
                true
            }
            (Some(Kind::Word), word) => matches!(word, "is" | "not" | "in"),
            _ => true,
        })
    };
    let is_of_truth = matches!(method, "assert" | "assertTrue" | "ok" | "True")
        || (takes_matcher && rest.has(&["true", "toBeTruthy", "isTrue", "be_truthy"]));
    if is_of_truth && constant(first) == Some(false) {
        return false;
    }
    let is_tuple = language == Python
        && first.at(0) == "("
        && first.after(0) == first.len()
        && first.inside(0).find(&[","]).is_some();
    let is_equal_to_itself = match operands[..] {
        [one, other, ..] => {
            (one.key() == other.key() || matches_anything(other))
                && !method.contains("Not")
                && !method.ends_with("_ne")
        }
        _ => false,
    };
    operands.iter().all(is_literal)
        || is_equal_to_itself
        || (is_of_truth && (constant(first) == Some(true) || is_tuple || is_tautology(first)))
}

/// Whether `operand` is a matcher that every value satisfies.
fn matches_anything(operand: Code<'_>) -> bool {
    matches!(
        operand.text(),
        "ANY" | "mock.ANY" | "unittest.mock.ANY" | "anything" | "expect.anything()"
    )
}

/// Whether `condition` is true by its form, though it names the code under test.
fn is_tautology(condition: Code<'_>) -> bool {
    let condition = condition.unwrapped();
    let text = condition.text();
    let is_method_on_itself = condition.find(&["equals"]).is_some_and(|at| {
        condition.after(at + 1) == condition.len()
            && condition.to(at.saturating_sub(1)).key() == condition.inside(at + 1).key()
    });
    let is_either_way = match condition.split(&["or", "||"])[..] {
        [one, other] => {
            let sides = |code: Code<'_>, operators: &[&str]| -> Vec<_> {
                code.split(operators).iter().map(|it| it.key()).collect()
            };
            let equal = sides(one, &["==", "==="]);
            (equal.len() == 2 && equal == sides(other, &["!=", "!=="]))
                || (matches!(other.at(0), "!" | "not")
                    && other.from(1).unwrapped().key() == one.unwrapped().key())
        }
        _ => false,
    };
    // A function or a generator is true without being run.
    let is_not_run = matches!(condition.language(), Python | JavaScript)
        && condition.find(&["=>", "lambda", "for"]).is_some();
    is_method_on_itself
        || is_either_way
        || is_not_run
        || compares_with_itself(condition, &["==", "===", "is"])
        || (text.starts_with("isinstance(") && text.ends_with(", object)"))
        || (text.starts_with("matches!(") && text.ends_with(", _)"))
        || (text.ends_with(">= 0") && condition.has(&["len", "length", "size"]))
        || matches!(condition.split(&["=="])[..], [_, other] if matches_anything(other))
}

/// Whether the assertion whose word is at `at` compares `name` with `value`, which it was just given.
pub(super) fn compares_with_copy(
    statement: Code<'_>,
    at: usize,
    (name, value): (&str, Code<'_>),
) -> bool {
    let mut operands = operands(statement, at);
    if let [only] = operands[..] {
        operands = only.split(&["==", "==="]);
    }
    let is_copy =
        |one: Code<'_>, other: Code<'_>| one.text() == name && other.text() == value.text();
    matches!(operands[..], [one, other] if is_copy(one, other) || is_copy(other, one))
}
