//! The ways in which an assertion fails, and its test passes all the same.

use super::Strength;
use super::assertions::{self, is_standard, may_fail};
use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Clause, Code, Kind};

/// What the later `clauses` of a `try` leave of the assertions in its first.
pub(super) fn in_try(clauses: &[Clause<'_>]) -> Strength {
    let strengths = clauses
        .iter()
        .skip(1)
        .map(|&clause| match clause.head.at(0) {
            "finally" | "ensure" if clause.body.find(&["return"]).is_some() => Strength::Caught,
            _ if clause.is_handler() => in_handler(clause),
            _ => Strength::Full,
        });
    strengths.max().unwrap_or(Strength::Full)
}

fn in_handler(Clause { head, body }: Clause<'_>) -> Strength {
    let broad: &[&str] = match head.language() {
        Python => &[
            "Exception",
            "BaseException",
            "AssertionError",
            "failureException",
        ],
        Java => &[
            "Throwable",
            "Error",
            "AssertionError",
            "AssertionFailedError",
        ],
        Ruby => &["Exception", "Assertion", "ExpectationNotMetError"],
        _ => &["catch"],
    };
    let is_bare = head.language() == Python && head.len() == 1;
    let passes_it_on = || body.has(&["raise", "throw", "fail", "flunk", "reject", "done"]);
    match is_bare || head.has(broad) {
        true if !may_fail(body) => Strength::Caught,
        true if !passes_it_on() => Strength::Conditional,
        _ => Strength::Full,
    }
}

/// Whether `code` has a handler, at any depth, that drops the failure of an assertion.
pub(super) fn has_swallowing_handler(code: Code<'_>) -> bool {
    let starts = (0..code.len()).filter(|&at| matches!(code.at(at), "catch" | "except" | "rescue"));
    starts.map(|at| code.from(at)).any(|rest| {
        let block = rest.top().take(16).find(|&at| rest.is(at, Kind::Block));
        block.is_some_and(|at| {
            let (head, body) = (rest.to(at), rest.inside(at));
            in_handler(Clause { head, body }) == Strength::Caught
        })
    })
}

/// What a statement leaves of the assertions inside it. It may catch their failures, as
/// `.catch(() => {})` does, or not wait for them. `is_result` says that it gives its function's value.
pub(super) fn in_statement(code: Code<'_>, is_result: bool) -> Strength {
    let has = |words: &[&str]| code.find(words).is_some();
    let is_dropped = || {
        !is_result
            && !matches!(code.at(0), "return" | "await" | "yield")
            && (!has(&["="])
                || code
                    .assignment()
                    .is_some_and(|(name, _)| name.starts_with('_')))
    };
    let is_caught = match code.language() {
        JavaScript => code.find(&["catch"]).is_some_and(|at| {
            let handler = code.inside(at + 1);
            handler.find(&["=>", "function"]).is_some() && !may_fail(handler)
        }),
        Rust => {
            has(&["catch_unwind", "spawn"])
                && (has(&["catch_unwind"]) || code.path().0.contains(&"thread") || has(&["tokio"]))
                && !has(&["unwrap", "expect", "?"])
                && is_dropped()
        }
        Java => code.starts_with(&["new", "Thread"]),
        Ruby => has(&["rescue"]),
        Python | Go => false,
    };
    let may_not_run = match code.language() {
        JavaScript => {
            (has(&["then", "rejects", "resolves"]) && is_dropped()
                || matches!(code.at(0), "setTimeout" | "setImmediate"))
                && !code.has(&["done", "resolve", "end"])
        }
        Rust => {
            let last_call = code.top().last().map_or("", |at| code.before(at));
            let is_lazy = matches!(last_call, "map" | "inspect") && has(&["iter", "into_iter"]);
            (code.starts_with(&["let", "_", "=", "async"]) && !has(&["await"]))
                || (is_lazy && is_dropped())
                || (code.at(0) == "match" && has_empty_arm(code))
        }
        _ => false,
    };
    match (is_caught, may_not_run) {
        (true, _) => Strength::Caught,
        (_, true) => Strength::Conditional,
        _ => Strength::Full,
    }
}

fn has_empty_arm(code: Code<'_>) -> bool {
    let arms = code.inside(code.top().last().unwrap_or(0));
    (arms.top()).any(|at| arms.before(at) == "=>" && arms.opens(at) && arms.inside(at).is_empty())
}

/// Whether the assertion whose word is at `at` reports to something other than its test, or expects
/// another assertion to fail.
pub(super) fn is_diverted(code: Code<'_>, at: usize) -> bool {
    let expects_an_assertion = || {
        let rest = code.from(at + 1);
        let is_assertion =
            |index| is_standard(rest.at(index)) && matches!(rest.at(index + 1), "(" | ".");
        (1..rest.len())
            .any(|index| matches!(rest.before(index), "=>" | "->") && is_assertion(index))
            && assertions::expects_error(code)
    };
    match code.language() {
        Go => code.has(&["testing"]) && !code.has(&["func"]),
        JavaScript if at >= 2 && code.at(at - 2) == "console" => true,
        JavaScript | Java => expects_an_assertion(),
        _ => false,
    }
}
