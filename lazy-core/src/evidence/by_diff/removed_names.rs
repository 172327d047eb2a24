//! The functions, types and modules that a change removes, so that their tests may go too.
//!
//! Definitions are known from the start of a changed line, which needs no tokens.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

use super::{FileScan, Hashes};
use crate::base::RepoPath;
use crate::diff::{FileDiff, Side};
use crate::evidence::source::{Hash, Language, hash, start_of_inline_tests};
use crate::evidence::test_code::option_names;

/// How many times a file is searched for an option's name.
const MAX_SEARCHES: usize = 32;

/// What one file's change does to the names that the project defines.
#[derive(Debug, Default)]
pub(super) struct Names {
    removed: Vec<Hash>,
    added: Vec<Hash>,
    /// The module's name, if the file is deleted or renamed.
    module: Option<Hash>,
    /// Whether the file is deleted, and is not a test.
    is_deleted_code: bool,
}

/// What the whole change removes.
#[derive(Default)]
pub(super) struct Removed {
    /// The definitions and modules of the code under test that are gone.
    pub names: Hashes,
    /// The modules of the code under test that are gone.
    pub modules: Hashes,
    /// The modules, of tests too, whose files are deleted or renamed.
    pub files: Hashes,
}

impl Names {
    pub fn of(diff: &FileDiff<'_>, language: Language, is_test: bool) -> Self {
        let entry = diff.entry();
        let gone = entry
            .old_path
            .as_ref()
            .or(entry.new.is_none().then_some(&entry.path));
        let mut names = Self {
            module: gone.map(|path| hash(&module_name(path))),
            is_deleted_code: entry.new.is_none() && !is_test,
            ..Self::default()
        };
        if is_test {
            return names;
        }
        let mut searches = MAX_SEARCHES;
        let tests_start = LazyCell::new(|| {
            start_of_inline_tests(diff.text(Side::Old)).filter(|&start| start > 0)
        });
        for (old, new) in diff.edited(Side::Old).zip(diff.edited(Side::New)) {
            let definitions = |side, lines| -> Vec<_> {
                let bytes = diff.bytes_of(side, lines);
                let text = str::from_utf8(&diff.text(side)[bytes]).unwrap_or_default();
                text.lines()
                    .filter_map(|line| definition(language, line))
                    .collect()
            };
            let (removed, added) = (
                definitions(Side::Old, old.clone()),
                definitions(Side::New, new.clone()),
            );
            names.added.extend(added.iter().map(|(name, _)| hash(name)));
            // A function whose first line changes only in its name is renamed, and still has tests.
            let is_rename = old.len() == new.len()
                && matches!((&removed[..], &added[..]), ([(_, one)], [(_, other)]) if one == other);
            let is_deletion = old.len() > 2 * new.len();
            let is_in_tests = || {
                tests_start
                    .is_some_and(|start| start <= diff.bytes_of(Side::Old, old.clone()).start)
            };
            let options = match is_deletion && searches > 0 {
                true => removed_options(diff, old.clone(), &mut searches),
                false => Vec::new(),
            };
            let is_empty = removed.is_empty() && options.is_empty();
            if !(is_empty || is_rename || (language == Language::Rust && is_in_tests())) {
                names
                    .removed
                    .extend(removed.iter().map(|(name, _)| hash(name)).chain(options));
            }
        }
        names
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty() && self.module.is_none()
    }
}

impl Removed {
    pub fn of(scans: &[FileScan]) -> Self {
        let (mut removed, mut counts) = (Self::default(), HashMap::<Hash, isize>::new());
        for names in scans.iter().map(|scan| &scan.names) {
            (names.removed.iter()).for_each(|&name| *counts.entry(name).or_default() += 1);
            removed.files.extend(names.module);
            removed
                .modules
                .extend(names.module.filter(|_| names.is_deleted_code));
        }
        for name in scans.iter().flat_map(|scan| &scan.names.added) {
            counts.entry(*name).and_modify(|count| *count -= 1);
        }
        let gone = counts.into_iter().filter(|&(_, count)| count > 0);
        removed.names = gone
            .map(|(name, _)| name)
            .chain(removed.modules.iter().copied())
            .collect();
        removed
    }
}

