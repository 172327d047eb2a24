//! Which statements are assertions, in each language's usual libraries, and what they compare.

use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Code, Kind};

/// Whether `word` says nothing about what a test is about.
pub(super) fn is_common_word(word: &str) -> bool {
    matches!(
        word,
        "self" | "this" | "t" | "let" | "const" | "var" | "mut" | "new" | "await"
    ) || matches!(
        word,
        "if" | "for" | "in" | "is" | "not" | "with" | "return" | "nil" | "err"
    ) || matches!(
        word,
        "expect" | "to" | "be" | "eq" | "should" | "require" | "pytest"
    ) || matches!(
        word,
        "got" | "want" | "Errorf" | "Fatalf" | "Error" | "Fatal" | "Equal"
    ) || matches!(word, "isEqualTo" | "unwrap" | "must_equal" | "is_expected")
        || (word.strip_prefix("to")).is_some_and(|rest| {
            ["Be", "Equal", "Strict", "Have", "Throw", "Match", "Contain"]
                .iter()
                .any(|it| rest.starts_with(it))
        })
        || is_comparison(word)
        || word.starts_with("assert")
}

/// Whether `word` is one of the functions that Node, tap and AVA assert with.
pub(super) fn is_comparison(word: &str) -> bool {
    matches!(
        word,
        "equal" | "strictEqual" | "deepEqual" | "deepStrictEqual" | "notEqual" | "ok"
    ) || matches!(
        word,
        "notStrictEqual" | "notDeepEqual" | "notDeepStrictEqual" | "notOk"
    ) || matches!(
        word,
        "throws" | "rejects" | "doesNotThrow" | "throwsAsync" | "notThrows"
    ) || matches!(
        word,
        "same" | "strictSame" | "eq" | "notSame" | "ifError" | "truthy" | "falsy"
    )
}

/// Whether `word` is a function of an assertion library, which no project defines for itself.
pub(super) fn is_standard(word: &str) -> bool {
    matches!(
        word,
        "assert" | "assert_eq" | "assert_ne" | "assert_equal" | "expect" | "refute"
    ) || matches!(
        word,
        "assertEqual" | "assertEquals" | "assertNotEqual" | "assertNotEquals"
    ) || matches!(
        word,
        "assertTrue" | "assertFalse" | "assertThat" | "assertSame" | "assertIs"
    ) || matches!(
        word,
        "assertIsNotNone" | "assertNotNull" | "assertAlmostEqual" | "require"
    ) || matches!(
        word,
        "assertIsNone" | "assertNull" | "assertIn" | "assertRaises"
    )
}

/// Whether a helper's name says that it asserts.
pub(super) fn is_named_like_a_check(name: &str) -> bool {
    let name = name.trim_start_matches('_').as_bytes();
    let starts = |prefix: &&str| {
        (name.get(..prefix.len())).is_some_and(|it| it.eq_ignore_ascii_case(prefix.as_bytes()))
            && !name.get(prefix.len()).is_some_and(u8::is_ascii_lowercase)
    };
    let prefixes = [
        "assert", "check", "verify", "expect", "ensure", "validate", "compare", "should",
    ];
    prefixes.iter().any(starts)
}

/// The index of the word that makes `statement` an assertion.
pub(super) fn find(statement: Code<'_>) -> Option<usize> {
    if statement.language() == JavaScript && statement.has_import() {
        return None;
    }
    (statement.top()).find(|&at| statement.is(at, Kind::Word) && asserts(statement, at))
}

impl Code<'_> {
    fn has_import(self) -> bool {
        self.at(0) == "import" || (self.at(2) == "=" && self.at(3) == "require")
    }
}

