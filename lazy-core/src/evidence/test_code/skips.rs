//! The markers and calls that keep a test from running, or from failing.

use super::Skip;
use super::always_true::constant;
use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Attribute, Code, Kind, Source, hash};

impl Skip {
    pub(super) fn new(code: Code<'_>, always: bool) -> Self {
        let is_or = |text: &&str| matches!(*text, "or" | "||");
        Self {
            line: code.line(),
            text: code.quote(),
            key: code.key(),
            always,
            width: 1 + code.texts().filter(is_or).count(),
            condition: None,
        }
    }

    /// Whether it says that it skips, as an early `return` does not.
    pub fn is_said(&self) -> bool {
        let text = self.text.to_ascii_lowercase();
        ["skip", "xfail", "assume"]
            .iter()
            .any(|word| text.contains(word))
    }

    /// Whether it may only choose between cases: a condition, an exit under one, or a filter.
    pub fn is_branch(&self) -> bool {
        let branches = [
            "if", "else", "unless", "return", "continue", "next", "filter", "select", "reject",
        ];
        let mut words = self.text.split(|it: char| !it.is_alphanumeric());
        !self.always && !self.is_said() && words.any(|word| branches.contains(&word))
    }

    /// The same skip, where it applies only if `condition` holds.
    pub(super) fn under(self, condition: Option<Code<'_>>) -> Self {
        match condition.filter(|it| constant(it.from(1)) != Some(true)) {
            None => self,
            Some(condition) => Self {
                always: false,
                width: Self::new(condition, false).width,
                ..self
            },
        }
    }
}

/// The skip that an attribute, a decorator or an annotation stands for.
pub(super) fn of_attribute(attribute: &Attribute<'_>) -> Option<Skip> {
    let Attribute {
        name,
        arguments,
        whole,
        ..
    } = *attribute;
    let first = || arguments.split(&[","]).first().copied().and_then(constant);
    let always = match (whole.language(), name) {
        (Rust, "ignore") => true,
        (Rust, "cfg") if arguments.text() != "test" => {
            matches!(arguments.text(), "any()" | "false" | "FALSE" | "not(test)")
        }
        (Rust, "cfg_attr") if arguments.has(&["ignore", "should_panic"]) => false,
        (Rust, _) => return None,
        (_, "skip" | "Disabled" | "Ignore" | "expectedFailure" | "nottest") => true,
        (_, "xfail") => arguments.is_empty() || arguments.at(1) == "=" || first() == Some(true),
        (_, "skipif" | "skipIf") => first() == Some(true),
        (_, "skipUnless") => first() == Some(false),
        (Java, "Test") if option(arguments, &["enabled"]).and_then(constant) == Some(false) => true,
        (Java, _) if name.starts_with("Disabled") || name.starts_with("Enabled") => false,
        (Java, "ExpectedToFail") => true,
        (Python, _)
            if ["skip", "xfail", "requires_", "needs_"]
                .iter()
                .any(|it| name.starts_with(it)) =>
        {
            false
        }
        _ => return None,
    };
    let condition = arguments
        .split(&[","])
        .first()
        .filter(|it| it.at(1) != "=" && !it.is(0, Kind::Text))
        .map(|it| it.key());
    Some(Skip {
        condition,
        ..Skip::new(whole, always)
    })
}

/// The value of the first of the options `names`, as in `name: value` or `name = value`.
pub(super) fn option<'a>(code: Code<'a>, names: &[&str]) -> Option<Code<'a>> {
    let is_option = |&at: &usize| {
        names.contains(&code.unquoted(at)) && matches!(code.at(at + 1), ":" | "=" | "=>")
    };
    let rest = code.from((0..code.len()).find(is_option)? + 2);
    let end = (rest.top()).find(|&at| rest.at(at) == "," || rest.is(at, Kind::Close));
    Some(rest.to(end.unwrap_or(rest.len())))
}

/// The skip among the options of a test, as in `{ skip: true }` or RSpec's `:skip`.
pub(super) fn of_options(options: Code<'_>) -> Option<Skip> {
    let names = [
        "skip",
        "todo",
        "pending",
        "ignore",
        "fails",
        "expectFailure",
    ];
    if let Some(value) = option(options, &names) {
        let always = constant(value) == Some(true) || value.is(0, Kind::Text);
        return (constant(value) != Some(false)).then(|| Skip::new(options, always));
    }
    let is_alone =
        |at| names.contains(&options.at(at)) && matches!(options.before(at), ":" | "{" | ",");
    if (0..options.len()).any(is_alone) {
        return Some(Skip::new(options, options.language() == Ruby));
    }
    let is_conditional = options.language() == Ruby && option(options, &["if", "unless"]).is_some();
    is_conditional.then(|| Skip::new(options, false))
}

