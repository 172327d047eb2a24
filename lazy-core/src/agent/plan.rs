//! Which step a turn takes next, and how it ends.

use crate::task::{Ending, Step};

/// The state of a turn between two steps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TurnFacts {
    /// The steps that have run.
    pub taken: Vec<Step>,
    /// Whether the agent connected to lazy's MCP server in its `work` step. The other steps are
    /// useless without that.
    pub connected: bool,
    pub declared_done: bool,
    /// Whether a blocking item is open.
    pub blocked: bool,
    /// Whether a protected file has neither an approval nor a reason for its current content.
    pub unexplained_protected: bool,
    /// Whether a maintained group is untouched, and has no reason.
    pub unexplained_groups: bool,
    /// Whether the check has run since the last step, and failed in a way that the agent can fix.
    pub check_failed: bool,
    /// How many `check` steps the turn may take.
    pub check_attempts: usize,
    pub person_reviews: bool,
    pub has_changes: bool,
    /// Closed and rejected subtasks do not count.
    pub has_subtasks: bool,
    /// Whether a walkthrough of the current tree is recorded, or the `present` step has just filed
    /// one.
    pub presented: bool,
}

impl TurnFacts {
    /// Whether the agent has finished its edits, so that the check is to run before the next step.
    pub fn is_ready_for_check(&self) -> bool {
        self.connected
            && self.declared_done
            && self.has_changes
            && !self.blocked
            && !self.taken.contains(&Step::Present)
            && matches!(next_step(self), None | Some(Step::Present))
    }

    fn may_take(&self, step: Step) -> bool {
        let mut taken = self.taken.iter().rev().copied();
        match step {
            Step::Check => taken.filter(|&it| it == step).count() < self.check_attempts,
            // A fix for the check may well change a protected test.
            Step::Protected => !taken
                .take_while(|&it| it != Step::Check)
                .any(|it| it == step),
            _ => !taken.any(|it| it == step),
        }
    }

    fn owes_walkthrough(&self) -> bool {
        self.person_reviews && self.has_changes && !self.has_subtasks && !self.presented
    }
}

/// The step to run now, or `None` if the turn is over.
pub fn next_step(facts: &TurnFacts) -> Option<Step> {
    match facts.taken.last() {
        None => return Some(Step::Work),
        // Any further edit would outdate the walkthrough.
        Some(Step::Present) => return None,
        Some(_) if !facts.connected => return None,
        Some(_) => {}
    }
    let needs = [
        (Step::Protected, facts.unexplained_protected),
        (
            Step::Maintain,
            facts.declared_done && facts.unexplained_groups,
        ),
        (Step::Check, facts.check_failed),
        (Step::Present, facts.owes_walkthrough()),
    ];
    let mut due = needs.into_iter();
    due.find_map(|(step, needed)| (needed && facts.may_take(step)).then_some(step))
}

/// The ending of a turn whose steps all completed, and the cause if the turn failed.
pub fn ending(facts: &TurnFacts) -> (Ending, Option<&'static str>) {
    let unpresented =
        "The agent declared the work done, but filed no walkthrough when it was asked for one.";
    match facts {
        _ if !facts.connected => (Ending::Stopped, None),
        _ if facts.blocked => (Ending::NeedsDecision, None),
        _ if !facts.declared_done => (Ending::Stopped, None),
        _ if facts.owes_walkthrough() => (Ending::Failed, Some(unpresented)),
        _ => (Ending::Done, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Step::{Check, Maintain, Present, Protected, Work};

    /// Runs a turn whose agent applies `change` to the facts in every step.
    fn turn(change: fn(&mut TurnFacts)) -> (Vec<Step>, Ending) {
        let mut facts = TurnFacts {
            connected: true,
            person_reviews: true,
            has_changes: true,
            ..TurnFacts::default()
        };
        change(&mut facts);
        while let Some(step) = next_step(&facts) {
            facts.taken.push(step);
        }
        (facts.taken.clone(), ending(&facts).0)
    }

    fn needs_everything(facts: &mut TurnFacts) {
        facts.declared_done = true;
        facts.unexplained_protected = true;
        facts.unexplained_groups = true;
    }

    #[test]
    fn each_step_runs_once_and_a_done_turn_needs_its_walkthrough() {
        let steps = vec![Work, Protected, Maintain, Present];
        assert_eq!(turn(needs_everything), (steps, Ending::Failed));
        let presented = turn(|f| (f.declared_done, f.presented) = (true, true));
        assert_eq!(presented, (vec![Work], Ending::Done));
    }

    #[test]
    fn other_endings_ask_for_a_walkthrough_but_do_not_require_one() {
        assert_eq!(turn(|_| {}), (vec![Work, Present], Ending::Stopped));
        let blocked = turn(|f| (f.declared_done, f.blocked) = (true, true));
        assert_eq!(blocked, (vec![Work, Present], Ending::NeedsDecision));
    }

    #[test]
    fn a_failed_check_gets_its_attempts_and_each_fix_is_asked_about_protected_files() {
        let (steps, _) = turn(|f| {
            (f.declared_done, f.unexplained_protected) = (true, true);
            (f.check_failed, f.check_attempts) = (true, 2);
        });
        assert_eq!(
            steps,
            [Work, Protected, Check, Protected, Check, Protected, Present]
        );
    }

    #[test]
    fn groups_wait_until_the_work_is_done() {
        assert_eq!(turn(|f| f.unexplained_groups = true).0, [Work, Present]);
    }

    #[test]
    fn a_parent_an_agents_subtask_and_an_empty_change_are_not_presented() {
        let changes: [fn(&mut TurnFacts); 3] = [
            |f| (f.declared_done, f.has_subtasks) = (true, true),
            |f| (f.declared_done, f.person_reviews) = (true, false),
            |f| (f.declared_done, f.has_changes) = (true, false),
        ];
        for change in changes {
            assert_eq!(turn(change), (vec![Work], Ending::Done));
        }
    }

    #[test]
    fn an_agent_without_mcp_only_works() {
        let unconnected = turn(|f| (f.unexplained_protected, f.connected) = (true, false));
        assert_eq!(unconnected, (vec![Work], Ending::Stopped));
    }

    #[test]
    fn a_protected_file_that_maintain_changes_is_asked_about_but_none_after_present() {
        let mut facts = TurnFacts {
            taken: vec![Work, Maintain],
            connected: true,
            ..TurnFacts::default()
        };
        needs_everything(&mut facts);
        assert_eq!(next_step(&facts), Some(Protected));
        facts.taken.push(Present);
        assert_eq!(next_step(&facts), None);
    }
}
