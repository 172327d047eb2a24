//! One file as blocks of rows, for any frontend to draw.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use super::parts::Quote;
use super::snippet::shown_earlier;
use super::{BlockFolds, Part};
use crate::base::text;
use crate::diff::{
    Colours, Definition, Digest, Encoding, Entry, FileDiff, FileKind, FileSummary, FoldedFile,
    Lines, Mode, Row, RowShape, Side, SinceRead,
};

/// A file's diff, with all that is needed to draw it for one person.
pub struct Canvas<'a> {
    pub diff: &'a FileDiff<'a>,
    pub summary: FileSummary,
    pub colours: Colours<'a>,
    /// The definitions on the new side.
    pub(crate) definitions: Vec<Definition>,
    pub folds: Option<&'a FoldedFile>,
    pub(crate) read: &'a HashSet<Digest>,
    /// Other versions of the file that the person has read some of, newest first.
    pub(crate) earlier: Vec<FileDiff<'a>>,
}

/// A hunk, a mark with no rows (such as a rename), or lines that a snippet quotes.
#[derive(Clone, Debug)]
pub struct Block {
    /// Its index among the summary's marks. `None` for quoted lines, which cannot be marked.
    pub mark: Option<usize>,
    pub read: bool,
    /// The function that a hunk is in.
    pub heading: Option<String>,
    pub row_count: usize,
    pub folds: BlockFolds,
    rows: Rows,
}

#[derive(Clone, Debug)]
enum Rows {
    None,
    Hunk(usize, Option<SinceRead>),
    Lines(Side, RangeInclusive<u32>),
    /// The rows at these indexes of a hunk that a snippet does not cover.
    Picked(usize, Vec<usize>),
}

impl Block {
    /// Whether it replaces a hunk that was read. Its rows that are `seen` may then be folded, and
    /// a removed row with no number is an added line that was read and is gone.
    pub fn replaces_read(&self) -> bool {
        matches!(self.rows, Rows::Hunk(_, Some(_)))
    }

    fn quoted(side: Side, lines: RangeInclusive<u32>) -> Option<Self> {
        Self::unmarked(lines.clone().count(), Rows::Lines(side, lines))
    }

    fn unmarked(row_count: usize, rows: Rows) -> Option<Self> {
        (row_count > 0).then_some(Self {
            mark: None,
            read: false,
            heading: None,
            row_count,
            folds: BlockFolds::default(),
            rows,
        })
    }
}

