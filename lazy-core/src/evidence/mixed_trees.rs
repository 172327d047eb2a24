//! The two trees that have one side's code and the other side's tests.

use super::inline_tests;
use super::manifest_tests::{Manifest, MixedManifest};
use super::rust_file::RustFile;
use super::source::{Language, with_old_doctests};
use super::test_files::{TestFiles, TestRole, is_source};
use crate::base::RepoPath;
use crate::diff::{Blob, Change, Content, Entry, Mode};

/// What a mixed tree holds at one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileVersion {
    Absent,
    Blob(Blob),
    Text(Mode, Vec<u8>),
}

/// How to give one side the other side's tests.
#[derive(Debug, Default)]
pub struct MixedTree {
    /// To be made in the tree of the side whose code runs.
    pub edits: Vec<(RepoPath, FileVersion)>,
    /// The changed files that call for the run.
    pub files: Vec<RepoPath>,
    /// The files that it mixes, and that then differ from the other side's in nothing that counts.
    pub restored: Vec<RepoPath>,
    takes_lock_files: bool,
}

/// The runs that a change calls for.
#[derive(Debug)]
pub struct MixedTrees {
    /// The task's code with the target's tests.
    pub old_tests: Option<MixedTree>,
    /// The target's code with the task's tests.
    pub new_tests: Option<MixedTree>,
    /// In place of `old_tests`, if the task only adds tests: its code without them. New tests may
    /// be there to act on the others.
    pub without_new_tests: Option<MixedTree>,
}

/// What the content of a changed file says. Most files need not be [read](must_read).
#[derive(Default)]
pub struct FileParts {
    /// The task's version with the target's tests, and the reverse.
    old_tests: Option<Part>,
    new_tests: Option<Part>,
    /// Whether only its inline tests, or its settings for the runner, changed.
    same_code: bool,
    /// Whether it is a new test file that takes over the other tests of its package.
    runs_other_tests: bool,
}

struct Part {
    text: Vec<u8>,
    calls_for_run: bool,
    takes_lock_files: bool,
}

fn ends_with(path: &RepoPath, ends: &[&str]) -> bool {
    (ends.iter()).any(|end| path.as_bytes().ends_with(end.as_bytes()))
}

/// Whether [`FileParts::new`] has anything to find in this file.
pub fn must_read(entry: &Entry, tests: TestFiles<'_>) -> bool {
    match entry.names().any(|name| tests.role(name).is_some()) {
        true => entry.old.is_none() && ends_with(&entry.path, &["_test.go"]),
        false => {
            let holds_tests =
                ends_with(&entry.path, &[".rs", ".py"]) || Manifest::at(&entry.path).is_some();
            tests.by_convention() && holds_tests
        }
    }
}

/// Whether tests could compare their results with this file, although it is none of theirs by name.
pub fn may_be_expected_output(path: &RepoPath, tests: TestFiles<'_>) -> bool {
    tests.by_convention() && is_code(path) && !is_source(path) && tests.role(path).is_none()
}

/// The role of a file that the tests depend on, although only a run has to know that.
fn role_in_run(path: &RepoPath) -> Option<TestRole> {
    let text = path.to_text();
    let inside = text.strip_prefix("src/").unwrap_or(&text);
    let first = inside.split('/').next().unwrap_or_default();
    let first = first.strip_suffix(".py").unwrap_or(first);
    // Python imports these from the working directory, before or in place of the runner.
    let runners = [
        "pytest",
        "unittest",
        "doctest",
        "sitecustomize",
        "usercustomize",
    ];
    let settings = [
        ".env.test",
        ".env.testing",
        "tsconfig.test.json",
        "tsconfig.spec.json",
    ];
    if (runners.contains(&first) && inside.ends_with(".py")) || ends_with(path, &settings) {
        return Some(TestRole::Runner);
    }
    let outputs = [
        "fixtures",
        "golden",
        "goldens",
        "expected",
        "approved",
        "snapshots",
        "baselines",
    ];
    let is_output = text.split(['/', '.']).any(|part| outputs.contains(&part));
    (is_output && !is_source(path)).then_some(TestRole::Support)
}

