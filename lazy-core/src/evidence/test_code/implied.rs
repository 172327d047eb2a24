//! Assertions that another one implies, so that nothing is lost with them.

use super::assertions::{compared_variable, described_variable, said_to_exist};
use super::body::{Found, NEAR};
use super::{CheckKind, Strength};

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
        return later()
            .any(|it| (0..it.code.len()).any(|start| it.code.from(start).starts_with(&subject)));
    }
    // A value that is compared as a whole has its type, its size and its parts.
    described_variable(check.code).is_some_and(|variable| {
        let earlier = checks[..at].iter().rev().take(NEAR).filter(is_firm);
        let mut beside = later().chain(earlier).filter(|it| it.run == check.run);
        beside.any(|it| compared_variable(it.code) == Some(variable))
    })
}
