//! Files that git calls modified although nobody has touched them.
//!
//! Git converts a file before it compares it. If the file was committed before its `text`, `eol` or
//! `filter` rule, the result is not the committed blob, even in a fresh checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Cache, Change, Digest, Mode, PortResult};

use super::index::{self, TemporaryIndex, Version};
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::FileContext;
use crate::adapters::git::parse;
use crate::adapters::store::FileCache;

const ATTRIBUTES: &str = "check-attr -z --stdin text eol crlf filter ident working-tree-encoding";

/// A file can be written twice within this interval without its timestamps changing.
const CLOCK_GRAIN: Duration = Duration::from_secs(1);

/// How many paths go on one command line.
const MOST_ARGUMENTS: usize = 100;

impl CheckoutPaths<'_> {
    /// Of the files that git calls modified, those that match the commit, either exactly or as git
    /// would check them out.
    pub fn untouched(&self, files: &[Version<'_>]) -> PortResult<BTreeSet<RepoPath>> {
        let mut disk = Disk::new(&self.root);
        let mut regular = Vec::new();
        for &(path, blob) in files {
            if matches!(blob.mode, Mode::File | Mode::Executable)
                && disk.probe(path)? == Found::File
            {
                let found = disk::lstat(&disk::join(&self.root, path.as_bytes()))?;
                regular
                    .extend((found.filter(Metadata::is_file)).map(|found| ((path, blob), found)));
            }
        }
        if regular.is_empty() {
            return Ok(BTreeSet::new());
        }
        let (cache, key) = (FileCache::new(&self.repository.state_dir()), key(&regular));
        if let Some(known) = key.and_then(|key| cache.get(&key)) {
            return Ok(parse::paths(&known)?.into_iter().collect());
        }
        let untouched = self.compare(regular)?;
        if let Some(key) = key {
            cache.put(&key, &index::path_list(&untouched));
        }
        Ok(untouched)
    }

    /// Deletes the untouched files that `change` replaces and that git would refuse to overwrite,
    /// and returns them.
    pub fn delete_untouched(&self, change: &Change) -> PortResult<BTreeSet<RepoPath>> {
        let touched = self.git("diff-files -z --name-only --ignore-submodules");
        let touched: BTreeSet<_> = parse::paths(&touched.run()?)?.into_iter().collect();
        let replaced: Vec<_> = (change.entries().iter())
            .filter(|entry| touched.contains(&entry.path))
            .filter_map(|entry| Some((&entry.path, entry.old.as_ref()?)))
            .collect();
        let untouched = self.untouched(&replaced)?;
        for path in &untouched {
            let file = disk::join(&self.root, path.as_bytes());
            fs::remove_file(&file).context("delete", file)?;
        }
        Ok(untouched)
    }

    fn compare(&self, mut files: Vec<(Version<'_>, Metadata)>) -> PortResult<BTreeSet<RepoPath>> {
        let converted = self.converted(files.iter().map(|((path, _), _)| *path))?;
        files.retain(|((path, _), _)| converted.contains(path));
        let keeps_mode = |((_, blob), found): &(Version<'_>, Metadata)| {
            (blob.mode == Mode::Executable) == (found.mode() & 0o100 != 0)
        };
        if !files.iter().all(keeps_mode) {
            let trusted = self.git("config --type=bool core.fileMode").optional()?;
            files.retain(|file| keeps_mode(file) || trusted.as_deref() == Some(b"false\n"));
        }

        let (mut untouched, mut others) = (BTreeSet::new(), Vec::new());
        for files in files.chunks(MOST_ARGUMENTS) {
            let paths = (files.iter()).map(|((path, _), _)| {
                Path::new(&self.root).join(OsStr::from_bytes(path.as_bytes()))
            });
            let ids = self.git("hash-object --no-filters --").args(paths).run()?;
            for (&((path, blob), _), id) in files.iter().zip(parse::ids(&ids)?) {
                match id == blob.id {
                    true => untouched.extend([path.clone()]),
                    false => others.push((path, blob)),
                }
            }
        }
        if others.is_empty() {
            return Ok(untouched);
        }
        let (_dir, fresh) = disk::temporary()?;
        TemporaryIndex::new(self, others.iter().copied())?.export(&fresh)?;
        for (path, _) in others {
            let [one, other] = [&self.root, &fresh].map(|root| disk::join(root, path.as_bytes()));
            // A file that a filter failed to write counts as edited.
            if is_identical(&one, &other).unwrap_or(false) {
                untouched.insert(path.clone());
            }
        }
        Ok(untouched)
    }

    /// Those of `paths` that git converts whatever was committed, which `text=auto` does not.
    fn converted<'p>(
        &self,
        paths: impl Iterator<Item = &'p RepoPath>,
    ) -> PortResult<BTreeSet<RepoPath>> {
        let output = self.git(ATTRIBUTES).input(index::path_list(paths)).run()?;
        let fields: Vec<_> = output.split(|byte| *byte == 0).collect();
        let mut rules = BTreeMap::<_, BTreeMap<_, _>>::new();
        for &[path, name, value] in fields.as_chunks().0 {
            if value != b"unspecified" && value != b"unset" {
                rules.entry(path).or_default().insert(name, value);
            }
        }
        rules.retain(|_, rules| {
            let is_auto = rules.get(&b"text"[..]).is_some_and(|text| *text == b"auto");
            !is_auto || rules.keys().any(|name| *name != b"text" && *name != b"eol")
        });
        Ok(rules.into_keys().map(RepoPath::from_bytes).collect())
    }
}

/// A key for these files in their current state. `None` if any was written just now.
fn key(files: &[(Version<'_>, Metadata)]) -> Option<Digest> {
    let settled = (SystemTime::UNIX_EPOCH + CLOCK_GRAIN).elapsed().ok()?;
    let mut parts = vec![b"untouched".to_vec()];
    for ((path, blob), found) in files {
        let seconds = found.ctime().try_into().ok()?;
        let changed = Duration::new(seconds, found.ctime_nsec().try_into().ok()?);
        (changed < settled).then_some(())?;
        let (mode, id) = (blob.mode.octal(), &blob.id);
        let state = format!("{mode} {id} {} {} {changed:?}", found.ino(), found.len());
        parts.extend([path.as_bytes().to_vec(), state.into_bytes()]);
    }
    Some(Digest::of_parts(parts))
}

fn is_identical(one: &Path, other: &Path) -> io::Result<bool> {
    let mut one = BufReader::new(File::open(one)?);
    let mut other = BufReader::new(File::open(other)?);
    loop {
        let (these, those) = (one.fill_buf()?, other.fill_buf()?);
        let length = these.len().min(those.len());
        if length == 0 || these[..length] != those[..length] {
            return Ok(these.is_empty() && those.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}
