//! Finding the user's token for a forge. It is kept in memory only.

use std::env;
use std::process::Command;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lazy_core::Cancel;
use lazy_core::internal::adapter::{Exit, ForgeKind, RunCapture};

use super::address::Address;
use crate::adapters::git::Repository;
use crate::adapters::process::Processes;

/// Every variable that a token is read from.
pub const VARIABLES: [&str; 8] = [
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITLAB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "GITEA_TOKEN",
    "FORGEJO_TOKEN",
];

/// A keychain may ask the user before it answers.
const PATIENCE: Duration = Duration::from_secs(60);

/// A shorter password would also match plain words, so it is not searched for.
const SHORTEST: usize = 12;

/// It has no `Debug` or `Display`, so that it cannot be printed by accident.
pub struct Token {
    secret: String,
    /// Set if `secret` may be this user's password, which Gitea takes too.
    user: Option<String>,
    /// Where it came from, for a message.
    pub source: String,
}

/// The variables that hold a token for this forge. One for github.com is not sent to another server.
fn variables(address: &Address) -> &'static [&'static str] {
    match address.kind {
        ForgeKind::Github if address.is_github_cloud() => &VARIABLES[..2],
        ForgeKind::Github => &VARIABLES[2..4],
        ForgeKind::Gitlab => &VARIABLES[4..6],
        ForgeKind::Gitea => &VARIABLES[6..],
    }
}

/// How to give lazy a token for this forge.
pub fn advice(address: &Address) -> String {
    let (variable, host) = (variables(address)[0], &address.host);
    match address.kind {
        ForgeKind::Github => format!("Set {variable}, or run `gh auth login --hostname {host}`."),
        ForgeKind::Gitlab => format!("Set {variable}, or run `glab auth login --hostname {host}`."),
        ForgeKind::Gitea => {
            format!("Set {variable} to a token that may read issues and write to the repository.")
        }
    }
}

impl Token {
    /// From a variable, else the forge's own program, else git's credential helper.
    pub fn find(address: &Address, repository: &Repository) -> Option<Self> {
        let in_variable = |name: &&str| Self::new(&env::var(name).ok()?, name);
        let in_helper = || {
            let (user, password) = repository.credential(&address.credential_url, PATIENCE)?;
            let source = "git's credential helper";
            match address.kind {
                ForgeKind::Gitea => Some(Self {
                    secret: password,
                    user: Some(user),
                    source: source.into(),
                }),
                ForgeKind::Github | ForgeKind::Gitlab => Self::new(&password, source),
            }
        };
        (variables(address).iter().find_map(in_variable))
            .or_else(|| Self::from_program(address))
            .or_else(in_helper)
    }

    fn from_program(address: &Address) -> Option<Self> {
        let (program, args) = match address.kind {
            ForgeKind::Github => ("gh", &["auth", "token", "--hostname"][..]),
            ForgeKind::Gitlab => ("glab", &["config", "get", "token", "--host"][..]),
            ForgeKind::Gitea => return None,
        };
        // A task's checkout must not supply the program, or its settings.
        let path = which::which_global(program)
            .ok()
            .filter(|it| it.is_absolute())?;
        let (mut command, mut output) = (Command::new(path), RunCapture::default());
        command.current_dir("/").args(args).arg(&address.host);
        for name in VARIABLES {
            command.env_remove(name);
        }
        let mut keep = |stream, bytes: &[u8]| output.push(stream, bytes);
        let ran = Processes::new(None).run_command(command, PATIENCE, &mut keep, &Cancel::new());
        ran.ok().filter(|(exit, _)| *exit == Exit::Code(0))?;
        Self::new(&output.stdout.finish().0, &format!("`{program}`"))
    }

    fn new(secret: &str, source: &str) -> Option<Self> {
        let secret = secret.trim_start_matches('\u{feff}').trim();
        (!secret.is_empty()).then(|| Self {
            secret: secret.into(),
            user: None,
            source: source.into(),
        })
    }

    /// The value of the `Authorization` header.
    pub fn header(&self) -> String {
        match &self.user {
            Some(user) => {
                let pair = format!("{user}:{}", self.secret);
                format!("Basic {}", BASE64_STANDARD.encode(pair))
            }
            None => format!("Bearer {}", self.secret),
        }
    }

    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.secret.len() >= SHORTEST && String::from_utf8_lossy(bytes).contains(&self.secret)
    }

    /// `text` from the forge, without the token.
    pub fn hide_in(&self, text: &str) -> String {
        match self.secret.len() {
            ..SHORTEST => text.into(),
            _ => text.replace(&self.secret, "[token]"),
        }
    }
}
