//! Searching the text of every hunk, whether or not the page has drawn it.

use std::ops::{ControlFlow, Range};

use axum::Json;
use axum::extract::Query;
use lazy_core::Side;
use lazy_core::internal::diff::{FileDiff, RowKind};
use lazy_core::internal::text;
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
    /// What stands before the match, the match, and what follows.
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
        (visit.project).each_diff(&entries, |at, diff| hits(&q, order[at], diff), gather)?;
        found.hits.truncate(MOST_HITS);
        Ok(Json(found))
    };
    visit.run(search).await
}

/// Where `query` first is in `text`. Case matters only if the query has a capital letter.
fn locate(query: &str, text: &str) -> Option<Range<usize>> {
    let start = match query.contains(char::is_uppercase) {
        true => text.find(query),
        false => lowered(text).find(query),
    };
    start.map(|start| start..start + query.len())
}

/// `text` in lower case, but for the few letters that would change its length.
fn lowered(text: &str) -> String {
    if text.is_ascii() {
        return text.to_lowercase();
    }
    let lower = |c: char| {
        c.to_lowercase()
            .next()
            .filter(|lower| lower.len_utf8() == c.len_utf8())
    };
    text.chars().map(|c| lower(c).unwrap_or(c)).collect()
}

/// A hit for each row of a hunk that holds `query`, up to one more than is ever shown.
fn hits(query: &str, file: usize, diff: &FileDiff<'_>) -> Vec<Hit> {
    let texts = [Side::Old, Side::New].map(|side| String::from_utf8_lossy(diff.text(side)));
    if texts.iter().all(|text| locate(query, text).is_none()) {
        return Vec::new();
    }
    let [old, new] = texts
        .each_ref()
        .map(|text| text.lines().collect::<Vec<_>>());
    let rows = (0..diff.hunk_count()).flat_map(|hunk| diff.hunk_shapes(hunk));
    let hits = rows.filter_map(|row| {
        let (side, line, lines) = match row.kind {
            RowKind::Removed => (Side::Old, row.old?, &old),
            RowKind::Context | RowKind::Added => (Side::New, row.new?, &new),
        };
        let whole = lines.get(line as usize - 1)?;
        let at = locate(query, whole)?;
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
        Some(Hit {
            file,
            side,
            line,
            parts: parts.map(|part| text::visible(part).into()),
        })
    });
    hits.take(MOST_HITS + 1).collect()
}
