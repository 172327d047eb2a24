//! Merging a changelog to which both sides added lines at the same place.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Mode, edits};
use crate::base::{Pattern, RepoPath};

const NAMES: [&str; 3] = ["CHANGELOG", "CHANGES", "NEWS"];

/// The extensions of documents. `news.py` is code, whatever its name.
const EXTENSIONS: [&str; 8] = ["md", "markdown", "mdx", "rst", "txt", "adoc", "rdoc", "org"];

type Lines<'a> = [&'a [u8]];

/// Which files are changelogs, and how they are merged where git finds a conflict.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changelogs {
    /// The patterns of the maintained groups, as they are written in `lazy.toml`.
    pub maintained: Vec<String>,
    /// Whether the merge reverts a task. Its entries are then removed even if later entries were
    /// added right next to them.
    pub reverting: bool,
}

impl Changelogs {
    /// Tells whether a path with a mode is a changelog.
    pub fn matcher(&self) -> impl Fn(&RepoPath, Mode) -> bool + use<> {
        let patterns = self.maintained.iter().map(|text| Pattern::loose(text));
        let patterns: Vec<Pattern> = patterns.flatten().collect();
        move |path, mode| {
            mode == Mode::File
                && (has_changelog_name(path) || patterns.iter().any(|it| it.matches(path)))
        }
    }

    /// The merge of two versions of a changelog, with the lines that each added. `None` if the file
    /// is binary, or if one side changed or deleted a line where the other has an edit too.
    pub fn merge(&self, base: &[u8], target: &[u8], task: &[u8]) -> Option<Vec<u8>> {
        let versions = [base, target, task];
        if versions.iter().any(|text| text.contains(&0)) {
            return None;
        }
        let newline = newline_of(target);
        let texts = versions.map(|text| terminated(text, newline));
        let [base, target, task] = [0, 1, 2].map(|at| lines(&texts[at]));
        let mut target = replacements(&base, &target).into_iter().peekable();
        let mut task = replacements(&base, &task).into_iter().peekable();

        let (mut merged, mut copied) = (Vec::<&[u8]>::new(), 0);
        loop {
            let next = match (target.peek(), task.peek()) {
                (None, None) => break,
                (Some(one), Some(other)) if self.reverting && one.is_added_above(other) => {
                    target.next()?
                }
                (Some(one), Some(other)) if one.touches(other) => {
                    self.combine(&base, target.next()?, task.next()?)?
                }
                (Some(one), Some(other)) if one.old.start < other.old.start => target.next()?,
                (Some(_), None) => target.next()?,
                (_, Some(_)) => task.next()?,
            };
            // One long edit can touch a second edit of the other side.
            let mut following = [target.peek(), task.peek()].into_iter().flatten();
            if !self.reverting && following.any(|edit| edit.touches(&next)) {
                return None;
            }
            merged.extend(base.get(copied..next.old.start)?);
            merged.extend(next.new);
            copied = next.old.end;
        }
        merged.extend(&base[copied..]);

        let mut merged = merged.concat();
        if !versions[1].ends_with(b"\n")
            && !versions[2].ends_with(b"\n")
            && merged.ends_with(newline)
        {
            merged.truncate(merged.len() - newline.len());
        }
        Some(merged)
    }

    /// One edit that does what two touching edits do.
    fn combine<'a>(
        &self,
        base: &Lines<'a>,
        target: Replacement<'a>,
        task: Replacement<'a>,
    ) -> Option<Replacement<'a>> {
        if target == task {
            return Some(target);
        }
        if !target.old.is_empty() {
            return None;
        }
        let new = if task.old.is_empty() {
            keep_both(&target.new, &task.new)
        } else if !self.reverting || !task.new.is_empty() {
            return None;
        } else if target.old.start == task.old.end {
            [
                headings_above(&base[task.old.clone()], &target.new),
                &target.new,
            ]
            .concat()
        } else {
            return None;
        };
        Some(Replacement { old: task.old, new })
    }
}

/// Whether `new` is `old` with added lines. Two such versions of a changelog always merge.
pub fn only_adds_lines(old: &[u8], new: &[u8]) -> bool {
    if old.contains(&0) || new.contains(&0) {
        return false;
    }
    let [old, new] = [old, new].map(|text| terminated(text, newline_of(new)));
    let edits = edits::between(&lines(&old), &lines(&new));
    edits.iter().all(|edit| edit.old.is_empty())
}

/// `CHANGELOG`, `changes.md` and `NEWS-2.x.txt` do. `news_feed.md` and `changes.rs` do not.
fn has_changelog_name(path: &RepoPath) -> bool {
    let name = String::from_utf8_lossy(path.file_name());
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "txt"));
    let first_word = stem.split(['-', '_', '.']).next().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
        && (NAMES.iter()).any(|it| stem.eq_ignore_ascii_case(it) || first_word == *it)
}

/// The lines `old` of the base are replaced by `new`.
#[derive(PartialEq, Eq)]
struct Replacement<'a> {
    old: Range<usize>,
    new: Vec<&'a [u8]>,
}

