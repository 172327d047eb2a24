//! While a turn or a merge is under way, the next steps are ones that can be taken.

use insta::assert_snapshot;

use super::*;

fn mid_merge(facts: &mut Facts) {
    let merging = Some(OffBranch::Operation(Operation::Merge));
    facts.worktree_status = Some(worktree_status(&["a.rs"], &[], merging));
    facts.conflicts = paths(&["a.rs"]);
}

#[test]
fn a_merge_in_progress_is_to_be_finished_and_not_begun_again() {
    assert_snapshot!(said(&facts(mid_merge)), @"
    [dirty-worktree] The worktree of task fix-parser (/trees/fix-parser) is in the middle of a merge.
    It has uncommitted changes:
      - a.rs

    Finish the merge there, or abort it.

    [conflict] Task fix-parser conflicts with `main` in:
      - a.rs

    Resolve them in its worktree and commit, or have the agent do so:

      lazy unblock fix-parser
    ");
    for actor in [member(Role::Reviewer), Actor::Lead] {
        let said = said(&facts(mid_merge).with_actor(actor));
        assert!(!said.contains("merge the target"), "{said}");
    }
}

#[test]
fn only_its_own_agent_is_told_to_change_a_working_task() {
    let remedies = |actor| {
        let mut facts = facts(mid_merge)
            .with_status(Status::Working)
            .with_actor(actor);
        facts.effect = Effect::Nothing;
        let remedy = |blocker: &Blocker| {
            let (_, remedy) = blocker.message().split_once("\n\n").unwrap();
            format!("[{}] {remedy}\n", blocker.code())
        };
        decide(&facts)
            .blockers()
            .iter()
            .map(remedy)
            .collect::<String>()
    };
    assert_snapshot!(remedies(Actor::Owner), @"
    [not-parked] Wait for it with `lazy wait fix-parser`, or end the turn with `lazy stop fix-parser`.
    [no-changes] The task's agent is still working. Check again when its turn has ended.
    [dirty-worktree] The task's agent is still working. Check again when its turn has ended.
    [conflict] The task's agent is still working. Check again when its turn has ended.
    ");
    assert_snapshot!(remedies(Actor::Agent(name("fix-parser"))), @"
    [not-parked] That is your own turn. It can be accepted once you have ended it.
    [no-changes] None of its work is committed yet.
    [dirty-worktree] Finish the merge there, or abort it.
    [conflict] Its agent can resolve them in the worktree, and commit with lazy_commit.
    ");
}
