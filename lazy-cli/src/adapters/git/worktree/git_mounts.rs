//! What git needs in order to read a checkout from inside a container, and nothing more. The
//! common directory as a whole holds lazy's store, and its config may hold tokens.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{PortError, PortResult};

use crate::adapters::git::{Repository, parse};

/// The parts of the common directory that are mounted, if they exist.
const SHARED: [&str; 4] = ["refs", "reftable", "shallow", "info/exclude"];

/// The settings without which git would misread the repository or the files.
const SETTINGS: &str = "^(core\\.(repositoryformatversion|filemode|symlinks|ignorecase|autocrlf|eol\
                        |precomposeunicode|sparsecheckout|sparsecheckoutcone)\
                        |extensions\\.(objectformat|refstorage))$";

/// What to mount read-only beside a checkout.
pub struct GitMounts {
    /// Paths to mount at the same location.
    pub paths: Vec<Utf8PathBuf>,
    /// Git replaces this file, so what is mounted must be a copy that is kept up to date.
    pub packed_refs: Utf8PathBuf,
    /// The text to mount in place of each of `configs`.
    pub config: String,
    pub configs: Vec<Utf8PathBuf>,
}

impl Repository {
    /// Fails for a checkout that cannot be mounted without the common directory.
    pub fn git_mounts(&self, checkout: &Utf8Path) -> PortResult<GitMounts> {
        let mut paths = Vec::new();
        add_objects(self.common_dir.join("objects"), &mut paths);
        if self.is_isolated(checkout)? {
            paths.retain(|path| path.exists());
            return Ok(GitMounts {
                paths,
                packed_refs: self.common_dir.join("packed-refs"),
                config: String::new(),
                configs: Vec::new(),
            });
        }
        let found = self.checkout_paths(checkout)?;
        if found.is_main() || self.common_dir.starts_with(checkout) {
            let message = format!(
                "{checkout} is the main checkout. lazy never mounts it in a container, because it \
                 holds git's config and lazy's store. Nothing was run. Switch it to another \
                 branch, and lazy will create a worktree for the task."
            );
            return Err(PortError::new("main-checkout-in-container", message));
        }
        // The engine would follow a link, and mount whatever it leads to.
        let link = checkout.join(".git");
        if !link.symlink_metadata().is_ok_and(|found| found.is_file()) {
            let message = format!(
                "{link} has been changed since git created it, so nothing was run. Move it \
                 elsewhere, and run `git worktree repair` in the main checkout."
            );
            return Err(PortError::new("not-a-checkout", message));
        }
        paths.extend(SHARED.map(|name| self.common_dir.join(name)));
        paths.extend([link, found.git_dir.clone()]);
        paths.retain(|path| path.exists());

        let own_config = Some(found.git_dir.join("config.worktree")).filter(|path| path.exists());
        let settings = found.git("config --get-regexp").arg(SETTINGS).optional()?;
        let settings = parse::line(&settings.unwrap_or_default());
        Ok(GitMounts {
            paths,
            packed_refs: self.common_dir.join("packed-refs"),
            config: settings.lines().filter_map(config_entry).collect(),
            configs: (own_config
                .into_iter()
                .chain(found.submodule_configs())
                .chain([self.common_dir.join("config")]))
            .collect(),
        })
    }

    /// A directory that no task's container can write to.
    pub fn home(&self) -> Utf8PathBuf {
        self.main_paths().root
    }
}

/// Adds a directory of objects, and those that it borrows from.
fn add_objects(dir: Utf8PathBuf, found: &mut Vec<Utf8PathBuf>) {
    let real = dir.canonicalize().ok();
    if found.iter().any(|known| known.canonicalize().ok() == real) {
        return;
    }
    let alternates = fs::read_to_string(dir.join("info/alternates")).unwrap_or_default();
    found.push(dir.clone());
    for line in alternates.lines().filter(|line| !line.starts_with('#')) {
        add_objects(dir.join(line), found);
    }
}

/// Converts a setting such as `core.eol lf` to config file syntax. A key with no value is true.
fn config_entry(setting: &str) -> Option<String> {
    let (name, value) = setting.split_once(' ').unwrap_or((setting, "true"));
    let (section, key) = name.split_once('.')?;
    Some(format!("[{section}]\n{key} = {value}\n"))
}
