//! The rules about tests: skipped, removed, and with assertions removed or changed.

use std::cell::LazyCell;

use super::inherited::Inherited;
use super::new_skips::{are_only_branches, is_respelled, new_skip};
use super::pairing::Pair;
use super::removed_names::{Removed, tested_module};
use super::replacements::Replacements;
use super::rewrites::{Rewrites, takes_over};
use super::successors::Successors;
use super::{FileScan, Hashes, Hit, Place, runner_config};
use crate::evidence::FindingKind::{AssertionChanged, AssertionRemoved, TestRemoved, TestSkipped};
use crate::evidence::source::{Hash, hash};
use crate::evidence::test_code::{
    Check, CheckKind, Function, Role, Skip, Strength, cancel, shared,
};
use crate::evidence::{DetailText, FindingKind};

/// How far apart in their lists a lost check and the new one that replaces it may be.
const MAX_DISTANCE: usize = 32;

struct Rules<'a> {
    replacements: &'a Replacements<'a>,
    rewrites: Rewrites<'a>,
    successors: &'a Successors<'a>,
    inherited: Inherited<'a>,
    removed: Removed,
    places: Vec<Place>,
}

/// `pairs` are the changed functions of `scans`.
pub(super) fn find(scans: &mut [FileScan], pairs: &[Pair]) -> Vec<Place> {
    let mut settings = runner_config::added(scans);
    settings.retain(|(_, hit)| {
        runner_config::marker_left_out(hit).is_none_or(|it| !marks_only_new_tests(it, pairs))
    });
    let replacements = Replacements::new(pairs);
    let data: Vec<_> = scans.iter().flat_map(|scan| scan.data.all()).collect();
    let successors = Successors::new(pairs, &replacements, &data);
    let mut rules = Rules {
        replacements: &replacements,
        rewrites: Rewrites::new(pairs, &replacements, &data),
        successors: &successors,
        inherited: Inherited::new(pairs),
        removed: Removed::of(scans),
        places: Vec::new(),
    };
    for (file, hit) in settings {
        let is_rewritten = runner_config::leaves_out_helpers(&hit)
            || runner_config::runs_coroutines(file, &hit, pairs);
        rules.add(file, hit, is_rewritten);
    }
    let mut has_new_tests = vec![false; scans.len()];
    for (file, new) in pairs.iter().flat_map(|pair| &pair.new) {
        has_new_tests[*file] |= new.role == Role::Test;
    }
    for Pair { old, new } in pairs {
        let Some((file, old)) = old.as_ref().filter(|(_, old)| !old.is_always_skipped()) else {
            continue;
        };
        let is_lost = match (new, old.role) {
            (Some((new_file, new)), _) => {
                rules.compare([*file, *new_file], old, new);
                false
            }
            (None, Role::Test) => {
                let module = tested_module(&scans[*file].path);
                !rules.removed.modules.contains(&module) && !rules.is_accounted_for(old)
            }
            (None, Role::Module) => {
                !(scans[*file].is_deleted
                    || has_new_tests[*file]
                    || rules.removed.files.contains(&hash(&old.name)))
            }
            (None, Role::Helper | Role::Table | Role::Setup) => false,
        };
        if is_lost {
            let text = match old.role {
                Role::Module => format!("mod {};", old.name),
                _ => old.name.clone(),
            };
            let hit = Hit::quoting(TestRemoved, old.line, &text).on_old_side();
            let is_rewritten =
                rules.successors.has_test(*file, old) || rules.inherited.by_mixin(*file, old);
            rules.add(*file, hit, is_rewritten);
        }
    }
    for (file, scan) in scans.iter().enumerate() {
        let hit = |only: &Skip| {
            Hit::new(
                TestSkipped,
                only.line,
                DetailText::OnlyThisRuns(only.text.clone()),
            )
        };
        let in_hook = |skip: &Skip| Hit::quoting(TestSkipped, skip.line, &skip.text);
        let hits = scan.tests.only.iter().map(hit);
        for hit in hits.chain(scan.tests.in_hooks.iter().map(in_hook)) {
            rules.add(file, hit, false);
        }
    }
    rules.places
}

