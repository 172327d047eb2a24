//! The keeper: a process that runs one command, and outlives everything that the command starts.
//!
//! A new session, signal handlers and adopting orphans all apply to a whole process, and only
//! another process can act when lazy is killed. [`super::kept`] has the protocol.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ChildStdin, Command, ExitCode, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use lazy_core::internal::adapter::Exit;
use rustix::process::{Pid, Signal, WaitOptions, getpgid, getpid};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::ending::{Family, end};
use super::group::{self, Group};
use super::kept::{AGENT_FLAG, Input, KEEPER_VERB, Report};
use super::orphans::Note;
use super::strays;

/// How many inputs are queued for an agent that is not reading them, before more are dropped.
const MOST_UNREAD: usize = 1024;

/// How often processes that are not the keeper's children are looked for.
const POLL: Duration = Duration::from_secs(1);

/// The body of `lazy __keep`. `args` are those after the verb.
pub fn keeper_main(args: impl Iterator<Item = OsString>) -> ExitCode {
    let mut args = args.peekable();
    let notes = args
        .next_if(|arg| arg == AGENT_FLAG)
        .and_then(|_| args.next());
    let (Some(dir), Some(program), Ok(control)) = (args.next(), args.next(), control()) else {
        eprintln!("`lazy {KEEPER_VERB}` is for lazy's own use. See `lazy --help`.");
        return ExitCode::from(2);
    };
    let mut command = Command::new(program);
    command.args(args).current_dir(dir);
    if let Err(reason) = keep(&mut command, notes.as_ref().map(Path::new), &control) {
        send(&control, &Report::Ended(Exit::NotStarted(reason)));
    }
    ExitCode::SUCCESS
}

fn control() -> io::Result<UnixStream> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    socket.local_addr().map(|_| socket)
}

fn send(mut control: &UnixStream, report: &Report) {
    // If lazy is gone the write fails, but the processes must still be stopped.
    let _ = control.write_all(format!("{}\n", serde_json::json!(report)).as_bytes());
}

/// An agent's keeper has `notes`. An error is the reason why the command could not be started.
fn keep(command: &mut Command, notes: Option<&Path>, control: &UnixStream) -> Result<(), String> {
    let failed = |error| format!("lazy's helper process failed: {error}");
    let (sender, inputs) = mpsc::sync_channel(MOST_UNREAD);
    let mut signals = prepare(control, sender).map_err(failed)?;
    let note = notes.map(Note::leave).transpose().map_err(failed)?;
    let is_agent = note.is_some();
    let stdin = if is_agent { Stdio::piped } else { Stdio::null };
    if !strays::adopts() {
        command.env(strays::MARK, std::process::id().to_string());
    }
    let mut child = group::spawn(command, stdin())?;
    if let Some(stdin) = child.stdin.take() {
        thread::spawn(move || feed(stdin, &inputs));
    }
    let leader = Pid::from_child(&child);
    let group = leader.as_raw_pid();
    send(control, &Report::Started { group });

    let mut descendants = Descendants {
        leader,
        group: Group(Some(leader)),
        exit: None,
        is_agent,
    };
    let mut deaths = signals.forever().take_while(|&signal| signal == SIGCHLD);
    let exit = deaths.find_map(|_| {
        descendants.reap();
        descendants.exit.take()
    });
    let stays = is_agent && exit.is_some();
    send(control, &Report::Ended(exit.unwrap_or(Exit::Cancelled)));
    while stays && !descendants.is_gone() && await_change(&mut signals) {}
    end(&mut descendants, &mut || {
        thread::sleep(Duration::from_millis(2))
    });
    Ok(())
}

/// Waits until a process may have ended. Returns false if the keeper is to stop them all.
fn await_change(signals: &mut Signals) -> bool {
    if strays::adopts() {
        return signals.forever().next() == Some(SIGCHLD);
    }
    // An orphan's end raises no signal here, and each run of `ps` does.
    let started = Instant::now();
    while started.elapsed() < POLL {
        if signals.handle().is_closed() || signals.pending().any(|signal| signal != SIGCHLD) {
            return false;
        }
        thread::sleep(Duration::from_millis(50));
    }
    true
}

fn feed(mut stdin: ChildStdin, inputs: &Receiver<Input>) {
    while let Ok(Input::Text(text)) = inputs.recv()
        && stdin.write_all(text.as_bytes()).is_ok()
    {}
}

/// Makes this process a keeper. The signals stop coming when `control` is closed.
fn prepare(control: &UnixStream, inputs: SyncSender<Input>) -> io::Result<Signals> {
    // With no terminal, reading `/dev/tty` fails at once, and Ctrl-C reaches lazy alone.
    rustix::process::setsid()?;
    #[cfg(target_os = "linux")]
    if strays::adopts() {
        rustix::process::set_child_subreaper(Some(getpid()))?;
    }
    let signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let (handle, control) = (signals.handle(), control.try_clone()?);
    thread::Builder::new().spawn(move || {
        let lines = BufReader::new(control).lines().map_while(Result::ok);
        for input in lines.flat_map(|line| serde_json::from_str(&line)) {
            // Blocking on a full queue would keep this thread from noticing that `control` has
            // closed.
            let _ = inputs.try_send(input);
        }
        handle.close();
    })?;
    Ok(signals)
}

/// The command and everything that it started.
struct Descendants {
    leader: Pid,
    group: Group,
    exit: Option<Exit>,
    is_agent: bool,
}

impl Descendants {
    /// A subtask's turn that an agent started must keep running when that agent ends.
    fn list(&self) -> Vec<Pid> {
        strays::list(getpid(), &[], |pid| {
            self.is_agent && strays::is_supervisor(pid)
        })
    }

    /// Reaps the children that have ended, adopted ones too. Returns whether any is left.
    fn reap(&mut self) -> bool {
        loop {
            match rustix::process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.leader => {
                    self.exit = Some(group::exit_of(ExitStatus::from_raw(status.as_raw())));
                }
                Ok(Some(_)) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }
}

impl Family for Descendants {
    fn signal(&mut self, signals: &[Signal]) {
        // List the processes first, while they can still be found through their parents. No process
        // is signalled twice.
        let mut strays = self.list();
        strays.retain(|&pid| getpgid(Some(pid)).ok() != self.group.0);
        self.group.signal(signals);
        strays::signal(&strays, signals);
    }

    fn is_gone(&mut self) -> bool {
        let has_children = self.reap();
        self.group.is_gone()
            && match has_children {
                true => self.is_agent && self.list().is_empty(),
                false => strays::adopts() || self.list().is_empty(),
            }
    }
}
