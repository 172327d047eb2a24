//! Every message, word for word.

use std::time::Duration;

use insta::assert_snapshot;

use super::*;
use crate::check::Exit;

fn all_said(table: impl IntoIterator<Item = Fact>) -> String {
    table.into_iter().map(|fact| said(&facts(fact))).collect()
}

/// The paragraphs that `actor` is told in place of the owner's.
fn said_otherwise(actor: Actor) -> String {
    let mut differences = String::new();
    for &(code, fact) in BLOCKERS.iter().chain(NOTICES) {
        let (usual, other) = (
            said(&facts(fact)),
            said(&facts(fact).with_actor(actor.clone())),
        );
        let usual: Vec<_> = usual.split("\n\n").collect();
        for paragraph in other
            .split("\n\n")
            .filter(|paragraph| !usual.contains(paragraph))
        {
            differences += &format!("[{code}] {paragraph}\n");
        }
    }
    differences
}

#[test]
fn a_failed_check_is_refused_in_the_documented_words() {
    let printed =
        b"src/parser.ts(41,7): error TS2551: Property 'tokens' does not exist on type 'Lexer'.\n";
    let facts = facts(|_| ()).with_check(
        "bun run typecheck",
        2,
        Duration::from_millis(6200),
        printed,
        b"",
    );
    assert_eq!(
        decide(&facts).blockers[0].message(),
        "\
Task fix-parser does not build: its accept check failed (exit 2) in the task's
own worktree, so merging it into `main` would break `main`.

  command: bun run typecheck
  elapsed: 6.2s

--- stdout ---
src/parser.ts(41,7): error TS2551: Property 'tokens' does not exist on type 'Lexer'.

Fix it in the task and re-run the accept, or — if you know this tree is broken
and want it merged anyway — say so explicitly:

  lazy accept fix-parser --allow-broken"
    );
    assert!(decide(&facts.with_actor(Actor::Lead)).blockers[0].message().ends_with(
        "\n\nThere is no override on this surface: --allow-broken is a CLI flag with no equivalent \
         here, so merging a tree that does not build takes a human at a terminal."
    ));
}

#[test]
fn reverted_files_are_named_in_the_documented_words() {
    let told = |reverted: &[&str]| {
        let verdict = decide(&facts(|f| f.reverted = paths(reverted)));
        verdict.notices[0].message().to_owned()
    };
    assert_eq!(
        told(&["test/fixtures/schema.sql", "test/helpers/setup.ts"]),
        "\
2 protected files were reverted during this task:
  - test/fixtures/schema.sql
  - test/helpers/setup.ts

Those changes are NOT in the diff you are reviewing — the tree being merged is
not the tree the agent last built against."
    );
    assert!(told(&["a"]).starts_with("1 protected file was reverted"));
}

