//! Reviews by an agent, answers to questions, and what agents have spent.

use schemars::JsonSchema;
use serde::Serialize;

use super::turns::Usage;
use crate::diff::ObjectId;
use crate::task::{self, Ending};

/// An agent's review of a task, or its answer to a question. It is not a turn.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Consultation {
    /// The agent's name.
    pub agent: &'static str,
    /// The id of the comment that holds the question. Null for a review.
    pub question: Option<String>,
    /// The commit that the agent was shown.
    pub head: ObjectId,
    /// For a review of only what changed since an earlier one, the commit of that.
    pub since: Option<ObjectId>,
    /// `done`, `failed`, or `interrupted` if it was stopped. Null while it runs.
    pub ending: Option<Ending>,
    /// The answer, or the review's summary. Unless it is done, what the agent has said so far.
    pub message: Option<String>,
    /// Why it failed.
    pub cause: Option<String>,
    /// The ids of the comments that the review suggested.
    pub comments: Vec<String>,
    /// How long it took, in milliseconds. Null while it runs.
    pub elapsed_ms: Option<u64>,
    /// What it cost, if the agent says.
    pub usage: Option<Usage>,
}

/// What came of asking for a review.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReviewResult {
    /// Null if the task has no change that the agent has not reviewed.
    pub review: Option<Consultation>,
    /// The comments that the review has suggested.
    pub comments: Vec<super::feedback::Comment>,
}

/// What the agents that lazy ran for a task have spent.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Spending {
    /// On its turns.
    pub turns: Spent,
    /// On reviews by an agent.
    pub reviews: Spent,
    /// On answers to questions.
    pub questions: Spent,
    /// On all of those.
    pub total: Spent,
}

/// The time, tokens and cost of some turns, reviews or questions.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Spent {
    /// How many there were.
    pub count: usize,
    /// How long those that have ended took, in milliseconds.
    pub elapsed_ms: u64,
    /// The sum of what the agents reported.
    pub usage: Option<Usage>,
}

pub fn consultation(it: &task::Consultation) -> Consultation {
    let Spent {
        elapsed_ms, usage, ..
    } = spent(it.spent());
    Consultation {
        agent: it.request.agent.as_str(),
        question: it.question(),
        head: it.request.range.head.clone(),
        since: it.since().cloned(),
        ending: it.ending(),
        message: it.message().map(Into::into),
        cause: it.cause().map(Into::into),
        comments: it.comments(),
        elapsed_ms: it.ending().map(|_| elapsed_ms),
        usage,
    }
}

pub(super) fn spending(spending: task::Spending) -> Spending {
    Spending {
        turns: spent(spending.turns()),
        reviews: spent(spending.reviews()),
        questions: spent(spending.questions()),
        total: spent(spending.total()),
    }
}

fn spent(spent: task::Spent) -> Spent {
    Spent {
        count: spent.count(),
        elapsed_ms: spent.elapsed().as_millis() as u64,
        usage: spent.usage.map(|usage| Usage {
            input_tokens: usage.input_tokens,
            cached_tokens: usage.cached_tokens,
            output_tokens: usage.output_tokens,
            cost_usd: usage.cost_usd(),
        }),
    }
}
