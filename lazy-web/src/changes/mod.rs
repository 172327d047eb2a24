//! The Changes page.

use axum::Router;

use crate::app::App;
use crate::assets::Asset;

pub const ASSETS: &[Asset] = &[];

pub fn routes() -> Router<App> {
    Router::new()
}
