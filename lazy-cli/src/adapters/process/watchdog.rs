//! A process that outlives a killed lazy, and starts a new lazy to recover.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use camino::Utf8Path;
use lazy_core::internal::adapter::Lock;

/// The first argument that makes the `lazy` program finish what a killed one left undone.
pub const RECOVER_VERB: &str = "__recover";

/// A shell that waits for a line. If its input ends without one, lazy has died.
pub struct Watchdog(Child);

impl Watchdog {
    /// If the watchdog cannot start, the next command does the same recovery.
    pub fn start(lazy_program: &Utf8Path, repository: &Utf8Path) -> Option<Self> {
        let mut shell = Command::new("/bin/sh");
        let script = r#"read -r line || exec "$0" "$1""#;
        shell.args(["-c", script, lazy_program.as_str(), RECOVER_VERB]);
        crate::adapters::git::scrub(&mut shell);
        // In a group of its own, it survives a signal to lazy's group.
        shell.current_dir(repository).process_group(0);
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        shell.stdin(Stdio::piped()).spawn().ok().map(Self)
    }
}

impl Lock for Watchdog {}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(mut stdin) = self.0.stdin.take() {
            let _ = stdin.write_all(b"\n");
        }
        let _ = self.0.wait();
    }
}
