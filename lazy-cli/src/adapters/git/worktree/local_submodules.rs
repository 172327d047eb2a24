//! Checking out submodules in lazy's worktrees, from the main checkout's copies and with no network.
//!
//! Each gets a git directory of its own where git would put it, with the refs and config of the
//! main checkout's copy and hard links to its objects.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Change, Mode, ObjectId, PortResult};
use serde::{Deserialize, Serialize};

use super::ownership::{self, git_dir_of, write_git_file};
use super::trash::Trash;
use super::{files, index};
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::{FileContext, if_present};
use crate::adapters::git::parse::{self, IndexEntry};

/// In a git directory, the submodules that lazy has checked out, by path.
const LIST: &str = "modules/lazy-checkouts.json";

/// In a submodule's git directory, the commits that came from another copy, one on each line.
pub const COPIED_COMMITS: &str = "lazy-copied";

/// What is copied of a git directory, besides its objects.
const COPIED: [&str; 8] = [
    "HEAD",
    "config",
    "config.worktree",
    "info",
    "packed-refs",
    "refs",
    "reftable",
    "shallow",
];

/// The state in which lazy left a submodule.
#[derive(Clone, Serialize, Deserialize)]
pub struct CheckedOut {
    name: String,
    /// `None` while its files are being written.
    commit: Option<ObjectId>,
}

pub type List = BTreeMap<String, CheckedOut>;

/// A submodule that lazy checked out.
pub struct Local<'a> {
    pub checkout: CheckoutPaths<'a>,
    /// The commit that lazy checked out, if the submodule is still at it.
    pub unmoved: Option<ObjectId>,
}

impl<'a> CheckoutPaths<'a> {
    pub fn submodule_list(&self) -> List {
        let text = fs::read(self.git_dir.join(LIST)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    /// The submodule at `path`, if it still has the git directory that lazy gave it. No container
    /// can write to that, so its config is the user's own.
    pub fn local_submodule(&self, list: &List, path: &RepoPath) -> PortResult<Option<Local<'a>>> {
        let Some((path, listed)) = list.get_key_value(&*path.to_text()) else {
            return Ok(None);
        };
        let checkout = self.module(&listed.name, path);
        if !git_dir_of(&checkout.root)
            .is_some_and(|dir| ownership::is_same(&dir, &checkout.git_dir))
        {
            return Ok(None);
        }
        let head = match checkout.record("HEAD").as_deref().and_then(ObjectId::parse) {
            Some(head) => Some(head),
            None => checkout.resolve("HEAD")?,
        };
        let unmoved = head.filter(|head| listed.commit.as_ref() == Some(head));
        Ok(Some(Local { checkout, unmoved }))
    }

    /// Updates the submodules to the commits in the index. One that is not initialised in the main
    /// checkout, or whose commit no local copy has, is left empty. One with work in it stays as it
    /// is.
    pub fn update_submodules(&self) -> PortResult<()> {
        let main = self.repository.primary_checkout()?;
        if !main.git_dir.join("modules").exists() && !main.root.join(".gitmodules").exists() {
            return Ok(());
        }
        let checkouts = self.repository.checkouts()?;
        let others: Vec<_> = checkouts
            .into_iter()
            .map(|checkout| checkout.git_dir)
            .collect();
        self.update_from(&main, &others)
    }

    /// `others` are the git directories of the same repository in other worktrees.
    fn update_from(&self, main: &CheckoutPaths<'_>, others: &[Utf8PathBuf]) -> PortResult<()> {
        let (index, mut list) = (self.index()?, self.submodule_list());
        let wanted = self.named_submodules(&index)?;
        for (path, listed) in list.clone() {
            let key = RepoPath::from(path.as_str());
            let is_wanted = wanted
                .get(&path)
                .is_some_and(|(name, _)| *name == listed.name);
            let is_obsolete = || -> PortResult<bool> {
                let local = self.local_submodule(&list, &key)?.filter(|_| !is_wanted);
                local.map_or(Ok(false), |local| local.is_as_checked_out())
            };
            if Disk::new(&self.root).probe(&key)? == Found::Directory
                && (listed.commit.is_none() || is_obsolete()?)
            {
                let in_index = index::find(&index, key.as_bytes()).is_some();
                self.empty_submodule(&mut list, &path, in_index)?;
            }
        }
        for (path, (name, commit)) in wanted {
            let key = RepoPath::from(path.as_str());
            let Some(source) = main.initialised(&name, &path)? else {
                continue;
            };
            if Disk::new(&self.root).probe(&key)? != Found::Directory {
                continue;
            }
            let checkout = self.module(&name, &path);
            let old = match self.local_submodule(&list, &key)? {
                Some(local) if local.unmoved.as_ref() == Some(commit) => local.unmoved,
                Some(local) if local.is_as_checked_out()? => local.unmoved,
                None if disk::entries(&checkout.root)?.is_empty() => None,
                _ => continue,
            };
            let copies = others.iter().map(|dir| dir.join("modules").join(&name));
            let copies: Vec<_> = [source.git_dir.clone()].into_iter().chain(copies).collect();
            if old.as_ref() != Some(commit) {
                if !checkout.obtain(commit, &source, &copies)? {
                    self.empty_submodule(&mut list, &path, true)?;
                    continue;
                }
                if let Some(old) = &old {
                    let call = checkout.git("diff-tree -r -z --no-abbrev --ignore-submodules=none");
                    let change = Change::new(parse::diff(&call.ids([old, commit]).run()?)?);
                    checkout.ready_for(&change, old, commit)?;
                }
                let mut record = |commit: Option<&ObjectId>| {
                    let (name, commit) = (name.clone(), commit.cloned());
                    list.insert(path.clone(), CheckedOut { name, commit });
                    self.save(&list)
                };
                record(None)?;
                checkout.move_to(old.as_ref(), commit)?;
                record(Some(commit))?;
            }
            checkout.update_from(&source, &copies)?;
        }
        Ok(())
    }

    /// By path, the name and the commit of each submodule that the index and `.gitmodules` have.
    fn named_submodules<'i>(
        &self,
        index: &'i [IndexEntry],
    ) -> PortResult<BTreeMap<String, (String, &'i ObjectId)>> {
        let Some(file) = index::find(index, b".gitmodules") else {
            return Ok(BTreeMap::new());
        };
        let call = self.git("config -z --blob").ids([&file.blob.id]);
        // A task may have broken `.gitmodules`, in which case there are no submodules.
        let output = call
            .args(["--get-regexp", r"^submodule\..*\.path$"])
            .output()?;
        let entries = output.stdout.split(|byte| *byte == 0).filter_map(|entry| {
            let (key, path) = str::from_utf8(entry).ok()?.split_once('\n')?;
            let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
            let entry = index::find(index, path.as_bytes())?;
            (entry.blob.mode == Mode::Submodule && entry.stage == 0).then_some(())?;
            disk::is_plain(&name.into()).then_some((name, (path, &entry.blob.id)))
        });
        let by_name: BTreeMap<_, _> = entries.collect();
        // Git refuses a git directory inside another submodule's, too.
        let is_inside = |name: &str| {
            let mut above = Utf8Path::new(name).ancestors().skip(1);
            above.any(|dir| by_name.contains_key(dir.as_str()))
        };
        let named = by_name.iter().filter(|(name, _)| !is_inside(name));
        Ok((named.map(|(name, (path, id))| (path.to_string(), (name.to_string(), *id)))).collect())
    }

