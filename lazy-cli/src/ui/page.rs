//! Laying styled lines out at a width.

use std::fmt::Display;

use super::styled::{BOLD, DIM, Line, PLAIN, Subject, line};

/// Prose is hard to read in longer lines than this.
const PROSE_WIDTH: usize = 100;

#[derive(Debug)]
pub struct Page {
    pub lines: Vec<Line>,
    /// `None` when the text is not for a terminal, and nothing is wrapped.
    width: Option<usize>,
    prose_width: usize,
}

impl Page {
    pub fn new(width: Option<usize>) -> Self {
        let prose_width = width.map_or(usize::MAX, |width| width.min(PROSE_WIDTH));
        Self {
            lines: Vec::new(),
            width,
            prose_width,
        }
    }

    /// How wide a line can be.
    pub fn width(&self) -> usize {
        self.width.unwrap_or(usize::MAX)
    }

    /// Adds a line as it is.
    pub fn push(&mut self, line: Line) {
        self.lines.push(line);
    }

    /// Adds a paragraph, wrapped.
    pub fn say(&mut self, line: Line) {
        self.lines.extend(line.wrap(self.prose_width));
    }

    /// Adds a low-priority hint from lazy.
    pub fn hint(&mut self, text: impl AsRef<str>) {
        self.say(Line::sentence(text.as_ref(), DIM));
    }

    /// Adds a message from lazy. Its indented lines are lists, commands or output, and are not
    /// wrapped.
    pub fn message(&mut self, text: &str) {
        for text in text.lines() {
            match text.starts_with("  ") {
                true if text.starts_with("  lazy ") => self.push(Line::default().code(text, PLAIN)),
                true => self.push(line(text, PLAIN)),
                false => self.say(Line::sentence(text, PLAIN)),
            }
        }
    }

    /// Ensures that the page ends with one empty line.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|last| !last.is_empty()) {
            self.push(Line::default());
        }
    }

    /// Adds a heading, and what `fill` writes, indented below it.
    pub fn section(&mut self, title: impl Display, fill: impl FnOnce(&mut Self)) {
        self.gap();
        self.say(line(title, BOLD.underline()));
        self.indent(fill);
    }

    pub fn indent(&mut self, fill: impl FnOnce(&mut Self)) {
        self.item(line("  ", PLAIN), fill);
    }

    /// Adds what `fill` writes, with `bullet` before its first line.
    pub fn item(&mut self, bullet: Line, fill: impl FnOnce(&mut Self)) {
        let spaces = Line::default().pad(bullet.width());
        for (at, line) in self.inner(bullet.width(), fill).into_iter().enumerate() {
            self.push(line.behind(if at == 0 { &bullet } else { &spaces }));
        }
    }

    /// Adds what `fill` writes, with `margin` before every line.
    pub fn margin(&mut self, margin: Line, fill: impl FnOnce(&mut Self)) {
        let inner = self.inner(margin.width(), fill);
        self.lines
            .extend(inner.into_iter().map(|line| line.behind(&margin)));
    }

    /// Adds what `fill` writes, as being about `subject`.
    pub fn about(&mut self, subject: Subject, fill: impl FnOnce(&mut Self)) {
        let inner = self.inner(0, fill);
        self.lines
            .extend(inner.into_iter().map(|line| line.about(&subject)));
    }

    /// Adds rows of cells, lined up in columns.
    pub fn columns(&mut self, rows: Vec<Vec<Line>>) {
        let widths = column_widths(&rows);
        for row in rows {
            let cells = row
                .into_iter()
                .zip(&widths)
                .filter(|(_, width)| **width > 0);
            let cells = cells.map(|(cell, width)| cell.pad(*width));
            let row = cells.reduce(|row, cell| row.add("  ", PLAIN).join(cell));
            self.push(row.unwrap_or_default().trim_end());
        }
    }

    fn inner(&self, margin: usize, fill: impl FnOnce(&mut Self)) -> Vec<Line> {
        let narrowed = |width: usize| width.saturating_sub(margin).max(10);
        let mut inner = Self {
            lines: Vec::new(),
            width: self.width.map(narrowed),
            prose_width: narrowed(self.prose_width),
        };
        fill(&mut inner);
        inner.lines
    }
}

/// The width of the widest cell of each column.
pub fn column_widths(rows: &[Vec<Line>]) -> Vec<usize> {
    let widest = |at| {
        rows.iter()
            .filter_map(|row| row.get(at))
            .map(Line::width)
            .max()
    };
    (0..).map_while(widest).collect()
}
