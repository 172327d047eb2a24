//! git-crypt looks for its keys in each worktree's own git directory, where git puts none.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::symlink;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::PortResult;

use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::FileContext;
use crate::adapters::git::parse;

const KEYS: &str = "git-crypt/keys";

/// The start of every encrypted file.
const HEADER: &[u8; 10] = b"\0GITCRYPT\0";

impl CheckoutPaths<'_> {
    /// Links each key of `from` into this git directory. With links, `git-crypt lock` in the main
    /// checkout leaves no key behind, and a container that sees this directory sees no key.
    pub fn link_keys(&self, from: &CheckoutPaths<'_>) -> PortResult<()> {
        let keys = self.git_dir.join(KEYS);
        for key in self.missing_keys(&from.git_dir) {
            let link = || {
                fs::create_dir_all(&keys)?;
                let name = key.file_name().unwrap_or_default();
                symlink(relative(&keys, &key), keys.join(name))
            };
            link().context("link", &key)?;
        }
        Ok(())
    }

    /// Whether the main checkout was unlocked after lazy made this worktree.
    pub fn lacks_keys(&self) -> bool {
        let common_dir = &self.repository.common_dir;
        !self.missing_keys(common_dir).is_empty() && self.is_task() && self.has_files()
    }

    /// Gives the worktree the keys that it lacks, and decrypts the files that are unmodified.
    pub fn decrypt(&self) -> PortResult<()> {
        if !self.lacks_keys() {
            return Ok(());
        }
        self.link_keys(&self.repository.main_paths())?;
        let (index, mut disk) = (self.index()?, Disk::new(&self.root));
        for entry in index.iter().filter(|entry| entry.stage == 0) {
            let file = disk::join(&self.root, entry.path.as_bytes());
            let mut start = [0; HEADER.len()];
            let is_encrypted = disk.probe(&entry.path)? == Found::File
                && !file.is_symlink()
                && (File::open(&file).and_then(|mut file| file.read_exact(&mut start))).is_ok()
                && start == *HEADER;
            let hash = || self.git("hash-object --no-filters --").arg(&file).run();
            if is_encrypted && parse::id(&hash()?)? == entry.blob.id {
                // Git skips a file whose timestamps match the index.
                fs::remove_file(&file).context("delete", &file)?;
                self.check_out_files(&[&entry.path])?;
            }
        }
        Ok(())
    }

    fn missing_keys(&self, git_dir: &Utf8Path) -> Vec<Utf8PathBuf> {
        let keys = git_dir.join(KEYS).read_dir_utf8().into_iter();
        let is_missing = |name: &str| {
            let own = self.git_dir.join(KEYS).join(name);
            own.symlink_metadata().is_err()
        };
        let keys = keys.flatten().flatten();
        let missing = keys.filter(|key| is_missing(key.file_name()));
        missing.map(|key| key.into_path()).collect()
    }
}

/// The relative path from `dir` to `target`, which stays valid when the repository is moved.
fn relative(dir: &Utf8Path, target: &Utf8Path) -> Utf8PathBuf {
    let shared = dir.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = dir.iter().skip(shared).map(|_| "..");
    up.chain(target.iter().skip(shared)).collect()
}