/// Whether the change gives `marker` to new tests, and to no existing one.
fn marks_only_new_tests(marker: Hash, pairs: &[Pair]) -> bool {
    let mut marked = pairs.iter().filter(|pair| {
        pair.new.as_ref().is_some_and(|(_, new)| {
            // `pytestmark` marks a whole file.
            new.markers.contains(&marker) || (new.name == "pytestmark" && new.terms.has(marker))
        })
    });
    marked.clone().next().is_some() && marked.all(|pair| pair.old.is_none())
}

impl Rules<'_> {
    fn add(&mut self, file: usize, hit: Hit, is_rewritten: bool) {
        self.places.push(Place {
            file,
            hit,
            is_rewritten,
        });
    }

    fn uses_removed_code(&self, names: &[Hash]) -> bool {
        names.iter().any(|name| self.removed.names.contains(name))
    }

    /// Whether a test that is gone went with its code, or was merged into others.
    fn is_accounted_for(&self, test: &Function) -> bool {
        if self.uses_removed_code(&test.terms.names) {
            return true;
        }
        let checks = test.checks.iter().filter(|it| it.can_fail());
        let checks: Vec<_> = match checks.clone().any(Check::is_main) {
            true => checks.filter(|it| it.is_main()).collect(),
            false => checks.collect(),
        };
        let (values, names) = (&test.terms.values, &test.terms.names);
        let has_rows = checks.iter().any(|it| it.kind == CheckKind::Case);
        let is_replaced = |check: &&Check| match (&check.terms.values[..], check.kind) {
            // Its rows say what such a check is about.
            (_, CheckKind::Assertion) if has_rows => true,
            // `assert result == expected` is the same in many tests, which differ in their inputs.
            ([], _) => self.replacements.has_inputs(values, check.key),
            (values, _) => {
                self.replacements.take_same(check) || self.replacements.covers(values, names)
            }
        };
        let is_imitated = |check: &&Check| self.successors.has_only_look_alikes(check, test);
        (!checks.is_empty() && checks.iter().all(is_replaced))
            || ((self.replacements.covers(values, names) || self.rewrites.has_test(test))
                && (checks.is_empty() || !checks.iter().all(is_imitated)))
    }

    /// Judges a function that both versions have. `files` are its old and its new file.
    fn compare(&mut self, files: [usize; 2], old: &Function, new: &Function) {
        let is_of_tests =
            |skip: &&Skip| new.role != Role::Helper || old.can_fail() || skip.is_said();
        // Cases that were merged into one test, or split between two, need branches.
        let had: Hashes = old.checks.iter().map(|it| it.key).collect();
        let is_of_a_branch = |it: &Check| {
            !had.contains(&it.key) && (it.strength == Strength::Conditional || it.is_repeated)
        };
        let has_cases =
            new.role != Role::Test || new.has_rows || new.checks.iter().any(is_of_a_branch);
        let has_new_branch = (has_cases
            && new.checks.iter().filter(|it| it.can_fail()).count() > old.checks.len())
            || (new.has_rows && new.checks.iter().any(|it| it.kind == CheckKind::Case));
        if let Some(skip) = new_skip(old, new).filter(is_of_tests) {
            let is_split =
                || old.name != new.name && self.successors.are_about(files[1], old, &old.terms);
            let is_rewritten = is_respelled(skip, old, new)
                || self.inherited.by_subclass(old, new)
                || (are_only_branches(old, new) && (has_new_branch || is_split()));
            self.add(
                files[1],
                in_test(TestSkipped, new, skip.line, &skip.text),
                is_rewritten,
            );
        }
        let mut lost: Vec<_> = old
            .checks
            .iter()
            .filter(|it| it.strength <= Strength::Conditional)
            .collect();
        let mut gained: Vec<_> = new.checks.iter().collect();
        let was_full: Hashes = lost
            .iter()
            .filter(|it| it.strength == Strength::Full)
            .map(|it| it.key)
            .collect();
        let has_new_cases = gained.iter().any(|it| it.kind == CheckKind::Case);
        for same in cancel(&mut lost, &mut gained, |check| check.key) {
            let is_weaker = same.strength > Strength::Conditional
                || (same.strength == Strength::Conditional
                    && was_full.contains(&same.key)
                    && !has_new_cases);
            if is_weaker && same.is_main() {
                self.disabled(files[1], new, same, has_new_branch);
            }
        }
        // A helper from another file is known only here, and may have any name.
        let seen: Hashes = new.checks.iter().filter_map(|check| check.helper).collect();
        let is_new =
            |name: &&Hash| old.terms.names.binary_search(name).is_err() && !seen.contains(name);
        let in_helpers: usize = (new.terms.names.iter().filter(is_new))
            .map(|&name| self.replacements.assertions_in(name))
            .sum();
        let has_checks = new.kept_checks + in_helpers > 0
            || new.checks.iter().any(|it| self.replacements.can_fail(it));
        if has_checks || new.role == Role::Helper {
            lost.retain(|check| !self.replacements.take_same(check));
        }
        let edits = edits_of(&mut lost, &gained);
        // A helper or a snapshot may have taken over several assertions.
        let weight = |check: &Check| {
            if self.replacements.can_fail(check) {
                check.weight
            } else {
                0
            }
        };
        let is_new_call = |it: &&&Check| {
            it.helper
                .is_none_or(|name| shared(&[name], &old.terms.names) == 0)
        };
        let added: usize = gained
            .iter()
            .filter(is_new_call)
            .filter(|it| it.kind != CheckKind::Case)
            .map(|it| weight(it))
            .sum();
        let mut spare =
            (added + in_helpers).saturating_sub(edits.iter().map(|(old, _)| old.weight).sum());
        let replacements = self.replacements;
        let asserting = gained.iter().filter(|it| it.kind != CheckKind::Case);
        let asserting = Vec::from_iter(asserting.take(MAX_DISTANCE));
        let is_gutted = |check: &Check| {
            !asserting.is_empty()
                && (asserting.iter()).all(|it| replacements.is_too_weak(it, check))
        };
        for &(before, after) in &edits {
            // `assert validate(a)` became `validate(a)`.
            let is_bare_call = after.kind == CheckKind::Incidental && !is_new_call(&&after);
            let is_guarded = (before.strength, after.strength)
                == (Strength::Full, Strength::Conditional)
                && !new.has_rows
                && !before.terms.values.is_empty()
                && before.terms.values == after.terms.values;
            if is_bare_call && before.kind == CheckKind::Assertion && before.helper.is_none() {
                lost.push(before);
            } else if before.kind == CheckKind::Case && after.weight < before.weight {
                // A table that is written as text has lost rows.
                lost.push(before);
            } else if before.is_main() && (is_guarded || !self.replacements.can_fail(after)) {
                self.disabled(files[1], new, after, has_new_branch);
            } else if is_only_presence_left(before, after, &gained) || is_gutted(before) {
                self.replaced(AssertionRemoved, files[1], before, after);
            } else if before.kind != CheckKind::Incidental {
                self.changed(files[1], before, after);
            }
        }
        if old.name != new.name && !lost.is_empty() {
            // The test may have been split.
            let parts = self.rewrites.checks_split_off(files[1], old, new);
            for (before, after) in edits_of(&mut lost, &parts) {
                self.changed(files[1], before, after);
            }
        }
        let successors = self.successors;
        let dropped: Vec<Hash> = (old.terms.names.iter().copied())
            .filter(|name| new.terms.names.binary_search(name).is_err())
            .collect();
        if self.uses_removed_code(&dropped) {
            return;
        }
        let widened = LazyCell::new(|| successors.widened([old, new], &gained, &edits));
        for check in lost {
            if !(check.is_main() || (check.can_fail() && !has_checks))
                || self
                    .replacements
                    .covers(&check.terms.values, &old.terms.names)
                || self.rewrites.has_check(check, old, new)
            {
                continue;
            }
            let mut near = gained.iter().take(MAX_DISTANCE);
            if let Some(whole) = near.find(|it| it.can_fail() && takes_over(it, check, old)) {
                self.changed(files[1], check, whole);
                continue;
            }
            if spare > 0 && check.kind != CheckKind::Case && !is_gutted(check) {
                spare -= 1;
                continue;
            }
            let kind = if check.kind == CheckKind::Case {
                TestRemoved
            } else {
                AssertionRemoved
            };
            let is_rewritten = (new.role == Role::Helper && !check.is_main())
                || successors.has_check(files[0], check, [old, new], &widened);
            let hit = in_test(kind, old, check.line, &check.text).on_old_side();
            self.add(files[0], hit, is_rewritten);
        }
    }

    fn changed(&mut self, file: usize, before: &Check, after: &Check) {
        self.replaced(AssertionChanged, file, before, after);
    }

    fn replaced(&mut self, kind: FindingKind, file: usize, before: &Check, after: &Check) {
        let (old, new) = (before.text.clone(), after.text.clone());
        let text = DetailText::Replaced { old, new };
        self.add(file, Hit::new(kind, after.line, text), false);
    }

    fn disabled(&mut self, file: usize, test: &Function, check: &Check, has_new_branch: bool) {
        let text = DetailText::CannotFail {
            test: test.name.clone(),
            code: check.text.clone(),
            strength: match check.strength {
                Strength::Full => Strength::AlwaysTrue,
                strength => strength,
            },
        };
        let is_rewritten = has_new_branch && check.strength == Strength::Conditional;
        self.add(
            file,
            Hit::new(AssertionRemoved, check.line, text),
            is_rewritten,
        );
    }
}

