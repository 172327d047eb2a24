//! The target's copy of a hook that is stored in the repository.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::text::shell_quote;
use lazy_core::internal::adapter::{HookCall, Mode, PortResult};

use super::find::{InTree, PRE_COMMIT_CONFIG, Program};
use crate::adapters::git::error::FileContext;
use crate::adapters::git::worktree::files;
use crate::adapters::git::{Repository, disk};

impl Repository {
    /// The shell command that starts `program`, to which its arguments are added. `copy` is where
    /// its files may be written, and `reads` receives the files that it needs from elsewhere.
    pub(super) fn hook_command(
        &self,
        program: &Program,
        call: &HookCall<'_>,
        copy: &Utf8Path,
        reads: &mut Vec<Utf8PathBuf>,
    ) -> PortResult<String> {
        let quoted = |path: &Utf8Path| shell_quote(path.as_str()).into_owned();
        Ok(match program {
            Program::Command { command, script } => {
                let mut command = command.clone();
                if let Some((word, in_tree)) = script
                    && let Some(entry) = self.copy_if_changed(in_tree, call, copy)?
                {
                    command = command.replacen(word, &quoted(&entry), 1);
                }
                if !call.args.is_empty() || call.message.is_some() {
                    command += " \"$@\"";
                }
                format!("sh -c {} {}", shell_quote(&command), call.hook.name())
            }
            Program::File {
                path,
                in_tree: Some(in_tree),
            } => quoted(&match self.copy_if_changed(in_tree, call, copy)? {
                Some(entry) => entry,
                None if in_tree.checkout.is_some() => path.clone(),
                None => call.checkout.join(&in_tree.entry),
            }),
            Program::File {
                path,
                in_tree: None,
            } => quoted(&reachable(path, call, reads)?),
            Program::PreCommit { path, text, config } => {
                let path = quoted(&reachable(path, call, reads)?);
                let Some(entry) = self.copy_if_changed(config, call, copy)? else {
                    return Ok(path);
                };
                let [old, new] = [config.entry.to_string(), quoted(&entry)]
                    .map(|config| format!("{PRE_COMMIT_CONFIG}{config}"));
                format!("bash -c {} {path}", shell_quote(&text.replace(&old, &new)))
            }
        })
    }

    /// Writes the target's copy, and returns its entry, unless the checkout has the same files. The
    /// rest of the checkout is linked in around it, for a hook that finds files from its own path.
    fn copy_if_changed(
        &self,
        hook: &InTree,
        call: &HookCall<'_>,
        copy: &Utf8Path,
    ) -> PortResult<Option<Utf8PathBuf>> {
        for (path, file) in &hook.untracked {
            let place = disk::join(copy, path.as_bytes());
            let copied =
                files::create_parent(&place).and_then(|()| files::copy_tree(file.as_ref(), &place));
            copied.context("copy", file)?;
        }
        for (path, blob) in hook
            .committed
            .iter()
            .filter(|(_, blob)| blob.mode != Mode::Submodule)
        {
            let place = disk::join(copy, path.as_bytes());
            let content = self.git("cat-file blob").ids([&blob.id]).run()?;
            write(&place, blob.mode, &content).context("write", &place)?;
        }
        // A container sees only the checkout that it runs in.
        let other = hook.checkout.as_deref();
        let checkout = other
            .filter(|_| call.container.is_none())
            .unwrap_or(call.checkout);
        let is_same = |part| same(copy.join(part).as_ref(), checkout.join(part).as_ref());
        if other.is_none_or(|other| other == checkout) && hook.parts.iter().all(is_same) {
            return Ok(None);
        }
        for dir in hook.parts.iter().flat_map(|part| part.ancestors().skip(1)) {
            for entry in disk::entries(checkout.join(dir))? {
                let place = dir.as_std_path().join(entry.file_name());
                if hook
                    .parts
                    .iter()
                    .all(|part| !part.as_std_path().starts_with(&place))
                {
                    // Two parts may share the directory.
                    let _ = symlink(entry.path(), copy.as_std_path().join(place));
                }
            }
        }
        Ok(Some(copy.join(&hook.entry)))
    }
}

/// The path by which a hook in the hook directory is run. A container must be given that directory.
fn reachable(
    path: &Utf8Path,
    call: &HookCall<'_>,
    reads: &mut Vec<Utf8PathBuf>,
) -> PortResult<Utf8PathBuf> {
    if call.container.is_none() {
        return Ok(path.into());
    }
    let dir = disk::resolve(path.parent().unwrap_or(path))?;
    let inside = dir.join(call.hook.name());
    reads.extend(Some(disk::resolve(path)?).filter(|real| !real.starts_with(&dir)));
    reads.push(dir);
    Ok(inside)
}

fn write(path: &Path, mode: Mode, content: &[u8]) -> io::Result<()> {
    files::create_parent(path)?;
    if mode == Mode::Link {
        return symlink(OsStr::from_bytes(content), path);
    }
    fs::write(path, content)?;
    let bits = if mode == Mode::Executable {
        0o755
    } else {
        0o644
    };
    fs::set_permissions(path, Permissions::from_mode(bits))
}

/// Whether two files or directories have the same content and executable bits.
fn same(ours: &Path, theirs: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        let (a, b) = (ours.symlink_metadata()?, theirs.symlink_metadata()?);
        Ok(if a.file_type() != b.file_type() {
            false
        } else if a.is_symlink() {
            ours.read_link()? == theirs.read_link()?
        } else if a.is_dir() {
            let entries: Vec<_> = ours.read_dir()?.collect::<io::Result<_>>()?;
            entries.len() == theirs.read_dir()?.count()
                && entries
                    .iter()
                    .all(|it| same(&it.path(), &theirs.join(it.file_name())))
        } else {
            (a.permissions().mode() ^ b.permissions().mode()) & 0o100 == 0
                && a.len() == b.len()
                && fs::read(ours)? == fs::read(theirs)?
        })
    };
    compare().unwrap_or(false)
}
