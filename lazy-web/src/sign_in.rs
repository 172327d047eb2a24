//! lazy's own sign-in: a link is traded for a cookie, which reads, and a token, which writes.
//!
//! Cookies ignore ports, so any server that an agent starts on this host is sent the cookie too.
//! `localStorage` does not ignore them, and only the answer to a fresh link ever holds the token.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing};
use axum_extra::extract::CookieJar;
use lazy_core::internal::task::{Pass, Purpose};
use lazy_core::{Cancel, Project};
use maud::html;
use serde::Deserialize;
use tower_http::compression::CompressionLayer;

use crate::app::App;
use crate::error::{WebError, blocking};
use crate::guard::{self, TOKEN_HEADER, header_text, turn_away};
use crate::layout;
use crate::site::Site;
use crate::visit::Visitor;

struct Door {
    app: App,
    site: Site,
    /// Any other name may be one that a stranger has pointed at this machine.
    hosts: [String; 3],
    cookie_name: String,
}

impl Site {
    /// The pages behind lazy's sign-in, for a server that listens on `bound`.
    pub fn router(
        &self,
        project: Project,
        bound: SocketAddr,
        cancel: Cancel,
    ) -> lazy_core::Result<Router> {
        let app = App::new(project, self.urls.clone(), cancel)?;
        let door = Arc::new(Door {
            hosts: [
                self.authority.to_string(),
                bound.to_string(),
                format!("localhost:{}", bound.port()),
            ],
            cookie_name: format!("lazy-{}", app.project_id),
            site: self.clone(),
            app: app.clone(),
        });
        let links = Router::new()
            .route("/sign-in/{secret}", routing::get(trade))
            .route("/sign-in/{secret}/{task}", routing::get(trade))
            .with_state(door.clone());
        Ok(app
            .router(links)
            .layer(middleware::from_fn_with_state(door, identify))
            .layer(CompressionLayer::new().gzip(!self.is_loopback())))
    }
}

async fn identify(State(door): State<Arc<Door>>, mut request: Request, next: Next) -> Response {
    let (headers, writes) = (request.headers().clone(), !request.method().is_safe());
    match blocking(move || door.visitor(&headers, writes)).await {
        Ok(visitor) => {
            if let Some(visitor) = visitor {
                request.extensions_mut().insert(visitor);
            }
            next.run(request).await
        }
        Err(error) => guard::harden(turn_away(&guard::drain(request).await, error)).await,
    }
}

impl Door {
    fn visitor(&self, headers: &HeaderMap, writes: bool) -> Result<Option<Visitor>, WebError> {
        let host = header_text(headers, "host").unwrap_or_default();
        if !self
            .hosts
            .iter()
            .any(|known| known.eq_ignore_ascii_case(host))
        {
            let message = "This dashboard does not answer to that host name. Use the address that \
                           `lazy dashboard` printed, or start it with this one as `--url`.";
            return Err(WebError::new(
                StatusCode::FORBIDDEN,
                "foreign-host",
                message,
            ));
        }
        let holder = |purpose, secret: Option<&str>| match secret {
            // The cause would name a path of the project, and nobody is signed in yet.
            Some(secret) => self.app.project.holder(purpose, secret).map_err(|error| {
                let message = "lazy cannot read its store. Run `lazy doctor` in the repository.";
                WebError::new(StatusCode::INTERNAL_SERVER_ERROR, error.code(), message)
            }),
            None => Ok(None),
        };
        let cookies = CookieJar::from_headers(headers);
        let cookie = cookies.get(&self.cookie_name).map(|cookie| cookie.value());
        let Some(member) = holder(Purpose::Cookie, cookie)? else {
            return Ok(None);
        };
        // Any token of theirs will do: signing in on another port replaces only the cookie.
        if writes
            && holder(Purpose::Token, header_text(headers, TOKEN_HEADER))?.as_ref() != Some(&member)
        {
            let message = "This browser may read at this address, but has not signed in at it to act. Run \
                           `lazy dashboard` again, or ask the owner, for a new link. What you wrote is kept.";
            return Err(WebError::new(StatusCode::FORBIDDEN, "no-token", message));
        }
        Ok(Some(Visitor(member)))
    }

    fn cookie(&self, secret: &str) -> String {
        let (name, seconds) = (&self.cookie_name, Pass::SESSION_MILLIS / 1000);
        let path = Some(self.app.urls.base())
            .filter(|base| !base.is_empty())
            .unwrap_or("/");
        let secure = if self.site.https { "; Secure" } else { "" };
        format!("{name}={secret}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")
    }
}

#[derive(Deserialize)]
struct Link {
    secret: String,
    task: Option<String>,
}

async fn trade(
    State(door): State<Arc<Door>>,
    Path(link): Path<Link>,
    method: Method,
    headers: HeaderMap,
) -> Response {
    // Whatever only probes a link must not use it up.
    if method == Method::HEAD {
        return WebError::signed_out().into_response();
    }
    let (project, urls) = (door.app.project.clone(), &door.app.urls);
    let signed_in = blocking(move || {
        let message = "This link was used already, or has expired. Run `lazy dashboard` in the \
                       repository for a new one, or ask its owner.";
        let spent = || WebError::new(StatusCode::UNAUTHORIZED, "link-spent", message);
        project.sign_in(&link.secret)?.ok_or_else(spent)
    });
    let secrets = match signed_in.await {
        Ok(secrets) => secrets,
        Err(error) => return turn_away(&headers, error),
    };
    let task = link.task.and_then(|code| code.parse().ok());
    let next = task.map_or_else(|| urls.inbox(), |code| urls.task(&code));
    let page = layout::document(
        urls,
        "Signing in",
        html! { script type="module" src=(urls.asset("sign-in.js")) {} },
        html! {
            body data-project=(door.app.project_id) data-token=(secrets.token) {
                main.page { a #next href=(next) { "Continue to the review" } }
            }
        },
    );
    ([(header::SET_COOKIE, door.cookie(&secrets.cookie))], page).into_response()
}
