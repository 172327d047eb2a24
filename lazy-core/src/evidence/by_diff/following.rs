//! Making the target's tests follow the code that a task renames, moves or removes.
//!
//! Such tests fail on the task's code whatever it does. Only those edits of the task are made in them
//! that the code's own change explains, so a run of the result still shows any other.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use super::removed_names::{definition, module_name};
use crate::check::NameChange;
use crate::diff::{Content, Entry, FileDiff, Side};
use crate::evidence::FileVersion;
use crate::evidence::source::{Language, Source};
use crate::evidence::test_code::{Orphans, import_lines};

/// What the change of one file of code does to its names.
#[derive(Default)]
pub struct FileNames {
    /// The definitions that only the old version has, and those that only the new one has.
    own: [BTreeSet<String>; 2],
    renamed: BTreeMap<String, String>,
    /// The module's name, if the file is deleted or renamed.
    module: Option<String>,
}

/// What a whole change does to the names that tests may use.
#[derive(Default)]
pub struct Following {
    renamed: BTreeMap<String, String>,
    removed: BTreeSet<String>,
    /// Every definition and module that is no longer where it was.
    left: BTreeSet<String>,
    arrived: BTreeSet<String>,
}

/// `text` as words, and the stretches between them.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let in_word = |it: char| it.is_alphanumeric() || it == '_';
    let mut rest = text;
    std::iter::from_fn(move || {
        let is_word = in_word(rest.chars().next()?);
        let piece;
        (piece, rest) = rest.split_at(rest.find(|it| in_word(it) != is_word).unwrap_or(rest.len()));
        Some(piece)
    })
}

fn lines_of(text: &[u8]) -> Vec<&str> {
    Vec::from_iter(
        str::from_utf8(text)
            .unwrap_or_default()
            .split_inclusive('\n'),
    )
}

fn within<'a, 'b>(lines: &'b [&'a str], edit: &Range<usize>) -> &'b [&'a str] {
    lines.get(edit.clone()).unwrap_or_default()
}

impl FileNames {
    pub fn of(diff: &FileDiff<'_>) -> Self {
        let (entry, sides) = (diff.entry(), [Side::Old, Side::New]);
        let Some(language) = entry.names().find_map(Language::of) else {
            return Self::default();
        };
        let lines = sides.map(|side| lines_of(diff.text(side)));
        let [had, has] = lines.each_ref().map(|lines| {
            let names = lines
                .iter()
                .filter_map(|it| definition(language, it.trim_end()));
            BTreeSet::from_iter(names.map(|(name, _)| name.to_owned()))
        });
        let gone = (entry.old_path.as_ref()).or(entry.new.is_none().then_some(&entry.path));
        let mut names = Self {
            own: [&had - &has, &has - &had],
            renamed: BTreeMap::new(),
            module: gone.map(module_name),
        };
        if let Some(old) = &entry.old_path {
            let (old, new) = (module_name(old), module_name(&entry.path));
            names.renamed.extend((old != new).then_some((old, new)));
        }
        let source = Source::new(language, diff.text(Side::New));
        let in_use: HashSet<&str> = source.code().words().collect();
        for (old, new) in diff.edited(Side::Old).zip(diff.edited(Side::New)) {
            for (old, new) in within(&lines[0], &old).iter().zip(within(&lines[1], &new)) {
                let is_head = definition(language, old.trim_end())
                    .is_some_and(|(_, rest)| rest.starts_with('('));
                let [old, new] = [old, new].map(|line| Vec::from_iter(pieces(line)));
                for (at, (&from, &to)) in old.iter().zip(&new).enumerate() {
                    let next = old.get(at + 1).map_or("", |it| it.trim());
                    let is_declared = is_head
                        || (["=", ":", "?:"].iter().any(|it| next.starts_with(it))
                            && !["==", "=>", "::"].iter().any(|it| next.starts_with(it)));
                    // A parameter or a field.
                    let is_member = is_declared
                        && old.len() == new.len()
                        && from.starts_with(|it: char| it.is_alphabetic() || it == '_')
                        && to.starts_with(|it: char| it.is_alphabetic() || it == '_')
                        && in_use.contains(to)
                        && !in_use.contains(from);
                    if is_member || (names.own[0].contains(from) && names.own[1].contains(to)) {
                        names.renamed.insert(from.into(), to.into());
                    }
                }
            }
        }
        names
    }
}

impl Following {
    /// With `may_remove`, the tests of removed code go too.
    pub fn new(files: Vec<FileNames>, may_remove: bool) -> Self {
        let mut all = Self::default();
        let mut modules = Vec::new();
        for file in files {
            let [left, arrived] = file.own;
            all.left.extend(left);
            all.arrived.extend(arrived);
            all.renamed.extend(file.renamed);
            modules.extend(file.module);
        }
        let taken = BTreeSet::from_iter(all.renamed.values().cloned());
        let mut gone = &all.left - &all.arrived;
        gone.retain(|name| !all.renamed.contains_key(name));
        let mut fresh = &(&all.arrived - &all.left) - &taken;
        // One function may have become the other, and then it still needs its tests.
        if gone.len() == 1 && fresh.len() == 1 {
            all.renamed.extend(gone.pop_first().zip(fresh.pop_first()));
        }
        if may_remove {
            all.removed = gone;
        }
        all.left.extend(modules);
        all
    }

