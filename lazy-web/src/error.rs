//! Why a request was refused or failed.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use lazy_core::internal::frontend::Explanation;
use lazy_core::internal::frontend::text::visible;
use serde_json::{Value, json};

use crate::remedies;
use crate::visit::Visit;

/// The response is JSON. For a navigation, the guard turns it into a page.
#[derive(Clone, Debug)]
pub struct WebError {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
    /// The same message in parts, with its remedies, if the core gave it.
    pub explanation: Option<Box<Explanation>>,
    html: Option<String>,
}

impl WebError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            code,
            message: message.into(),
            explanation: None,
            html: None,
        }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad-request", message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", message)
    }

    /// The message reveals nothing about the project.
    pub fn signed_out() -> Self {
        let message = "You are not signed in. Run `lazy dashboard` in the repository for a link, \
                       or ask its owner for one.";
        Self::new(StatusCode::UNAUTHORIZED, "signed-out", message)
    }

    /// Adds the markup that a script shows in place of the message, if that is more than a line.
    pub fn with_controls(self, visit: &Visit) -> Self {
        let is_rich = |it: &&Explanation| !it.offers.is_empty() || self.message.contains('\n');
        let rich = self.explanation.as_deref().filter(is_rich);
        let html = rich.map(|it| remedies::explain(visit, it).0);
        Self { html, ..self }
    }

    pub fn to_json(&self) -> Value {
        let mut error = json!({ "code": self.code, "message": visible(&self.message) });
        if let Some(html) = &self.html {
            error["html"] = html.as_str().into();
        }
        json!({ "error": error })
    }
}

impl<E: Into<lazy_core::Error>> From<E> for WebError {
    fn from(error: E) -> Self {
        let error = error.into();
        let status = match error.code() {
            "not-allowed" => StatusCode::FORBIDDEN,
            "not-found" | "no-such-task" | "no-such-artifact" => StatusCode::NOT_FOUND,
            "over-limit" => StatusCode::PAYLOAD_TOO_LARGE,
            "git-failed" | "disk-full" => StatusCode::INTERNAL_SERVER_ERROR,
            code if code.starts_with("store-") => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let explanation = error.explain();
        let message = explanation.to_string();
        Self {
            explanation: Some(Box::new(explanation)),
            ..Self::new(status, error.code(), message)
        }
    }
}

impl IntoResponse for WebError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.to_json())).into_response();
        response.extensions_mut().insert(self);
        response
    }
}

/// Runs `work` where it may block.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, WebError> + Send + 'static,
) -> Result<T, WebError> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| {
        let message = format!("lazy failed while handling the request ({error}). Reload the page, and report this as a bug.");
        Err(WebError::new(StatusCode::INTERNAL_SERVER_ERROR, "crashed", message))
    })
}
