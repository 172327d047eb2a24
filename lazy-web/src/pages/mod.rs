//! The inbox, and every tab of a task but Changes.

mod inbox;

use axum::Router;
use axum::routing::get;

use crate::app::App;
pub use inbox::next_task;

pub fn routes() -> Router<App> {
    Router::new().route("/", get(inbox::page))
}
