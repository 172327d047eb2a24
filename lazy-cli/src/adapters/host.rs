//! The clock, randomness, threads and file locks of this machine.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::thread;
use std::time::{Duration, SystemTime};

use camino::Utf8PathBuf;
use lazy_core::internal::adapter::{Host, Lock, PortError, PortResult, Time};

use super::trace::Timer;

/// The [`Host`] port on the operating system.
#[derive(Clone, Debug)]
pub struct SystemHost {
    locks: Utf8PathBuf,
}

impl SystemHost {
    /// Lock files go under `state_dir`, which is made when the first lock is taken.
    pub fn new(state_dir: Utf8PathBuf) -> Self {
        let locks = state_dir.join("locks");
        Self { locks }
    }

    /// Lock files are never removed: a waiter would then lock a file that no one else can find.
    fn open(&self, name: &str) -> PortResult<File> {
        // Each name maps to a distinct file, even where the file system ignores case.
        let escape = |byte: u8| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.' => char::from(byte).to_string(),
            _ => format!("%{byte:02x}"),
        };
        let file: String = name.bytes().map(escape).collect();
        let path = self.locks.join(file + ".lock");
        fs::create_dir_all(&self.locks)
            .and_then(|()| File::options().append(true).create(true).open(path))
            .map_err(|error| self.failure(name, &error))
    }

    fn failure(&self, name: &str, error: &io::Error) -> PortError {
        let message = format!(
            "lazy could not take its `{name}` lock: {error}. \
             Check that {} can be written to, on a file system that has locks.",
            self.locks
        );
        PortError::new("lock-failed", message)
    }
}

impl Host for SystemHost {
    fn now(&self) -> Time {
        time_of(SystemTime::now())
    }

    fn sleep(&self, duration: Duration) {
        thread::sleep(duration);
    }

    fn secret(&self) -> PortResult<String> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| {
            let message =
                format!("The system's random number generator failed: {error}. Try again.");
            PortError::new("random-failed", message)
        })?;
        Ok(bytes.map(|byte| format!("{byte:02x}")).concat())
    }

    fn together(&self, jobs: &mut [&mut (dyn FnMut() + Send)]) {
        let Some((first, rest)) = jobs.split_first_mut() else {
            return;
        };
        thread::scope(|scope| {
            for job in rest {
                scope.spawn(job);
            }
            first();
        });
    }

    fn try_lock(&self, name: &str) -> PortResult<Option<Box<dyn Lock>>> {
        let file = self.open(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Box::new(FileLock::new(file, name)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(self.failure(name, &error)),
        }
    }

    fn lock(&self, name: &str) -> PortResult<Box<dyn Lock>> {
        let (file, _timer) = (self.open(name)?, Timer::start("waited for lock", name));
        loop {
            match file.lock() {
                Ok(()) => return Ok(Box::new(FileLock::new(file, name))),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(self.failure(name, &error)),
            }
        }
    }
}

/// Opens an existing file for an exclusive lock, which NFS gives only on one that is open for writing.
pub(super) fn open_to_lock(path: impl AsRef<std::path::Path>) -> io::Result<File> {
    File::options().read(true).write(true).open(path)
}

pub(super) fn time_of(moment: SystemTime) -> Time {
    let since_epoch = moment.duration_since(SystemTime::UNIX_EPOCH);
    Time(since_epoch.unwrap_or_default().as_millis() as u64)
}

struct FileLock {
    file: File,
    _timer: Timer,
}

impl FileLock {
    fn new(file: File, name: &str) -> Self {
        let _timer = Timer::start("held lock", name);
        Self { file, _timer }
    }
}

impl Lock for FileLock {}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough: until it execs, a child that another thread forked shares the lock.
        let _ = self.file.unlock();
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    fn host() -> (tempfile::TempDir, SystemHost) {
        let dir = tempfile::tempdir().unwrap();
        let host = SystemHost::new(dir.path().join("state").try_into().unwrap());
        (dir, host)
    }

    #[test]
    fn each_name_is_a_lock_of_its_own_inside_the_directory() {
        let (_dir, host) = host();
        let names = ["a", "A", "%41", "../a", "task/a", "..", ""];
        let held = names.map(|name| host.try_lock(name).unwrap().unwrap());
        assert_eq!(host.locks.read_dir().unwrap().count(), names.len());
        assert!(
            names
                .iter()
                .all(|name| host.try_lock(name).unwrap().is_none())
        );
        drop(held);
        assert!(
            names
                .iter()
                .all(|name| host.try_lock(name).unwrap().is_some())
        );
    }

    #[test]
    fn jobs_run_side_by_side_and_wait_for_a_lock() {
        let (_dir, host) = host();
        let (both_run, inside) = (Barrier::new(2), AtomicBool::new(false));
        let job = || {
            both_run.wait();
            for _ in 0..200 {
                let _held = host.lock("landing").unwrap();
                assert!(!inside.swap(true, Ordering::SeqCst));
                thread::yield_now();
                inside.store(false, Ordering::SeqCst);
            }
        };
        host.together(&mut [&mut { job }, &mut { job }]);
    }

    #[test]
    fn a_child_that_shares_the_file_does_not_keep_the_lock() {
        let (_dir, host) = host();
        let file = host.open("task").unwrap();
        file.lock().unwrap();
        let mut cat = Command::new("cat");
        let mut child = cat
            .stdin(Stdio::piped())
            .stdout(file.try_clone().unwrap())
            .spawn()
            .unwrap();
        drop(FileLock::new(file, "task"));
        assert!(host.try_lock("task").unwrap().is_some());
        child.wait().unwrap();
    }

    #[test]
    fn a_lock_that_cannot_be_made_is_an_error() {
        let (dir, host) = host();
        fs::write(dir.path().join("state"), "").unwrap();
        let error = host.try_lock("task").err().unwrap();
        assert_eq!(error.code, "lock-failed");
        assert!(error.message.contains(host.locks.as_str()));
    }

    #[test]
    fn secrets_are_256_fresh_bits() {
        let (_dir, host) = host();
        let [one, other] = [(); 2].map(|()| host.secret().unwrap());
        assert_eq!(one.len(), 64);
        assert_ne!(one, other);
    }
}
