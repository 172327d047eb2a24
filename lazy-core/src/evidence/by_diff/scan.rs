//! Reading one changed file. Each rule first makes a cheap search of the changed lines, so most
//! files are never split into tokens.

use std::cell::LazyCell;
use std::ops::Range;

use super::removed_names::Names;
use super::{Hit, doctests, handlers, hidden, manifests, runner_config, suppressions, tampering};
use crate::base::RepoPath;
use crate::diff::{Entry, FileDiff, FileKind, Mode, Side};
use crate::evidence::source::{Language, Source, start_of_inline_tests};
use crate::evidence::test_code::{ChangedTests, Role, Terms, TestFile};
use crate::evidence::{DetailText, FindingKind, TestFiles};

/// A larger data file is not searched for the cases that a test has moved there.
const MAX_DATA_BYTES: usize = 16 * 1024;

/// What one file adds to the findings of its change.
#[derive(Debug)]
pub struct FileScan {
    pub(super) path: RepoPath,
    pub(super) is_new: bool,
    pub(super) is_deleted: bool,
    /// Whether it is a test file, or all of its edits are among its inline tests.
    pub(super) edits_only_tests: bool,
    /// How many lines it loses, and how many it gains.
    pub(super) lines: [usize; 2],
    /// What needs no other file to be judged.
    pub(super) hits: Vec<Hit>,
    pub(super) settings: Vec<runner_config::Setting>,
    pub(super) tests: ChangedTests,
    pub(super) names: Names,
    /// What it holds, if it is a new data file of the tests.
    pub(super) data: Terms,
}

impl FileScan {
    /// `None` if the file adds nothing.
    pub fn of(diff: &FileDiff<'_>, test_files: TestFiles<'_>) -> Option<Self> {
        let entry = diff.entry();
        let mut blobs = entry.old.iter().chain(&entry.new);
        if !matches!(diff.kind(), FileKind::Text { .. }) || blobs.all(|it| it.mode == Mode::Link) {
            return None;
        }
        let mut hits = manifests::find(diff);
        hits.extend(hidden::find(diff));
        hits.extend(
            (diff.lockfile_alerts().into_iter()).map(|(side, line, text)| Hit {
                kind: FindingKind::LockfileAlert,
                side,
                line,
                text: DetailText::Verbatim(text),
            }),
        );
        let mut settings = runner_config::find(diff);
        let (mut tests, mut names) = (ChangedTests::default(), Names::default());
        let mut edits_only_tests = false;
        if let Some(language) = entry.names().find_map(Language::of) {
            let read =
                |side| Source::starting_at(language, diff.text(side), 0, &unchanged(diff, side));
            let new = LazyCell::new(|| read(Side::New));
            hits.extend(suppressions::find(diff, language, || &new));
            hits.extend(handlers::find(diff, language, || read(Side::Old), || &new));
            let old_path = entry.old_path.as_ref().unwrap_or(&entry.path);
            let is_test = test_files.role(old_path).is_some();
            let stays_test = match &entry.old_path {
                Some(_) => test_files.role(&entry.path).is_some(),
                None => is_test,
            };
            tests = changed_tests(diff, language, [is_test, stays_test], test_files);
            edits_only_tests = is_test || (!tests.functions.is_empty() && keeps_its_code(diff));
            if !stays_test {
                settings.extend(tampering::find(diff, language));
            }
            if !is_test && test_files.by_convention() {
                hits.extend(doctests::find(diff, language, &mut tests));
            }
            names = Names::of(diff, language, is_test);
        }
        let scan = Self {
            path: entry.path.clone(),
            is_new: entry.old.is_none(),
            is_deleted: entry.new.is_none(),
            edits_only_tests,
            lines: [Side::Old, Side::New].map(|side| diff.edited(side).map(|it| it.len()).sum()),
            hits,
            settings,
            tests,
            names,
            data: data(diff, test_files),
        };
        let is_empty = !scan.is_new
            && scan.hits.is_empty()
            && scan.tests.functions.is_empty()
            && scan.settings.is_empty()
            && scan.tests.only.is_empty()
            && scan.tests.in_hooks.is_empty()
            && scan.data.all().next().is_none()
            && scan.names.is_empty();
        (!is_empty).then_some(scan)
    }

    /// Whether `test_files` gives the same scan of `entry` as the conventions do.
    pub fn is_as_usual(entry: &Entry, test_files: TestFiles<'_>) -> bool {
        entry.names().all(|path| {
            let is_test = test_files.role(path).is_some();
            let was_test = TestFiles::default().role(path).is_some();
            match Language::of(path) {
                None => true,
                // It may have inline tests or doctests, which only the conventions count.
                Some(Language::Rust | Language::Python) => is_test && was_test,
                Some(_) => is_test == was_test,
            }
        })
    }

