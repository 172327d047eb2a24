//! A file's diff in the format that `git apply` reads.

mod binary;

use std::ops::Range;

use super::file::{Hunk, changes_type};
use super::marks::first_name;
use super::version::Version;
use super::{Blob, Digest, FileDiff, FileKind, FileStatus, Lines, RowKind};
use crate::base::RepoPath;

/// One side of a section; `None` stands for `/dev/null`.
type Half<'a> = Option<(&'a Blob, &'a Version<'a>)>;

/// Who a patch is for, which decides how it represents content that is not plain text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchFor {
    /// For `git apply`: binary and UTF-16 files are in git's binary form.
    Git,
    /// UTF-16 is decoded, and a binary file is only named.
    Reader,
}

impl FileDiff<'_> {
    /// Appends the patch of every change to the file.
    pub fn write_whole_patch(&self, out: &mut Vec<u8>, user: PatchFor) {
        if let Some((driver, stored)) = self.converted {
            stored.write_whole_patch(out, user);
            return self.write_converted(out, driver);
        }
        let (old, new) = self.halves();
        if changes_type(self.entry) {
            self.write_replacement(out, old, None, user);
            self.write_replacement(out, None, new, user);
        } else if self.is_plain_text() || (user == PatchFor::Reader && !self.hunks.is_empty()) {
            self.write_header(out, old, new);
            write_index(out, old, new);
            self.write_hunks(out, self.hunks.iter());
        } else {
            self.write_replacement(out, old, new, user);
        }
    }

    /// Appends a patch of the marks that `include` selects, which applies to the old file. A change
    /// that a patch cannot split, such as a new file or UTF-16, is written whole if any of it is
    /// selected.
    pub fn write_patch(&self, out: &mut Vec<u8>, include: &dyn Fn(&Digest) -> bool) {
        let hunks = self.hunks.iter().zip(self.hunk_keys());
        let hunks: Vec<_> = hunks
            .filter_map(|(hunk, key)| include(key).then_some(hunk))
            .collect();
        if hunks.is_empty() && !self.file_key().is_some_and(|key| include(&key)) {
            return;
        }
        let edited = matches!(
            self.entry.status(),
            FileStatus::Modified | FileStatus::Renamed
        );
        let splits = edited && self.is_plain_text() && !changes_type(self.entry);
        if splits && hunks.len() < self.hunks.len() {
            // There is no index line, as the result is not the new blob.
            let (old, new) = self.halves();
            self.write_header(out, old, new);
            self.write_hunks(out, hunks.into_iter());
        } else {
            self.write_whole_patch(out, PatchFor::Git);
        }
    }

    pub(crate) fn is_plain_text(&self) -> bool {
        matches!(
            self.kind,
            FileKind::Text {
                old: None,
                new: None
            }
        )
    }

    fn halves(&self) -> (Half<'_>, Half<'_>) {
        (
            self.entry.old.as_ref().map(|blob| (blob, &self.old)),
            self.entry.new.as_ref().map(|blob| (blob, &self.new)),
        )
    }

    fn labels(&self, old: Half<'_>, new: Half<'_>) -> [String; 2] {
        let old = old.map(|_| quoted("a/", first_name(self.entry)));
        let new = new.map(|_| quoted("b/", &self.entry.path));
        [old, new].map(|label| label.unwrap_or_else(|| "/dev/null".into()))
    }

    fn write_header(&self, out: &mut Vec<u8>, old: Half<'_>, new: Half<'_>) {
        let from = if old.is_some() {
            first_name(self.entry)
        } else {
            &self.entry.path
        };
        let to = if new.is_some() {
            &self.entry.path
        } else {
            from
        };
        write(
            out,
            &[
                "diff --git ",
                &quoted("a/", from),
                " ",
                &quoted("b/", to),
                "\n",
            ],
        );
        match [old, new].map(|half| half.map(|(blob, _)| blob.mode.octal())) {
            [None, Some(mode)] => write(out, &["new file mode ", mode, "\n"]),
            [Some(mode), None] => write(out, &["deleted file mode ", mode, "\n"]),
            [Some(old), Some(new)] if old != new => {
                write(out, &["old mode ", old, "\nnew mode ", new, "\n"]);
            }
            _ => {}
        }
        if from != to {
            if same_blob(old, new) {
                write(out, &["similarity index 100%\n"]);
            }
            write(out, &["rename from ", &quoted("", from), "\n"]);
            write(out, &["rename to ", &quoted("", to), "\n"]);
        }
    }

    fn write_labels(&self, out: &mut Vec<u8>, old: Half<'_>, new: Half<'_>) {
        for (sign, label) in ["--- ", "+++ "].into_iter().zip(self.labels(old, new)) {
            // The tab tells `patch` where a name with a space ends.
            write(
                out,
                &[
                    sign,
                    &label,
                    if label.contains(' ') { "\t\n" } else { "\n" },
                ],
            );
        }
    }

    fn write_hunks<'h>(&self, out: &mut Vec<u8>, hunks: impl Iterator<Item = &'h Hunk>) {
        let (mut old_lines, mut new_lines) = (0, 0);
        for (n, hunk) in hunks.enumerate() {
            if n == 0 {
                let (old, new) = self.halves();
                self.write_labels(out, old, new);
            }
            let start = hunk.old.start - old_lines + new_lines;
            let new = start..start + hunk.new.len();
            write_range(out, &hunk.old, &new, self.heading_bytes(hunk));
            for place in self.places(hunk) {
                write_line(out, place.kind, self.line(place));
            }
            old_lines += hunk.old.len();
            new_lines += hunk.new.len();
        }
    }

    /// `git apply` ignores these lines, since none of them starts a file or a hunk.
    fn write_converted(&self, out: &mut Vec<u8>, driver: &str) {
        let (path, driver) = (
            quoted("", &self.entry.path),
            crate::base::text::visible_line(driver),
        );
        write(
            out,
            &["# ", &path, ", converted by textconv `", &driver, "`:\n"],
        );
        for hunk in &self.hunks {
            write(out, &["# "]);
            write_range(out, &hunk.old, &hunk.new, None);
            for place in self.places(hunk) {
                write_line(out, place.kind, self.line(place));
            }
        }
    }

    /// A section in which all of `old` is replaced by all of `new`.
    fn write_replacement(&self, out: &mut Vec<u8>, old: Half<'_>, new: Half<'_>, user: PatchFor) {
        self.write_header(out, old, new);
        write_index(out, old, new);
        if same_blob(old, new) {
            return;
        }
        let mut versions = old.iter().chain(&new).map(|(_, version)| version);
        if versions.any(|version| version.opaque || version.encoding.is_some()) {
            let stored = [old, new].map(|half| half.map_or(Some(&[][..]), |half| half.1.stored));
            if let (PatchFor::Git, [Some(old), Some(new)]) = (user, stored) {
                return binary::write(out, old, new);
            }
            let [old, new] = self.labels(old, new);
            return write(out, &["Binary files ", &old, " and ", &new, " differ\n"]);
        }
        let [removed, added] = [old, new].map(|half| half.map_or_else(Vec::new, |h| h.1.lines()));
        if removed.len() + added.len() > 0 {
            self.write_labels(out, old, new);
            write_range(out, &(0..removed.len()), &(0..added.len()), None);
            for (kind, lines) in [(RowKind::Removed, removed), (RowKind::Added, added)] {
                lines.iter().for_each(|line| write_line(out, kind, line));
            }
        }
    }
}

