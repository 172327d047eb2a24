//! Who is making a request, and what a route works with.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use lazy_core::internal::frontend::{
    Action, CommitRange, Member, ObjectId, Outline, Person, PersonId, Role, Task,
};
use lazy_core::{Actor, Cancel, Project, TaskCode, Watch};
use serde::Deserialize;

use crate::app::App;
use crate::error::{WebError, blocking};
use crate::urls::Urls;
use crate::writes::Writing;

/// The person who makes a request. Put one into the request's extensions, from a layer.
///
/// `id` identifies the person permanently: their read marks and sign-offs are stored under it.
/// `name` is recorded with their decisions, on the pages and in merge commits.
#[derive(Clone, Debug)]
pub struct Visitor(pub(crate) Member);

impl Visitor {
    /// Someone who reads and acts. That includes starting agents, which with the host runner
    /// amounts to shell access on the server.
    pub fn reviewer(id: &str, name: &str) -> Self {
        Self::new(id, name, Role::Reviewer)
    }

    /// Someone who only reads.
    pub fn viewer(id: &str, name: &str) -> Self {
        Self::new(id, name, Role::Viewer)
    }

    fn new(id: &str, name: &str, role: Role) -> Self {
        let id = PersonId::visitor(id);
        let name = lazy_core::internal::frontend::text::visible_line(name.trim()).into();
        Self(Member {
            person: Person { id, name },
            role,
        })
    }
}

/// The commit range that a page displays, as its script sends it in a query or a body.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Shown {
    base: Option<String>,
    head: Option<String>,
}

impl Shown {
    pub fn range(&self) -> Result<Option<CommitRange>, WebError> {
        let commit = |id: &Option<String>| id.as_deref().and_then(ObjectId::parse);
        match commit(&self.base).zip(commit(&self.head)) {
            Some((base, head)) => Ok(Some(CommitRange { base, head })),
            None if self.base.is_none() && self.head.is_none() => Ok(None),
            None => Err(WebError::bad_request(
                "`base` and `head` must both be full commit ids. Reload the page.",
            )),
        }
    }
}

/// One request, by someone who is signed in.
#[derive(Clone, Debug)]
pub struct Visit {
    pub project: Project,
    pub project_id: Arc<str>,
    pub actor: Actor,
    pub member: Member,
    pub urls: Urls,
    pub can_sign_out: bool,
    cancel: Cancel,
    _writing: Option<Writing>,
}

impl FromRequestParts<App> for Visit {
    type Rejection = WebError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, WebError> {
        let Visitor(member) = parts.extensions.get().ok_or_else(WebError::signed_out)?;
        let App {
            project,
            project_id,
            urls,
            cancel,
            writes,
            signs_in,
        } = app.clone();
        let (actor, member) = (member.clone().actor(), member.clone());
        let _writing = match parts.method.is_safe() {
            true => None,
            false => Some(writes.begin().await),
        };
        Ok(Self {
            project,
            project_id,
            actor,
            member,
            urls,
            can_sign_out: signs_in,
            cancel,
            _writing,
        })
    }
}

impl Visit {
    /// Runs `work` where it may block.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Visit) -> Result<T, WebError> + Send + 'static,
    ) -> Result<T, WebError> {
        blocking(move || work(&self)).await
    }

    /// The task's change as the page displays it, else as it is now.
    pub fn outline(&self, code: &TaskCode, shown: &Shown) -> Result<Outline, WebError> {
        Ok(match shown.range()? {
            Some(range) => self.project.reviews().outline_at(code, range)?,
            None => self.project.reviews().outline(code)?,
        })
    }

    pub fn is_viewer(&self) -> bool {
        self.member.role == Role::Viewer
    }

    /// Fails for a viewer.
    pub fn require_reviewer(&self) -> Result<(), WebError> {
        Ok(self.actor.may(Action::Direct, None)?)
    }

    /// Whether to draw the controls that act on `task`. The guard and the core enforce the
    /// permission.
    pub fn can_act(&self, task: &Task) -> bool {
        !self.is_viewer() && task.status().is_open()
    }

    /// For a slow use case, which should be cancelled when the server stops.
    pub fn watch(&self) -> Watch {
        Watch::default().with_cancel(self.cancel.clone())
    }
}
