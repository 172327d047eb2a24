//! A change: its paths, its entries, and the diff of one file.

mod change;
mod digest;
mod path;
mod source;

pub use change::{Blob, Change, Content, Entry, FileStatus, MAX_DIFF_BYTES, Mode, ObjectId, Side};
pub use digest::Digest;
pub use path::RepoPath;
pub use source::{Definition, Span, Token};
