//! A task's images and artifacts, from the store and never from its worktree.

use axum::Router;
use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use lazy_core::TaskCode;
use lazy_core::internal::frontend::{Digest, RasterFormat};

use crate::app::App;
use crate::error::WebError;
use crate::urls::encode;
use crate::visit::Visit;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/tasks/{code}/images/{digest}", get(image))
        .route("/tasks/{code}/artifacts/{*name}", get(artifact))
}

async fn image(
    visit: Visit,
    Path((code, digest)): Path<(TaskCode, Digest)>,
) -> Result<impl IntoResponse, WebError> {
    visit
        .run(move |visit| {
            let missing = || {
                WebError::not_found(format!("Task {code} shows no such image. Reload its page."))
            };
            let task = visit.project.tasks().task(&code)?;
            let reports = task.turns.iter().filter_map(|turn| turn.report.as_ref());
            let images = reports
                .flat_map(|report| &report.images)
                .chain(&task.screenshots);
            let mut known = images
                .map(|image| image.digest)
                .chain(task.artifacts.values().map(|file| file.digest));
            known.find(|known| *known == digest).ok_or_else(missing)?;
            let bytes = visit.project.tasks().stored(&digest)?;
            let format = RasterFormat::sniff(&bytes).ok_or_else(missing)?;
            let cache = (header::CACHE_CONTROL, "private, max-age=3600, immutable");
            Ok(([(header::CONTENT_TYPE, format.media_type()), cache], bytes))
        })
        .await
}

/// Always a download: an agent's HTML or SVG must not open in this origin.
async fn artifact(
    visit: Visit,
    Path((code, name)): Path<(TaskCode, String)>,
) -> Result<impl IntoResponse, WebError> {
    let (artifact, bytes) = visit
        .run(move |visit| Ok(visit.project.tasks().artifact(&code, &name)?))
        .await?;
    let file_name = encode(artifact.name.rsplit('/').next().unwrap_or_default());
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename*=UTF-8''{file_name}"),
        ),
    ];
    Ok((headers, bytes))
}
