//! The kind of an agent's failure, from its words. No agent has codes for all of these.

use jiff::civil::{DateTime, Time as ClockTime};
use jiff::{SignedDuration, ZonedDateTime};
use lazy_core::internal::adapter::{Time, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    ContextFull,
    /// The account has no credit left, which no wait changes.
    NoCredit,
    RateLimit,
    Overloaded,
    Login,
    UnknownFlag,
}

/// The first kind that has one of its phrases in the words is taken.
const PHRASES: [(Failure, &str); 6] = [
    (
        Failure::ContextFull,
        "prompt-is-too-long prompt-too-long ran-out-of-room context-length-exceeded \
         maximum-context-length exceeds-the-context-window contextoverflowerror \
         exceeds-the-maximum-number-of-tokens",
    ),
    (
        Failure::NoCredit,
        "insufficient-quota credit-balance quota-exceeded-check-your-plan",
    ),
    (
        Failure::RateLimit,
        "429 rate-limit rate-limited usage-limit hit-your-limit too-many-requests resource-exhausted quota",
    ),
    (Failure::Overloaded, "503 529 overloaded at-capacity"),
    (
        Failure::Login,
        "401 api-key authentication unauthorized login",
    ),
    (
        Failure::UnknownFlag,
        "unknown-option unknown-argument unknown-arguments unexpected-argument",
    ),
];

impl Failure {
    pub fn of(words: &str) -> Option<Self> {
        let words = format!("-{}-", text::slug(words));
        // A full disk is not the model's quota.
        let words = words.replace("-disk-quota-", "-");
        let has = |phrase: &str| words.contains(&format!("-{phrase}-"));
        let found = (PHRASES.iter()).find(|(_, phrases)| phrases.split_whitespace().any(has));
        found.map(|(kind, _)| *kind)
    }
}

/// When a limit ends, if `words` say so: `retry in 34.5s`, `reset after 2h3m`, or as Codex writes it
/// in local time, `try again at 3:45 PM` or `try again at Jan 2nd, 2027 3:45 PM`.
pub fn resets_at(words: &str, now: &ZonedDateTime) -> Option<Time> {
    let words = words.to_lowercase();
    let after = |lead: &str| Some(words.split_once(lead)?.1);
    let leads = [
        "try again in ",
        "retry in ",
        "retry after ",
        "reset after ",
        "resets in ",
    ];
    let at = match leads.into_iter().find_map(after) {
        Some(rest) => now.checked_add(duration(rest)?).ok()?,
        None => clock_time(after("try again at ")?, now)?,
    };
    u64::try_from(at.timestamp().as_millisecond())
        .ok()
        .map(Time)
}

/// The longest duration that `text` starts with.
fn duration(text: &str) -> Option<SignedDuration> {
    let words: Vec<&str> = text.split_whitespace().take(6).collect();
    (1..=words.len()).rev().find_map(|count| {
        let start = words[..count].join(" ");
        start
            .trim_end_matches(|c: char| !c.is_alphanumeric())
            .parse()
            .ok()
    })
}

fn clock_time(text: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let text = text::first_line(text).split('.').next()?;
    let text = ["st,", "nd,", "rd,", "th,"]
        .iter()
        .fold(text.to_owned(), |text, end| text.replace(end, ","));
    let today = |_| ClockTime::strptime("%I:%M %p", &text).map(|time| now.date().to_datetime(time));
    let at = DateTime::strptime("%b %d, %Y %I:%M %p", &text)
        .or_else(today)
        .ok()?;
    // The seconds are cut off.
    at.to_zoned_datetime(now.time_zone().clone())
        .ok()?
        .checked_add(SignedDuration::from_mins(1))
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_limit_is_read_in_each_agents_words() {
        let now: ZonedDateTime = "2027-01-01T14:00[+02:00]".parse().unwrap();
        for (words, seconds) in [
            ("Please try again in 20s. Visit the docs.", Some(20)),
            ("Please retry in 34.5s.", Some(34)),
            ("Your quota will reset after 2h3m4s.", Some(7384)),
            ("Try again in 2 hours 5 minutes, or upgrade", Some(7500)),
            ("Upgrade, or try again at 3:45 PM.", Some(6360)),
            ("Try again at Jan 2nd, 2027 2:00 PM.", Some(86_460)),
            ("Try again later.", None),
            ("Try again in a while.", None),
        ] {
            let ahead = |at: Time| (at.0 - now.timestamp().as_millisecond() as u64) / 1000;
            assert_eq!(resets_at(words, &now).map(ahead), seconds, "{words}");
        }
    }
}
