//! A real terminal: a tmux server of the test's own.

use std::path::PathBuf;

use super::{LAZY, TestEnv, program, read, wait_until, write};

/// A pane that runs one command, and then says how it ended and whether the terminal is as it was.
pub struct Terminal<'a> {
    env: &'a TestEnv,
    tmux: PathBuf,
}

impl<'a> Terminal<'a> {
    /// `command` is for `sh`, in which `$LAZY` is the program.
    pub fn start(env: &'a TestEnv, command: &str, (width, height): (u32, u32)) -> Option<Self> {
        let terminal = Self {
            env,
            tmux: program("tui", "tmux")?,
        };
        let script = format!(
            "export LAZY='{LAZY}' LANG=C.UTF-8 PAGER=cat; before=$(stty -g)
             sh -c 'echo $$ > ../pid; exec env {command}'; status=$?
             [ \"$before\" = \"$(stty -g)\" ] && echo \"exit $status, restored\"; read _"
        );
        write(&env.root, "pane.sh", script);
        terminal.tmux(&[
            "new-session",
            "-d",
            "-x",
            &width.to_string(),
            "-y",
            &height.to_string(),
            "sh ../pane.sh",
        ]);
        Some(terminal)
    }

    fn command(&self, args: &[&str]) -> std::process::Command {
        let mut command = self.env.command(&self.tmux, &self.env.repo);
        command
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.env.root.join("tmux"))
            .args(args);
        command
    }

    #[track_caller]
    pub fn tmux(&self, args: &[&str]) -> String {
        self.env.run(&mut self.command(args)).success().stdout
    }

    /// Waits until the screen is `wanted`, and returns it. tmux reads a frame in pieces, so a
    /// screen counts only when it is the same twice running, and is thus drawn to its end.
    #[track_caller]
    pub fn until(&self, what: &str, wanted: impl Fn(&str) -> bool) -> String {
        let mut screen = String::new();
        wait_until(what, || {
            let now = self.tmux(&["capture-pane", "-p"]);
            if now == screen {
                return wanted(&screen);
            }
            // A failed test then shows the screens that led up to it.
            println!("{now}");
            screen = now;
            false
        });
        screen
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        self.until(&format!("the screen shows `{text}`"), |screen| {
            screen.contains(text)
        })
    }

    /// Presses `keys`, as tmux names them, and waits for `text`.
    #[track_caller]
    pub fn press(&self, keys: &[&str], text: &str) -> String {
        self.tmux(&[&["send-keys"], keys].concat());
        self.shows(text)
    }

    pub fn pid(&self) -> String {
        read(&self.env.root, "pid").trim().into()
    }

    pub fn signal(&self, signal: &str, pid: &str) -> bool {
        let mut kill = self.env.command("sh", &self.env.root);
        kill.args(["-c", &format!("kill -{signal} {pid}")])
            .output()
            .unwrap()
            .status
            .success()
    }

    #[track_caller]
    pub fn assert_restored(&self) {
        self.shows("exit 0, restored");
        let state = self.tmux(&["display-message", "-p", "#{alternate_on} #{cursor_flag}"]);
        assert_eq!(
            state.trim(),
            "0 1",
            "the main screen is back, with its cursor"
        );
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.command(&["kill-server"]).output();
    }
}