    pub fn is_empty(&self) -> bool {
        self.left.is_empty() && self.renamed.is_empty()
    }

    /// The old side of `entry`, a file with tests, with the names that it follows. `None` if it
    /// follows none.
    pub fn follow(
        &self,
        entry: &Entry,
        old: Content<'_>,
        new: Content<'_>,
    ) -> Option<(FileVersion, BTreeSet<NameChange>)> {
        let (language, mode) = (
            entry.names().find_map(Language::of)?,
            entry.old.as_ref()?.mode,
        );
        let diff = FileDiff::new(entry, old, new);
        let (Content::Bytes(before), Ok(after)) = (old, str::from_utf8(diff.text(Side::New)))
        else {
            return None;
        };
        let mut names = BTreeSet::new();
        let renamed = self.with_new_names(&diff, &mut names);
        let source = Source::new(language, renamed.as_bytes());
        let orphans = Orphans::of(source.code(), after, self.removed.iter().map(|it| &**it));
        let mut lines = lines_of(renamed.as_bytes());
        for orphan in &orphans.lines {
            let words = within(&lines, orphan).iter().flat_map(|line| pieces(line));
            let used = words.filter(|word| self.removed.contains(*word));
            names.extend(used.map(|name| NameChange::Removed(name.into())));
            lines.get_mut(orphan.clone()).unwrap_or_default().fill("");
        }
        if orphans.is_all && !orphans.lines.is_empty() && entry.new.is_none() {
            return Some((FileVersion::Absent, names));
        }
        let rest = lines.concat();
        let diff = FileDiff::new(entry, Content::Bytes(rest.as_bytes()), new);
        let text = self.with_new_imports(&diff, language, &mut names);
        (!names.is_empty() && text.as_bytes() != before)
            .then(|| (FileVersion::Text(mode, text.into()), names))
    }

    /// A line that the task leaves alone means something else by the same word.
    fn with_new_names(&self, diff: &FileDiff<'_>, names: &mut BTreeSet<NameChange>) -> String {
        let edited: HashSet<usize> = diff.edited(Side::Old).flatten().collect();
        let mut text = String::new();
        for (at, line) in lines_of(diff.text(Side::Old)).into_iter().enumerate() {
            for piece in pieces(line) {
                let new = self.renamed.get(piece).filter(|_| edited.contains(&at));
                names.extend(new.map(|new| NameChange::Renamed(piece.into(), new.clone())));
                text.push_str(new.map_or(piece, |it| it));
            }
        }
        text
    }

    /// Takes the task's edits of blank lines, and of the imports of what has left or arrived.
    fn with_new_imports(
        &self,
        diff: &FileDiff<'_>,
        language: Language,
        names: &mut BTreeSet<NameChange>,
    ) -> String {
        let sides = [Side::Old, Side::New];
        let lines = sides.map(|side| lines_of(diff.text(side)));
        let imports = sides.map(|side| import_lines(&Source::new(language, diff.text(side))));
        let has_moved =
            |word: &&str| self.left.contains(*word) || self.renamed.values().any(|it| it == word);
        let (mut text, mut copied) = (String::new(), 0);
        for (old, new) in diff.edited(Side::Old).zip(diff.edited(Side::New)) {
            text.extend(within(&lines[0], &(copied..old.start)).iter().copied());
            copied = old.end;
            let part = |side: usize, is_import: bool| -> String {
                let edit = [&old, &new][side].clone();
                let wanted = edit.filter(|at| imports[side].contains(at) == is_import);
                wanted
                    .filter_map(|at| lines[side].get(at).copied())
                    .collect()
            };
            let ([had, has], [was, is]) = (
                [0, 1].map(|it| part(it, true)),
                [0, 1].map(|it| part(it, false)),
            );
            let aliases = |text: &str| pieces(text).filter(|&it| it == "as").count();
            let moved = Vec::from_iter(pieces(&had).chain(pieces(&has)).filter(has_moved));
            let follows = !moved.is_empty() && aliases(&has) <= aliases(&had);
            if follows {
                let is_moved =
                    |it: &&&str| self.left.contains(**it) && !self.removed.contains(**it);
                names.extend(
                    (moved.iter().filter(is_moved)).map(|&it| NameChange::Moved(it.into())),
                );
            }
            let is_blank = was.trim().is_empty() && is.trim().is_empty();
            if is_blank && (follows || had == has) {
                text.extend(within(&lines[1], &new).iter().copied());
            } else if follows {
                text.extend([has, was]);
            } else {
                text.extend(within(&lines[0], &old).iter().copied());
            }
        }
        text.extend(lines[0].iter().skip(copied).copied());
        text
    }
}
