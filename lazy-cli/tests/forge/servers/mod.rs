//! The forges that the tests run against.

pub mod fake;
pub mod gitea;
mod github;
mod gitlab;
mod http;
mod openapi;
mod state;

/// A pull request, as the forge has it.
#[derive(Debug)]
pub struct Seen {
    /// Without the prefix that marks a draft.
    pub title: String,
    pub body: String,
    pub base: String,
    pub head: String,
    /// `open`, `draft`, `merged` or `closed`.
    pub state: &'static str,
}

/// One repository on a forge. Every list that it sends has pages of two items.
pub trait Server {
    fn url(&self) -> String;

    /// Where the stranger may push.
    fn fork_url(&self) -> String;

    fn token(&self) -> String;

    fn pull(&self, number: u64) -> Seen;

    /// Opens a pull request into `main`, titled "By hand" and with the body "Please merge.".
    fn open(&self, branch: &str, from_fork: bool) -> u64;

    fn edit(&self, number: u64, title: &str, body: &str);

    /// `state` is `pending`, `success` or `failure`. The job's link is `https://ci.example/NAME`.
    fn status(&self, commit: &str, name: &str, state: &str);

    /// Refuses every push to `branch`, and every merge until the job `required` has passed.
    fn protect(&self, branch: &str, required: &str);

    /// Comments on the conversation, and returns the comment's id.
    fn comment(&self, number: u64, text: &str) -> u64;

    fn comment_on_line(&self, number: u64, path: &str, line: u32, text: &str);

    /// Deletes the comment if there is no `text`.
    fn edit_comment(&self, id: u64, text: Option<&str>);

    fn merge(&self, number: u64, squash: bool);

    fn close(&self, number: u64);

    /// `None` for the real one.
    fn fake(&self) -> Option<&fake::Fake> {
        None
    }
}
