//! The order in which a change is read: each region's heading, then its parts. `lazy diff`, the
//! terminal UI and the Changes page all draw this plan.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{MarkRef, Outline, Part, Reading, Region, Review};
use crate::accept::EvaluationError;
use crate::report::markdown::Document;
use crate::walkthrough::OTHER_CHANGES_ID;

/// How much of a change is read, and in which order. The default is all of the walkthrough.
#[derive(Default)]
pub struct ReadingScope<'a> {
    /// Whether the files come in the order of their paths, without the walkthrough.
    pub raw: bool,
    /// The only region to show.
    pub region: Option<&'a Region>,
    /// If given, the files that are read in full are left out.
    pub unread: Option<Reading>,
}

#[derive(Debug, Default)]
pub struct ReadingPlan {
    /// The regions that are shown. Empty if the files come without a walkthrough.
    pub groups: Vec<ReadingGroup>,
    pub steps: Vec<ReadingStep>,
    /// For each hunk that is a repeated edit, all the places of that edit.
    pub repeats: HashMap<MarkRef, Arc<[MarkRef]>>,
}

/// A region that the plan shows.
#[derive(Debug)]
pub struct ReadingGroup {
    /// The index of the region.
    pub region: usize,
    /// The region's number in the walkthrough, from 1. Other changes has none.
    pub number: Option<usize>,
    /// The region's files that are shown.
    pub files: Vec<usize>,
}

/// A heading, a paragraph, a snippet or a file.
#[derive(Clone, Debug)]
pub struct ReadingStep {
    /// The index of the step's region.
    pub region: Option<usize>,
    /// The index of `part` among the region's parts. A heading has none.
    pub position: Option<usize>,
    /// For a heading, empty prose.
    pub part: Part,
}

impl ReadingScope<'_> {
    fn shows(&self, file: usize) -> bool {
        let is_unread = |reading: &Reading| reading.files[file].read.contains(&false);
        self.unread.as_ref().is_none_or(is_unread)
    }
}

impl ReadingPlan {
    /// The plan without its repeated edits, which needs no file to be read.
    pub fn new(outline: &Outline, scope: &ReadingScope<'_>) -> Self {
        let mut plan = Self::default();
        if scope.raw || outline.regions.list.is_empty() {
            let mut files = outline.files_of(scope.region);
            files.retain(|&file| scope.shows(file));
            files.sort_unstable();
            plan.steps.extend(files.into_iter().map(|file| ReadingStep {
                region: None,
                position: None,
                part: Part::whole(file),
            }));
        } else {
            for (index, region) in outline.regions.list.iter().enumerate() {
                plan.add_region(index, region, scope);
            }
        }
        plan
    }

    /// The plan with its repeated edits, which are folded. The raw view folds none.
    pub fn with_repeats(review: &Review, scope: &ReadingScope<'_>) -> Self {
        let mut plan = Self::new(&review.outline, scope);
        if !scope.raw {
            for places in review.repeats() {
                let places: Arc<[MarkRef]> = places.into();
                let entries = places.iter().map(|&place| (place, Arc::clone(&places)));
                plan.repeats.extend(entries);
            }
        }
        plan
    }

    fn add_region(&mut self, index: usize, region: &Region, scope: &ReadingScope<'_>) {
        let mut files = region.files.clone();
        files.retain(|&file| scope.shows(file));
        let is_shown = match scope.region {
            Some(only) => only.id == region.id,
            None => scope.unread.is_none() || !files.is_empty(),
        };
        if !is_shown {
            return;
        }
        self.groups.push(ReadingGroup {
            region: index,
            number: (region.id != OTHER_CHANGES_ID).then_some(index + 1),
            files,
        });
        let step = |position, part| ReadingStep {
            region: Some(index),
            position,
            part,
        };
        self.steps
            .push(step(None, Part::Prose(Document::default())));
        for (position, part) in region.parts.iter().enumerate() {
            if part.file().is_none_or(|file| scope.shows(file)) {
                self.steps.push(step(Some(position), part.clone()));
            }
        }
    }

    /// Keeps only the steps that show one of `files`. No repeated edit is folded then, because the
    /// place that shows it in full may be in another file.
    pub fn keep_files(&mut self, files: &[usize]) {
        let files: HashSet<&usize> = files.iter().collect();
        self.steps
            .retain(|step| step.part.file().is_some_and(|file| files.contains(&file)));
        self.groups.clear();
        self.repeats.clear();
    }
}

impl ReadingStep {
    pub fn is_heading(&self) -> bool {
        self.region.is_some() && self.position.is_none()
    }

