//! The files of a review or a question, which are deleted when it ends.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::TaskCode;
use lazy_core::internal::adapter::MAX_TEXT_BYTES;
use rustix::fs::{Dir, Mode, OFlags, openat};

/// The variable by which a `lazy` in a throwaway checkout finds the task's repository.
pub const REPOSITORY_VARIABLE: &str = "LAZY_REPOSITORY";

/// The supervisor's last argument, which tells it that its number is not a turn's.
pub const CONSULTATION_ARG: &str = "consultation";

const SPOKEN: &str = "spoken";

/// Where Claude Code and Codex keep their conversations, in a home directory.
const CONVERSATIONS: [&str; 2] = [".claude/projects", ".codex"];

/// No conversation is kept deeper than this.
const MOST_LEVELS: usize = 8;

pub fn home(all: &Utf8Path, task: &TaskCode, number: usize) -> Utf8PathBuf {
    all.join(format!("{task}.{number}"))
}

/// The task and the number of each home in `all`.
pub fn list(all: &Utf8Path) -> Vec<(TaskCode, usize)> {
    let parse = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let (task, number) = name.rsplit_once('.')?;
        task.parse().ok().zip(number.parse().ok())
    };
    let entries = fs::read_dir(all).into_iter().flatten().flatten();
    entries.filter_map(parse).collect()
}

/// Adds to what the agent has said, up to the limit of a comment. The final message does not depend
/// on this, so a failure is ignored.
pub fn add_spoken(home: &Utf8Path, words: &str) {
    let append = || -> io::Result<()> {
        let mut options = File::options();
        let mut file = options.append(true).create(true).open(home.join(SPOKEN))?;
        let room = MAX_TEXT_BYTES.saturating_sub(file.metadata()?.len() as usize);
        file.write_all(&words.as_bytes()[..words.floor_char_boundary(room)])
    };
    if !words.is_empty() {
        let _ = append();
    }
}

/// A character that is half written is left for the next call.
pub fn spoken(home: &Utf8Path) -> Option<String> {
    let bytes = fs::read(home.join(SPOKEN)).ok()?;
    let words = bytes.utf8_chunks().next()?.valid().trim_start();
    (!words.is_empty()).then(|| words.into())
}

/// Copies the conversations from one container's home to another's, so that a fork cannot touch the
/// original. Whatever cannot be copied is left out: the agent then starts a new conversation.
pub fn copy_conversations(from: &Utf8Path, to: &Utf8Path) {
    for path in CONVERSATIONS {
        let copy = || -> io::Result<()> {
            let mut dir = OwnedFd::from(File::open(from)?);
            for name in path.split('/') {
                dir = open_inside(&dir, name.as_bytes())?;
            }
            copy_entry(dir, to.join(path).as_std_path(), MOST_LEVELS)
        };
        let _ = copy();
    }
}

/// The agent may be running, and may put a link to one of the host's files there at any moment.
fn open_inside(dir: impl AsFd, name: &[u8]) -> io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(openat(dir, name, flags, Mode::empty())?)
}

fn copy_entry(source: OwnedFd, target: &Path, levels: usize) -> io::Result<()> {
    let mut source = File::from(source);
    let kind = source.metadata()?.file_type();
    if kind.is_file() {
        io::copy(&mut source, &mut File::create_new(target)?)?;
    } else if kind.is_dir() && levels > 0 {
        fs::create_dir_all(target)?;
        for entry in Dir::read_from(&source)? {
            let entry = entry?;
            let name = entry.file_name().to_bytes();
            if !matches!(name, b"." | b"..") {
                let target = target.join(std::ffi::OsStr::from_bytes(name));
                let _ =
                    open_inside(&source, name).and_then(|it| copy_entry(it, &target, levels - 1));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_copy_of_the_conversations_follows_no_link() {
        let dir = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(dir.path()).unwrap();
        let (from, to, outside) = (root.join("from"), root.join("to"), root.join("outside"));
        fs::create_dir_all(from.join(".codex/sessions")).unwrap();
        fs::create_dir_all(outside.join("projects")).unwrap();
        fs::write(from.join(".codex/sessions/one"), "said").unwrap();
        fs::write(outside.join("projects/key"), "private").unwrap();
        symlink(&outside, from.join(".claude")).unwrap();
        symlink(outside.join("projects/key"), from.join(".codex/key")).unwrap();

        copy_conversations(&from, &to);
        assert_eq!(fs::read(to.join(".codex/sessions/one")).unwrap(), b"said");
        assert!(!to.join(".claude").exists() && !to.join(".codex/key").exists());
    }
}
