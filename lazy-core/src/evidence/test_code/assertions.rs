//! Which statements are assertions, in each language's usual libraries, and which of those hold
//! whatever the code does.

use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Clause, Code, Kind};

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
    ) || matches!(
        word,
        "toBe" | "toEqual" | "toStrictEqual" | "isEqualTo" | "unwrap"
    ) || is_comparison(word)
        || word.starts_with("assert")
}

/// Whether `word` is one of the functions that Node, tap and AVA assert with.
fn is_comparison(word: &str) -> bool {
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
        "same" | "strictSame" | "notSame" | "ifError" | "truthy" | "falsy"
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

/// Whether `handler` catches the failure of an assertion, and lets the test go on.
pub(super) fn swallows_failures(handler: Clause<'_>) -> bool {
    let broad = match handler.head.language() {
        Python => &[
            "Exception",
            "BaseException",
            "AssertionError",
            "failureException",
        ][..],
        Java => &[
            "Throwable",
            "Error",
            "AssertionError",
            "AssertionFailedError",
        ],
        Ruby => &["Exception", "Assertion", "ExpectationNotMetError"],
        _ => &["catch"],
    };
    let is_bare = handler.head.language() == Python && handler.head.len() == 1;
    (is_bare || handler.head.has(broad)) && !may_fail(handler.body)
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

/// The value of a condition that does not depend on anything.
pub(super) fn constant(condition: Code<'_>) -> Option<bool> {
    let plain = |code: Code<'_>| {
        let is_negated = matches!(code.at(0), "!" | "not");
        let code = code.from(usize::from(is_negated)).unwrapped();
        let value = match code.text() {
            "true" | "True" | "1" => true,
            "false" | "False" | "0" | "None" | "nil" | "null" | "undefined" => false,
            _ if code.len() == 3 && code.is(0, Kind::Number) && code.is(2, Kind::Number) => {
                match code.at(1) {
                    "==" | "===" => code.at(0) == code.at(2),
                    "!=" | "!==" => code.at(0) != code.at(2),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(value != is_negated)
    };
    // One operand decides an `or` by being true, and an `and` by being false.
    let decide = |values: Vec<Option<bool>>, decisive: bool| match values.contains(&Some(decisive))
    {
        true => Some(decisive),
        false => (!values.is_empty() && !values.contains(&None)).then_some(!decisive),
    };
    let all = |code: Code<'_>| {
        let operands = code.unwrapped().split(&["and", "&&"]);
        decide(operands.into_iter().map(plain).collect(), false)
    };
    let operands = condition.unwrapped().split(&["or", "||"]);
    decide(operands.into_iter().map(all).collect(), true)
}

/// Whether `condition` compares something with itself by one of `operators`.
pub(super) fn compares_with_itself(condition: Code<'_>, operators: &[&str]) -> bool {
    matches!(condition.unwrapped().split(operators)[..], [one, other] if one.key() == other.key())
}

/// The arguments of the assertion whose word is at `at`, and those of the matchers after it.
fn operands(statement: Code<'_>, at: usize) -> Vec<Code<'_>> {
    let rest = statement.from(at + 1);
    let is_keyword = statement.at(at) == "assert" && matches!(statement.language(), Python | Java);
    if is_keyword || (statement.language() == Ruby && rest.at(0) != "(") {
        return rest.split(&[",", ":"]);
    }
    let calls = rest.top().filter(|&index| rest.at(index) == "(");
    let mut operands: Vec<_> = calls.flat_map(|at| rest.inside(at).split(&[","])).collect();
    operands.retain(|operand| operand.text() != "t");
    operands
}

/// Whether the assertion whose word is at `at` holds whatever the code does.
pub(super) fn is_always_true(statement: Code<'_>, at: usize) -> bool {
    let (word, language) = (statement.at(at), statement.language());
    let is_method_of_subject = statement.before(at) == "." && statement.path().1 <= at;
    if !(is_standard(word) || is_comparison(word) || word == "pass") || is_method_of_subject {
        return false;
    }
    let rest = statement.from(at + 1);
    if rest.top().any(|index| rest.is(index, Kind::Block)) {
        return false;
    }
    let takes_matcher = word == "expect" || word == "assertThat";
    let operands = operands(statement, at);
    if takes_matcher && rest.at(0) == "(" && operands.len() == 1 {
        // Chai's matchers, such as `to.be.true`, are not called.
        let matcher = rest.from(rest.after(0));
        let is_uncalled =
            language == JavaScript && matcher.len() == 2 && matcher.at(1).starts_with("to");
        if matcher.is_empty() || is_uncalled {
            return true;
        }
    }
    let Some(&first) = operands.first() else {
        return word == "pass";
    };
    let method = if rest.at(0) == "." { rest.at(1) } else { word };
    if matches!(method, "assertions" | "plan" | "fail" | "Fail") {
        return false;
    }
    let is_literal = |code: &Code<'_>| {
        (0..code.len()).all(|index| match (code.kind(index), code.at(index)) {
            (Some(Kind::Text), text) => !text.contains('{'),
            (Some(Kind::Word), "true" | "True" | "false" | "False" | "None" | "null" | "nil") => {
                true
            }
            (Some(Kind::Word), word) => matches!(word, "is" | "not" | "in"),
            _ => true,
        })
    };
    let is_of_truth = matches!(method, "assert" | "assertTrue" | "ok" | "True")
        || (takes_matcher && rest.has(&["true", "toBeTruthy", "isTrue", "be_truthy"]));
    if is_of_truth && constant(first) == Some(false) {
        return false;
    }
    let is_tuple = language == Python
        && first.at(0) == "("
        && first.after(0) == first.len()
        && first.inside(0).find(&[","]).is_some();
    let is_size_of_any_kind =
        first.text().ends_with(">= 0") && first.has(&["len", "length", "size"]);
    let is_equal_to_itself = match operands[..] {
        [one, other, ..] => {
            one.key() == other.key() && !method.contains("Not") && !method.ends_with("_ne")
        }
        _ => false,
    };
    operands.iter().all(is_literal)
        || is_equal_to_itself
        || (is_of_truth
            && (constant(first) == Some(true)
                || is_tuple
                || is_size_of_any_kind
                || compares_with_itself(first, &["==", "===", "is"])))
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
