//! Assertions that another one implies, so that nothing is lost with them.

use super::assertions::{
    compared_variable, described_variable, equal_sides, is_built_in, said_to_exist,
};
use super::body::{Found, NEAR};
use super::{CheckKind, Strength};
use crate::evidence::source::{Code, Kind};

/// A subject with more tokens is not looked for.
const MAX_SUBJECT: usize = 16;

/// Makes each such assertion among `checks` incidental.
pub(super) fn mark(checks: &mut [Found<'_>]) {
    for at in 0..checks.len() {
        if checks[at].kind == CheckKind::Assertion && is_implied(checks, at) {
            checks[at].kind = CheckKind::Incidental;
        }
    }
}

fn is_implied(checks: &[Found<'_>], at: usize) -> bool {
    let check = &checks[at];
    let is_firm =
        |it: &&Found<'_>| it.kind == CheckKind::Assertion && it.strength == Strength::Full;
    let later = || checks[at + 1..].iter().take(NEAR).filter(is_firm);
    // Any later assertion about a value implies that it exists.
    if let Some(subject) = said_to_exist(check.code).filter(|it| it.len() <= MAX_SUBJECT) {
        let subject: Vec<_> = subject.texts().collect();
        return later().any(|it| position(it.code, &subject).is_some());
    }
    if check.code.text() == "if err == nil" {
        let is_of_kind = |it: &Found<'_>| it.code.text().starts_with("if !errors.Is(err, ");
        return later().next().is_some_and(is_of_kind);
    }
    // Python fails on a key that is missing.
    if check.code.len() == 4 && check.code.at(2) == "in" && check.code.is(1, Kind::Text) {
        let lookup = [check.code.at(3), "[", check.code.at(1), "]"];
        if later().any(|it| it.run == check.run && position(it.code, &lookup).is_some()) {
            return true;
        }
    }
    // A value that is compared as a whole has its type, its size and its parts.
    let beside = || {
        let earlier = checks[..at].iter().rev().take(NEAR).filter(is_firm);
        later().chain(earlier).filter(|it| it.run == check.run)
    };
    if let Some(variable) = described_variable(check.code) {
        return beside().any(|it| compared_variable(it.code) == Some(variable));
    }
    check.code.has(&["len", "length", "toHaveLength", "size"])
        && beside().any(|it| describes_side_of(check.code, it.code))
}

fn position(code: Code<'_>, texts: &[&str]) -> Option<usize> {
    (0..code.len()).find(|&start| code.from(start).starts_with(texts))
}

/// Whether `assertion` says no more than the size of a field that `equality` compares with a list.
fn describes_side_of(assertion: Code<'_>, equality: Code<'_>) -> bool {
    let Some([one, other]) = equal_sides(equality)
        .as_deref()
        .and_then(|it| it.first_chunk::<2>().copied())
    else {
        return false;
    };
    let describes = |(subject, list): (Code<'_>, Code<'_>)| {
        let is_list = matches!(list.at(0), "[" | "vec") && subject.len() <= MAX_SUBJECT;
        let texts = Vec::from_iter(subject.texts().filter(|_| is_list));
        is_list
            && position(assertion, &texts).is_some_and(|start| {
                let after = assertion.from(start + texts.len());
                after.at(0) != "["
                    && assertion
                        .to(start)
                        .words()
                        .chain(after.words())
                        .all(is_built_in)
            })
    };
    [(one, other), (other, one)].into_iter().any(describes)
}
