//! lazy's own sign-in: a link is exchanged for a cookie, which allows reading, and a token, which
//! allows writing.
//!
//! Cookies ignore ports, so a cookie for all of `127.0.0.1` would go to every server there, such as
//! one that an agent has started. Unless the dashboard has a host name of its own, a browser's cookie
//! is therefore confined to a random path, under which the pages are served a second time. Nobody is
//! told that path before they sign in. `localStorage` does not ignore ports: it keeps the token, and
//! the path, so that a plain address still leads to its page.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing};
use axum_extra::extract::cookie::Cookie;
use lazy_core::internal::frontend::{Credential, Purpose};
use lazy_core::{Cancel, Project};
use maud::html;
use serde::Deserialize;
use tower_http::compression::CompressionLayer;

use crate::app::App;
use crate::error::{WebError, blocking};
use crate::guard::{self, TOKEN_HEADER, header_text, refuse_signed_out};
use crate::layout;
use crate::site::Site;
use crate::urls::Urls;
use crate::visit::Visitor;
use crate::writes::Writes;

struct Auth {
    app: App,
    site: Site,
    /// The addresses under the private path.
    private: Urls,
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
        writes: Writes,
    ) -> lazy_core::Result<Router> {
        let app = App {
            writes,
            signs_in: true,
            ..App::new(project, self.urls.clone(), cancel)?
        };
        let private = App {
            urls: app.urls.below(&app.project.team().private_path()?),
            ..app.clone()
        };
        let auth = Arc::new(Auth {
            hosts: [
                self.authority.to_string(),
                bound.to_string(),
                format!("localhost:{}", bound.port()),
            ],
            cookie_name: format!("lazy-{}", app.project_id),
            site: self.clone(),
            private: private.urls.clone(),
            app: app.clone(),
        });
        // Beside the guard, which would refuse a viewer.
        let leaving = Router::new().route("/sign-out", routing::any(sign_out));
        let links = leaving
            .clone()
            .route("/sign-in/{secret}", routing::get(trade))
            .route("/sign-in/{secret}/{task}", routing::get(trade))
            .with_state(auth.clone());
        Ok(private
            .router(leaving.with_state(auth.clone()))
            .fallback_service(app.router(links))
            .layer(middleware::from_fn_with_state(auth, identify))
            .layer(CompressionLayer::new().gzip(!self.is_loopback())))
    }
}

async fn identify(State(auth): State<Arc<Auth>>, mut request: Request, next: Next) -> Response {
    // A browser that can only read may sign out too.
    let is_leaving = [&auth.private, &auth.app.urls]
        .map(|urls| request.uri().path().strip_prefix(urls.base()))
        .contains(&Some("/sign-out"));
    let writes = !request.method().is_safe() && !is_leaving;
    let headers = request.headers().clone();
    match blocking(move || auth.visitor(&headers, writes)).await {
        Ok(visitor) => {
            if let Some(visitor) = visitor {
                request.extensions_mut().insert(visitor);
            }
            next.run(request).await
        }
        Err(error) => guard::harden(refuse_signed_out(&guard::drain(request).await, error)).await,
    }
}

impl Auth {
    fn visitor(&self, headers: &HeaderMap, writes: bool) -> Result<Option<Visitor>, WebError> {
        let host = header_text(headers, "host").unwrap_or_default();
        if !self
            .hosts
            .iter()
            .any(|known| known.eq_ignore_ascii_case(host))
        {
            let message = "This dashboard does not serve that host name. Use the address that \
                           `lazy dashboard` printed, or start it with this one as `--url`.";
            return Err(WebError::new(
                StatusCode::FORBIDDEN,
                "foreign-host",
                message,
            ));
        }
        let holder = |purpose, secret: Option<&str>| match secret {
            // Hide the cause: it would include a path of the project, and nobody is signed in yet.
            Some(secret) => self
                .app
                .project
                .team()
                .holder(purpose, secret)
                .map_err(|error| {
                    let message =
                        "lazy cannot read its store. Run `lazy doctor` in the repository.";
                    WebError::new(StatusCode::INTERNAL_SERVER_ERROR, error.code(), message)
                }),
            None => Ok(None),
        };
        let cookie = self.cookie_in(headers);
        let Some(member) = holder(
            self.cookie_kind(headers),
            cookie.as_ref().map(Cookie::value),
        )?
        else {
            return Ok(None);
        };
        // Accept any of the person's tokens: signing in on another port replaces only the cookie.
        if writes
            && holder(Purpose::Token, header_text(headers, TOKEN_HEADER))?.as_ref() != Some(&member)
        {
            let message = "This browser can read at this address, but must sign in here to make \
                           changes. Run `lazy dashboard` again, or ask the owner, for a new link. \
                           What you wrote is kept.";
            return Err(WebError::new(StatusCode::FORBIDDEN, "no-token", message));
        }
        Ok(Some(Visitor(member)))
    }

