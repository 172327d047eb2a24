//! Finds the processes that a keeper is responsible for, whichever group they have moved to.
//!
//! On Linux an orphan is adopted by the keeper, so no process escapes. Elsewhere a process is found
//! while it is a descendant, is in the keeper's session, or shows the keeper's [`MARK`].

use std::collections::HashMap;
use std::process::Command;
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};

/// A variable that holds the pid of the keeper, where orphans are not adopted.
pub const MARK: &str = "LAZY_KEEPER";

/// Whether orphans become children of the keeper. Tests turn that off, to run on Linux what macOS
/// runs.
pub fn adopts() -> bool {
    let is_turned_off = cfg!(debug_assertions) && env::var_os("LAZY_TEST_NO_ADOPTION").is_some();
    cfg!(target_os = "linux") && !is_turned_off
}

/// A line of the system's table of processes.
struct Listed {
    pid: Pid,
    parent: Option<Pid>,
    session: Option<Pid>,
    /// The keeper that its environment names.
    mark: Option<Pid>,
    /// Whether it has ended, and only waits to be reaped.
    is_zombie: bool,
}

/// Every descendant of `keeper` or of a `known` process, except those that are `spared` and their
/// descendants. The keeper leads a session, and may have died.
pub fn list(keeper: Pid, known: &[Pid], spared: impl Fn(Pid) -> bool) -> Vec<Pid> {
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    let table = if adopts() { from_proc() } else { from_ps() };
    for it in table.iter().filter(|it| it.pid != keeper && !it.is_zombie) {
        let is_its = [it.session, it.mark].contains(&Some(keeper)) || known.contains(&it.pid);
        if let Some(parent) = if is_its { Some(keeper) } else { it.parent } {
            children.entry(parent).or_default().push(it.pid);
        }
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

/// Sends each signal, in order, to each process that is still there.
pub fn signal(pids: &[Pid], signals: &[Signal]) {
    for &pid in pids {
        for &signal in signals {
            let _ = kill_process(pid, signal);
        }
    }
}

/// Whether `pid` supervises a turn. Only where orphans are adopted can one come under a keeper.
pub fn is_supervisor(pid: Pid) -> bool {
    let words = fs::read(format!("/proc/{}/cmdline", pid.as_raw_pid())).unwrap_or_default();
    words.split(|&byte| byte == 0).nth(1) == Some(super::SUPERVISOR_VERB.as_bytes())
}

pub fn pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok().filter(|&raw| raw > 0)?)
}

fn from_proc() -> Vec<Listed> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let processes = entries.filter_map(|entry| {
        let own = pid(entry.file_name().to_str()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // `PID (NAME) STATE PARENT GROUP SESSION ...`, where the name may hold any byte.
        let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<&str> = fields.split_whitespace().collect();
        Some(Listed {
            pid: own,
            parent: pid(fields.get(1)?),
            session: pid(fields.get(3)?),
            mark: None,
            // Field 18 is the thread count. A process whose main thread has exited is also in state
            // `Z`.
            is_zombie: fields[0] == "Z" && fields.get(17) == Some(&"1"),
        })
    });
    processes.collect()
}

/// A kernel thread's session is 0, which rustix's own `getsid` cannot return.
fn session_of(pid: Pid) -> nix::Result<i32> {
    let pid = nix::unistd::Pid::from_raw(pid.as_raw_pid());
    nix::unistd::getsid(Some(pid)).map(nix::unistd::Pid::as_raw)
}

fn from_ps() -> Vec<Listed> {
    // The environment follows the command.
    let with_environment = if cfg!(target_os = "linux") { "e" } else { "-E" };
    let ps = Command::new("/bin/ps")
        .args("-A -ww -o pid= -o ppid= -o stat= -o command=".split(' '))
        .arg(with_environment)
        .output();
    let table = ps.map(|ps| ps.stdout).unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let processes = table.lines().filter_map(|line| {
        let mut fields = line.split_whitespace();
        let own = pid(fields.next()?)?;
        Some(Listed {
            pid: own,
            parent: pid(fields.next()?),
            // `ps` lists itself, and has no session by now.
            session: Pid::from_raw(session_of(own).ok()?),
            is_zombie: fields.next()?.starts_with('Z'),
            mark: fields
                .rev()
                .find_map(|word| pid(word.strip_prefix(MARK)?.strip_prefix('=')?)),
        })
    });
    processes.collect()
}