/// Whether `before` said what a value is, `after` only says that there is one, and no other of the
/// `gained` checks says more about it.
fn is_only_presence_left(before: &Check, after: &Check, gained: &[&Check]) -> bool {
    let says_more = |it: &&Check| {
        it.present.is_none() && it.can_fail() && after.terms.all().all(|term| it.terms.has(term))
    };
    (before.equal.zip(after.present)).is_some_and(|(sides, value)| sides.contains(&value))
        && !gained.iter().take(MAX_DISTANCE).any(says_more)
}

fn in_test(kind: FindingKind, test: &Function, line: u32, code: &str) -> Hit {
    let (test, code) = (test.name.clone(), code.into());
    Hit::new(kind, line, DetailText::InTest { test, code })
}

/// Takes out of `lost` the checks that one of `gained` replaces, and returns each with that one.
fn edits_of<'a>(lost: &mut Vec<&'a Check>, gained: &[&'a Check]) -> Vec<(&'a Check, &'a Check)> {
    let mut candidates = Vec::new();
    for (from, old) in lost.iter().enumerate() {
        let middle = from * gained.len() / lost.len();
        let near = gained
            .iter()
            .enumerate()
            .take(middle + MAX_DISTANCE)
            .skip(middle.saturating_sub(MAX_DISTANCE));
        for (to, new) in near {
            let likeness = old.terms.likeness(&new.terms);
            let is_comparable = match (old.kind, new.kind) {
                (CheckKind::Assertion, CheckKind::Incidental) => new.helper.is_some(),
                // A new case with nothing in common does not replace one that is gone.
                (CheckKind::Case, CheckKind::Case) => likeness > 0.0 || lost.len() == gained.len(),
                (old, new) => old == new,
            };
            let distance = from.abs_diff(to) as f32 / 1000.0;
            candidates.extend(is_comparable.then_some((likeness - distance, from, to)));
        }
    }
    candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (mut is_replaced, mut is_taken) = (vec![false; lost.len()], vec![false; gained.len()]);
    let mut edits = Vec::new();
    for (_, from, to) in candidates {
        if !is_replaced[from] && !is_taken[to] {
            (is_replaced[from], is_taken[to]) = (true, true);
            edits.push((lost[from], gained[to]));
        }
    }
    let mut is_replaced = is_replaced.into_iter();
    lost.retain(|_| is_replaced.next() == Some(false));
    edits
}
