//! The process adapter on real processes, under a keeper and in a plain group.
//!
//! A script prints the id of each process that must end with it, and `ready` once they are set up.

use std::io::{BufRead, BufReader, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use lazy_cli::adapters::process::{KEEPER_VERB, Processes};
use lazy_core::Cancel;
use lazy_core::internal::frontend::{Container, Exit, PortResult, Process, Script, Stream};
use rustix::process::{Pid, Signal, getsid, kill_process};

const LAZY: &str = env!("CARGO_BIN_EXE_lazy");

fn kept() -> Processes {
    Processes::new(Some(LAZY.into()))
}

fn both() -> [Processes; 2] {
    [kept(), Processes::new(None)]
}

fn script(command: &str) -> Script<'_> {
    Script {
        name: "test",
        command,
        dir: "/".into(),
        timeout: Duration::from_secs(120),
        container: None,
    }
}

struct Run {
    exit: PortResult<Exit>,
    stdout: String,
    stderr: String,
}

/// Calls `when_ready` with the ids that the script printed before `ready`.
fn run_with(processes: &Processes, script: Script, when_ready: impl Fn(&[Pid], &Cancel)) -> Run {
    let (mut stdout, mut stderr, cancel) = (String::new(), String::new(), Cancel::new());
    let mut output = |stream, bytes: &[u8]| match stream {
        Stream::Stderr => stderr += &String::from_utf8_lossy(bytes),
        Stream::Stdout => {
            stdout += &String::from_utf8_lossy(bytes);
            if stdout.ends_with("ready\n") {
                when_ready(&pids(&stdout), &cancel);
            }
        }
    };
    let exit = processes
        .run(script, &mut output, &cancel)
        .map(|(exit, _)| exit);
    Run {
        exit,
        stdout,
        stderr,
    }
}

fn run(processes: &Processes, command: &str) -> Run {
    run_with(processes, script(command), |_, _| {})
}

fn cancelled(processes: &Processes, command: &str) -> Run {
    let run = run_with(processes, script(command), |_, cancel| cancel.cancel());
    assert_eq!(run.exit, Ok(Exit::Cancelled));
    run
}

/// Doubles the time limit until the machine is quick enough for the script to get ready within it.
fn timed_out(processes: &Processes, command: &str) -> Run {
    let limits = (0..10).map(|doublings| Duration::from_millis(50 << doublings));
    let scripts = limits.map(|timeout| Script {
        name: "test",
        timeout,
        ..script(command)
    });
    let mut runs = scripts.map(|script| run_with(processes, script, |_, _| {}));
    let run = runs
        .find(|run| run.stdout.contains("ready"))
        .expect("the script gets ready");
    assert_eq!(run.exit, Ok(Exit::TimedOut));
    run
}

fn pids(output: &str) -> Vec<Pid> {
    output
        .split_whitespace()
        .filter_map(|word| Pid::from_raw(word.parse().ok()?))
        .collect()
}

/// An orphan that waits for the system to reap it has ended too.
fn is_running(pid: Pid) -> bool {
    if cfg!(target_os = "linux") {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"));
        return stat.is_ok_and(|stat| !stat.contains(") Z "));
    }
    rustix::process::test_kill_process(pid).is_ok()
}

#[track_caller]
fn assert_ended(output: &str, count: usize) {
    let pids = pids(output);
    assert_eq!(pids.len(), count, "{output}");
    assert!(!pids.into_iter().any(is_running), "{output}");
}

#[test]
fn the_status_and_each_stream_come_back() {
    for processes in both() {
        let failed = run(&processes, "pwd; printf oops >&2; exit 3");
        assert_eq!(failed.exit, Ok(Exit::Code(3)));
        assert_eq!((&*failed.stdout, &*failed.stderr), ("/\n", "oops"));
        assert_eq!(run(&processes, "true").exit, Ok(Exit::Code(0)));
        assert_eq!(run(&processes, "-x").exit, Ok(Exit::Code(127)));
        assert_eq!(run(&processes, "kill -KILL 0").exit, Ok(Exit::Signal(9)));
        assert_eq!(
            run(&processes, "exec >&- 2>&-; sleep 0.05; exit 4").exit,
            Ok(Exit::Code(4))
        );
    }
}

#[test]
fn stdin_is_empty() {
    for processes in both() {
        assert_eq!(run(&processes, "cat; echo done").stdout, "done\n");
    }
}

#[test]
fn there_is_no_terminal_to_read() {
    let command = "true </dev/tty || echo $$ $PPID ready; exec sleep 600";
    let run = run_with(&kept(), script(command), |pids, cancel| {
        // The keeper leads the session. This test's own may have the id 0, which is no `Pid`.
        assert_eq!(getsid(Some(pids[0])), Ok(pids[1]));
        cancel.cancel();
    });
    assert!(run.stderr.contains("/dev/tty"), "{}", run.stderr);
    assert_ended(&run.stdout, 2);
}

#[test]
fn a_grandchild_that_holds_the_pipes_ends_on_every_ending() {
    for processes in both() {
        let command = "sleep 600 & echo $$ $! ready; wait";
        assert_ended(&timed_out(&processes, command).stdout, 2);
        assert_ended(&cancelled(&processes, command).stdout, 2);
        let passed = run(&processes, "sleep 600 & echo $!");
        assert_eq!(passed.exit, Ok(Exit::Code(0)));
        assert_ended(&passed.stdout, 1);
    }
}

#[test]
fn a_timeout_is_no_pass_whatever_the_script_then_says() {
    for processes in both() {
        let run = timed_out(
            &processes,
            "trap 'exit 0' TERM; sleep 600 & echo $$ $! ready; wait",
        );
        assert_ended(&run.stdout, 2);
    }
}

