//! What the three APIs have in common. Gitea's pull requests and comments have GitHub's shape.

use std::collections::HashSet;
use std::time::Duration;

use lazy_core::internal::adapter::{
    CiState, DescribedPull, ForgeComment, Job, ObjectId, PortResult, PullEdit, PullRequest,
    PullState, text,
};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::client::Client;

/// How long to wait before each new look at a forge that is still working out a merge.
pub const PAUSES: [Duration; 6] = [
    Duration::from_millis(250),
    Duration::from_millis(500),
    Duration::from_secs(1),
    Duration::from_secs(2),
    Duration::from_secs(4),
    Duration::from_secs(8),
];

#[derive(Deserialize)]
pub struct User {
    username: Option<String>,
    login: Option<String>,
}

/// An account may have been deleted.
pub fn name_of(user: Option<User>) -> String {
    let name = user.and_then(|user| user.login.or(user.username));
    one_line(name.as_deref().unwrap_or("ghost"))
}

/// A name from the forge, as one short line.
pub fn one_line(name: &str) -> String {
    text::visible_line(&text::shorten(name.trim(), 200)).into()
}

pub fn commit_id(client: &Client, hex: &str) -> PortResult<ObjectId> {
    ObjectId::parse(hex).ok_or_else(|| client.unexpected("a commit id is not one"))
}

/// `title` without the first of the `prefixes` that marks it as a draft, if it has one.
pub fn without_prefix<'a>(title: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| {
        let (start, rest) = title.split_at_checked(prefix.len())?;
        start
            .eq_ignore_ascii_case(prefix)
            .then_some(rest.trim_start())
    })
}

/// The fields that `edit` sets, under the API's `names` for the base, the title and the body.
pub fn edit_body(edit: PullEdit<'_>, names: [&str; 3], title_prefix: &str) -> Value {
    let title = edit.title.map(|title| format!("{title_prefix}{title}"));
    let values = [edit.base, title.as_deref(), edit.body];
    let fields = names.into_iter().zip(values);
    let set = fields.filter_map(|(name, value)| Some((name.to_owned(), Value::from(value?))));
    Value::Object(Map::from_iter(set))
}

/// The subject and the rest of a commit message.
pub fn split_message(message: &str) -> (&str, &str) {
    let (subject, rest) = message
        .trim()
        .split_once('\n')
        .unwrap_or((message.trim(), ""));
    (subject.trim(), rest.trim())
}

pub fn pending(name: &str) -> Job {
    Job {
        name: one_line(name),
        state: CiState::Pending,
        url: None,
        log_id: None,
    }
}

/// `jobs` by name, with a pending one for each of `required` that none of them `fulfils`.
pub fn with_required(
    mut jobs: Vec<Job>,
    required: impl IntoIterator<Item = String>,
    fulfils: impl Fn(&str, &str) -> bool,
) -> Vec<Job> {
    for name in required {
        if !jobs.iter().any(|job| fulfils(&job.name, &one_line(&name))) {
            jobs.push(pending(&name));
        }
    }
    jobs.sort_by(|a, b| a.name.cmp(&b.name));
    jobs
}

/// `None` if the token may not read it, or this version of the forge does not have it.
pub fn if_readable<T>(result: PortResult<T>) -> PortResult<Option<T>> {
    match result {
        Err(error) if matches!(error.code, "forge-not-found" | "forge-auth") => Ok(None),
        result => result.map(Some),
    }
}

#[derive(Deserialize)]
struct Repository {
    id: u64,
}

#[derive(Deserialize)]
struct Side {
    #[serde(rename = "ref")]
    branch: String,
    sha: String,
    /// Null once a fork is deleted.
    repo: Option<Repository>,
}

#[derive(Deserialize)]
pub struct Pull {
    number: u64,
    html_url: Option<String>,
    state: String,
    #[serde(default)]
    draft: bool,
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
    title: String,
    body: Option<String>,
    user: Option<User>,
    head: Side,
    base: Side,
}

