//! Checkouts as the common directory records them. lazy never lets git follow a checkout's own
//! `.git` file, since whoever works there can point it at another repository.

use std::fs::{self, File};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::BranchName;
use lazy_core::internal::adapter::{Busy, ObjectId, Operation, PortError, PortResult};

use super::command::Call;
use super::error::Halt;
use super::parse::{self, Head};
use super::worktree::{gate_checkout, ownership};
use super::{Main, Repository, disk};

/// A checkout's directory, with its git directory.
#[derive(Clone, Debug)]
pub struct CheckoutPaths<'a> {
    pub repository: &'a Repository,
    pub git_dir: Utf8PathBuf,
    pub root: Utf8PathBuf,
    /// Passed to [`Call::guarded`] for every call.
    pub guard: Option<&'a File>,
}

/// The operation in progress in a checkout.
#[derive(Default)]
pub struct Activity {
    pub operation: Option<Operation>,
    /// The branches that a rebase or a bisect will come back to.
    pub held: Vec<BranchName>,
}

impl Repository {
    pub(super) fn site_at(&self, git_dir: Utf8PathBuf, root: Utf8PathBuf) -> CheckoutPaths<'_> {
        CheckoutPaths {
            repository: self,
            git_dir,
            root,
            guard: None,
        }
    }

    /// The main checkout. If its location is unknown, the git directory is used as its root.
    pub(super) fn main_paths(&self) -> CheckoutPaths<'_> {
        let root = self.main_dir().unwrap_or(&self.common_dir);
        self.site_at(self.common_dir.clone(), root.into())
    }

    /// The main checkout, then the linked worktrees.
    pub(super) fn checkouts(&self) -> PortResult<Vec<CheckoutPaths<'_>>> {
        let mut checkouts = self.recorded_checkouts()?;
        checkouts.retain(|checkout| !checkout.is_foreign());
        checkouts.insert(0, self.main_paths());
        Ok(checkouts)
    }

    /// The linked worktrees that are registered. In a copied repository, they belong to the
    /// original.
    pub(super) fn recorded_checkouts(&self) -> PortResult<Vec<CheckoutPaths<'_>>> {
        let records = disk::entries(self.common_dir.join("worktrees"))?;
        let names = records.iter().map(|record| record.file_name());
        let mut checkouts: Vec<_> = names
            .filter_map(|name| self.linked_checkout(name.to_str()?))
            .collect();
        checkouts.sort_by(|a, b| a.root.as_str().cmp(b.root.as_str()));
        Ok(checkouts)
    }

    fn linked_checkout(&self, name: &str) -> Option<CheckoutPaths<'_>> {
        let git_dir = self.common_dir.join("worktrees").join(name);
        let root = ownership::root_of(&git_dir)?;
        Some(self.site_at(git_dir, root))
    }

    /// The checkout that is registered at `root`, whether or not its directory is there.
    pub(super) fn find_checkout(&self, root: &Utf8Path) -> PortResult<Option<CheckoutPaths<'_>>> {
        // A worktree's record usually has the name of its directory.
        let namesake = root.file_name().and_then(|name| self.linked_checkout(name));
        let namesake = namesake.filter(|checkout| !checkout.is_foreign());
        let mut likely = namesake.into_iter().chain([self.main_paths()]);
        if let Some(checkout) = likely.find(|checkout| checkout.root == root) {
            return Ok(Some(checkout));
        }
        let root = disk::resolve(root)?;
        let same = |checkout: &CheckoutPaths<'_>| {
            disk::resolve(&checkout.root).is_ok_and(|real| real == root)
        };
        Ok(self.checkouts()?.into_iter().find(same))
    }

    /// The checkout at `root`, which must be there.
    pub(super) fn checkout_paths(&self, root: &Utf8Path) -> PortResult<CheckoutPaths<'_>> {
        let checkout = self.find_checkout(root)?.filter(CheckoutPaths::has_files);
        checkout.ok_or_else(|| {
            let message = format!(
                "{root} is not a checkout of this repository. If it was moved, run \
                 `git worktree repair` in its new place."
            );
            PortError::new("not-a-checkout", message)
        })
    }

    /// What each of `checkouts` has checked out. `worktree list` takes 8 ms for fifty, so it runs
    /// only if reading the `HEAD` files is not enough. If it does not run, a branch is returned
    /// without its commit.
    pub(super) fn heads_of(&self, checkouts: &[CheckoutPaths<'_>]) -> PortResult<Vec<Head>> {
        if let Some(heads) = checkouts.iter().map(CheckoutPaths::head_on_file).collect() {
            return Ok(heads);
        }
        let list = || self.git("worktree list --porcelain -z").run();
        // Git dies on the half-written record of a worktree that is being added or removed.
        let listed = parse::worktrees(&list().or_else(|_| list()).or_else(|_| list())?)?;
        let head = |checkout: &CheckoutPaths<'_>| {
            // The main checkout comes first, though not always under its real path.
            let mut listed = listed.iter();
            let found =
                listed.find(|(path, _)| checkout.is_main() || path == checkout.root.as_str());
            found.map(|(_, head)| head.clone()).unwrap_or_default()
        };
        Ok(checkouts.iter().map(head).collect())
    }
}

