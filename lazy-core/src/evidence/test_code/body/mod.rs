//! Reading the body of a test: what it checks, whether each check can fail, and how it may end
//! early.

mod flow;
mod plain;

use std::collections::HashMap;

use super::assertions::{self, may_fail};
use super::definitions::Definition;
use super::file::Helpers;
use super::{CheckKind, Role, Skip, Strength, implied, lost_failures, skips, tables};
use crate::evidence::source::Language::Python;
use crate::evidence::source::{Clause, Code, MAX_DEPTH};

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
    name: &'a str,
    code: Code<'a>,
    helpers: &'h Helpers<'a, 'h>,
}

impl<'a, 'h> Body<'a, 'h> {
    pub fn of(definition: &Definition<'a>, helpers: &'h Helpers<'a, 'h>) -> Self {
        Self::of_part(definition, None, helpers)
    }

    /// Reads only the statements in `part`, if there is one. `None` stands for those left out.
    pub fn of_part(
        definition: &Definition<'a>,
        part: Option<&[Option<Code<'a>>]>,
        helpers: &'h Helpers<'a, 'h>,
    ) -> Self {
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
            name: definition.name,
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
        let inner = place.weakened(lost_failures::in_try(&clauses));
        match part {
            None => body.block(definition.body, inner),
            Some(part) => {
                for statement in part {
                    match *statement {
                        Some(code) => body.statement(code, Place { depth: 1, ..inner }),
                        None => (body.run_start, body.assigned) = (body.checks.len(), None),
                    }
                }
            }
        }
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
}
