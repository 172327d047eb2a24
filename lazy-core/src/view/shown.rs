//! What a person last saw, so that a decision never applies to something that they did not see.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Outline, Region};
use crate::base::RepoPath;
use crate::diff::Digest;
use crate::task::CommitRange;

/// What a command or a page showed of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look<'a> {
    /// Output for a script, or counts, of these files or of all.
    Fetched(Option<&'a [usize]>),
    /// The report or the counts, without code.
    Counts,
    /// The code of these files, or of all.
    Code(Option<&'a [usize]>),
    /// The code of these files, and with it all that had changed since the person last looked.
    Rest(&'a [usize]),
    /// Nothing, but the person marked these files read.
    Marked(&'a [usize]),
}

/// Files that were shown at later versions of a change. No path is in two of these.
type Later = Vec<(CommitRange, BTreeSet<RepoPath>)>;

/// What one person has seen of one task. Stored as JSON; format 1 has only the commit range.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shown {
    /// The whole change, as they last saw it.
    #[serde(flatten)]
    #[serde(rename = "span")]
    pub range: CommitRange,
    /// Whether the person has seen no code yet. Once they have, only viewing code replaces `range`.
    #[serde(default)]
    pub counts_only: bool,
    /// The whole change when it was last shown in any form, while `counts_only` is set.
    #[serde(default)]
    fetched: Option<CommitRange>,
    /// Files that were shown in any form after that, while `counts_only` is set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fetched_later: Later,
    /// Files whose code they saw after `range`.
    #[serde(default)]
    pub later: Later,
    /// By region id in lower case, since a command takes an id in any case.
    #[serde(default)]
    regions: BTreeMap<String, RegionShown>,
    /// The change that they last read or signed off.
    #[serde(default)]
    pub(crate) reviewed: Option<CommitRange>,
    /// The change at their last view of code, if that view left some of it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    viewed_in_part: Option<CommitRange>,
    /// The withdrawn hunks that a command has shown them, and that they have not yet marked seen.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) withdrawn: BTreeSet<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct RegionShown {
    /// A digest of the paths of the region's files.
    files: Digest,
    /// Whether they saw its code, or marked it read.
    code: bool,
}

impl Shown {
    /// An empty record, before the first view of `range` is added.
    pub(crate) fn new(range: CommitRange) -> Self {
        Self {
            range,
            counts_only: true,
            fetched: None,
            fetched_later: Vec::new(),
            later: Vec::new(),
            regions: BTreeMap::new(),
            reviewed: None,
            viewed_in_part: None,
            withdrawn: BTreeSet::new(),
        }
    }

    /// Records a view of `outline`, whose change is that of `range`.
    pub(crate) fn add(&mut self, look: Look<'_>, outline: &Outline, range: &CommitRange) {
        let paths = |files: &[usize]| {
            BTreeSet::from_iter(files.iter().map(|&file| outline.entry(file).path.clone()))
        };
        match look {
            Look::Code(None) | Look::Rest(_) => {
                (self.range, self.later, self.viewed_in_part) = (range.clone(), Vec::new(), None)
            }
            Look::Code(Some(files)) => {
                self.begin_part(range);
                add_files(&mut self.later, &self.range, range, paths(files));
            }
            Look::Counts if self.counts_only => self.range = range.clone(),
            Look::Counts | Look::Fetched(_) | Look::Marked(_) => {}
        }
        self.counts_only &= !matches!(look, Look::Code(_));
        let part = match look {
            Look::Fetched(Some(files)) | Look::Marked(files) => Some(files),
            _ => None,
        };
        let part = part.filter(|files| files.len() < outline.change.len());
        if let Some(files) = part.filter(|_| self.counts_only) {
            let whole = self.fetched.as_ref().unwrap_or(&self.range);
            add_files(&mut self.fetched_later, whole, range, paths(files));
        } else {
            self.fetched = (self.counts_only && self.range != *range).then(|| range.clone());
            self.fetched_later.clear();
        }
        let part: Option<BTreeSet<_>> = part.map(BTreeSet::from_iter);

        let mut has_code = vec![look == Look::Code(None); outline.change.len()];
        if let Look::Code(Some(files)) | Look::Rest(files) | Look::Marked(files) = look {
            files.iter().for_each(|&file| has_code[file] = true);
        }
        for region in outline.signable().into_iter().flatten() {
            let now = RegionShown {
                files: paths_digest(outline, region),
                code: region.files.iter().all(|&file| has_code[file]),
            };
            let kept = self.regions.entry(region.id.to_lowercase()).or_insert(now);
            let is_shown = |part: &BTreeSet<_>| region.files.iter().all(|it| part.contains(it));
            if now.code || (!kept.code && part.as_ref().is_none_or(is_shown)) {
                *kept = now;
            }
        }
    }

    /// Records that the person views part of the change of `range`. If that is the first code which
    /// they see, they have so far seen only what they last reviewed, or else an empty change.
    pub(crate) fn begin_part(&mut self, range: &CommitRange) {
        self.viewed_in_part = Some(range.clone());
        if self.counts_only {
            self.range = self.reviewed.clone().unwrap_or_else(|| CommitRange {
                base: range.head.clone(),
                head: range.head.clone(),
            });
            (self.counts_only, self.fetched) = (false, None);
            self.fetched_later.clear();
        }
    }

    /// Whether their last view of code was of a part, and the change is still the same.
    pub(crate) fn is_part_of(&self, outline: &Outline) -> bool {
        self.viewed_in_part.is_some() && self.viewed_in_part == outline.range
    }

    /// What a sign-off or an approval is compared with. A script decides on what it last fetched.
    pub(crate) fn for_decision(mut self) -> Self {
        self.range = self.fetched.take().unwrap_or(self.range);
        self.later.append(&mut self.fetched_later);
        self
    }

    /// Whether the files of `region` have changed since the person last saw it.
    pub(crate) fn has_other_files(&self, outline: &Outline, region: &Region) -> bool {
        let seen = self.regions.get(&region.id.to_lowercase());
        seen.is_some_and(|seen| seen.files != paths_digest(outline, region))
    }
}

/// Records that `paths` were shown at `range`, after the whole change was shown at `whole`.
fn add_files(
    later: &mut Later,
    whole: &CommitRange,
    range: &CommitRange,
    mut paths: BTreeSet<RepoPath>,
) {
    later.retain_mut(|(its_range, its_paths)| {
        match its_range == range {
            true => paths.append(its_paths),
            false => its_paths.retain(|path| !paths.contains(path)),
        }
        !its_paths.is_empty()
    });
    if range != whole {
        later.push((range.clone(), paths));
    }
}

fn paths_digest(outline: &Outline, region: &Region) -> Digest {
    let mut files = region.files.clone();
    files.sort_unstable();
    let path = |&file: &usize| outline.entry(file).path.as_bytes();
    let mut paths = Vec::with_capacity(files.iter().map(|file| path(file).len() + 1).sum());
    for file in &files {
        paths.extend_from_slice(path(file));
        paths.push(0);
    }
    Digest::of(&paths)
}
