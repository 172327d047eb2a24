//! Which group each changed file belongs to.

use std::collections::BTreeMap;

use super::group::items;
use super::refusal::Faults;
use super::search::Search;
use super::spelling::Spelling;
use super::{ChangedFiles, Group, Item, ids};
use crate::base::{RepoPath, quoted, text};

/// The files that each item brings into its group. No file is brought in twice.
pub(super) struct Claims<'a> {
    groups: &'a [Group],
    files: &'a ChangedFiles,
    /// For each file, the group that took it.
    owners: Vec<Option<usize>>,
    /// For each group and item, the files that it took.
    taken: Vec<Vec<Vec<usize>>>,
}

impl<'a> Claims<'a> {
    /// Assigns the claims from the most specific to the least: paths, then patterns, then patterns
    /// that match old names, then snippets. So within a group, a file stays beside the note written
    /// for it.
    pub fn assign(
        groups: &'a [Group],
        files: &'a ChangedFiles,
        root: Option<&str>,
        faults: &mut Faults,
    ) -> Self {
        check_shapes(groups, faults);
        let mut claims = Self {
            groups,
            files,
            owners: vec![None; files.paths.len()],
            taken: groups
                .iter()
                .map(|g| vec![Vec::new(); g.items.len()])
                .collect(),
        };
        let mut patterns = Vec::new();
        for (g, i, item) in items(groups) {
            if let Item::File { file, .. } = item {
                let spelling = Spelling::new(file, root);
                match spelling.file(files) {
                    Some(file) => claims.take(g, i, [file], faults),
                    None => patterns.push((g, i, spelling)),
                }
            }
        }
        let (search, mut by_old_name) = (Search::new(files), Vec::new());
        for (g, i, spelling) in patterns {
            match spelling.matches(&search) {
                Ok(matches) => {
                    claims.take(g, i, matches.files, faults);
                    by_old_name.push((g, i, matches.moved_out));
                }
                Err(message) => faults.item(g, i, message),
            }
        }
        for (.., moved_out) in &mut by_old_name {
            moved_out.retain(|&file| claims.owners[file].is_none());
        }
        for (g, i, moved_out) in by_old_name {
            claims.take(g, i, moved_out, faults);
        }
        for (g, i, item) in items(groups) {
            if let Item::Snippet { file, .. } = item {
                let quoted = Spelling::new(file, root).file(files);
                claims.take(
                    g,
                    i,
                    quoted.filter(|&file| claims.owners[file].is_none()),
                    faults,
                );
            }
        }
        claims
    }

    pub fn of_item(&self, group: usize, item: usize) -> Vec<RepoPath> {
        self.paths(&self.taken[group][item])
    }

    /// A group's files, in the order of its items.
    pub fn of_group(&self, group: usize) -> Vec<RepoPath> {
        self.paths(&self.taken[group].concat())
    }

    pub fn unclaimed(&self) -> Vec<RepoPath> {
        let files = self.files.paths.iter().zip(&self.owners);
        files
            .filter(|(_, owner)| owner.is_none())
            .map(|(path, _)| path.clone())
            .collect()
    }

    fn paths(&self, files: &[usize]) -> Vec<RepoPath> {
        files
            .iter()
            .map(|&file| self.files.paths[file].clone())
            .collect()
    }

    /// Gives `files` to item `i` of group `g`. Reports one problem for each other group that
    /// already has some of them.
    fn take(
        &mut self,
        g: usize,
        i: usize,
        files: impl IntoIterator<Item = usize>,
        faults: &mut Faults,
    ) {
        let mut contested: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for file in files {
            match self.owners[file] {
                None => {
                    self.owners[file] = Some(g);
                    self.taken[g][i].push(file);
                }
                Some(owner) if owner == g => {}
                Some(owner) => contested.entry(owner).or_default().push(file),
            }
        }
        for (owner, files) in contested {
            let title = |g: usize| quoted(&ids::title(&self.groups[g]));
            let names = files.iter().map(|&file| Quoted(&self.files.paths[file]));
            let message = format!(
                "{} {} claimed whole by two groups, {} (groups[{owner}]) and {}. A file belongs to \
                 one group: narrow either claim, or quote its lines with a snippet.",
                text::list(names, 10),
                if files.len() == 1 { "is" } else { "are" },
                title(owner),
                title(g),
            );
            faults.item(g, i, message);
        }
    }
}

/// Quotes a path only if it is shown, since an overlap may have thousands of paths.
struct Quoted<'a>(&'a RepoPath);

impl std::fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}`", self.0)
    }
}

/// The problems that can be found without looking at the change.
fn check_shapes(groups: &[Group], faults: &mut Faults) {
    for (g, group) in groups.iter().enumerate() {
        if group.items.is_empty() {
            faults.field(
                g,
                "items",
                "the group has no items. Add one, or leave the group out.",
            );
        }
    }
    for (g, i, item) in items(groups) {
        let message = match item {
            Item::Prose { body } if body.trim().is_empty() => {
                "the prose is blank. Write it, or leave it out.".into()
            }
            Item::Snippet { file, start: 0, .. } => {
                format!(
                    "the snippet of {} starts at line 0. Lines count from 1.",
                    quoted(file)
                )
            }
            Item::Snippet {
                file, start, end, ..
            } if start > end => format!(
                "the snippet of {} starts at line {start}, after its end at line {end}. \
                 `end` is its last line, not its length.",
                quoted(file)
            ),
            _ => continue,
        };
        faults.item(g, i, message);
    }
}
