//! New handlers that catch every error and do nothing with it.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Hit;
use crate::diff::{FileDiff, Side};
use crate::evidence::FindingKind;
use crate::evidence::source::Language::{self, Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Code, Kind, Source};

/// How many lines around an edit are searched for the start or the end of a handler.
const NEAR: usize = 3;

/// What a file must have near an edit to be read. It lets more through than the rule does.
fn screen(language: Language) -> &'static Regex {
    fn compile(pattern: &str) -> Regex {
        (RegexBuilder::new(pattern).unicode(false).build()).expect("the pattern is valid")
    }
    static RUST: LazyLock<Regex> =
        LazyLock::new(|| compile(r"Err\(_\w*\) (?:=> \(\)|=[^\n]*\{(?:\s|//.*)*\})"));
    static GO: LazyLock<Regex> =
        LazyLock::new(|| compile(r"recover\(\)|_ = err\b|!= nil \{(?:\s|//.*)*\}"));
    static OTHER: LazyLock<Regex> = LazyLock::new(|| compile(r"catch|except|rescue|suppress\("));
    match language {
        Rust => &RUST,
        Go => &GO,
        _ => &OTHER,
    }
}

pub(super) fn find<'a, 'o>(
    diff: &FileDiff<'_>,
    language: Language,
    old: impl FnOnce() -> Source<'o>,
    new: impl FnOnce() -> &'a Source<'a>,
) -> Vec<Hit> {
    let may_have_one = |lines: std::ops::Range<usize>| {
        let near = diff.bytes_of(
            Side::New,
            lines.start.saturating_sub(NEAR)..lines.end + NEAR,
        );
        screen(language).is_match(&diff.text(Side::New)[near])
    };
    if !diff.edited(Side::New).any(may_have_one) {
        return Vec::new();
    }
    let mut added = swallowing(new().code());
    if added.is_empty() || added.len() <= swallowing(old().code()).len() {
        return Vec::new();
    }
    added.retain(|it| diff.changes_within(Side::New, &(it.line()..=it.last_line())));
    (added
        .iter()
        .map(|it| Hit::quoting(FindingKind::ErrorSwallowed, it.line(), &it.quote())))
    .collect()
}

fn swallowing(code: Code<'_>) -> Vec<Code<'_>> {
    let words = (0..code.len()).filter(|&at| code.is(at, Kind::Word));
    words
        .filter_map(|at| swallowing_at(code.from(at), code.before(at)))
        .collect()
}

/// The handler that `code` starts with, if it swallows errors. `before` is the token before it.
fn swallowing_at<'a>(code: Code<'a>, before: &str) -> Option<Code<'a>> {
    // The header up to a block, what the block holds, and both together.
    let parts = || {
        let block = code.top().take(16).find(|&at| code.is(at, Kind::Block))?;
        Some((
            code.to(block),
            code.inside(block),
            code.to(code.after(block)),
        ))
    };
    let handler = |is_broad: fn(Code<'_>) -> bool| {
        let (head, body, whole) = parts()?;
        (is_broad(head) && does_nothing(body)).then_some(whole)
    };
    match (code.language(), code.at(0)) {
        (Python, "except") => {
            handler(|head| head.len() == 1 || head.has(&["Exception", "BaseException"]))
        }
        (Python, "suppress") => {
            (code.inside(1).has(&["Exception", "BaseException"])).then(|| code.to(code.after(1)))
        }
        (JavaScript, "catch") if before == "." => {
            let function = code.inside(1);
            let body = function.from(function.find(&["=>", "function"])? + 1);
            let body = body.find(&["{"]).map_or(body, |at| body.inside(at));
            does_nothing(body).then(|| code.to(code.after(1)))
        }
        (JavaScript, "catch") => handler(|_| true),
        (Java, "catch") => {
            handler(|head| head.has(&["Exception", "Throwable", "RuntimeException", "Error"]))
        }
        (Ruby, "rescue") if !code.starts_line(0) => {
            matches!(code.at(1), "nil" | "false").then(|| code.to(2))
        }
        (Ruby, "rescue") => handler(|head| {
            matches!(head.at(1), "" | "=>") || head.has(&["Exception", "StandardError"])
        }),
        (Go, "if") => {
            let (head, body, whole) = parts()?;
            let is_of_error = head.text().ends_with("!= nil") && (head.has(&["err", "recover"]));
            (is_of_error && body.is_empty()).then_some(whole)
        }
        (Go, "recover") if before == "{" || code.starts_line(0) => Some(code.to(3)),
        (Go, "_")
            if code.at(1) == "=" && matches!(code.at(2), "err" | "recover") && before != "," =>
        {
            Some(code.to(3))
        }
        (Rust, "Err") if code.at(2).starts_with('_') && code.at(3) == ")" => match code.at(4) {
            "=>" => (code.opens(5) && code.inside(5).is_empty()).then(|| code.to(code.after(5))),
            "=" => parts()
                .filter(|(_, body, _)| body.is_empty())
                .map(|(.., whole)| whole),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a handler's body only goes on, or gives a value that says nothing.
fn does_nothing(body: Code<'_>) -> bool {
    body.texts().all(|text| {
        matches!(
            text,
            "pass" | "..." | ";" | "continue" | "next" | "return" | "void" | "0"
        ) || matches!(
            text,
            "None" | "nil" | "null" | "undefined" | "[" | "]" | "{" | "}" | ""
        )
    })
}