    /// The marks that this step shows.
    pub fn marks(&self, review: &Review) -> Vec<MarkRef> {
        let Some(file) = self.part.file() else {
            return Vec::new();
        };
        let marks = self.part.marks(&review.reading.files[file].summary);
        marks
            .into_iter()
            .map(|mark| MarkRef { file, mark })
            .collect()
    }

    /// Whether the step has an unread hunk. A step with no hunks is unread while its region is.
    pub fn is_unread(&self, review: &Review) -> bool {
        let (reading, marks) = (&review.reading, self.marks(review));
        match self.region.filter(|_| marks.is_empty()) {
            Some(region) => {
                let files = &review.outline.regions.list[region].files;
                reading.tally(files).unread > 0
            }
            None => marks.iter().any(|&at| !reading.is_read(at)),
        }
    }
}

impl Review {
    /// The edits that occur three or more times in one region, byte for byte, each with its places
    /// in order. An edit in a protected file is never among them.
    pub fn repeats(&self) -> Vec<Vec<MarkRef>> {
        // If lazy.toml is invalid, any file may be protected.
        let mut errors = self.facts.errors.iter();
        if errors.any(|error| matches!(error, EvaluationError::Config(_))) {
            return Vec::new();
        }
        let protected = self.protected.iter().filter_map(|protected| protected.file);
        let protected: HashSet<usize> = protected
            .chain(self.newly_protected.iter().copied())
            .collect();
        let of_region = |region| {
            let files = self.outline.files_of(region).into_iter();
            let files = files.filter(|file| !protected.contains(file));
            self.reading.repeats(files, self.outline.folds.as_deref())
        };
        let regions = self.outline.signable().into_iter();
        regions.flat_map(of_region).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::{Blob, Change, Content, Entry, FileDiff, Mode, ObjectId};
    use crate::task::tests::task;
    use crate::view::{Regions, Source};
    use crate::walkthrough::Tier;

    /// Files 2 and 0 in the region `core`, after a paragraph, and file 1 in Other changes.
    fn outline() -> Outline {
        let id = ObjectId::parse(&"a".repeat(40)).unwrap();
        let added = |path: &str| Entry {
            path: path.into(),
            old_path: None,
            old: None,
            new: Some(Blob {
                mode: Mode::File,
                id: id.clone(),
            }),
        };
        let region = |id: &str, files: Vec<usize>| Region {
            id: id.into(),
            title: id.into(),
            tier: Tier::Core,
            summary: None,
            note: None,
            parts: files.iter().copied().map(Part::whole).collect(),
            files,
        };
        let mut list = vec![
            region("core", vec![2, 0]),
            region(OTHER_CHANGES_ID, vec![1]),
        ];
        list[0].parts.insert(0, Part::Prose(Document::default()));
        Outline {
            task: task([]),
            range: None,
            branch_tip: None,
            target_tip: None,
            last_commit: None,
            change: Change::new(["a", "b", "c"].map(added).into()),
            folds: None,
            regions: Regions {
                source: Source::Walkthrough,
                list,
                notes: Vec::new(),
            },
            family: Vec::new(),
            partial: None,
        }
    }

    /// `#` for a heading, `-` for a paragraph, and a file's index for a file.
    fn order(outline: &Outline, scope: ReadingScope<'_>) -> String {
        let symbol = |step: &ReadingStep| match step.part.file() {
            Some(file) => file.to_string(),
            None if step.is_heading() => "#".into(),
            None => "-".into(),
        };
        ReadingPlan::new(outline, &scope)
            .steps
            .iter()
            .map(symbol)
            .collect()
    }

    #[test]
    fn the_scope_decides_what_is_read_and_in_which_order() {
        let outline = outline();
        let scope = |raw, region, unread| ReadingScope {
            raw,
            region,
            unread,
        };
        let core = outline.regions.list.first();
        assert_eq!(order(&outline, scope(false, None, None)), "#-20#1");
        assert_eq!(order(&outline, scope(false, core, None)), "#-20");
        assert_eq!(order(&outline, scope(true, None, None)), "012");
        assert_eq!(order(&outline, scope(true, core, None)), "02");

        let summary =
            |entry| FileDiff::new(entry, Content::Bytes(b""), Content::Bytes(b"new\n")).summary();
        let summaries = outline.change.entries().iter().map(summary).collect();
        let mut reading = Reading::new(summaries, &HashSet::new());
        for read in [1, 2] {
            reading.files[read].read.fill(true);
        }
        assert_eq!(order(&outline, scope(false, None, Some(reading))), "#-0");
    }

    #[test]
    fn other_changes_has_no_number() {
        let plan = ReadingPlan::new(&outline(), &ReadingScope::default());
        let numbers = Vec::from_iter(plan.groups.iter().map(|group| group.number));
        assert_eq!(numbers, [Some(1), None]);
    }
}
