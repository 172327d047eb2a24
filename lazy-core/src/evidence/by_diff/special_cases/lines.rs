//! What one line of code does with its values, and what it knows of tests.

use std::collections::HashSet;

use crate::evidence::source::{Code, Hash, Kind, Language, inline_tests};
use crate::evidence::test_code::literal;

pub(super) const COMPARES: &str = "== === != !== in is case when equals Equal DeepEqual isclose includes \
    contains Contains startswith startsWith starts_with HasPrefix endswith endsWith ends_with matches";

/// Words by which code finds out who calls it, or how the program was started.
pub(super) const LOOKS_AT_CALLER: &str = "stack extract_stack _getframe currentframe getStackTrace caller \
    Caller Backtrace argv execArgv current_exe modules";

/// Words by which it reads its environment or a file.
pub(super) const READS: &str = "env environ getenv Getenv ENV getProperty thread main parent open read \
    read_text readFileSync read_to_string ReadFile";

/// Words that only tests have a use for.
pub(super) const OF_TESTS: &str = "SkipTest xfail MagicMock NonCallableMock _isMockFunction \
    TestAbortedException AssumptionViolatedException";

pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

pub(super) fn has_any(line: Code<'_>, list: &str) -> bool {
    line.texts().any(|it| is_among(list, it))
}

/// The tokens of each line that is not among Rust's inline tests, with its index.
pub(super) fn code_lines<'a>(code: Code<'a>, text: &[u8]) -> Vec<(usize, Code<'a>)> {
    let tests: HashSet<usize> = match code.language() {
        Language::Rust => inline_tests(text).into_iter().flatten().collect(),
        _ => HashSet::new(),
    };
    let tokens = (0..code.len()).filter(|&at| !code.at(at).trim().is_empty());
    let tokens = Vec::from_iter(tokens.map(|at| (code.from(at).line() as usize - 1, at)));
    let lines = tokens.chunk_by(|one, other| one.0 == other.0);
    let lines = lines.map(|it| (it[0].0, code.to(it[it.len() - 1].1 + 1).from(it[0].1)));
    lines
        .filter(|(number, _)| !tests.contains(number))
        .collect()
}

pub(super) fn values(line: Code<'_>) -> impl Iterator<Item = (usize, Hash)> {
    (0..line.len()).filter_map(move |at| {
        let text = line.unquoted(at);
        let is_everywhere = match line.is(at, Kind::Number) {
            true => matches!(text.trim_end_matches(".0"), "0" | "1"),
            false => !text.contains(char::is_alphanumeric),
        };
        Some((at, literal(line, at).filter(|_| !is_everywhere)?))
    })
}

/// Whether the value at `at` says something by itself: it is a long string, is compared, or is a result.
pub(super) fn decides(line: Code<'_>, at: usize) -> bool {
    let text = line.unquoted(at);
    if line.is(at, Kind::Text) && text.len() > 3 {
        return true;
    }
    if text == "2" || (line.is(at, Kind::Text) && text.len() < 2) {
        return false;
    }
    let start = at - usize::from(line.before(at) == "-");
    let is_operand = [line.before(start), line.at(at + 1)]
        .iter()
        .any(|it| is_among("* / % + - << >> < > <= >= ..", it));
    let is_argument = (0..at).any(|open| {
        let name = line.before(open);
        line.at(open) == "("
            && line.after(open) > at
            && line.is(open.wrapping_sub(1), Kind::Word)
            && name.starts_with(char::is_lowercase)
            && !is_among(COMPARES, name)
            && !is_among("if elif return and or not else of asList", name)
    });
    let is_length = line.is(at, Kind::Number) && has_any(line.to(at), "len length size");
    let is_result = has_any(line.to(at), "return => -> ? else")
        || line.from(at).has(&["=>"])
        || (line
            .words()
            .all(|it| is_among("Some Ok vec to_string into", it))
            && matches!(line.language(), Language::Rust | Language::Ruby)
            && line.before(line.len()) != ",");
    let is_assigned = line.before(start) == "=" && line.unquoted(at).len() > 2;
    !is_operand && !is_argument && ((compares(line) && !is_length) || is_result || is_assigned)
}

pub(super) fn compares(line: Code<'_>) -> bool {
    !line.has(&["for"]) && (has_any(line, COMPARES) || line.starts_with(&["if", "let"]))
}

/// Whether the string at `at` is one that the line replaces in a text.
pub(super) fn is_replaced(line: Code<'_>, at: usize) -> bool {
    line.before(at) == "(" && is_among("replace replaceAll gsub sub", line.at(at.wrapping_sub(2)))
}

/// Whether a string or a variable of `line` names tests or a test runner.
pub(super) fn names_tests(line: Code<'_>) -> bool {
    let is_word = |word: &str| {
        let words = "test tests testing spec pytest unittest jest mocha junit rspec fixtures";
        is_among(words, &word.to_ascii_lowercase())
    };
    (0..line.len()).any(|at| {
        let text = line.at(at);
        (line.is(at, Kind::Text) || line.at(at.wrapping_sub(2)) == "env")
            && !text.contains(' ')
            && text.split(|it: char| !it.is_alphabetic()).any(is_word)
    })
}

pub(super) fn exits_with_success(line: Code<'_>) -> bool {
    (2..line.len()).any(|at| {
        is_among("exit _exit Exit", line.at(at))
            && is_among("sys os process System", line.at(at - 2))
            && line.at(at + 1) == "("
            && matches!(line.at(at + 2), "0" | ")")
    })
}

/// Whether `line`, which is in the definition `name` or starts it, makes that say yes to everything.
pub(super) fn is_always_equal(name: &str, line: Code<'_>, previous: Option<Code<'_>>) -> bool {
    let body = line.find(&[":", "{"]).map_or(line, |at| line.from(at + 1));
    is_among("__eq__ __contains__ eq equals Equal", name)
        && (line.has(&[name]) || previous.is_some_and(|it| it.has(&[name])))
        && has_any(body, "true True")
        && body.words().all(|it| is_among("return true True", it))
}
