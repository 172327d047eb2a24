//! The `Landing` port: lock the ref, look for obstacles, write the journal, change the files, and
//! only then move the ref.

pub(super) mod journal;
mod obstacles;
mod recovery;
mod scan_cache;
pub(super) mod transaction;

use std::time::Duration;

use camino::Utf8PathBuf;
use lazy_core::BranchName;
use lazy_core::internal::adapter::{
    Advance, Advanced, Blob, Busy, Change, Digest, Landing, Mode, ObjectId, PortError, PortResult,
    Recovery,
};

use self::journal::{Guard, Journal};
use self::transaction::Transaction;
use super::checkout_paths::CheckoutPaths;
use super::command::Call;
use super::error::Halt;
use super::{Repository, disk, parse};

/// A newer lock is assumed to belong to a running git, and is not reported before a landing.
const STALE_LOCK: Duration = Duration::from_secs(10);

impl Landing for Repository {
    fn obstacle(
        &self,
        branch: &BranchName,
        change: &Change,
        key: &Digest,
    ) -> PortResult<Option<Busy>> {
        let look = || {
            let holder = self.holder(branch)?;
            if let Some(checkout) = &holder {
                checkout.scan_if_changed(change, key)?;
            }
            let locks = self.locks(branch, holder.as_ref());
            Ok(locks.into_iter().find(is_stale).map(Busy::Locked))
        };
        look().or_else(|halt| match halt {
            Halt::Busy(busy) => Ok(Some(busy)),
            Halt::Failed(error) => Err(error),
        })
    }

    fn untrusted(&self, head: &ObjectId) -> PortResult<Option<Busy>> {
        match self.verify_signature(head) {
            Ok(()) => Ok(None),
            Err(Halt::Busy(busy)) => Ok(Some(busy)),
            Err(Halt::Failed(error)) => Err(error),
        }
    }

    fn advance(&self, advance: Advance<'_>) -> PortResult<Advanced> {
        let guard = self.guard()?;
        if self.has_journal() {
            let message = "An earlier merge was interrupted. Run the command again to finish it.";
            return Err(PortError::new("landing-interrupted", message));
        }
        // A symbolic ref, such as a `master` that points to `main`, is checked out under the other
        // name.
        let alias = self.git("symbolic-ref -q").arg(advance.branch.to_ref());
        let real = alias.optional()?.and_then(|full| parse::branch(&full));
        let branch = real.as_ref().unwrap_or(advance.branch);
        match self.land(Advance { branch, ..advance }, &guard) {
            Ok(landed) => Ok(landed),
            Err(halt) if self.has_journal() => Err(PortError::new(
                "landing-interrupted",
                format!(
                    "The merge into `{branch}` stopped halfway. Fix the cause, and the next lazy \
                     command will finish it.\n{}",
                    PortError::from(halt)
                ),
            )),
            Err(Halt::Failed(error)) => Err(error),
            Err(Halt::Busy(busy)) => self.refusal(advance, busy),
        }
    }

    fn finish(&self) -> PortResult<()> {
        self.delete_journal()
    }

    fn has_journal(&self) -> bool {
        self.journal_path().exists()
    }

    fn recover(&self) -> PortResult<Recovery> {
        Ok(self.settle())
    }
}

impl Repository {
    fn land(&self, advance: Advance<'_>, guard: &Guard) -> Result<Advanced, Halt> {
        let Advance { old, new, .. } = advance;
        for (_, head) in advance.verify {
            self.verify_signature(head)?;
        }
        let root =
            |holder: &Option<CheckoutPaths<'_>>| holder.as_ref().map(|found| found.root.clone());
        let mut journal = Journal {
            branch: advance.branch.clone(),
            old: old.clone(),
            new: new.clone(),
            checkout: root(&self.holder(advance.branch)?),
            others: advance
                .verify
                .iter()
                .map(|&(other, _)| other.clone())
                .collect(),
            begun: false,
            reflog: advance.reflog.into(),
            receipt: advance.receipt.into(),
        };
        self.write_journal(&journal)?;
        let mut begin = || {
            let (transaction, holder) = self.lock_branch(advance, guard)?;
            let change = holder.as_ref().map(|found| found.ready(old, new));
            let change = change.transpose()?;
            (journal.checkout, journal.begun) = (root(&holder), true);
            self.write_journal(&journal)?;
            Ok((transaction, holder, change))
        };
        let (transaction, holder, change) = begin().or_else(|halt: Halt| {
            self.delete_journal()?;
            Err(halt)
        })?;
        if let Some(found) = &holder
            && let Err(halt) = found.switch(old, new)
        {
            if found.is_untouched(&journal)? {
                self.delete_journal()?;
            }
            return Err(halt);
        }
        transaction.commit()?;

        let followed = (holder.zip(change)).or_else(|| self.catch_up(&journal, guard).ok()?);
        let Some((found, change)) = followed else {
            return Ok(Advanced::Landed {
                checkout: None,
                stale_submodules: Vec::new(),
            });
        };
        let is_submodule = |blob: &Blob| blob.mode == Mode::Submodule;
        let stale = change.entries().iter().filter(|entry| {
            let link = disk::join(&found.root, entry.path.as_bytes()).join(".git");
            entry.new.as_ref().is_some_and(is_submodule) && link.exists()
        });
        Ok(Advanced::Landed {
            stale_submodules: stale.map(|entry| entry.path.clone()).collect(),
            checkout: Some(found.root),
        })
    }