/// Whether the word at `at` skips the running test, or ends the whole run with success.
pub(super) fn is_skip_call(code: Code<'_>, at: usize) -> bool {
    let (word, next) = (code.at(at), code.at(at + 1));
    let has_receiver = matches!(code.before(at), "." | "::");
    let receiver = if has_receiver {
        code.at(at.wrapping_sub(2))
    } else {
        ""
    };
    match (code.language(), word) {
        (_, "exit" | "_exit" | "Exit") => {
            matches!(receiver, "sys" | "os" | "process" | "System" | "pytest")
                && next == "("
                && (matches!(code.inside(at + 1).text(), "" | "0") || receiver == "pytest")
        }
        (Python, "skip" | "xfail") => {
            matches!(receiver, "" | "pytest" | "mark" | "unittest") && next != "="
        }
        (Python, "skipif" | "skipTest" | "SkipTest" | "importorskip") => true,
        (Python, "add_marker" | "applymarker") => code.has(&["skip", "skipif", "xfail"]),
        (JavaScript, "skip" | "todo" | "fixme" | "pending") => {
            // The test's context may have any name.
            let is_statement = at == 2
                && code.after(at + 1) == code.len()
                && (code.len() == 5 || code.is(at + 2, Kind::Text));
            next == "("
                && (is_statement
                    || matches!(receiver, "" | "t" | "this" | "ctx" | "context")
                    || matches!(receiver, "test" | "it" | "describe"))
        }
        (Go, "Skip" | "Skipf" | "SkipNow") => {
            next == "(" && (matches!(receiver, "" | "t" | "tb" | "b" | "f" | ")") || word != "Skip")
        }
        (Java, "SkipException" | "TestAbortedException" | "AssumptionViolatedException") => {
            code.before(at) == "new"
        }
        (Java, "abort") => next == "(" && matches!(receiver, "" | "Assumptions"),
        (Java, _) if word.starts_with("assum") => next == "(",
        (Ruby, "skip" | "pending" | "omit" | "pend" | "omit_if" | "omit_unless" | "exit!") => {
            (at == 0 || code.starts_line(at) || code.before(at) == "{")
                && !matches!(next, "=" | ":" | ".")
        }
        _ => {
            let rest = (word.strip_prefix("skip").or(word.strip_prefix("Skip")))
                .map(|rest| rest.trim_start_matches('_').to_ascii_lowercase());
            matches!(next, "(" | "!")
                && rest.is_some_and(|rest| rest.starts_with("if") || rest.starts_with("unless"))
        }
    }
}

/// The skip that a call of [`is_skip_call`] at `at` stands for.
pub(super) fn of_call(statement: Code<'_>, at: usize) -> Skip {
    let (word, first) = (statement.at(at), statement.inside(at + 1));
    let is_plain = matches!(
        word,
        "skip" | "xfail" | "skipTest" | "SkipTest" | "todo" | "pending"
    ) || matches!(
        word,
        "Skip" | "Skipf" | "SkipNow" | "exit" | "Exit" | "omit" | "abort"
    );
    let always = is_plain && (first.is_empty() || !first.is(0, Kind::Word));
    Skip::new(statement, always)
}

/// The first skip in code that runs before every test of its file or group.
pub(super) fn in_setup(code: Code<'_>) -> Option<Skip> {
    let at = (0..code.len()).find(|&at| code.is(at, Kind::Word) && is_skip_call(code, at))?;
    let start = (0..=at).rfind(|&index| code.starts_line(index));
    let end = (at + 1..code.len()).find(|&index| code.starts_line(index));
    let start = start.unwrap_or(0);
    let skip = of_call(code.to(end.unwrap_or(code.len())).from(start), at - start);
    let is_conditional = code.has(&["if", "unless", "except", "catch", "rescue"]);
    Some(Skip {
        always: skip.always && !is_conditional,
        ..skip
    })
}

/// The name that `statement` gives to a marker that skips, as `slow = pytest.mark.skip` does.
pub(super) fn alias(statement: Code<'_>) -> Option<&str> {
    let is_marker = |code: Code<'_>| {
        let markers = [
            "skip",
            "skipif",
            "skipIf",
            "skipUnless",
            "xfail",
            "todo",
            "xit",
        ];
        code.find(&markers).is_some()
    };
    match (statement.language(), statement.at(0)) {
        (Python, "from") => {
            let at = statement.find(&["as"])?;
            is_marker(statement.to(at).from(at - 1)).then(|| statement.at(at + 1))
        }
        (Python | JavaScript, _) => {
            let (name, value) = statement.assignment()?;
            is_marker(value).then_some(name)
        }
        _ => None,
    }
}

/// A Go file's build constraint.
pub(super) fn of_build_tag(source: &Source<'_>) -> Option<Skip> {
    let package = source.code().line();
    let mut above = source.comments().take_while(|&(line, _)| line < package);
    let (line, text) = above
        .find(|(_, text)| text.starts_with("//go:build ") || text.starts_with("// +build "))?;
    let text = text.trim_end();
    Some(Skip {
        line,
        text: text[..text.floor_char_boundary(200)].into(),
        key: hash(text),
        always: text.ends_with(" ignore"),
        width: 1 + text.matches("&&").count(),
        condition: None,
    })
}
