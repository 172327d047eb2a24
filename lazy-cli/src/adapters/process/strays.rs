//! Finds the processes that a keeper answers for, whichever group they have moved to.
//!
//! On Linux an orphan is adopted by the keeper, so nothing gets away. Elsewhere a process is found
//! while it is a descendant or in the keeper's session: a daemon that leaves both survives.

use std::collections::HashMap;
use std::process::Command;
use std::{fs, io};

use rustix::process::{Pid, getpid, getsid};

/// Whether orphans become children of the keeper.
pub const ADOPTS: bool = cfg!(target_os = "linux");

/// Makes this process the parent of its orphaned descendants, where the system can.
pub fn adopt() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(getpid()))?;
    Ok(())
}

/// Every process that came from this one, which leads its session, but for those that are `spared`
/// and all that came from them.
pub fn list(spared: impl Fn(Pid) -> bool) -> Vec<Pid> {
    let keeper = getpid();
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    for (pid, parent) in if ADOPTS { from_proc() } else { from_ps(keeper) } {
        children.entry(parent).or_default().push(pid);
    }
    let mut children_of = |pid: Pid| {
        let children = children.remove(&pid).into_iter().flatten();
        children.filter(|&child| !spared(child))
    };
    let mut found: Vec<Pid> = children_of(keeper).collect();
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        found.extend(children_of(pid));
        next += 1;
    }
    found
}

/// Whether `pid` supervises a turn. Only where orphans are adopted can one come under a keeper.
pub fn is_supervisor(pid: Pid) -> bool {
    let words = fs::read(format!("/proc/{}/cmdline", pid.as_raw_pid())).unwrap_or_default();
    words.split(|&byte| byte == 0).nth(1) == Some(super::SUPERVISOR_VERB.as_bytes())
}

fn pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

/// Each process and its parent.
fn from_proc() -> Vec<(Pid, Pid)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let processes = entries.filter_map(|entry| {
        let own = pid(entry.file_name().to_str()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // `PID (NAME) STATE PARENT ...`, where the name may hold any byte.
        let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        Some((own, pid(fields.split_whitespace().nth(1)?)?))
    });
    processes.collect()
}

/// Each process and its parent, with `keeper` as the parent of all in its session.
fn from_ps(keeper: Pid) -> Vec<(Pid, Pid)> {
    let ps = Command::new("/bin/ps")
        .args(["-A", "-o", "pid=", "-o", "ppid="])
        .output();
    let table = ps.map(|ps| ps.stdout).unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let processes = table.lines().filter_map(|line| {
        let mut fields = line.split_whitespace().map(pid);
        let (own, parent) = (
            fields.next()?.filter(|&own| own != keeper)?,
            fields.next()??,
        );
        // `ps` lists itself, and has no session by now.
        let session = getsid(Some(own)).ok()?;
        Some((own, if session == keeper { keeper } else { parent }))
    });
    processes.collect()
}
