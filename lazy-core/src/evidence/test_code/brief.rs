//! Reading a long Rust test only around its edits. That is enough if it loses no check.

use super::body::{Body, Found};
use super::definitions::Definition;
use super::file::Helpers;
use super::{CheckKind, Role, Strength, Terms};
use crate::evidence::source::{Code, Kind, Language};

/// The old and the new version of a test, each with all of its terms.
pub(super) struct Brief<'a, 'h>([Option<(Body<'a, 'h>, Terms)>; 2]);

impl<'a, 'h> Brief<'a, 'h> {
    /// `None` if the test must be read in full.
    pub fn of(versions: [&Definition<'a>; 2], helpers: [&'h Helpers<'a, 'h>; 2]) -> Option<Self> {
        let is_plain_test = |it: &&Definition<'_>| {
            it.body.language() == Language::Rust
                && it.role == Role::Test
                && it.attributes.iter().all(|it| it.marks_test())
        };
        if !versions.iter().all(is_plain_test) {
            return None;
        }
        let [(old, left_out), (new, new_left_out)] = versions.map(|it| split(it.body));
        let is_same =
            (left_out.iter().map(|it| it.text())).eq(new_left_out.iter().map(|it| it.text()));
        // An exit skips the checks after it, which may be among those left out.
        let has_exit = new.iter().flatten().any(|it| it.has(&["return"]));
        if left_out.is_empty() || !is_same || has_exit {
            return None;
        }
        let parts = [old, new];
        let [old, new] =
            [0, 1].map(|at| Body::of_part(versions[at], Some(&parts[at]), helpers[at]));
        if !loses_nothing(&old.checks, &new.checks) {
            return None;
        }
        let shared = Terms::of(left_out);
        let terms = |at: usize| {
            let arguments = versions[at].attributes.iter().map(|it| it.arguments);
            (shared.clone()).with(arguments.chain(parts[at].iter().flatten().copied()))
        };
        Some(Self([Some((old, terms(0))), Some((new, terms(1)))]))
    }

    pub fn take(&mut self, side: usize) -> Option<(Body<'a, 'h>, Terms)> {
        self.0[side].take()
    }
}

/// The statements of `body`, with `None` for each that need not be read, and then those. Such a one
/// has no block, closure or list, and neither it nor its neighbours changed.
fn split(body: Code<'_>) -> (Vec<Option<Code<'_>>>, Vec<Code<'_>>) {
    let (statements, mut left_out) = (body.statements(), Vec::new());
    let mut part = Vec::with_capacity(statements.len());
    for (at, &code) in statements.iter().enumerate() {
        let around = statements
            .get(at.wrapping_sub(1))
            .zip(statements.get(at + 1));
        let nests = |at| {
            code.is(at, Kind::Block) || (code.is(at, Kind::Sign) && code.at(at).starts_with('|'))
        };
        let is_list = || code.top().any(|at| code.at(at) == "[");
        let is_left_out = around.is_some_and(|(first, last)| first.is_unchanged_up_to(*last))
            && !(0..code.len()).any(nests)
            && !is_list();
        part.push((!is_left_out).then_some(code));
        left_out.extend(is_left_out.then_some(code));
    }
    (part, left_out)
}

/// Whether there are no fewer checks of each kind that always run, and no more of the others.
fn loses_nothing(old: &[Found<'_>], new: &[Found<'_>]) -> bool {
    let counts = |checks: &[Found<'_>], kind| {
        let all = checks.iter().filter(|it| it.kind == kind);
        let full = all
            .clone()
            .filter(|it| it.strength == Strength::Full)
            .count();
        (full, all.count() - full)
    };
    [CheckKind::Assertion, CheckKind::Case, CheckKind::Incidental]
        .into_iter()
        .all(|kind| {
            let (old, new) = (counts(old, kind), counts(new, kind));
            old.0 <= new.0 && old.1 == new.1
        })
}
