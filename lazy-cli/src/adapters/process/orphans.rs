//! Stops the processes of a keeper that was killed.
//!
//! The processes are found by the keeper's session, whose id is the keeper's pid. If lazy was
//! killed as well, that id comes from a note: a file that is named after it, whose lock the command
//! inherits. An id can be reused once its session is empty, so a note counts only while it is
//! locked.

use std::fs::{self, TryLockError};
use std::path::Path;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid};

use super::ending::{Family, end};
use super::strays;
use crate::adapters::host::open_to_lock;

pub struct Orphans {
    keeper: Pid,
    /// Remembered because a process that has left the session is found through its parent, which
    /// may exit first.
    known: Vec<Pid>,
}

impl Orphans {
    pub fn of(keeper: Pid) -> Self {
        let known = Vec::new();
        Self { keeper, known }
    }
}

impl Family for Orphans {
    fn signal(&mut self, signals: &[Signal]) {
        strays::signal(&self.known, signals);
    }

    fn is_gone(&mut self) -> bool {
        let spared = |pid| pid == getpid() || strays::is_supervisor(pid);
        self.known = strays::list(self.keeper, &self.known, spared);
        self.known.is_empty()
    }
}

/// A keeper's note, which it drops once its processes are gone.
#[cfg(feature = "cli")]
pub struct Note {
    path: std::path::PathBuf,
    _lock: fs::File,
}

#[cfg(feature = "cli")]
impl Note {
    pub fn leave(notes: &Path) -> std::io::Result<Self> {
        let path = notes.join(std::process::id().to_string());
        fs::create_dir_all(notes)?;
        // NFS gives a shared lock only on a file that is open for reading.
        let lock = fs::File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)?;
        lock.lock_shared()?;
        rustix::io::fcntl_setfd(&lock, rustix::io::FdFlags::empty())?;
        Ok(Self { path, _lock: lock })
    }
}

#[cfg(feature = "cli")]
impl Drop for Note {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Ends the processes of each keeper that has a note in `notes`. Returns whether there were any.
pub fn end_orphans(notes: &Path) -> bool {
    let mut were_any = false;
    for note in fs::read_dir(notes).into_iter().flatten().flatten() {
        let is_locked = open_to_lock(note.path())
            .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
        let keeper = note.file_name().to_str().and_then(strays::pid);
        if let Some(keeper) = keeper.filter(|_| is_locked) {
            let pause = &mut || thread::sleep(Duration::from_millis(5));
            end(&mut Orphans::of(keeper), pause);
            were_any = true;
        }
        let _ = fs::remove_file(note.path());
    }
    were_any
}
