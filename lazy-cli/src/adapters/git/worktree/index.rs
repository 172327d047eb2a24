//! Reading and changing a checkout's index, and the temporary ones in which trees are built.

use std::collections::BTreeSet;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Blob, Busy, ObjectId, PortResult};
use tempfile::TempDir;

use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::command::{Call, Output, wait_until};
use crate::adapters::git::error::Halt;
use crate::adapters::git::parse::{self, IndexEntry};
use crate::adapters::git::{disk, threads};

/// How long another git may hold a lock before it counts as being in the way.
pub const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// Fewer files than this are not worth another process to hash them.
const LEAST_HASHED: usize = 256;

/// An entry at `path`, among sorted ones.
pub fn find<'a>(entries: &'a [IndexEntry], path: &[u8]) -> Option<&'a IndexEntry> {
    let at = entries.binary_search_by(|entry| entry.path.as_bytes().cmp(path));
    at.ok().map(|at| &entries[at])
}

/// The entries in the directory `path`, among sorted ones.
pub fn below<'a>(entries: &'a [IndexEntry], path: &RepoPath) -> &'a [IndexEntry] {
    let prefix = [path.as_bytes(), b"/"].concat();
    let rest = &entries[entries.partition_point(|entry| entry.path.as_bytes() < &prefix[..])..];
    &rest[..rest.partition_point(|entry| entry.path.as_bytes().starts_with(&prefix))]
}

/// Input for `update-index -z --index-info`.
pub struct Edits {
    null_id: String,
    input: Vec<u8>,
}

impl Edits {
    /// `any_id` gives the length of the repository's ids.
    pub fn new(any_id: &ObjectId) -> Self {
        Self {
            null_id: "0".repeat(any_id.as_str().len()),
            input: Vec::new(),
        }
    }

    /// Puts `blob` at `path`, or takes the path out.
    pub fn set(&mut self, path: &RepoPath, blob: Option<&Blob>) {
        match blob {
            Some(blob) => push_entry(&mut self.input, path, blob, 0),
            None => push(&mut self.input, &format!("0 {}\t", self.null_id), path),
        }
    }

    /// Adds one side of a conflict.
    pub fn set_side(&mut self, side: &IndexEntry) {
        push_entry(&mut self.input, &side.path, &side.blob, side.stage);
    }
}

fn push_entry(input: &mut Vec<u8>, path: &RepoPath, blob: &Blob, stage: u8) {
    let fields = format!("{} {} {stage}\t", blob.mode.octal(), blob.id);
    push(input, &fields, path);
}

fn push(input: &mut Vec<u8>, fields: &str, path: &RepoPath) {
    input.extend(
        [fields.as_bytes(), path.as_bytes(), b"\0"]
            .into_iter()
            .flatten(),
    );
}

/// Input for a command that reads paths with `-z --stdin`.
pub fn path_list<'p>(paths: impl IntoIterator<Item = &'p RepoPath>) -> Vec<u8> {
    let mut input = Vec::new();
    (paths.into_iter()).for_each(|path| push(&mut input, "", path));
    input
}

/// A file's path, and a version of it.
pub type Version<'a> = (&'a RepoPath, &'a Blob);

impl<'a> CheckoutPaths<'a> {
    /// The index's entries, sorted.
    pub fn index(&self) -> PortResult<Vec<IndexEntry>> {
        parse::index(&self.git("ls-files -z --stage -v").run()?)
    }

    /// Those of `files` whose content on disk differs. Writes no object.
    pub fn differing(&self, files: &[Version<'_>]) -> PortResult<Vec<RepoPath>> {
        let found = threads::deal(files, LEAST_HASHED, |files| {
            let index = TemporaryIndex::new(self, files.into_iter().copied())?;
            parse::paths(&index.git("ls-files -z --modified").run()?)
        });
        let found = found.into_iter().collect::<PortResult<Vec<_>>>()?.concat();
        let found: BTreeSet<_> = found.into_iter().collect();
        let mut files = files.to_vec();
        files.retain(|(path, _)| found.contains(path));
        Ok((&found - &self.untouched(&files)?).into_iter().collect())
    }

    pub fn edit_index(&self, edits: &Edits) -> Result<(), Halt> {
        let call = || (self.git("update-index -z --index-info")).input(&edits.input[..]);
        self.with_index_lock(call)?.success()?;
        Ok(())
    }

    /// Records the times of files whose content is unchanged.
    pub fn refresh_index(&self) -> Result<(), Halt> {
        let words = "update-index --unmerged --ignore-missing --ignore-submodules --refresh";
        let output = self.with_index_lock(|| self.git(words))?;
        // Exit status 1 only says that some file is edited.
        if output.status.code() != Some(1) {
            output.success()?;
        }
        Ok(())
    }

    /// Runs a call that takes `index.lock`, which an editor's `git status` may hold for an instant.
    pub fn with_index_lock(&self, call: impl Fn() -> Call<'a>) -> Result<Output<'a>, Halt> {
        let lock = self.git_dir.join("index.lock");
        for _ in 0..5 {
            if !wait_until(LOCK_PATIENCE, || !lock.exists()) {
                break;
            }
            let output = call().output()?;
            if output.status.success() || !output.stderr.contains("index.lock': File exists") {
                return Ok(output);
            }
        }
        Err(Busy::Locked(lock).into())
    }
}

/// An index with no flags and no file times, so that git trusts nothing and reads each file.
pub struct TemporaryIndex<'a> {
    checkout: &'a CheckoutPaths<'a>,
    path: Utf8PathBuf,
    _dir: TempDir,
}

impl<'a> TemporaryIndex<'a> {
    /// A later file replaces an earlier one that is in its way.
    pub fn new<'f>(
        checkout: &'a CheckoutPaths<'a>,
        files: impl IntoIterator<Item = Version<'f>>,
    ) -> PortResult<Self> {
        let (_dir, path) = disk::temporary()?;
        let path = path.join("index");
        let index = Self {
            checkout,
            path,
            _dir,
        };
        let mut input = Vec::new();
        for (path, blob) in files {
            push_entry(&mut input, path, blob, 0);
        }
        index
            .git("update-index -z --index-info")
            .input(input)
            .run()?;
        Ok(index)
    }

    /// Hashes these files from the checkout.
    pub fn add<'p>(&self, paths: impl IntoIterator<Item = &'p RepoPath>) -> PortResult<()> {
        let call = self.git("update-index -z --add --remove --replace --stdin");
        // A snapshot must not fail over mixed line endings.
        let call = call.settings(&["core.safecrlf=false"]);
        call.input(path_list(paths)).run().map(drop)
    }

    /// Writes in `dir` as many of the files as git can check out.
    pub fn export(&self, dir: &Utf8Path) -> PortResult<()> {
        let call = self
            .git("checkout-index --all")
            .arg(format!("--prefix={dir}/"));
        call.output().map(drop)
    }

    pub fn write_tree(&self) -> PortResult<ObjectId> {
        // A partial clone would otherwise fetch every blob that a sparse checkout leaves out.
        self.git("write-tree --missing-ok").id()
    }

    fn git(&self, words: &'static str) -> Call<'a> {
        let plain = [
            "core.sparseCheckout=false",
            "core.splitIndex=false",
            "core.untrackedCache=false",
        ];
        let call = self.checkout.git(words).settings(&plain);
        call.env("GIT_INDEX_FILE", &self.path)
    }
}
