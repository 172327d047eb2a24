//! The store: earlier formats still open, and a store failure changes nothing.

mod failures;
mod formats;
mod migrations;
