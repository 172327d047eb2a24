//! Tests that are declared by a call, as in Jest, Mocha, `node:test`, RSpec and Ginkgo.

use super::always_true::constant;
use super::{Skip, skips};
use crate::evidence::source::Language::{Go, JavaScript, Ruby};
use crate::evidence::source::{Code, Kind};

/// A call such as `it("adds", () => {…})` or `describe "sums" do … end`.
pub(super) struct TestCall<'a> {
    pub is_group: bool,
    /// The call up to its title.
    pub head: Code<'a>,
    pub title: &'a str,
    pub body: Code<'a>,
    pub skip: Option<Skip>,
    /// Whether it keeps the other tests from running.
    pub is_only: bool,
    /// The argument of `each`.
    pub table: Option<Code<'a>>,
}

/// Whether `word` declares a group rather than a test, and its `x` or `f` prefix.
fn keyword(word: &str) -> Option<(bool, &str)> {
    let is_group = |word: &str| match word {
        "it" | "test" | "specify" | "scenario" | "example" | "It" | "Specify" => Some(false),
        "describe" | "context" | "suite" | "feature" | "Describe" | "Context" | "When" => {
            Some(true)
        }
        "shared_examples" | "shared_examples_for" => Some(true),
        _ => None,
    };
    match is_group(word) {
        Some(is_group) => Some((is_group, "")),
        None => {
            let rest = word.strip_prefix(['x', 'f', 'X', 'F', 'P'])?;
            Some((is_group(rest)?, &word[..1]))
        }
    }
}

/// Whether `code` is like `dbTest("adds", () => {…})`, with a function that the project made.
fn is_own_test_function(code: Code<'_>) -> bool {
    code.language() == JavaScript
        && (code.at(0).ends_with("Test") || code.at(0).ends_with("It"))
        && code.at(1) == "("
        && code.is(2, Kind::Text)
        && code.inside(1).find(&["=>", "function"]).is_some()
}

/// Whether `code` may declare a test, at any depth.
pub(super) fn occurs_in(code: Code<'_>) -> bool {
    (0..code.len()).any(|at| {
        keyword(code.at(at)).is_some()
            && (code.before(at) != "." || matches!(code.at(at.wrapping_sub(2)), "t" | "tap"))
            && (matches!(code.at(at + 1), "(" | ".") || code.is(at + 1, Kind::Text))
    })
}

/// Whether `statement` sets up each test of its group.
pub(super) fn is_hook(statement: Code<'_>) -> bool {
    (statement.path().0.last()).is_some_and(|name| {
        name.starts_with("before")
            || name.starts_with("Before")
            || matches!(*name, "setup" | "around")
    })
}

