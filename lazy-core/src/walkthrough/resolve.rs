//! From an agent's groups to the walkthrough that is stored, with each snippet tied to its blob.

use std::collections::{BTreeMap, BTreeSet};

use super::claims::Claims;
use super::group::items;
use super::refusal::Faults;
use super::spelling::Spelling;
use super::{ChangedFiles, Group, Item, Refusal, ResolvedGroup, ResolvedItem, Walkthrough, ids};
use crate::base::MAX_PATTERN_BYTES;
use crate::base::{RepoPath, quoted, text};
use crate::diff::{Blob, Change, Entry, ObjectId, Side};

/// What [`resolve`] needs to know.
#[derive(Clone, Copy, Debug)]
pub struct ResolveFacts<'a> {
    /// The change, with the worktree's uncommitted and untracked files.
    pub change: &'a Change,
    /// The tree that the change leads to.
    pub tree: &'a ObjectId,
    /// The worktree's absolute path.
    pub root: Option<&'a str>,
    /// The last walkthrough, whose titles keep their ids.
    pub previous: Option<&'a Walkthrough>,
    /// Those of the [`snippet_files`] that exist.
    pub quotable: &'a BTreeMap<(RepoPath, Side), Quotable>,
}

/// One version of a file that a snippet names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quotable {
    pub blob: Blob,
    /// `None` when it is binary or too large.
    pub lines: Option<u32>,
}

/// The files to look up before [`resolve`]: in the change's old tree or its new one, by the path
/// that they have there. There are none when a cap will refuse the groups anyway.
pub fn snippet_files(
    groups: &[Group],
    change: &Change,
    root: Option<&str>,
) -> Vec<(RepoPath, Side)> {
    if Refusal::check_caps(groups).is_err() {
        return Vec::new();
    }
    let files = ChangedFiles::from(change);
    let mut wanted = BTreeSet::new();
    for (.., item) in items(groups) {
        if let Item::Snippet { file, side, .. } = item {
            let spelling = Spelling::new(file, root);
            let entry = spelling.file(&files).map(|file| &change.entries()[file]);
            wanted.extend(sources(&spelling, entry, *side));
        }
    }
    wanted.into_iter().collect()
}

/// Validates `groups` as [`partition`](super::partition) does, and their snippets against the
/// files.
pub fn resolve(groups: &[Group], facts: &ResolveFacts<'_>) -> Result<Walkthrough, Refusal> {
    Refusal::check_caps(groups)?;
    let files = ChangedFiles::from(facts.change);
    let mut faults = Faults::default();
    let previous = facts.previous.map_or(&[][..], |previous| &previous.groups);
    let ids = ids::assign(groups, previous, &mut faults);
    let claims = Claims::assign(groups, &files, facts.root, &mut faults);
    let mut resolved: Vec<ResolvedGroup> = (groups.iter().zip(ids).enumerate())
        .map(|(g, (group, id))| ResolvedGroup {
            id,
            title: ids::title(group),
            summary: unless_blank(&group.summary),
            tier: group.tier,
            files: claims.of_group(g),
            items: Vec::new(),
        })
        .collect();
    for (g, i, item) in items(groups) {
        let item = match item {
            Item::File { file, note } => ResolvedItem::Files {
                written: file.clone(),
                paths: claims.of_item(g, i),
                note: unless_blank(note),
            },
            Item::Snippet {
                file,
                start,
                end,
                side,
                note,
            } => match quote(file, *side, *start, &files, facts) {
                Ok((path, blob, lines)) => ResolvedItem::Snippet {
                    path,
                    side: *side,
                    blob,
                    start: *start,
                    end: lines.min(*end),
                    note: unless_blank(note),
                },
                Err(fault) => {
                    faults.item(g, i, format!("{} {fault}", quoted(file)));
                    continue;
                }
            },
            Item::Prose { body } => ResolvedItem::Prose { body: body.clone() },
        };
        resolved[g].items.push(item);
    }
    faults.verdict()?;
    let entries = facts.change.entries().iter();
    Ok(Walkthrough {
        tree: facts.tree.clone(),
        groups: resolved,
        old_paths: entries
            .filter_map(|e| Some((e.path.clone(), e.old_path.clone()?)))
            .collect(),
    })
}

/// The path, the blob and the line count of the file that a snippet quotes, or what is wrong.
fn quote(
    file: &str,
    side: Side,
    start: u32,
    files: &ChangedFiles,
    facts: &ResolveFacts<'_>,
) -> Result<(RepoPath, Blob, u32), String> {
    let spelling = Spelling::new(file, facts.root);
    let entry = spelling
        .file(files)
        .map(|file| &facts.change.entries()[file]);
    let mut sources = sources(&spelling, entry, side).into_iter();
    let found = sources.find_map(|source| facts.quotable.get_key_value(&source));
    let (path, blob, lines) = match (entry, found) {
        (Some(entry), _) if entry.blob(side).is_none() => {
            return Err(match side {
                Side::New => "was deleted, so it has no new lines. Set `side` to \"old\".".into(),
                Side::Old => "was added, so it has no old lines. Set `side` to \"new\".".into(),
            });
        }
        (None, None) => {
            let hint = spelling.hint(files);
            return Err(format!(
                "is not a file, and a snippet quotes exactly one. {hint}"
            ));
        }
        (
            _,
            Some((
                (path, _),
                Quotable {
                    blob,
                    lines: Some(lines),
                },
            )),
        ) => (path, blob, *lines),
        _ => {
            return Err(
                "has no lines to quote: it is binary, too large or a submodule. \
                        If it changed, claim it with a file item."
                    .into(),
            );
        }
    };
    if start > lines {
        let when = match side {
            Side::Old => "before",
            Side::New => "after",
        };
        let has = text::count(lines as usize, "line");
        return Err(format!(
            "has {has} {when} the change, so a snippet cannot start at line {start}. \
             Check its line numbers and its `side`."
        ));
    }
    Ok((
        entry.map_or(path, |entry| &entry.path).clone(),
        blob.clone(),
        lines,
    ))
}

/// Where a snippet's file may be, the likeliest first. `entry` is that file, if it changed.
fn sources(spelling: &Spelling<'_>, entry: Option<&Entry>, side: Side) -> Vec<(RepoPath, Side)> {
    match entry {
        Some(entry) => {
            let old_path = entry.old_path.as_ref().filter(|_| side == Side::Old);
            vec![(old_path.unwrap_or(&entry.path).clone(), side)]
        }
        None => spelling
            .paths()
            .filter(fits_a_tree)
            .map(|path| (path, side))
            .collect(),
    }
}

/// Git is never asked for a path that leaves the repository, or that no tree can hold.
fn fits_a_tree(path: &RepoPath) -> bool {
    let bytes = path.as_bytes();
    let mut components = bytes.split(|&byte| byte == b'/');
    bytes.len() <= MAX_PATTERN_BYTES
        && !bytes.contains(&0)
        && components.all(|component| !matches!(component, b"" | b"." | b".."))
}

fn unless_blank(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.trim().is_empty())
}
