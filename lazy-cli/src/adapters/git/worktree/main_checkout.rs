//! The checkout that a new worktree is modelled on, and the untracked files that are copied from
//! it.

use camino::Utf8Path;
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{FileSearch, PortResult};

use super::files;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::FileContext;
use crate::adapters::git::{Main, Repository, parse};

impl Repository {
    /// The main checkout. In a bare repository that is the user's worktree of the default branch,
    /// or the git directory if there is no such worktree.
    pub(crate) fn primary_checkout(&self) -> PortResult<CheckoutPaths<'_>> {
        let main = self.main_paths();
        if self.main != Main::Bare {
            return Ok(main);
        }
        let mut checkouts = self.checkouts()?;
        checkouts.retain(|checkout| {
            checkout.has_files() && !checkout.is_task() && !checkout.is_scratch()
        });
        let (heads, default) = (self.heads_of(&checkouts)?, main.branch()?);
        let default = default.iter().map(|branch| branch.as_str());
        let found = default.chain(["main", "master"]).find_map(|name| {
            let mut branches = heads.iter().map(|head| head.branch.as_ref());
            let on_it = branches.position(|on| on.is_some_and(|on| on.as_str() == name));
            // The user may have switched that worktree to another branch for a while.
            on_it.or_else(|| {
                checkouts
                    .iter()
                    .position(|checkout| checkout.root.ends_with(name))
            })
        });
        Ok(found.map_or(main, |at| checkouts.swap_remove(at)))
    }

    pub(crate) fn find_untracked(&self, search: &dyn FileSearch) -> PortResult<Vec<RepoPath>> {
        let main = self.primary_checkout()?;
        if !main.has_files() {
            return self.main_dir().map(|_| Vec::new());
        }
        let listed = parse::paths(&main.git("ls-files -z --others --directory").run()?)?;
        let mut pending: Vec<_> = listed.into_iter().map(|path| (path, Vec::new())).collect();
        let mut found = Vec::new();
        while let Some((path, mut third_party)) = pending.pop() {
            if search.wants(&path, &third_party) {
                found.push(path);
                continue;
            }
            let place = disk::join(&main.root, path.as_bytes());
            if !place.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                continue;
            }
            if files::is_cache(&place) || files::is_repository(&place) {
                third_party.push(path.clone());
            }
            if search.enters(&path, &third_party) {
                // A folder that the user cannot read, such as a container's volume, has no entries.
                for entry in disk::entries(place).unwrap_or_default() {
                    pending.push((disk::child(&path, &entry), third_party.clone()));
                }
            }
        }
        found.sort();
        Ok(found)
    }

    /// Those of `paths` that the main checkout has and that do not yet exist in `into`.
    pub(crate) fn missing_copies(
        &self,
        paths: &[RepoPath],
        into: &Utf8Path,
    ) -> PortResult<Vec<RepoPath>> {
        let main = self.primary_checkout()?;
        let mut copyable = Vec::new();
        for path in paths {
            copyable.extend(self.source(&main, path, into)?.map(|_| path.clone()));
        }
        Ok(copyable)
    }

    pub(crate) fn copy_missing(&self, paths: &[RepoPath], into: &Utf8Path) -> PortResult<()> {
        let main = self.primary_checkout()?;
        for path in paths {
            let Some(source) = self.source(&main, path, into)? else {
                continue;
            };
            // A relative link would lead elsewhere from its new place, so its file is copied.
            let real = source.canonicalize().ok().filter(|real| real.is_file());
            let target = disk::join(into, path.as_bytes());
            files::copy_whole(real.as_ref().unwrap_or(&source), &target).context("copy", source)?;
        }
        Ok(())
    }

    /// What to copy to `path` in `into`. A bare repository may have it in its own directory.
    fn source(
        &self,
        main: &CheckoutPaths<'_>,
        path: &RepoPath,
        into: &Utf8Path,
    ) -> PortResult<Option<std::path::PathBuf>> {
        if !disk::is_plain(path) || Disk::new(into).probe(path)? != Found::Nothing {
            return Ok(None);
        }
        for root in [&main.root, self.main_dir()?] {
            let source = disk::join(root, path.as_bytes());
            let kind = disk::lstat(&source)?;
            if kind.is_some_and(|kind| kind.is_file() || kind.is_dir() || kind.is_symlink()) {
                return Ok(Some(source));
            }
        }
        Ok(None)
    }
}
