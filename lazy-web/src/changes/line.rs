//! All of one line, for a row that was cut.

use std::ops::ControlFlow;

use axum::extract::Query;
use lazy_core::Side;
use lazy_core::internal::frontend::{Canvas, Highlighting, ReadMarks, text};
use serde::Deserialize;

use super::pin::{Pinned, unknown};
use super::plan;
use crate::error::WebError;
use crate::visit::Visit;

#[derive(Deserialize)]
pub struct Wanted {
    key: String,
    side: Side,
    line: usize,
}

pub async fn show(
    visit: Visit,
    pinned: Pinned,
    Query(Wanted { key, side, line }): Query<Wanted>,
) -> Result<String, WebError> {
    let show = move |visit: &Visit| {
        let outline = pinned.outline(visit)?;
        let part = plan::part(&outline, &key).ok_or_else(|| unknown("part"))?;
        let whole = |_, canvas: Option<&Canvas<'_>>| {
            let mut lines = canvas?.diff.text(side).split(|&byte| byte == b'\n');
            let whole = lines.nth(line.checked_sub(1)?)?;
            Some(text::visible_bytes(whole.strip_suffix(b"\r").unwrap_or(whole)).into_owned())
        };
        let (unread, mut found) = (ReadMarks::default(), None);
        let keep = |whole| {
            found = whole;
            ControlFlow::Break(())
        };
        (visit.project).reviews().paint(
            &outline,
            &unread,
            &[&part],
            Highlighting::Plain,
            whole,
            keep,
        )?;
        found.ok_or_else(|| unknown("line"))
    };
    visit.run(show).await
}
