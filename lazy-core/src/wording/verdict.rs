//! The result of the accept decision, with its text.

use serde::Serialize;

use super::context::Context;
use super::{blockers, notices};
use crate::accept::{self, BlockerKind, Facts, NoticeKind, Remedy};
use crate::base::{Explanation, Offer};

/// Every blocker and every notice, at once.
///
/// ```
/// use lazy_core::{AcceptFacts, decide};
///
/// let facts = AcceptFacts::new("fix-parser".parse()?, "main".parse()?)
///     .with_conflicts(["src/lexer.rs"])
///     .with_unapproved(["tests/golden.txt"]);
/// let verdict = decide(&facts);
/// let codes: Vec<_> = verdict.blockers().iter().map(|blocker| blocker.code()).collect();
/// assert_eq!(codes, ["protected-pending", "conflict"]);
/// # Ok::<(), lazy_core::InvalidName>(())
/// ```
pub fn decide(facts: &Facts) -> Verdict {
    decide_for(&Context::of(facts), facts)
}

/// The same verdict, in the words of a page, whoever asked.
pub(crate) fn decide_for_page(facts: &Facts) -> Verdict {
    decide_for(&Context::of(facts).for_page(), facts)
}

fn decide_for(cx: &Context, facts: &Facts) -> Verdict {
    let blocker = |(kind, remedy)| Blocker::new(cx, kind, remedy);
    let notice = |kind| Notice::new(cx, kind);
    Verdict {
        blockers: accept::blockers(facts).into_iter().map(blocker).collect(),
        notices: accept::notices(facts).into_iter().map(notice).collect(),
    }
}

/// Everything that blocks an accept, and everything else to know before one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Verdict {
    pub(crate) blockers: Vec<Blocker>,
    pub(crate) notices: Vec<Notice>,
}

impl Verdict {
    /// Whether nothing blocks.
    pub fn passes(&self) -> bool {
        self.blockers.is_empty()
    }

    /// Whether the queue would take the task: nothing blocks, other than CI that has not finished.
    pub fn can_queue(&self) -> bool {
        (self.blockers.iter()).all(|it| matches!(it.kind(), BlockerKind::CiPending(..)))
    }

    /// The reasons to refuse.
    pub fn blockers(&self) -> &[Blocker] {
        &self.blockers
    }

    /// What the reviewer should know. A notice never refuses.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The notice that the change is not the one that the person last saw, if it applies.
    #[doc(hidden)]
    pub fn unseen_changes(&self) -> Option<&Notice> {
        self.notices
            .iter()
            .find(|notice| matches!(notice.kind, NoticeKind::UnseenChanges(_)))
    }
}

/// A reason to refuse an accept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Blocker {
    code: &'static str,
    message: String,
    #[serde(skip)]
    kind: Box<BlockerKind>,
    #[serde(skip)]
    remedy: Remedy,
    #[serde(skip)]
    cause: String,
    #[serde(skip)]
    offers: Vec<Offer>,
}

impl Blocker {
    fn new(cx: &Context, kind: BlockerKind, remedy: Remedy) -> Self {
        let (cause, advice) = blockers::text(cx, &kind, remedy);
        Self {
            code: kind.code(),
            message: format!("{cause}\n\n{advice}").trim_end().into(),
            offers: accept::blocker_offers(cx.task, &kind, remedy),
            kind: Box::new(kind),
            remedy,
            cause,
        }
    }

    #[doc(hidden)]
    pub fn kind(&self) -> &BlockerKind {
        &self.kind
    }

    /// The action that clears the blocker.
    #[doc(hidden)]
    pub fn remedy(&self) -> Remedy {
        self.remedy
    }

    /// The message without its advice, for a frontend that offers the remedy as a link or a key.
    #[doc(hidden)]
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The message in its parts, with the actions that a page offers.
    #[doc(hidden)]
    pub fn explain(&self) -> Explanation {
        let advice = self.message.get(self.cause.len()..).unwrap_or_default();
        let whole = Explanation {
            offers: self.offers.clone(),
            ..Explanation::new(&self.cause).advising(advice.trim_start())
        };
        match self.kind.run() {
            Some(run) => whole.with_run(run),
            None => whole,
        }
    }

    /// A stable name, such as `check-failed`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The cause, then what the person or agent who asked can do about it.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// Something to know before an accept, which does not refuse it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Notice {
    code: &'static str,
    message: String,
    #[serde(skip)]
    kind: NoticeKind,
    #[serde(skip)]
    offers: Vec<Offer>,
}

impl Notice {
    fn new(cx: &Context, kind: NoticeKind) -> Self {
        Self {
            code: kind.code(),
            message: notices::text(cx, &kind),
            offers: accept::notice_offers(cx.task, &kind),
            kind,
        }
    }

    /// The message, with the actions that a page offers.
    #[doc(hidden)]
    pub fn explain(&self) -> Explanation {
        Explanation {
            offers: self.offers.clone(),
            ..Explanation::new(&self.message)
        }
    }

    /// A stable name, such as `reverted-protected`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The text of the notice.
    pub fn message(&self) -> &str {
        &self.message
    }
}
