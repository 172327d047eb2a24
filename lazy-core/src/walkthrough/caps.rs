//! The three caps that keep a walkthrough readable.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::group::items;
use super::{Group, Item};

/// A kind of item whose number in a walkthrough is limited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cap {
    /// Groups.
    Groups,
    /// File items. A directory or a glob is one, however many files it claims.
    FileItems,
    /// Snippet and prose items together.
    SnippetsAndProse,
}

impl Cap {
    /// The most that a walkthrough may hold.
    pub fn limit(self) -> usize {
        match self {
            Self::Groups => 32,
            Self::FileItems => 512,
            Self::SnippetsAndProse => 64,
        }
    }

    pub(super) fn fix(self) -> &'static str {
        match self {
            Self::Groups => "Merge related groups.",
            Self::FileItems => {
                "Claim many files with one item: a directory (`src/review/`) or a glob (`tests/*.rs`)."
            }
            Self::SnippetsAndProse => {
                "Keep those that matter most, and claim the other files whole."
            }
        }
    }
}

/// A walkthrough held more than a [`Cap`] allows.
///
/// This type displays as a phrase: "600 file items, over the cap of 512".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CapExceeded {
    cap: Cap,
    limit: usize,
    sent: usize,
}

impl CapExceeded {
    /// Which cap.
    pub fn cap(&self) -> Cap {
        self.cap
    }

    /// The cap's limit when the walkthrough was refused.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// How many the walkthrough held.
    pub fn sent(&self) -> usize {
        self.sent
    }
}

impl fmt::Display for CapExceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let things = match self.cap {
            Cap::Groups => "groups",
            Cap::FileItems => "file items",
            Cap::SnippetsAndProse => "snippet and prose items",
        };
        write!(f, "{} {things}, over the cap of {}", self.sent, self.limit)
    }
}

/// Every cap that `groups` exceed.
pub(super) fn exceeded(groups: &[Group]) -> Vec<CapExceeded> {
    let is_file = |(.., item): &(_, _, &Item)| matches!(item, Item::File { .. });
    let files = items(groups).filter(is_file).count();
    let counts = [
        (Cap::Groups, groups.len()),
        (Cap::FileItems, files),
        (Cap::SnippetsAndProse, items(groups).count() - files),
    ];
    let counts = counts.map(|(cap, sent)| CapExceeded {
        cap,
        limit: cap.limit(),
        sent,
    });
    counts
        .into_iter()
        .filter(|count| count.sent > count.limit)
        .collect()
}
