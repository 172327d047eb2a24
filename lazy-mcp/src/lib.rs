//! The MCP server of lazy: arguments in, one use case, text out.
//!
//! Run it as `lazy mcp`. The stable interface is the tools, as an MCP client sees them. This
//! crate's Rust items are for the workspace, and may change in any release.

mod answer;
mod arguments;
mod background;
mod bulk;
mod call;
mod page;
mod role;
mod schema;
mod server;
mod tools;
mod transport;

#[doc(hidden)]
pub use {role::Role, server::Server};
