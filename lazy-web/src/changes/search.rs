//! Searching the text of every hunk, whether or not the page has drawn it.

use std::ops::ControlFlow;

use axum::Json;
use axum::extract::Query;
use lazy_core::Side;
use lazy_core::internal::frontend::{FileDiff, Match, text};
use serde::{Deserialize, Serialize};

use super::pin::Pinned;
use crate::error::WebError;
use crate::visit::Visit;

const MOST_HITS: usize = 100;

/// How many characters of its line are shown before a match, and after it.
const BEFORE: usize = 40;
const AFTER: usize = 120;

#[derive(Deserialize)]
pub struct Wanted {
    q: String,
}

#[derive(Default, Serialize)]
pub struct Found {
    hits: Vec<Hit>,
    more: bool,
}

#[derive(Serialize)]
struct Hit {
    file: usize,
    side: Side,
    line: u32,
    /// The text before the match, the match, and the text after it.
    parts: [String; 3],
}

pub async fn search(
    visit: Visit,
    pinned: Pinned,
    Query(Wanted { q }): Query<Wanted>,
) -> Result<Json<Found>, WebError> {
    let search = move |visit: &Visit| {
        let outline = pinned.outline(visit)?;
        let order = outline.order();
        let entries: Vec<_> = order.iter().map(|&file| outline.entry(file)).collect();
        let mut found = Found::default();
        let gather = |hits| {
            found.hits.extend::<Vec<Hit>>(hits);
            found.more = found.hits.len() > MOST_HITS;
            match found.more {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        (visit.project).reviews().each_diff(
            &outline,
            &entries,
            |at, diff| hits(&q, order[at], diff),
            gather,
        )?;
        found.hits.truncate(MOST_HITS);
        Ok(Json(found))
    };
    visit.run(search).await
}

/// A hit for each row of a hunk that contains `query`, up to one more than is ever shown.
fn hits(query: &str, file: usize, diff: &FileDiff<'_>) -> Vec<Hit> {
    diff.search(
        query,
        MOST_HITS + 1,
        |Match {
             side,
             line,
             text: whole,
             at,
         }| {
            let before = whole[..at.start].trim_start();
            let from = before
                .char_indices()
                .nth_back(BEFORE)
                .map_or(0, |(at, _)| at);
            let parts = [
                &before[from..],
                &whole[at.clone()],
                &text::shorten(&whole[at.end..], AFTER),
            ];
            Hit {
                file,
                side,
                line,
                parts: parts.map(|part| text::visible(part).into()),
            }
        },
    )
}
