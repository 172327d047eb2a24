//! Attaching files to a task, and getting them back.

use std::collections::BTreeMap;

use camino::Utf8Path;

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::diff::Digest;
use crate::ports::{Checkout, FileRead};
use crate::report::ImageKind;
use crate::services::WorktreeError;
use crate::task::{Action, Actor, Artifact, ArtifactError, Event, MAX_ARTIFACT_BYTES, Task};

fn attached<'a>(task: &'a Task, name: &str) -> Result<&'a Artifact> {
    task.artifact(name).ok_or_else(|| {
        let attached = task.artifacts.keys().cloned().collect();
        ArtifactError::Missing {
            task: task.code.clone(),
            name: name.into(),
            attached,
        }
        .into()
    })
}

#[doc(hidden)]
impl Tasks {
    /// Attaches `bytes` as `name`, replacing any artifact of that name.
    pub fn attach(
        &self,
        actor: &Actor,
        code: &TaskCode,
        name: &str,
        bytes: &[u8],
    ) -> Result<Artifact> {
        let mut artifact = Artifact::new(name, bytes)?;
        if matches!(artifact.image, ImageKind::Raster(_)) {
            artifact.version =
                self.checkouts
                    .work_version(&self.access.task_for(actor, Action::Work, code)?)?;
        }
        self.access.act(actor, Action::Work, code, |task| {
            artifact.fits(&task.artifacts)?;
            self.store.put_blob(&artifact.digest, bytes)?;
            Ok(vec![Event::ArtifactAdded(artifact.clone())])
        })?;
        Ok(artifact)
    }

    /// Stores a new task's artifacts if all are within the limits, and returns their events.
    pub(super) fn store_artifacts(&self, files: &[(String, Vec<u8>)]) -> Result<Vec<Event>> {
        let (mut attached, mut all) = (BTreeMap::new(), Vec::new());
        for (name, bytes) in files {
            let artifact = Artifact::new(name, bytes)?;
            artifact.fits(&attached)?;
            attached.insert(artifact.name.clone(), artifact.clone());
            all.push(artifact);
        }
        for (artifact, (_, bytes)) in all.iter().zip(files) {
            self.store.put_blob(&artifact.digest, bytes)?;
        }
        Ok(all.into_iter().map(Event::ArtifactAdded).collect())
    }

    /// Attaches a file of the task's checkout. Its name defaults to its path there.
    pub fn attach_file(
        &self,
        actor: &Actor,
        code: &TaskCode,
        name: Option<&str>,
        path: &Utf8Path,
    ) -> Result<Artifact> {
        let task = self.access.task_for(actor, Action::Work, code)?;
        let checkouts = self.worktrees.list()?;
        let root = &Checkout::of(&task, &checkouts)
            .ok_or(WorktreeError::None(task.code))?
            .path;
        let read = |path| self.worktrees.read(root, path, MAX_ARTIFACT_BYTES);
        let slashed = path.as_str().replace('\\', "/");
        let found = match read(path)? {
            FileRead::Missing => read(Utf8Path::new(&slashed))?,
            found => found,
        };
        let problem = match found {
            FileRead::Bytes(bytes) => {
                let inside = path.strip_prefix(root).unwrap_or(path);
                let plain = inside.is_relative() && !inside.as_str().contains("..");
                let own_name = if plain {
                    inside.as_str()
                } else {
                    path.file_name().unwrap_or_default()
                };
                return self.attach(actor, code, name.unwrap_or(own_name), &bytes);
            }
            FileRead::TooLarge(_) => return Err(ArtifactError::TooLarge(path.to_string()).into()),
            FileRead::Missing => "does not exist",
            FileRead::Outside => "is outside the task's worktree, once links are resolved",
            FileRead::NotAFile => "is not a regular file",
        };
        Err(ArtifactError::Unreadable {
            path: path.to_string(),
            problem,
        }
        .into())
    }

    /// Removes an artifact. Reports that show it keep their own copy.
    pub fn detach(&self, actor: &Actor, code: &TaskCode, name: &str) -> Result<()> {
        self.access.act(actor, Action::Work, code, |task| {
            Ok(vec![Event::ArtifactRemoved(
                attached(task, name)?.name.clone(),
            )])
        })?;
        Ok(())
    }

    pub fn artifact(&self, code: &TaskCode, name: &str) -> Result<(Artifact, Vec<u8>)> {
        let artifact = attached(&self.access.task(code)?, name)?.clone();
        let bytes = self.stored(&artifact.digest)?;
        Ok((artifact, bytes))
    }

    /// The bytes of an artifact or a screenshot.
    pub fn stored(&self, digest: &Digest) -> Result<Vec<u8>> {
        Ok(self.store.blob(digest)?)
    }
}
