//! Reading the body of a test: what it checks, whether each check can fail, and how it may end
//! early.

use std::collections::HashMap;

use super::always_true::{self, constant};
use super::assertions::{self, is_failure, is_named_like_a_check, may_fail};
use super::definitions::{Definition, replaces_an_assertion};
use super::file::Helpers;
use super::test_calls::TestCall;
use super::{ANY_NUMBER, CheckKind, Role, Skip, Strength, implied, lost_failures, skips, tables};
use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Clause, Code, Kind, MAX_DEPTH};

/// A check, while its file is still at hand.
pub(super) struct Found<'a> {
    pub code: Code<'a>,
    pub kind: CheckKind,
    pub strength: Strength,
    pub helper: Option<&'a str>,
    pub weight: usize,
    pub is_repeated: bool,
    /// Equal for checks with no other statement between them.
    pub run: usize,
}

/// How many earlier or later checks one is compared with.
pub(super) const NEAR: usize = 8;

/// Where in a test a statement is.
#[derive(Clone, Copy)]
struct Place<'a> {
    strength: Strength,
    depth: usize,
    /// The header of the innermost `if`, or of whatever else may pass over the statement.
    condition: Option<Code<'a>>,
    /// Whether a `return` here only leaves a nested function.
    in_closure: bool,
    /// Whether it is in a loop, or in a function that may be called many times.
    is_repeated: bool,
    /// Whether it is an argument of a call, and no statement of its own.
    is_argument: bool,
    /// Whether the statement has a decorator, which may hand a function to something that calls it.
    is_decorated: bool,
}

impl Place<'_> {
    fn weakened(self, strength: Strength) -> Self {
        let strength = self.strength.max(strength);
        Self { strength, ..self }
    }
}

/// A `return`, `break` or `continue`. It skips something only if checks follow it.
struct Exit<'a> {
    statement: Code<'a>,
    condition: Option<Code<'a>>,
    leaves_loop: bool,
    checks_before: usize,
}

pub(super) struct Body<'a, 'h> {
    pub checks: Vec<Found<'a>>,
    pub skips: Vec<Skip>,
    /// The `only` markers of its subtests.
    pub only: Vec<Skip>,
    /// The statements that only call a function which the file does not define.
    pub calls: Vec<Code<'a>>,
    exits: Vec<Exit<'a>>,
    pub variables: HashMap<&'a str, Code<'a>>,
    /// What the previous statement assigned.
    assigned: Option<(&'a str, Code<'a>)>,
    /// The index of the first check since the last statement that was no assertion.
    run_start: usize,
    /// Whether the test runs once for each of a list of cases.
    has_parameters: bool,
    /// How often the body has each word. It is counted when a nested function is met.
    mentions: Option<HashMap<&'a str, usize>>,
    code: Code<'a>,
    helpers: &'h Helpers<'a, 'h>,
}

impl<'a, 'h> Body<'a, 'h> {
    pub fn of(definition: &Definition<'a>, helpers: &'h Helpers<'a, 'h>) -> Self {
        let mut body = Self {
            checks: Vec::new(),
            skips: definition.skips.clone(),
            only: Vec::new(),
            calls: Vec::new(),
            exits: Vec::new(),
            variables: HashMap::new(),
            assigned: None,
            run_start: 0,
            has_parameters: definition.role != Role::Test
                || !definition.tables.is_empty()
                || (definition.attributes.iter()).any(|it| !it.arguments.is_empty()),
            mentions: None,
            code: definition.body,
            helpers,
        };
        let place = Place {
            strength: Strength::Full,
            depth: 0,
            condition: None,
            in_closure: false,
            is_repeated: false,
            is_argument: false,
            is_decorated: false,
        };
        if definition.role == Role::Table {
            body.table(definition.body, place);
        }
        if matches!(definition.role, Role::Table | Role::Setup) {
            return body;
        }
        // Ruby's methods and blocks may end in a `rescue`.
        let clauses = definition.item.clauses();
        body.block(
            definition.body,
            place.weakened(lost_failures::in_try(&clauses)),
        );
        body.keep_exits(0, false);
        implied::mark(&mut body.checks);
        if definition.role == Role::Test && definition.item.language() == Python {
            let fixtures = clauses[0]
                .head
                .find(&["("])
                .map(|at| clauses[0].head.inside(at));
            let skipping = fixtures.into_iter().flat_map(|it| it.split(&[","]));
            let skipping = skipping.filter(|it| helpers.skips(it.at(0)));
            body.skips.extend(skipping.map(|it| Skip::new(it, false)));
        }
        (definition.tables.iter()).for_each(|&table| body.table(table, place));
        for attribute in &definition.attributes {
            if helpers.skips(attribute.name) || helpers.swallows(attribute.name) {
                body.skips.push(Skip::new(attribute.whole, false));
            }
            let expects_failure = attribute.name == "should_panic"
                || skips::option(attribute.arguments, &["expected", "expectedExceptions"])
                    .is_some_and(|_| attribute.name == "Test");
            if expects_failure {
                // With it, a test passes because one of its assertions fails.
                let asserts = body.checks.iter().any(|it| it.kind == CheckKind::Assertion);
                body.skips
                    .extend(asserts.then(|| Skip::new(attribute.whole, false)));
                body.add(attribute.whole, CheckKind::Assertion, place);
            }
            body.rows(tables::of_attribute(attribute), place);
            let list = attribute.arguments.split(&[","]).get(1).copied();
            if attribute.name == "parametrize"
                && list.is_some_and(|it| tables::is_cut(it) || tables::is_empty(it))
            {
                body.skips.push(Skip::new(attribute.whole, false));
            }
        }
        body
    }

