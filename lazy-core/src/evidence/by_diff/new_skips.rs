//! Comparing the skips of a test's two versions.

use super::Hashes;
use crate::evidence::test_code::{Function, Skip, cancel};

/// A skip of `new` that makes it run in fewer cases than `old` did.
pub(super) fn new_skip<'a>(old: &'a Function, new: &'a Function) -> Option<&'a Skip> {
    let (mut had, mut has): (Vec<_>, Vec<_>) =
        (old.skips.iter().collect(), new.skips.iter().collect());
    cancel(&mut had, &mut has, |skip| {
        (skip.key, skip.always, skip.width)
    });
    let width = |skips: &[&Skip]| skips.iter().map(|skip| skip.width).sum::<usize>();
    let always = has.iter().find(|skip| skip.always);
    let is_wider = width(&has) > width(&had);
    let old_conditions: Hashes = had.iter().filter_map(|skip| skip.condition).collect();
    let is_as_wide = width(&has) == width(&had);
    let is_reworked = |skip: &&&Skip| {
        is_as_wide
            && skip
                .condition
                .is_some_and(|it| !old_conditions.is_empty() && !old_conditions.contains(&it))
    };
    let wider = has.first().filter(|_| is_wider);
    always
        .or(wider)
        .or_else(|| has.iter().find(is_reworked))
        .copied()
}

/// Whether all that may skip `new`, and did not skip `old`, is a branch between its cases.
pub(super) fn are_only_branches(old: &Function, new: &Function) -> bool {
    let had: Hashes = old.skips.iter().map(|it| it.key).collect();
    let mut added = new
        .skips
        .iter()
        .filter(|it| !had.contains(&it.key))
        .peekable();
    added.peek().is_some() && added.all(Skip::is_branch)
}

/// Whether `skip` is the one condition that `old` had, as another library spells it.
pub(super) fn is_respelled(skip: &Skip, old: &Function, new: &Function) -> bool {
    let marker = |it: &Skip| it.text.split('(').next().map(str::to_owned);
    matches!((&old.skips[..], &new.skips[..]), ([had], [_])
        if !skip.always && had.width == skip.width && marker(had) != marker(skip))
}
