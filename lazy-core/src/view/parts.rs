//! What a region shows, in order. Every mark of every file is in exactly one part.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::base::RepoPath;
use crate::diff::{Blob, Change, FileSummary, Mark, Side};
use crate::report::markdown::{self, Document};
use crate::walkthrough::{ResolvedGroup, ResolvedItem};

#[derive(Clone, Debug)]
pub enum Part {
    /// A paragraph of the agent's, or its note on the several files that follow.
    Prose(Document),
    /// A file, without the hunks that the snippets in `quoted` have shown.
    File {
        file: usize,
        note: Option<Document>,
        quoted: Vec<Quote>,
    },
    Snippet(Box<Snippet>),
}

/// Lines of one side of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub side: Side,
    pub lines: RangeInclusive<u32>,
}

#[derive(Clone, Debug)]
pub struct Snippet {
    pub path: RepoPath,
    pub blob: Blob,
    pub quote: Quote,
    pub note: Option<Document>,
    /// The changed file, while it is still the version that was quoted.
    pub file: Option<usize>,
    /// Set when this snippet replaces the hunks that it covers, so that they are not read twice.
    /// Holds the earlier snippets of the same file.
    earlier: Option<Vec<Quote>>,
}

impl Quote {
    /// Whether `mark` is a hunk that lies within these lines, ignoring its context.
    fn covers(&self, mark: &Mark) -> bool {
        let hunk = mark.lines(self.side);
        let (start, end) = (*self.lines.start(), *self.lines.end());
        let (first, last) = (hunk.start, (hunk.start + hunk.count).saturating_sub(1));
        let overlaps = first <= end && start <= last;
        mark.is_hunk() && overlaps && first + 3 >= start && last <= end.saturating_add(3)
    }
}

impl Part {
    pub fn whole(file: usize) -> Self {
        Self::File {
            file,
            note: None,
            quoted: Vec::new(),
        }
    }

    /// The changed file that this part shows some of.
    pub fn file(&self) -> Option<usize> {
        match self {
            Self::Prose(_) => None,
            Self::File { file, .. } => Some(*file),
            Self::Snippet(snippet) => snippet.file,
        }
    }

    /// The snippets of the same file that come before this part in its group, and whose rows it
    /// does not show again.
    pub(super) fn earlier_snippets(&self) -> &[Quote] {
        match self {
            Self::File { quoted, .. } => quoted,
            Self::Snippet(snippet) => snippet.earlier.as_deref().unwrap_or_default(),
            Self::Prose(_) => &[],
        }
    }

    /// The indexes of the file's marks that this part shows.
    pub fn marks(&self, summary: &FileSummary) -> Vec<usize> {
        let taken = |by: &[Quote], mark: &Mark| by.iter().any(|quote| quote.covers(mark));
        let shows = |mark: &Mark| match self {
            Self::File { quoted, .. } => !taken(quoted, mark),
            Self::Snippet(snippet) => (snippet.earlier.as_ref())
                .is_some_and(|earlier| snippet.quote.covers(mark) && !taken(earlier, mark)),
            Self::Prose(_) => false,
        };
        (0..summary.marks.len())
            .filter(|&mark| shows(&summary.marks[mark]))
            .collect()
    }
}

/// The parts of `group`, whose members are now `files`. `positions` says where each member is.
pub(super) fn of_group(
    group: &ResolvedGroup,
    files: &[usize],
    positions: &HashMap<&RepoPath, usize>,
    change: &Change,
) -> Vec<Part> {
    // The members that are still to be shown, with the snippets of each so far.
    let mut waiting: HashMap<usize, Vec<Quote>> =
        files.iter().map(|&file| (file, Vec::new())).collect();
    let mut parts = Vec::new();
    let parse = |note: &Option<String>| note.as_deref().map(markdown::parse);
    for item in &group.items {
        match item {
            ResolvedItem::Prose { body } => parts.push(Part::Prose(markdown::parse(body))),
            ResolvedItem::Files { paths, note, .. } => {
                let members = paths.iter().filter_map(|path| positions.get(path));
                let shown: Vec<_> = members
                    .filter_map(|file| waiting.remove_entry(file))
                    .collect();
                let mut note = parse(note);
                // Drop a note if all of its files have left the change.
                if shown.len() > 1 || paths.is_empty() {
                    parts.extend(note.take().map(Part::Prose));
                }
                parts.extend(shown.into_iter().map(|(file, quoted)| Part::File {
                    file,
                    note: note.take(),
                    quoted,
                }));
            }
            ResolvedItem::Snippet {
                path,
                side,
                blob,
                start,
                end,
                note,
            } => {
                let quote = Quote {
                    side: *side,
                    lines: *start..=*end,
                };
                let is_quoted = |&file: &usize| {
                    change.entries()[file]
                        .blob(*side)
                        .is_some_and(|now| now.id == blob.id)
                };
                let file = change.position(path).filter(is_quoted);
                let earlier = file.and_then(|file| waiting.get_mut(&file)).map(|quoted| {
                    let earlier = quoted.clone();
                    quoted.push(quote.clone());
                    earlier
                });
                let (path, blob, note) = (path.clone(), blob.clone(), parse(note));
                parts.push(Part::Snippet(Box::new(Snippet {
                    path,
                    blob,
                    quote,
                    note,
                    file,
                    earlier,
                })));
            }
        }
    }
    let rest = files.iter().filter_map(|file| waiting.remove_entry(file));
    parts.extend(rest.map(|(file, quoted)| Part::File {
        file,
        note: None,
        quoted,
    }));
    parts
}
