//! Parsing git's output. Unexpected output is an error, never a shorter list.

use std::collections::BTreeSet;

use lazy_core::internal::adapter::{Blob, Entry, Mode, ObjectId, PortError, PortResult, text};
use lazy_core::{BranchName, RepoPath};

use super::error::GIT_FAILED;

/// One version of a path in an index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexEntry {
    pub path: RepoPath,
    pub blob: Blob,
    /// 0, or 1 to 3 for the sides of a conflict.
    pub stage: u8,
    pub assume_unchanged: bool,
    pub skip_worktree: bool,
}

/// One line of `git status`.
#[derive(Debug)]
pub struct StatusEntry {
    pub path: RepoPath,
    /// How the index differs from `HEAD`, or `?` for an untracked path.
    pub staged: u8,
}

/// What a checkout has checked out.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub branch: Option<BranchName>,
    pub commit: Option<ObjectId>,
}

pub fn unexpected(output: &[u8]) -> PortError {
    let start = String::from_utf8_lossy(&output[..output.len().min(200)]);
    let start = text::visible_line(&start);
    let message = format!("lazy cannot parse git's output: `{start}`.");
    PortError::new(GIT_FAILED, message)
}

/// The records of `output`, each of which must end with `end`.
pub fn records(output: &[u8], end: u8) -> PortResult<impl Iterator<Item = &[u8]>> {
    if output.last().is_some_and(|last| *last != end) {
        return Err(unexpected(output));
    }
    let records = output.split_inclusive(move |byte| *byte == end);
    Ok(records.map(|record| &record[..record.len() - 1]))
}

/// Reads each record of `-z` output with `read`.
fn each<T>(output: &[u8], read: impl Fn(&[u8]) -> Option<T>) -> PortResult<Vec<T>> {
    let read = |record| read(record).ok_or_else(|| unexpected(record));
    records(output, 0)?.map(read).collect()
}

/// Exactly `N` words.
pub fn words<const N: usize>(record: &[u8]) -> Option<[&str; N]> {
    let mut words = str::from_utf8(record).ok()?.split(' ');
    let first = std::array::from_fn(|_| words.next().unwrap_or_default());
    (words.next().is_none() && !first.contains(&"")).then_some(first)
}

/// The words before a tab, and the path after it.
pub fn words_and_path<const N: usize>(record: &[u8]) -> Option<([&str; N], RepoPath)> {
    let tab = record.iter().position(|byte| *byte == b'\t')?;
    Some((words(&record[..tab])?, path(&record[tab + 1..])?))
}

/// A path, without the `/` that marks a directory.
pub fn path(bytes: &[u8]) -> Option<RepoPath> {
    let bytes = bytes.strip_suffix(b"/").unwrap_or(bytes);
    (!bytes.is_empty()).then(|| RepoPath::from_bytes(bytes))
}

pub fn blob(mode: &str, id: &str) -> Option<Blob> {
    let modes = [Mode::File, Mode::Executable, Mode::Link, Mode::Submodule];
    let mode = modes.into_iter().find(|known| known.octal() == mode)?;
    ObjectId::parse(id).map(|id| Blob { mode, id })
}

pub fn id(output: &[u8]) -> PortResult<ObjectId> {
    let hex = str::from_utf8(output.trim_ascii_end()).ok();
    (hex.and_then(ObjectId::parse)).ok_or_else(|| unexpected(output))
}

/// One id on each line.
pub fn ids(output: &[u8]) -> PortResult<Vec<ObjectId>> {
    records(output, b'\n')?.map(id).collect()
}

/// One line of text.
pub fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output.strip_suffix(b"\n").unwrap_or(output)).into()
}

/// The branch that a full ref names, if it is one that lazy can name.
pub fn branch(full: &[u8]) -> Option<BranchName> {
    let full = str::from_utf8(full).ok()?;
    full.starts_with("refs/heads/").then(|| full.parse().ok())?
}

pub fn paths(output: &[u8]) -> PortResult<Vec<RepoPath>> {
    each(output, path)
}

