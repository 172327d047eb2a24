//! The version of a change that a page was opened on, which each of its requests names.

use std::collections::BTreeMap;

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use lazy_core::TaskCode;
use lazy_core::internal::frontend::{CommitRange, Digest, ObjectId, Outline};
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
    /// For a partial view, the range of the whole change.
    whole_base: Option<String>,
    whole_head: Option<String>,
    no_whitespace: Option<String>,
    /// Present once the page has waited for the change's folds.
    folded: Option<String>,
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
        let commit = |id: &Option<String>| id.as_deref().and_then(ObjectId::parse);
        let whole = commit(&self.pin.whole_base).zip(commit(&self.pin.whole_head));
        Ok(match self.pin.shown.range()? {
            Some(range) if let Some((base, head)) = whole => {
                let (ranges, bare) = (
                    [range, CommitRange { base, head }],
                    self.pin.no_whitespace.is_some(),
                );
                (project.reviews()).partial_outline(&self.code, ranges, walkthrough, bare)?
            }
            Some(range) => project
                .reviews()
                .outline_under(&self.code, range, walkthrough)?,
            None => project.reviews().outline(&self.code)?,
        })
    }

    /// The outline with its folds, as far as that takes no wait.
    pub fn folded_outline(&self, visit: &Visit) -> Result<Outline, WebError> {
        let (reviews, mut outline) = (visit.project.reviews(), self.outline(visit)?);
        match self.pin.folded {
            Some(_) => reviews.fold(&mut outline)?,
            None => reviews.fold_if_known(&mut outline),
        }
        Ok(outline)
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
    let whole = outline.partial.iter().map(|partial| &partial.whole);
    let whole = whole.flat_map(|range| [("whole_base", &range.base), ("whole_head", &range.head)]);
    (commits
        .chain(whole)
        .map(|(name, commit)| (name, commit.to_string())))
    .chain(
        outline
            .ignores_whitespace()
            .then(|| ("no_whitespace", "1".into())),
    )
    .chain(filed.map(|filed| ("walkthrough", filed.digest.to_string())))
    .collect()
}

/// The page asked for something that its change does not have.
pub fn unknown(what: &str) -> WebError {
    WebError::not_found(format!("This change has no such {what}. Reload the page."))
}
