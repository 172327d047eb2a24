//! The checks on every request and the headers on every response, regardless of who handles
//! sign-in.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use lazy_core::internal::frontend::MAX_TEXT_BYTES;
use maud::{DOCTYPE, PreEscaped, html};

use crate::error::WebError;
use crate::visit::Visit;
use crate::{layout, words};

/// Every write carries this header. A page of another origin cannot add a header without
/// permission.
pub const TOKEN_HEADER: &str = "x-lazy-token";

/// `data:` is for diagrams. They are drawn as images, in which nothing runs or loads.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Someone who is signed out gets no asset, so their page has its own style and script, each
/// allowed by its hash.
const BARE_STYLE: &str = "html{color-scheme:light dark;font:15px/1.6 system-ui,sans-serif}body{max-width:32rem;margin:22vh auto;padding:0 1.25rem}h1{font-size:1.3rem}";
const BARE_SCRIPT: &str = include_str!("../assets/forward.js");
const BARE_POLICY: &str = "default-src 'none'; img-src data:; base-uri 'none'; frame-ancestors 'none'; \
    style-src 'sha256-YC4o1b+ZnAWS6wkpbnkJbRWrLGeEkwe1EdB/484fbCY='; \
    script-src 'sha256-+wozWcKtzKsFAgVwbks/OP3oNfDQ0EovisAuZYEUXvg='";

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

fn is_navigation(headers: &HeaderMap) -> bool {
    header_text(headers, "accept").is_some_and(|types| types.contains("text/html"))
}

/// Admits a signed-in person, and formats every failure: as a page, or as JSON for a script.
pub async fn admit(visit: Result<Visit, WebError>, request: Request, next: Next) -> Response {
    let visit = match visit {
        Ok(visit) => visit,
        Err(error) => return refuse_signed_out(&drain(request).await, error),
    };
    let wants_page = is_navigation(request.headers());
    let response = match may_write(&visit, request.headers()) {
        Err(error) if !request.method().is_safe() => {
            drain(request).await;
            error.into_response()
        }
        _ => next.run(request).await,
    };
    let status = response.status();
    if !status.is_client_error() && !status.is_server_error() {
        return response;
    }
    match failure(response).await {
        error if wants_page => (status, layout::error_page(&visit, &error)).into_response(),
        error => error.with_controls(&visit).into_response(),
    }
}

/// Reads a refused request to its end. Left unread, it would cost the sender the connection, and
/// perhaps the answer.
pub async fn drain(request: Request) -> HeaderMap {
    let (parts, body) = request.into_parts();
    let _ = axum::body::to_bytes(body, MAX_TEXT_BYTES).await;
    parts.headers
}

fn may_write(visit: &Visit, headers: &HeaderMap) -> Result<(), WebError> {
    visit.require_reviewer()?;
    require_own_origin(headers)
}

/// Fails unless the request comes from the pages' script.
pub fn require_own_origin(headers: &HeaderMap) -> Result<(), WebError> {
    let header = |name| header_text(headers, name);
    let same_origin = match (header("sec-fetch-site"), header("origin")) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => origin
            .split_once("://")
            .is_some_and(|(_, host)| Some(host) == header("host")),
        (None, None) => true,
    };
    if same_origin && header(TOKEN_HEADER).is_some() {
        return Ok(());
    }
    let message = "That request did not come from these pages, so nothing was changed. Open the task, and do it there.";
    Err(WebError::new(
        StatusCode::FORBIDDEN,
        "foreign-origin",
        message,
    ))
}

/// The error that `response` represents. axum's own refusals are plain text.
async fn failure(mut response: Response) -> WebError {
    if let Some(error) = response.extensions_mut().remove() {
        return error;
    }
    let status = response.status();
    if status == StatusCode::PAYLOAD_TOO_LARGE {
        let message = "The request is larger than the limit of 32 MiB. Send less.";
        return WebError::new(status, "over-limit", message);
    }
    let body = axum::body::to_bytes(response.into_body(), 4096)
        .await
        .unwrap_or_default();
    let cause = String::from_utf8_lossy(&body);
    let message = format!("The request is not valid ({status}). {cause}");
    WebError::new(status, "bad-request", message.trim_end())
}

/// Refuses someone who is not signed in, with a page that needs no asset and names no project.
pub fn refuse_signed_out(headers: &HeaderMap, error: WebError) -> Response {
    if !is_navigation(headers) {
        return error.into_response();
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { "Sign in to lazy" }
            link rel="icon" href="data:,";
            style { (BARE_STYLE) }
            script { (PreEscaped(BARE_SCRIPT)) }
            main { h1 { "Sign in to lazy" } p { (words::with_code(&error.message)) } }
        }
    };
    (
        error.status,
        [(header::CONTENT_SECURITY_POLICY, BARE_POLICY)],
        page,
    )
        .into_response()
}

/// Adds the headers that confine a response, except those that its route has set.
pub async fn harden(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
        (
            HeaderName::from_static("cross-origin-resource-policy"),
            "same-origin",
        ),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}