/// `git --version`, as major and minor.
pub fn version(output: &[u8]) -> Option<(u32, u32)> {
    let text = str::from_utf8(output).ok()?.strip_prefix("git version ")?;
    let mut numbers = text.trim().split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

/// `ls-tree -r -z`.
pub fn tree(output: &[u8]) -> PortResult<Vec<(RepoPath, Blob)>> {
    each(output, |record| {
        let ([mode, _, id], path) = words_and_path(record)?;
        Some((path, blob(mode, id)?))
    })
}

/// `ls-files -z --stage -v`.
pub fn index(output: &[u8]) -> PortResult<Vec<IndexEntry>> {
    each(output, |record| match record {
        [tag, b' ', rest @ ..] if tag.is_ascii_alphabetic() => Some(IndexEntry {
            assume_unchanged: tag.is_ascii_lowercase(),
            skip_worktree: tag.eq_ignore_ascii_case(&b'S'),
            ..stage(rest)?
        }),
        _ => None,
    })
}

/// `ls-files -z --resolve-undo`.
pub fn stages(output: &[u8]) -> PortResult<Vec<IndexEntry>> {
    each(output, stage)
}

fn stage(record: &[u8]) -> Option<IndexEntry> {
    let ([mode, id, stage], path) = words_and_path(record)?;
    Some(IndexEntry {
        path,
        blob: blob(mode, id)?,
        stage: stage.parse().ok().filter(|stage| *stage <= 3)?,
        assume_unchanged: false,
        skip_worktree: false,
    })
}

/// What `merge-tree` says of one merge.
#[derive(Debug)]
pub struct MergeOutput {
    pub tree: ObjectId,
    /// The versions of each file in conflict, sorted by path.
    pub sides: Vec<IndexEntry>,
    /// The paths in conflicts that are not about lines, such as a rename.
    pub other_conflicts: BTreeSet<RepoPath>,
}

impl MergeOutput {
    pub fn conflicts(&self) -> Vec<RepoPath> {
        let mut paths: BTreeSet<_> = self.sides.iter().map(|side| &side.path).collect();
        // A conflict over a renamed directory may have no sides, and show only in the messages.
        if paths.is_empty() {
            paths.extend(&self.other_conflicts);
        }
        paths.into_iter().cloned().collect()
    }

    /// Marks the conflict in the lines of `path` as resolved.
    pub fn resolve(&mut self, path: &RepoPath) {
        self.sides.retain(|side| side.path != *path);
    }
}

/// `merge-tree --write-tree -z`.
pub fn merge(output: &[u8]) -> PortResult<MergeOutput> {
    one_merge(&mut output.split(|byte| *byte == 0), true).ok_or_else(|| unexpected(output))
}

/// `merge-tree --write-tree -z --stdin`, which was asked for `count` merges.
pub fn merges(output: &[u8], count: usize) -> PortResult<Vec<MergeOutput>> {
    let mut records = output.split(|byte| *byte == 0);
    let next = |_| match records.next()? {
        b"0" => one_merge(&mut records, true),
        b"1" => one_merge(&mut records, false),
        _ => None,
    };
    ((0..count).map(next).collect::<Option<_>>()).ok_or_else(|| unexpected(output))
}

fn one_merge<'a>(
    records: &mut impl Iterator<Item = &'a [u8]>,
    has_messages: bool,
) -> Option<MergeOutput> {
    let tree = id(records.next()?).ok()?;
    let sides = records.by_ref().take_while(|record| !record.is_empty());
    let sides: Vec<_> = sides.map(stage).collect::<Option<_>>()?;
    let mut other_conflicts = BTreeSet::new();
    // The messages end with an empty record, or with git's advice on submodules.
    let count = |record: &[u8]| str::from_utf8(record).ok()?.parse().ok();
    while has_messages && let Some(count) = records.next().and_then(count) {
        let paths: Vec<_> = records.by_ref().take(count).filter_map(path).collect();
        let (kind, _message) = (records.next()?, records.next()?);
        if kind.starts_with(b"CONFLICT") && kind != b"CONFLICT (contents)" {
            other_conflicts.extend(paths);
        }
    }
    Some(MergeOutput {
        tree,
        sides,
        other_conflicts,
    })
}

/// `status --porcelain -z --no-renames`.
pub fn status(output: &[u8]) -> PortResult<Vec<StatusEntry>> {
    let known = |letter: &u8| b" ?ADMTU".contains(letter);
    each(output, |record| match record {
        [staged, unstaged, b' ', rest @ ..] if known(staged) && known(unstaged) => {
            let staged = *staged;
            path(rest).map(|path| StatusEntry { path, staged })
        }
        _ => None,
    })
}

