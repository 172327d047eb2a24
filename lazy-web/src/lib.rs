//! The review pages of lazy, as an axum [`Router`] that another program can mount.
//!
//! The pages are rendered on the server, and everything they load is inside the binary. They do not
//! sign anyone in: a layer of yours identifies the user, by putting a [`Visitor`] into each
//! request. A request without one is answered with 401.
//!
//! ```no_run
//! use axum::extract::Request;
//! use axum::{Router, middleware};
//! use lazy_web::{Pages, Visitor};
//!
//! async fn identify(mut request: Request) -> Request {
//!     // Look up your own session here.
//!     request.extensions_mut().insert(Visitor::reviewer("user-17", "Test User"));
//!     request
//! }
//!
//! fn app(project: lazy_core::Project) -> lazy_core::Result<Router> {
//!     let pages = Pages::new(project).under("/review").router()?;
//!     Ok(Router::new().merge(pages.layer(middleware::map_request(identify))))
//! }
//! ```
//!
//! Whatever signs people in, the pages refuse a viewer's writes and writes from another origin, and
//! set a strict content security policy. Checking the `Host` header is left to your server.

mod actions;
mod alerts;
mod app;
mod assets;
mod changes;
mod comments;
mod error;
mod files;
mod forms;
mod guard;
mod hand_over;
mod layout;
mod live;
mod markdown;
mod menu;
mod opinion;
mod pages;
mod remedies;
mod rounds;
mod sign_in;
mod site;
mod task_actions;
mod urls;
mod visit;
mod words;
mod writes;

use axum::Router;
use lazy_core::{Cancel, Project};
#[doc(hidden)]
pub use site::Site;
pub use visit::Visitor;
#[doc(hidden)]
pub use writes::Writes;

use app::App;
use urls::Urls;

/// The review pages of one project.
#[derive(Clone, Debug)]
pub struct Pages {
    project: Project,
    urls: Urls,
}

impl Pages {
    /// Pages at the root of a site.
    pub fn new(project: Project) -> Self {
        Self {
            project,
            urls: Urls::under(""),
        }
    }

    /// Puts the pages, and every link in them, under a path such as `/review`.
    pub fn under(self, base: &str) -> Self {
        Self {
            urls: Urls::under(base),
            ..self
        }
    }

    /// The router, which answers every path under its base. Merge it into yours: it is nested
    /// already. This fails if the project's store cannot be read.
    pub fn router(self) -> lazy_core::Result<Router> {
        Ok(App::new(self.project, self.urls, Cancel::new())?.router(Router::new()))
    }
}
