//! The `Store` port on SQLite, and the `Cache` port on plain files.

mod cache;
mod database;
mod tasks;

pub use cache::FileCache;
pub use database::{Database, FORMAT_VERSION};
