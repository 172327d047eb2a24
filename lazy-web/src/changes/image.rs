//! Changed raster images, side by side. Images are detected from their bytes.

use axum::extract::Query;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use lazy_core::Side;
use lazy_core::internal::frontend::{Canvas, Entry, FileKind, Outline, Part, RasterFormat, text};
use maud::{Markup, html};
use serde::Deserialize;

use super::pin::{self, Pinned, unknown};
use crate::error::WebError;
use crate::visit::Visit;

/// About how many rows high a pair of images is.
pub const ROWS: usize = 18;

#[derive(Deserialize)]
pub struct Wanted {
    file: usize,
    side: Side,
}

fn raster(
    visit: &Visit,
    entry: &Entry,
    side: Side,
) -> lazy_core::Result<Option<(RasterFormat, Vec<u8>)>> {
    let bytes = visit.project.reviews().file_bytes(entry, side)?;
    Ok(bytes.and_then(|bytes| Some((RasterFormat::sniff(&bytes)?, bytes))))
}

pub async fn show(
    visit: Visit,
    pinned: Pinned,
    Query(Wanted { file, side }): Query<Wanted>,
) -> Result<Response, WebError> {
    let image = move |visit: &Visit| {
        let outline = pinned.outline(visit)?;
        let entry = outline.change.entries().get(file);
        let found = entry.map(|entry| raster(visit, entry, side)).transpose()?;
        let (format, bytes) = found.flatten().ok_or_else(|| unknown("image"))?;
        Ok(([(CONTENT_TYPE, format.media_type())], bytes).into_response())
    };
    visit.run(image).await
}

/// Both sides of a binary file, if each one that it has is an image.
pub fn pair(visit: &Visit, outline: &Outline, part: &Part, canvas: &Canvas<'_>) -> Option<Markup> {
    let (FileKind::Binary { old, new }, file) = (&canvas.summary.kind, part.file()?) else {
        return None;
    };
    let entry = outline.entry(file);
    let sides = [
        (Side::Old, "old", "Before", *old),
        (Side::New, "new", "After", *new),
    ];
    let is_raster = |side| raster(visit, entry, side).is_ok_and(|found| found.is_some());
    if sides
        .iter()
        .any(|&(side, .., size)| size.is_some() && !is_raster(side))
    {
        return None;
    }
    let pin = pin::query(outline).into_iter();
    let pin: String = pin.map(|(name, id)| format!("&{name}={id}")).collect();
    let url = visit.urls.at(&outline.task.code, "changes/image");
    Some(html! {
        .images {
            @for (_, side, label, size) in sides {
                @if let Some(size) = size {
                    @let source = format!("{url}?file={file}&side={side}{pin}");
                    figure class=(side) {
                        figcaption { (label) ", " (text::size(size)) }
                        a href=(source) target="_blank" {
                            img src=(source) alt={ (label) ": " (entry.path) };
                        }
                    }
                }
            }
        }
    })
}
