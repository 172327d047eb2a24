//! The `Store` and `People` ports on SQLite, and the `Cache` port on plain files.

mod cache;
mod database;
mod format;
mod hosts;
mod people;
mod tasks;

pub use cache::FileCache;
pub use database::Database;
pub use format::FORMAT_VERSION;