impl<'a> CheckoutPaths<'a> {
    pub fn git(&self, words: &'static str) -> Call<'a> {
        Call::new(&self.repository.environment, &self.root, words)
            .git_dir(&self.git_dir)
            .work_tree(self.repository, &self.root)
            .guarded(self.guard)
    }

    pub fn is_main(&self) -> bool {
        self.git_dir == self.repository.common_dir
    }

    pub fn is_bare(&self) -> bool {
        self.is_main() && self.repository.main == Main::Bare
    }

    /// Whether the checkout has a complete working directory at its registered path.
    pub fn has_files(&self) -> bool {
        self.root != self.git_dir && self.root.is_dir() && !self.is_unfinished()
    }

    /// The text of a file in its git directory.
    pub fn record(&self, name: &str) -> Option<String> {
        let bytes = fs::read(self.git_dir.join(name)).ok()?;
        Some(parse::line(&bytes))
    }

    /// The object that `revision` names here.
    pub fn resolve(&self, revision: &'static str) -> PortResult<Option<ObjectId>> {
        let id = self.git("rev-parse -q --verify").arg(revision).optional()?;
        id.as_deref().map(parse::id).transpose()
    }

    /// The tree of `HEAD`, which is empty on a branch with no commit.
    pub fn head_tree(&self) -> PortResult<ObjectId> {
        (self.resolve("HEAD^{tree}")?).map_or_else(|| self.git("mktree").id(), Ok)
    }

    pub fn branch(&self) -> PortResult<Option<BranchName>> {
        if let Some(head) = self.head_on_file() {
            return Ok(head.branch);
        }
        let call = self
            .repository
            .git_in(&self.git_dir, "symbolic-ref -q HEAD");
        Ok(call.optional()?.and_then(|full| parse::branch(&full)))
    }

    /// What the `HEAD` file says, unless it is a link or, under reftable, a dummy.
    fn head_on_file(&self) -> Option<Head> {
        let text = self.record("HEAD")?;
        let (branch, commit) = match text.strip_prefix("ref: ") {
            Some(full) => (Some(parse::branch(full.as_bytes())?), None),
            None if self.git_dir.join("HEAD").is_symlink() => return None,
            None => (None, Some(ObjectId::parse(&text)?)),
        };
        Some(Head { branch, commit })
    }

    pub fn activity(&self) -> PortResult<Activity> {
        let entries = disk::entries(&self.git_dir)?;
        let names: Vec<_> = entries.iter().map(fs::DirEntry::file_name).collect();
        let has = |name: &str| names.iter().any(|found| found == name);
        // Under reftable these are refs and not files, but they come with a `MERGE_MSG` file.
        let has_ref = |name| -> PortResult<bool> {
            let maybe = has("reftable") && has("MERGE_MSG") && self.has_files();
            Ok(has(name) || maybe && self.resolve(name)?.is_some())
        };
        let next_step = has("sequencer").then(|| self.record("sequencer/todo"));
        let next_step = next_step.flatten().unwrap_or_default();
        let operation = if has("rebase-merge") || has("rebase-apply") {
            Operation::Rebase
        } else if has("MERGE_HEAD") {
            Operation::Merge
        } else if next_step.starts_with("pick") || has_ref("CHERRY_PICK_HEAD")? {
            Operation::CherryPick
        } else if next_step.starts_with("revert") || has_ref("REVERT_HEAD")? {
            Operation::Revert
        } else if has("BISECT_START") {
            Operation::Bisect
        } else if has(gate_checkout::MARKER) {
            Operation::Check
        } else {
            return Ok(Activity::default());
        };
        Ok(Activity {
            operation: Some(operation),
            held: self.held(),
        })
    }

    /// Fails if any git operation other than `allowed` is in progress here.
    pub fn require_idle(&self, allowed: Option<Operation>) -> Result<(), Halt> {
        match self.activity()?.operation {
            Some(operation) if Some(operation) != allowed => Err(self.busy_with(operation).into()),
            _ => Ok(()),
        }
    }

    pub fn busy_with(&self, operation: Operation) -> Busy {
        Busy::Operation {
            checkout: self.root.clone(),
            operation,
        }
    }

    fn held(&self) -> Vec<BranchName> {
        let files = [
            "rebase-merge/head-name",
            "rebase-apply/head-name",
            "rebase-merge/update-refs",
            gate_checkout::MARKER,
        ];
        let texts: Vec<_> = files.iter().filter_map(|file| self.record(file)).collect();
        let lines = texts.iter().flat_map(|text| text.lines());
        let rebased = lines.filter_map(|line| parse::branch(line.as_bytes()));
        let start = self.record("BISECT_START");
        let bisected = start.filter(|start| ObjectId::parse(start).is_none());
        (rebased.chain(bisected.and_then(|name| name.parse().ok()))).collect()
    }
}
