//! Which version of a task's work a report or a screenshot describes.

use serde::{Deserialize, Serialize};

use crate::diff::ObjectId;

/// A task's work at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkVersion {
    pub head: ObjectId,
    /// The files of `head`, with what was uncommitted.
    pub tree: ObjectId,
}

impl WorkVersion {
    /// Whether `commit` came later, and has a different tree. Committing the uncommitted work, or
    /// rewording a commit, does not make a report outdated.
    pub fn is_older_than(&self, commit: &Self) -> bool {
        self.head != commit.head && self.tree != commit.tree
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_commit_with_other_files_outdates() {
        let id = |digit: &str| ObjectId::parse(&digit.repeat(40)).unwrap();
        let version = |head, tree| WorkVersion {
            head: id(head),
            tree: id(tree),
        };
        let commits = [("1", "a"), ("1", "b"), ("2", "a"), ("2", "b")];
        let older =
            commits.map(|(head, tree)| version("1", "a").is_older_than(&version(head, tree)));
        assert_eq!(older, [false, false, false, true]);
    }
}
