//! Writing commits, and committing a checkout's files to its branch.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::time::Duration;

use camino::Utf8Path;
use lazy_core::internal::adapter::{
    Committed, Git, Mode, NewCommit, NextCommit, ObjectId, Operation, PortError, PortResult, text,
};
use lazy_core::{BranchName, RepoPath};

use super::index::{self, Edits};
use super::uncommitted::Survey;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::command::Call;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::{FileContext, Halt};
use crate::adapters::git::landing::transaction::Transaction;
use crate::adapters::git::{Repository, parse, terminal};

/// Long enough to type a passphrase or touch a key.
const SIGNING_LIMIT: Duration = Duration::from_secs(120);

/// Long enough for a key that needs no interaction, and shorter than `lazy stop` waits for a turn
/// to end.
const UNATTENDED_SIGNING_LIMIT: Duration = Duration::from_secs(15);

pub const LAZY_EMAIL: &str = "lazy@localhost";

/// Makes lazy the commit's author, so that no user identity is needed.
pub fn by_lazy(call: Call<'_>) -> Call<'_> {
    call.env("GIT_AUTHOR_NAME", "lazy")
        .env("GIT_AUTHOR_EMAIL", LAZY_EMAIL)
        .env("GIT_COMMITTER_NAME", "lazy")
        .env("GIT_COMMITTER_EMAIL", LAZY_EMAIL)
}

impl Repository {
    pub(crate) fn commit_tree<'p>(
        &self,
        tree: &str,
        parents: impl IntoIterator<Item = &'p ObjectId>,
        message: &str,
    ) -> Call<'_> {
        let parents = parents.into_iter().flat_map(|id| ["-p", id.as_str()]);
        // Git refuses a message with a NUL.
        let message = format!("{}\n", message.replace('\0', "\u{fffd}").trim_end());
        (self.git("commit-tree").args(parents).arg(tree)).input(message)
    }

    pub(crate) fn write_commit(&self, commit: NewCommit<'_>) -> PortResult<ObjectId> {
        let call = self.commit_tree(commit.tree.as_str(), commit.parents, commit.message);
        if !commit.published {
            return by_lazy(call).id();
        }
        let written = match self.signs()? {
            true if terminal::available().is_some() => signed(call, SIGNING_LIMIT),
            true => signed(call.unattended(), SIGNING_LIMIT),
            false => call.id(),
        };
        written.or_else(|error| self.require_identity().and(Err(error)))
    }

    /// Writes a commit for an agent. Nobody is there to answer a signing prompt, and the work
    /// matters more than its signature, so the commit is unsigned if signing fails.
    pub(crate) fn write_unattended(&self, commit: NewCommit<'_>) -> PortResult<ObjectId> {
        let call = || self.commit_tree(commit.tree.as_str(), commit.parents, commit.message);
        // GnuPG's agent would open that terminal by its name, and ask there.
        let quiet = call().unattended().without_env("GPG_TTY");
        if self.signs()?
            && let Ok(id) = signed(quiet, UNATTENDED_SIGNING_LIMIT)
        {
            return Ok(id);
        }
        (call().id()).or_else(|error| self.require_identity().and(Err(error)))
    }

    pub fn next_commit(
        &self,
        checkout: &Utf8Path,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> PortResult<Option<NextCommit>> {
        let Ok(Draft { parents, tree, .. }) = self.checkout_paths(checkout)?.draft(only, except)?
        else {
            return Ok(None);
        };
        let concludes_merge = parents.len() > 1;
        let is_needed = concludes_merge || tree != self.tree_of(&parents[0])?;
        Ok(is_needed.then_some(NextCommit {
            tree,
            concludes_merge,
        }))
    }

    fn signs(&self) -> PortResult<bool> {
        let sign = self.git("config --type=bool commit.gpgsign").optional()?;
        Ok(sign.as_deref() == Some(b"true\n"))
    }
}

pub(crate) fn signed(call: Call<'_>, limit: Duration) -> PortResult<ObjectId> {
    let cause = match call.arg("-S").output_within(limit)? {
        Some(output) if output.status.success() => return parse::id(&output.stdout),
        Some(output) => output.error().message,
        None => format!(
            "The signing program did not respond within {}.",
            text::seconds(limit)
        ),
    };
    let message = format!(
        "`commit.gpgsign` is set, and the commit could not be signed. Check that `git commit -S` \
         works, then try again.\n{cause}"
    );
    Err(PortError::new("signing-failed", message))
}

/// A commit of a checkout's files that is yet to be written.
struct Draft {
    branch: BranchName,
    parents: Vec<ObjectId>,
    tree: ObjectId,
    /// The paths at which the index must be updated to match the tree.
    paths: Vec<RepoPath>,
}