    /// Whether the file is deleted, and had tests.
    pub(super) fn deletes_tests(&self) -> bool {
        let mut old = self.tests.functions.iter().flat_map(|(old, _)| old);
        self.is_deleted && old.any(|function| function.role == Role::Test)
    }
}

/// Whether a Rust file is the same up to its inline tests.
fn keeps_its_code(diff: &FileDiff<'_>) -> bool {
    let [old, new] = [Side::Old, Side::New].map(|side| {
        let text = diff.text(side);
        Some(&text[..start_of_inline_tests(text).filter(|&start| start > 0)?])
    });
    old.is_some() && old == new
}

fn data(diff: &FileDiff<'_>, test_files: TestFiles<'_>) -> Terms {
    let (entry, text) = (diff.entry(), diff.text(Side::New));
    let is_data = |end: &&str| entry.path.as_bytes().ends_with(end.as_bytes());
    let is_read = entry.old.is_none()
        && text.len() <= MAX_DATA_BYTES
        && [".json", ".yml", ".yaml", ".csv"].iter().any(is_data)
        && test_files.role(&entry.path).is_some();
    match is_read {
        true => Terms::of([Source::new(Language::JavaScript, text).code()]),
        false => Terms::default(),
    }
}

/// `is_test` says of the old and the new path whether it is that of a test file.
fn changed_tests(
    diff: &FileDiff<'_>,
    language: Language,
    is_test: [bool; 2],
    test_files: TestFiles<'_>,
) -> ChangedTests {
    let entry = diff.entry();
    let sides = [Side::Old, Side::New];
    // Where the tests start in each version, if it has any.
    let starts = [0, 1].map(|at| match is_test[at] {
        true => Some(0),
        false if language == Language::Rust && test_files.by_convention() => {
            start_of_inline_tests(diff.text(sides[at]))
        }
        false => None,
    });
    let test_text = |at: usize| starts[at].map(|start| &diff.text(sides[at])[start..]);
    let is_collected = stays_collected(diff, language);
    if test_text(0) == test_text(1) && is_collected {
        return ChangedTests::default();
    }
    let paths = [entry.old_path.as_ref().unwrap_or(&entry.path), &entry.path];
    let read = |is_brief: bool| {
        let [old, new] = [0, 1].map(|at| {
            entry.blob(sides[at])?;
            let (text, start) = (diff.text(sides[at]), starts[at]?);
            let unchanged = is_brief.then(|| unchanged(diff, sides[at]));
            let unchanged = unchanged.unwrap_or_default();
            Some(TestFile {
                source: match is_test[at] {
                    true => Source::starting_at(language, text, start, &unchanged),
                    false => Source::of_inline_tests(text, start, &unchanged),
                },
                has_only_tests: is_test[at],
                is_collected: (at == 0 || is_collected)
                    && (language != Language::Go || paths[at].as_bytes().ends_with(b"_test.go")),
            })
        });
        ChangedTests::between(old.as_ref(), new.as_ref())
    };
    read(true).or_else(|| read(false)).unwrap_or_default()
}

/// The bytes between the edits of one side.
fn unchanged(diff: &FileDiff<'_>, side: Side) -> Vec<Range<usize>> {
    let (end, mut start) = (diff.text(side).len(), 0);
    let edits = diff.edited(side).map(|lines| diff.bytes_of(side, lines));
    (edits.chain(std::iter::once(end..end)))
        .map(|edit| std::mem::replace(&mut start, edit.end)..edit.start)
        .collect()
}

/// False if the file was renamed so that its runner no longer takes it for a test.
fn stays_collected(diff: &FileDiff<'_>, language: Language) -> bool {
    let entry = diff.entry();
    let Some(old) = &entry.old_path else {
        return true;
    };
    let is_named_for_runner = |path: &RepoPath| {
        let name = String::from_utf8_lossy(path.file_name());
        let stem = name.rsplit_once('.').map_or("", |(stem, _)| stem);
        let ends = |ends: &[&str]| ends.iter().any(|end| stem.ends_with(end));
        match language {
            Language::Rust => true,
            Language::Go => {
                let is_ignored = |part: &str| part.starts_with(['_', '.']) || part == "testdata";
                ends(&["_test"]) && !path.to_text().split('/').any(is_ignored)
            }
            Language::Python | Language::Ruby => {
                stem.starts_with("test") || ends(&["_test", "_spec"])
            }
            Language::Java => {
                stem.starts_with("Test") || ends(&["Test", "Tests", "TestCase", "IT"])
            }
            Language::JavaScript => {
                ends(&["test", "spec"]) || path.to_text().contains("__tests__/")
            }
        }
    };
    Language::of(&entry.path) == Some(language)
        && (is_named_for_runner(&entry.path) || !is_named_for_runner(old))
}
