//! What `[notify] command` is told.

use crate::base::text;
use crate::task::{Ending, QueueOutcome, Task};

/// A variable is cut to this many characters. The system refuses a very long one.
const MOST_CHARS: usize = 500;

/// Something that has happened to a task in the background.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notification {
    event: &'static str,
    result: &'static str,
    message: String,
}

impl Notification {
    /// `None` unless the task's last turn has ended.
    pub fn parked(task: &Task) -> Option<Self> {
        let turn = task.turns.last()?;
        let ending = turn.ending?;
        let check = match turn.check_passed.filter(|_| ending == Ending::Done) {
            Some(true) => " The check passed.",
            Some(false) => " The check did not pass.",
            None => "",
        };
        Some(Self {
            event: "parked",
            result: ending.as_str(),
            message: format!("Task {} is parked. {}.{check}", task.code, turn.summary()),
        })
    }

    /// `None` for a cancelled request, which a person ended and the queue did not decide.
    pub fn decided(task: &Task) -> Option<Self> {
        let (_, decision) = task.queue.last.as_ref()?;
        let Task { code, target, .. } = task;
        let cause = decision.blockers().first().map(|it| it.cause());
        let cause = opening(cause.unwrap_or_default());
        let (result, message) = match decision.outcome() {
            QueueOutcome::Accepted => ("accepted", format!("Task {code} landed on {target}.")),
            QueueOutcome::Refused => ("refused", format!("The queue refused task {code}. {cause}")),
            QueueOutcome::Failed => (
                "failed",
                format!("The queue could not land task {code}. {cause}"),
            ),
            QueueOutcome::Cancelled => return None,
        };
        Some(Self {
            event: "queue",
            result,
            message,
        })
    }

    /// Each is one line of visible text.
    pub fn variables(&self, task: &Task) -> Vec<(&'static str, String)> {
        let variables = [
            ("LAZY_EVENT", self.event),
            ("LAZY_RESULT", self.result),
            ("LAZY_TASK", task.code.as_str()),
            ("LAZY_GOAL", text::first_line(&task.brief.goal)),
            ("LAZY_TARGET", task.target.as_str()),
            ("LAZY_MESSAGE", self.message.as_str()),
        ];
        let tidy = |value: &str| text::visible_line(&text::shorten(value, MOST_CHARS)).into_owned();
        variables.map(|(name, value)| (name, tidy(value))).into()
    }
}

/// The sentences that `cause` starts with and the list that they introduce, on one line.
fn opening(cause: &str) -> String {
    let mut lines = cause.trim().lines().peekable();
    let is_prose = |line: &&str| !line.is_empty() && !line.starts_with(' ');
    let prose = Vec::from_iter(std::iter::from_fn(|| lines.next_if(is_prose)));
    let items = Vec::from_iter(lines.map_while(|line| line.strip_prefix("  - ")));
    text::single_spaced(&format!("{} {}", prose.join(" "), items.join(", ")))
}
