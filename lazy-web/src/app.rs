//! What every route shares, and the router that holds them all.

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::{Router, middleware};
use lazy_core::{Cancel, Project};

use crate::error::WebError;
use crate::urls::Urls;
use crate::writes::Writes;
use crate::{actions, assets, changes, files, forms, guard, live, pages};

pub const MAX_BODY_BYTES: usize = 32 << 20;

#[derive(Clone, Debug)]
pub struct App {
    pub project: Project,
    pub project_id: Arc<str>,
    pub urls: Urls,
    /// Cancelled when the server stops, to end the checks that it is running.
    pub cancel: Cancel,
    pub writes: Writes,
    /// Whether lazy signs people in. If an embedder does, signing out is its job too.
    pub signs_in: bool,
}

impl App {
    pub fn new(project: Project, urls: Urls, cancel: Cancel) -> lazy_core::Result<Self> {
        let project_id = project.team().id()?.into();
        Ok(Self {
            project,
            project_id,
            urls,
            cancel,
            writes: Writes::default(),
            signs_in: false,
        })
    }

    /// Every page behind the guard, and the `unguarded` routes alongside them, under the base path.
    pub fn router(self, unguarded: Router) -> Router {
        let missing = "There is no such page. The inbox lists every task.";
        let pages = Router::new()
            .merge(pages::routes())
            .merge(changes::routes())
            .merge(actions::routes())
            .merge(live::routes())
            .merge(files::routes())
            .merge(forms::routes())
            .merge(assets::routes())
            .fallback(async move || WebError::new(StatusCode::NOT_FOUND, "no-such-page", missing))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(self.clone(), guard::admit))
            .with_state(self.clone())
            .merge(unguarded)
            .layer(middleware::map_response(guard::harden));
        match self.urls.base() {
            "" => pages,
            base => Router::new().nest_service(base, pages),
        }
    }
}
