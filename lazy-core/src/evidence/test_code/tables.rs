//! The cases of a parametrised test, or of a loop over a table.

use super::{Terms, cells};
use crate::evidence::source::Language::{Go, Java, Rust};
use crate::evidence::source::{Attribute, Code, Kind};

/// The rows of the list that `value` spells out. `None` if it is no list.
pub(super) fn rows(value: Code<'_>) -> Option<Vec<Code<'_>>> {
    let wraps = |&at: &usize| {
        value.at(at) == "(" && matches!(value.before(at), "entries" | "enumerate" | "Map")
    };
    if let Some(rows) = value
        .top()
        .find(wraps)
        .and_then(|at| rows_of(value.inside(at)))
    {
        return Some(rows);
    }
    rows_of(value)
}

fn rows_of(value: Code<'_>) -> Option<Vec<Code<'_>>> {
    let is_list = |&at: &usize| match value.at(at) {
        "{" => matches!(value.language(), Go | Java) || at == 0,
        // After a name or a call, a bracket takes an index.
        "[" => value.language() != Go && (at == 0 || value.is(at - 1, Kind::Sign)),
        "(" => {
            (at == 0 && value.inside(0).find(&[","]).is_some())
                || matches!(value.before(at), "of" | "asList")
        }
        _ => false,
    };
    let mut lists = value.top().filter(is_list);
    // Go spells the type of the rows first, in braces too.
    let list = if value.language() == Go {
        lists.last()
    } else {
        lists.next()
    };
    let content = match list {
        Some(at) => value.inside(at),
        None if value.at(0) == "(" => return rows_in_parentheses(value),
        None => return None,
    };
    content
        .find(&["for"])
        .is_none()
        .then(|| content.split(&[","]))
}

fn rows_in_parentheses(value: Code<'_>) -> Option<Vec<Code<'_>>> {
    let inner = value.to(value.after(0)).unwrapped();
    match inner.at(0) {
        "" => Some(Vec::new()),
        "[" => rows_of(inner),
        _ => None,
    }
}

/// The cases that an attribute gives to a test.
pub(super) fn of_attribute<'a>(attribute: &Attribute<'a>) -> Vec<Code<'a>> {
    let arguments = attribute.arguments;
    let argument = |index: usize| arguments.split(&[","]).get(index).copied();
    let found = match attribute.name {
        "parametrize" => argument(1).map(without_name).and_then(rows),
        "expand" => argument(0).and_then(rows),
        "fixture" => super::skips::option(arguments, &["params"]).and_then(rows),
        "data" => Some(arguments.split(&[","])),
        "ValueSource" | "CsvSource" => rows(arguments).or(Some(vec![arguments])),
        "case" | "test_case" if arguments.language() == Rust => Some(vec![arguments]),
        _ => None,
    };
    found.unwrap_or_default()
}

fn without_name(argument: Code<'_>) -> Code<'_> {
    argument.from(if argument.at(1) == "=" { 2 } else { 0 })
}

/// What a loop runs over, given its header or a statement that calls `forEach` or the like.
pub(super) fn iterated(head: Code<'_>) -> Option<Code<'_>> {
    if head.at(0) == "for" {
        let rest = head
            .from(1 + usize::from(head.at(1) == "await"))
            .unwrapped();
        let keywords: &[&str] = match head.language() {
            Java => &[":"],
            _ => &["in", "of", "range"],
        };
        return Some(rest.from(rest.find(keywords)? + 1));
    }
    let method = head.find(&[
        "forEach",
        "for_each",
        "each",
        "each_with_index",
        "each_pair",
    ])?;
    (head.before(method) == ".").then(|| head.to(method - 1))
}

/// Whether a loop over `value` never runs.
pub(super) fn is_empty(value: Code<'_>) -> bool {
    rows(value).is_some_and(|rows| rows.is_empty())
        || matches!(value.text(), "range(0)" | "0..0" | "0")
}

/// Whether the header of a loop counts up to zero, as `for (i = 0; i < 0; i++)` does.
pub(super) fn counts_to_zero(head: Code<'_>) -> bool {
    let parts = head.from(1).unwrapped().split(&[";"]);
    matches!(parts[..], [start, end, _] if start.text().ends_with("= 0") && end.text().ends_with("< 0"))
}

/// How many cases `row` stands for: more than one if it is a table that is written as text.
pub(super) fn cases_in(row: Code<'_>) -> usize {
    let is_table = (row.len() == 1 && row.at(0).starts_with('`') && row.at(0).contains("${"))
        || row.at(0) == "textBlock";
    match is_table {
        true => (row.text().lines().filter(|line| !line.trim().is_empty())).count(),
        false => 1,
    }
}

/// Whether `value` is only a part of a list, as in `cases[:2]`.
pub(super) fn is_cut(value: Code<'_>) -> bool {
    value.top().any(|at| match value.at(at) {
        "[" => {
            at > 0 && !value.is(at - 1, Kind::Sign) && value.inside(at).find(&[":", "."]).is_some()
        }
        "slice" | "take" | "skip" | "first" | "drop" | "filter" | "reject" | "limit"
        | "subList" => value.before(at) == ".",
        _ => false,
    })
}

/// Whether the name at `at` is that of a list of cases.
pub(super) fn is_iterated_at(code: Code<'_>, at: usize) -> bool {
    let follows = |words: &[&str]| code.to(at).from(at.saturating_sub(12)).has(words);
    let is_argument =
        || matches!(code.before(at), "(" | ",") && follows(&["parametrize", "each", "expand"]);
    // `in` may as well ask whether a list has a value.
    let is_in_loop = || {
        let start =
            (at.saturating_sub(12)..at).rfind(|&it| matches!(code.at(it), "for" | "if" | "assert"));
        start.is_some_and(|start| code.at(start) == "for")
    };
    (matches!(code.before(at), "in" | "of" | "range") && is_in_loop())
        || (code.before(at) == "&" && code.at(at.wrapping_sub(2)) == "in")
        || (code.before(at) == ":" && code.language() == Java)
        || (code.at(at + 1) == "." && matches!(code.at(at + 2), "forEach" | "each"))
        || is_argument()
}

/// The terms of a row, less the name that it gives to its case.
pub(super) fn terms(row: Code<'_>) -> Terms {
    let mut terms = Terms::default();
    let starts_with_name = row.language() == Go && row.inside(0).split(&[","]).len() > 2;
    for at in 0..row.len() {
        let is_named = matches!(row.before(at), ":" | "=")
            && matches!(
                row.at(at.wrapping_sub(2)),
                "name" | "id" | "desc" | "description" | "title"
            );
        if row.is(at, Kind::Text)
            && (is_named || (at == 1 && starts_with_name && row.at(1).contains(' ')))
        {
            continue;
        }
        terms.add(row, at);
    }
    let last = row.len().wrapping_sub(1);
    if row.len() <= 3 && row.is(last, Kind::Text) {
        terms.values.extend(cells(row.unquoted(last)));
    }
    terms.sorted()
}
