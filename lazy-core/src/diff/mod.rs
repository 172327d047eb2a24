//! A change: its paths, its entries, and the diff of one file.

mod binary;
mod change;
mod changed_lines;
mod changelog;
mod digest;
mod edits;
mod excerpt;
mod file;
mod folds;
mod lfs;
mod marks;
mod overlap;
mod patch;
mod position;
mod replace;
mod rounds;
mod rows;
mod search;
pub mod secret;
mod short;
mod since_read;
mod source;
#[cfg(test)]
mod tests;
mod version;
mod words;

pub use change::{Blob, Change, Content, Entry, FileStatus, MAX_DIFF_BYTES, Mode, ObjectId, Side};
pub(crate) use changed_lines::invisible_characters;
pub use changelog::{Changelogs, only_adds_lines};
pub use digest::Digest;
pub use excerpt::{count_lines, follow, follow_each, quote};
pub use file::{FileDiff, FileKind, Lines, RowKind};
pub(crate) use folds::moves;
pub use folds::{FileFolds, FoldKind, FoldedFile, Folds, PackageChange, Reason};
pub use lfs::LfsPointer;
pub use marks::{FileSummary, Mark};
pub use overlap::{FileEdit, overlapping_pairs};
pub use patch::PatchFor;
pub use replace::{plain_lines, replace_lines};
pub(crate) use rounds::{TwoSteps, Undone};
pub use rows::{Colours, LineEnding, Piece, Row, RowShape};
pub use search::Match;
pub use short::ShortDiff;
pub use since_read::SinceRead;
pub use source::{Definition, Leaf, Span, Token};
pub use version::Encoding;
