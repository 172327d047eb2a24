//! Changed raster images, in git or in Git LFS. `images.js` zooms them, and swipes between them.

use axum::extract::Query;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use lazy_core::Side;
use lazy_core::internal::frontend::{Canvas, FileKind, Image, LfsPointer, Outline, Part, text};
use maud::{Markup, html};
use serde::Deserialize;

use super::pin::{self, Pinned, unknown};
use crate::error::WebError;
use crate::visit::Visit;

/// About how many rows high a pair of images is.
pub const ROWS: usize = 24;

#[derive(Deserialize)]
pub struct Wanted {
    file: usize,
    side: Side,
}

pub async fn show(
    visit: Visit,
    pinned: Pinned,
    Query(Wanted { file, side }): Query<Wanted>,
) -> Result<Response, WebError> {
    let image = move |visit: &Visit| {
        let outline = pinned.outline(visit)?;
        let entry = outline.change.entries().get(file);
        let found = entry.map(|entry| visit.project.reviews().image(entry, side));
        let Some(Image::Raster(format, bytes)) = found.transpose()?.flatten() else {
            return Err(unknown("image"));
        };
        Ok(([(CONTENT_TYPE, format.media_type())], bytes).into_response())
    };
    visit.run(image).await
}

/// Both sides of a file, if each one that it has is an image.
pub fn pair(visit: &Visit, outline: &Outline, part: &Part, canvas: &Canvas<'_>) -> Option<Markup> {
    let &Part::File { file, .. } = part else {
        return None;
    };
    let sides = [(Side::Old, "old", "Before"), (Side::New, "new", "After")];
    let is_pointer =
        |&(side, ..): &(Side, _, _)| LfsPointer::parse(canvas.diff.text(side)).is_some();
    if !matches!(canvas.summary.kind, FileKind::Binary { .. }) && !sides.iter().any(is_pointer) {
        return None;
    }
    let pin = pin::query(outline).into_iter();
    let pin: String = pin.map(|(name, id)| format!("&{name}={id}")).collect();
    let (url, entry) = (
        visit.urls.at(&outline.task.code, "changes/image"),
        outline.entry(file),
    );
    let (mut figures, mut shown) = (Vec::new(), 0);
    for (side, name, label) in sides
        .into_iter()
        .filter(|&(side, ..)| entry.blob(side).is_some())
    {
        let (size, body) = match visit.project.reviews().image(entry, side).ok()?? {
            Image::Raster(_, bytes) => {
                shown += 1;
                let source = format!("{url}?file={file}&side={name}{pin}");
                let image = html! { img src=(source) alt={ (label) ": " (entry.path) }; };
                (
                    bytes.len() as u64,
                    html! { a.pane href=(source) data-lightbox { (image) } },
                )
            }
            Image::NotFetched(size) => {
                let said = html! { "Git LFS has no intact copy of it here. Run " code { "git lfs fetch --all" } ", and reload." };
                (size, html! { p.pane { span { (said) } } })
            }
            Image::TooLarge(size) => (size, html! { p.pane { "It is too large to show." } }),
        };
        figures.push(html! {
            figure class=(name) { figcaption { (label) ", " (text::size(size)) span {} } (body) }
        });
    }
    Some(html! {
        .images.both[shown == 2] {
            .tools {
                @if shown == 2 {
                    .switch role="group" aria-label="Compare" {
                        button type="button" data-swipe="false" { "Side by side" }
                        button type="button" data-swipe="true" { "Swipe" }
                    }
                }
            }
            .sides { @for figure in figures { (figure) } }
        }
    })
}
