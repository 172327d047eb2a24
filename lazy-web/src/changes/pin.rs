//! The version of a change that a page was opened on, which each of its requests names.

use std::collections::BTreeMap;

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use lazy_core::TaskCode;
use lazy_core::internal::frontend::{Digest, Outline};
use serde::Deserialize;

use crate::app::App;
use crate::error::WebError;
use crate::visit::{Shown, Visit};

/// A task, with the commit range and the walkthrough that a page displays.
pub struct Pinned {
    code: TaskCode,
    pin: Pin,
}

#[derive(Deserialize)]
struct Pin {
    #[serde(flatten)]
    shown: Shown,
    walkthrough: Option<Digest>,
}

impl FromRequestParts<App> for Pinned {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let code = Path::from_request_parts(parts, app).await;
        let Path(code) = code.map_err(IntoResponse::into_response)?;
        let Query(pin) = Query::try_from_uri(&parts.uri).map_err(IntoResponse::into_response)?;
        Ok(Self { code, pin })
    }
}

impl Pinned {
    pub fn outline(&self, visit: &Visit) -> Result<Outline, WebError> {
        let (project, walkthrough) = (&visit.project, self.pin.walkthrough);
        Ok(match self.pin.shown.range()? {
            Some(range) => project
                .reviews()
                .outline_under(&self.code, range, walkthrough)?,
            None => project.reviews().outline(&self.code)?,
        })
    }

    /// Whether the agent has filed another walkthrough since.
    pub fn is_superseded(&self, visit: &Visit) -> Result<bool, WebError> {
        let filed = visit.project.tasks().task(&self.code)?.walkthrough;
        Ok(filed.map(|filed| filed.digest) != self.pin.walkthrough)
    }
}

/// The query that pins a request to `outline`.
pub fn query(outline: &Outline) -> BTreeMap<&'static str, String> {
    let range = outline.range.iter();
    let commits = range.flat_map(|range| [("base", &range.base), ("head", &range.head)]);
    let filed = outline.task.walkthrough.iter();
    (commits.map(|(name, commit)| (name, commit.to_string())))
        .chain(filed.map(|filed| ("walkthrough", filed.digest.to_string())))
        .collect()
}

/// The page asked for something that its change does not have.
pub fn unknown(what: &str) -> WebError {
    WebError::not_found(format!("This change has no such {what}. Reload the page."))
}
