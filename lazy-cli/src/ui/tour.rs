//! The order in which a change is read: each region's heading, and then its parts.

use std::collections::HashMap;
use std::sync::Arc;

use lazy_core::internal::frontend::markdown::Document;
use lazy_core::internal::frontend::{MarkRef, Part, Region, Review};

/// A part of the diff that is drawn as one unit.
#[derive(Clone, Debug)]
pub struct Stop {
    /// The index of its region.
    pub region: Option<usize>,
    /// Whether this stop is its region's heading. Its part is then empty prose.
    pub is_heading: bool,
    pub part: Part,
}

#[derive(Debug, Default)]
pub struct Tour {
    pub stops: Vec<Stop>,
    /// For each hunk that is a repeated edit, all the places of that edit.
    pub repeats: HashMap<MarkRef, Arc<[MarkRef]>>,
}

impl Tour {
    /// Every region, or `only` one. With no regions, every file.
    pub fn walkthrough(review: &Review, only: Option<&Region>) -> Self {
        let (outline, mut tour) = (&review.outline, Self::default());
        if outline.regions.list.is_empty() {
            tour = Self::raw(review);
            tour.find_repeats(review, &outline.order());
        }
        for (at, region) in outline.regions.list.iter().enumerate() {
            if only.is_none_or(|only| only.id == region.id) {
                let stop = |is_heading, part| Stop {
                    region: Some(at),
                    is_heading,
                    part,
                };
                tour.stops
                    .push(stop(true, Part::Prose(Document::default())));
                tour.stops
                    .extend(region.parts.iter().map(|part| stop(false, part.clone())));
                tour.find_repeats(review, &region.files);
            }
        }
        tour
    }

    /// Every file whole, in the order of the paths.
    pub fn raw(review: &Review) -> Self {
        let parts = review.outline.raw_parts().into_iter();
        let stops = parts.map(|part| Stop {
            region: None,
            is_heading: false,
            part,
        });
        Self {
            stops: stops.collect(),
            ..Self::default()
        }
    }

    /// Keeps only `files`. Repeated edits are then shown in full, since their first occurrence may
    /// have been removed.
    pub fn keep_files(&mut self, files: &[usize]) {
        self.stops
            .retain(|stop| stop.part.file().is_some_and(|file| files.contains(&file)));
        self.repeats.clear();
    }

    fn find_repeats(&mut self, review: &Review, files: &[usize]) {
        for places in review.repeats(files) {
            let places: Arc<[MarkRef]> = places.into();
            self.repeats
                .extend(places.iter().map(|&place| (place, Arc::clone(&places))));
        }
    }
}

impl Stop {
    /// The marks that are shown here.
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

    /// Whether it has an unread hunk or, if it has no hunks, explains a region that has one.
    pub fn is_unread(&self, review: &Review) -> bool {
        let (reading, marks) = (&review.reading, self.marks(review));
        match self.region.filter(|_| marks.is_empty()) {
            Some(region) => {
                reading
                    .tally(&review.outline.regions.list[region].files)
                    .unread
                    > 0
            }
            None => marks.iter().any(|&at| !reading.is_read(at)),
        }
    }
}
