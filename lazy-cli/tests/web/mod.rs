//! The review pages: a real dashboard, reached by plain HTTP and by real Chromium.

mod browser;
mod client;
mod dashboard;

mod sign_in;

pub use browser::Browser;
pub use client::{Client, Reply};
pub use dashboard::Dashboard;
