//! Which worktrees are this repository's, after it was moved or copied.
//!
//! A worktree's record names its folder, and the folder's `.git` file names the record. A move
//! breaks the second link. A copy leaves two records of one folder, and git warns about neither.

use std::fs;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{PortError, PortResult, Repair};

use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::error::FileContext;
use crate::adapters::git::{Repository, disk, parse};

/// In a record, a hard link to the worktree's `.git` file. A rename keeps it and a copy does not,
/// so it distinguishes the original from its copies even when the original has been renamed.
const HARD_LINK: &str = "lazy-gitfile";

/// Where a worktree's `.git` file points.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// To this record, or to no worktree's record at all.
    Ours,
    /// To the place that this record was moved from.
    Broken,
    /// To another repository's record of the same folder.
    Foreign,
}

impl CheckoutPaths<'_> {
    /// Whether the folder is another repository's worktree.
    pub fn is_foreign(&self) -> bool {
        self.link() == Link::Foreign
    }

    fn link(&self) -> Link {
        let is_elsewhere = |record: &Utf8PathBuf| !is_same(record, &self.git_dir);
        let Some(record) = record_of(&self.root).filter(is_elsewhere) else {
            return Link::Ours;
        };
        let file = self.root.join(".git");
        let has_other_owner = file.metadata().is_ok_and(|file| file.nlink() > 1)
            && self.git_dir.join(HARD_LINK).exists()
            && !is_same(&file, &self.git_dir.join(HARD_LINK));
        if has_other_owner || root_of(&record).is_some_and(|root| is_same(&root, &self.root)) {
            Link::Foreign
        } else {
            Link::Broken
        }
    }

    /// Makes the hard link, unless the folder is on another file system.
    pub fn mark_owner(&self) {
        let link = self.git_dir.join(HARD_LINK);
        let _ = fs::remove_file(&link);
        let _ = fs::hard_link(self.root.join(".git"), link);
    }

    /// Where the folder is, if it was moved or copied together with the repository.
    fn new_root(&self) -> Option<Utf8PathBuf> {
        let mut places = self.repository.common_dir.ancestors().flat_map(|new_base| {
            (self.root.ancestors().skip(1)).map(move |old_base| (old_base, new_base))
        });
        places.find_map(|(old_base, new_base)| {
            let root = rebased(&self.root, old_base, new_base)?;
            let record = record_of(&root).filter(|_| root != self.root)?;
            let old_record = rebased(&self.git_dir, new_base, old_base)?;
            (record == old_record || record == self.git_dir).then_some(root)
        })
    }

    fn needs_repair(&self) -> bool {
        self.link() != Link::Ours
            || self.is_unfinished()
            || self.lacks_keys()
            || !self.root.exists() && self.new_root().is_some()
    }

    fn repair(&self) -> PortResult<Option<Repair>> {
        let link = self.link();
        let is_away = link == Link::Foreign || !self.root.exists();
        if let Some(root) = is_away.then(|| self.new_root()).flatten() {
            let moved = self.repository.site_at(self.git_dir.clone(), root);
            moved.relink()?;
            let file = self.git_dir.join("gitdir");
            fs::write(&file, format!("{}/.git\n", moved.root)).context("write", file)?;
            let (from, to) = (self.root.clone(), moved.root);
            return Ok(Some(Repair::Moved { from, to }));
        }
        if link == Link::Foreign {
            self.disown()?;
            return Ok(Some(Repair::Disowned(self.root.clone())));
        }
        if self.is_unfinished() {
            return self.drop_if_abandoned().map(|()| None);
        }
        if link == Link::Broken {
            self.relink()?;
            return Ok(Some(Repair::Relinked(self.root.clone())));
        }
        self.decrypt().map(|()| None)
    }

    /// The worktree's own `.git` file comes last, so that an interrupted repair is retried.
    fn relink(&self) -> PortResult<()> {
        self.relink_submodules()?;
        write_git_file(&self.root, &self.git_dir)?;
        if self.is_task() {
            self.mark_owner();
        }
        Ok(())
    }

    /// Moves the record to where git does not see it. It is kept, because it holds an index and
    /// perhaps commits.
    fn disown(&self) -> PortResult<()> {
        let kept = self.repository.state_dir().join("copied-worktrees");
        fs::create_dir_all(&kept).context("create", &kept)?;
        let name = self.git_dir.file_name().unwrap_or_default();
        let mut places = (1..).map(|number| kept.join(format!("{name}.{number}")));
        let place = places.find(|place| !place.exists()).unwrap_or_default();
        fs::rename(&self.git_dir, place).context("move", &self.git_dir)
    }
}

