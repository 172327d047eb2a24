//! Pull requests on GitHub, GitLab and Gitea.

use super::PortResult;
use crate::check::Output;
use crate::config::{ForgeKind, MergeStyle};
use crate::diff::ObjectId;
use crate::task::{ForgeComment, Job, PullRequest};

/// What `lazy.toml` says about the forge.
#[derive(Clone, Copy, Debug, Default)]
pub struct ForgeSettings<'a> {
    pub kind: Option<ForgeKind>,
    pub url: Option<&'a str>,
}

/// Finds the forge of a git remote.
pub trait Forges: Send + Sync {
    /// Fails with `no-forge` unless the remote's URL or `settings` say what it is. Sends nothing.
    fn open(&self, remote: &str, settings: ForgeSettings<'_>) -> PortResult<Box<dyn Forge>>;
}

/// A pull request with its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DescribedPull {
    pub pull: PullRequest,
    /// Without the prefix that marks a draft.
    pub title: String,
    pub body: String,
}

#[derive(Clone, Copy, Debug)]
pub struct NewPull<'a> {
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub draft: bool,
}

/// What to change of a pull request. A draft stays a draft.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PullEdit<'a> {
    pub base: Option<&'a str>,
    pub title: Option<&'a str>,
    pub body: Option<&'a str>,
}

#[derive(Clone, Copy, Debug)]
pub struct PullMerge<'a> {
    /// The forge merges this commit or nothing.
    pub head: &'a ObjectId,
    pub style: MergeStyle,
    pub message: &'a str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MergeReply {
    Merged,
    HeadMoved,
    /// The forge's own words. A pull request that is already merged is refused too.
    Refused(String),
}

/// The pull requests of one repository on a forge.
///
/// A call fails with `forge-offline`, `forge-timeout`, `forge-auth`, `forge-rate-limit`,
/// `forge-not-found` or `forge-failed`. A write that fails may still have happened, and is never
/// repeated. Every URL that a call returns is an `http` or `https` one.
pub trait Forge: Send + Sync {
    /// The number of the pull request at `url`, if that is one of this repository's.
    fn number_in(&self, url: &str) -> Option<u64>;

    /// The remote's ref for the head of a pull request, which a fork's has too.
    fn head_ref(&self, number: u64) -> String;

    /// Whether `bytes` contain the token that is sent to this forge.
    fn has_token(&self, bytes: &[u8]) -> bool;

    fn pull_request(&self, number: u64) -> PortResult<DescribedPull>;

    /// The open pull request of one of the repository's own branches.
    fn find(&self, branch: &str) -> PortResult<Option<DescribedPull>>;

    fn create(&self, new: NewPull<'_>) -> PortResult<PullRequest>;

    fn update(&self, pull: &PullRequest, edit: PullEdit<'_>) -> PortResult<PullRequest>;

    /// The jobs of the pull request's head. A required job that has not reported is pending.
    fn jobs(&self, pull: &PullRequest) -> PortResult<Vec<Job>>;

    /// The end of a job's log, if the forge still has it.
    fn log_tail(&self, log_id: u64) -> PortResult<Option<Output>>;

    /// Everything that people have written on it, oldest first.
    fn comments(&self, number: u64) -> PortResult<Vec<ForgeComment>>;

    /// Merges now, or not at all. It waits a few seconds for a forge that is not ready to say.
    fn merge(&self, number: u64, merge: PullMerge<'_>) -> PortResult<MergeReply>;
}