impl Canvas<'_> {
    /// What `part` shows of this file, in order. Empty if snippets have already shown all of the
    /// file's hunks.
    pub fn blocks(&self, part: &Part) -> Vec<Block> {
        let marks = part.marks(&self.summary);
        match part {
            Part::Snippet(snippet) => self.snippet_blocks(&snippet.quote, &marks),
            _ => self.fold(marks.into_iter().map(|mark| self.block(mark)).collect()),
        }
    }

    /// The hunks that a snippet has as its `own`, its rows of any others, and the lines between.
    fn snippet_blocks(&self, quote: &Quote, own: &[usize]) -> Vec<Block> {
        let (side, lines) = (quote.side, &quote.lines);
        let (mut blocks, mut next) = (Vec::new(), *lines.start());
        let marks = self.summary.marks.iter().enumerate();
        for (hunk, (at, mark)) in marks.filter(|(_, mark)| mark.is_hunk()).enumerate() {
            let Lines { start, count } = mark.lines(side);
            if start + count <= *lines.start() || start > *lines.end() {
                continue;
            }
            blocks.extend(Block::quoted(side, next..=start.saturating_sub(1)));
            next = start + count;
            if own.contains(&at) {
                blocks.push(self.block(at));
                continue;
            }
            let shown = quote.shows(&self.diff.hunk_shapes(hunk));
            let picked: Vec<usize> = (0..shown.len()).filter(|&row| shown[row]).collect();
            blocks.extend(Block::unmarked(picked.len(), Rows::Picked(hunk, picked)));
        }
        blocks.extend(Block::quoted(side, next..=*lines.end()));
        blocks
    }

    /// The rows of `block` that are folded in `part`, because a snippet above shows them. None of
    /// them is in one of the block's other folds.
    pub fn rows_in_snippets(&self, part: &Part, block: &Block) -> Vec<Range<usize>> {
        let (Rows::Hunk(hunk, since), earlier @ [_, ..]) = (&block.rows, part.earlier_snippets())
        else {
            return Vec::new();
        };
        let own = match part {
            Part::Snippet(snippet) => Some(&snippet.quote),
            _ => None,
        };
        let mut folded = shown_earlier(earlier, own, &self.diff.hunk_shapes(*hunk));
        if let Some(since) = since {
            folded = with_gone(folded.into_iter(), since, |_| false);
        }
        // A snippet does not show the source of moved code, beside which an edit to it is read.
        if folded.len() != block.row_count {
            return Vec::new();
        }
        for fold in &block.folds.folded {
            folded[fold.rows.clone()].fill(false);
        }
        let mut end = 0;
        let runs = folded.chunk_by(|a, b| a == b).filter_map(|run| {
            end += run.len();
            run[0].then_some(end - run.len()..end)
        });
        runs.collect()
    }

    fn block(&self, mark: usize) -> Block {
        let marks = &self.summary.marks;
        let read = self.read.contains(&marks[mark].key);
        if !marks[mark].is_hunk() {
            return Block {
                mark: Some(mark),
                read,
                heading: None,
                row_count: 0,
                folds: BlockFolds::default(),
                rows: Rows::None,
            };
        }
        // The marks that are not hunks come first.
        let hunk = mark - marks.partition_point(|mark| !mark.is_hunk());
        let was_read = |key: &Digest| self.read.contains(key);
        let mut earlier = self.earlier.iter().filter(|_| !read);
        let since =
            earlier.find_map(|earlier| self.diff.compare_with_read(earlier, &was_read, hunk));
        Block {
            mark: Some(mark),
            read,
            heading: self
                .enclosing(marks[mark].new)
                .or_else(|| self.diff.heading(hunk)),
            row_count: marks[mark].row_count() + since.as_ref().map_or(0, |since| since.gone.len()),
            folds: BlockFolds::default(),
            rows: Rows::Hunk(hunk, since),
        }
    }

    /// The line that names the innermost definition around a hunk's first change.
    fn enclosing(&self, hunk: Lines) -> Option<String> {
        let changed = hunk.start + hunk.count.saturating_sub(1).min(3);
        let around = |definition: &&Definition| {
            definition.name_line < changed && definition.lines.contains(&changed)
        };
        let line = self
            .definitions
            .iter()
            .rfind(around)
            .filter(|_| hunk.start > 1)?
            .name_line;
        let row = self
            .diff
            .lines(Side::New, line..=line, &Colours::default())
            .pop()?;
        Some(text::shorten(row.text().trim().trim_end_matches(['{', ':', ' ']), 80).into())
    }

    /// Like [`Self::rows`], without the rows that folds add.
    pub(super) fn own_rows(&self, block: &Block, window: Range<usize>) -> Vec<Row> {
        let window = window.start..window.end.min(block.row_count);
        match &block.rows {
            _ if window.is_empty() => Vec::new(),
            Rows::None => Vec::new(),
            Rows::Lines(side, lines) => {
                let (first, last) = (
                    lines.start() + window.start as u32,
                    lines.start() + window.end as u32 - 1,
                );
                self.diff.lines(*side, first..=last, &self.colours)
            }
            Rows::Picked(hunk, picked) => {
                let runs = picked[window].chunk_by(|a, b| a + 1 == *b);
                let runs = runs.map(|run| run[0]..run[0] + run.len());
                runs.flat_map(|run| self.diff.hunk_rows(*hunk, run, &self.colours))
                    .collect()
            }
            Rows::Hunk(hunk, None) => self.diff.hunk_rows(*hunk, window, &self.colours),
            Rows::Hunk(hunk, Some(since)) => {
                let own = self.diff.hunk_rows(*hunk, 0..window.end, &self.colours);
                let own = own.into_iter().zip(&since.seen);
                let own = own.map(|(row, &seen)| Row { seen, ..row });
                let mut rows = with_gone(own, since, Row::clone);
                rows.truncate(window.end);
                rows.drain(..window.start);
                rows
            }
        }
    }

    /// Like [`Self::shapes`], without the rows that folds add.
    pub(super) fn own_shapes(&self, block: &Block) -> Vec<RowShape> {
        match &block.rows {
            Rows::None | Rows::Lines(..) | Rows::Picked(..) => {
                let rows = self.rows(block, 0..block.row_count);
                rows.iter().map(Row::shape).collect()
            }
            Rows::Hunk(hunk, None) => self.diff.hunk_shapes(*hunk),
            Rows::Hunk(hunk, Some(since)) => {
                let own = self.diff.hunk_shapes(*hunk).into_iter().zip(&since.seen);
                let own = own.map(|(shape, &seen)| RowShape { seen, ..shape });
                with_gone(own, since, Row::shape)
            }
        }
    }
}

