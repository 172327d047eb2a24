//! The options of an accept.

use crate::base::{Result, text};
use crate::config::{CheckIn, MergeStyle};
use crate::diff::ObjectId;
use crate::services::{GateOptions, Watch};
use crate::task::{Action, Actor, Denied, Override, QueueRequest, Requester, Task};
use crate::usecases::Unpushed;

/// How to accept. The default follows `lazy.toml` and overrides nothing.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct AcceptOptions {
    pub(super) head: Option<String>,
    pub(super) check_in: Option<CheckIn>,
    pub(super) style: Option<MergeStyle>,
    pub(super) subject: Option<String>,
    pub(super) message: Option<String>,
    pub(super) reason: Option<String>,
    pub(super) approve: Vec<String>,
    pub(super) overrides: Vec<Override>,
    pub(super) push: Option<bool>,
    pub(super) unpushed: Vec<ObjectId>,
    pub(super) watch: Watch,
}

impl AcceptOptions {
    /// Refuses unless the task's head is this commit, which may be abbreviated.
    pub fn with_head(self, head: impl Into<String>) -> Self {
        Self {
            head: Some(head.into()),
            ..self
        }
    }

    /// Chooses where the check runs, overriding `lazy.toml`. Only the owner can choose the
    /// worktree.
    pub fn with_check_in(self, check_in: CheckIn) -> Self {
        Self {
            check_in: Some(check_in),
            ..self
        }
    }

    /// Lands in this style, overriding `lazy.toml`.
    pub fn with_style(self, style: MergeStyle) -> Self {
        Self {
            style: Some(style),
            ..self
        }
    }

    /// Starts the commit message with the first line of `subject`, in place of the task's goal.
    pub fn with_subject(self, subject: impl Into<String>) -> Self {
        Self {
            subject: Some(subject.into()),
            ..self
        }
    }

    /// Writes the commit with this text, in place of the subject and the report's summary. Any reason
    /// and the trailers still follow.
    pub fn with_message(self, message: impl Into<String>) -> Self {
        Self {
            message: Some(message.into()),
            ..self
        }
    }

    /// Records a reason with the accept and in its commit message.
    pub fn with_reason(self, reason: impl Into<String>) -> Self {
        Self {
            reason: Some(reason.into()),
            ..self
        }
    }

    /// Approves the change to this protected file, if the task lands. Only a person can.
    pub fn with_approved(mut self, path: impl Into<String>) -> Self {
        self.approve.push(path.into());
        self
    }

    /// Chooses whether the merge is pushed before the target moves, overriding `lazy.toml`. Only a
    /// person can push. With `false`, a task that has a pull request lands only here too.
    pub fn with_push(self, push: bool) -> Self {
        Self {
            push: Some(push),
            ..self
        }
    }

    /// Agrees that the push publishes these commits of the local target too.
    pub fn with_unpushed(mut self, unpushed: &Unpushed) -> Self {
        (self.unpushed).extend(unpushed.commits.iter().map(|commit| commit.id.clone()));
        self
    }

    /// Reports progress to, and can be stopped through, `watch`.
    pub fn with_watch(self, watch: Watch) -> Self {
        Self { watch, ..self }
    }

    pub(crate) fn watch(&self) -> &Watch {
        &self.watch
    }

    /// Fails unless `actor` may accept `task` with these options.
    pub(crate) fn require_allowed(&self, actor: &Actor, task: &Task) -> Result<()> {
        actor.may(Action::End, Some(task))?;
        if !self.approve.is_empty() {
            actor.may(Action::Decide, Some(task))?;
        }
        let overrides = !self.overrides.is_empty() || self.check_in == Some(CheckIn::Worktree);
        match overrides && *actor != Actor::Owner {
            true => Err(Denied::Override.into()),
            false => Ok(()),
        }
    }

    pub(crate) fn to_request(&self, actor: &Actor, head: &ObjectId, number: u64) -> QueueRequest {
        let Self {
            head: given_head,
            check_in,
            style,
            subject,
            message,
            reason,
            approve,
            overrides,
            push,
            unpushed,
            watch: _,
        } = self.clone();
        let (head, requester) = (head.clone(), Requester::of(actor));
        QueueRequest {
            number,
            head,
            requester,
            given_head,
            check_in,
            style,
            subject,
            message,
            reason,
            approve,
            overrides,
            push,
            unpushed,
        }
    }

    pub(crate) fn from_request(request: &QueueRequest) -> Self {
        let QueueRequest {
            given_head,
            check_in,
            style,
            subject,
            message,
            reason,
            approve,
            overrides,
            push,
            unpushed,
            ..
        } = request.clone();
        Self {
            head: given_head,
            check_in,
            style,
            subject,
            message,
            reason,
            approve,
            overrides,
            push,
            unpushed,
            watch: Watch::default(),
        }
    }

    pub(super) fn for_gates(&self) -> GateOptions<'_> {
        GateOptions {
            head: self.head.as_deref(),
            check_in: self.check_in,
            style: self.style,
            approve: &self.approve,
            overrides: &self.overrides,
            stays_local: self.push == Some(false),
            flags: self.flags(),
        }
    }

    /// The options other than overrides, as command-line flags.
    pub(crate) fn flags(&self) -> Vec<String> {
        let chosen = [
            (
                "--head",
                self.head.as_ref().map(|head| format!("{head:.12}")),
            ),
            ("--check-in", self.check_in.map(|place| place.to_string())),
            ("--style", self.style.map(|style| style.to_string())),
            ("--subject", self.subject.clone()),
            ("--message", self.message.clone()),
            ("--reason", self.reason.clone()),
        ];
        let approved = self
            .approve
            .iter()
            .map(|path| ("--approve-file", Some(path.clone())));
        let flag = |(flag, value): (&str, Option<String>)| {
            Some(format!("{flag} {}", text::shell_quote(&value?)))
        };
        chosen
            .into_iter()
            .chain(approved)
            .filter_map(flag)
            .chain(
                self.push
                    .map(|push| if push { "--push" } else { "--no-push" }.into()),
            )
            .collect()
    }

    /// Applies one of the command line's overrides.
    #[doc(hidden)]
    pub fn with_override(mut self, given: Override) -> Self {
        self.overrides.push(given);
        self
    }
}
