//! Turns a hook into a shell script that can run on the host or in a container.
//!
//! `find` lists the programs that make up a hook, `copy` provides the target's version of those
//! stored in the repository, and `view` provides the index and `HEAD` that they see.

mod copy;
mod find;
mod view;

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::text::shell_quote;
use lazy_core::internal::adapter::{FileRead, Hook, HookCall, HookView, PortResult};
use tempfile::TempDir;

use super::disk::{self, Disk, Found};
use super::error::FileContext;
use super::worktree::files;
use super::{Repository, parse};

const MAX_MESSAGE_BYTES: u64 = 16 << 20;

/// The file, in the run's directory, that is the standard input of `pre-push`.
const INPUT: &str = "input";

/// A hook's directory of this age was left by a lazy that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// Git puts its own programs on a hook's `PATH`, so that `. git-sh-setup` works.
const PRELUDE: &str = r#"GIT_EXEC_PATH=$(git --exec-path 2>/dev/null) && export GIT_EXEC_PATH PATH="$GIT_EXEC_PATH:$PATH"; status=0"#;

/// A hook that is ready to run. Its files are deleted when this is dropped.
pub struct HookScript {
    /// For `sh -c`, in the checkout.
    pub command: String,
    /// The run's own files, which the hook may write. After the run, only the message is read.
    pub dir: Utf8PathBuf,
    /// What else the hook must be able to read.
    pub reads: Vec<Utf8PathBuf>,
    message_file: Option<&'static str>,
    _dir: TempDir,
}

impl HookScript {
    /// The commit message as the hook left it.
    pub fn message(&self) -> PortResult<Option<String>> {
        let read = |name: &str| files::read_inside(&self.dir, name.into(), MAX_MESSAGE_BYTES);
        Ok(match self.message_file.map(read).transpose()? {
            Some(FileRead::Bytes(bytes)) => Some(String::from_utf8_lossy(&bytes).into()),
            _ => None,
        })
    }

    fn export(&mut self, name: &str, value: impl AsRef<str>) {
        self.command += &format!("\nexport {name}={}", shell_quote(value.as_ref()));
    }
}

impl Repository {
    pub fn hook_script(&self, call: &HookCall<'_>) -> PortResult<HookScript> {
        let (temporary, dir) = self.hook_dir()?;
        let mut script = HookScript {
            command: PRELUDE.into(),
            dir,
            reads: Vec::new(),
            message_file: None,
            _dir: temporary,
        };
        self.checkout_paths(call.checkout)?
            .show_to_hook(call, &mut script)?;
        if !matches!(
            call.hook,
            Hook::PostMerge | Hook::PostCheckout | Hook::PrePush
        ) {
            script.export("GIT_EDITOR", ":");
            self.export_identity(&mut script)?;
        }
        let mut args = Vec::new();
        if let Some(message) = call.message {
            let name = match call.view {
                HookView::Landing {
                    merged: Some(_), ..
                } => "MERGE_MSG",
                _ => "COMMIT_EDITMSG",
            };
            let path = script.dir.join(name);
            fs::write(&path, format!("{}\n", message.trim_end())).context("write", &path)?;
            script.message_file = Some(name);
            args.push(shell_quote(path.as_str()).into_owned());
        }
        args.extend(call.args.iter().map(|arg| shell_quote(arg).into_owned()));
        if matches!(call.view, HookView::Push(_)) {
            args.push(format!(
                "< {}",
                shell_quote(script.dir.join(INPUT).as_str())
            ));
        }
        let programs = self.hook_programs(call.hook, call.source)?;
        for (number, program) in programs.iter().enumerate() {
            let copy = script.dir.join(format!("hook-{number}"));
            let command = self.hook_command(program, call, &copy, &mut script.reads)?;
            // Git runs every program, even after one has failed.
            script.command += &format!("\n{command} {} || status=$?", args.join(" "));
        }
        script.command += "\nexit $status";
        Ok(script)
    }

    /// Inside the common directory, where `includeIf "gitdir:"` matches as for any checkout.
    fn hook_dir(&self) -> PortResult<(TempDir, Utf8PathBuf)> {
        let parent = self.state_dir().join("hooks");
        fs::create_dir_all(&parent).context("create", &parent)?;
        for entry in disk::entries(&parent)? {
            let made = entry.metadata().and_then(|found| found.modified());
            if made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)) {
                let _ = files::delete_tree(&entry.path());
            }
        }
        let dir = TempDir::with_prefix_in("run-", &parent).context("write in", &parent)?;
        let path = disk::utf8(dir.path().into())?;
        Ok((dir, path))
    }

    /// A container's git has none of the user's config to take the identity from.
    fn export_identity(&self, script: &mut HookScript) -> PortResult<()> {
        for (role, words) in [
            ("AUTHOR", "var GIT_AUTHOR_IDENT"),
            ("COMMITTER", "var GIT_COMMITTER_IDENT"),
        ] {
            let identity = parse::line(&self.git(words).output()?.stdout);
            if let Some((name, rest)) = identity.split_once(" <")
                && let Some((email, _)) = rest.split_once('>')
            {
                script.export(&format!("GIT_{role}_NAME"), name);
                script.export(&format!("GIT_{role}_EMAIL"), email);
            }
        }
        Ok(())
    }

    pub fn link_untracked(&self, from: Option<&Utf8Path>, into: &Utf8Path) -> PortResult<()> {
        let from = from.map_or_else(|| self.user_checkout(), |from| Ok(from.into()))?;
        let Ok(checkout) = self.checkout_paths(&from) else {
            return Ok(());
        };
        let mut scratch = Disk::new(into);
        for path in parse::paths(&checkout.git("ls-files -z --others --directory").run()?)? {
            if scratch.probe(&path)? != Found::Nothing {
                continue;
            }
            let [source, link] = [&from, into].map(|root| disk::join(root, path.as_bytes()));
            files::create_parent(&link).context("create", &link)?;
            if source.is_symlink() || !source.is_dir() {
                symlink(&source, &link).context("create", &link)?;
                continue;
            }
            // An ignore rule such as `node_modules/` matches a directory, and not a link to one.
            fs::create_dir(&link).context("create", &link)?;
            for entry in disk::entries(&source).unwrap_or_default() {
                symlink(entry.path(), link.join(entry.file_name())).context("write in", &link)?;
            }
        }
        Ok(())
    }
}
