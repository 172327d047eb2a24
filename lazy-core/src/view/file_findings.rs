//! The findings that a diff shows among its files' lines.

use std::collections::BTreeMap;

use super::{Outline, Review};
use crate::diff::{Digest, Side};
use crate::evidence::{FindingKind, Level};
use crate::wording::{DetailView, FindingView};

/// One place of a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacedFinding {
    pub code: &'static str,
    /// `None` if it is about the whole file.
    pub line: Option<(Side, u32)>,
    /// A dismissed alert is a note.
    pub level: Level,
    pub label: String,
    pub text: Option<String>,
    pub dismissed_by: Option<String>,
    /// Whether it is an alert that a person may dismiss, or has dismissed.
    pub can_be_dismissed: bool,
    /// What undoes a dismissal.
    pub comes_back: &'static str,
    /// What to give [`Review::alert_at`], to act on it.
    pub place: Option<Digest>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileFindings {
    pub placed: Vec<PlacedFinding>,
    /// The first and the last line of each stretch of the new side that no test ran, in order.
    pub uncovered: Vec<(u32, u32)>,
}

impl FileFindings {
    pub fn is_uncovered(&self, line: u32) -> bool {
        let at = self.uncovered.partition_point(|&(_, last)| last < line);
        self.uncovered
            .get(at)
            .is_some_and(|&(first, _)| first <= line)
    }
}

impl Review {
    /// Keeps this whole change's findings for its `partial` view. Where that has another version of
    /// a file, the lines are not the same: an alert then goes above the file, and the rest is left out.
    pub(crate) fn narrow_findings(&mut self, partial: &Outline) {
        let position = |file: usize| partial.change.position(&self.outline.entry(file).path);
        let has_lines = |file: usize, side: Side| {
            let blob = self.outline.entry(file).blob(side);
            position(file).is_some_and(|at| partial.entry(at).blob(side) == blob)
        };
        let mut files = BTreeMap::new();
        for (&file, found) in self.file_findings() {
            let mut found = found.clone();
            found.uncovered.retain(|_| has_lines(file, Side::New));
            found.placed.retain_mut(|placed| {
                let is_lost = placed.line.take_if(|(side, _)| !has_lines(file, *side));
                is_lost.is_none() || placed.level == Level::Alert
            });
            files.extend(position(file).map(|at| (at, found)));
        }
        let mut findings = self.findings();
        for detail in findings.iter_mut().flat_map(|found| &mut found.details) {
            let has_place = |&file: &usize| detail.line.is_none() || has_lines(file, detail.side);
            detail.file = detail.file.filter(has_place).and_then(position);
        }
        (self.whole_findings, self.file_findings) = (Some(findings), files.into());
    }

    /// By file. It is worked out once, when a diff is first drawn.
    pub fn file_findings(&self) -> &BTreeMap<usize, FileFindings> {
        self.file_findings.get_or_init(|| {
            let mut files: BTreeMap<usize, FileFindings> = BTreeMap::new();
            for found in self.findings() {
                for detail in &found.details {
                    if let Some((file, placed)) = detail.file.zip(placed(&found, detail)) {
                        files.entry(file).or_default().placed.push(placed);
                    }
                }
            }
            for uncovered in self.executed().iter().flat_map(|it| it.uncovered()) {
                if let Some(file) = self.outline.change.position(&uncovered.path) {
                    files.entry(file).or_default().uncovered = uncovered.lines.clone();
                }
            }
            files
        })
    }
}

fn placed(found: &FindingView, detail: &DetailView) -> Option<PlacedFinding> {
    let line = detail.line.map(|line| (detail.side, line));
    let (line, label) = match found.kind {
        FindingKind::LinesNotCovered { .. } => (None, "No test ran the marked lines".into()),
        FindingKind::OldTestsFail { .. }
        | FindingKind::TestsProveChange { .. }
        | FindingKind::TestsPassWithoutChange => (None, found.title.clone()),
        _ => {
            let words = found.code.replace('-', " ");
            (Some(line?), words[..1].to_uppercase() + &words[1..])
        }
    };
    // A run fails as a whole, so its files are dismissed together.
    let dismissed_by = match line {
        Some(_) => detail.dismissed_by.clone(),
        None => found.dismissed_by.clone(),
    };
    Some(PlacedFinding {
        code: found.code,
        line,
        level: if dismissed_by.is_some() {
            Level::Note
        } else {
            found.shown_level()
        },
        label,
        // The diff itself shows an assertion's two versions.
        text: (detail.text.clone()).filter(|_| found.kind != FindingKind::AssertionChanged),
        dismissed_by,
        can_be_dismissed: detail.key.is_some(),
        comes_back: found.comes_back(),
        place: line.and(detail.key),
    })
}
