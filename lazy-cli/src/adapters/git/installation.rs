//! Checks that this machine's git works for lazy, inside or outside a repository.

use camino::Utf8Path;
use lazy_core::internal::adapter::{PortError, PortResult};

use super::command::Call;
use super::{Environment, parse};

const OLDEST_GIT: (u32, u32) = (2, 39);

/// Git's version, as major and minor. One that is too old is an error.
pub fn version() -> PortResult<(u32, u32)> {
    let environment = Environment::default();
    let output = Call::new(&environment, "/".into(), "--version").output()?;
    let version = parse::version(&output.stdout).ok_or_else(|| output.error())?;
    too_old(version).map_or(Ok(version), Err)
}

/// Fails unless a commit made in `dir` would have a name and an email address.
pub fn identity(dir: &Utf8Path) -> PortResult<()> {
    let environment = Environment::default();
    require_identity(|words| Call::new(&environment, dir, words))
}

pub(super) fn too_old((major, minor): (u32, u32)) -> Option<PortError> {
    let message = || format!("This is git {major}.{minor}. Install git 2.39 or newer.");
    ((major, minor) < OLDEST_GIT).then(|| PortError::new("git-too-old", message()))
}

pub(super) fn require_identity<'a>(git: impl Fn(&'static str) -> Call<'a>) -> PortResult<()> {
    for words in ["var GIT_AUTHOR_IDENT", "var GIT_COMMITTER_IDENT"] {
        let output = git(words).output()?;
        if output.stderr.contains("ident") && !output.status.success() {
            return Err(PortError::new(
                "no-identity",
                "git has no name and email address to commit with. Set them with \
                 `git config --global user.name NAME` and \
                 `git config --global user.email ADDRESS`.",
            ));
        }
        output.success()?;
    }
    Ok(())
}
