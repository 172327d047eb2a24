//! How much of each hunk has been on the screen, so that Space never marks unseen lines read.

use std::collections::HashMap;

use super::cursor::At;
use crate::ui::styled::{Line, Subject};

/// By step and mark: how many of the hunk's lines have been on the screen, from its first on
/// without a gap, and how many lines it had then.
#[derive(Default)]
pub struct Paging(HashMap<(usize, usize), (usize, usize)>);

/// The mark of the hunk that `line` is the heading or code of.
pub fn mark_of(line: &Line) -> Option<usize> {
    match line.subjects().next()? {
        Subject::Mark(mark) => Some(*mark),
        Subject::Code(mark, _) => *mark,
        _ => None,
    }
}

/// The indexes of the lines of one hunk.
pub fn lines_of(lines: &[Line], mark: usize) -> Vec<usize> {
    (0..lines.len())
        .filter(|&at| mark_of(&lines[at]) == Some(mark))
        .collect()
}

impl Paging {
    /// Records what one frame shows of the step that has `lines`.
    pub fn add(&mut self, lines: &[Line], window: &[(At, Line)]) {
        let marked = window
            .iter()
            .filter_map(|(at, line)| Some((*at, mark_of(line)?)));
        let marked: Vec<(At, usize)> = marked.collect();
        for run in marked.chunk_by(|a, b| a.1 == b.1) {
            let (At { chunk, line }, mark) = run[0];
            let lines = lines_of(lines, mark);
            let (first, seen) = (
                lines.partition_point(|&at| at < line),
                self.seen(chunk, mark, lines.len()),
            );
            if first <= seen {
                self.0
                    .insert((chunk, mark), (seen.max(first + run.len()), lines.len()));
            }
        }
    }

    /// The first line of a hunk that has yet to be on the screen.
    pub fn first_unseen(&self, lines: &[Line], chunk: usize, mark: usize) -> Option<At> {
        let lines = lines_of(lines, mark);
        let line = *lines.get(self.seen(chunk, mark, lines.len()))?;
        Some(At { chunk, line })
    }

    /// A hunk whose layout now has a different number of lines starts over.
    fn seen(&self, chunk: usize, mark: usize, length: usize) -> usize {
        let known = self.0.get(&(chunk, mark));
        known
            .filter(|(_, then)| *then == length)
            .map_or(0, |&(seen, _)| seen)
    }
}
