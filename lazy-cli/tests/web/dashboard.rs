//! A running `lazy dashboard`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::{Browser, Client};
use crate::common::{LAZY, TestEnv, wait_until};

/// The dashboard is stopped when this is dropped.
pub struct Dashboard<'a> {
    env: &'a TestEnv,
    child: Child,
    /// With no slash at its end.
    pub url: String,
    /// The address that it listens on.
    pub address: String,
    /// The link that it printed.
    pub first_link: String,
}

impl<'a> Dashboard<'a> {
    /// Serves `env`'s repository on a free port.
    pub fn start(env: &'a TestEnv) -> Self {
        Self::start_with(env, &["--port", "0"])
    }

    pub fn start_with(env: &'a TestEnv, args: &[&str]) -> Self {
        Self::start_from(env, env.command(LAZY, &env.repo), args)
    }

    /// `command` starts `lazy`, and has no arguments yet.
    pub fn start_from(env: &'a TestEnv, mut command: Command, args: &[&str]) -> Self {
        command.args(["dashboard", "--print"]).args(args);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut said = BufReader::new(child.stderr.take().unwrap())
            .lines()
            .map_while(Result::ok)
            .inspect(|line| eprintln!("{line}"));
        let address = said.find_map(|line| {
            Some(
                line.strip_prefix("Listening on ")?
                    .split(' ')
                    .next()?
                    .into(),
            )
        });
        std::thread::spawn(move || said.count());
        let mut printed = BufReader::new(child.stdout.take().unwrap()).lines();
        let first_link = printed
            .next()
            .expect("the dashboard prints a link")
            .unwrap();
        let url = first_link.split_once("/sign-in/").unwrap().0.into();
        Self {
            env,
            child,
            url,
            address: address.unwrap(),
            first_link,
        }
    }

    /// Tells the dashboard to stop, and waits until it has.
    pub fn stop(&mut self) -> ExitStatus {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        wait_until("the dashboard exits", || {
            self.child.try_wait().unwrap().is_some()
        });
        self.child.wait().unwrap()
    }

    /// A new link for the owner.
    pub fn link(&self) -> String {
        self.env
            .lazy(&["dashboard", "--print"])
            .success()
            .stdout
            .trim_end()
            .into()
    }

    /// Adds a member, and returns their link.
    pub fn member(&self, name: &str, role: &str) -> String {
        self.env
            .lazy(&["member", "add", name, "--role", role])
            .success()
            .stdout
            .trim_end()
            .into()
    }

    /// An HTTP client that is signed in as the owner.
    pub fn client(&self) -> Client {
        Client::sign_in(&self.link())
    }

    /// Chromium, signed in as the owner and at the inbox. Without Chromium, the suite is skipped.
    pub fn browser(&self) -> Option<Browser> {
        Browser::sign_in(&self.link())
    }
}

impl Drop for Dashboard<'_> {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
        }
        let _ = self.child.wait();
    }
}
