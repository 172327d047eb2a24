//! A cursor in a text whose length is never known, since only what is near it is laid out.

use std::rc::Rc;

use crate::ui::styled::{Line, Subject};

/// How many lines stay in view on each side of the cursor.
const MARGIN: usize = 3;

/// Lines in chunks, any of which may be empty.
pub trait Text {
    fn chunks(&self) -> usize;
    fn chunk(&mut self, index: usize) -> Rc<[Line]>;
}

/// A text that is laid out whole.
impl Text for Rc<[Line]> {
    fn chunks(&self) -> usize {
        1
    }

    fn chunk(&mut self, _: usize) -> Rc<[Line]> {
        Rc::clone(self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct At {
    pub chunk: usize,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Up,
    Down,
}

impl At {
    /// The line next to this one.
    pub fn next(self, text: &mut dyn Text, way: Way) -> Option<Self> {
        let Self { chunk, line } = self;
        match way {
            _ if chunk >= text.chunks() => None,
            Way::Up if line > 0 => Some(Self {
                chunk,
                line: line - 1,
            }),
            Way::Up => (0..chunk).rev().find_map(|chunk| {
                Some(Self {
                    chunk,
                    line: text.chunk(chunk).len().checked_sub(1)?,
                })
            }),
            Way::Down if line + 1 < text.chunk(chunk).len() => Some(Self {
                chunk,
                line: line + 1,
            }),
            Way::Down => (chunk + 1..text.chunks())
                .find(|&chunk| !text.chunk(chunk).is_empty())
                .map(|chunk| Self { chunk, line: 0 }),
        }
    }

    pub fn get(self, text: &mut dyn Text) -> Option<Line> {
        (self.chunk < text.chunks()).then(|| text.chunk(self.chunk).get(self.line).cloned())?
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    pub at: At,
    /// The row of the window that it is on.
    pub row: usize,
}

impl Cursor {
    pub fn subjects(&self, text: &mut dyn Text) -> Vec<Subject> {
        self.at
            .get(text)
            .map_or_else(Vec::new, |line| line.subjects().cloned().collect())
    }

    /// Moves to the nearest line that is `wanted`, if there is one. The text scrolls only as far
    /// as it has to.
    pub fn seek(
        &mut self,
        text: &mut dyn Text,
        way: Way,
        mut wanted: impl FnMut(&Line) -> bool,
    ) -> bool {
        let mut moved = *self;
        while let Some(at) = moved.at.next(text, way) {
            let row = if way == Way::Down {
                moved.row + 1
            } else {
                moved.row.saturating_sub(1)
            };
            moved = Self { at, row };
            if wanted(&text.chunk(at.chunk)[at.line]) {
                *self = moved;
                return true;
            }
        }
        false
    }

    /// Moves by `lines`, and the text with it.
    pub fn scroll(&mut self, text: &mut dyn Text, way: Way, lines: usize) {
        for _ in 0..lines {
            let Some(at) = self.at.next(text, way) else {
                self.row = if way == Way::Down { usize::MAX / 2 } else { 0 };
                return;
            };
            self.at = at;
        }
    }

    /// Moves to the first line, or the last.
    pub fn end(&mut self, text: &mut dyn Text, way: Way) {
        *self = match way {
            Way::Up => Self::default(),
            Way::Down => Self {
                at: At {
                    chunk: usize::MAX,
                    line: usize::MAX,
                },
                row: usize::MAX / 2,
            },
        };
        self.settle(text, None);
    }

    /// Restores the position after the text has changed: the nearest line of its chunk that is
    /// about `subject`, else the nearest line that there is.
    pub fn settle(&mut self, text: &mut dyn Text, subject: Option<&Subject>) -> bool {
        let Some(last) = text.chunks().checked_sub(1) else {
            return false;
        };
        let chunk = self.at.chunk.min(last);
        let lines = text.chunk(chunk);
        let about =
            (0..lines.len()).filter(|&line| lines[line].subjects().any(|its| Some(its) == subject));
        let found = about.min_by_key(|line| line.abs_diff(self.at.line));
        self.at = At {
            chunk,
            line: found.unwrap_or(self.at.line.min(lines.len().saturating_sub(1))),
        };
        if lines.is_empty() {
            self.at = (self.at.next(text, Way::Down))
                .or_else(|| self.at.next(text, Way::Up))
                .unwrap_or(self.at);
        }
        found.is_some()
    }

    /// The lines that a window of `height` shows.
    pub fn window(&mut self, text: &mut dyn Text, height: usize) -> Vec<(At, Line)> {
        let margin = MARGIN.min(height.saturating_sub(1) / 2);
        let wanted = self.row.min(height.saturating_sub(margin + 1)).max(margin);
        let above = std::iter::successors(Some(self.at), |at| at.next(text, Way::Up));
        let (row, top) = above
            .take(wanted + 1)
            .enumerate()
            .last()
            .unwrap_or_default();
        self.row = row;
        let shown = std::iter::successors(Some(top), |at| at.next(text, Way::Down));
        let shown: Vec<At> = shown.take(height).collect();
        shown
            .into_iter()
            .filter_map(|at| Some((at, at.get(text)?)))
            .collect()
    }
}

/// A cursor in a text that is laid out whole.
#[derive(Default)]
pub struct Pane {
    pub lines: Rc<[Line]>,
    pub cursor: Cursor,
}

impl Pane {
    /// Replaces the text, and keeps the cursor on what it was on.
    pub fn set(&mut self, lines: Vec<Line>, width: usize) {
        let subject = self.subjects().into_iter().next();
        self.lines = lines
            .into_iter()
            .flat_map(|line| line.fold(width))
            .collect();
        self.cursor.settle(&mut self.lines, subject.as_ref());
    }

    pub fn subjects(&mut self) -> Vec<Subject> {
        self.cursor.subjects(&mut self.lines)
    }

    /// Moves to the next thing that a key can act on.
    pub fn hop(&mut self, way: Way) {
        let here = self.subjects();
        self.cursor.seek(&mut self.lines, way, |line| {
            line.subjects().any(|its| !here.contains(its))
        });
    }

    /// Moves to the first line of what the cursor is on or, if that is nothing, is nearest to.
    pub fn snap(&mut self) {
        for way in [Way::Down, Way::Up] {
            if self.subjects().is_empty() {
                self.hop(way);
            }
        }
        let here = self.subjects();
        let is_same = |line: &&Line| line.subjects().any(|its| here.contains(its));
        let above = self
            .lines
            .iter()
            .take(self.cursor.at.line)
            .rev()
            .take_while(is_same)
            .count();
        self.cursor.at.line -= above;
        self.cursor.row = self.cursor.row.saturating_sub(above);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::styled::{PLAIN, line};

    /// A thousand chunks, of which the odd ones are empty. Records which ones were requested.
    struct Counted(Vec<usize>);

    impl Text for Counted {
        fn chunks(&self) -> usize {
            1000
        }

        fn chunk(&mut self, index: usize) -> Rc<[Line]> {
            self.0.push(index);
            (0..2)
                .filter(|_| index.is_multiple_of(2))
                .map(|at| line(format!("{index}.{at}"), PLAIN))
                .collect()
        }
    }

    #[test]
    fn a_jump_to_the_end_lays_out_only_the_end() {
        let (mut text, mut cursor) = (Counted(Vec::new()), Cursor::default());
        cursor.end(&mut text, Way::Down);
        let shown: Vec<_> = cursor
            .window(&mut text, 7)
            .iter()
            .map(|(_, line)| line.text())
            .collect();
        assert_eq!(shown, ["996.0", "996.1", "998.0", "998.1"]);
        assert!(text.0.iter().all(|&chunk| chunk > 990));
    }
}
