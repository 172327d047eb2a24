//! The `Forge` port, on the REST APIs of GitHub, GitLab and Gitea.

mod address;
mod client;
mod gitea;
mod github;
mod gitlab;
mod replies;
mod token;

use std::sync::{Arc, Mutex};

use lazy_core::internal::adapter::{Forge, ForgeKind, ForgeSettings, Forges, PortResult};

use self::address::Address;
use self::client::{Client, History};
pub(super) use self::token::VARIABLES as TOKEN_VARIABLES;
use super::git::Repository;

/// The forges of a repository's remotes.
pub struct RemoteForges {
    repository: Arc<Repository>,
    history: Arc<Mutex<History>>,
}

impl RemoteForges {
    pub fn new(repository: Arc<Repository>) -> Self {
        let history = Arc::default();
        Self {
            repository,
            history,
        }
    }
}

impl Forges for RemoteForges {
    fn open(&self, remote: &str, settings: ForgeSettings<'_>) -> PortResult<Box<dyn Forge>> {
        let urls = self.repository.urls_of(remote)?;
        let address = Address::of(remote, &urls, settings, address::ssh_host_name)?;
        let kind = address.kind;
        let client = Client::new(address, self.repository.clone(), self.history.clone());
        Ok(match kind {
            ForgeKind::Github => Box::new(github::GitHub::new(client)),
            ForgeKind::Gitlab => Box::new(gitlab::GitLab(client)),
            ForgeKind::Gitea => Box::new(gitea::Gitea(client)),
        })
    }
}
