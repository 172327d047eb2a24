//! The agent's report, in reading order.

use crate::base::RaisedId;
use crate::report::markdown::{self, Document, Name};
use crate::report::{SectionKind, declares_no_behavior_change, reading_order};
use crate::task::{Artifact, ImageRef, Task, Turn, WorkVersion};

/// The label of a report or a screenshot that [a commit has outdated](super::Outline::outdates).
pub const OLDER_THAN_LAST_COMMIT: &str = "Older than the last commit";

/// One section of a report.
#[derive(Clone, Debug)]
pub struct SectionView {
    pub kind: SectionKind,
    pub body: String,
    pub document: Document,
}

/// One turn's report.
#[derive(Clone, Debug)]
pub struct ReportView {
    pub turn: usize,
    /// In reading order.
    pub sections: Vec<SectionView>,
    /// Whether to say that the agent declared no behavioral change.
    pub no_behavior_change: bool,
    pub raised: Vec<RaisedId>,
    pub version: Option<WorkVersion>,
    images: Vec<ImageRef>,
}

impl ReportView {
    pub fn of(turn: &Turn) -> Option<Self> {
        let report = turn.report.as_ref()?;
        let sections = reading_order(&report.sections)
            .into_iter()
            .map(|section| SectionView {
                kind: section.kind(),
                body: section.body().into(),
                document: markdown::parse(section.body()),
            });
        Some(Self {
            turn: turn.number,
            sections: sections.collect(),
            no_behavior_change: declares_no_behavior_change(&report.sections),
            raised: report.raised.clone(),
            version: report.version.clone(),
            images: report.images.clone(),
        })
    }

    /// The image that `![caption](name)` shows. With `None`, only the caption is shown.
    pub fn image(&self, task: &Task, name: &str) -> Option<ImageRef> {
        let name = Artifact::clean_name(name);
        let filed = self.images.iter().find(|image| image.artifact == name);
        filed
            .cloned()
            .or_else(|| task.artifacts.get(&name)?.to_image_ref(None))
    }

    /// The backticked names, which may be jump links.
    pub fn names(&self) -> Vec<Name> {
        self.sections
            .iter()
            .flat_map(|section| section.document.names())
            .collect()
    }
}

/// The latest turn's report. If that turn has none, its final message comes first, and the latest
/// earlier report follows.
#[derive(Clone, Debug)]
pub struct ReportHistory {
    /// Set only when the latest turn has no report.
    pub final_message: Option<String>,
    pub report: Option<ReportView>,
    /// Whether `report` is an earlier turn's, and must be labelled with that turn.
    pub is_earlier: bool,
}

impl ReportHistory {
    pub fn of(task: &Task) -> Self {
        let report = task
            .latest_report()
            .and_then(|(turn, _)| ReportView::of(turn));
        let unreported = (task.last_turn_that_counts()).filter(|turn| turn.report.is_none());
        Self {
            final_message: unreported.and_then(Turn::final_message).map(Into::into),
            is_earlier: report.is_some() && unreported.is_some(),
            report,
        }
    }

    /// The final message, to be drawn.
    pub fn message(&self) -> Option<Document> {
        self.final_message.as_deref().map(markdown::parse_message)
    }
}
