//! A walkthrough's groups as an agent sends them. The comments are also the schema that it reads.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::base::null_as_default;
use crate::diff::Side;

/// A group's label. It never reorders or hides anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[derive(strum::IntoStaticStr, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Tier {
    /// The change itself.
    Core,
    /// Its tests.
    Tests,
    /// Its documentation.
    Docs,
    /// What a tool wrote.
    Generated,
    /// The rest.
    Other,
}

impl Tier {
    /// Its name in JSON, such as `core`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A plain `enum`: the derived schema would spend a branch on each variant's comment.
impl JsonSchema for Tier {
    fn schema_name() -> Cow<'static, str> {
        "Tier".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let tiers = [
            Self::Core,
            Self::Tests,
            Self::Docs,
            Self::Generated,
            Self::Other,
        ];
        json_schema!({"type": "string", "enum": tiers})
    }
}

/// One step of a walkthrough.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// For `#group-ID` links. Default: the title as a slug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
    pub(crate) title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) summary: Option<String>,
    pub(crate) tier: Tier,
    pub(crate) items: Vec<Item>,
}

impl Group {
    /// A group that shows `items` in order. It needs at least one.
    pub fn new(
        title: impl Into<String>,
        tier: Tier,
        items: impl IntoIterator<Item = Item>,
    ) -> Self {
        Self {
            id: None,
            title: title.into(),
            summary: None,
            tier,
            items: items.into_iter().collect(),
        }
    }

    /// Sets its id: up to 64 ASCII letters, digits, `-`, `_` and `.`, the first a letter or digit.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Sets the Markdown shown under its title.
    #[must_use]
    pub fn with_summary(mut self, summary: impl Into<String>) -> Self {
        self.summary = Some(summary.into());
        self
    }

    /// The id that it was given. Without one, it gets an id from its title.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Its heading.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The Markdown shown under its title.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    /// Its label.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// What it shows, in order.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Every string in it.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        let items = self.items.iter().flat_map(|item| match item {
            Item::File { file, note } | Item::Snippet { file, note, .. } => {
                [Some(file.as_str()), note.as_deref()]
            }
            Item::Prose { body } => [Some(body.as_str()), None],
        });
        let own = [self.id(), Some(self.title()), self.summary()];
        own.into_iter().chain(items).flatten()
    }
}

/// One thing that a group shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Item {
    /// Claims changed files whole. No two groups may claim one file.
    #[non_exhaustive]
    File {
        /// A changed path, a directory ending in `/`, or a glob, from the repository's root.
        file: String,
        /// A note to show with the item.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
    /// Quotes lines of any file, even another group's.
    #[non_exhaustive]
    Snippet {
        /// One path.
        file: String,
        /// First line, from 1.
        #[schemars(schema_with = "line_number")]
        start: u32,
        /// Last line, inclusive.
        #[schemars(schema_with = "line_number")]
        end: u32,
        /// The file after the change, or before it.
        #[serde(default, deserialize_with = "null_as_default")]
        #[schemars(extend("enum" = ["new", "old"]), with = "String")]
        side: Side,
        /// A note to show with the item.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
    /// A paragraph.
    #[non_exhaustive]
    Prose {
        /// Markdown.
        body: String,
    },
}

impl Item {
    /// Claims a changed path, every changed file below a directory (`src/`), or a glob's matches.
    pub fn file(file: impl Into<String>) -> Self {
        let file = file.into();
        Self::File { file, note: None }
    }

    /// Quotes lines `start` to `end` of `file` as it is after the change, from 1 and inclusive.
    pub fn snippet(file: impl Into<String>, start: u32, end: u32) -> Self {
        Self::Snippet {
            file: file.into(),
            start,
            end,
            side: Side::New,
            note: None,
        }
    }

    /// A paragraph of Markdown.
    pub fn prose(body: impl Into<String>) -> Self {
        Self::Prose { body: body.into() }
    }

    /// Sets the note of a file or a snippet. Prose has none, and is returned as it is.
    #[must_use]
    pub fn with_note(mut self, text: impl Into<String>) -> Self {
        if let Self::File { note, .. } | Self::Snippet { note, .. } = &mut self {
            *note = Some(text.into());
        }
        self
    }

    /// Sets which version a snippet quotes. Any other item is returned as it is.
    #[must_use]
    pub fn with_side(mut self, quoted: Side) -> Self {
        if let Self::Snippet { side, .. } = &mut self {
            *side = quoted;
        }
        self
    }
}

/// Without the `uint32` format, which one client warns about at every call.
fn line_number(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "integer", "minimum": 1})
}

/// Every item, with the index of its group and its own.
pub(super) fn items(groups: &[Group]) -> impl Iterator<Item = (usize, usize, &Item)> {
    let groups = groups.iter().enumerate();
    groups
        .flat_map(|(g, group)| (group.items.iter().enumerate()).map(move |(i, item)| (g, i, item)))
}
