//! One container: the command line that runs it, and its removal.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{Container, PortResult};

use super::{Engine, Mirror, Record};

const OPTIONS: [&str; 9] = [
    "run",
    "--rm",
    "--pull=never",
    "--stop-timeout=0",
    "--log-driver=none",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    // Under SELinux the only other way to reach the mounts is to relabel the user's files.
    "--security-opt=label=disable",
    "--entrypoint=/bin/sh",
];

/// Keeps a shell as process 1, to reap orphans. As process 1, the command would ignore signals.
const INIT: &str = r#""$@"; exit"#;

/// The engines' options that put variables or secrets in a container, each followed by its value.
const SECRET_OPTIONS: [&str; 4] = ["--env", "--env-file", "--env-merge", "--secret"];

/// What a container is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Agent,
    /// A gate or a set-up command, which gets no credentials.
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A container that is yet to run. Dropping this removes it.
pub struct ContainerRun {
    pub(super) record: Record,
    pub(super) packed_refs: Option<Mirror>,
    options: Vec<String>,
    run_args: Vec<String>,
    image: String,
    /// The engine's working directory, from which a relative path in `run_args` is resolved.
    base: Utf8PathBuf,
}

impl ContainerRun {
    pub(super) fn new(
        record: Record,
        container: Container<'_>,
        base: Utf8PathBuf,
        workload: Workload,
    ) -> PortResult<Self> {
        let (option, run_args) = match workload {
            Workload::Agent => ("--interactive", container.run_args.into()),
            // The image's own home may be another user's.
            Workload::Script => ("--env=HOME=/tmp", without_secrets(container.run_args)),
        };
        let mut container_run = Self {
            record,
            packed_refs: None,
            options: vec![option.into()],
            run_args,
            image: container.image.into(),
            base,
        };
        container_run
            .options
            .push(format!("--user={}", container_run.engine().user()?));
        if container_run.engine() == Engine::Docker {
            // Docker's container is not a descendant of the keeper, and only an init process obeys
            // the forwarded signal.
            container_run.options.push("--init".into());
        }
        Ok(container_run)
    }

    pub fn engine(&self) -> Engine {
        self.record.engine
    }

    /// Unlike `--volume`, `--mount` is CSV, so a path can contain any character.
    pub fn mount(&mut self, source: &Utf8Path, target: &Utf8Path, access: Access) {
        let [source, target] = [source, target].map(|path| path.as_str().replace('"', "\"\""));
        let mode = match access {
            Access::Read => ",readonly",
            Access::Write => "",
        };
        let mount = format!(r#"--mount=type=bind,"source={source}","target={target}"{mode}"#);
        self.options.push(mount);
    }

    pub(super) fn work_in(&mut self, checkout: &Utf8Path) {
        self.mount(checkout, checkout, Access::Write);
        self.options.push(format!("--workdir={checkout}"));
    }

    pub fn set(&mut self, variable: &str, value: &str) {
        self.options.push(format!("--env={variable}={value}"));
    }

    /// Passes on a variable of this process, if it is set. Its value never appears on a command
    /// line.
    pub fn inherit(&mut self, variable: &str) {
        let option = std::env::var_os(variable).map(|_| format!("--env={variable}"));
        self.options.extend(option);
    }

    /// The command that runs `argv` in the container.
    pub fn command(&self, argv: &[impl AsRef<str>]) -> Command {
        let mut command = self.engine().command();
        // Whatever `run_args` says, the engine then has no forge's token to pass on.
        for variable in crate::adapters::forge::TOKEN_VARIABLES {
            command.env_remove(variable);
        }
        command
            .current_dir(&self.base)
            .args(OPTIONS)
            .args(&self.options)
            .args(&self.run_args)
            // These flags follow `run_args` to override it: a detached gate would pass at once, and
            // a renamed container would be lost.
            .args(["--detach=false", "--name", self.record.name()])
            .args(["--", &self.image, "-c", INIT, "sh"])
            .args(argv.iter().map(AsRef::<str>::as_ref));
        command
    }
}

impl Drop for ContainerRun {
    fn drop(&mut self) {
        // The next command finds the record, tries again, and reports if that fails too.
        let _ = self.record.clear();
    }
}

/// `run_args`, without the options that may carry an agent's key.
fn without_secrets(run_args: &[String]) -> Vec<String> {
    let (mut args, mut kept) = (run_args.iter(), Vec::new());
    while let Some(arg) = args.next() {
        let name = arg.split('=').next().unwrap_or_default();
        // `-e` may follow switches, as in `-ie`, and its value may be joined to it.
        let short = arg.strip_prefix('-');
        let joined = short.and_then(|it| {
            it.trim_start_matches(['d', 'i', 't', 'P', 'q'])
                .strip_prefix('e')
        });
        if joined == Some("") || SECRET_OPTIONS.contains(&arg.as_str()) {
            args.next();
        } else if joined.is_none() && !SECRET_OPTIONS.contains(&name) && name != "--env-host" {
            kept.push(arg.clone());
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::without_secrets;

    #[test]
    fn every_spelling_of_a_variable_is_dropped() {
        let given = "-e A -eB -e=C=1 -ie D --env E --network none --env=F --env-file g --env-file=h \
                     --env-host --env-host=true -v cache:/cache --secret i --env-merge=J=1 --expose=80";
        let given: Vec<String> = given.split_whitespace().map(Into::into).collect();
        let kept = without_secrets(&given).join(" ");
        assert_eq!(kept, "--network none -v cache:/cache --expose=80");
    }
}
