//! A supervisor's wait for a free agent. Each waiting turn has its own supervisor, so it keeps the
//! environment that it was started in, and is stopped like any other turn.

use std::time::Duration;

use super::Agents;
use crate::agent::WaitingTurns;
use crate::base::Result;
use crate::ports::Rows;
use crate::services::Watch;
use crate::task::{Task, Turn};

const POLL: Duration = Duration::from_millis(100);

/// A turn far back in the line looks only once in this many polls.
const MOST_POLLS: usize = 20;

impl Agents {
    /// Returns once the open turn of `task` may run.
    pub(super) fn wait_for_free_agent(&self, task: &Task, watch: &Watch) -> Result<()> {
        let waits = |task: &Task| task.running_turn().is_some_and(Turn::is_waiting);
        if !waits(task) {
            return Ok(());
        }
        let code = &task.code;
        self.agent_runner.log(code, "Waiting for a free agent");
        let (mut limit, mut times_first) = (None, 0_usize);
        loop {
            // A killed turn must not keep its place.
            self.turns.notice_deaths()?;
            let working = self.store.rows(Rows::Working)?;
            let ahead = WaitingTurns::among(&working).ahead_of(code);
            if ahead == 0 {
                // A new limit applies to turns that already wait.
                if times_first.is_multiple_of(MOST_POLLS) {
                    limit = self.limit_now(task, limit)?;
                }
                times_first += 1;
                if !waits(&self.turns.admit(code, limit)?) {
                    return Ok(());
                }
            }
            for _ in 0..=ahead.min(MOST_POLLS) {
                watch.proceed()?;
                self.host.sleep(POLL);
            }
        }
    }

    /// While lazy.toml has errors the limit is 0, since each waiting turn would otherwise fail.
    fn limit_now(&self, task: &Task, earlier: Option<usize>) -> Result<Option<usize>> {
        let settings = self.configs.settings(Some(&task.target))?;
        let Some(problems) = &settings.problems else {
            return Ok(settings.config.max_parallel());
        };
        if earlier != Some(0) {
            let line = format!("Waiting for lazy.toml to be fixed. {problems}");
            self.agent_runner.log(&task.code, &line);
        }
        Ok(Some(0))
    }
}
