//! The time, tokens and cost of a task's agents.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Consultation, Task, Usage};
use crate::base::text;

/// The time, tokens and cost of some turns, reviews or questions. Its `Display` is
/// `4m 10s, 52k tokens, $0.41`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spent {
    count: usize,
    millis: u64,
    pub(crate) usage: Option<Usage>,
    /// How many of them have no price.
    unpriced: usize,
}

impl Spent {
    /// How many turns, reviews or questions it covers.
    pub fn count(&self) -> usize {
        self.count
    }

    /// How long those that have ended took.
    pub fn elapsed(&self) -> Duration {
        Duration::from_millis(self.millis)
    }

    /// The tokens that the models read and wrote, as far as the agents report them.
    pub fn tokens(&self) -> Option<u64> {
        (self.usage).map(|usage| usage.input_tokens.saturating_add(usage.output_tokens))
    }

    /// The price in US dollars, as far as the agents report it.
    pub fn cost_usd(&self) -> Option<f64> {
        self.usage?.cost_usd()
    }

    pub(super) fn once(elapsed: Duration, usage: Option<Usage>) -> Self {
        let is_priced = usage.is_some_and(|usage| usage.cost_micros.is_some());
        Self {
            count: 1,
            millis: elapsed.as_millis() as u64,
            usage,
            unpriced: usize::from(!is_priced && !elapsed.is_zero()),
        }
    }

    fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), |sum, part| Self {
            count: sum.count + part.count,
            millis: sum.millis.saturating_add(part.millis),
            usage: Usage::total(sum.usage.into_iter().chain(part.usage)),
            unpriced: sum.unpriced + part.unpriced,
        })
    }
}

#[doc(hidden)]
impl Spent {
    /// Whether it is worth a place in a summary. A few seconds alone are not.
    pub fn is_notable(&self) -> bool {
        self.usage.is_some() || self.millis >= 60_000
    }

    pub fn time_label(&self) -> String {
        match self.millis / 1000 {
            0..60 => text::seconds(self.elapsed()),
            seconds @ 60..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
            seconds => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
        }
    }

    pub fn tokens_label(&self) -> Option<String> {
        Some(match self.tokens()? {
            tokens @ 0..10_000 => format!("{} tokens", text::thousands(tokens)),
            tokens @ 10_000..999_500 => format!("{}k tokens", (tokens + 500) / 1000),
            tokens => format!("{:.1}M tokens", tokens as f64 / 1e6),
        })
    }

    pub fn cost_label(&self) -> Option<String> {
        let bound = if self.unpriced > 0 { "at least " } else { "" };
        self.cost_usd().map(|cost| format!("{bound}${cost:.2}"))
    }
}

impl fmt::Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reported = self.tokens_label().into_iter().chain(self.cost_label());
        let parts = [self.time_label()].into_iter().chain(reported);
        f.write_str(&text::list(parts, usize::MAX))
    }
}

/// What the agents that lazy ran for a task have spent.
/// [`TaskDetails::spending`](crate::TaskDetails::spending) returns it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spending {
    turns: Spent,
    reviews: Spent,
    questions: Spent,
}

impl Spending {
    /// On its turns. Those of an agent that is run by hand are left out.
    pub fn turns(&self) -> Spent {
        self.turns
    }

    /// On reviews by an agent.
    pub fn reviews(&self) -> Spent {
        self.reviews
    }

    /// On answers to questions.
    pub fn questions(&self) -> Spent {
        self.questions
    }

    /// On all of those.
    pub fn total(&self) -> Spent {
        Spent::sum([self.turns, self.reviews, self.questions])
    }

    /// Each kind that has a figure, after a label such as `2 turns`.
    #[doc(hidden)]
    pub fn parts(&self) -> Vec<(String, Spent)> {
        let kinds = [
            ("turn", self.turns),
            ("review", self.reviews),
            ("question", self.questions),
        ];
        let had = kinds
            .into_iter()
            .filter(|(_, spent)| spent.millis > 0 || spent.usage.is_some());
        had.map(|(noun, spent)| (text::count(spent.count, noun), spent))
            .collect()
    }
}

impl Task {
    pub fn spending(&self) -> Spending {
        let turns = self.turns.iter().filter(|turn| !turn.by_hand);
        let turns = turns.map(|turn| Spent::once(turn.elapsed().unwrap_or_default(), turn.usage()));
        let questions = self.consultations.iter().filter(|it| it.thread().is_some());
        Spending {
            turns: Spent::sum(turns),
            reviews: Spent::sum(self.agent_reviews().map(Consultation::spent)),
            questions: Spent::sum(questions.map(Consultation::spent)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spent(seconds: u64, input_tokens: u64, cost_micros: Option<u64>) -> Spent {
        let usage = Usage {
            input_tokens,
            cost_micros,
            ..Usage::default()
        };
        Spent::once(Duration::from_secs(seconds), Some(usage))
    }

    #[test]
    fn a_sum_says_when_part_of_its_cost_is_unknown() {
        let (priced, unpriced) = (
            spent(250, 52_400, Some(410_000)),
            spent(3500, 999_000, None),
        );
        assert_eq!(priced.to_string(), "4m 10s, 52k tokens, $0.41");
        assert_eq!(unpriced.to_string(), "58m 20s, 999k tokens");
        assert_eq!(
            Spent::sum([priced, unpriced]).to_string(),
            "1h 2m, 1.1M tokens, at least $0.41"
        );
    }
}
