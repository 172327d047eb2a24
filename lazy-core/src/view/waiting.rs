//! The tasks that wait for a person, known from the store and the branch tips alone.

use serde::Serialize;

use super::{Bucket, InboxRow};
use crate::base::text::{first_line, shorten, visible_line};
use crate::base::{TaskCode, Time};
use crate::diff::ObjectId;
use crate::task::{Ending, STOPPED, TaskRow};

/// A task that waits for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Waiting {
    pub task: TaskCode,
    pub goal: String,
    /// There is none if only a person's own action made it wait.
    pub news: Option<News>,
}

/// What has made a task wait.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct News {
    /// The same for as long as there is nothing new to tell.
    pub id: String,
    pub text: String,
}

impl Waiting {
    /// `head` and `target` are the tips of the task's branch and of its target.
    pub(crate) fn of(
        task: TaskRow,
        head: Option<&ObjectId>,
        target: Option<&ObjectId>,
    ) -> Option<Self> {
        let InboxRow { task, bucket, .. } = InboxRow::new(task, None);
        let has_no_commit = head.is_some_and(|it| task.absorbed.contains(it) || head == target);
        let is_untouched = bucket == Bucket::ReadyToReview && task.turns == 0 && has_no_commit;
        (bucket.waits_for_person() && !is_untouched).then(|| Self {
            news: news(&task, head),
            goal: visible_line(&shorten(first_line(&task.goal), 200)).into(),
            task: task.code,
        })
    }
}

fn news(task: &TaskRow, head: Option<&ObjectId>) -> Option<News> {
    let is_refused = head.is_some() && task.refused_head.as_ref() == head;
    let what = match task.ending {
        _ if task.blocking > 0 => "has a question",
        _ if is_refused => "was refused by the queue",
        Some(Ending::Done) => "is ready to review",
        Some(Ending::Stopped) => "stopped before it was done",
        Some(Ending::Failed) => "failed",
        Some(Ending::Interrupted) if task.cause.as_deref() == Some(STOPPED) => return None,
        Some(Ending::Interrupted) => "was interrupted",
        Some(Ending::NeedsDecision) | None => return None,
    };
    let text = format!("{} {what}", task.code);
    let Time(refused_at) = task.left_queue_at.filter(|_| is_refused).unwrap_or(Time(0));
    Some(News {
        id: format!("{text} {} {refused_at}", task.turns),
        text,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::tests::task;

    #[test]
    fn a_turn_that_was_killed_is_news_and_one_that_was_stopped_is_not() {
        let told = |cause: &str| {
            let row = TaskRow {
                code: "t".parse().unwrap(),
                ending: Some(Ending::Interrupted),
                cause: Some(cause.into()),
                ..TaskRow::from(&task([]))
            };
            news(&row, None).map(|news| news.text)
        };
        assert_eq!(told("It was killed.").unwrap(), "t was interrupted");
        assert_eq!(told(STOPPED), None);
    }
}
