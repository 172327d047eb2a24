//! Recording the forge's comments, which no agent sees until a person keeps them.

use std::collections::BTreeMap;

use super::PullRequests;
use crate::base::{Result, text};
use crate::diff::{Digest, ObjectId, Side};
use crate::ports::{DescribedPull, Forge};
use crate::services::LineRange;
use crate::task::{Anchor, CommitRange, Event, ForgeComment, PullEvent, Task, Who};
use crate::view::Outline;

/// A longer comment is cut. That is the limit of GitHub itself.
const MAX_CHARS: usize = 65_536;

impl PullRequests {
    /// Records new, edited and deleted comments. Returns how many are new or edited.
    pub(crate) fn bring_comments(
        &self,
        forge: &dyn Forge,
        task: &Task,
        described: &DescribedPull,
    ) -> Result<usize> {
        let known = task.require_pull()?;
        let description = ForgeComment {
            key: "description".into(),
            author: described.pull.author.clone(),
            body: described.body.trim().replace("\r\n", "\n"),
            path: None,
            line: None,
            commit: None,
        };
        let description = Some(description).filter(|it| known.is_linked && !it.body.is_empty());
        let all = Vec::from_iter(
            description
                .into_iter()
                .chain(forge.comments(known.seen.number)?),
        );
        let mut outlines = BTreeMap::new();
        let new = Vec::from_iter(all.iter().filter(|it| !known.has(it)).map(|comment| {
            let anchor = self.anchor(task, comment, &mut outlines);
            (comment, commented(comment, anchor))
        }));
        self.log.record(&task.code, &Who::Lazy, |task| {
            let known = task.require_pull()?;
            let new = new.iter().filter(|(comment, _)| !known.has(comment));
            let events = known
                .deletions(&all)
                .into_iter()
                .chain(new.map(|it| it.1.clone()));
            Ok(events.map(Event::PullRequest).collect())
        })?;
        Ok(new.len())
    }

    /// The comment's line, if it is in a commit that the task has had.
    fn anchor(
        &self,
        task: &Task,
        comment: &ForgeComment,
        outlines: &mut BTreeMap<ObjectId, Option<Outline>>,
    ) -> Option<Anchor> {
        let (file, line) = (comment.path.clone()?, comment.line?);
        let head = comment
            .commit
            .as_ref()
            .filter(|it| task.heads.contains(it))?;
        let outline = outlines.entry(head.clone()).or_insert_with(|| {
            let (base, head) = (task.fork.clone()?, head.clone());
            (self
                .changes
                .outline_of(task.clone(), Some(CommitRange { base, head })))
            .ok()
        });
        let lines = LineRange {
            file,
            side: Some(Side::New),
            start: line,
            end: line,
        };
        self.changes.anchor(outline.as_ref()?, &lines).ok()
    }
}

fn commented(comment: &ForgeComment, anchor: Option<Anchor>) -> PullEvent {
    let place = match (&comment.path, comment.line) {
        (Some(path), Some(line)) if anchor.is_none() => format!("On `{path}:{line}`:\n\n"),
        (Some(path), None) => format!("On `{path}`:\n\n"),
        _ => String::new(),
    };
    PullEvent::Commented {
        key: comment.key.clone(),
        digest: Digest::of(comment.body.as_bytes()),
        author: comment.author.clone(),
        body: format!("{place}{}", text::shorten(&comment.body, MAX_CHARS)),
        anchor,
    }
}
