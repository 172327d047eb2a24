//! Finding the credentials that a task's commits, or its uncommitted files, add.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Branches, Merging, Objects, TaskLog, WorkFiles};
use crate::accept::Secret;
use crate::base::{Coded, RepoPath, Result, TaskCode, text};
use crate::diff::secret::{self, Match};
use crate::diff::{Blob, Entry, ObjectId};
use crate::ports::{AgentRunner, Checkout, Forge, Git, Renames, ScanMode, Worktrees};
use crate::task::Task;
use crate::view::Outline;
use crate::wording::{REMOVE_SECRETS, secrets_left_out};

/// The token that lazy itself uses. It may have no format by which to find it, as on Gitea.
pub(crate) const OWN_TOKEN: &str = "your token for the forge";

/// The files that one commit changes, or that are uncommitted.
type Diff<'a> = (Option<&'a ObjectId>, &'a [Entry]);

#[derive(Debug, thiserror::Error)]
#[error("The merge was not committed, since it would add credentials:\n{}\n\n{REMOVE_SECRETS}", text::bullets(.0, 20))]
struct SecretInMerge(Vec<Secret>);

impl Coded for SecretInMerge {
    fn code(&self) -> &'static str {
        "secret"
    }
}

impl Task {
    /// The kind of the first credential in `text` that nobody has approved as test data.
    pub(crate) fn unapproved_secret_in(&self, text: &str) -> Option<&'static str> {
        let mut found = secret::find(text.as_bytes()).into_iter();
        Some(
            found
                .find(|it| !self.approved_secrets.contains_key(&it.digest))?
                .kind,
        )
    }
}

/// Finds the credentials that a task adds.
pub(crate) struct Secrets {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) agent_runner: Arc<dyn AgentRunner>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) work_files: Arc<WorkFiles>,
}

impl Secrets {
    /// The credentials that the task's commits add, each with the first commit to add it to its file.
    pub(crate) fn in_commits(&self, outline: &Outline, merging: &Merging) -> Result<Vec<Secret>> {
        let Merging {
            upstream, range, ..
        } = merging;
        self.objects.cached("secrets", (upstream, range), || {
            let commits = self.objects.commit_diffs(upstream, &range.head)?;
            // The files of the change were searched when they were read for their summaries.
            let (change, summaries) = (outline.change.entries(), self.objects.summaries(range)?);
            let sides = change.iter().zip(&summaries).flat_map(|(entry, summary)| {
                [
                    entry.old.as_ref().filter(|_| !summary.may_have_had_secret),
                    entry.new.as_ref().filter(|_| !summary.may_have_secret),
                ]
            });
            let clean = sides.flatten().map(|blob| &blob.id).collect();

            let diffs: Vec<Diff<'_>> = commits
                .iter()
                .map(|it| (Some(&it.commit), &*it.entries))
                .collect();
            let mut secrets = self.added_secrets(&diffs, &clean)?;
            let in_change = self.added_secrets(&[(Some(&range.head), change)], &clean)?;
            let place = |secret: &Secret| (secret.path.clone(), secret.digest);
            let at_head: HashSet<_> = in_change.iter().map(place).collect();
            secrets.extend(in_change);
            let mut seen = HashSet::new();
            secrets.retain_mut(|secret| {
                secret.in_change = at_head.contains(&place(secret));
                seen.insert(place(secret))
            });
            Ok(secrets)
        })
    }

    /// The credentials that any commit from `head` back to `except` adds.
    pub(crate) fn in_history(&self, head: &ObjectId, except: &[ObjectId]) -> Result<Vec<Secret>> {
        let commits = self.git.commit_diffs(head, except)?;
        let diffs = Vec::from_iter(commits.iter().map(|it| (Some(&it.commit), &*it.entries)));
        self.added_secrets(&diffs, &HashSet::new())
    }

    /// A commit from `except` up to `head` that has the token of `forge`, and the file that it writes
    /// it to. Without a file, it is in the commit's message.
    pub(crate) fn own_token(
        &self,
        forge: &dyn Forge,
        head: &ObjectId,
        except: &[ObjectId],
    ) -> Result<Option<(ObjectId, Option<RepoPath>)>> {
        let mut messages = self.git.messages(head, except)?.into_iter();
        if let Some((commit, _)) = messages.rfind(|(_, text)| forge.has_token(text.as_bytes())) {
            return Ok(Some((commit, None)));
        }
        let commits = self.git.commit_diffs(head, except)?;
        let written = commits.iter().flat_map(|diff| {
            let entries = diff.entries.iter();
            entries.filter_map(move |it| Some((&diff.commit, (&it.path, it.new.as_ref()?))))
        });
        let (ids, files): (Vec<_>, Vec<_>) = written.unzip();
        let found =
            (self.objects).map_blobs(&files, |bytes| forge.has_token(bytes).then_some(()))?;
        let first = found.iter().position(Option::is_some);
        Ok(first.map(|at| (ids[at].clone(), Some(files[at].0.clone()))))
    }

