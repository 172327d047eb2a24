//! Listing commits and reflog entries.

use std::fs;
use std::io::ErrorKind::NotFound;

use lazy_core::BranchName;
use lazy_core::internal::adapter::{Authorship, Commit, ObjectId, PortResult, ReflogEntry};

use crate::adapters::git::worktree::commit::LAZY_EMAIL;
use crate::adapters::git::{Repository, parse};

/// How many of a reflog's entries are read, from the newest.
const MOST_ENTRIES: usize = 1000;

impl Repository {
    pub(crate) fn list_commits(
        &self,
        from: &[ObjectId],
        except: &[ObjectId],
    ) -> PortResult<Vec<Commit>> {
        let revisions: String = (from.iter().map(|id| format!("{id}\n")))
            .chain(except.iter().map(|id| format!("^{id}\n")))
            .collect();
        // A reflog may name a commit that has been pruned.
        let words = "rev-list --ignore-missing --topo-order --no-commit-header --encoding=UTF-8 \
                     --format=%H%x20%P%x09%at%x09%s --stdin";
        each_line(&self.git(words).input(revisions).run()?, |line| {
            let (ids, rest) = line.split_once('\t')?;
            let (authored, subject) = rest.split_once('\t')?;
            let mut ids = ids.split_whitespace().map(ObjectId::parse);
            Some(Commit {
                id: ids.next()??,
                parents: ids.collect::<Option<_>>()?,
                authored: authored.parse().unwrap_or_default(),
                subject: subject.into(),
            })
        })
    }

    pub(crate) fn list_messages(
        &self,
        head: &ObjectId,
        except: &[ObjectId],
    ) -> PortResult<Vec<(ObjectId, String)>> {
        let revisions: String = std::iter::once(format!("{head}\n"))
            .chain(except.iter().map(|id| format!("^{id}\n")))
            .collect();
        let words = "rev-list --ignore-missing --no-commit-header --encoding=UTF-8 --format=%x00%H%n%B --stdin";
        let output = self.git(words).input(revisions).run()?;
        let commit = |record: &str| {
            let (id, message) = record.split_once('\n')?;
            Some((ObjectId::parse(id)?, message.to_owned()))
        };
        Ok(String::from_utf8_lossy(&output)
            .split('\0')
            .filter_map(commit)
            .collect())
    }

    pub(crate) fn list_authorship(
        &self,
        head: &ObjectId,
        except: &[ObjectId],
    ) -> PortResult<Vec<Authorship>> {
        let revisions: String = std::iter::once(format!("{head}\n"))
            .chain(except.iter().map(|id| format!("^{id}\n")))
            .collect();
        let words = "rev-list --ignore-missing --topo-order --reverse --no-merges --no-commit-header \
                     --encoding=UTF-8 --format=%x00%an%x20<%ae>%n%(trailers:only,unfold)%x00%B --stdin";
        let output = self.git(words).input(revisions).run()?;
        // Without an identity git prints nothing here, and the accept fails later with its own advice.
        let user = parse::line(&self.git("var GIT_AUTHOR_IDENT").output()?.stdout);
        let email = |ident: &str| Some(ident.split_once('<')?.1.split_once('>')?.0.to_lowercase());
        let own = [email(&user), Some(LAZY_EMAIL.into())];
        let commit = |[record, message]: &[&str; 2]| {
            let mut lines = record
                .lines()
                .filter(|line| !line.is_empty())
                .map(String::from);
            Authorship {
                author: lines.next().filter(|author| !own.contains(&email(author))),
                trailers: lines.collect(),
                message: (*message).into(),
            }
        };
        let output = String::from_utf8_lossy(&output);
        let fields = Vec::from_iter(output.split('\0').skip(1));
        Ok(fields.as_chunks().0.iter().map(commit).collect())
    }

    pub(crate) fn read_reflog(&self, branch: &BranchName) -> PortResult<Vec<ReflogEntry>> {
        // Starting git would be a quarter of a cold command's time. A reftable has no such file.
        if !self.common_dir.join("reftable").exists() {
            match fs::read(self.common_dir.join("logs").join(branch.to_ref())) {
                Ok(log) => return Ok(entries_of_file(&String::from_utf8_lossy(&log))),
                Err(error) if error.kind() == NotFound => return Ok(Vec::new()),
                Err(_) => {}
            }
        }
        let words = "log --walk-reflogs --ignore-missing --no-show-signature \
                     --no-notes --no-color --date=unix --format=%H%x09%gd%x09%gs";
        let call = self.git(words).arg(format!("--max-count={MOST_ENTRIES}"));
        let output = call.arg(branch.to_ref()).arg("--").run()?;
        each_line(&output, |line| {
            let (id, rest) = line.split_once('\t')?;
            let (selector, message) = rest.split_once('\t')?;
            let seconds = selector.rsplit_once("@{")?.1.strip_suffix('}')?;
            Some(ReflogEntry {
                id: ObjectId::parse(id)?,
                seconds: seconds.parse().ok()?,
                message: message.into(),
            })
        })
    }
}

/// Each line is `OLD NEW NAME <EMAIL> SECONDS ZONE`, then a tab and a message if it has one. Like
/// git, this skips a line that is damaged.
fn entries_of_file(log: &str) -> Vec<ReflogEntry> {
    let entry = |line: &str| {
        let (ids, rest) = line.split_once("> ")?;
        let id = ids.split(' ').nth(1)?;
        Some(ReflogEntry {
            id: ObjectId::parse(id).filter(|_| id.bytes().any(|digit| digit != b'0'))?,
            seconds: rest.split(' ').next()?.parse().ok()?,
            message: rest.split_once('\t').unwrap_or_default().1.into(),
        })
    };
    let entries = log.lines().rev().filter_map(entry);
    entries.take(MOST_ENTRIES).collect()
}

fn each_line<T>(output: &[u8], read: impl Fn(&str) -> Option<T>) -> PortResult<Vec<T>> {
    let read = |line| read(&String::from_utf8_lossy(line)).ok_or_else(|| parse::unexpected(line));
    parse::records(output, b'\n')?.map(read).collect()
}
