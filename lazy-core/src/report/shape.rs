//! A report as an agent sends it.
//!
//! The comments on these types and their fields are also the schema that agents read. One client
//! strips a schema of over 5 kB, and drops `maxItems`, so they are short and repeat the limits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Section;
use crate::base::null_as_default;
use crate::walkthrough::Group;

/// What an agent tells its reviewer at the end of a turn. At most 1 MiB.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    /// At least one. Skip kinds that do not apply; a kind may repeat.
    pub(crate) sections: Vec<Section>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) presentation: Option<Presentation>,
    /// Ids that lazy_raise returned.
    #[serde(default, deserialize_with = "null_as_default")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) raised_item_ids: Vec<String>,
}

impl Report {
    /// A report of these sections. It is validated when it is filed.
    pub fn new(sections: impl IntoIterator<Item = Section>) -> Self {
        Self {
            sections: sections.into_iter().collect(),
            presentation: None,
            raised_item_ids: Vec::new(),
        }
    }

    /// Adds a walkthrough, screenshots or both.
    #[must_use]
    pub fn with_presentation(mut self, presentation: Presentation) -> Self {
        self.presentation = Some(presentation);
        self
    }

    /// Names the raised items that the report refers to.
    #[must_use]
    pub fn with_raised_item_ids(mut self, ids: impl IntoIterator<Item: Into<String>>) -> Self {
        self.raised_item_ids = ids.into_iter().map(Into::into).collect();
        self
    }

    /// The sections, in the agent's order.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The walkthrough and screenshots, if it has any.
    pub fn presentation(&self) -> Option<&Presentation> {
        self.presentation.as_ref()
    }

    /// The raised items that the report refers to.
    pub fn raised_item_ids(&self) -> &[String] {
        &self.raised_item_ids
    }
}

/// Groups, screenshots or both. If one is omitted, its last filed value is kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Presentation {
    /// The walkthrough, in reading order. At most 32 groups, 512 file items, and 64 snippet and
    /// prose items in all. Unclaimed files go to "Other changes".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) groups: Option<Vec<Group>>,
    /// At most 32.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) screenshots: Option<Vec<Screenshot>>,
}

impl Presentation {
    /// An empty presentation, to which groups or screenshots must be added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the walkthrough.
    #[must_use]
    pub fn with_groups(mut self, groups: impl IntoIterator<Item = Group>) -> Self {
        self.groups = Some(groups.into_iter().collect());
        self
    }

    /// Sets the screenshots.
    #[must_use]
    pub fn with_screenshots(mut self, screenshots: impl IntoIterator<Item = Screenshot>) -> Self {
        self.screenshots = Some(screenshots.into_iter().collect());
        self
    }

    /// The walkthrough. An empty list counts as left out, so it never erases the stored
    /// walkthrough.
    pub fn groups(&self) -> Option<&[Group]> {
        self.groups.as_deref().filter(|groups| !groups.is_empty())
    }

    /// The screenshots, unless they were left out.
    pub fn screenshots(&self) -> Option<&[Screenshot]> {
        self.screenshots.as_deref()
    }
}

/// An image shown above the report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Screenshot {
    /// The name of a PNG, JPEG, GIF or WebP attached with lazy_artifact_add.
    pub(crate) artifact: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) caption: Option<String>,
}

impl Screenshot {
    /// Shows the task's artifact of this name, which must be a PNG, JPEG, GIF or WebP.
    pub fn new(artifact: impl Into<String>) -> Self {
        Self {
            artifact: artifact.into(),
            caption: None,
        }
    }

    /// Sets the caption.
    #[must_use]
    pub fn with_caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = Some(caption.into());
        self
    }

    /// The artifact's name.
    pub fn artifact(&self) -> &str {
        &self.artifact
    }

    /// The caption, if it has one.
    pub fn caption(&self) -> Option<&str> {
        self.caption.as_deref()
    }
}
