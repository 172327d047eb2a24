//! What an accept does next, given how far it has come.

/// How many times an accept runs the gates or the hooks, or tries to land, while its target keeps
/// moving.
pub const ATTEMPTS: usize = 3;

/// How far an accept has come, as of its latest evaluation of the task.
#[derive(Clone, Copy, Debug, Default)]
pub struct AcceptState {
    /// Whether nothing blocks.
    pub passes: bool,
    /// Whether the target's checkout has edits in the way.
    pub target_busy: bool,
    pub holds_landing_lock: bool,
    /// Whether the gates have yet to run on the tree that would land.
    pub needs_gates: bool,
    /// Whether git's hooks have yet to see the merge.
    pub needs_hooks: bool,
    pub gate_runs: usize,
    pub hook_runs: usize,
    pub landings: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AcceptStep {
    Refuse,
    /// Refuse, since the target moved during every attempt.
    GiveUp,
    RunGates,
    RunHooks,
    /// Take the landing lock, and evaluate the task again.
    Lock,
    Land,
}

pub fn next_step(state: AcceptState) -> AcceptStep {
    if !state.passes {
        // Without the lock, what looks like edits may be another accept's files on their way in.
        return match state.target_busy && !state.holds_landing_lock {
            true => AcceptStep::Lock,
            false => AcceptStep::Refuse,
        };
    }
    if (state.needs_gates && state.gate_runs >= ATTEMPTS)
        || (state.needs_hooks && state.hook_runs >= ATTEMPTS)
        || state.landings >= ATTEMPTS
    {
        AcceptStep::GiveUp
    } else if state.needs_gates {
        AcceptStep::RunGates
    } else if state.needs_hooks {
        AcceptStep::RunHooks
    } else if state.holds_landing_lock {
        AcceptStep::Land
    } else {
        AcceptStep::Lock
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_checked_merge_lands_and_no_step_repeats_for_ever() {
        let mut landed = 0;
        for bits in 0..1 << 8 {
            let bit = |n: usize| bits >> n & 1 == 1;
            let runs = |n| if bit(n) { ATTEMPTS } else { ATTEMPTS - 1 };
            let state = AcceptState {
                passes: bit(0),
                target_busy: bit(1),
                holds_landing_lock: bit(2),
                needs_gates: bit(3),
                needs_hooks: bit(4),
                gate_runs: runs(5),
                hook_runs: runs(6),
                landings: runs(7),
            };
            let is_checked = state.passes && !state.needs_gates && !state.needs_hooks;
            let is_allowed = match next_step(state) {
                AcceptStep::Land => {
                    landed += 1;
                    is_checked && state.holds_landing_lock && state.landings < ATTEMPTS
                }
                AcceptStep::RunGates => state.passes && state.gate_runs < ATTEMPTS,
                AcceptStep::RunHooks => {
                    state.passes && !state.needs_gates && state.hook_runs < ATTEMPTS
                }
                AcceptStep::Lock => !state.holds_landing_lock,
                AcceptStep::GiveUp => state.passes,
                AcceptStep::Refuse => !state.passes,
            };
            assert!(is_allowed, "{state:?}");
        }
        assert_eq!(landed, 8);
    }
}