    fn module(&self, name: &str, path: &str) -> CheckoutPaths<'a> {
        let git_dir = self.git_dir.join("modules").join(name);
        self.repository.site_at(git_dir, self.root.join(path))
    }

    /// This checkout's copy of a submodule, unless the user has not initialised it.
    fn initialised(&self, name: &str, path: &str) -> PortResult<Option<CheckoutPaths<'a>>> {
        let mut checkout = self.module(name, path);
        if !checkout.git_dir.join("HEAD").is_file() {
            // A repository that was added in place keeps its git directory inside the checkout.
            checkout.git_dir = checkout.root.join(".git");
            return Ok(checkout.git_dir.join("HEAD").is_file().then_some(checkout));
        }
        if checkout.root.join(".git").exists() {
            return Ok(Some(checkout));
        }
        // The task may have moved the submodule. `git submodule deinit` unsets this.
        let call = self
            .repository
            .git_in(&checkout.git_dir, "config core.worktree");
        Ok(call.output()?.status.success().then_some(checkout))
    }

    /// Gives this submodule a git directory that has `commit`, if any of `copies` has.
    fn obtain(
        &self,
        commit: &ObjectId,
        source: &CheckoutPaths<'_>,
        copies: &[Utf8PathBuf],
    ) -> PortResult<bool> {
        let has_commit = |git_dir: &Utf8Path| {
            let call = self.repository.site_at(git_dir.into(), self.root.clone());
            let call = call.git("cat-file -e").env("GIT_ALLOW_PROTOCOL", "");
            git_dir.join("HEAD").is_file() && call.ids([commit]).run().is_ok()
        };
        if has_commit(&self.git_dir) {
            return Ok(true);
        }
        let Some(holder) = copies.iter().find(|copy| has_commit(copy)) else {
            return Ok(false);
        };
        if !self.git_dir.exists() {
            self.copy_git_dir(source)?;
        }
        link_objects(holder, &self.git_dir)?;
        Ok(true)
    }

    fn copy_git_dir(&self, source: &CheckoutPaths<'_>) -> PortResult<()> {
        let draft = Utf8PathBuf::from(format!("{}.lazy-draft", self.git_dir));
        let (from, to) = (source.git_dir.as_std_path(), draft.as_std_path());
        let copy = || {
            files::delete_tree(to)?;
            fs::create_dir_all(to)?;
            let mut present = COPIED.iter().filter(|name| from.join(name).exists());
            present.try_for_each(|name| files::copy_tree(&from.join(name), &to.join(name)))
        };
        copy().context("copy", from)?;
        // Link the objects after copying the refs, so that no ref names an object that is missing.
        link_objects(&source.git_dir, &draft)?;
        let checkout = self.repository.site_at(draft.clone(), self.root.clone());
        checkout.link_keys(source)?;
        checkout.add_copied_commits(
            &checkout
                .git("rev-parse --branches --glob=refs/stash*")
                .run()?,
        )?;
        fs::rename(&draft, &self.git_dir).context("create", &self.git_dir)
    }

    fn add_copied_commits(&self, lines: &[u8]) -> PortResult<()> {
        let path = self.git_dir.join(COPIED_COMMITS);
        (disk::open_lock(&path)?.write_all(lines)).context("write", path)
    }

    fn move_to(&self, old: Option<&ObjectId>, new: &ObjectId) -> PortResult<()> {
        self.add_copied_commits(format!("{new}\n").as_bytes())?;
        match old {
            Some(old) => {
                self.switch(old, new)?;
            }
            None => {
                self.connect()?;
                self.fill(new.as_str())?;
            }
        }
        let call = self.git("update-ref --no-deref HEAD").ids([new]);
        call.settings(&["core.logAllRefUpdates=false"])
            .run()
            .map(drop)
    }

    /// Points a submodule's folder and its git directory at each other.
    fn connect(&self) -> PortResult<()> {
        let configs = ["config", "config.worktree"].map(|name| self.git_dir.join(name));
        for config in configs.iter().filter(|config| config.exists()) {
            let call = self.repository.git("config --file").arg(config);
            call.args(["core.worktree", self.root.as_str()]).run()?;
        }
        write_git_file(&self.root, &self.git_dir)
    }

    /// Removes a submodule's files, if lazy checked it out. Some may be ignored ones, so they go to
    /// the trash. Git expects an empty folder for one that is `in_index`.
    fn empty_submodule(&self, list: &mut List, path: &str, in_index: bool) -> PortResult<()> {
        if list.remove(path).is_none() {
            return Ok(());
        }
        let root = self.root.join(path);
        Trash::unlisted(self, "submodule").take(root.as_std_path(), path.as_bytes())?;
        if in_index {
            fs::create_dir(&root).context("create", root)?;
        }
        self.save(list)
    }

    fn save(&self, list: &List) -> PortResult<()> {
        let path = self.git_dir.join(LIST);
        let text = serde_json::to_vec(list).map_err(Into::into);
        (text.and_then(|text| files::write_whole(&path, &text))).context("write", path)
    }

    /// Connects each submodule to its git directory again, after either of them has moved.
    pub fn relink_submodules(&self) -> PortResult<()> {
        let modules = self.git_dir.join("modules");
        if !modules.exists() {
            return Ok(());
        }
        let mut disk = Disk::new(&self.root);
        for entry in self.index()? {
            if entry.blob.mode != Mode::Submodule || disk.probe(&entry.path)? != Found::Directory {
                continue;
            }
            let root = disk::utf8(disk::join(&self.root, entry.path.as_bytes()))?;
            let old = git_dir_of(&root).unwrap_or_default();
            let names = old.as_str().match_indices("/modules/");
            let mut dirs = names.map(|(at, word)| modules.join(&old.as_str()[at + word.len()..]));
            let is_git_dir = |dir: &Utf8PathBuf| {
                !dir.iter().any(|name| name == "..")
                    && dir.starts_with(&modules)
                    && dir.join("HEAD").is_file()
            };
            if let Some(git_dir) = dirs.find(is_git_dir) {
                let checkout = self.repository.site_at(git_dir, root);
                checkout.connect()?;
                checkout.relink_submodules()?;
            }
        }
        Ok(())
    }

    /// The config files of the submodules, which may hold tokens.
    pub fn submodule_configs(&self) -> BTreeSet<Utf8PathBuf> {
        let (mut configs, mut pending) = (BTreeSet::new(), vec![self.git_dir.join("modules")]);
        while let Some(dir) = pending.pop() {
            if dir.join("HEAD").is_file() {
                let files = ["config", "config.worktree"].map(|name| dir.join(name));
                configs.extend(files.into_iter().filter(|file| file.is_file()));
                pending.push(dir.join("modules"));
            } else {
                let entries = dir.read_dir_utf8().into_iter().flatten().flatten();
                pending.extend(entries.map(|entry| entry.into_path()));
            }
        }
        configs
    }
}

impl Local<'_> {
    /// Whether the submodule is at the commit that lazy checked out, with nothing uncommitted.
    pub fn is_as_checked_out(&self) -> PortResult<bool> {
        Ok(self.unmoved.is_some() && self.checkout.survey()?.uncommitted().is_clean())
    }
}

/// Gives one git directory the objects of another. Git never changes an object's file.
fn link_objects(from: &Utf8Path, to: &Utf8Path) -> PortResult<()> {
    for name in ["objects", "lfs/objects"] {
        let (source, target) = (from.join(name), to.join(name));
        let linked = files::link_tree(source.as_std_path(), target.as_std_path());
        if_present(linked).context("copy", source)?;
    }
    Ok(())
}
