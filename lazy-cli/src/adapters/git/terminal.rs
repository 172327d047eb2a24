//! Lets a filter or a signing program prompt on the terminal, although its git is in a process
//! group of its own.
//!
//! The kernel stops a background group that reads from the terminal. lazy then does what a shell's
//! `fg` does, and takes the terminal back when git ends.

use std::fs::File;
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use nix::sys::signal::{SigSet, Signal::SIGTTOU};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, getpgrp, kill_process_group, waitid};
use rustix::termios::{LocalModes, tcgetattr, tcgetpgrp, tcsetpgrp};

/// Appended to the error of a git process that was killed because it prompted.
pub const NOBODY_TO_ASK: &str = "A program that git started asked for input, but the terminal is not available. Run the command in the foreground of a shell.";

/// One git at a time has the terminal.
static TURN: Mutex<()> = Mutex::new(());

/// The terminal, if a person can answer there: lazy is in its foreground, and no full-screen
/// program is reading the keys.
pub fn available() -> Option<File> {
    let terminal = File::open("/dev/tty").ok()?;
    let modes = tcgetattr(&terminal).ok()?.local_modes;
    (modes.contains(LocalModes::ICANON) && tcgetpgrp(&terminal) == Ok(getpgrp()))
        .then_some(terminal)
}

/// Follows the leader of a process group until it exits.
pub struct Prompts(JoinHandle<bool>);

impl Prompts {
    /// A group that prompts is killed, unless `may_ask` is set and the terminal is available.
    pub fn watch(leader: &Child, may_ask: bool) -> Self {
        let group = Pid::from_child(leader);
        Self(thread::spawn(move || watch(group, may_ask)))
    }

    /// Waits for the leader to exit. Returns whether it was killed for prompting.
    pub fn finish(self) -> bool {
        self.0.join().unwrap_or(false)
    }
}

fn watch(group: Pid, may_ask: bool) -> bool {
    let (mut loan, mut ended) = (None, false);
    while let Some(signal) = next_stop(group) {
        let asks = [Signal::TTIN, Signal::TTOU].map(Signal::as_raw);
        if loan.is_none() && !asks.contains(&signal) {
            // Whoever stopped the process will continue it.
            thread::sleep(Duration::from_millis(50));
            continue;
        }
        if loan.is_none() && may_ask {
            loan = Handover::to(group);
        }
        if loan.is_none() {
            ended = kill_process_group(group, Signal::TERM).is_ok();
        }
        let _ = kill_process_group(group, Signal::CONT);
    }
    ended
}

/// The signal that stops `child`, or `None` once it has exited. Does not reap the child.
fn next_stop(child: Pid) -> Option<i32> {
    let options = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    loop {
        match waitid(WaitId::Pid(child), options) {
            Err(Errno::INTR) => {}
            status => return status.ok()??.stopping_signal(),
        }
    }
}

/// The terminal belongs to another process group until this is dropped.
struct Handover {
    terminal: File,
    _turn: MutexGuard<'static, ()>,
}

impl Handover {
    fn to(group: Pid) -> Option<Self> {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let terminal = available()?;
        // Taking the terminal back from the background would otherwise stop lazy.
        SigSet::from(SIGTTOU).thread_block().ok()?;
        tcsetpgrp(&terminal, group).ok()?;
        Some(Self { terminal, _turn })
    }
}

impl Drop for Handover {
    fn drop(&mut self) {
        let _ = tcsetpgrp(&self.terminal, getpgrp());
    }
}