    /// The first cookie has the longest path. Any other server on this host can set one with a
    /// shorter path.
    fn cookie_in<'a>(&self, headers: &'a HeaderMap) -> Option<Cookie<'a>> {
        let lines = headers.get_all(header::COOKIE).iter();
        (lines.filter_map(|line| line.to_str().ok()))
            .flat_map(Cookie::split_parse)
            .flatten()
            .find(|cookie| cookie.name() == self.cookie_name)
    }

    /// Only a name with a certificate is assumed to be the dashboard's own.
    fn cookie_kind(&self, headers: &HeaderMap) -> Purpose {
        let (site, host) = (&self.site, header_text(headers, "host").unwrap_or_default());
        match site.https && !site.is_loopback() && site.authority == host {
            true => Purpose::Cookie,
            false => Purpose::SharedHostCookie,
        }
    }

    /// The addresses at which the client that signs in with this request gets the pages. A script
    /// keeps its cookie to itself and does not visit other servers by accident, so it uses the
    /// plain addresses.
    fn home(&self, headers: &HeaderMap) -> &Urls {
        let is_browser = headers.contains_key("sec-fetch-dest")
            || header_text(headers, "user-agent").is_some_and(|name| name.starts_with("Mozilla/"));
        match is_browser && self.cookie_kind(headers) == Purpose::SharedHostCookie {
            true => &self.private,
            false => &self.app.urls,
        }
    }

    /// An empty `secret` deletes the cookie.
    fn cookie(&self, secret: &str, home: &Urls) -> String {
        let name = &self.cookie_name;
        let seconds = if secret.is_empty() {
            0
        } else {
            Credential::SESSION_MILLIS / 1000
        };
        let path = Some(home.base())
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
    State(auth): State<Arc<Auth>>,
    Path(link): Path<Link>,
    method: Method,
    headers: HeaderMap,
) -> Response {
    // A request that only probes a link must not use it up.
    if method == Method::HEAD {
        return WebError::signed_out().into_response();
    }
    let (project, urls) = (auth.app.project.clone(), auth.home(&headers));
    let kind = auth.cookie_kind(&headers);
    let signed_in = blocking(move || {
        let message = "This link was used already, or has expired. Run `lazy dashboard` in the \
                       repository for a new one, or ask its owner.";
        let spent = || WebError::new(StatusCode::UNAUTHORIZED, "link-spent", message);
        project
            .team()
            .sign_in(&link.secret, kind)?
            .ok_or_else(spent)
    });
    let secrets = match signed_in.await {
        Ok(secrets) => secrets,
        Err(error) => return refuse_signed_out(&headers, error),
    };
    let task = link.task.and_then(|code| code.parse().ok());
    let next = task.map_or_else(|| urls.inbox(), |code| urls.task(&code));
    let page = layout::document(
        urls,
        "Signing in",
        html! { script type="module" src=(urls.asset("sign-in.js")) {} },
        html! {
            body data-project=(auth.app.project_id) data-token=(secrets.token)
                data-root=(auth.app.urls.base()) data-base=(urls.base())
            {
                main.page { a #next href=(next) { "Continue to the review" } }
            }
        },
    );
    (
        [(header::SET_COOKIE, auth.cookie(&secrets.cookie, urls))],
        page,
    )
        .into_response()
}

/// Ends this browser's session in the store, so that a copy of its cookie is useless too.
async fn sign_out(State(auth): State<Arc<Auth>>, request: Request) -> Result<Response, WebError> {
    let is_signed_in = request.extensions().get::<Visitor>().is_some();
    let headers = guard::drain(request).await;
    // The deleted cookie names the private path, which a stranger must not learn.
    if !is_signed_in {
        return Err(WebError::signed_out());
    }
    guard::require_own_origin(&headers)?;
    blocking(move || {
        let team = auth.app.project.team();
        if let Some(cookie) = auth.cookie_in(&headers) {
            team.sign_out(auth.cookie_kind(&headers), cookie.value())?;
        }
        team.sign_out(
            Purpose::Token,
            header_text(&headers, TOKEN_HEADER).unwrap_or_default(),
        )?;
        let deleted = [(header::SET_COOKIE, auth.cookie("", auth.home(&headers)))];
        Ok((deleted, auth.app.urls.inbox()).into_response())
    })
    .await
}