/// Read marks hash this form of a line, so it must never change.
pub(super) fn write_line(out: &mut Vec<u8>, kind: RowKind, line: &[u8]) {
    out.push(kind.sign() as u8);
    out.extend_from_slice(line);
    if !line.ends_with(b"\n") {
        out.extend_from_slice(b"\n\\ No newline at end of file\n");
    }
}

fn write(out: &mut Vec<u8>, parts: &[&str]) {
    for part in parts {
        out.extend_from_slice(part.as_bytes());
    }
}

fn same_blob(old: Half<'_>, new: Half<'_>) -> bool {
    old.map(|(blob, _)| &blob.id) == new.map(|(blob, _)| &blob.id)
}

fn write_index(out: &mut Vec<u8>, old: Half<'_>, new: Half<'_>) {
    if same_blob(old, new) {
        return;
    }
    let zeros = "0".repeat(old.or(new).map_or(0, |(blob, _)| blob.id.as_str().len()));
    let [from, to] = [old, new].map(|half| half.map_or(zeros.as_str(), |h| h.0.id.as_str()));
    write(out, &["index ", from, "..", to]);
    match old.zip(new) {
        Some(((old, _), (new, _))) if old.mode == new.mode => {
            write(out, &[" ", old.mode.octal(), "\n"]);
        }
        _ => out.push(b'\n'),
    }
}

fn write_range(out: &mut Vec<u8>, old: &Range<usize>, new: &Range<usize>, heading: Option<&[u8]>) {
    let [old, new] = [old, new].map(|indexes| match Lines::of(indexes) {
        Lines { start, count: 1 } => start.to_string(),
        Lines { start, count } => format!("{start},{count}"),
    });
    write(out, &["@@ -", &old, " +", &new, " @@"]);
    if let Some(heading) = heading {
        out.push(b' ');
        out.extend_from_slice(heading);
    }
    out.push(b'\n');
}

/// `prefix` and `path` as git writes them by default: a C string, unless they are plain ASCII.
fn quoted(prefix: &str, path: &RepoPath) -> String {
    let mut name = String::from(prefix);
    for &byte in path.as_bytes() {
        match byte {
            b'"' | b'\\' => name.extend(['\\', char::from(byte)]),
            7..=13 => name.extend(['\\', char::from(b"abtnvfr"[usize::from(byte - 7)])]),
            b' '..=b'~' => name.push(char::from(byte)),
            _ => name.push_str(&format!("\\{byte:03o}")),
        }
    }
    if name.contains('\\') {
        format!("\"{name}\"")
    } else {
        name
    }
}
