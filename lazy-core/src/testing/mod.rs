//! Ports in memory, for the tests of services. Whatever needs git is tested with real git, in
//! `lazy-cli`.

mod cache;
mod host;
mod process;
mod store;

pub use cache::FakeCache;
pub use host::FakeHost;
pub use process::FakeProcess;
pub use store::FakeStore;
