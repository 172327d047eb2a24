//! The `Hooks` port: `git` writes a hook's script, and `container` runs it.

use std::sync::Arc;

use camino::Utf8Path;
use lazy_core::internal::adapter::{
    Hook, HookCall, HookEnd, Hooks, NextCommit, ObjectId, PortResult, Script, Stream,
};
use lazy_core::{Cancel, RepoPath};

use super::container::{Access, Containers};
use super::git::Repository;

/// The [`Hooks`] port on real git and processes.
pub struct HookRunner {
    repository: Arc<Repository>,
    containers: Containers,
}

impl HookRunner {
    pub fn new(repository: Arc<Repository>, containers: Containers) -> Self {
        Self {
            repository,
            containers,
        }
    }
}

impl Hooks for HookRunner {
    fn may_exist(&self) -> PortResult<bool> {
        self.repository.may_have_hooks()
    }

    fn has(&self, hook: Hook, source: &ObjectId) -> PortResult<bool> {
        self.repository.has_hook(hook, source)
    }

    fn run(
        &self,
        call: HookCall<'_>,
        output: &mut dyn FnMut(Stream, &[u8]),
        cancel: &Cancel,
    ) -> PortResult<HookEnd> {
        let hook = self.repository.hook_script(&call)?;
        let script = Script {
            name: call.hook.name(),
            command: &hook.command,
            dir: call.checkout,
            timeout: call.timeout,
            container: call.container,
        };
        let reads = hook.reads.iter().map(|path| (path.as_path(), Access::Read));
        let mounts: Vec<_> = reads.chain([(hook.dir.as_path(), Access::Write)]).collect();
        let (exit, elapsed) = self.containers.run_with(script, &mounts, output, cancel)?;
        Ok(HookEnd {
            exit,
            elapsed,
            message: hook.message()?,
        })
    }

    fn next_commit(
        &self,
        checkout: &Utf8Path,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> PortResult<Option<NextCommit>> {
        self.repository.next_commit(checkout, only, except)
    }

    fn link_untracked(&self, from: Option<&Utf8Path>, into: &Utf8Path) -> PortResult<()> {
        self.repository.link_untracked(from, into)
    }
}
