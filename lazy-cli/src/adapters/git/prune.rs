//! The `Pruner` port.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lazy_core::internal::adapter::{ObjectId, PortResult, Pruner, Pruning, TaskRefs};
use lazy_core::{Freed, TaskCode};

use super::error::{FileContext, if_present};
use super::{Repository, disk, parse};
use crate::adapters::agents::log_file;
use crate::adapters::store::FileCache;

/// A ref under `refs/lazy/TASK/`, which is named after its object.
struct KeptObject {
    id: ObjectId,
    /// The tree of a commit. `None` for any other object.
    tree: Option<ObjectId>,
}

impl Pruner for Repository {
    fn cache(&self, how: Pruning) -> PortResult<Freed> {
        let mut freed = Freed::default();
        for file in FileCache::new(&self.state_dir()).stale(how.older_than) {
            freed += delete(&file, how)?;
        }
        Ok(freed)
    }

    fn task_log(&self, task: &TaskCode, how: Pruning) -> PortResult<Freed> {
        delete(log_file(&self.state_dir(), task).as_ref(), how)
    }

    fn debug_log(&self, how: Pruning) -> PortResult<Freed> {
        let log = self.state_dir().join("debug.log");
        let written = log.metadata().and_then(|file| file.modified());
        let age = written.ok().and_then(|at| at.elapsed().ok());
        match age.unwrap_or(Duration::ZERO) >= how.older_than {
            true => delete(log.as_ref(), how),
            false => Ok(Freed::default()),
        }
    }

    fn trash(&self, spared: &[TaskCode], how: Pruning) -> PortResult<Freed> {
        let mut freed = Freed::default();
        for expired in self.expired_trash() {
            if spared.iter().all(|task| task.as_str() != expired.owner()) {
                freed += measure(&expired.folder, &expired.spared());
                if !how.dry_run {
                    expired.delete().context("delete", &expired.folder)?;
                }
            }
        }
        Ok(freed)
    }

    fn refs(&self, tasks: &[TaskRefs], how: Pruning) -> PortResult<usize> {
        let (all, mut requests) = (self.kept_objects()?, Vec::new());
        for TaskRefs { task, named } in tasks {
            let kept = all.get(task.as_str()).map_or(&[][..], Vec::as_slice);
            let spare = self.reached_by_others(kept)?.into_iter();
            let spare = spare.filter(|id| Some(*id) != named.as_ref());
            requests.extend(spare.map(|id| format!("delete refs/lazy/{task}/{id}\n")));
        }
        if !how.dry_run && !requests.is_empty() {
            let call = self.git("update-ref --no-deref --stdin");
            call.input(requests.concat()).run()?;
        }
        Ok(requests.len())
    }
}

impl Repository {
    /// By the task's code. A ref that lazy did not write is left out.
    fn kept_objects(&self) -> PortResult<BTreeMap<String, Vec<KeptObject>>> {
        let words =
            "for-each-ref --format=%(refname:lstrip=2)%20%(objectname)%20%(tree) refs/lazy/";
        let (output, mut all) = (self.git(words).run()?, BTreeMap::<_, Vec<_>>::new());
        for line in String::from_utf8_lossy(&output).lines() {
            if let [task, name, id, tree] = Vec::from_iter(line.split(['/', ' ']))[..]
                && let Some(id) = ObjectId::parse(id).filter(|_| name == id)
            {
                let tree = ObjectId::parse(tree);
                (all.entry(task.to_owned()).or_default()).push(KeptObject { id, tree });
            }
        }
        Ok(all)
    }

    /// The commits that are ancestors of another of `kept`, and the trees of its commits.
    fn reached_by_others<'a>(&self, kept: &'a [KeptObject]) -> PortResult<Vec<&'a ObjectId>> {
        let commits = Vec::from_iter(kept.iter().filter(|it| it.tree.is_some()).map(|it| &it.id));
        let mut reached: HashSet<&ObjectId> = kept.iter().flat_map(|it| &it.tree).collect();
        if commits.len() > 1 {
            let call = self
                .git("merge-base --independent")
                .ids(commits.iter().copied());
            let tips = parse::ids(&call.run()?)?;
            reached.extend(commits.into_iter().filter(|id| !tips.contains(id)));
        }
        Ok(kept
            .iter()
            .map(|it| &it.id)
            .filter(|id| reached.contains(id))
            .collect())
    }
}

fn delete(file: &Path, how: Pruning) -> PortResult<Freed> {
    let freed = measure(file, &[]);
    if !how.dry_run {
        if_present(fs::remove_file(file)).context("delete", file)?;
    }
    Ok(freed)
}

/// The files at or below `path`, other than those below `spared`. It follows no symbolic link.
fn measure(path: &Path, spared: &[PathBuf]) -> Freed {
    let mut freed = Freed::default();
    match path.symlink_metadata() {
        _ if spared.iter().any(|it| it == path) => {}
        Ok(found) if found.is_dir() => {
            for entry in disk::entries(path).unwrap_or_default() {
                freed += measure(&entry.path(), spared);
            }
        }
        Ok(found) => (freed.files, freed.bytes) = (1, found.blocks() * 512),
        Err(_) => {}
    }
    freed
}
