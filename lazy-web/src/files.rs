//! A task's patch, images and artifacts, from the store and never from its worktree.

use std::ops::ControlFlow;

use axum::body::Bytes;
use axum::extract::{Path, Query};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use lazy_core::TaskCode;
use lazy_core::internal::frontend::{Digest, Outline, PatchFor, RasterFormat};
use serde::Deserialize;

use crate::actions::{Acted, Done, action};
use crate::app::App;
use crate::error::WebError;
use crate::urls::encode;
use crate::visit::Visit;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/tasks/{code}/images/{digest}", get(image))
        .route("/tasks/{code}/artifacts/{*name}", get(artifact))
        .route("/tasks/{code}/attach", post(attach))
        .route("/tasks/{code}/detach", action(detach))
        .route("/tasks/{code}/patch", get(patch))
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
    Ok(download(
        artifact.name.rsplit('/').next().unwrap_or_default(),
        bytes,
    ))
}

fn download(file_name: &str, bytes: Vec<u8>) -> Response {
    let disposition = format!("attachment; filename*=UTF-8''{}", encode(file_name));
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_DISPOSITION, disposition),
    ];
    (headers, bytes).into_response()
}

/// The whole change, for `git apply`.
async fn patch(visit: Visit, Path(code): Path<TaskCode>) -> Result<Response, WebError> {
    let write = move |visit: &Visit| {
        let (reviews, mut whole) = (visit.project.reviews(), Vec::new());
        let outline = reviews.outline(&code)?;
        reviews.patch(&outline, &outline.order(), None, PatchFor::Git, |patch| {
            whole.extend(patch);
            ControlFlow::Continue(())
        })?;
        Ok(download(&format!("{code}.patch"), whole))
    };
    visit.run(write).await
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// The request's body is the file.
async fn attach(
    visit: Visit,
    Path(code): Path<TaskCode>,
    Query(Named { name }): Query<Named>,
    bytes: Bytes,
) -> Result<Json<Done>, WebError> {
    let attach = move |visit: &Visit| {
        let artifact = (visit.project.tasks()).attach(&visit.actor, &code, &name, &bytes)?;
        Ok(Json(Done::saying(format!("Attached {}.", artifact.name))))
    };
    visit.run(attach).await
}

fn detach(visit: &Visit, Outline { task, .. }: Outline, Named { name }: Named) -> Acted {
    (visit.project.tasks()).detach(&visit.actor, &task.code, &name)?;
    Ok(Done::saying(format!("Removed {name}.")))
}
