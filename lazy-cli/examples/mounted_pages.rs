//! Serves the review pages of the current repository under `/review`, in an axum app of its own.
//!
//! `cargo run --example mounted_pages`

use std::error::Error;

use axum::extract::{Request, State};
use axum::http::header::HOST;
use axum::routing::get;
use axum::{Router, middleware};
use lazy_web::{Pages, Visitor};
use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let host = listener.local_addr()?.to_string();

    let pages = Pages::new(lazy_cli::open(".")?).under("/review").router()?;
    let sign_in = middleware::map_request_with_state(host.clone(), identify);
    let app = Router::new()
        .route("/", get("This is the app's own page."))
        .merge(pages.layer(sign_in));

    println!("http://{host}/review");
    Ok(axum::serve(listener, app).await?)
}

/// A placeholder for your own sign-in. Here anyone on this machine may read, and nobody may act.
/// The `Host` is checked so that another site cannot point a name of its own at this address.
async fn identify(State(host): State<String>, mut request: Request) -> Request {
    if request
        .headers()
        .get(HOST)
        .is_some_and(|given| given == &host)
    {
        let guest = Visitor::viewer("guest", "Guest");
        request.extensions_mut().insert(guest);
    }
    request
}