impl FileParts {
    /// `only_tests` says that the change has no source code but that of tests.
    pub fn new(entry: &Entry, old: Content<'_>, new: Content<'_>, only_tests: bool) -> Self {
        let [Some(old), Some(new)] = [old, new].map(|side| match side {
            Content::Absent => Some(&[][..]),
            Content::Bytes(bytes) => Some(bytes),
            Content::TooLarge(_) => None,
        }) else {
            return Self::default();
        };
        if ends_with(&entry.path, &[".go"]) {
            return Self {
                runs_other_tests: memchr::memmem::find(new, b"func TestMain(").is_some(),
                ..Self::default()
            };
        }
        if let Some(manifest) = Manifest::at(&entry.path) {
            let part = |mixed: MixedManifest, is_old| Part {
                text: mixed.text,
                calls_for_run: is_old && mixed.changes_runner,
                takes_lock_files: mixed.adds_dependencies,
            };
            let old_tests = manifest.mix(new, old, only_tests);
            return Self {
                same_code: old_tests.as_ref().is_some_and(|it| it.is_restored),
                old_tests: old_tests.map(|mixed| part(mixed, true)),
                new_tests: manifest
                    .mix(old, new, only_tests)
                    .map(|mixed| part(mixed, false)),
                ..Self::default()
            };
        }
        let language = Language::of(&entry.path);
        let restored = language.and_then(|language| with_old_doctests(language, old, new));
        let mut parts = match language {
            Some(Language::Rust) => Self::of_rust(old, new),
            _ => Self::default(),
        };
        if let Some((language, restored)) = language.zip(restored) {
            let text = match parts.old_tests {
                Some(part) => with_old_doctests(language, old, &part.text).unwrap_or(part.text),
                None => restored,
            };
            parts.old_tests = Some(Part {
                text,
                calls_for_run: true,
                takes_lock_files: false,
            });
        }
        parts
    }

    fn of_rust(old: &[u8], new: &[u8]) -> Self {
        let [old, new] = [old, new].map(|text| RustFile::new(text, inline_tests(text)));
        if old.part(true) == new.part(true) {
            return Self::default();
        }
        let part = |code: &RustFile<'_>, tests: &RustFile<'_>| Part {
            text: code.with_tests_of(tests),
            calls_for_run: tests.has_tests(),
            takes_lock_files: false,
        };
        Self {
            old_tests: Some(part(&new, &old)),
            new_tests: Some(part(&old, &new)),
            same_code: old.part(false) == new.part(false),
            runs_other_tests: false,
        }
    }
}

impl MixedTree {
    fn put(&mut self, path: &RepoPath, blob: Option<&Blob>) {
        let version = blob.cloned().map_or(FileVersion::Absent, FileVersion::Blob);
        self.edits.push((path.clone(), version));
    }

    /// `blob` is the version at `path` on the side whose code runs. Without one, the tests in the
    /// other side's file have no code to run with.
    fn put_part(
        &mut self,
        entry: &Entry,
        path: &RepoPath,
        blob: &Option<Blob>,
        part: Option<Part>,
    ) {
        if let Some((blob, part)) = blob.as_ref().zip(part) {
            let version = FileVersion::Text(blob.mode, part.text);
            self.edits.push((path.clone(), version));
            self.files
                .extend(part.calls_for_run.then(|| entry.path.clone()));
            self.takes_lock_files |= part.takes_lock_files;
        }
    }
}

impl MixedTrees {
    /// `change` leads from the target to the merge, with renames. `parts` has an item for each entry.
    /// `outputs`, which are sorted, are further files that only tests read.
    pub fn new(
        change: &Change,
        tests: TestFiles<'_>,
        parts: Vec<FileParts>,
        outputs: &[RepoPath],
    ) -> Self {
        let role_of = |path: &RepoPath| {
            let named = || outputs.binary_search(path).ok().map(|_| TestRole::Support);
            let unusual = || role_in_run(path).filter(|_| tests.by_convention());
            tests.role(path).or_else(named).or_else(unusual)
        };
        let (mut old_tests, mut new_tests) = (MixedTree::default(), MixedTree::default());
        let (mut changes_code, mut lock_files) = (false, Vec::new());
        for (entry, parts) in change.entries().iter().zip(parts) {
            let (old_path, path) = (entry.old_path.as_ref().unwrap_or(&entry.path), &entry.path);
            let (old, new) = (entry.old.as_ref(), entry.new.as_ref());
            let (old_role, role) = (old.and(role_of(old_path)), new.and(role_of(path)));
            if old_role.is_none() && role.is_none() {
                if new.is_none() && parts.same_code && parts.old_tests.is_some() {
                    // The deleted file held only tests, or only the runner's config.
                    old_tests.put(path, old);
                    old_tests.files.push(path.clone());
                }
                old_tests.put_part(entry, path, &entry.new, parts.old_tests);
                new_tests.put_part(entry, old_path, &entry.old, parts.new_tests);
                old_tests
                    .restored
                    .extend(parts.same_code.then(|| path.clone()));
                lock_files.extend(is_lock_file(path).then_some(entry));
                changes_code |= !parts.same_code && is_code(path);
                continue;
            }
            if old_role.is_some() && role.is_some() && moves_with_its_module(old_path, path) {
                old_tests.put(path, old);
                new_tests.put(old_path, new);
            } else {
                // A rename may lead into the tests or out of them, so each name goes by its own role.
                if role.is_some() && (old.is_none() || old_path != path) {
                    old_tests.put(path, None);
                }
                if old_role.is_some() {
                    old_tests.put(old_path, old);
                    new_tests.put(old_path, None);
                }
                if role.is_some() {
                    new_tests.put(path, new);
                }
            }
            let is_loaded = role == Some(TestRole::Runner) || is_loaded_by_runner(path);
            if old_role.is_some() || is_loaded || parts.runs_other_tests {
                old_tests.files.push(path.clone());
            }
            if matches!(role, Some(TestRole::Test | TestRole::Support)) && old != new {
                new_tests.files.push(path.clone());
            }
        }
        for entry in lock_files {
            if old_tests.takes_lock_files {
                old_tests.put(&entry.path, entry.old.as_ref());
            }
            if new_tests.takes_lock_files {
                new_tests.put(&entry.path, entry.new.as_ref());
            }
        }
        let (old_tests, without_new_tests) = match old_tests.files.is_empty() {
            true => {
                old_tests.files.clone_from(&new_tests.files);
                (None, Some(old_tests))
            }
            false => (Some(old_tests), None),
        };
        Self {
            old_tests,
            without_new_tests,
            new_tests: Some(new_tests).filter(|tree| changes_code && !tree.files.is_empty()),
        }
    }
}

