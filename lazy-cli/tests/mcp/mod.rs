//! `lazy mcp`, through real clients. Reports and artifacts have tests of their own.

mod arguments;
mod linking;
mod pages;
mod protocol;
mod roles;
mod slow;
mod tools;
