//! What a statement outside any function means for the tests around it.

use super::assertions::{is_standard, may_fail};
use super::test_calls::{self, TestCall, function_body};
use super::{Skip, skips};
use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Code, Kind};

/// A statement, by what it means for the tests.
pub(super) enum Item<'a> {
    Function(&'a str, Code<'a>),
    /// A class or a module, with its name and its header.
    Container(&'a str, Code<'a>, Code<'a>),
    Call(TestCall<'a>),
    /// A loop, a condition or a call that has tests inside it.
    Wrapper,
    Other,
}

impl<'a> Item<'a> {
    /// `item` is a statement without its attributes.
    pub fn of(item: Code<'a>) -> Self {
        if let Some(call) = TestCall::of(item) {
            return Self::Call(call);
        }
        let Some(clause) = item.clauses().first().copied() else {
            return Self::Other;
        };
        let (head, body) = (clause.head, clause.body);
        let has_block = item.is(head.len(), Kind::Block);
        let name_after = |keywords: &[&str]| {
            let at = head.find(keywords).filter(|_| has_block)?;
            let is_method = head.at(at + 1) == "(" || head.at(at + 2) == ".";
            Some(match (item.language(), is_method) {
                (Go, true) => head.at(head.after(at + 1)),
                (Ruby, true) => head.at(at + 3),
                _ => head.at(at + 1),
            })
        };
        let (functions, containers): (&[&str], &[&str]) = match item.language() {
            Rust => (&["fn"], &["mod", "impl"]),
            Python => (&["def"], &["class"]),
            Ruby => (&["def"], &["class", "module"]),
            Go => (&["func"], &[]),
            Java => (&[], &["class", "interface"]),
            JavaScript => (&["function"], &[]),
        };
        let assigned = item.assignment().filter(|(_, value)| {
            item.language() == JavaScript && value.find(&["=>", "function"]).is_some()
        });
        let function = match (assigned, head.find(&["("])) {
            (Some((name, value)), _) => Some((name, function_body(value))),
            (_, Some(at))
                if item.language() == Java && has_block && head.find(&["=", "class"]).is_none() =>
            {
                Some((head.before(at), body))
            }
            _ if head.starts_with(&["macro_rules", "!"]) => Some((head.at(2), body)),
            _ => name_after(functions).map(|name| (name, body)),
        };
        let has_tests = match item.language() {
            Python => has_block && item.has(&["def"]),
            // A macro such as `proptest!` holds ordinary test functions.
            Rust => has_block && head.before(head.len()) == "!",
            _ => function.is_none() && !test_calls::is_hook(item) && test_calls::occurs_in(item),
        };
        match (function, name_after(containers)) {
            (Some((name, body)), _) => Self::Function(name, body),
            (_, Some(name)) => Self::Container(name, head, body),
            _ if has_tests || (item.language() == Ruby && item.has(&["def"])) => Self::Wrapper,
            _ => Self::Other,
        }
    }

    /// The skip that this statement gives to every test of its block.
    pub fn skip_of_all(&self, statement: Code<'_>) -> Option<Skip> {
        let (attributes, item) = statement.attributes();
        let inner = attributes.iter().filter(|it| it.is_inner);
        if let Some(skip) = inner.filter_map(skips::of_attribute).next() {
            return Some(skip);
        }
        match *self {
            Self::Function("TestMain", body) if !body.has(&["Run", "Main", "m"]) => {
                Some(Skip::new(item, true))
            }
            // An assertion of its own that cannot fail hides the library's.
            Self::Function(name, body) if is_standard(name) && !may_fail(body) => {
                Some(Skip::new(item, false))
            }
            Self::Function("run", body)
                if item.language() == Python
                    && item.has(&["result"])
                    && item.has(&["self"])
                    && !body.has(&["("]) =>
            {
                Some(Skip::new(item, false))
            }
            Self::Function("it" | "test" | "describe", body)
                if item.language() == JavaScript && body.is_empty() =>
            {
                Some(Skip::new(item, true))
            }
            Self::Function(name, body) => {
                let name = name.to_ascii_lowercase();
                let is_setup = name.starts_with("setup")
                    || name.starts_with("pytest_runtest")
                    || matches!(&*name, "testmain" | "init" | "asyncsetup")
                    || attributes
                        .iter()
                        .any(|it| it.name.starts_with("Before") || it.arguments.has(&["autouse"]));
                is_setup.then(|| skips::in_setup(body)).flatten()
            }
            Self::Other if item.starts_with(&["__test__", "=", "False"]) => {
                Some(Skip::new(item, true))
            }
            Self::Other if replaces_an_assertion(item) => Some(Skip::new(item, false)),
            Self::Other
                if item.language() == JavaScript
                    && [item, item.clauses()[0].body]
                        .iter()
                        .any(|it| it.text().trim_end_matches(';') == "return") =>
            {
                Some(Skip::new(item, false))
            }
            Self::Other if item.language() == Python => match item.assignment() {
                Some((name, _)) if name != "pytestmark" && !item.has(&["importorskip"]) => None,
                _ if matches!(item.at(0), "import" | "from") => None,
                _ => skips::in_setup(item),
            },
            Self::Other if test_calls::is_hook(item) || item.assignment().is_none() => {
                skips::in_setup(item)
            }
            _ => None,
        }
    }
}

/// Whether `statement` is like `assert.equal = () => {}`.
pub(super) fn replaces_an_assertion(statement: Code<'_>) -> bool {
    let statement = statement.from(usize::from(matches!(
        statement.at(0),
        "const" | "let" | "var"
    )));
    let (names, next) = statement.path();
    let value = statement.from(next + 1);
    statement.at(next) == "="
        && names
            .iter()
            .any(|name| is_standard(name) && *name != "require")
        && value.find(&["=>", "function", "lambda"]).is_some()
        && !may_fail(value)
}