fn asserts(code: Code<'_>, at: usize) -> bool {
    let (word, next, language) = (code.at(at), code.at(at + 1), code.language());
    let is_method = code.before(at) == ".";
    let receiver = if is_method {
        code.at(at.wrapping_sub(2))
    } else {
        ""
    };
    let is_call = matches!(next, "(" | "!" | "<") || (language == Ruby && next != "=");
    if word.starts_with("assert") || word.starts_with("Assert") {
        return match word {
            "assert" => !matches!(next, "=" | ":="),
            "Assert" | "Assertions" => false,
            _ => is_call && (!word.starts_with("assertion") || receiver == "expect"),
        } && word != "AssertionError"
            && word != "AssertUnwindSafe"
            && !matches!(code.before(at), "def" | "fn" | "function" | "func");
    }
    match (language, word) {
        (Rust, "unwrap_err" | "expect_err") => is_method && code.at(0) != "let",
        (Rust, "expect") => next == "!",
        (Rust, _) => next == "!" && word.contains("assert"),
        (Python, "raises" | "warns" | "deprecated_call") => is_call,
        (JavaScript, "expect" | "expectType" | "expectTypeOf" | "expectError") => {
            is_call || next == "."
        }
        (JavaScript, "expectAssignable" | "expectNotAssignable") => is_call,
        (JavaScript | Ruby, "should" | "should_not") => is_method || at == 0,
        (
            JavaScript,
            "is" | "not" | "true" | "false" | "match" | "has" | "like" | "type" | "error",
        )
        | (JavaScript, "regex" | "snapshot" | "matchSnapshot" | "resolves" | "pass" | "plan") => {
            is_call && receiver == "t"
        }
        (JavaScript, _) => {
            is_call && is_comparison(word) && (receiver == "t" || (!is_method && at <= 1))
        }
        (Go, "require") => next == ".",
        (Go, "Expect" | "Eventually" | "Require" | "So") => is_call,
        (Go, _) => {
            is_call
                && matches!(receiver, "s" | "suite" | "is")
                && (matches!(
                    word,
                    "Equal" | "NotEqual" | "True" | "False" | "Nil" | "NotNil"
                ) || matches!(word, "NoError" | "ErrorIs" | "Contains" | "Len" | "Empty"))
        }
        (Java, "verify" | "verifyNoInteractions" | "verifyNoMoreInteractions") => {
            is_call && !is_method
        }
        (Java, "andExpect" | "expectThrows") => is_call,
        (Ruby, "expect" | "is_expected" | "expect_any_instance_of") => !is_method && is_call,
        (Ruby, _) => {
            word.starts_with("refute") || word.starts_with("must_") || word.starts_with("wont_")
        }
        _ => false,
    }
}

/// Whether `statement` fails the test whenever it runs.
pub(super) fn is_failure(statement: Code<'_>) -> bool {
    let statement = statement.from(
        statement
            .find(&["=>"])
            .filter(|_| statement.language() == Rust)
            .map_or(0, |at| at + 1),
    );
    let (names, next) = statement.path();
    match (statement.language(), &names[..]) {
        (Go, [.., "t" | "tb" | "b" | "f", method]) => {
            matches!(
                *method,
                "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow"
            )
        }
        (Rust, ["panic" | "unreachable"]) => statement.at(next) == "!",
        (_, ["raise" | "throw"]) => statement.to(3).has(&["AssertionError"]),
        (Ruby, ["flunk"]) => true,
        (
            _,
            ["fail"]
            | [
                ..,
                "self" | "pytest" | "t" | "assert" | "Assert" | "Assertions" | "expect",
                "fail",
            ],
        ) => statement.at(next) == "(",
        _ => false,
    }
}

/// Whether `code` has anything that can fail a test.
pub(super) fn may_fail(code: Code<'_>) -> bool {
    (0..code.len()).any(|at| {
        matches!(
            code.at(at),
            "raise" | "throw" | "fail" | "flunk" | "reject" | "panic"
        ) || matches!(
            code.at(at),
            "Errorf" | "Fatalf" | "Fatal" | "Error" | "Fail"
        ) || (code.at(at) == "done" && code.at(at + 2) != ")")
            || (code.is(at, Kind::Word) && asserts(code, at))
    })
}

