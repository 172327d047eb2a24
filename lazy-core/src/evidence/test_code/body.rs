//! Reading the body of a test: what it checks, whether each check can fail, and how it may end
//! early.

use std::collections::HashMap;

use super::assertions::{self, constant, is_failure, is_named_like_a_check, may_fail};
use super::definitions::{Definition, replaces_an_assertion};
use super::file::Helpers;
use super::test_calls::TestCall;
use super::{ANY_NUMBER, CheckKind, Role, Skip, Strength, skips, tables};
use crate::evidence::source::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use crate::evidence::source::{Clause, Code, Kind, MAX_DEPTH};

/// A check, while its file is still at hand.
pub(super) struct Found<'a> {
    pub code: Code<'a>,
    pub kind: CheckKind,
    pub strength: Strength,
    pub helper: Option<&'a str>,
    pub weight: usize,
}

/// Where in a test a statement is.
#[derive(Clone, Copy)]
struct Place<'a> {
    strength: Strength,
    depth: usize,
    /// The header of the innermost `if`, or of whatever else may pass over the statement.
    condition: Option<Code<'a>>,
    /// Whether a `return` here only leaves a nested function.
    in_closure: bool,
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
    exits: Vec<Exit<'a>>,
    variables: HashMap<&'a str, Code<'a>>,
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
            exits: Vec::new(),
            variables: HashMap::new(),
            mentions: None,
            code: definition.body,
            helpers,
        };
        let place = Place {
            strength: Strength::Full,
            depth: 0,
            condition: None,
            in_closure: false,
            is_decorated: false,
        };
        if definition.role == Role::Table {
            body.table(definition.body, place);
            return body;
        }
        // Ruby's methods and blocks may end in a `rescue`.
        let clauses = definition.item.clauses();
        body.block(definition.body, guarded(place, &clauses));
        body.keep_exits(0, false);
        (definition.tables.iter()).for_each(|&table| body.table(table, place));
        for attribute in &definition.attributes {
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
        })
    }

    fn block(&mut self, block: Code<'a>, place: Place<'a>) {
        let depth = place.depth + 1;
        if depth < MAX_DEPTH {
            for statement in block.statements() {
                self.statement(statement, Place { depth, ..place });
            }
        }
    }

    fn statement(&mut self, whole: Code<'a>, mut place: Place<'a>) {
        let (attributes, code) = whole.attributes();
        place.is_decorated = !attributes.is_empty();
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
            _ if clauses.len() > 1 && clauses.iter().any(|it| it.is_handler()) => {
                self.block(body, guarded(place, &clauses));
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
            let is_never = assertions::compares_with_itself(condition, &["!=", "!=="]);
            let value = match constant(condition) {
                _ if is_decided || is_never => Some(false),
                value => value.map(|value| value != (head.at(0) == "unless")),
            };
            is_decided |= value == Some(true);
            let (checks, exits) = (self.checks.len(), self.exits.len());
            let raises = |it: Code<'_>| {
                !place.in_closure && matches!(it.at(0), "raise" | "throw") && !it.has(&["SkipTest"])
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
                // A branch that checks something and then returns passes over nothing.
                self.exits.truncate(exits);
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
            || (head.at(0) == "while" && constant(head.from(1)) == Some(false));
        let (checks, exits) = (self.checks.len(), self.exits.len());
        self.block(
            body,
            if never_runs {
                place.weakened(Strength::Unreachable)
            } else {
                place
            },
        );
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
            if exit.checks_before < self.checks.len() {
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
            self.add(row, CheckKind::Case, place);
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
        if is_caught(code) {
            place = place.weakened(Strength::Caught);
        }
        let assignment = code.assignment();
        if let Some((name, value)) = assignment {
            self.variables.insert(name, value);
            if name.starts_with("expected") || name.starts_with("want") {
                self.add(code, CheckKind::Expected, place);
            }
        }
        match assertions::find(code) {
            Some(at) if !matches!(code.at(at), "assertAll" | "assertSoftly") => {
                self.assertion(code, at, place)
            }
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
    }

    fn assertion(&mut self, code: Code<'a>, at: usize, mut place: Place<'a>) {
        let word = code.at(at);
        let is_library = assertions::is_standard(word) || code.at(at + 1) == ".";
        let weight = self.helpers.assertions(word).filter(|_| !is_library);
        if weight.map_or_else(|| assertions::is_always_true(code, at), |count| count == 0) {
            place = place.weakened(Strength::AlwaysTrue);
        }
        let is_in_closure = code.to(at).find(&["=>", "lambda", "||", "->"]).is_some();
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
                None if is_named || takes_test => (ANY_NUMBER, CheckKind::Incidental),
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
        }
        if code.at(0) == "setTimeout" && !code.has(&["done", "resolve", "end"]) {
            place = place.weakened(Strength::Conditional);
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
                    self.plain(argument, Place { depth, ..inner });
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

/// Whether the function that is passed to `call` is a part of the test, which a `return` cuts short.
fn is_subtest(call: Code<'_>) -> bool {
    matches!(
        call.before(call.len()),
        "Run" | "forEach" | "for_each" | "each"
    )
}

/// The place inside the first of `clauses`, whose failures the others may catch.
fn guarded<'a>(place: Place<'a>, clauses: &[Clause<'a>]) -> Place<'a> {
    let swallows =
        |clause: &Clause<'_>| clause.is_handler() && assertions::swallows_failures(*clause);
    match clauses.iter().any(swallows) {
        true => place.weakened(Strength::Caught),
        false => place,
    }
}

/// Whether a statement throws away the failures inside it, as `.catch(() => {})` does.
fn is_caught(code: Code<'_>) -> bool {
    match code.language() {
        JavaScript => code.find(&["catch"]).is_some_and(|at| {
            let handler = code.inside(at + 1);
            handler.find(&["=>", "function"]).is_some() && !may_fail(handler)
        }),
        Rust => {
            code.find(&["catch_unwind"]).is_some()
                && code
                    .assignment()
                    .is_none_or(|(name, _)| name.starts_with('_'))
        }
        Ruby => code.find(&["rescue"]).is_some(),
        _ => false,
    }
}