impl Repository {
    /// Starts no process and takes no lock if nothing needs repair.
    pub(crate) fn repair_worktrees(&self) -> PortResult<Vec<Repair>> {
        if !self
            .recorded_checkouts()?
            .iter()
            .any(CheckoutPaths::needs_repair)
        {
            return Ok(Vec::new());
        }
        self.with_registry(|| {
            let mut checkouts = self.recorded_checkouts()?;
            checkouts.retain(CheckoutPaths::needs_repair);
            let repairs = checkouts.iter().map(CheckoutPaths::repair);
            repairs.filter_map(Result::transpose).collect()
        })
    }
}

/// If `path` is in a worktree that was moved or copied together with its repository, points the
/// worktree at that repository. Git would fail there, or work on the original.
pub fn follow_repository(path: &Utf8Path) -> PortResult<()> {
    let Ok(path) = path.canonicalize_utf8() else {
        return Ok(());
    };
    let root = path.ancestors().find(|dir| dir.join(".git").exists());
    let Some((root, record)) = root.and_then(|root| Some((root, record_of(root)?))) else {
        return Ok(());
    };
    if root_of(&record).is_some_and(|recorded| is_same(&recorded, root)) {
        return Ok(());
    }
    let mut places = (root.ancestors().skip(1))
        .flat_map(|new_base| (record.ancestors()).map(move |old_base| (old_base, new_base)));
    let found = places.find_map(|(old_base, new_base)| {
        let moved = rebased(&record, old_base, new_base).filter(|moved| *moved != record)?;
        (root_of(&moved)? == rebased(root, new_base, old_base)?).then_some(moved)
    });
    match found {
        Some(record) => write_git_file(root, &record),
        None if record.exists() => Ok(()),
        None => Err(PortError::new(
            "not-a-repository",
            format!(
                "{root} is a worktree whose git directory, {record}, is gone. If the repository \
                 was moved, run `lazy list` in its new place, which repairs its worktrees."
            ),
        )),
    }
}

/// The git directory that the `.git` file in `root` names.
pub fn git_dir_of(root: &Utf8Path) -> Option<Utf8PathBuf> {
    let named = first_line(&root.join(".git"))?;
    match Utf8Path::new(named.strip_prefix("gitdir: ")?) {
        path if path.is_absolute() => Some(path.into()),
        path => disk::resolve(&root.join(path)).ok(),
    }
}

pub fn write_git_file(root: &Utf8Path, git_dir: &Utf8Path) -> PortResult<()> {
    let file = root.join(".git");
    fs::write(&file, format!("gitdir: {git_dir}\n")).context("write", file)
}

/// The worktree's record that the `.git` file in `root` names.
pub fn record_of(root: &Utf8Path) -> Option<Utf8PathBuf> {
    git_dir_of(root).filter(|dir| dir.parent().is_some_and(|dir| dir.ends_with("worktrees")))
}

/// The folder that a worktree's record names.
pub fn root_of(record: &Utf8Path) -> Option<Utf8PathBuf> {
    let named = Utf8PathBuf::from(first_line(&record.join("gitdir"))?);
    match named.parent()? {
        root if root.is_absolute() => Some(root.into()),
        root => disk::resolve(&record.join(root)).ok(),
    }
}

/// Reads only a small regular file, as anything may have been put in the place of a `.git` file.
fn first_line(file: &Utf8Path) -> Option<String> {
    let found = file.symlink_metadata().ok()?;
    (found.is_file() && found.len() < 16 << 10).then_some(())?;
    Some(parse::line(&fs::read(file).ok()?))
}

/// Whether two paths name one file, also through a link or a bind mount.
pub fn is_same(one: &Utf8Path, other: &Utf8Path) -> bool {
    let identity = |path: &Utf8Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    one == other || identity(one).is_some_and(|one| identity(other) == Some(one))
}

fn rebased(path: &Utf8Path, from: &Utf8Path, to: &Utf8Path) -> Option<Utf8PathBuf> {
    Some(to.join(path.strip_prefix(from).ok()?))
}
