//! What git knows about reaching a remote: its URL, and the user's stored password.

use std::time::Duration;

use lazy_core::internal::adapter::{PortError, PortResult, text};

use super::{Repository, parse};

impl Repository {
    /// The remote's URL as git uses it, and as it is written. Either may hold a password.
    pub(crate) fn urls_of(&self, remote: &str) -> PortResult<[String; 2]> {
        let key = format!("remote.{remote}.url");
        let Some(written) = self.git("config --get").arg(key).optional()? else {
            let message = format!(
                "There is no remote `{}`. Add the forge's repository with `git remote add`.",
                text::visible_line(remote)
            );
            return Err(PortError::new("no-remote", message));
        };
        let used = self.git("remote get-url --").arg(remote).run()?;
        Ok([parse::line(&used), parse::line(&written)])
    }

    /// The user name and password that a credential helper has for `url`. Nobody is prompted.
    pub(crate) fn credential(&self, url: &str, limit: Duration) -> Option<(String, String)> {
        let call = (self.git("credential fill"))
            .settings(&["credential.interactive=false"])
            .env("GIT_TERMINAL_PROMPT", "0")
            // An empty value also turns off `core.askPass` and `SSH_ASKPASS`.
            .env("GIT_ASKPASS", "")
            .input(format!("url={url}\n\n"));
        let answer = call.output_within(limit).ok()??;
        let answer = String::from_utf8(answer.stdout).ok()?;
        let field = |name| answer.lines().find_map(|line| line.strip_prefix(name));
        let password = field("password=").filter(|it| !it.is_empty())?;
        Some((field("username=")?.into(), password.into()))
    }
}
