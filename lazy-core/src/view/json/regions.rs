//! A task's regions, with their owners and sign-offs.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::RepoPath;
use crate::view::{self, RegionsReview, Source, Tally};
use crate::walkthrough::Tier;

/// A task's change, split into regions.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RegionList {
    /// Where the regions come from.
    pub source: Source,
    /// The number of changed files in the whole task.
    pub file_count: usize,
    /// Whether the task has changed since its walkthrough was filed.
    pub outdated: bool,
    /// What lazy has to say about the regions, such as why there are none.
    pub notes: Vec<String>,
    /// A sign-off of the whole task, if there is one.
    pub sign_off: Option<SignOff>,
    /// In reading order.
    pub regions: Vec<Region>,
}

/// A group of changed files.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Region {
    /// Its id, which `--region` takes.
    pub id: String,
    /// Its title.
    pub title: String,
    /// What kind of files it holds.
    pub tier: Tier,
    /// The agent's summary, in Markdown.
    pub summary: Option<String>,
    /// For `other-changes`, why its files are there.
    pub note: Option<String>,
    /// Its files, in reading order.
    pub files: Vec<RepoPath>,
    /// The size of its change.
    pub size: Tally,
    /// Who is assigned to review it.
    pub owner: Option<String>,
    /// The first of `sign_offs`.
    pub sign_off: Option<SignOff>,
    /// Every sign-off of it.
    pub sign_offs: Vec<SignOff>,
}

/// A person's sign-off.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SignOff {
    /// Who signed off.
    pub by: String,
    /// Whether the change is still the one that they signed off.
    pub current: bool,
}

/// All regions, or `only` one.
pub fn regions(review: &RegionsReview, only: Option<&view::Region>) -> RegionList {
    let (outline, reading) = (&review.outline, &review.reading);
    let sign_off = |given: &view::SignOff| SignOff {
        by: given.by.to_string(),
        current: given.current,
    };
    let path = |&file: &usize| outline.entry(file).path.clone();
    let region = |region: &view::Region| {
        let sign_offs = reading.sign_offs(outline, Some(region));
        Region {
            id: region.id.clone(),
            title: region.title.clone(),
            tier: region.tier,
            summary: region.summary.clone(),
            note: region.note.clone(),
            files: region.files.iter().map(path).collect(),
            size: reading.tally(&region.files),
            owner: outline.task.owners.get(&region.id).cloned(),
            sign_off: sign_offs.first().map(sign_off),
            sign_offs: sign_offs.iter().map(sign_off).collect(),
        }
    };
    let listed = only.map_or(&outline.regions.list[..], std::slice::from_ref);
    let mut notes = review.notes();
    notes.extend(listed.iter().filter_map(|region| region.note.clone()));
    RegionList {
        source: outline.regions.source,
        file_count: outline.change.len(),
        outdated: review.outdated,
        notes,
        sign_off: reading.sign_offs(outline, None).first().map(sign_off),
        regions: listed.iter().map(region).collect(),
    }
}
