//! The sections of a report, and the order in which a reviewer reads them.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::{quoted, text};

/// The text shown instead of the summary when [`declares_no_behavior_change`].
pub const NO_BEHAVIOR_CHANGE: &str = "Agent declared no behavioral change";

/// What a section is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[derive(strum::IntoStaticStr, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum SectionKind {
    /// What a user or operator observes differently. No file or function names.
    BehaviorChange,
    /// What is broken, degraded or missing.
    CapabilitiesLost,
    /// Steps a person can take: one per paragraph, each command in its own fenced block.
    HowToVerify,
    /// How it was done. Names belong here.
    Implementation,
    /// The older combined narrative. Prefer the other kinds.
    WhatWasDone,
    /// Anything else: context, caveats.
    Commentary,
}

impl SectionKind {
    const ALL: [Self; 6] = [
        Self::BehaviorChange,
        Self::CapabilitiesLost,
        Self::HowToVerify,
        Self::Implementation,
        Self::WhatWasDone,
        Self::Commentary,
    ];

    /// Its name in JSON, such as `what_was_done`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Its heading, such as "What was done".
    pub fn label(self) -> &'static str {
        match self {
            Self::BehaviorChange => "Behavior change",
            Self::CapabilitiesLost => "Capabilities lost",
            Self::HowToVerify => "How to verify",
            Self::Implementation => "Implementation",
            Self::WhatWasDone => "What was done",
            Self::Commentary => "Commentary",
        }
    }
}

impl FromStr for SectionKind {
    type Err = UnknownSectionKind;

    /// Accepts any case, any separator between the words, and "behaviour".
    fn from_str(given: &str) -> Result<Self, UnknownSectionKind> {
        let letters = |name: &str| text::slug(name).replace('-', "");
        let wanted = letters(given).replace("behaviour", "behavior");
        let mut kinds = Self::ALL.into_iter();
        kinds
            .find(|kind| letters(kind.as_str()) == wanted)
            .ok_or_else(|| UnknownSectionKind(given.into()))
    }
}

impl<'de> Deserialize<'de> for SectionKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = String::deserialize(deserializer)?;
        given.parse().map_err(serde::de::Error::custom)
    }
}

/// The text names no [`SectionKind`]. The message lists the kinds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct UnknownSectionKind(String);

impl fmt::Display for UnknownSectionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = SectionKind::ALL.map(SectionKind::as_str).join(", ");
        let given = quoted(&self.0);
        write!(f, "{given} is not a section kind. Use one of: {kinds}.")?;
        let asking = ["question", "decision", "ask", "clarif", "block", "raise"];
        let asks = |word: &str| asking.iter().any(|stem| word.starts_with(stem));
        if text::slug(&self.0).split('-').any(asks) {
            f.write_str(
                " Questions and decisions belong in lazy_raise; pass its ids in raised_item_ids.",
            )?;
        }
        Ok(())
    }
}

/// One part of a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub(crate) kind: SectionKind,
    /// Markdown. A backticked name links to its code, and `[text](#group-ID)` to a group.
    pub(crate) body: String,
}

impl Section {
    /// A section whose `body` is Markdown.
    pub fn new(kind: SectionKind, body: impl Into<String>) -> Self {
        let body = body.into();
        Self { kind, body }
    }

    /// What it is for.
    pub fn kind(&self) -> SectionKind {
        self.kind
    }

    /// Its Markdown, as the agent wrote it.
    pub fn body(&self) -> &str {
        &self.body
    }
}

/// What changed for a user, then how to verify it, then how it was done. The agent's order is kept
/// within each of the three.
pub fn reading_order(sections: &[Section]) -> Vec<&Section> {
    let mut ordered: Vec<&Section> = sections.iter().collect();
    ordered.sort_by_key(|section| match section.kind {
        SectionKind::BehaviorChange | SectionKind::CapabilitiesLost | SectionKind::WhatWasDone => 0,
        SectionKind::HowToVerify => 1,
        SectionKind::Implementation | SectionKind::Commentary => 2,
    });
    ordered
}

/// Whether the agent said how it was done, and nothing of what a user observes.
pub fn declares_no_behavior_change(sections: &[Section]) -> bool {
    let has = |kind| sections.iter().any(|section| section.kind == kind);
    has(SectionKind::Implementation)
        && !has(SectionKind::BehaviorChange)
        && !has(SectionKind::CapabilitiesLost)
}