#[test]
fn blockers_at_a_terminal() {
    assert_snapshot!(all_said(BLOCKERS.iter().map(|&(_, fact)| fact)), @r"
    [invalid-config] lazy.toml:2: a mistake

    [branch-missing] The branch `lazy/fix-parser` of task fix-parser no longer exists.

    Restore it at the last commit that lazy saw:

      git branch lazy/fix-parser aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa

    [target-missing] The target branch `main` of task fix-parser no longer exists.

    Restore it, or choose another with `lazy retarget fix-parser BRANCH`.

    [cannot-judge] lazy could not tell whether task fix-parser can be accepted.

    git failed.

    [not-parked] Task fix-parser is working.

    Wait for it with `lazy wait fix-parser`, or end the turn with `lazy stop fix-parser`.

    [no-changes] Merging task fix-parser into `main` would change nothing.

    Commit its work first. If there is none, run `lazy close fix-parser`.

    [dirty-worktree] The worktree of task fix-parser (/trees/fix-parser) has uncommitted changes:
      - src/lexer.rs
      - notes.txt (untracked)

    Only what is committed on the task's branch lands. Commit the work there, or discard it.
    To land the branch as it is, and keep the worktree:

      lazy accept fix-parser --leave-uncommitted

    [turn-unfinished] Turn 2 of task fix-parser was interrupted, so its work may be half done.

    Run `lazy unblock fix-parser` to let the agent continue, or finish the work and commit it.
    To land it as it is:

      lazy accept fix-parser --allow-unfinished

    [head-moved] Task fix-parser is at aaaaaaaaaaaa, not at bbbbbbb, which was reviewed.

    Read what is new with `lazy diff fix-parser --full --unread`, then accept again.

    [blocking-item] Task fix-parser has 1 open blocking item:
      - r2: Drop the old format?

    Respond to each, or acknowledge, dismiss or promote it:

      lazy raised respond fix-parser r2 'your answer'

    [feedback-undelivered] The agent of task fix-parser has not received 1 comment:
      - c3: This leaks the handle.

    Run `lazy unblock fix-parser` to deliver them, or resolve each that no longer matters:

      lazy comments fix-parser --resolve c3

    [protected-pending] Task fix-parser changes 3 protected files, which no person has approved:
      - tests/a b.rs
      - -x
      - bell<U+0007>

    Read each change, then approve it:

      lazy approve fix-parser 'tests/a b.rs' ./-x 'bell\x07'

    [sign-off-missing] Task fix-parser needs a sign-off (require_sign_off is set), and these regions have no current one:
      - lexer
      - docs

    Read it, then sign it off:

      lazy regions fix-parser --region lexer --sign-off

    [conflict] Task fix-parser conflicts with `main` in:
      - src/parser.rs

    Merge `main` into its worktree, then resolve the conflicts there:

      lazy sync fix-parser --resolve

    [target-busy] `main` is checked out in /repo, where the merge would overwrite edited, untracked or ignored files:
      - .env

    Commit them or move them away, then try again. lazy has not touched them.

    [check-failed] Task fix-parser does not build: its accept check failed (exit 2) in the task's
    own worktree, so merging it into `main` would break `main`.

      command: make check
      elapsed: 1.5s

    --- stderr ---
    no luck

    Fix it in the task and re-run the accept, or — if you know this tree is broken
    and want it merged anyway — say so explicitly:

      lazy accept fix-parser --allow-broken

    [check-timeout] Task fix-parser was not shown to build: its accept check timed out in the task's
    own worktree. A timeout is a refusal, not a pass.

      command: make check
      elapsed: 1.5s

    --- stderr ---
    no luck

    Make it finish, or raise accept_check_timeout in lazy.toml, and re-run the accept,
    or — if you want this tree merged unchecked — say so explicitly:

      lazy accept fix-parser --allow-broken

    [check-could-not-run] The accept check of task fix-parser COULD NOT RUN (exit 127) in the task's
    own worktree, so nothing is known about whether the task builds.

      command: make check
      elapsed: 1.5s

    --- stderr ---
    no luck

    Install what it needs, or correct it in lazy.toml, and re-run the accept,
    or — if you want this tree merged unchecked — say so explicitly:

      lazy accept fix-parser --allow-broken

    [pre-accept-failed] A pre_accept command of task fix-parser failed (exit 1).

      command: make check
      elapsed: 1.5s

    --- stderr ---
    no luck

    Fix it in the task and re-run the accept. To merge without these commands:

      lazy accept fix-parser --skip-pre-accept
    ");
}

#[test]
fn other_causes_of_the_same_blockers() {
    let causes: [Fact; 17] = [
        |f| f.status = Status::Backlog,
        |f| f.status = Status::Accepted,
        |f| f.status = Status::Rejected,
        |f| f.working_parent = Some(name("parent")),
        |f| (f.actor, f.reviewer) = (Actor::Lead, Reviewer::Human),
        |f| f.worktree_status = Some(worktree_status(&[], &[], Some(OffBranch::Detached))),
        |f| {
            f.worktree_status = Some(worktree_status(
                &[],
                &[],
                Some(OffBranch::OnBranch(name("other"))),
            ))
        },
        |f| {
            (f.worktree_status, f.check_edits) = (
                Some(worktree_status(&["fmt.rs"], &[], None)),
                paths(&["fmt.rs"]),
            )
        },
        |f| f.checked_head = Some(id('b')),
        |f| f.unsigned = vec![None],
        |f| {
            f.busy = Some(Busy::Operation {
                checkout: "/repo".into(),
                operation: Operation::Rebase,
            })
        },
        |f| f.busy = Some(Busy::CheckedOutTwice(vec!["/repo".into(), "/other".into()])),
        |f| f.busy = Some(Busy::Locked("/repo/.git/index.lock".into())),
        |f| f.busy = Some(Busy::Refused("The hook said no.".into())),
        |f| f.outrun = true,
        |f| {
            (f.check, f.check_in) = (
                Check::Ran {
                    run: run(Exit::Signal(9)),
                    fresh: true,
                },
                CheckIn::Merge,
            )
        },
        |f| {
            f.check = Check::Ran {
                run: run(Exit::NotStarted("no sh".into())),
                fresh: true,
            }
        },
    ];
    assert_snapshot!(all_said(causes), @"
    [not-parked] Task fix-parser is in the backlog, and has no branch yet.

    Run `lazy start fix-parser`, or work in the folder that `lazy path fix-parser` prints.

    [not-parked] Task fix-parser is already accepted.

    [not-parked] Task fix-parser was rejected.

    Run `lazy reopen fix-parser` to reopen it.

    [not-parked] Task fix-parser would land on its parent parent, whose agent is working.

    Wait for it with `lazy wait parent`, or end the turn with `lazy stop parent`.

    [needs-person] The reviewer of task fix-parser is a person.

    Leave it parked for them to accept.

    [dirty-worktree] The worktree of task fix-parser (/trees/fix-parser) is on a detached HEAD, not on the task's branch.

    Only what is committed on the task's branch lands. Switch the worktree back to that branch, with any work to keep.
    To land the branch as it is, and keep the worktree:

      lazy accept fix-parser --leave-uncommitted

    [dirty-worktree] The worktree of task fix-parser (/trees/fix-parser) is on the branch `other`, not on the task's.

    Only what is committed on the task's branch lands. Switch the worktree back to that branch, with any work to keep.
    To land the branch as it is, and keep the worktree:

      lazy accept fix-parser --leave-uncommitted

    [dirty-worktree] Tracked files were edited while the check of task fix-parser ran, so it did not test the tree that would land:
      - fmt.rs

    Keep the check from writing to tracked files, or commit what it writes.
    To land the branch as it is, and keep the worktree:

      lazy accept fix-parser --leave-uncommitted

    [head-moved] Task fix-parser moved from bbbbbbbbbbbb to aaaaaaaaaaaa while its check ran.

    Read what is new with `lazy diff fix-parser --full --unread`, then accept again.

    [sign-off-missing] Task fix-parser needs a sign-off (require_sign_off is set), and its change has no current one.

    Read it, then sign it off:

      lazy regions fix-parser --sign-off

    [target-busy] `main` is in the middle of a rebase in /repo.

    Finish it or abort it, then try again.

    [target-busy] `main` is checked out in more than one place:
      - /repo
      - /other

    Switch all but one to another branch, then try again.

    [target-busy] `main` cannot be moved while git's lock file /repo/.git/index.lock exists.

    Wait for the git command that holds it. If none is running, delete the file. Then try again.

    [target-busy] Git refused to move `main`:
    The hook said no.

    Fix that, then try again.

    [target-busy] `main` moved again each time that the merge was made and checked.

    Try again when nothing else is committing to `main`.

    [check-failed] Task fix-parser does not build: its accept check failed (killed by signal 9) in a fresh
    checkout of the merge result, so merging it into `main` would break `main`.

      command: make check
      elapsed: 1.5s

    --- stderr ---
    no luck

    Fix it in the task and re-run the accept, or — if you know this tree is broken
    and want it merged anyway — say so explicitly:

      lazy accept fix-parser --allow-broken

    [check-could-not-run] The accept check of task fix-parser COULD NOT RUN (no sh) in a fresh
    checkout of its head, so nothing is known about whether the task builds.

      command: make check
      elapsed: 1.5s

    --- stderr ---
    no luck

    Install what it needs, or correct it in lazy.toml, and re-run the accept,
    or — if you want this tree merged unchecked — say so explicitly:

      lazy accept fix-parser --allow-broken
    ");
}

#[test]
fn notices_at_a_terminal() {
    let overridden: Fact = |f| {
        (f.check, f.has_pre_accept) = (ran(Exit::Code(2)), true);
        (f.worktree_status, f.overrides) =
            (Some(worktree_status(&["a"], &[], None)), OVERRIDES.into());
    };
    assert_snapshot!(all_said(NOTICES.iter().map(|&(_, fact)| fact).chain([overridden])), @r#"
    [check-skipped] No accept check is set, so nothing shows that this task builds. Set accept_check under [automation] in lazy.toml.

    [reverted-protected] 2 protected files were reverted during this task:
      - test/fixtures/schema.sql
      - test/helpers/setup.ts

    Those changes are NOT in the diff you are reviewing — the tree being merged is
    not the tree the agent last built against.

    [check-inputs-changed] This task changes files that decide what the accept check runs:
      - package.json

    Read them before you trust a pass.

    [unseen-changes] You have not seen the latest changes to:
      - src/lexer.rs

    [answer-undelivered] The agent of task fix-parser has not received the answer to r1, so its work does not take that into account.

    [history-only-files] These files are in the task's commits but not in its diff. A merge commit keeps them in history:
      - dump.sql

    Accept with --style squash to leave them out.

    [pattern-matches-nothing] These protected patterns in lazy.toml match no file in `main`:
      - spec/**

    [check-overridden] The accept check of task fix-parser failed (exit 2), and --allow-broken lets it through.

      command: make check
      elapsed: 1.5s

    --- stderr ---
    no luck

    [pre-accept-skipped] --skip-pre-accept skips the pre_accept commands.

    [uncommitted-left] Uncommitted work does not land. It stays in /trees/fix-parser.
    "#);
}

#[test]
fn remedies_on_a_page() {
    assert_snapshot!(said_otherwise(member(Role::Reviewer)), @"
    [target-missing] Restore it, or choose another.
    [not-parked] Wait for the turn to end, or stop it.
    [no-changes] Its work has to be committed first. If there is none, close it.
    [dirty-worktree] Only what is committed on the task's branch lands. Commit the work there, or discard it. Only a person at a terminal can land the branch without that work.
    [turn-unfinished] Send the task back to its agent to continue. Only a person at a terminal can land it as it is.
    [head-moved] Read what is new, then accept again.
    [blocking-item] Respond to each, or acknowledge, dismiss or promote it.
    [feedback-undelivered] Send the task back to deliver them, or resolve each that no longer matters.
    [protected-pending] Read each change, then approve it.
    [sign-off-missing] Read it, then sign it off.
    [conflict] Send it back, for its agent to merge the target and resolve them.
    [check-failed] Fix it in the task and accept again. Only a person at a terminal can land it as it is.
    [check-timeout] Make it finish, or raise accept_check_timeout in lazy.toml, and accept again. Only a person at a terminal can land it as it is.
    [check-could-not-run] Install what it needs, or correct it in lazy.toml, and accept again. Only a person at a terminal can land it as it is.
    [pre-accept-failed] Fix it in the task and re-run the accept. Only a person at a terminal can skip these commands.
    [history-only-files] A squash leaves them out.
    ");
}

#[test]
fn remedies_for_an_agent() {
    assert_snapshot!(said_otherwise(Actor::Lead), @"
    [target-missing] Restore it, or have a person change the task's target.
    [not-parked] Wait for the turn to end.
    [no-changes] Its work has to be committed first. If there is none, close it.
    [dirty-worktree] Only what is committed on the task's branch lands. Commit the work there, or discard it. Only a person at a terminal can land the branch without that work.
    [turn-unfinished] Send the task back to its agent to continue. Only a person at a terminal can land it as it is.
    [head-moved] Read what is new, then accept again.
    [blocking-item] The task's reviewer has to decide each one.
    [feedback-undelivered] Another turn of its agent delivers them. Only a person can resolve one.
    [protected-pending] Only a person can approve a protected file. Reverting the file also clears this blocker.
    [sign-off-missing] Only a person can sign off.
    [conflict] Its agent can merge the target with lazy_sync, resolve them, and commit with lazy_commit.
    [check-failed] Fix it in the task and re-run the accept.
    [check-failed] There is no override on this surface: --allow-broken is a CLI flag with no equivalent here, so merging a tree that does not build takes a human at a terminal.
    [check-timeout] Make it finish, or raise accept_check_timeout in lazy.toml, and re-run the accept.
    [check-timeout] There is no override on this surface: --allow-broken is a CLI flag with no equivalent here, so merging a tree that does not build takes a human at a terminal.
    [check-could-not-run] Install what it needs, or correct it in lazy.toml, and re-run the accept.
    [check-could-not-run] There is no override on this surface: --allow-broken is a CLI flag with no equivalent here, so merging a tree that does not build takes a human at a terminal.
    [pre-accept-failed] Fix it in the task and re-run the accept. Only a person at a terminal can skip these commands.
    [history-only-files] A squash leaves them out. Set merge_style in lazy.toml, or use --style squash at a terminal.
    ");
}
