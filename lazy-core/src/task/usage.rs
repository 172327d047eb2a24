//! What an agent's steps cost.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Tokens, and their price where the agent names one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// All that the model read, from its cache or not.
    pub input_tokens: u64,
    /// The part of `input_tokens` that came from the cache.
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// In millionths of a US dollar.
    pub cost_micros: Option<u64>,
}

impl Usage {
    /// The sum of `parts`, unless there are none.
    pub fn total(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let add = |sum: Self, part| sum.combine(part, u64::saturating_add);
        parts.into_iter().reduce(add)
    }

    pub fn cost_usd(self) -> Option<f64> {
        self.cost_micros.map(|micros| micros as f64 / 1e6)
    }

    fn combine(self, other: Self, by: fn(u64, u64) -> u64) -> Self {
        Self {
            input_tokens: by(self.input_tokens, other.input_tokens),
            cached_tokens: by(self.cached_tokens, other.cached_tokens),
            output_tokens: by(self.output_tokens, other.output_tokens),
            cost_micros: match (self.cost_micros, other.cost_micros) {
                (Some(own), Some(other)) => Some(by(own, other)),
                (own, other) => own.or(other),
            },
        }
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (input, output) = (self.input_tokens, self.output_tokens);
        if let (0, 0, Some(cost)) = (input, output, self.cost_usd()) {
            return write!(f, "${cost:.2}");
        }
        write!(f, "{input} tokens in, {output} out")?;
        self.cost_usd()
            .map_or(Ok(()), |cost| write!(f, ", ${cost:.2}"))
    }
}

/// Usage as an agent reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metered {
    Step(Usage),
    /// Since the conversation began.
    Conversation(Usage),
    /// The tokens are the step's, and the cost is since the conversation began.
    RunningCost(Usage),
}

impl Metered {
    /// What the step itself used, given what the conversation's `earlier` steps did.
    pub fn of_step(self, earlier: impl IntoIterator<Item = Usage>) -> Usage {
        match (self, Usage::total(earlier)) {
            // A total that has shrunk means that the agent restarted its count.
            (Self::Conversation(total), Some(earlier))
                if total.input_tokens >= earlier.input_tokens =>
            {
                total.combine(earlier, u64::saturating_sub)
            }
            (Self::RunningCost(usage), Some(earlier))
                if usage.cost_micros >= earlier.cost_micros =>
            {
                Usage {
                    cost_micros: usage.combine(earlier, u64::saturating_sub).cost_micros,
                    ..usage
                }
            }
            (Self::Conversation(usage) | Self::Step(usage) | Self::RunningCost(usage), _) => usage,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(input_tokens: u64, cost_micros: Option<u64>) -> Usage {
        Usage {
            input_tokens,
            cached_tokens: 0,
            output_tokens: input_tokens / 10,
            cost_micros,
        }
    }

    #[test]
    fn a_running_total_is_not_counted_twice() {
        let earlier = [usage(300, None), usage(100, None)];
        let of_step = |metered: Metered| metered.of_step(earlier).input_tokens;
        assert_eq!(of_step(Metered::Conversation(usage(700, None))), 300);
        assert_eq!(of_step(Metered::Conversation(usage(50, None))), 50);
        assert_eq!(of_step(Metered::Step(usage(700, None))), 700);
    }

    #[test]
    fn a_total_has_a_cost_if_any_part_has() {
        let total = Usage::total([usage(100, None), usage(200, Some(1_250_000))]);
        assert_eq!(total.unwrap().to_string(), "300 tokens in, 30 out, $1.25");
        assert_eq!(Usage::total([]), None);
    }
}
