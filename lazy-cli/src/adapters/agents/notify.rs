//! Starting `[notify] command`. Nothing waits for it, so it can be slow, or call lazy on its task.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use camino::Utf8Path;

use super::log;

/// The shell exits at once, so the command is nobody's child, and keeps none of the caller's files.
const IN_BACKGROUND: &str = r#"exec 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
{ /bin/sh -c -- "$1" sh || echo "== The notify command failed (exit $?)"; } &"#;

pub fn start(
    home: &Utf8Path,
    command: &str,
    dir: &Utf8Path,
    variables: &[(&str, String)],
) -> io::Result<()> {
    let log = (File::options().append(true).create(true)).open(home.join(log::FILE))?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", IN_BACKGROUND, "sh", command]);
    crate::adapters::git::scrub(&mut shell);
    shell
        .envs(variables.iter().cloned())
        .current_dir(dir)
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(log)
        .stderr(Stdio::null());
    shell.status().map(drop)
}
