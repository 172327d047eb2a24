//! Which pairs of changes to one target could conflict, so that only those need a merge.

use std::collections::{BTreeMap, BTreeSet};

use super::{Blob, Entry};
use crate::base::RepoPath;

/// What a change does to one file.
#[derive(Clone, Copy, Debug)]
pub struct FileEdit<'a> {
    /// It is no rename.
    pub entry: &'a Entry,
    /// Whether the file is a changelog, and only gains lines.
    pub adds_to_changelog: bool,
}

/// The indexes of each two changes that edit a file in different ways, the lower first. It returns
/// at most `most` pairs.
pub fn overlapping_pairs(changes: &[Vec<FileEdit<'_>>], most: usize) -> BTreeSet<[usize; 2]> {
    // For each file, groups of changes that agree on it.
    type Groups<'a> = Vec<(Option<&'a Option<Blob>>, Vec<usize>)>;
    let mut files: BTreeMap<&RepoPath, Groups<'_>> = BTreeMap::new();
    let mut pairs = BTreeSet::new();
    for (at, change) in changes.iter().enumerate() {
        for edit in change {
            let result = (!edit.adds_to_changelog).then_some(&edit.entry.new);
            let groups = files.entry(&edit.entry.path).or_default();
            let differing = groups.iter().filter(|(its, _)| *its != result);
            for &earlier in differing.flat_map(|(_, changes)| changes) {
                if pairs.len() == most {
                    return pairs;
                }
                pairs.insert([earlier, at]);
            }
            match groups.iter_mut().find(|(its, _)| *its == result) {
                Some((_, changes)) => changes.push(at),
                None => groups.push((result, vec![at])),
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::{Mode, ObjectId};

    /// Each change is one file: its name, a digit for its content, and `+` if it only gains lines.
    fn pairs(changes: &[&str], most: usize) -> Vec<[usize; 2]> {
        let entry = |text: &&str| Entry {
            path: text[..1].into(),
            old_path: None,
            old: None,
            new: ObjectId::parse(&text[1..2].repeat(40)).map(|id| Blob {
                mode: Mode::File,
                id,
            }),
        };
        let entries: Vec<Entry> = changes.iter().map(entry).collect();
        let edit = |(entry, text): (_, &&str)| {
            let adds_to_changelog = text.ends_with('+');
            vec![FileEdit {
                entry,
                adds_to_changelog,
            }]
        };
        let edits: Vec<_> = entries.iter().zip(changes).map(edit).collect();
        overlapping_pairs(&edits, most).into_iter().collect()
    }

    #[test]
    fn only_changes_that_differ_on_a_file_are_paired() {
        assert_eq!(pairs(&["a1", "b2", "a1", "a3"], 9), [[0, 3], [2, 3]]);
        assert_eq!(pairs(&["n1+", "n2+", "n3"], 9), [[0, 2], [1, 2]]);
    }

    #[test]
    fn at_the_limit_the_oldest_changes_are_paired() {
        assert_eq!(
            pairs(&["a1", "a2", "a3", "a4"], 3),
            [[0, 1], [0, 2], [1, 2]]
        );
    }
}
