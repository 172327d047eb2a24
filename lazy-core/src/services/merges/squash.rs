//! What a squash keeps of the commits that it replaces.

use super::{Merges, Merging};
use crate::base::Result;
use crate::wording;

impl Merges {
    /// A `Co-authored-by` for each author of the task's own commits other than the user, and the
    /// commits' trailers and footers. The oldest come first.
    pub(crate) fn squash_trailers(&self, merging: &Merging) -> Result<Vec<String>> {
        let Merging {
            upstream, range, ..
        } = merging;
        let except = Vec::from_iter(upstream.commits().chain(&upstream.dropped).cloned());
        let mut trailers = Vec::new();
        for commit in self.git.authorship(&range.head, &except)? {
            trailers.extend(commit.author.map(|it| format!("Co-authored-by: {it}")));
            trailers.extend(commit.trailers);
            trailers.extend(wording::footers(&commit.message));
        }
        Ok(trailers)
    }
}
