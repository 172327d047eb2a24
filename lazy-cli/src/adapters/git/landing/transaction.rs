//! A ref update in two steps: lock and compare now, move later.

use lazy_core::BranchName;
use lazy_core::internal::adapter::{ObjectId, PortResult, text};

use crate::adapters::git::command::{Call, Session};
use crate::adapters::git::parse;

/// Holds the locks of its refs. Git releases them without changing anything when this is dropped or
/// lazy dies.
pub struct Transaction<'a>(Session<'a>);

impl<'a> Transaction<'a> {
    /// The call that [`Self::prepare`] takes. In a checkout's git directory it locks that `HEAD`
    /// too, so that nobody commits or switches there meanwhile.
    pub const WORDS: &'static str = "update-ref --create-reflog --stdin";

    pub fn update(branch: &BranchName, old: &ObjectId, new: &ObjectId) -> String {
        format!("update {} {new} {old}\n", branch.to_ref())
    }

    pub fn verify(branch: &BranchName, at: &ObjectId) -> String {
        format!("verify {} {at}\n", branch.to_ref())
    }

    pub fn prepare(call: Call<'a>, reflog: &str, requests: &str) -> PortResult<Self> {
        let reflog = text::shorten(reflog, 200);
        let reflog = text::visible_line(&reflog);
        // Git refuses an empty message.
        let options = (!reflog.is_empty()).then_some(["-m", &reflog]);
        let mut transaction = Self(call.args(options.into_iter().flatten()).start()?);
        transaction.step("", "start")?;
        transaction.step(requests, "prepare")?;
        Ok(transaction)
    }

    pub fn commit(mut self) -> PortResult<()> {
        self.step("", "commit")
    }

    fn step(&mut self, requests: &str, verb: &str) -> PortResult<()> {
        self.0.send(format!("{requests}{verb}\n").as_bytes())?;
        match self.0.line()? {
            answer if answer == format!("{verb}: ok").as_bytes() => Ok(()),
            answer => Err(parse::unexpected(&answer)),
        }
    }
}
