//! The variables that the user's shell has once it has read its start-up files.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use camino::Utf8Path;
use lazy_core::Cancel;
use lazy_core::internal::adapter::Stream;

use super::{Processes, strays};

/// Under the time that Codex waits for an MCP server to start.
const PATIENCE: Duration = Duration::from_secs(8);

/// Start-up files may print too, so the variables follow a marker.
const SCRIPT: &str = "/usr/bin/printf '\\0variables\\0'; /usr/bin/env -0";

/// Variables that describe that one shell.
const ITS_OWN: [&str; 5] = ["_", "OLDPWD", "PWD", "SHLVL", strays::MARK];

/// Runs `$SHELL` as an interactive login shell. Under a keeper, it cannot take over the terminal.
pub fn shell_variables(lazy_program: &Path) -> io::Result<Vec<(OsString, OsString)>> {
    let shell = env::var_os("SHELL").ok_or_else(|| io::Error::other("SHELL is not set"))?;
    let mut command = Command::new(&shell);
    command.args(["-i", "-l", "-c", SCRIPT]);
    let mut printed = Vec::new();
    let mut keep = |stream: Stream, bytes: &[u8]| {
        if stream == Stream::Stdout {
            printed.extend_from_slice(bytes);
        }
    };
    let processes = Processes::new(Utf8Path::from_path(lazy_program).map(Into::into));
    let (exit, _) = processes
        .run_command(command, PATIENCE, &mut keep, &Cancel::new())
        .map_err(|error| io::Error::other(error.message))?;
    let entries = printed.split(|&byte| byte == 0);
    let entries = entries.skip_while(|entry| *entry != b"variables");
    let variables: Vec<(OsString, OsString)> = entries
        .filter_map(|entry| {
            let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
            let (name, value) = (OsStr::from_bytes(name), OsStr::from_bytes(&value[1..]));
            (!ITS_OWN.iter().any(|own| name == *own)).then(|| (name.into(), value.into()))
        })
        .collect();
    if variables.is_empty() {
        let message = format!("{} did not print them ({exit})", shell.display());
        return Err(io::Error::other(message));
    }
    Ok(variables)
}