#[test]
fn what_ignores_term_is_killed() {
    for processes in both() {
        let run = cancelled(
            &processes,
            "trap '' TERM; sleep 600 & echo $$ $! ready; wait",
        );
        assert_ended(&run.stdout, 2);
    }
}

#[test]
fn a_process_that_left_the_group_ends_too() {
    let run = cancelled(&kept(), "bash -c 'set -m; sleep 600 & echo $! ready; wait'");
    assert_ended(&run.stdout, 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_in_a_session_of_its_own_ends_on_every_ending() {
    // `$(...)` returns once the daemon has moved its stdout: to the script's stderr, or away.
    let holding = "echo $(setsid sh -c 'echo $$; exec sleep 600 >&2' &)";
    let silent = "echo $(setsid sh -c 'trap \"\" TERM; echo $$; exec sleep 600 >&- 2>&-' &)";
    for daemon in [holding, silent] {
        let passed = run(&kept(), daemon);
        assert_eq!(passed.exit, Ok(Exit::Code(0)));
        assert_ended(&passed.stdout, 1);
    }
    let command = format!("{holding} ready; sleep 600");
    assert_ended(&timed_out(&kept(), &command).stdout, 1);
    assert_ended(&cancelled(&kept(), &command).stdout, 1);
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_keeper_a_daemon_that_floods_the_pipe_delays_nothing() {
    // `yes` dies of the closed pipe.
    let script = script("echo $(setsid sh -c 'exec yes >&2' &)");
    let ended = Processes::new(None).run(script, &mut |_, _| {}, &Cancel::new());
    assert_eq!(ended.unwrap().0, Exit::Code(0));
}

#[test]
fn an_orphan_is_reaped_while_the_script_still_runs() {
    let command = "orphan=$(true & echo $!); while kill -0 $orphan; do sleep 0.01; done";
    assert_eq!(run(&kept(), command).exit, Ok(Exit::Code(0)));
}

#[test]
fn a_gigabyte_passes_through_in_small_pieces() {
    let script = script("dd if=/dev/zero bs=1048576 count=1024 2>/dev/null; printf '!'");
    let (mut total, mut largest, mut last) = (0, 0, None);
    let mut output = |_, bytes: &[u8]| {
        (total, largest, last) = (
            total + bytes.len(),
            largest.max(bytes.len()),
            bytes.last().copied(),
        );
    };
    let (exit, _) = kept().run(script, &mut output, &Cancel::new()).unwrap();
    assert_eq!(
        (exit, total, last),
        (Exit::Code(0), (1 << 30) + 1, Some(b'!'))
    );
    assert!(largest <= 64 << 10);
}

#[test]
fn endless_output_does_not_put_off_the_timeout() {
    for processes in both() {
        let script = Script {
            name: "test",
            timeout: Duration::from_millis(50),
            ..script("yes & yes >&2")
        };
        let (exit, elapsed) = processes
            .run(script, &mut |_, _| {}, &Cancel::new())
            .unwrap();
        assert_eq!(exit, Exit::TimedOut);
        assert!(elapsed >= script.timeout);
    }
}

#[test]
fn everything_ends_when_lazy_is_killed() {
    let (ours, theirs) = UnixStream::pair().unwrap();
    let mut stand_in = Command::new("sleep")
        .arg("600")
        .stdin(OwnedFd::from(ours))
        .spawn()
        .unwrap();
    let mut keeper = Command::new(LAZY)
        .args([KEEPER_VERB, "/", "sh", "-c", "sleep 600 & echo $$ $!; wait"])
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdout, mut started) = (BufReader::new(keeper.stdout.take().unwrap()), String::new());
    stdout.read_line(&mut started).unwrap();
    assert!(pids(&started).into_iter().all(is_running));

    stand_in.kill().unwrap();
    stand_in.wait().unwrap();
    stdout.read_to_string(&mut started).unwrap();
    assert!(keeper.wait().unwrap().success());
    assert_ended(&started, 2);
}

#[test]
fn a_keeper_that_is_told_to_stop_ends_its_processes() {
    let script = script("sleep 600 & echo $PPID $$ $! ready; wait");
    let run = run_with(&kept(), script, |pids, _| {
        kill_process(pids[0], Signal::TERM).unwrap()
    });
    assert_eq!(run.exit, Ok(Exit::Cancelled));
    assert_ended(&run.stdout, 3);
}

#[test]
fn a_keeper_that_gives_no_result_is_never_a_pass() {
    let run = run(&Processes::new(Some("true".into())), "true");
    assert_eq!(run.exit.unwrap_err().code, "process-failed");
}

#[test]
fn what_cannot_start_says_why() {
    let not_started = |reason: &str| Ok(Exit::NotStarted(reason.into()));
    for processes in both() {
        let run = run_with(
            &processes,
            Script {
                name: "test",
                dir: "/no/such".into(),
                ..script("true")
            },
            |_, _| {},
        );
        assert_eq!(run.exit, not_started("there is no directory /no/such"));
    }
    let run = run(&Processes::new(Some("/no/lazy".into())), "true");
    assert_eq!(
        run.exit,
        not_started("/no/lazy: No such file or directory (os error 2)")
    );
}

#[test]
fn a_script_for_a_container_never_runs_on_the_host() {
    let container = Some(Container {
        engine: "podman",
        image: "dev",
        run_args: &[],
    });
    let run = run_with(
        &kept(),
        Script {
            name: "test",
            container,
            ..script("echo ran")
        },
        |_, _| {},
    );
    assert_eq!(run.exit.unwrap_err().code, "container-unavailable");
    assert_eq!(run.stdout, "");
}
