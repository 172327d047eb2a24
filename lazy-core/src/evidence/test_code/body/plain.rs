//! The plain statements of a test: assertions, calls of helpers, nested functions and exits.

use std::collections::HashMap;

use super::{Body, Exit, Found, NEAR, Place};
use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Code, Kind, MAX_DEPTH};
use crate::evidence::test_code::assertions::{self, is_failure, is_named_like_a_check};
use crate::evidence::test_code::item::replaces_an_assertion;
use crate::evidence::test_code::test_calls::TestCall;
use crate::evidence::test_code::{
    ANY_NUMBER, CheckKind, Skip, Strength, always_true, lost_failures, skips, tables,
};

impl<'a> Body<'a, '_> {
    /// Any statement but a condition, a loop or a handler.
    pub(super) fn plain(&mut self, code: Code<'a>, mut place: Place<'a>) {
        let words = || code.top().filter(|&at| code.is(at, Kind::Word));
        if let Some(call) = TestCall::of(code).filter(|_| code.language() == JavaScript) {
            self.only
                .extend(call.is_only.then(|| Skip::new(call.head, true)));
            self.skips.extend(call.skip.map(|skip| Skip {
                always: false,
                ..skip
            }));
            let exits = self.exits.len();
            self.block(call.body, place);
            return self.keep_exits(exits, false);
        }
        if let Some(at) = words().find(|&at| skips::is_skip_call(code, at)) {
            if !place.in_closure {
                let skip = skips::of_call(code, at).under(place.condition);
                self.skips.push(Skip {
                    always: skip.always && place.depth == 1,
                    ..skip
                });
            }
            return;
        }
        if replaces_an_assertion(code) {
            return self.skips.push(Skip::new(code, false));
        }
        let is_result = code.len() == self.code.len() || place.is_argument;
        place = place.weakened(lost_failures::in_statement(code, is_result));
        place.is_argument = false;
        let assignment = code.assignment();
        let assigned = std::mem::replace(&mut self.assigned, assignment);
        if let Some((name, value)) = assignment {
            self.variables.insert(name, value);
            if assertions::is_named_as_expected(name) {
                self.add(code, CheckKind::Expected, place);
            }
        }
        match assertions::find(code) {
            Some(at) if !matches!(code.at(at), "assertAll" | "assertSoftly") => {
                if assigned.is_some_and(|it| always_true::compares_with_copy(code, at, it)) {
                    place = place.weakened(Strength::AlwaysTrue);
                }
                return self.assertion(code, at, place);
            }
            // A stub that throws when it is called.
            _ if place.in_closure && code.at(0) == "throw" => {}
            _ if is_failure(code) => _ = self.add(code, CheckKind::Assertion, place),
            _ if code.language() == Java
                && matches!(code.path().0[..], ["Arguments", _] | ["arguments"]) =>
            {
                self.add(code, CheckKind::Case, place);
            }
            _ => {
                self.helper_call(code, assignment.is_some(), place);
                self.nested(code, assignment, place);
                self.exit(code, place);
            }
        }
        self.run_start = self.checks.len();
    }

    fn assertion(&mut self, code: Code<'a>, at: usize, mut place: Place<'a>) {
        let word = code.at(at);
        let is_library = assertions::is_standard(word) || code.at(at + 1) == ".";
        let weight = self.helpers.assertions(word).filter(|_| !is_library);
        if weight.map_or_else(|| always_true::is_always_true(code, at), |count| count == 0) {
            place = place.weakened(Strength::AlwaysTrue);
        }
        if lost_failures::is_diverted(code, at) {
            place = place.weakened(Strength::Caught);
        }
        let is_in_closure = (code.to(at).find(&["=>", "lambda", "|", "||", "->"])).is_some();
        place.is_repeated |= is_in_closure;
        if is_in_closure
            && code
                .assignment()
                .is_some_and(|(name, _)| self.is_unused(name))
        {
            place = place.weakened(Strength::Unreachable);
        }
        let is_count = word == "plan" || matches!(code.at(at + 2), "assertions" | "hasAssertions");
        let is_of_error = matches!(code.at(at + 2), "NoError" | "ifError") || word == "ifError";
        let kind = if is_count || is_of_error {
            CheckKind::Incidental
        } else {
            CheckKind::Assertion
        };
        let is_snapshot = code
            .top()
            .any(|at| code.is(at, Kind::Word) && code.at(at).contains("napshot"));
        let is_assigned = self.assigned.is_some();
        let (code, is_guarded) = assertions::alone(code, at);
        if is_guarded {
            place = place.weakened(Strength::Conditional);
        }
        // To repeat an assertion, with nothing done in between, checks nothing more.
        let does_something = is_assigned
            || code.words().any(|word| {
                matches!(
                    word,
                    "next" | "pop" | "read" | "shift" | "poll" | "recv" | "await"
                )
            });
        if does_something {
            self.run_start = self.checks.len();
        }
        let mut earlier = self.checks[self.run_start..].iter().rev().take(NEAR);
        let is_same = |it: &Found<'_>| it.code.text() == code.text();
        if earlier.any(is_same) {
            return;
        }
        let check = self.add(code, kind, place);
        check.helper = (!is_library).then_some(word);
        check.weight = if is_snapshot {
            ANY_NUMBER
        } else {
            weight.unwrap_or(1)
        };
    }

    fn helper_call(&mut self, code: Code<'a>, is_assigned: bool, place: Place<'a>) {
        let is_call = |&at: &usize| {
            code.is(at, Kind::Word)
                && (matches!(code.at(at + 1), "(" | "!") || (code.language() == Ruby && at == 0))
                && !matches!(code.before(at), "def" | "fn" | "function" | "func")
        };
        for at in code.top().filter(is_call) {
            let name = code.at(at);
            if self.helpers.skips(name) {
                self.skips.push(Skip::new(code, false));
            }
            let takes_test = code.language() == Go && code.inside(at + 1).at(0) == "t";
            let is_named = is_named_like_a_check(name);
            let (weight, kind) = match self.helpers.assertions(name) {
                Some(0) => continue,
                // `read` calls the `read` of a file, and not itself.
                Some(_) if name == self.name && !is_named => continue,
                Some(weight) if is_named => (weight, CheckKind::Assertion),
                Some(weight) => (weight, CheckKind::Incidental),
                None if is_assigned => continue,
                None if is_named && takes_test => (ANY_NUMBER, CheckKind::Assertion),
                None if is_named || takes_test => (ANY_NUMBER, CheckKind::Incidental),
                None if at == 0 && code.after(1) == code.len() && !is_output(name) => {
                    return self.calls.push(code);
                }
                None if at == 2 && code.after(3) == code.len() && may_compare(name) => {
                    return self.calls.push(code);
                }
                None => continue,
            };
            let check = self.add(code, kind, place);
            (check.helper, check.weight) = (Some(name), weight);
            return;
        }
    }

    /// Reads the blocks and the arguments of a statement.
    fn nested(
        &mut self,
        code: Code<'a>,
        assignment: Option<(&'a str, Code<'a>)>,
        mut place: Place<'a>,
    ) {
        let arrows: &[&str] = match code.language() {
            Rust => &["fn", "|", "||"],
            Python => &["def", "lambda", "class"],
            JavaScript => &["function", "=>", "class"],
            Go => &["func"],
            Java => &["->", "new"],
            Ruby => &["def", "->", "lambda", "proc"],
        };
        if let Some(arrow) = code.find(arrows) {
            let declared = (arrow <= 1 && matches!(code.at(arrow), "def" | "fn" | "function"))
                .then(|| code.at(arrow + 1));
            let name = assignment.map(|(name, _)| name).or(declared);
            if !place.is_decorated && name.is_some_and(|name| name != "(" && self.is_unused(name)) {
                place = place.weakened(Strength::Unreachable);
            }
            place.in_closure |= place.condition.is_none_or(|it| !is_subtest(it));
            place.is_repeated |= name.is_some();
        }
        if code.at(1) == "(" && code.has(arrows) && self.helpers.swallows(code.at(0)) {
            place = place.weakened(Strength::Caught);
        }
        let (checks, exits) = (self.checks.len(), self.exits.len());
        let table = tables::iterated(code);
        if table
            .map(|it| self.resolved(it))
            .is_some_and(tables::is_empty)
        {
            place = place.weakened(Strength::Unreachable);
        }
        let call = code.to(code.path().1);
        let inner = Place {
            is_repeated: place.is_repeated || table.is_some(),
            condition: Some(if table.is_some() {
                code.to(code.top().last().unwrap_or(0))
            } else {
                call
            }),
            ..place
        };
        for at in code.top().filter(|&at| code.opens(at)) {
            let content = code.inside(at);
            if code.is(at, Kind::Block) {
                self.block(content, inner);
            } else if place.depth < MAX_DEPTH
                && (content.has(arrows) || content.has(&["Arguments", "arguments"]))
            {
                let depth = place.depth + 1;
                for argument in content.split(&[","]) {
                    let is_argument = true;
                    self.plain(
                        argument,
                        Place {
                            depth,
                            is_argument,
                            ..inner
                        },
                    );
                }
            }
        }
        if is_subtest(call) || table.is_some() {
            self.keep_exits(exits, true);
            self.keep_exits(exits, false);
        }
        if let Some(table) = table.filter(|_| self.checks.len() > checks) {
            self.table(table, place);
        }
    }

    fn is_unused(&mut self, name: &str) -> bool {
        let mentions = self.mentions.get_or_insert_with(|| {
            let mut mentions = HashMap::new();
            (self.code.words()).for_each(|word| *mentions.entry(word).or_default() += 1);
            mentions
        });
        name == "_" || mentions.get(name) == Some(&1)
    }

    fn exit(&mut self, code: Code<'a>, place: Place<'a>) {
        // A Python test that yields is only started.
        if code.text() == "yield"
            && code.language() == Python
            && !self.has_parameters
            && !place.in_closure
        {
            return self.skips.push(Skip::new(code, false));
        }
        let is_next = code.language() == Ruby && code.at(0) == "next";
        let Some(at) = code
            .find(&["return", "break", "continue"])
            .or(is_next.then_some(0))
        else {
            return;
        };
        // RSpec's examples are blocks, which `next` leaves.
        let leaves_loop = code.at(at) != "return" && !(is_next && place.depth <= 2);
        // A case that expects an error has nothing more to check, once it has checked the error.
        let is_after_error = || {
            let condition = place.condition.filter(|it| it.at(0) == "if");
            let is_error = |word: &&str| word.contains("err") || word.contains("Err");
            let last = self
                .checks
                .last()
                .filter(|it| it.kind == CheckKind::Assertion && it.strength == Strength::Full);
            let expects_error = |it: Code<'_>| {
                it.words()
                    .filter(is_error)
                    .any(|it| !matches!(it, "err" | "errors"))
            };
            (self.has_parameters || place.is_repeated)
                && condition.zip(last).is_some_and(|(condition, last)| {
                    expects_error(last.code)
                        && !condition.has(&["||", "or"])
                        && condition
                            .words()
                            .filter(is_error)
                            .any(|it| last.code.has(&[it]))
                })
        };
        if !place.in_closure && code.before(at) != "." && !is_after_error() {
            self.exits.push(Exit {
                statement: code,
                condition: place.condition,
                leaves_loop,
                checks_before: self.checks.len(),
            });
        }
    }
}

/// Whether a method with this name may compare its arguments, as `golden.match(text)` does.
fn may_compare(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    (["same", "match", "equal", "golden", "snapshot"].iter()).any(|it| name.contains(it))
}

/// Whether the function `name` only shows or converts its arguments.
fn is_output(name: &str) -> bool {
    ["print", "log", "debug", "warn"]
        .iter()
        .any(|it| name.contains(it))
        || matches!(
            name,
            "puts" | "p" | "pp" | "bool" | "Boolean" | "str" | "drop" | "all" | "any"
        )
}

/// Whether the function that is passed to `call` is a part of the test, which a `return` cuts short.
fn is_subtest(call: Code<'_>) -> bool {
    matches!(
        call.before(call.len()),
        "Run" | "forEach" | "for_each" | "each"
    )
}
