//! Listing commits, and the moves of a branch.

use lazy_core::internal::diff::ObjectId;
use lazy_core::internal::ports::PortResult;
use lazy_core::internal::task::{BranchName, Commit, ReflogEntry};

use super::{Repository, parse};

impl Repository {
    pub(super) fn list_commits(
        &self,
        from: &[ObjectId],
        except: &[ObjectId],
    ) -> PortResult<Vec<Commit>> {
        let revisions: String = (from.iter().map(|id| format!("{id}\n")))
            .chain(except.iter().map(|id| format!("^{id}\n")))
            .collect();
        let words = "rev-list --topo-order --no-commit-header --encoding=UTF-8 \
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

    pub(super) fn read_reflog(&self, branch: &BranchName) -> PortResult<Vec<ReflogEntry>> {
        let words = "log --walk-reflogs --max-count=1000 --ignore-missing --no-show-signature \
                     --no-notes --no-color --date=unix --format=%H%x09%gd%x09%gs";
        let output = self.git(words).arg(branch.to_ref()).arg("--").run()?;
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

fn each_line<T>(output: &[u8], read: impl Fn(&str) -> Option<T>) -> PortResult<Vec<T>> {
    let read = |line| read(&String::from_utf8_lossy(line)).ok_or_else(|| parse::unexpected(line));
    parse::records(output, b'\n')?.map(read).collect()
}
