//! The conditions and loops of a test, and the cases that a loop runs over.

use super::{Body, Place};
use crate::evidence::source::{Clause, Code, Kind};
use crate::evidence::test_code::always_true::{self, constant};
use crate::evidence::test_code::assertions::is_failure;
use crate::evidence::test_code::{CheckKind, Skip, Strength, skips, tables};

impl<'a> Body<'a, '_> {
    pub(super) fn branches(&mut self, clauses: &[Clause<'a>], place: Place<'a>) {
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

    pub(super) fn repeat(&mut self, head: Code<'a>, body: Code<'a>, place: Place<'a>) {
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
    pub(super) fn keep_exits(&mut self, first: usize, of_loop: bool) {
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
    pub(super) fn resolved(&self, value: Code<'a>) -> Code<'a> {
        let name = value.at(usize::from(value.at(0) == "&"));
        self.variables.get(name).copied().unwrap_or(value)
    }

    pub(super) fn table(&mut self, table: Code<'a>, place: Place<'a>) {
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

    pub(super) fn rows(&mut self, rows: Vec<Code<'a>>, place: Place<'a>) {
        for row in rows {
            let is_marked = skips::option(row, &["marks"])
                .is_some_and(|it| it.has(&["skip", "skipif", "xfail"]))
                || skips::option(row, &["skip"]).and_then(constant) == Some(true);
            self.skips.extend(is_marked.then(|| Skip::new(row, false)));
            self.add(row, CheckKind::Case, place).weight = tables::cases_in(row);
        }
    }
}
