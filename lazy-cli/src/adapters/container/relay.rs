//! `lazy __relay SOCKET`: joins stdio to a socket, from inside a container.
//!
//! The image may have a different C library from the host, or none. So the host's loader and
//! libraries are mounted beside the program, which is started through that loader.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::{Command, ExitCode};
use std::{fs, thread};

use camino::{Utf8Path, Utf8PathBuf};

use super::{Access, ContainerRun};

/// The first argument that makes the `lazy` program a relay.
pub const RELAY_VERB: &str = "__relay";

/// Where the relay's files are in the container.
const DIR: &str = "/.lazy/relay";

/// The body of `lazy __relay`. `args` are those after the verb.
pub fn relay_main(mut args: impl Iterator<Item = OsString>) -> ExitCode {
    let Some(socket) = args.next() else {
        eprintln!("`lazy {RELAY_VERB}` is for lazy's own use. See `lazy --help`.");
        return ExitCode::from(2);
    };
    match UnixStream::connect(socket).and_then(join) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The connection to lazy's MCP server failed: {error}.");
            ExitCode::FAILURE
        }
    }
}

fn join(socket: UnixStream) -> io::Result<()> {
    let requests = socket.try_clone()?;
    thread::spawn(move || {
        // However stdin ends, the server must see the end of its input.
        let _ = pump(io::stdin(), &requests);
        requests.shutdown(Shutdown::Write)
    });
    pump(&socket, io::stdout())
}

/// `io::copy` may splice, which keeps a pipe locked while it waits for the socket.
fn pump(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    while let length @ 1.. = from.read(&mut buffer)? {
        to.write_all(&buffer[..length])?;
        to.flush()?;
    }
    Ok(())
}

/// Mounts `program`, which is this process's executable, and `socket`. Returns the relay's command
/// line.
pub fn install(
    container_run: &mut ContainerRun,
    program: &Utf8Path,
    socket: &Utf8Path,
) -> io::Result<Vec<String>> {
    let mut mount = |source: &Utf8Path, name: &str| {
        let target = Utf8Path::new(DIR).join(name);
        container_run.mount(source, &target, Access::Read);
        target.into_string()
    };
    let mut argv = Vec::new();
    if let Some(loader) = loader()? {
        let listed = Command::new(&loader).arg("--list").arg(program).output()?;
        let listed = String::from_utf8_lossy(&listed.stdout);
        for (name, path) in listed.lines().filter_map(library) {
            mount(path.into(), name);
        }
        argv.extend([
            mount(&loader, "loader"),
            "--library-path".into(),
            DIR.into(),
        ]);
    }
    argv.extend([
        mount(program, "lazy"),
        RELAY_VERB.into(),
        mount(socket, "socket"),
    ]);
    Ok(argv)
}

/// This process's dynamic loader. A static build has none.
fn loader() -> io::Result<Option<Utf8PathBuf>> {
    let maps = fs::read("/proc/self/maps")?;
    let maps = String::from_utf8_lossy(&maps);
    let files = maps.lines().filter_map(|line| line.get(line.find('/')?..));
    // An upgrade may have replaced the file since.
    let mut files = files.map(|file| Utf8Path::new(file.trim_end_matches(" (deleted)")));
    let is_loader = |name: &str| name.starts_with("ld-") || name.starts_with("ld64.");
    let found = files.find(|file| file.file_name().is_some_and(is_loader));
    Ok(found.map(Into::into))
}

/// The name and the path in a line such as `libc.so.6 => /lib/libc.so.6 (0x7f00)`.
fn library(line: &str) -> Option<(&str, &str)> {
    let (name, place) = line.trim().split_once(" => ")?;
    let (path, _address) = place.rsplit_once(" (")?;
    (!name.contains('/')).then_some((name, path))
}
