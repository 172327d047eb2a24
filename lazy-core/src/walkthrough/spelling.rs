//! What an item's `file` value means, allowing for how models write paths.

use super::ChangedFiles;
use super::search::Search;
use crate::base::{Pattern, RepoPath, is_glob, quoted, text};

/// A `file` value as it was written, and normalized. The normalized form is used only when the
/// written one finds nothing, so a path that really has spaces, quotes or backslashes still names
/// itself.
pub(super) struct Spelling<'a> {
    written: &'a str,
    tidy: String,
}

/// The paths that `written` may stand for, the most literal first. `root` is the absolute path of
/// the worktree.
pub fn spellings(written: &str, root: Option<&str>) -> Vec<RepoPath> {
    Spelling::new(written, root).paths().collect()
}

/// The files that a directory or a glob claims.
pub(super) struct Matches {
    pub files: Vec<usize>,
    /// Renamed files that it matches by their old names only. Any other claim takes precedence, so
    /// that `src/` and `tests/` do not collide over a file that moved from one to the other.
    pub moved_out: Vec<usize>,
}

impl<'a> Spelling<'a> {
    /// `root` is the absolute path of the worktree.
    pub fn new(written: &'a str, root: Option<&str>) -> Self {
        let bare = written.trim_matches(|c: char| c.is_whitespace() || "\"'`“”‘’".contains(c));
        let slashed = bare.replace('\\', "/");
        let inside = |root: &str| {
            slashed
                .strip_prefix(root.trim_end_matches('/'))?
                .strip_prefix('/')
        };
        let relative = root.and_then(inside).unwrap_or(&slashed);
        let tidy = relative.trim_start_matches("./").into();
        Self { written, tidy }
    }

    /// The paths that this value may mean, the most literal first.
    pub fn paths(&self) -> impl Iterator<Item = RepoPath> {
        let undotted = self.written.strip_prefix("./");
        let forms = [Some(self.written), undotted, Some(&self.tidy)]
            .into_iter()
            .flatten();
        forms.flat_map(|form| [RepoPath::from_text(form), RepoPath::from(form)])
    }

    /// The changed file that it names.
    pub fn file(&self, files: &ChangedFiles) -> Option<usize> {
        self.paths().find_map(|path| files.find(&path))
    }

    /// The files that this value claims as a directory or a glob, or why it claims none.
    pub fn matches(&self, search: &Search<'_>) -> Result<Matches, String> {
        let written = Pattern::claim(self.written);
        let tidy = (self.tidy != self.written).then_some(&self.tidy);
        let tidy = tidy.into_iter().flat_map(|tidy| Pattern::claim(tidy));
        for pattern in written.iter().cloned().chain(tidy) {
            let (mut found, mut moved_out) =
                (search.matching(&pattern), search.moved_out_of(&pattern));
            if found.is_empty() {
                found = std::mem::take(&mut moved_out);
            }
            if !found.is_empty() {
                return Ok(Matches {
                    files: found,
                    moved_out,
                });
            }
        }
        let value = quoted(self.written);
        Err(match (self.directory_meant(search), written) {
            (Some(directory), _) if directory == format!("{}/", self.tidy) => {
                format!(
                    "{value} is a directory, which needs its trailing slash: write {}.",
                    quoted(&directory)
                )
            }
            (Some(directory), _) => format!(
                "{value} matches no file that this task changed. To claim the directory, write {}.",
                quoted(&directory)
            ),
            (None, Err(error)) => format!("{value} {error}."),
            (None, Ok(_)) if self.tidy.ends_with('/') && is_glob(&self.tidy) => format!(
                "{value} matches no file that this task changed: a directory is taken literally. \
                 For a glob, write {}.",
                quoted(&format!("{}**", self.tidy))
            ),
            (None, Ok(_)) => {
                format!(
                    "{value} matches no file that this task changed. {}",
                    self.hint(search.files)
                )
            }
        })
    }

    /// A sentence that names the nearest changed path, else the first few.
    pub fn hint(&self, files: &ChangedFiles) -> String {
        match files.nearest(&self.tidy) {
            Some(path) => format!("The nearest changed path is {}.", quoted(&path)),
            None if files.paths.is_empty() => "The task has changed no files.".into(),
            None => format!("The changed paths are: {}.", text::list(&files.paths, 5)),
        }
    }

    /// The directory with changed files that `src` or `src/*` was probably meant to claim.
    fn directory_meant(&self, search: &Search<'_>) -> Option<String> {
        let directory = format!("{}/", self.tidy.trim_end_matches('*').trim_end_matches('/'));
        let pattern = Pattern::claim(&directory).ok()?;
        (!search.matching(&pattern).is_empty()).then_some(directory)
    }
}
