//! The partition of a list of paths, for a caller without a repository.

use super::claims::Claims;
use super::refusal::Faults;
use super::{ChangedFiles, Group, OTHER_CHANGES_ID, OTHER_CHANGES_TITLE, Refusal, Tier, ids};
use crate::base::RepoPath;

/// Assigns `files` to `groups`, so that each file is in exactly one region.
///
/// A file item claims a changed path, whatever its characters; else a directory, if it ends in
/// `/`; else a glob, in which `*` stops at `/` and `**` does not. A file that is only quoted by
/// snippets belongs to the first group that quotes it. The rest go to "Other changes".
///
/// This function sees no file's content, so it cannot tell whether a snippet's file or lines exist.
/// Filing a report checks those too.
///
/// ```
/// use lazy_core::{ChangedFiles, Group, Item, Tier, partition};
///
/// let files = ChangedFiles::from_iter(["src/retry.rs", "Cargo.lock"]);
/// let retry = Group::new("Retry policy", Tier::Core, [Item::file("src/")]);
/// let shared = partition(&[retry], &files)?;
/// let ids: Vec<_> = shared.regions().iter().map(|region| region.id()).collect();
/// assert_eq!(ids, ["retry-policy", "other-changes"]);
/// # Ok::<(), lazy_core::Refusal>(())
/// ```
///
/// # Errors
///
/// Refuses groups that exceed a [`Cap`](super::Cap), a file that two groups claim whole, a claim
/// that matches nothing, and a malformed group or item.
pub fn partition(groups: &[Group], files: &ChangedFiles) -> Result<Partition, Refusal> {
    Refusal::check_caps(groups)?;
    let mut faults = Faults::default();
    let ids = ids::assign(groups, &[], &mut faults);
    let claims = Claims::assign(groups, files, None, &mut faults);
    faults.verdict()?;
    let named = groups
        .iter()
        .zip(ids)
        .enumerate()
        .map(|(g, (group, id))| Region {
            id,
            title: ids::title(group),
            tier: group.tier,
            files: claims.of_group(g),
        });
    let other = Some(Region {
        id: OTHER_CHANGES_ID.into(),
        title: OTHER_CHANGES_TITLE.into(),
        tier: Tier::Other,
        files: claims.unclaimed(),
    });
    let regions = named
        .chain(other.filter(|other| !other.files.is_empty()))
        .collect();
    Ok(Partition { regions })
}

/// A change, divided so that each file is in exactly one [`Region`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    regions: Vec<Region>,
}

impl Partition {
    /// A region for each group, in order, then "Other changes" if any file is unclaimed.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The region of the files that no group claimed, if there are any.
    pub fn other_changes(&self) -> Option<&Region> {
        self.regions
            .last()
            .filter(|last| last.id == OTHER_CHANGES_ID)
    }
}

/// A group, with the files that belong to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) tier: Tier,
    pub(crate) files: Vec<RepoPath>,
}

impl Region {
    /// Unique in its partition, and safe in a URL.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The group's title, on one line.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The group's tier.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// Its files, in the order of the group's items. A renamed file is under its new path.
    pub fn files(&self) -> &[RepoPath] {
        &self.files
    }
}
