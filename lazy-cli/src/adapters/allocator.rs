//! Settings for glibc's allocator, in a process that runs for long.
//!
//! By default glibc gives each thread a heap, and each heap keeps the most that it ever held. The
//! settings are read from the environment when a process starts.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// One heap, and large blocks returned to the system when they are freed.
const SETTINGS: [(&str, &str); 2] = [
    ("MALLOC_ARENA_MAX", "1"),
    ("MALLOC_MMAP_THRESHOLD_", "131072"),
];

/// Set together with the settings, to tell them from the user's own.
const MARKER: &str = "LAZY_ALLOCATOR_SET";

/// Starts this command again, in the same process, with the settings. It returns if they or the
/// user's own are already set, or if the command cannot be started.
pub fn restart_with_one_heap() {
    let is_set = SETTINGS.iter().any(|(name, _)| env::var_os(name).is_some());
    if cfg!(target_env = "gnu")
        && !is_set
        && let Ok(program) = env::current_exe()
    {
        let (mut command, mut args) = (Command::new(program), env::args_os());
        command.arg0(args.next().unwrap_or_default()).args(args);
        let _ = command.envs(SETTINGS).env(MARKER, "1").exec();
    }
}

/// Keeps lazy's settings from `command`. They would slow a check or an agent down.
pub(super) fn unset_for(command: &mut Command) {
    if env::var_os(MARKER).is_some() {
        for name in SETTINGS.iter().map(|&(name, _)| name).chain([MARKER]) {
            command.env_remove(name);
        }
    }
}
