//! A temporary working tree in which git sees the target's attributes, and never a task's.
//!
//! Git 2.39 reads attributes only from a working tree. A merge driver or a `textconv` also runs
//! there, so a script that it names by a relative path is the target's copy.

mod generated;
mod textconv;

use std::ffi::OsStr;
use std::fs;
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use camino::Utf8PathBuf;
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Cache, Content, Digest, Entry, Mode, ObjectId, PortResult};
use tempfile::TempDir;

use super::blobs;
use crate::adapters::git::command::Call;
use crate::adapters::git::error::{FileContext, if_present};
use crate::adapters::git::{Main, Repository, disk, parse};
use crate::adapters::store::FileCache;

const ATTRIBUTES: &str = ".gitattributes";

/// The path and the content of each `.gitattributes` of a commit.
type Attributes = Vec<(RepoPath, Vec<u8>)>;

pub(crate) struct TargetTree<'a> {
    repository: &'a Repository,
    /// A folder for other temporary files, outside the working tree.
    pub beside: Utf8PathBuf,
    pub root: Utf8PathBuf,
    _dir: TempDir,
}

impl<'a> TargetTree<'a> {
    /// A tree that has only the attribute files of `tip`.
    pub fn attributes_of(repository: &'a Repository, tip: &ObjectId) -> PortResult<Self> {
        let tree = Self::empty(repository)?;
        tree.write_attributes(tip)?;
        Ok(tree)
    }

    /// A checkout of `commit`, as sparse as the main checkout, with the attribute files of `tip`.
    pub fn checkout(
        repository: &'a Repository,
        commit: &ObjectId,
        tip: &ObjectId,
    ) -> PortResult<Self> {
        let tree = Self::empty(repository)?;
        let call = tree.git("read-tree --reset -u").ids([commit]);
        call.env("GIT_LFS_SKIP_SMUDGE", "1").run()?;
        for (path, _) in repository.attributes(commit)? {
            let file = tree.root.join_os(as_path(&path));
            if_present(fs::remove_file(&file)).context("remove", file)?;
        }
        tree.write_attributes(tip)?;
        tree.link_untracked(commit)?;
        Ok(tree)
    }

    pub fn git(&self, words: &'static str) -> Call<'a> {
        let repository = self.repository;
        let call = repository.git_in(&repository.common_dir, words);
        let call = call.option("-C").option(&self.root);
        let call = call.option(format!("--work-tree={}", self.root));
        let call = call.settings(&["attr.tree=", "core.splitIndex=false", "index.sparse=false"]);
        call.env("GIT_INDEX_FILE", self.beside.join("index"))
    }

    fn empty(repository: &'a Repository) -> PortResult<Self> {
        let (_dir, beside) = disk::temporary()?;
        let root = beside.join("tree");
        fs::create_dir(&root).context("create", &root)?;
        Ok(Self {
            repository,
            beside,
            root,
            _dir,
        })
    }

    fn write_attributes(&self, tip: &ObjectId) -> PortResult<()> {
        for (path, content) in self.repository.attributes(tip)? {
            if let Some(file) = self.make_way_for(as_path(&path)) {
                fs::write(&file, content).context("write", file)?;
            }
        }
        Ok(())
    }

    /// Creates the folders above `path`. `None` if a file or a link is in the way.
    fn make_way_for(&self, path: &Path) -> Option<PathBuf> {
        let mut place = PathBuf::from(&self.root);
        for name in path.parent()? {
            place.push(name);
            if fs::create_dir(&place).is_err() && !place.symlink_metadata().ok()?.is_dir() {
                return None;
            }
        }
        place.push(path.file_name()?);
        (!place.is_symlink() && !place.is_dir()).then_some(place)
    }

    /// Links the top-level files that the main checkout has and `commit` lacks, such as
    /// `node_modules`, which a command would find when git is run by hand. While that checkout is
    /// at another commit, such files may be a task's, and only `.git` is linked.
    fn link_untracked(&self, commit: &ObjectId) -> PortResult<()> {
        let Main::At(main) = &self.repository.main else {
            return Ok(());
        };
        let head = self.repository.git("rev-parse -q --verify HEAD");
        let head = head.optional()?.as_deref().map(parse::id).transpose()?;
        for entry in fs::read_dir(main).context("read", main)? {
            let entry = entry.context("read", main)?;
            let link = self.root.join_os(entry.file_name());
            let is_wanted = head.as_ref() == Some(commit) || entry.file_name() == ".git";
            if is_wanted && entry.file_name() != ATTRIBUTES && link.symlink_metadata().is_err() {
                symlink(entry.path(), &link).context("create", link)?;
            }
        }
        Ok(())
    }
}

impl Repository {
    /// Cached, since every task is merged with the same tip, and finding the files lists its tree.
    pub(super) fn attributes(&self, commit: &ObjectId) -> PortResult<Attributes> {
        let cache = FileCache::new(&self.state_dir());
        let key = Digest::of_parts(["attributes", commit.as_str()]);
        let kept = cache.get(&key);
        if let Some(kept) = kept.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(kept);
        }
        let mut files = self.files(commit, &[])?;
        files.retain(|(path, blob)| {
            as_path(path).ends_with(ATTRIBUTES)
                && matches!(blob.mode, Mode::File | Mode::Executable)
                && disk::is_plain(path)
        });
        let entry = |(path, blob)| Entry {
            path,
            old_path: None,
            old: None,
            new: Some(blob),
        };
        let entries: Vec<Entry> = files.into_iter().map(entry).collect();
        let found = Mutex::new(Attributes::new());
        if !entries.is_empty() {
            blobs::visit(self, &Vec::from_iter(&entries), &|at, _, content| {
                if let Content::Bytes(bytes) = content {
                    let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
                    found.push((entries[at].path.clone(), bytes.into()));
                }
                ControlFlow::Continue(())
            })?;
        }
        let found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        cache.put(&key, &serde_json::to_vec(&found).expect("it has no map"));
        Ok(found)
    }
}

fn as_path(path: &RepoPath) -> &Path {
    OsStr::from_bytes(path.as_bytes()).as_ref()
}
