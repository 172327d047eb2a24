//! The store: earlier formats still open, and a store failure changes nothing.

mod formats;
mod migrations;
mod trouble;
