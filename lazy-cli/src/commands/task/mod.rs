//! Creating, listing and ending tasks, and their branches.

pub mod artifact;
pub mod close;
pub mod create;
pub mod link;
pub mod list;
pub mod path;
pub mod reopen;
pub mod retarget;
pub mod revert;
pub mod sync;
pub mod trust;