impl<'a> TestCall<'a> {
    pub fn of(statement: Code<'a>) -> Option<Self> {
        let code = match (statement.language(), statement.at(0)) {
            (JavaScript, "await" | "void") => statement.from(1),
            (Go, "var") if statement.at(1) == "_" => statement.from(3),
            (JavaScript | Go | Ruby, _) => statement,
            _ => return None,
        };
        let has_receiver = matches!(
            code.at(0),
            "t" | "tap" | "Deno" | "RSpec" | "QUnit" | "ginkgo"
        );
        let mut at = if has_receiver { 2 } else { 0 };
        let is_skipped_example = code.language() == Ruby
            && matches!(code.at(0), "skip" | "pending")
            && code.closes_block(code.len() - 1);
        let (is_group, prefix) = match is_skipped_example {
            true => (false, "x"),
            false if at == 0 && is_own_test_function(code) => (false, ""),
            false => keyword(code.at(at))?,
        };
        let mut call = Self {
            is_group,
            head: code,
            title: "",
            body: code.to(0),
            skip: None,
            is_only: matches!(prefix, "f" | "F"),
            table: None,
        };
        let mut always = matches!(prefix, "x" | "X" | "P").then_some(true);
        at += 1;
        while code.at(at) == "." || code.at(at) == "[" {
            let (modifier, next) = match code.at(at) {
                "." => (code.at(at + 1), at + 2),
                _ => (code.unquoted(at + 1), code.after(at)),
            };
            at = next;
            let argument = code.inside(at);
            match modifier {
                "skip" | "todo" | "fixme" | "failing" | "fails" | "fail" | "ignore" => {
                    always = Some(true)
                }
                "only" => call.is_only = true,
                "describe" | "suite" => call.is_group = true,
                "concurrent" | "serial" | "sequential" | "parallel" => {}
                "skipIf" | "todoIf" | "runIf" | "if" => {
                    always = Some(constant(argument) == Some(modifier.len() > 5));
                    at = code.after(at);
                }
                "each" | "for" => {
                    // TypeScript may give the type of the rows first.
                    at += code
                        .from(at)
                        .top()
                        .find(|&it| code.at(at + it) == "(" || code.is(at + it, Kind::Text))?;
                    call.table = Some(code.to(code.after(at)).from(at).unwrapped());
                    at = code.after(at);
                }
                _ => return None,
            }
        }
        let options = match code.language() {
            Ruby => call.read_block(code, at)?,
            _ => call.read_callback(code, at)?,
        };
        call.is_only |= skips::option(options, &["only", "focus"]).and_then(constant) == Some(true)
            || (code.language() == Ruby && options.has(&["focus"]));
        call.skip = (always.map(|always| Skip::new(call.head, always)))
            .or_else(|| skips::of_options(options));
        Some(call)
    }

    /// Reads `("title", options, () => {…})`, and returns the options.
    fn read_callback(&mut self, code: Code<'a>, at: usize) -> Option<Code<'a>> {
        let arguments = code.inside(at).split(&[","]);
        let (&title, rest) = arguments.split_first().filter(|_| code.at(at) == "(")?;
        let is_options = |argument: &&Code<'_>| argument.at(0) == "{";
        let is_callback =
            |argument: &&Code<'_>| argument.find(&["=>", "function", "func"]).is_some();
        // Playwright's `test.skip(condition, "reason")` declares nothing.
        if !title.is(0, Kind::Text)
            && !arguments.iter().any(|it| is_callback(&it))
            && rest.iter().all(|it| it.is(0, Kind::Text))
        {
            return None;
        }
        let title_end = if is_callback(&&title) { 0 } else { title.len() };
        self.head = code.to(at + 1 + title_end);
        self.title = title_text(title.to(title_end));
        let named = || {
            rest.iter()
                .rfind(|it| !is_options(it) && !it.is(0, Kind::Number))
        };
        if let Some(&callback) = arguments.iter().find(is_callback).or_else(named) {
            self.body = function_body(callback);
        }
        Some(
            arguments
                .iter()
                .find(is_options)
                .copied()
                .unwrap_or(code.to(0)),
        )
    }

    /// Reads `"title", options do … end`, and returns the options.
    fn read_block(&mut self, code: Code<'a>, at: usize) -> Option<Code<'a>> {
        let clause = *code.clauses().first()?;
        let arguments = clause.head.from(at).unwrapped();
        if clause.head.at(0) != code.at(0) || arguments.at(0) == "=" {
            return None;
        }
        let comma = arguments.find(&[","]).unwrap_or(arguments.len());
        (self.head, self.body) = (clause.head, clause.body);
        self.title = title_text(arguments.to(comma));
        Some(arguments.from(comma))
    }
}

fn title_text(title: Code<'_>) -> &str {
    if title.len() == 1 {
        title.unquoted(0)
    } else {
        title.text()
    }
}

/// The block of a function, or the expression of an arrow function without one.
pub(super) fn function_body(function: Code<'_>) -> Code<'_> {
    match (function.top().last(), function.find(&["=>"])) {
        (Some(last), _) if function.is(last, Kind::Block) => function.inside(last),
        (_, Some(arrow)) => function.from(arrow + 1),
        _ => function,
    }
}
