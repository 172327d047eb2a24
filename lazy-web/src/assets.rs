//! The scripts and styles, which are inside the binary.

use std::sync::LazyLock;

use axum::Router;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use lazy_core::internal::frontend::Digest;

use crate::app::App;
use crate::changes;
use crate::error::WebError;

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

/// What every page runs. They are named in its head, so that they load in parallel.
pub const MODULES: &[Asset] = &[
    asset!("app.js", SCRIPT),
    asset!("bidi.js", SCRIPT),
    asset!("controls.js", SCRIPT),
    asset!("diagrams.js", SCRIPT),
    asset!("dom.js", SCRIPT),
    asset!("drafts.js", SCRIPT),
    asset!("keys.js", SCRIPT),
    asset!("lightbox.js", SCRIPT),
    asset!("live.js", SCRIPT),
    asset!("outbox.js", SCRIPT),
    asset!("queue.js", SCRIPT),
    asset!("server.js", SCRIPT),
    asset!("typing.js", SCRIPT),
    asset!("zoom.js", SCRIPT),
];

const OTHERS: &[Asset] = &[
    asset!("app.css", CSS),
    asset!("pages.css", CSS),
    asset!("icon.svg", "image/svg+xml"),
    asset!("dialogs.js", SCRIPT),
    asset!("menu.js", SCRIPT),
    asset!("opinion.js", SCRIPT),
    asset!("pages.js", SCRIPT),
    asset!("run.js", SCRIPT),
    asset!("turn.js", SCRIPT),
    asset!("sign-in.js", SCRIPT),
    asset!("diagram-worker.js", SCRIPT),
    asset!("vendor/mermaid.min.js", SCRIPT),
];

const VENDORED_CHECKSUMS: &[u8] = include_bytes!("../assets/vendor/SHA256SUMS");

fn all() -> impl Iterator<Item = &'static Asset> {
    [MODULES, OTHERS, changes::ASSETS, changes::LATER_ASSETS]
        .into_iter()
        .flatten()
        .chain(crate::pages::inbox::ASSETS)
}

/// Part of every asset's address. It changes when any of them does, so a browser can cache them
/// permanently, and never mixes two versions.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    // Hashing the vendored library would load its megabytes into the memory of every server.
    let own = all().filter(|asset| !asset.name.starts_with("vendor/"));
    let digest = Digest::of_parts(own.map(|asset| asset.bytes).chain([VENDORED_CHECKSUMS]));
    format!("{:.12}", digest.to_string())
});

pub fn routes() -> Router<App> {
    Router::new().route("/assets/{version}/{*name}", get(serve))
}

async fn serve(Path((version, name)): Path<(String, String)>) -> Result<Response, WebError> {
    let asset = all().find(|asset| asset.name == name && version == *VERSION);
    let asset =
        asset.ok_or_else(|| WebError::not_found("There is no such asset. Reload the page."))?;
    let described = [
        (header::CONTENT_TYPE, asset.content_type),
        (
            header::CACHE_CONTROL,
            "private, max-age=31536000, immutable",
        ),
    ];
    Ok((described, asset.bytes).into_response())
}
