//! The inbox, and what leads from it: new tasks, the next task, and the search for one.

mod bulk;
mod filter;
mod list;
mod new_task;
mod next;
mod palette;
mod row;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
pub use next::{next_link, next_task, next_waiting};
pub use palette::search_button;

use crate::app::App;
use crate::assets::{Asset, CSS, SCRIPT, asset};
use crate::layout::{self, Page};
use crate::visit::Visit;

/// No page's first paint waits for the last three.
pub const ASSETS: &[Asset] = &[
    asset!("inbox/inbox.css", CSS),
    asset!("inbox/inbox.js", SCRIPT),
    asset!("inbox/selection.js", SCRIPT),
    asset!("inbox/new-task.js", SCRIPT),
    asset!("inbox/palette.css", CSS),
    asset!("inbox/palette.js", SCRIPT),
    asset!("inbox/waiting.js", SCRIPT),
];

pub fn routes() -> Router<App> {
    Router::new()
        .route("/", get(list::page))
        .route("/act", post(bulk::act))
        .route("/new", get(new_task::page).post(new_task::create))
        .route("/new/preview", post(new_task::preview))
        .route("/next", get(next::redirect))
        .route("/waiting", get(next::waiting))
        .route("/palette", get(palette::tasks))
}

/// A page that `script` keeps up to date.
fn page(visit: &Visit, title: &str, script: &str, body: Markup) -> Markup {
    let head = html! {
        link rel="stylesheet" href=(visit.urls.asset("pages.css"));
        link rel="stylesheet" href=(visit.urls.asset("inbox/inbox.css"));
        script type="module" src=(visit.urls.asset(script)) {}
    };
    let page = Page {
        head,
        body,
        full_width: true,
        ..Page::default()
    };
    layout::site_frame(visit, title, page)
}