impl Pull {
    fn is_from_fork(&self) -> bool {
        let id = |side: &Side| side.repo.as_ref().map(|repo| repo.id);
        id(&self.head).is_none() || id(&self.head) != id(&self.base)
    }

    pub fn is_of(&self, branch: &str) -> bool {
        self.head.branch == branch && !self.is_from_fork()
    }

    /// A title with one of `draft_prefixes` marks a draft.
    pub fn described(self, client: &Client, draft_prefixes: &[&str]) -> PortResult<DescribedPull> {
        let draft_title = without_prefix(&self.title, draft_prefixes);
        let state = match self.state.as_str() {
            _ if self.merged_at.is_some() => PullState::Merged,
            "open" if self.draft || draft_title.is_some() => PullState::Draft,
            "open" => PullState::Open,
            _ => PullState::Closed,
        };
        // Before the merge, GitHub gives the commit of a trial merge.
        let merge_commit =
            (self.merge_commit_sha.as_deref()).filter(|_| state == PullState::Merged);
        Ok(DescribedPull {
            title: draft_title.unwrap_or(&self.title).into(),
            pull: PullRequest {
                remote: client.address.remote.clone(),
                number: self.number,
                state,
                from_fork: self.is_from_fork(),
                merge_commit: merge_commit.and_then(ObjectId::parse),
                head: commit_id(client, &self.head.sha)?,
                url: (client.address.link(self.html_url))
                    .ok_or_else(|| client.unexpected("a pull request has no address"))?,
                branch: self.head.branch,
                base: self.base.branch,
                author: name_of(self.user),
            },
            body: self.body.unwrap_or_default(),
        })
    }
}

/// A comment on the conversation or on a line, or a review.
#[derive(Deserialize)]
pub struct Comment {
    pub id: u64,
    user: Option<User>,
    body: Option<String>,
    created_at: Option<String>,
    submitted_at: Option<String>,
    /// Only a review has one.
    state: Option<String>,
    pub comments_count: Option<u64>,
    path: Option<String>,
    pub line: Option<u32>,
    pub commit_id: Option<String>,
    pub side: Option<String>,
    pub original_line: Option<u32>,
    pub original_commit_id: Option<String>,
    pub position: Option<u32>,
    pub original_position: Option<u32>,
}

impl Comment {
    /// Whether it is a review that its author has not sent yet.
    pub fn is_unsent(&self) -> bool {
        self.state.as_deref() == Some("PENDING")
    }

    /// With its time. `kind` keeps the ids of different lists apart.
    pub fn dated(self, kind: &str) -> (String, ForgeComment) {
        let verdict = match self.state.as_deref() {
            Some("APPROVED") => "Approved.",
            Some("CHANGES_REQUESTED" | "REQUEST_CHANGES") => "Requested changes.",
            _ => "",
        };
        let comment = ForgeComment {
            key: format!("{kind}-{}", self.id),
            author: name_of(self.user),
            body: format!("{verdict}\n\n{}", self.body.unwrap_or_default()),
            path: self
                .path
                .as_deref()
                .filter(|it| !it.is_empty())
                .map(one_line),
            line: self.line,
            commit: self.commit_id.as_deref().and_then(ObjectId::parse),
        };
        (
            self.submitted_at.or(self.created_at).unwrap_or_default(),
            comment,
        )
    }
}

/// The comments that have a text, oldest first. One that moved to the next page counts once.
pub fn in_order(mut dated: Vec<(String, ForgeComment)>) -> Vec<ForgeComment> {
    dated.sort_by_cached_key(|(at, _)| at.parse::<jiff::Timestamp>().ok());
    let mut keys = HashSet::new();
    let cleaned = dated.into_iter().map(|(_, comment)| ForgeComment {
        body: comment.body.trim().replace("\r\n", "\n"),
        ..comment
    });
    let kept = cleaned.filter(|it| !it.body.is_empty() && keys.insert(it.key.clone()));
    kept.collect()
}
