//! The review pages: a real dashboard, reached by plain HTTP and by real Chromium.

mod accessibility;
mod alerts;
mod browser;
mod client;
mod dashboard;

mod changes;
mod controls;
mod cookie;
mod hand_over;
mod inbox;
mod markup;
mod memory;
mod mounted;
mod new_task;
mod pages;
mod queue;
mod raised;
mod related;
mod remedies;
mod running_turn;
mod secrets;
mod sign_in;
mod sign_off;
mod teams;

pub use browser::Browser;
pub use client::{Client, Reply};
pub use dashboard::Dashboard;
