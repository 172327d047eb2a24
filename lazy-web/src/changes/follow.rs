//! Where the lines of a draft are now, if it was begun on another commit.

use axum::Json;
use axum::extract::Query;
use lazy_core::internal::frontend::{CommitRange, ObjectId};
use lazy_core::{LineRange, Side};
use serde::{Deserialize, Serialize};

use super::pin::{Pinned, unknown};
use crate::error::WebError;
use crate::visit::Visit;

#[derive(Deserialize)]
pub struct Wanted {
    file: String,
    side: Side,
    start: u32,
    end: u32,
    from_base: String,
    from_head: String,
}

#[derive(Serialize)]
pub struct Followed {
    /// The code that the draft was begun on.
    quote: String,
    /// `None` if that code has changed.
    now: Option<Lines>,
}

#[derive(Serialize)]
struct Lines {
    path: String,
    start: u32,
    end: u32,
}

pub async fn show(
    visit: Visit,
    pinned: Pinned,
    Query(wanted): Query<Wanted>,
) -> Result<Json<Followed>, WebError> {
    let follow = move |visit: &Visit| {
        let commit = |id: &str| ObjectId::parse(id).ok_or_else(|| unknown("commit"));
        let commits = CommitRange {
            base: commit(&wanted.from_base)?,
            head: commit(&wanted.from_head)?,
        };
        let range = LineRange {
            file: wanted.file,
            side: Some(wanted.side),
            start: wanted.start,
            end: wanted.end,
        };
        let outline = pinned.outline(visit)?;
        let earlier = visit
            .project
            .reviews()
            .outline_at(&outline.task.code, commits)?;
        let (anchor, spot) = visit
            .project
            .reviews()
            .follow_lines(&earlier, &range, &outline)?;
        Ok(Json(Followed {
            quote: anchor.quote,
            now: spot.map(|spot| Lines {
                path: spot.path.to_text().into(),
                start: spot.start,
                end: spot.end,
            }),
        }))
    };
    visit.run(follow).await
}