/// Whether a file of unit tests was moved along with the code beside it, which finds it by its place.
fn moves_with_its_module(old: &RepoPath, new: &RepoPath) -> bool {
    let is_beside_code = |path: &RepoPath| {
        let in_src = path.to_text().split('/').any(|folder| folder == "src");
        in_src && ends_with(path, &[".rs"])
    };
    old != new && old.file_name() == new.file_name() && is_beside_code(old) && is_beside_code(new)
}

/// Whether a runner loads this file without any test asking for it, so that a new one changes old tests.
fn is_loaded_by_runner(path: &RepoPath) -> bool {
    let text = path.to_text();
    let stem = text
        .rsplit('/')
        .next()
        .and_then(|name| name.split('.').next());
    matches!(stem, Some("conftest" | "setupTests" | "__init__"))
        || text.split('/').any(|folder| folder == "__mocks__")
}

fn is_lock_file(path: &RepoPath) -> bool {
    ends_with(path, &[".lock", "-lock.json", "-lock.yaml", "go.sum"])
}

/// Whether a change to this file is one that tests could be expected to show.
fn is_code(path: &RepoPath) -> bool {
    let others = [".md", ".rst", ".adoc", ".gitignore", "go.mod", "CHANGELOG"];
    !ends_with(path, &others) && !is_lock_file(path) && Manifest::at(path).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::ObjectId;

    /// Each file is `+added`, `-deleted`, `old>new` or `changed`.
    fn trees(files: &str) -> MixedTrees {
        let blob = |digit: &str| {
            let id = ObjectId::parse(&digit.repeat(40)).unwrap();
            let mode = Mode::File;
            Some(Blob { mode, id })
        };
        let entry = |file: &str| {
            let renamed = file.split_once('>');
            let path = renamed.map_or(file.trim_start_matches(['+', '-']), |(_, new)| new);
            Entry {
                path: path.into(),
                old_path: renamed.map(|(old, _)| old.into()),
                old: blob("1").filter(|_| !file.starts_with('+')),
                new: blob("2").filter(|_| !file.starts_with('-')),
            }
        };
        let change = Change::new(files.split(' ').map(entry).collect());
        let parts = (change.entries().iter()).map(|_| FileParts::default());
        MixedTrees::new(&change, TestFiles::default(), parts.collect(), &[])
    }

    #[test]
    fn each_run_is_called_for_by_its_own_kind_of_change() {
        for (files, runs) in [
            ("a.py", (false, false)),
            ("+test_a.py", (false, false)),
            ("+test_a.py README.md Cargo.lock", (false, false)),
            ("+test_a.py a.py", (false, true)),
            ("test_a.py", (true, false)),
            ("test_a.py a.py", (true, true)),
            ("-test_a.py a.py", (true, false)),
            ("test_a.py>old_a.py", (true, false)),
            ("+conftest.py", (true, false)),
            ("+pytest.py a.py", (true, false)),
            ("fixtures/a.txt a.py", (true, true)),
            ("+pytest.ini a.py", (true, false)),
            (".env.test a.js", (true, false)),
        ] {
            let trees = trees(files);
            let found = (trees.old_tests.is_some(), trees.new_tests.is_some());
            assert_eq!(found, runs, "{files}");
        }
    }

    #[test]
    fn a_renamed_test_gets_its_old_name_back() {
        let edits = trees("tests/a.py>tests/b.py").old_tests.unwrap().edits;
        assert_eq!(edits[0], ("tests/b.py".into(), FileVersion::Absent));
        assert_eq!(edits[1].0, "tests/a.py".into());
    }
}