    /// The credentials that a commit of all the work in `checkout` would add, except the approved
    /// ones.
    fn uncommitted_secrets(&self, task: &Task, checkout: &Checkout) -> Result<Vec<Secret>> {
        let snapshot =
            self.work_files
                .snapshot(task, &checkout.path, checkout.main, ScanMode::Quick)?;
        let Some(head) = checkout
            .head
            .as_ref()
            .filter(|_| !snapshot.uncommitted.is_clean())
        else {
            return Ok(Vec::new());
        };
        let git = &self.git;
        let change = git.change(head, &snapshot.tree, Renames::Ignore)?;
        let mut secrets = self.added_secrets(&[(None, change.entries())], &HashSet::new())?;
        secrets.retain(|secret| !task.approved_secrets.contains_key(&secret.digest));
        // A merge in progress brings in the target's own test data.
        if let Some(tip) = self
            .branches
            .tip(&task.target)?
            .filter(|_| !secrets.is_empty())
        {
            let mut paths: Vec<RepoPath> =
                secrets.iter().map(|secret| secret.path.clone()).collect();
            paths.dedup();
            let blobs = git.lookup(&tip, &paths)?;
            let files = paths
                .iter()
                .zip(&blobs)
                .filter_map(|(path, blob)| Some((path, blob.as_ref()?)));
            let known: HashSet<_> = self
                .secrets_in(files)?
                .into_values()
                .flatten()
                .map(|found| found.digest)
                .collect();
            secrets.retain(|secret| !known.contains(&secret.digest));
        }
        Ok(secrets)
    }

    /// The credentials that keep files of the task's checkout out of lazy's commits.
    pub(crate) fn left_out(&self, code: &TaskCode) -> Result<Vec<Secret>> {
        let (task, checkouts) = (self.log.load(code)?, self.worktrees.list()?);
        Checkout::of(&task, &checkouts).map_or(Ok(Vec::new()), |checkout| {
            self.uncommitted_secrets(&task, checkout)
        })
    }

    /// Narrows a commit of the paths `only` (all, if it is empty) to the files without a new
    /// credential. `None` if that leaves no file.
    pub(crate) fn without_secrets(
        &self,
        task: &Task,
        checkout: &Checkout,
        only: Vec<RepoPath>,
    ) -> Result<Option<Vec<RepoPath>>> {
        let secrets = self.uncommitted_secrets(task, checkout)?;
        let Some(notice) = secrets_left_out(&secrets) else {
            return Ok(Some(only));
        };
        // A merge is committed whole or not at all.
        if checkout.operation.is_some() {
            return Err(SecretInMerge(secrets).into());
        }
        self.agent_runner.log(&task.code, &notice);
        let barred: HashSet<&RepoPath> = secrets.iter().map(|secret| &secret.path).collect();
        let is_asked =
            |path: &&RepoPath| only.is_empty() || only.iter().any(|asked| path.is_within(asked));
        let uncommitted = self.worktrees.uncommitted(&checkout.path)?;
        let rest: Vec<RepoPath> = uncommitted
            .paths()
            .filter(is_asked)
            .filter(|path| !barred.contains(path))
            .cloned()
            .collect();
        Ok((!rest.is_empty()).then_some(rest))
    }

    /// The credentials that a diff has on its new side and nowhere on its old one, so that moving a
    /// credential does not count as adding it. The blobs in `clean` are known to hold none, and are
    /// not read.
    fn added_secrets(&self, diffs: &[Diff<'_>], clean: &HashSet<&ObjectId>) -> Result<Vec<Secret>> {
        let entries = || {
            (0..)
                .zip(diffs)
                .flat_map(|(diff, &(_, entries))| entries.iter().map(move |entry| (diff, entry)))
        };
        let new = entries().filter_map(|(_, entry)| Some((&entry.path, entry.new.as_ref()?)));
        let in_new = self.secrets_in(new.filter(|(_, blob)| !clean.contains(&blob.id)))?;
        let mut added: Vec<(usize, &RepoPath, &Match)> = entries()
            .flat_map(|(diff, entry)| {
                matches(&in_new, &entry.new).map(move |found| (diff, &entry.path, found))
            })
            .collect();
        // Most existing credentials are in the same file's old version, so try that before reading
        // the diff's other files.
        for whole_diff in [false, true] {
            let scope = |diff, path| (diff, (!whole_diff).then_some(path));
            let scopes: HashSet<_> = added
                .iter()
                .map(|&(diff, path, _)| scope(diff, path))
                .collect();
            let old =
                || entries().filter(|&(diff, entry)| scopes.contains(&scope(diff, &entry.path)));
            let files = old().filter_map(|(_, entry)| Some((&entry.path, entry.old.as_ref()?)));
            let in_old = self.secrets_in(files.filter(|(_, blob)| !clean.contains(&blob.id)))?;
            let known: HashSet<_> = old()
                .flat_map(|(diff, entry)| {
                    matches(&in_old, &entry.old).map(move |found| (diff, found.digest))
                })
                .collect();
            added.retain(|&(diff, _, found)| !known.contains(&(diff, found.digest)));
        }
        let secret = |(diff, path, found): (usize, &RepoPath, &Match)| Secret {
            commit: diffs[diff].0.cloned(),
            path: path.clone(),
            line: found.line,
            kind: found.kind.into(),
            digest: found.digest,
            in_change: true,
        };
        Ok(added.into_iter().map(secret).collect())
    }

    /// The credentials in each blob. A blob is read once, however often it is given.
    fn secrets_in<'a>(
        &self,
        files: impl Iterator<Item = (&'a RepoPath, &'a Blob)>,
    ) -> Result<HashMap<&'a ObjectId, Vec<Match>>> {
        let mut seen = HashSet::new();
        let files: Vec<_> = files.filter(|&(_, blob)| seen.insert(&blob.id)).collect();
        let found = self
            .objects
            .map_blobs(&files, |bytes| Some(secret::find(bytes)))?;
        let ids = files.iter().map(|&(_, blob)| &blob.id);
        Ok(ids
            .zip(found.into_iter().map(Option::unwrap_or_default))
            .collect())
    }
}

fn matches<'a>(
    found: &'a HashMap<&'a ObjectId, Vec<Match>>,
    blob: &'a Option<Blob>,
) -> impl Iterator<Item = &'a Match> {
    blob.iter().filter_map(|blob| found.get(&blob.id)).flatten()
}
