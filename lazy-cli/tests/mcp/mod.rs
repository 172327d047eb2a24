//! `lazy mcp`, through real clients. Reports and artifacts have tests of their own.

mod roles;