    /// Under `merge.verifySignatures`, git merges only a commit that is signed by a trusted key.
    fn verify_signature(&self, head: &ObjectId) -> Result<(), Halt> {
        if self.user_config()?.get("merge.verifysignatures").is_none() {
            return Ok(());
        }
        let wanted = self
            .git("config --type=bool merge.verifySignatures")
            .run()?;
        if wanted != b"true\n" {
            return Ok(());
        }
        let level = self.git("config gpg.minTrustLevel").optional()?;
        let level = level.as_deref().map_or("marginal".into(), parse::line);
        let call = self.git("verify-commit").ids([head]);
        let output = call
            .settings(&[&format!("gpg.minTrustLevel={level}")])
            .output()?;
        if output.status.success() {
            return Ok(());
        }
        let reason = format!(
            "`merge.verifySignatures` is set, and commit {} has no trusted signature. Sign it with \
             `git commit --amend --no-edit -S`.\n{}",
            head.short(),
            output.stderr
        );
        Err(Busy::Refused(reason.trim_end().into()).into())
    }

    /// Locks the branch at `old`, and returns the checkout that has it while it is locked.
    pub(super) fn lock_branch<'a>(
        &'a self,
        advance: Advance<'_>,
        guard: &'a Guard,
    ) -> Result<(Transaction<'a>, Option<CheckoutPaths<'a>>), Halt> {
        let (branch, guard) = (advance.branch, Some(&guard.0));
        let git_dir = |holder: &Option<CheckoutPaths<'_>>| {
            holder.as_ref().map(|checkout| checkout.git_dir.clone())
        };
        let expected = self.holder(branch)?;
        let dir = git_dir(&expected).unwrap_or_else(|| self.common_dir.clone());
        // A hook in the config finds its scripts in the user's checkout, as it does when the user
        // runs git.
        let call = Call::new(
            &self.environment,
            &self.user_checkout()?,
            Transaction::WORDS,
        );
        let hooks = advance.hooks.then(|| self.trusted_hooks()).transpose()?;
        let hooks = hooks.flatten().unwrap_or_else(|| "/dev/null".into());
        let call = call.git_dir(&dir).guarded(guard).with_hooks();
        let call = call.settings(&[&format!("core.hooksPath={hooks}")]);
        let mut requests = Transaction::update(branch, advance.old, advance.new);
        let mut locks = self.locks(branch, expected.as_ref());
        for (other, tip) in advance.verify {
            requests += &Transaction::verify(other, tip);
            locks.extend(self.locks(other, None));
        }
        let transaction =
            Transaction::prepare(call, advance.reflog, &requests).map_err(|error| {
                let lock = locks.into_iter().find(|lock| lock.exists());
                lock.map_or(Busy::Refused(error.message), Busy::Locked)
            })?;
        let holder = self.holder(branch)?;
        if git_dir(&holder) != git_dir(&expected) {
            let reason = format!(
                "`{branch}` was checked out, or switched away from, during the merge. Try again."
            );
            return Err(Busy::Refused(reason).into());
        }
        Ok((
            transaction,
            holder.map(|checkout| CheckoutPaths { guard, ..checkout }),
        ))
    }

    /// A branch that has moved is the real cause, whatever else was found.
    fn refusal(&self, advance: Advance<'_>, busy: Busy) -> PortResult<Advanced> {
        if self.tip(advance.branch)?.as_ref() != Some(advance.old) {
            return Ok(Advanced::BranchMoved);
        }
        for &(other, tip) in advance.verify {
            if self.tip(other)?.as_ref() != Some(tip) {
                return Ok(Advanced::VerifyFailed);
            }
        }
        Ok(Advanced::Busy(busy))
    }

    /// Updates a checkout that switched to the branch while the branch was moving.
    fn catch_up<'a>(
        &'a self,
        journal: &Journal,
        guard: &'a Guard,
    ) -> Result<Option<(CheckoutPaths<'a>, Change)>, Halt> {
        let Some(mut checkout) = self.holder(&journal.branch)? else {
            return Ok(None);
        };
        checkout.guard = Some(&guard.0);
        let change = checkout.ready(&journal.old, &journal.new)?;
        checkout.switch(&journal.old, &journal.new)?;
        Ok(Some((checkout, change)))
    }

    /// The user's hook directory, if it has a `reference-transaction` hook that is outside every
    /// checkout. A hook inside a checkout may be a task's, or be replaced by the task's as its
    /// files land.
    fn trusted_hooks(&self) -> PortResult<Option<Utf8PathBuf>> {
        let call = self.git("config --type=path core.hooksPath").with_hooks();
        let dir = match call.optional()? {
            Some(path) => self.main_paths().root.join(parse::line(&path)),
            None => self.common_dir.join("hooks"),
        };
        let hook = dir.join("reference-transaction");
        if !hook.exists() {
            return Ok(None);
        }
        let places = [disk::resolve(&dir)?, disk::resolve(&hook)?];
        let in_git_dir = |path: &Utf8PathBuf| path.starts_with(&self.common_dir);
        let could_write = |checkout: &CheckoutPaths<'_>| {
            let is_inside = |path: &Utf8PathBuf| path.starts_with(&checkout.root);
            (places.iter()).any(|path| is_inside(path) && !(checkout.is_main() && in_git_dir(path)))
        };
        let [dir, _] = &places;
        Ok((!self.checkouts()?.iter().any(could_write)).then(|| dir.clone()))
    }
}

fn is_stale(lock: &Utf8PathBuf) -> bool {
    let made = lock.metadata().and_then(|lock| lock.modified());
    made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age > STALE_LOCK))
}
