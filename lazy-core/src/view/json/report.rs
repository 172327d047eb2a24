//! An agent's report, as `show` prints it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::RepoPath;
use crate::diff::Side;
use crate::report::{NO_BEHAVIOR_CHANGE, SectionKind};
use crate::view::{JumpLinks, Outline, ReportView};

/// An agent's report.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    /// In reading order.
    pub sections: Vec<Section>,
    /// The number of the turn that filed it.
    pub turn: usize,
    /// Whether the task's work has changed since it was filed.
    pub outdated: bool,
    /// Set if the agent declared no change in behavior.
    pub note: Option<&'static str>,
    /// The ids of the raised items that it refers to.
    pub raised_item_ids: Vec<String>,
    /// The names in backticks that lazy found in the change.
    pub links: Vec<Link>,
}

/// A section of a report.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Section {
    /// What the section is for.
    pub kind: SectionKind,
    /// Its text, in Markdown.
    pub body: String,
}

/// Where a name in a report points to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Link {
    /// The name, as the report writes it.
    pub name: String,
    /// The file.
    pub path: RepoPath,
    /// The line of its definition.
    pub line: u32,
    /// The side of the diff.
    pub side: Side,
}

pub(super) fn report(report: ReportView, outline: &Outline, links: &JumpLinks) -> Report {
    let sections = report.sections.into_iter().map(|section| Section {
        kind: section.kind,
        body: section.body,
    });
    let links = links.iter().map(|(name, place)| {
        let entry = outline.entry(place.file);
        let old_path = entry.old_path.as_ref().filter(|_| place.side == Side::Old);
        Link {
            name: name.clone(),
            path: old_path.unwrap_or(&entry.path).clone(),
            line: place.line,
            side: place.side,
        }
    });
    Report {
        sections: sections.collect(),
        turn: report.turn,
        outdated: outline.outdates(report.version.as_ref()),
        note: report.no_behavior_change.then_some(NO_BEHAVIOR_CHANGE),
        raised_item_ids: report.raised.iter().map(ToString::to_string).collect(),
        links: links.collect(),
    }
}
