//! A walkthrough as it is stored, and how it maps onto later versions of the change.
//!
//! The serialized names here are part of the store's format.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::Tier;
use crate::base::RepoPath;
use crate::diff::{Blob, Change, ObjectId, Side};

/// Groups whose membership was fixed when they were filed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Walkthrough {
    /// The tree that its claims were validated against.
    pub tree: ObjectId,
    pub groups: Vec<ResolvedGroup>,
    /// The old path of each file that was renamed at that time. It identifies the file if it is
    /// renamed again.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub old_paths: BTreeMap<RepoPath, RepoPath>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResolvedGroup {
    pub id: String,
    pub title: String,
    pub summary: Option<String>,
    pub tier: Tier,
    /// Its members, in the order of its items. One that is in no [`ResolvedItem::Files`] is here
    /// because the group was the first to quote it.
    pub files: Vec<RepoPath>,
    pub items: Vec<ResolvedItem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ResolvedItem {
    Files {
        /// The path, directory or glob, as the agent wrote it.
        written: String,
        /// No path is in two items, so an item that only repeats others has none.
        paths: Vec<RepoPath>,
        note: Option<String>,
    },
    Snippet {
        /// For a renamed file, its new path, whichever side is quoted.
        path: RepoPath,
        side: Side,
        blob: Blob,
        /// From 1, inclusive, and within the blob.
        start: u32,
        end: u32,
        note: Option<String>,
    },
    Prose {
        body: String,
    },
}

/// A change divided by a walkthrough, as indexes of its entries. Each entry is in exactly one list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Projection {
    /// A list for each group, even one that has no files left.
    pub groups: Vec<Vec<usize>>,
    pub other: Vec<usize>,
}

impl Walkthrough {
    /// Divides `change`, which may be later than the one that was validated: a file that left it
    /// drops out, one renamed since stays with its group, and a new one goes to `other`.
    pub fn project(&self, change: &Change) -> Projection {
        let positions = self.positions(change);
        let entries = |group: &ResolvedGroup| {
            group
                .files
                .iter()
                .filter_map(|path| positions.get(path).copied())
                .collect()
        };
        let mut named = vec![false; change.len()];
        positions.values().for_each(|&entry| named[entry] = true);
        Projection {
            groups: self.groups.iter().map(entries).collect(),
            other: (0..change.len()).filter(|&entry| !named[entry]).collect(),
        }
    }

    /// The entry of `change` that each member is now. No two members get the same one.
    pub fn positions(&self, change: &Change) -> HashMap<&RepoPath, usize> {
        let members = self.groups.iter().flat_map(|group| &group.files);
        let mut owners: HashMap<usize, &RepoPath> = HashMap::new();
        let mut gone = Vec::new();
        for path in members {
            match change.position(path) {
                Some(entry) => drop(owners.insert(entry, path)),
                None => gone.push(path),
            }
        }
        // Renames are all relative to the merge base, so a file's path there identifies it
        // permanently.
        let by_base_path: HashMap<&RepoPath, usize> = (change.entries().iter().enumerate())
            .take_while(|_| !gone.is_empty())
            .map(|(at, entry)| (entry.old_path.as_ref().unwrap_or(&entry.path), at))
            .collect();
        for path in gone {
            if let Some(&entry) = by_base_path.get(self.old_paths.get(path).unwrap_or(path)) {
                owners.entry(entry).or_insert(path);
            }
        }
        owners
            .into_iter()
            .map(|(entry, path)| (path, entry))
            .collect()
    }
}