/// The options and settings that the old `lines` name, as a string or a field, and that the file no
/// longer mentions. Tests of a command or a server know its features only by such names.
fn removed_options(diff: &FileDiff<'_>, lines: Range<usize>, searches: &mut usize) -> Vec<Hash> {
    let text = &diff.text(Side::Old)[diff.bytes_of(Side::Old, lines)];
    let candidates = str::from_utf8(text)
        .unwrap_or_default()
        .lines()
        .flat_map(|line| {
            let field = line.trim_start().split_once(": ").map(|(name, _)| name);
            let strings = line.split(['"', '\'']).skip(1).step_by(2);
            field
                .into_iter()
                .chain(strings)
                .filter(|it| !it.contains(' '))
                .flat_map(option_names)
        });
    let candidates: Vec<_> = candidates.take(*searches).collect();
    *searches -= candidates.len();
    let is_gone =
        |word: &str| memchr::memmem::find(diff.text(Side::New), word.as_bytes()).is_none();
    (candidates
        .into_iter()
        .filter(|(_, word)| is_gone(word))
        .map(|(name, _)| name))
    .collect()
}

/// `a` for `a.py`, `a/mod.rs`, `test_a.py`, `a.spec.ts` and `ATest.java`.
pub(super) fn tested_module(path: &RepoPath) -> Hash {
    let name = module_name(path);
    let name = name.strip_prefix("test_").unwrap_or(&name);
    let bare = ["_test", "_spec", "Test", "Tests"]
        .iter()
        .find_map(|end| name.strip_suffix(end));
    hash(bare.unwrap_or(name))
}

pub(super) fn module_name(path: &RepoPath) -> String {
    let path = path.to_text();
    let mut stems = path
        .rsplit('/')
        .map(|name| name.split('.').next().unwrap_or(name));
    let is_generic = |stem: &str| matches!(stem, "mod" | "index" | "__init__" | "lib" | "main");
    stems
        .find(|stem| !is_generic(stem))
        .unwrap_or_default()
        .into()
}

/// The name that `line` defines, and the rest of the line.
pub(super) fn definition(language: Language, line: &str) -> Option<(&str, &str)> {
    let in_name = |character: char| character.is_alphanumeric() || character == '_';
    let mut rest = line.trim_ascii_start();
    let mut is_visible = rest.len() == line.len();
    let (mut has_keyword, mut has_modifier) = (false, false);
    loop {
        let (word, after) = rest.split_at(rest.find(|it| !in_name(it)).unwrap_or(rest.len()));
        let after = after.trim_ascii_start();
        let without_parentheses = || {
            after
                .strip_prefix('(')
                .and_then(|it| Some(it.split_once(')')?.1))
        };
        rest = match word {
            "" => return None,
            "pub" | "export" | "public" | "protected" | "private" => {
                (is_visible, has_modifier) = (true, true);
                without_parentheses().unwrap_or(after)
            }
            "async" | "unsafe" | "default" | "abstract" | "final" | "static" => after,
            "self" | "module" | "exports"
                if after.starts_with('.') && (has_keyword || is_visible) =>
            {
                &after[1..]
            }
            "func" => {
                has_keyword = true;
                without_parentheses().unwrap_or(after)
            }
            "fn" | "def" | "function" | "class" | "struct" | "enum" | "trait" | "interface"
            | "module"
                if !has_keyword =>
            {
                has_keyword = true;
                after
            }
            "const" | "let" | "var" | "type" if is_visible => after,
            "if" | "for" | "while" | "switch" | "catch" | "return" | "use" | "import" => {
                return None;
            }
            _ if language == Language::Java && !has_keyword => {
                let (before, after) = rest.split_once(['(', '=']).filter(|_| has_modifier)?;
                return Some((before.trim_end().rsplit(|it| !in_name(it)).next()?, after));
            }
            _ => {
                let is_method = language == Language::JavaScript
                    && after.starts_with('(')
                    && after.ends_with(") {")
                    && !after.contains("function");
                let is_value =
                    is_visible && after.starts_with(['=', ':']) && !after.starts_with("::");
                return (has_keyword || is_method || is_value).then_some((word, after));
            }
        }
        .trim_ascii_start();
    }
}
