//! The Changes page: a task's diff, in the order of its walkthrough, at any size.
//!
//! The first response holds the [plan] of the page and a [preview] of its rows. The script asks for
//! [sheets](sheet) of rows as they come near the viewport, and for the [state]: counts,
//! marks and comments. The server keeps nothing between requests.

mod findings;
mod folds;
mod follow;
mod image;
mod layout;
mod line;
mod page;
mod picker;
mod pin;
mod plan;
mod preview;
mod rows;
mod search;
mod sheet;
mod state;

use axum::Router;
use axum::routing::{get, post};

use crate::app::App;
use crate::assets::{Asset, CSS, SCRIPT, asset};

pub const ASSETS: &[Asset] = &[
    asset!("changes/changes.css", CSS),
    asset!("changes/diff.css", CSS),
    asset!("changes/folds.css", CSS),
    asset!("changes/folds.js", SCRIPT),
    asset!("changes/address.js", SCRIPT),
    asset!("changes/comments.js", SCRIPT),
    asset!("changes/composer.js", SCRIPT),
    asset!("changes/cursor.js", SCRIPT),
    asset!("changes/dom.js", SCRIPT),
    asset!("changes/draw.js", SCRIPT),
    asset!("changes/finder.js", SCRIPT),
    asset!("changes/findings.js", SCRIPT),
    asset!("changes/fuzzy.js", SCRIPT),
    asset!("changes/item.js", SCRIPT),
    asset!("changes/main.js", SCRIPT),
    asset!("changes/model.js", SCRIPT),
    asset!("changes/picker.css", CSS),
    asset!("changes/picker.js", SCRIPT),
    asset!("changes/reading.js", SCRIPT),
    asset!("changes/seen.js", SCRIPT),
    asset!("changes/sheets.js", SCRIPT),
    asset!("changes/sidebar.js", SCRIPT),
    asset!("changes/state.js", SCRIPT),
    asset!("changes/viewport.js", SCRIPT),
];

/// The scripts that load after the first paint.
pub const LATER_ASSETS: &[Asset] = &[
    asset!("changes/images.js", SCRIPT),
    asset!("changes/tree.js", SCRIPT),
];

pub fn routes() -> Router<App> {
    Router::new()
        .route("/tasks/{code}/changes", get(page::show))
        .route("/tasks/{code}/changes/choices", get(picker::list))
        .route("/tasks/{code}/changes/folds", get(folds::show))
        .route("/tasks/{code}/changes/follow", get(follow::show))
        .route("/tasks/{code}/changes/image", get(image::show))
        .route("/tasks/{code}/changes/intro", get(page::linked_intro))
        .route("/tasks/{code}/changes/line", get(line::show))
        .route("/tasks/{code}/changes/read", post(state::mark_read))
        .route("/tasks/{code}/changes/search", get(search::search))
        .route("/tasks/{code}/changes/sheets", get(sheet::list))
        .route("/tasks/{code}/changes/state", get(state::show))
}
