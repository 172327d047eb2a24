//! Folds on the page: the row that stands for folded lines, a lockfile's table, and the counts.

use std::collections::BTreeMap;

use axum::Json;
use lazy_core::internal::frontend::text::visible_line;
use lazy_core::internal::frontend::{FoldLabel, Outline, Place, ToRead};
use lazy_core::{PackageChange, Side};
use maud::{Markup, html};
use serde::Serialize;

use super::pin::Pinned;
use crate::error::WebError;
use crate::urls::encode;
use crate::visit::Visit;

/// What the page asks for after its first paint, since finding folds takes time.
#[derive(Serialize)]
pub struct Found {
    /// `212 lines to read, of 4,310`, and what is folded.
    total: (String, String),
    /// The same for each file that has a fold or a table.
    files: BTreeMap<usize, (String, String)>,
}

pub async fn show(visit: Visit, pinned: Pinned) -> Result<Json<Found>, WebError> {
    let found = move |visit: &Visit| {
        let (reviews, mut outline) = (visit.project.reviews(), pinned.outline(visit)?);
        reviews.fold(&mut outline)?;
        let review = reviews.review_of(&visit.actor, outline)?;
        let words = |lines: &ToRead| (lines.to_string(), lines.reasons());
        let each = review.to_read();
        let files = each.iter().enumerate();
        let files = files.filter(|&(file, _)| review.outline.folded(file).is_some());
        Ok(Json(Found {
            total: words(&ToRead::sum(&each)),
            files: files.map(|(file, lines)| (file, words(lines))).collect(),
        }))
    };
    visit.run(found).await
}

/// The row that opens and closes the stretches of `run`.
pub fn label(outline: &Outline, run: usize, label: &FoldLabel) -> Markup {
    html! {
        .folded {
            button.unfold type="button" data-fold=(run) aria-expanded="false" { (label.words) }
            @if let Some((place, name)) = &label.link { a href=(address(outline, *place)) { (name) } }
            @for note in &label.notes { span { (note) } }
        }
    }
}

fn address(outline: &Outline, Place { file, side, line }: Place) -> String {
    let path = encode(&outline.entry(file).path.to_text()).to_string();
    let side = if side == Side::Old { "&side=old" } else { "" };
    format!("#file={path}&line={line}{side}")
}

pub fn packages(packages: &[PackageChange]) -> Markup {
    html! {
        @for package in packages {
            .package.added[package.from.is_none()].removed[package.to.is_none()] {
                span.name { (visible_line(&package.name)) }
                span.versions {
                    @if let Some(from) = &package.from { (visible_line(from)) }
                    @if package.from.is_some() && package.to.is_some() { " → " }
                    @if let Some(to) = &package.to { (visible_line(to)) }
                }
                @if let Some(alert) = &package.alert { b.alert { (visible_line(alert)) } }
            }
        }
    }
}