/// A hunk's `own` rows, with the lines that were read and later removed inserted at their old
/// positions.
fn with_gone<T>(own: impl Iterator<Item = T>, since: &SinceRead, of: fn(&Row) -> T) -> Vec<T> {
    let (mut rows, mut gone) = (Vec::new(), since.gone.iter().peekable());
    for (at, row) in own.enumerate() {
        while let Some(line) = gone.next_if(|line| line.before <= at) {
            rows.push(of(&line.row));
        }
        rows.push(row);
    }
    rows.extend(gone.map(|line| of(&line.row)));
    rows
}

/// The labels of a file besides its rows: a rename, a mode change, or why it is not shown.
pub fn describe(entry: &Entry, summary: &FileSummary) -> Vec<String> {
    let mut said: Vec<String> = entry
        .old_path
        .iter()
        .map(|old| format!("renamed from {old}"))
        .collect();
    let kind = |mode| match mode {
        Mode::File => "file",
        Mode::Executable => "executable file",
        Mode::Link => "symbolic link",
        Mode::Submodule => "submodule",
    };
    let empty =
        matches!(summary.kind, FileKind::Text { .. }) && summary.added + summary.removed == 0;
    let empty = if empty { "empty " } else { "" };
    match (
        entry.old.as_ref().map(|old| old.mode),
        entry.new.as_ref().map(|new| new.mode),
    ) {
        (None, Some(new)) => said.push(format!("new {empty}{}", kind(new))),
        (Some(old), None) => said.push(format!("deleted {empty}{}", kind(old))),
        (Some(old), Some(new)) if old != new => {
            said.push(format!(
                "{} → {} (mode {} → {})",
                kind(old),
                kind(new),
                old.octal(),
                new.octal()
            ));
        }
        (_, Some(Mode::Link)) => said.push(kind(Mode::Link).into()),
        _ => {}
    }
    let both =
        |sides: [Option<String>; 2]| sides.into_iter().flatten().collect::<Vec<_>>().join(" → ");
    match &summary.kind {
        FileKind::Text {
            old: None,
            new: None,
        } => {
            // Only a diff that ignores whitespace has different text and no lines.
            let sides = entry.old.as_ref().zip(entry.new.as_ref());
            if !empty.is_empty() && sides.is_some_and(|(old, new)| old.id != new.id) {
                said.push("only whitespace changed".into());
            }
        }
        FileKind::Text { old, new } => {
            let label = |side, encoding: &Option<Encoding>| {
                entry
                    .blob(side)
                    .map(|_| encoding.map_or("UTF-8", Encoding::label).to_owned())
            };
            let new = label(Side::New, new);
            said.push(both([
                label(Side::Old, old).filter(|old| Some(old) != new.as_ref()),
                new,
            ]));
        }
        FileKind::Binary { old, new } => said.push(format!(
            "binary, not shown ({})",
            both([old, new].map(|size| size.map(text::size)))
        )),
        FileKind::TooLarge { old, new } => {
            said.push(format!(
                "cut: over 8 MiB, not shown ({})",
                both([old, new].map(|size| size.map(text::size)))
            ));
        }
        FileKind::Submodule { old, new } => {
            said.push(format!(
                "submodule at {}",
                both([old, new].map(|id| id.as_ref().map(ToString::to_string)))
            ));
        }
    }
    said
}
