//! The store: what earlier formats hold still opens, and trouble with it changes nothing.

mod formats;
mod migrations;
mod trouble;
