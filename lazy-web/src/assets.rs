//! The scripts and styles, which are inside the binary.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use lazy_core::internal::diff::Digest;

use crate::app::App;
use crate::changes;
use crate::error::WebError;
use crate::guard::header_text;

pub const CSS: &str = "text/css; charset=utf-8";
pub const SCRIPT: &str = "text/javascript; charset=utf-8";

pub struct Asset {
    /// Its path below `assets/`.
    pub name: &'static str,
    pub content_type: &'static str,
    pub bytes: &'static [u8],
}

/// The file of this name below `assets/`.
macro_rules! asset {
    ($name:literal, $content_type:expr) => {
        $crate::assets::Asset {
            name: $name,
            content_type: $content_type,
            bytes: include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/", $name)),
        }
    };
}
pub(crate) use asset;

/// What every page runs. They are named in its head, so that they load side by side.
pub const MODULES: &[Asset] = &[
    asset!("app.js", SCRIPT),
    asset!("controls.js", SCRIPT),
    asset!("diagrams.js", SCRIPT),
    asset!("dom.js", SCRIPT),
    asset!("drafts.js", SCRIPT),
    asset!("keys.js", SCRIPT),
    asset!("lightbox.js", SCRIPT),
    asset!("live.js", SCRIPT),
    asset!("server.js", SCRIPT),
];

const OTHERS: &[Asset] = &[
    asset!("app.css", CSS),
    asset!("pages.css", CSS),
    asset!("icon.svg", "image/svg+xml"),
    asset!("pages.js", SCRIPT),
    asset!("sign-in.js", SCRIPT),
    asset!("diagram-worker.js", SCRIPT),
    asset!("vendor/mermaid.min.js", SCRIPT),
];

/// Each with its ETag, once it has been asked for.
static BY_NAME: LazyLock<HashMap<&str, (&Asset, OnceLock<String>)>> = LazyLock::new(|| {
    let all = [MODULES, OTHERS, changes::ASSETS].into_iter().flatten();
    all.map(|asset| (asset.name, (asset, OnceLock::new())))
        .collect()
});

pub fn routes() -> Router<App> {
    Router::new().route("/assets/{*name}", get(serve))
}

async fn serve(Path(name): Path<String>, headers: HeaderMap) -> Result<Response, WebError> {
    let missing = || WebError::not_found("There is no such asset. Reload the page.");
    let (asset, tag) = BY_NAME.get(name.as_str()).ok_or_else(missing)?;
    let tag = tag.get_or_init(|| format!("\"{}\"", Digest::of(asset.bytes)));
    let described = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, "private, no-cache"),
        (header::ETAG, tag),
    ];
    Ok(match header_text(&headers, "if-none-match") {
        Some(known) if known.contains(tag) => (StatusCode::NOT_MODIFIED, described).into_response(),
        _ => (described, asset.bytes).into_response(),
    })
}
