//! The host's end of the relay: a socket that gives each caller a server of its own. What that
//! server may do is fixed here, so nothing in the container can change that.

use std::fs::File;
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use camino::Utf8Path;
use lazy_core::internal::adapter::PortResult;

use super::{ContainerRun, relay, unusable};
use crate::adapters::process::wait_until;

/// Each server is a process on the host. Further callers wait.
const MOST_SERVERS: usize = 16;

/// How long a server gets to stop its current work, such as a check.
const PATIENCE: Duration = Duration::from_secs(20);

/// Dropping it ends its servers.
pub struct RelayListener {
    listener: UnixListener,
    server: Command,
    calls: Vec<(UnixStream, Child)>,
}

impl RelayListener {
    /// Connects `container_run` to instances of `server`, a `lazy` command. Returns the command
    /// line that reaches one from inside the container.
    pub fn install(
        container_run: &mut ContainerRun,
        server: Command,
    ) -> PortResult<(Self, Vec<String>)> {
        let (dir, program) = (
            container_run.record.dir.clone(),
            server.get_program().to_owned(),
        );
        let install = || {
            // A socket's address holds about a hundred bytes, and the directory's path may not fit.
            let opened = File::open(&dir)?;
            let address = format!("/proc/self/fd/{}/socket", opened.as_raw_fd());
            let listener = UnixListener::bind(address)?;
            listener.set_nonblocking(true)?;
            let program = program.to_string_lossy();
            let argv =
                relay::install(container_run, Utf8Path::new(&*program), &dir.join("socket"))?;
            let listener = Self {
                listener,
                server,
                calls: Vec::new(),
            };
            Ok((listener, argv))
        };
        install().map_err(|error| unusable(&dir, &error))
    }

    /// Starts a server for a waiting connection, if there is one.
    pub fn answer(&mut self) {
        self.reap();
        if self.calls.len() < MOST_SERVERS
            && let Ok((caller, _)) = self.listener.accept()
            // If no server can be started, the connection is closed, and the client reports that.
            && let Ok(server) = self.serve(&caller)
        {
            self.calls.push((caller, server));
        }
    }

    fn serve(&mut self, caller: &UnixStream) -> io::Result<Child> {
        let end = || caller.try_clone().map(OwnedFd::from);
        let server = self.server.stdin(end()?).stdout(end()?);
        let spawned = server.stderr(Stdio::null()).spawn();
        // The command's own copies of the socket would keep the connection open.
        self.server.stdin(Stdio::null()).stdout(Stdio::null());
        spawned
    }

    /// Closes the connections whose server has exited. Returns whether all have.
    fn reap(&mut self) -> bool {
        (self.calls).retain_mut(|(_, server)| matches!(server.try_wait(), Ok(None)));
        self.calls.is_empty()
    }
}

impl Drop for RelayListener {
    fn drop(&mut self) {
        for (caller, _) in &self.calls {
            let _ = caller.shutdown(Shutdown::Both);
        }
        let pause = &mut || thread::sleep(Duration::from_millis(5));
        wait_until(PATIENCE, pause, || self.reap());
        for (_, server) in &mut self.calls {
            let _ = server.kill().and_then(|()| server.wait());
        }
    }
}
