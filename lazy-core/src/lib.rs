//! The rules of lazy, and the use cases that put them in order.
//!
//! This crate never touches a file, a process, the network, the environment or the clock.

#[allow(missing_docs)]
mod diff;
#[allow(missing_docs)]
mod ports;
#[allow(missing_docs)]
mod task;
mod text;

mod config;
#[allow(missing_docs)]
mod report;
#[allow(missing_docs)]
mod walkthrough;

pub use config::{CheckIn, Config, ConfigError, MergeStyle, UnknownChoice};

/// What the crates of this workspace share. It is not promised, and may change in any release.
#[doc(hidden)]
#[allow(missing_docs, unused_imports)]
pub mod internal {
    pub mod config {
        pub use crate::config::*;
    }
    pub mod diff {
        pub use crate::diff::*;
    }
    pub mod ports {
        pub use crate::ports::*;
    }
    pub mod report {
        pub use crate::report::*;
    }
    pub mod task {
        pub use crate::task::*;
    }
    pub mod text {
        pub use crate::text::*;
    }
    pub mod walkthrough {
        pub use crate::walkthrough::*;
    }
}