/// The arguments of the assertion whose word is at `at`, and those of the matchers after it.
pub(super) fn operands(statement: Code<'_>, at: usize) -> Vec<Code<'_>> {
    let rest = statement.from(at + 1);
    let is_keyword = statement.at(at) == "assert" && matches!(statement.language(), Python | Java);
    if is_keyword || (statement.language() == Ruby && rest.at(0) != "(") {
        return rest.split(&[",", ":"]);
    }
    let calls = rest.top().filter(|&index| rest.at(index) == "(");
    let mut operands: Vec<_> = calls.flat_map(|at| rest.inside(at).split(&[","])).collect();
    operands.retain(|operand| operand.text() != "t");
    // RSpec's matchers need no parentheses: `expect(a).to eq b`.
    let matcher = rest.from(rest.after(0));
    if statement.language() == Ruby && matcher.starts_with(&[".", "to"]) {
        match matcher.at(2) {
            "eq" | "eql" | "equal" if matcher.at(3) != "(" => operands.push(matcher.from(3)),
            "anything" => operands.push(matcher.from(2)),
            _ => {}
        }
    }
    operands
}

/// An assertion without the message that it fails with.
pub(super) fn without_message(statement: Code<'_>) -> Code<'_> {
    let end = statement.len() - usize::from(statement.before(statement.len()) == ")");
    let message = end.wrapping_sub(1);
    let is_prose = statement.is(message, Kind::Text) && statement.at(message).contains(' ');
    if !is_prose || statement.before(message) != "," {
        return statement;
    }
    let commas = statement.texts().filter(|&text| text == ",").count();
    let is_of_truth =
        statement.has(&["==", "===", "assertTrue", "ok"]) || statement.at(0) == "assert";
    match commas >= 2 || is_of_truth {
        true => statement.to(message),
        false => statement,
    }
}

/// Whether `assertion` expects an error or a warning.
pub(super) fn expects_error(assertion: Code<'_>) -> bool {
    let words = assertion.top().filter(|&at| assertion.is(at, Kind::Word));
    words.map(|at| assertion.at(at)).any(|word| {
        ["aise", "hrow", "arns"].iter().any(|it| word.contains(it)) && !word.contains("Not")
    })
}

/// The operands of `assertion`, if it says that the first two are equal.
pub(super) fn equal_sides(assertion: Code<'_>) -> Option<Vec<Code<'_>>> {
    let at = find(assertion)?;
    let mut operands = operands(assertion, at);
    let is_equality = |word: &str| {
        (word.ends_with("qual")
            || word.ends_with("quals")
            || word == "isEqualTo"
            || matches!(word, "assert_eq" | "eq" | "toBe"))
            && !["Not", "not", "Less", "Greater", "Almost"]
                .iter()
                .any(|it| word.contains(it))
    };
    match operands.first()?.split(&["==", "==="]) {
        sides if sides.len() == 2 => operands = sides,
        _ if assertion.words().any(is_equality) && !assertion.has(&["not", "not_to"]) => {}
        _ => return None,
    }
    Some(operands)
}

/// The variable that `assertion` compares as a whole with a value.
pub(super) fn compared_variable(assertion: Code<'_>) -> Option<&str> {
    variable_among(&equal_sides(assertion)?)
}

/// The side of an equality that is a variable, and not the expected value.
pub(super) fn variable_among<'a>(sides: &[Code<'a>]) -> Option<&'a str> {
    let names = (sides.iter().take(2)).filter(|it| it.len() == 1 && it.is(0, Kind::Word));
    names.map(|it| it.at(0)).find(|name| {
        !is_named_as_expected(name)
            && !matches!(*name, "true" | "false" | "True" | "False" | "None" | "null")
    })
}

pub(super) fn is_named_as_expected(variable: &str) -> bool {
    variable.starts_with("expected") || variable.starts_with("want")
}

/// What `assertion` is about, if it only says that there is such a value.
pub(super) fn said_to_exist(assertion: Code<'_>) -> Option<Code<'_>> {
    let text = assertion.text();
    if text.ends_with(" is not None") {
        return Some(assertion.to(assertion.len().checked_sub(3)?).from(1));
    }
    let matchers = [
        "assertNotNull",
        "assertIsNotNone",
        "isNotNull",
        "toBeDefined",
        "NotNil",
        "refute_nil",
    ];
    if assertion.find(&matchers).is_none() && !text.ends_with(".not.toBeNull()") {
        return None;
    }
    operands(assertion, find(assertion)?).first().copied()
}

/// The assertion whose word is at `at`, without the `await`, the condition or the head of a closure
/// before it, and whether there is such a condition.
pub(super) fn alone(statement: Code<'_>, at: usize) -> (Code<'_>, bool) {
    let is_lead = |&index: &usize| match statement.at(index) {
        "=>" | "|" | "||" | "&&" | "?" | "and" | "or" | "await" | "return" => true,
        "->" => statement.language() == Java,
        _ => false,
    };
    let Some(lead) = statement.to(at).top().filter(is_lead).last() else {
        return (statement, false);
    };
    let rest = statement.from(lead + 1);
    match (statement.at(lead), statement.language()) {
        ("?", Rust) => (statement, false),
        ("?", _) if rest.at(0) == "." => (statement, false),
        ("?", _) => (rest.to(rest.find(&[":"]).unwrap_or(rest.len())), true),
        ("||", Rust) => (rest, false),
        (lead, _) => (rest, matches!(lead, "||" | "&&" | "and" | "or")),
    }
}

/// The variable of which `assertion` checks only the type, the size, a bound or a part.
pub(super) fn described_variable(assertion: Code<'_>) -> Option<&str> {
    let mut names = assertion.words().filter(|word| !is_built_in(word));
    let name = names.next()?;
    (names.next().is_none() && compared_variable(assertion).is_none()).then_some(name)
}

/// Whether `word` is an assertion's own, or asks for the type, the size or a part of a value.
pub(super) fn is_built_in(word: &str) -> bool {
    is_common_word(word)
        || matches!(
            word,
            "len" | "length" | "size" | "is_empty" | "isEmpty" | "is_some" | "is_ok"
        )
        || matches!(
            word,
            "isinstance" | "typeof" | "type" | "Array" | "isArray" | "true" | "None"
        )
        || matches!(
            word,
            "int" | "str" | "float" | "bool" | "list" | "dict" | "tuple"
        )
        || matches!(
            word,
            "startswith" | "startsWith" | "starts_with" | "includes" | "contains"
        )
        || matches!(word, "endswith" | "endsWith" | "ends_with")
}
