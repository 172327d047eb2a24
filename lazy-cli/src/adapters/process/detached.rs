//! Starting a `lazy` that outlives this one: a turn's supervisor, or the queue's worker.

use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use camino::Utf8Path;

/// The line that a detached process prints once it has taken its lock.
pub const READY: &str = "ready\n";

/// The shell exits at once, so the process is nobody's child: no caller has to reap it, and no
/// agent that kills its MCP server's descendants reaches it. It keeps none of the caller's files.
const DETACH: &str = r#""$@" 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- &"#;

/// Returns once the process has printed [`READY`]. An error is what it printed instead.
pub fn detach(program: &Utf8Path, repository: &Utf8Path, args: &[&str]) -> Result<(), String> {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", DETACH, "sh", program.as_str()])
        .args(args)
        .current_dir(repository)
        .process_group(0);
    // An agent may be starting a subtask.
    for name in [
        "LAZY_TASK",
        "LAZY_STEP",
        "LAZY_MCP_CONFIG",
        "LAZY_MODEL",
        "LAZY_REPOSITORY",
    ] {
        command.env_remove(name);
    }
    command.env_remove(super::strays::MARK);
    crate::adapters::git::scrub(&mut command);
    // Under `safe.bareRepository=explicit`, starting in a git directory is not enough.
    command.env("GIT_DIR", repository);
    let said = first_words(&mut command).unwrap_or_else(|error| error.to_string());
    match said == READY {
        true => Ok(()),
        false => Err(said.trim().into()),
    }
}

/// [`READY`], or else all that the command prints.
fn first_words(command: &mut Command) -> io::Result<String> {
    let (output, theirs) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(theirs)
        .stderr(Stdio::null());
    command.status()?;
    // This closes the pipe end that the command was given, so that its exit shows as end of file.
    command.stdout(Stdio::null());
    let (mut output, mut said) = (BufReader::new(output), String::new());
    output.read_line(&mut said)?;
    if said != READY {
        output.take(4096).read_to_string(&mut said)?;
    }
    Ok(said)
}