impl CheckoutPaths<'_> {
    pub fn commit(
        &self,
        message: &str,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> Result<Committed, Halt> {
        let Draft {
            branch,
            parents,
            tree,
            paths,
        } = match self.draft(only, except)? {
            Ok(draft) => draft,
            Err(committed) => return Ok(committed),
        };
        let (repository, head, merging) = (self.repository, &parents[0], parents.len() > 1);
        let mut edits = Edits::new(&tree);
        for (path, blob) in paths.iter().zip(repository.lookup(&tree, &paths)?) {
            edits.set(path, blob.as_ref());
        }
        if !merging && tree == repository.tree_of(head)? {
            self.edit_index(&edits)?;
            return Ok(Committed::Nothing);
        }
        let commit = repository.write_unattended(NewCommit {
            tree: &tree,
            parents: &parents,
            message,
            published: true,
        })?;
        // With the ref locked first, neither it nor the index changes unless both can.
        let call = repository.git_in(&self.git_dir, Transaction::WORDS);
        let reflog = format!("commit: {}", text::first_line(message));
        let update = Transaction::update(&branch, head, &commit);
        let transaction = Transaction::prepare(call, &reflog, &update)?;
        self.edit_index(&edits)?;
        transaction.commit()?;
        if merging {
            self.git("merge --quit").run()?;
        }
        // This only speeds up the next `status`.
        let _ = self.refresh_index();
        Ok(Committed::Commit(commit))
    }

    /// What there is to commit, or why there is nothing.
    fn draft(
        &self,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> Result<Result<Draft, Committed>, Halt> {
        let parents = self.next_parents()?;
        let Some(branch) = self.branch()? else {
            let message = format!(
                "{} has a detached HEAD. Switch back to its branch.",
                self.root
            );
            return Err(PortError::new("detached-head", message).into());
        };
        let survey = self.survey()?;
        if parents.len() > 1 {
            let unresolved = self.unresolved(&survey, &parents)?;
            if !unresolved.is_empty() {
                return Ok(Err(Committed::Unresolved(unresolved)));
            }
        } else if survey.modified.is_empty() && survey.untracked.is_empty() {
            return Ok(Err(Committed::Nothing));
        }

        let (tree, paths) = self.choose(&survey, &parents, only, except)?;
        Ok(Ok(Draft {
            branch,
            parents,
            tree,
            paths,
        }))
    }

    /// `HEAD`, then what is being merged into it.
    fn next_parents(&self) -> Result<Vec<ObjectId>, Halt> {
        self.require_idle(Some(Operation::Merge))?;
        let mut parents = vec![self.git("rev-parse --verify HEAD").id()?];
        for line in self.record("MERGE_HEAD").unwrap_or_default().lines() {
            parents.push(parse::id(line.as_bytes())?);
        }
        Ok(parents)
    }

    /// The tree to commit, and the paths at which the index must be updated to match it.
    fn choose(
        &self,
        survey: &Survey,
        parents: &[ObjectId],
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> PortResult<(ObjectId, Vec<RepoPath>)> {
        let (selected, excepted) = (disk::within(only), disk::within(except));
        let mut barred: BTreeSet<_> = survey.untracked.iter().filter(|p| excepted(p)).collect();
        // An excluded file is left out even if it is staged, unless a parent already has it.
        let staged: Vec<_> = (survey.modified.iter().filter(|p| excepted(p)).cloned()).collect();
        barred.extend(&staged);
        for parent in parents {
            for (path, blob) in staged.iter().zip(self.repository.lookup(parent, &staged)?) {
                if blob.is_some() {
                    barred.remove(path);
                }
            }
        }
        let in_conflict = |path: &RepoPath| {
            index::find(&survey.index, path.as_bytes()).is_some_and(|entry| entry.stage != 0)
        };
        let chosen: BTreeSet<_> = (survey.modified.union(&survey.untracked))
            .filter(|path| only.is_empty() || selected(path) || in_conflict(path))
            .filter(|path| !barred.contains(path))
            .collect();

        let committed;
        let mut files = survey.files();
        // A merge is concluded with all that is staged. Otherwise what is not chosen stays staged.
        if parents.len() == 1 && !only.is_empty() {
            committed = self.repository.files(&parents[0], &[])?;
            files.retain(|path, _| chosen.contains(path));
            let others = committed.iter().filter(|(path, _)| !chosen.contains(path));
            files.extend(others.map(|(path, blob)| (path, blob)));
        }
        files.retain(|path, _| !barred.contains(path));
        let tree = self.write_tree(survey, files, &chosen)?;
        Ok((tree, chosen.into_iter().cloned().collect()))
    }

    /// The files that the merge conflicted on, staged since or not, which contain a conflict marker
    /// that no parent has.
    fn unresolved(&self, survey: &Survey, parents: &[ObjectId]) -> PortResult<Vec<RepoPath>> {
        let resolved = parse::stages(&self.git("ls-files -z --resolve-undo").run()?)?;
        let sides = survey.index.iter().filter(|entry| entry.stage != 0);
        let conflicted: BTreeSet<_> = sides.chain(&resolved).map(|side| &side.path).collect();
        let mut disk = Disk::new(&self.root);
        let mut unresolved = Vec::new();
        for path in conflicted {
            let file = disk::join(&self.root, path.as_bytes());
            if disk.probe(path)? != Found::File || file.is_symlink() {
                continue;
            }
            let found = File::open(&file).and_then(|file| markers(BufReader::new(file)));
            let mut found = found.context("read", &file)?;
            for parent in parents {
                if found.is_empty() {
                    break;
                }
                let blob = self.repository.lookup(parent, std::slice::from_ref(path))?;
                for blob in blob.iter().flatten().filter(|b| b.mode != Mode::Submodule) {
                    let text = self.git("cat-file blob").ids([&blob.id]).run()?;
                    found = &found - &markers(&text[..]).context("read", &file)?;
                }
            }
            if !found.is_empty() {
                unresolved.push(path.clone());
            }
        }
        Ok(unresolved)
    }
}

/// The lines that open or close a conflict.
fn markers(text: impl BufRead) -> std::io::Result<BTreeSet<Vec<u8>>> {
    let mut markers = BTreeSet::new();
    for line in text.split(b'\n') {
        let line = line?;
        if line.starts_with(b"<<<<<<<") || line.starts_with(b">>>>>>>") {
            markers.insert(line.trim_ascii_end().into());
        }
    }
    Ok(markers)
}
