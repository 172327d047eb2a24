//! What each commit of a range changes, from two git processes however many commits there are.

use lazy_core::internal::adapter::{CommitDiff, Entry, ObjectId, PortResult, Renames};

use crate::adapters::git::{Repository, parse};

impl Repository {
    pub(crate) fn diff_commits(
        &self,
        head: &ObjectId,
        except: &[ObjectId],
    ) -> PortResult<Vec<CommitDiff>> {
        let revisions: String = (except.iter().map(|id| format!("^{id}\n")))
            .chain([format!("{head}\n")])
            .collect();
        let call = self.git("rev-list --stdin --reverse --topo-order");
        let commits = call.input(revisions).run()?;
        let call = self.diff_tree(Renames::Ignore).input(commits);
        let output = call.args(["--stdin", "--root", "-c", "--raw"]).run()?;

        let mut records = parse::records(&output, 0)?;
        let mut diffs: Vec<CommitDiff> = Vec::new();
        while let Some(record) = records.next() {
            match diffs.last_mut().filter(|_| record.starts_with(b":")) {
                Some(diff) => {
                    let found = records.next().and_then(|path| entries(record, path));
                    let found = found.ok_or_else(|| parse::unexpected(record))?;
                    diff.entries.extend(found);
                }
                None => diffs.push(CommitDiff {
                    commit: parse::id(record)?,
                    entries: Vec::new(),
                }),
            }
        }
        Ok(diffs)
    }
}

/// An entry for each parent. A raw record has a colon for each parent, then the modes of the parents
/// and of the commit, then their ids, then the status.
fn entries(record: &[u8], path: &[u8]) -> Option<Vec<Entry>> {
    let record = str::from_utf8(record).ok()?;
    let fields = record.trim_start_matches(':');
    let parents = record.len() - fields.len();
    let words: Vec<&str> = fields.split(' ').collect();
    if words.len() != 2 * (parents + 1) + 1 {
        return None;
    }
    let blob = |side: usize| parse::blob(words[side], words[parents + 1 + side]);
    let entry = |parent| {
        Some(Entry {
            path: parse::path(path)?,
            old_path: None,
            old: blob(parent),
            new: blob(parents),
        })
    };
    (0..parents).map(entry).collect()
}
