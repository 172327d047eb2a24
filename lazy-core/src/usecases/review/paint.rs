//! Reading files to draw them: as a patch, or as rows.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::Reviews;
use crate::base::Result;
use crate::diff::{Colours, Content, Entry, FileDiff, FileKind, Mode, PatchFor, Side};
use crate::services::ReadMarks;
use crate::view::{Canvas, Outline, Part};

/// How many earlier versions of a file a new hunk is compared with.
const EARLIER_VERSIONS: usize = 3;

/// A file that is too large to diff is included in a patch up to this size. A larger one is only
/// named.
const MAX_PATCHED_BYTES: u64 = 32 << 20;

/// Whether to parse files for colour and for hunks' headings, which is most of the cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlighting {
    Plain,
    Syntax,
}

/// A version of a file that was read before, with its old and new bytes.
struct Earlier {
    entry: Entry,
    sides: [Option<Vec<u8>>; 2],
}

impl Earlier {
    fn diff(&self) -> FileDiff<'_> {
        let [old, new] = self
            .sides
            .each_ref()
            .map(|side| side.as_deref().map_or(Content::Absent, Content::Bytes));
        FileDiff::new(&self.entry, old, new)
    }
}

#[doc(hidden)]
impl Reviews {
    /// Writes the patch of `files`, in their order, until `out` breaks. Hunks in `except` are left out.
    pub fn patch(
        &self,
        outline: &Outline,
        files: &[usize],
        except: Option<&ReadMarks>,
        user: PatchFor,
        mut out: impl FnMut(Vec<u8>) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let write = |_, diff: &FileDiff<'_>| {
            let mut patch = Vec::new();
            let (entry, is_text) = (diff.entry(), diff.is_plain_text());
            let mode = |side| entry.blob(side).map(|blob| blob.mode);
            let is_in_place = entry.old_path.is_none() && mode(Side::Old) == mode(Side::New);
            match except {
                // Only whitespace changed. Git leaves such a file out too.
                _ if is_text && is_in_place && diff.hunk_count() == 0 => {}
                Some(read) => diff.write_patch(&mut patch, &|key| !read.keys.contains(key)),
                None => diff.write_whole_patch(&mut patch, user),
            }
            match *diff.kind() {
                FileKind::TooLarge { old, new }
                    if user == PatchFor::Git
                        && !patch.is_empty()
                        && old.max(new) <= Some(MAX_PATCHED_BYTES) =>
                {
                    self.patch_of_large_file(diff.entry())
                }
                _ => Ok(patch),
            }
        };
        let entries: Vec<&Entry> = files.iter().map(|&file| outline.entry(file)).collect();
        let mut outcome = Ok(());
        self.each_diff(outline, &entries, write, |patch| match patch {
            Ok(patch) => out(patch),
            Err(error) => {
                outcome = Err(error);
                ControlFlow::Break(())
            }
        })?;
        outcome
    }

    fn patch_of_large_file(&self, entry: &Entry) -> Result<Vec<u8>> {
        let read = |side| {
            let blob = entry.blob(side).filter(|blob| blob.mode != Mode::Submodule);
            blob.map(|blob| self.git.blob(&blob.id)).transpose()
        };
        let sides = [read(Side::Old)?, read(Side::New)?];
        let [old, new] = sides.each_ref().map(Option::as_deref);
        let mut patch = Vec::new();
        FileDiff::binary(entry, old, new).write_whole_patch(&mut patch, PatchFor::Git);
        Ok(patch)
    }

    /// Calls `draw` for each part, on all cores, and passes the results to `out` in order until
    /// `out` breaks. `draw` gets the part's index, and no canvas if the part is prose.
    pub fn paint<T: Send>(
        &self,
        outline: &Outline,
        read: &ReadMarks,
        parts: &[&Part],
        detail: Highlighting,
        draw: impl Fn(usize, Option<&Canvas<'_>>) -> T + Sync,
        out: impl FnMut(T) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let entries: Vec<Cow<'_, Entry>> =
            parts.iter().map(|part| entry_of(outline, part)).collect();
        let entries: Vec<&Entry> = entries.iter().map(AsRef::as_ref).collect();
        let earlier = self.earlier_versions(outline, read, &entries)?;
        let on_canvas = |at: usize, diff: &FileDiff<'_>| {
            if matches!(parts[at], Part::Prose(_)) {
                return draw(at, None);
            }
            let (path, syntax) = (&entries[at].path, &self.syntax);
            let parsed = |side| {
                Some(diff.text(side))
                    .filter(|text| detail == Highlighting::Syntax && !text.is_empty())
            };
            let [old, new] = [Side::Old, Side::New]
                .map(|side| parsed(side).map_or_else(Vec::new, |text| syntax.spans(path, text)));
            let headed =
                parsed(Side::New).filter(|_| entries[at].old.is_some() && diff.hunk_count() > 0);
            let canvas = Canvas {
                diff,
                summary: diff.summary(),
                colours: Colours {
                    old: &old,
                    new: &new,
                },
                definitions: headed.map_or_else(Vec::new, |text| syntax.definitions(path, text)),
                folds: match parts[at] {
                    // A snippet quotes lines for them to be read.
                    Part::File { file, .. } => outline.folded(*file),
                    Part::Snippet(_) | Part::Prose(_) => None,
                },
                read: &read.keys,
                earlier: earlier
                    .iter()
                    .filter(|version| version.entry.path == *path)
                    .map(Earlier::diff)
                    .collect(),
            };
            draw(at, Some(&canvas))
        };
        self.each_diff(outline, &entries, on_canvas, out)
    }

    /// Diffs each entry and calls `work` on it, on all cores. Passes the results to `out` in order
    /// until `out` breaks.
    pub fn each_diff<T: Send>(
        &self,
        outline: &Outline,
        entries: &[&Entry],
        work: impl Fn(usize, &FileDiff<'_>) -> T + Sync,
        out: impl FnMut(T) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let converter = self.changes.converter(outline, entries)?;
        // The next index to output (`None` once `out` has broken), and the results that finished
        // early.
        let queue = Mutex::new((Some(0), BTreeMap::new(), out));
        Ok(self.git.visit(entries, &|at, old, new| {
            let mut stored = FileDiff::new(entries[at], old, new);
            if outline.ignores_whitespace() {
                stored = stored.ignoring_whitespace();
            }
            let result = match &converter {
                Some(converter) => converter.with_diff(at, &stored, |diff| work(at, diff)),
                None => work(at, &stored),
            };
            let (due, early, out) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            early.insert(at, result);
            while let Some((at, result)) = due.and_then(|at| early.remove_entry(&at)) {
                *due = out(result).is_continue().then_some(at + 1);
            }
            if due.is_some() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?)
    }

    fn earlier_versions(
        &self,
        outline: &Outline,
        read: &ReadMarks,
        entries: &[&Entry],
    ) -> Result<Vec<Earlier>> {
        let compares = !read.keys.is_empty() && outline.partial.is_none();
        let Some(person) = read.person.as_ref().filter(|_| compares) else {
            return Ok(Vec::new());
        };
        let paths: Vec<_> = entries.iter().map(|entry| &entry.path).collect();
        let mut versions = self.store.read_versions(&outline.family, person, &paths)?;
        let mut counts = BTreeMap::new();
        versions.retain(|version| {
            let is_current = outline
                .change
                .position(&version.path)
                .is_none_or(|file| outline.entry(file) == version);
            !is_current
                && *counts
                    .entry(version.path.clone())
                    .and_modify(|n| *n += 1)
                    .or_insert(1)
                    <= EARLIER_VERSIONS
        });
        let bytes = |content: Content<'_>| match content {
            Content::Bytes(bytes) => Some(bytes.to_vec()),
            Content::Absent | Content::TooLarge(_) => None,
        };
        let sides = self
            .objects
            .map_files(&versions.iter().collect::<Vec<_>>(), |_, old, new| {
                [bytes(old), bytes(new)]
            })?;
        Ok(versions
            .into_iter()
            .zip(sides)
            .map(|(entry, sides)| Earlier { entry, sides })
            .collect())
    }
}

/// The file that a part draws. A snippet of a version that is not in the change is drawn as an
/// unchanged file, and prose is represented by a file with no sides.
fn entry_of<'a>(outline: &'a Outline, part: &Part) -> Cow<'a, Entry> {
    let (path, blob) = match (part.file(), part) {
        (Some(file), _) => return Cow::Borrowed(outline.entry(file)),
        (None, Part::Snippet(snippet)) => (snippet.path.clone(), Some(snippet.blob.clone())),
        (None, _) => ("".into(), None),
    };
    Cow::Owned(Entry {
        path,
        old_path: None,
        old: blob.clone(),
        new: blob,
    })
}
