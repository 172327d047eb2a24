//! Keeps two machines from using a store at once. SQLite's write-ahead log needs shared memory, so
//! they would damage it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::process::Command;

use camino::Utf8Path;
use lazy_core::internal::adapter::{PortError, PortResult, text};

use crate::adapters::host::open_to_lock;

/// On a network file system, returns a lock that shows other machines that this one uses the store.
/// Fails if one of them does.
pub fn claim(state_dir: &Utf8Path) -> PortResult<Option<File>> {
    if !is_on_network(state_dir) {
        return Ok(None);
    }
    let name = Command::new("uname").arg("-n").output();
    let name = name.map_err(|error| failure(state_dir, &error))?.stdout;
    claim_as(state_dir, &text::slug(&String::from_utf8_lossy(&name))).map(Some)
}

#[cfg(target_os = "linux")]
fn is_on_network(dir: &Utf8Path) -> bool {
    // NFS, SMB, CIFS, SMB2, Ceph, AFS (two kinds) and Lustre.
    const KINDS: [u32; 8] = [
        0x6969,
        0x517b,
        0xff53_4d42,
        0xfe53_4d42,
        0x00c3_6400,
        0x5346_414f,
        0x6b41_4653,
        0x0bd0_0bd0,
    ];
    rustix::fs::statfs(dir.as_std_path()).is_ok_and(|found| KINDS.contains(&(found.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_on_network(dir: &Utf8Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(dir.as_std_path()).is_ok_and(|found| found.f_flags & MNT_LOCAL == 0)
}

/// Each machine locks its own file before it looks at the others', so of two, one sees the other.
fn claim_as(state_dir: &Utf8Path, host: &str) -> PortResult<File> {
    let hosts = state_dir.join("hosts");
    let claim = || -> io::Result<_> {
        fs::create_dir_all(&hosts)?;
        let own = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(hosts.join(host))?;
        own.lock_shared()?;
        // Two processes of this machine must not take each other's look for a machine's lock.
        let looking = File::options()
            .append(true)
            .create(true)
            .open(state_dir.join("hosts.lock"))?;
        looking.lock()?;
        for other in hosts.read_dir_utf8()? {
            let other = other?;
            if other.file_name() == host {
                continue;
            }
            match open_to_lock(other.path())?.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(Err(other.file_name().to_owned())),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Ok(Ok(own))
    };
    let claimed = claim().map_err(|error| failure(state_dir, &error))?;
    claimed.map_err(|other| {
        let message = format!(
            "lazy is running on the machine `{other}` with the store in {state_dir}, which is on a \
             network file system. Two machines at once would damage it, so nothing was done. Run lazy \
             there, or end its dashboard, agents and MCP servers there first."
        );
        PortError::new("store-busy", message)
    })
}

fn failure(state_dir: &Utf8Path, error: &io::Error) -> PortError {
    let message = format!(
        "lazy cannot tell whether another machine uses the store in {state_dir}: {error}. Mount that \
         file system with locks, or move the repository to a local disk."
    );
    PortError::new("lock-failed", message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::adapters::process::wait_until;

    #[test]
    fn a_second_machine_is_refused_until_the_first_is_done() {
        let dir = tempfile::tempdir().unwrap();
        let dir: &Utf8Path = dir.path().try_into().unwrap();
        let held = [claim_as(dir, "one").unwrap(), claim_as(dir, "one").unwrap()];
        let refusal = claim_as(dir, "two").unwrap_err().message;
        assert!(refusal.contains("on the machine `one`"), "{refusal}");
        drop(held);
        // A child that another test has forked shares the locks until it execs.
        let (limit, pause) = (
            std::time::Duration::from_secs(60),
            &mut std::thread::yield_now,
        );
        assert!(wait_until(limit, pause, || claim_as(dir, "two").is_ok()));
    }
}