/// `diff-tree -r -z --raw`, of two trees.
pub fn diff(output: &[u8]) -> PortResult<Vec<Entry>> {
    let mut records = records(output, 0)?;
    let mut entries = Vec::new();
    while let Some(record) = records.next() {
        entries.push(diff_entry(record, &mut records).ok_or_else(|| unexpected(record))?);
    }
    Ok(entries)
}

/// `diff-tree -r -z --raw --stdin --always`: the changed paths under each commit's id.
pub fn diffs(output: &[u8]) -> PortResult<Vec<Vec<RepoPath>>> {
    let mut records = records(output, 0)?;
    let mut diffs: Vec<Vec<RepoPath>> = Vec::new();
    while let Some(record) = records.next() {
        if let (Some(b':'), Some(paths)) = (record.first(), diffs.last_mut()) {
            let entry = diff_entry(record, &mut records).ok_or_else(|| unexpected(record))?;
            paths.push(entry.path);
        } else {
            id(record)?;
            diffs.push(Vec::new());
        }
    }
    Ok(diffs)
}

/// `diff-tree -r -z --raw --stdin`, of `count` pairs of trees. Each diff follows a line with the
/// two ids.
pub fn tree_diffs(output: &[u8], count: usize) -> PortResult<Vec<Vec<Entry>>> {
    let mut records = output.split(|byte| *byte == 0);
    let mut diffs: Vec<Vec<Entry>> = Vec::new();
    while let Some(record) = records.next() {
        let mut lines = record.rsplit(|byte| *byte == b'\n');
        let raw = lines.next().unwrap_or_default();
        diffs.extend(lines.map(|_| Vec::new()));
        if let Some(diff) = diffs.last_mut().filter(|_| !raw.is_empty()) {
            diff.push(diff_entry(raw, &mut records).ok_or_else(|| unexpected(raw))?);
        }
    }
    (diffs.len() == count)
        .then_some(diffs)
        .ok_or_else(|| unexpected(output))
}

fn diff_entry<'a>(record: &[u8], rest: &mut impl Iterator<Item = &'a [u8]>) -> Option<Entry> {
    let [old_mode, new_mode, old_id, new_id, status] = words(record.strip_prefix(b":")?)?;
    let (old, new) = (blob(old_mode, old_id), blob(new_mode, new_id));
    let old_path = match (status.as_bytes(), &old, &new) {
        (b"A", None, Some(_)) | (b"D", Some(_), None) | (b"M" | b"T", Some(_), Some(_)) => None,
        ([b'R', ..], Some(_), Some(_)) => Some(path(rest.next()?)?),
        _ => return None,
    };
    Some(Entry {
        path: path(rest.next()?)?,
        old_path,
        old,
        new,
    })
}

/// `worktree list --porcelain -z`: each checkout's path and head.
pub fn worktrees(output: &[u8]) -> PortResult<Vec<(String, Head)>> {
    let mut listed = Vec::new();
    for record in records(output, 0)? {
        if let Some(path) = record.strip_prefix(b"worktree ") {
            listed.push((String::from_utf8_lossy(path).into(), Head::default()));
            continue;
        }
        let (_, last) = listed.last_mut().ok_or_else(|| unexpected(record))?;
        if let Some(hex) = record.strip_prefix(b"HEAD ") {
            let born = hex.iter().any(|digit| *digit != b'0');
            last.commit = born.then(|| id(hex)).transpose()?;
        } else if let Some(full) = record.strip_prefix(b"branch ") {
            last.branch = branch(full);
        }
    }
    Ok(listed)
}

/// The size in the line with which `cat-file --batch-command` answers for a blob.
pub fn blob_size(line: &[u8], id: &ObjectId) -> PortResult<u64> {
    match words(line) {
        Some([said, "blob", size]) if said == id.as_str() => size.parse().ok(),
        _ if line.ends_with(b" missing") => {
            let message =
                format!("The object {id} is missing from the repository. Try `git fsck`.");
            return Err(PortError::new(GIT_FAILED, message));
        }
        _ => None,
    }
    .ok_or_else(|| unexpected(line))
}