    fn add(&mut self, code: Code<'a>, kind: CheckKind, place: Place<'a>) -> &mut Found<'a> {
        self.checks.push_mut(Found {
            code,
            kind,
            strength: place.strength,
            helper: None,
            weight: 1,
            is_repeated: place.is_repeated,
            run: self.run_start,
        })
    }

    fn block(&mut self, block: Code<'a>, place: Place<'a>) {
        let depth = place.depth + 1;
        self.run_start = self.checks.len();
        if depth < MAX_DEPTH {
            for statement in block.statements() {
                self.statement(statement, Place { depth, ..place });
            }
        }
        (self.run_start, self.assigned) = (self.checks.len(), None);
    }

    fn statement(&mut self, whole: Code<'a>, mut place: Place<'a>) {
        let (attributes, code) = whole.attributes();
        place.is_decorated = attributes.iter().any(|it| !it.marks_test());
        if attributes.iter().any(|it| it.name == "cfg") {
            place = place.weakened(Strength::Conditional);
        }
        let clauses = code.clauses();
        let Clause { head, body } = clauses[0];
        match head.at(0) {
            "if" | "unless" => self.branches(&clauses, place),
            "for" | "while" | "loop" | "until" if !body.is_empty() => {
                self.repeat(head, body, place)
            }
            _ if clauses.len() > 1
                && (head.at(0) == "try" || clauses.iter().any(|it| it.is_handler())) =>
            {
                self.block(body, place.weakened(lost_failures::in_try(&clauses)));
                for clause in &clauses[1..] {
                    let condition = Some(clause.head);
                    self.block(clause.body, Place { condition, ..place });
                }
            }
            "with" if code.language() == Python => {
                let catches = head.has(&["suppress", "raises", "assertRaises"])
                    && (head.has(&["AssertionError"])
                        || (head.has(&["Exception", "BaseException"]) && may_fail(body)));
                if assertions::find(head).is_some() {
                    self.add(head, CheckKind::Assertion, place);
                }
                self.block(
                    body,
                    if catches {
                        place.weakened(Strength::Caught)
                    } else {
                        place
                    },
                );
            }
            _ => self.plain(code, place),
        }
    }

    fn branches(&mut self, clauses: &[Clause<'a>], place: Place<'a>) {
        let (first, mut all_check, mut is_decided) = (self.checks.len(), true, false);
        for &Clause { head, body } in clauses {
            let condition = head.from(if head.at(1) == "if" { 2 } else { 1 });
            let condition = condition.split(&[";"]).pop().unwrap_or(condition);
            let is_never = always_true::compares_with_itself(condition, &["!=", "!=="]);
            let flag = (self.variables.get(condition.unwrapped().text())).filter(|_| {
                self.assigned
                    .is_some_and(|(name, _)| name == condition.unwrapped().text())
            });
            let value = match constant(*flag.unwrap_or(&condition)) {
                _ if is_decided || is_never => Some(false),
                value => value.map(|value| value != (head.at(0) == "unless")),
            };
            is_decided |= value == Some(true);
            let (checks, exits) = (self.checks.len(), self.exits.len());
            let raises = |it: Code<'_>| {
                let is_error = matches!(it.at(0), "raise" | "throw" | "bail")
                    || it.starts_with(&["return", "Err"]);
                !place.in_closure && is_error && !it.has(&["SkipTest"])
            };
            if !condition.is_empty()
                && body
                    .statements()
                    .into_iter()
                    .any(|it| is_failure(it) || raises(it))
            {
                let kind = match head.text() {
                    "if err != nil" => CheckKind::Incidental,
                    _ => CheckKind::Assertion,
                };
                let strength = if value == Some(false) {
                    Strength::AlwaysTrue
                } else {
                    Strength::Full
                };
                self.add(head, kind, place.weakened(strength));
                continue;
            }
            let inner = place.weakened(match value {
                Some(true) => Strength::Full,
                Some(false) => Strength::Unreachable,
                None => Strength::Conditional,
            });
            let condition = Some(head);
            self.block(body, Place { condition, ..inner });
            if self.checks.len() > checks {
                // One of several cases may check something else than the others, and then return.
                if self.has_parameters || place.is_repeated {
                    self.exits.truncate(exits);
                }
            } else {
                all_check = false;
            }
        }
        if all_check && clauses.last().is_some_and(|it| it.head.text() == "else") {
            for check in self.checks[first..]
                .iter_mut()
                .filter(|it| it.strength == Strength::Conditional)
            {
                check.strength = place.strength;
            }
        }
    }

    fn repeat(&mut self, head: Code<'a>, body: Code<'a>, place: Place<'a>) {
        let table = tables::iterated(head);
        let never_runs = table
            .map(|it| self.resolved(it))
            .is_some_and(tables::is_empty)
            || tables::counts_to_zero(head)
            || (head.at(0) == "while" && constant(head.from(1)) == Some(false));
        let (checks, exits) = (self.checks.len(), self.exits.len());
        let inner = Place {
            is_repeated: true,
            ..place
        };
        match never_runs {
            true => self.block(body, inner.weakened(Strength::Unreachable)),
            false => self.block(body, inner),
        }
        self.keep_exits(exits, true);
        if let Some(table) = table.filter(|_| self.checks.len() > checks) {
            self.table(table, place);
        }
    }

    /// Turns the exits from `first` on into skips, where checks follow them.
    fn keep_exits(&mut self, first: usize, of_loop: bool) {
        for exit in self
            .exits
            .extract_if(first.., |exit| exit.leaves_loop == of_loop)
        {
            // To return before a failure is one way to assert.
            if (self.checks.get(exit.checks_before)).is_some_and(|next| !is_failure(next.code)) {
                self.skips
                    .push(Skip::new(exit.statement, true).under(exit.condition));
            }
        }
    }

    /// The value of the variable that `value` names, or else `value`.
    fn resolved(&self, value: Code<'a>) -> Code<'a> {
        let name = value.at(usize::from(value.at(0) == "&"));
        self.variables.get(name).copied().unwrap_or(value)
    }

    fn table(&mut self, table: Code<'a>, place: Place<'a>) {
        if tables::is_cut(table) {
            self.skips.push(Skip::new(table, false));
        }
        let is_text = table.len() == 1 && table.is(0, Kind::Text);
        let rows = tables::rows(self.resolved(table)).or(is_text.then(|| vec![table]));
        // A second loop over the same variable adds no cases.
        self.variables
            .remove(table.at(usize::from(table.at(0) == "&")));
        self.rows(rows.unwrap_or_default(), place);
    }

    fn rows(&mut self, rows: Vec<Code<'a>>, place: Place<'a>) {
        for row in rows {
            let is_marked = skips::option(row, &["marks"])
                .is_some_and(|it| it.has(&["skip", "skipif", "xfail"]))
                || skips::option(row, &["skip"]).and_then(constant) == Some(true);
            self.skips.extend(is_marked.then(|| Skip::new(row, false)));
            self.add(row, CheckKind::Case, place).weight = tables::cases_in(row);
        }
    }

    /// Any statement but a condition, a loop or a handler.
    fn plain(&mut self, code: Code<'a>, mut place: Place<'a>) {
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
                Some(weight) if is_named => (weight, CheckKind::Assertion),
                Some(weight) => (weight, CheckKind::Incidental),
                None if is_assigned => continue,
                None if is_named && takes_test => (ANY_NUMBER, CheckKind::Assertion),
                None if is_named || takes_test => (ANY_NUMBER, CheckKind::Incidental),
                None if at == 0 && code.after(1) == code.len() && !is_output(name) => {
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
        if !place.in_closure && code.before(at) != "." {
            self.exits.push(Exit {
                statement: code,
                condition: place.condition,
                leaves_loop,
                checks_before: self.checks.len(),
            });
        }
    }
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