impl Replacement<'_> {
    /// As in git, two edits conflict unless an unchanged line is between them.
    fn touches(&self, other: &Self) -> bool {
        self.old.start <= other.old.end && other.old.start <= self.old.end
    }

    /// Whether it only adds lines, right above those that `other` deletes.
    fn is_added_above(&self, other: &Self) -> bool {
        self.old.is_empty() && other.new.is_empty() && self.old.start == other.old.start
    }
}

fn replacements<'a>(base: &Lines<'_>, side: &Lines<'a>) -> Vec<Replacement<'a>> {
    let replacement = |edit: edits::Edit| Replacement {
        old: edit.old,
        new: side[edit.new].to_vec(),
    };
    (edits::between(base, side).into_iter().map(replacement)).collect()
}

/// The lines that both sides added at one place. The target's come first, unless that would put the
/// task's under a heading that the target added, such as that of a release.
fn keep_both<'a>(target: &Lines<'a>, task: &Lines<'a>) -> Vec<&'a [u8]> {
    let (shared, target) = target.split_at(shared_start(target, task));
    let task = &task[shared.len()..];
    if contains(target, task) {
        return [shared, target].concat();
    }
    if contains(task, target) {
        return [shared, task].concat();
    }
    let (target_entries, target_sections) = target.split_at(first_section(target));
    let (task_entries, task_sections) = task.split_at(first_section(task));
    let mut sections = [target_sections, task_sections];
    sections.sort_by_key(|lines| {
        let levels = (0..lines.len()).filter_map(|at| heading_level(&lines[at..]));
        std::cmp::Reverse(levels.min())
    });
    [
        shared,
        target_entries,
        task_entries,
        sections[0],
        sections[1],
    ]
    .concat()
}

/// How many equal first lines are written once, such as a heading that both sides added. Two entries
/// that only begin alike both stay whole.
fn shared_start(one: &Lines<'_>, other: &Lines<'_>) -> usize {
    let equal = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let starts_entry = |lines: &Lines<'_>, at: usize| {
        lines.get(at).is_none_or(|line| {
            matches!(line.trim_ascii_start(), [b'-' | b'*' | b'+', b' ', ..])
                || heading_level(&lines[at..]).is_some()
                || (is_blank(lines[at - 1]) && !line[0].is_ascii_whitespace())
        })
    };
    let mut cuts = (1..=equal).rev();
    cuts.find(|&at| starts_entry(one, at) && starts_entry(other, at))
        .unwrap_or(0)
}

/// Whether `part` is a run of lines of `whole`, as after a cherry-pick.
fn contains(whole: &Lines<'_>, part: &Lines<'_>) -> bool {
    let [whole, part] = [whole, part].map(|lines| [b"\n".to_vec(), lines.concat()].concat());
    memchr::memmem::find(&whole, &part).is_some()
}

/// Where the first heading starts, with the blank lines above it.
fn first_section(lines: &Lines<'_>) -> usize {
    match (0..lines.len()).find(|&at| heading_level(&lines[at..]).is_some()) {
        Some(at) => {
            at - lines[..at]
                .iter()
                .rev()
                .take_while(|it| is_blank(it))
                .count()
        }
        None => lines.len(),
    }
}

/// The last heading of the `removed` lines, if the entries that were `added` after them need it.
fn headings_above<'l, 'a>(removed: &'l Lines<'a>, added: &Lines<'_>) -> &'l Lines<'a> {
    let heading = (0..removed.len()).rfind(|&at| heading_level(&removed[at..]).is_some());
    let Some(start) = heading.filter(|_| first_section(added) > 0) else {
        return &[];
    };
    let end = start
        + if removed[start].starts_with(b"#") {
            1
        } else {
            2
        };
    let before = removed[..start].iter().rev().take_while(|it| is_blank(it));
    let after = removed[end..].iter().take_while(|it| is_blank(it));
    &removed[start - before.count()..end + after.count()]
}

/// The level of the heading that `lines` start with: `## Title`, or a title above a row of `=` or `-`.
fn heading_level(lines: &Lines<'_>) -> Option<usize> {
    let title = lines.first().filter(|line| !is_blank(line))?;
    if title.starts_with(b"#") {
        let level = title.iter().take_while(|&&byte| byte == b'#').count();
        return title[level..].starts_with(b" ").then_some(level);
    }
    let underline = lines.get(1)?.trim_ascii_end();
    let level = b"=-~^"
        .iter()
        .position(|it| Some(it) == underline.first())?;
    (underline.len() >= 3 && underline.iter().all(|&byte| byte == underline[0]))
        .then_some(level + 1)
}

fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

fn newline_of(text: &[u8]) -> &'static [u8] {
    match memchr::memchr(b'\n', text) {
        Some(at) if text[..at].ends_with(b"\r") => b"\r\n",
        _ => b"\n",
    }
}

/// `text` with a final newline, so that adding a line after the last does not change the last.
fn terminated<'a>(text: &'a [u8], newline: &[u8]) -> Cow<'a, [u8]> {
    match text.last() {
        None | Some(b'\n') => text.into(),
        Some(_) => [text, newline].concat().into(),
    }
}
