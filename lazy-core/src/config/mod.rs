//! `lazy.toml`.
