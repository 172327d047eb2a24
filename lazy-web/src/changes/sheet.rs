//! One file or snippet for the script: where all its stretches lie, and the rows of some.

use std::ops::ControlFlow;

use axum::Json;
use axum::extract::Query;
use lazy_core::internal::frontend::{
    Block, Canvas, FileKind, Highlighting, Outline, Part, describe,
};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::layout::{Content, Fold, Layout};
use super::pin::{Pinned, unknown};
use super::{folds, image, plan, rows};
use crate::error::WebError;
use crate::visit::Visit;

/// How many rows come with a file that is first asked for, and with a later window of it.
const FIRST_ROWS: usize = 150;
const WINDOW_ROWS: usize = 750;

/// How many stretches of a window lie before the one that was asked for.
const LOOK_BACK: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    /// The steps' keys, with commas between them.
    pub keys: String,
    /// The stretch to draw around. Without it, a file is drawn from its start.
    pub at: Option<usize>,
    /// Whether to leave out colour, and so answer sooner.
    pub plain: bool,
    pub split: bool,
    pub unread: bool,
}

#[derive(Serialize)]
pub struct Sheet {
    pub key: String,
    plain: bool,
    /// Whether it was drawn with any folds.
    folded: bool,
    said: String,
    pub read: String,
    pub stretches: Vec<Drawn>,
}

#[derive(Serialize)]
pub struct Drawn {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fold: Option<Fold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<usize>,
    /// For the row of a fold: the run that it opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    opens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<(u32, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<(u32, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub html: Option<String>,
}

pub async fn list(
    visit: Visit,
    pinned: Pinned,
    Query(wanted): Query<Wanted>,
) -> Result<Json<Vec<Sheet>>, WebError> {
    let sheets = move |visit: &Visit| sheets(visit, &pinned.folded_outline(visit)?, &wanted);
    visit.run(sheets).await.map(Json)
}

pub fn sheets(visit: &Visit, outline: &Outline, wanted: &Wanted) -> Result<Vec<Sheet>, WebError> {
    let keys: Vec<&str> = wanted.keys.split_terminator(',').collect();
    let part = |key: &&str| plan::part(outline, key).ok_or_else(|| unknown("part"));
    let parts = keys.iter().map(part).collect::<Result<Vec<_>, _>>()?;
    let read = visit.project.reviews().read_marks(&visit.actor, outline)?;
    let sheet = |at: usize, canvas: &Canvas<'_>| {
        let marks = canvas.summary.marks.iter();
        let mut said = describe(canvas.diff.entry(), &canvas.summary);
        let images = image::pair(visit, outline, &parts[at], canvas);
        if images.is_some() {
            said.pop_if(|_| matches!(canvas.summary.kind, FileKind::Binary { .. }));
            said.push("image".into());
        }
        let said = said.join(", ");
        Sheet {
            key: keys[at].into(),
            plain: wanted.plain,
            folded: canvas.folds.is_some(),
            read: bits(marks.map(|mark| read.keys.contains(&mark.key))),
            stretches: stretches(outline, canvas, &parts[at], wanted, &said, images),
            said,
        }
    };
    let mut sheets = Vec::new();
    visit.project.reviews().paint(
        outline,
        &read,
        &parts.iter().collect::<Vec<_>>(),
        if wanted.plain {
            Highlighting::Plain
        } else {
            Highlighting::Syntax
        },
        |at, canvas| canvas.map(|canvas| sheet(at, canvas)),
        |sheet| {
            sheets.extend(sheet);
            ControlFlow::Continue(())
        },
    )?;
    Ok(sheets)
}

/// Read marks as the script takes them: a digit each.
pub fn bits(read: impl Iterator<Item = bool>) -> String {
    read.map(|read| if read { '1' } else { '0' }).collect()
}

fn stretches(
    outline: &Outline,
    canvas: &Canvas<'_>,
    part: &Part,
    wanted: &Wanted,
    said: &str,
    images: Option<Markup>,
) -> Vec<Drawn> {
    let layout = Layout::new(canvas, part, wanted.split, wanted.unread);
    let (first, mut room) = match wanted.at {
        Some(at) => (at.saturating_sub(LOOK_BACK), WINDOW_ROWS),
        None => (0, FIRST_ROWS),
    };
    let asked = wanted.at.and_then(|at| layout.stretches.get(at));
    let with_folded = asked.is_some_and(|stretch| stretch.fold.is_some());
    let open_run = asked.and_then(|stretch| stretch.run);
    let drawn = layout.stretches.iter().enumerate().map(|(at, stretch)| {
        let rows = stretch.row_count();
        let html = match stretch.content {
            Content::Heading(block) => Some(heading(canvas, &layout.blocks[block], said)),
            Content::Alert(ref alert) => Some(html! { .package { b.alert { (alert) } } }),
            Content::Label(run, ref label) => Some(folds::label(outline, run, label)),
            Content::Packages(block, ref some) => Some(folds::packages(
                &layout.blocks[block].folds.packages[some.clone()],
            )),
            _ if stretch.run.is_some() && open_run.is_none() => None,
            _ if at < first || room == 0 || (stretch.fold.is_some() && !with_folded) => None,
            _ => {
                room = room.saturating_sub(rows);
                Some(rows::stretch(canvas, &layout, stretch))
            }
        };
        Drawn {
            rows: (rows > 0).then_some(rows),
            mark: stretch.mark,
            fold: stretch.fold,
            run: stretch.run,
            opens: match stretch.content {
                Content::Label(run, _) => Some(run),
                _ => None,
            },
            old: stretch.lines[0],
            new: stretch.lines[1],
            html: html.map(Markup::into_string),
        }
    });
    let mut drawn: Vec<Drawn> = drawn.collect();
    drawn.extend(images.map(|images| Drawn {
        rows: Some(image::ROWS),
        mark: Some(canvas.summary.marks.len() - 1),
        fold: None,
        run: None,
        opens: None,
        old: None,
        new: None,
        html: Some(images.into_string()),
    }));
    drawn
}

/// A hunk's location. For a mark that is not a hunk, the file's description, `said`, is used
/// instead.
fn heading(canvas: &Canvas<'_>, block: &Block, said: &str) -> Markup {
    let mark = block.mark.map(|mark| &canvas.summary.marks[mark]);
    let Some(hunk) = mark.filter(|mark| mark.is_hunk()) else {
        return html! { span.fact { (said) } };
    };
    let lines = if hunk.new.count > 0 {
        hunk.new
    } else {
        hunk.old
    };
    html! {
        @if block.replaces_read() { span.since { "Changed since you read it" } }
        @if let Some(heading) = &block.heading {
            code { (heading) }
        } @else {
            span { "Lines " (lines.start) "–" (lines.start + lines.count.saturating_sub(1)) }
        }
    }
}
