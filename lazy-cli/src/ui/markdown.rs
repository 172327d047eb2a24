//! Markdown as styled lines.

use anstyle::Style;
use lazy_core::internal::frontend::markdown::{
    self, Alignment, Block, Inline, LinkTarget, ListItem, Row, plain_text,
};
use lazy_core::internal::frontend::{JumpLinks, Outline};

use super::page::{Page, column_widths};
use super::styled::{BOLD, DIM, Line, PLAIN, Subject, line};

/// Draws the Markdown of one task, whose regions, images and names it may point to.
#[derive(Clone, Copy)]
pub struct Prose<'a> {
    pub outline: &'a Outline,
    pub links: &'a JumpLinks,
}

impl<'a> Prose<'a> {
    /// For text whose names are not jump links.
    pub fn new(outline: &'a Outline) -> Self {
        Self {
            outline,
            links: const { &JumpLinks::new() },
        }
    }

    pub fn text(self, page: &mut Page, text: &str) {
        self.blocks(page, &markdown::parse(text).blocks);
    }

    pub fn blocks(self, page: &mut Page, blocks: &[Block]) {
        for (at, block) in blocks.iter().enumerate() {
            let goes_on = matches!(blocks[..=at], [.., Block::Paragraph(_), Block::List { .. }]);
            if at > 0 && !goes_on {
                page.gap();
            }
            match block {
                Block::Paragraph(inlines) => self.paragraph(page, inlines, PLAIN),
                Block::Heading { children, .. } => self.paragraph(page, children, BOLD),
                Block::Code { text, .. } => {
                    text.lines()
                        .for_each(|text| page.push(Line::verbatim(text)));
                }
                Block::List { start, items } => self.list(page, *start, items),
                Block::Quote(blocks) => {
                    page.margin(line("> ", DIM), |page| self.blocks(page, blocks))
                }
                Block::Table {
                    alignments,
                    head,
                    rows,
                } => self.table(page, alignments, head, rows),
                Block::Rule => page.push(line("───", DIM)),
            }
        }
    }

    /// Adds `blocks` after `bullet`, which gets its own line if they start with code.
    pub fn item(self, page: &mut Page, bullet: Line, blocks: &[Block]) {
        page.item(bullet, |page| {
            if matches!(blocks.first(), None | Some(Block::Code { .. })) {
                page.push(Line::default());
            }
            self.blocks(page, blocks);
        });
    }

    fn list(self, page: &mut Page, start: Option<u64>, items: &[ListItem]) {
        for (at, item) in (0..).zip(items) {
            let bullet = match (item.checked, start) {
                (Some(true), _) => "[x] ".into(),
                (Some(false), _) => "[ ] ".into(),
                (None, Some(start)) => format!("{}. ", start + at),
                (None, None) => "• ".into(),
            };
            self.item(page, line(bullet, DIM), &item.blocks);
            if item.blocks.len() > 1 && at + 1 < items.len() as u64 {
                page.gap();
            }
        }
    }

    fn table(self, page: &mut Page, alignments: &[Alignment], head: &Row, rows: &[Row]) {
        let cells = |row: &Row, style| row.iter().map(|cell| self.inlines(cell, style)).collect();
        let mut cells: Vec<Vec<Line>> = [cells(head, BOLD)]
            .into_iter()
            .chain(rows.iter().map(|row| cells(row, PLAIN)))
            .collect();
        let widths = column_widths(&cells);
        for row in &mut cells {
            for ((cell, alignment), &width) in row.iter_mut().zip(alignments).zip(&widths) {
                let end = match alignment {
                    Alignment::Left => 0,
                    Alignment::Center => (width + cell.width()) / 2,
                    Alignment::Right => width,
                };
                *cell = std::mem::take(cell).pad_left(end);
            }
        }
        cells.insert(
            1,
            widths
                .iter()
                .map(|&width| line("─".repeat(width), DIM))
                .collect(),
        );
        page.columns(cells);
    }

    fn paragraph(self, page: &mut Page, inlines: &[Inline], style: Style) {
        for run in inlines.split(|inline| *inline == Inline::Break) {
            page.say(self.inlines(run, style));
        }
    }

    fn inlines(self, inlines: &[Inline], style: Style) -> Line {
        let drawn = inlines.iter().map(|inline| self.inline(inline, style));
        drawn.fold(Line::default(), Line::join)
    }

    fn inline(self, inline: &Inline, style: Style) -> Line {
        match inline {
            Inline::Text(text) => line(text, style),
            Inline::Break => line(" ", style),
            Inline::Code(code) => {
                let name = Line::default().code(format!("`{code}`"), style);
                match self.links.get(code) {
                    Some(place) => name
                        .add(format!(" ({})", place.address(self.outline)), DIM)
                        .about(&Subject::Place(*place)),
                    None => name,
                }
            }
            Inline::Emphasis(inner) => self.inlines(inner, style.italic()),
            Inline::Strong(inner) => self.inlines(inner, style.bold()),
            // Keep the `~~` markers: without styles, struck-out text would say the opposite.
            Inline::Strike(inner) => line("~~", DIM)
                .join(self.inlines(inner, style.strikethrough()))
                .add("~~", DIM),
            Inline::Link {
                target: LinkTarget::Web(url),
                children,
            } => {
                let words = self.inlines(children, style.underline());
                match plain_text(children) == *url {
                    true => words,
                    false => words.add(format!(" ({url})"), DIM),
                }
            }
            Inline::Link {
                target: LinkTarget::Group(id),
                children,
            } => match self.outline.region(id) {
                Ok(region) => (self.inlines(children, style.underline()))
                    .add(format!(" (region {})", region.id), DIM)
                    .about(&Subject::Region(region.id.clone())),
                Err(_) => self.inlines(children, style),
            },
            Inline::Image { artifact, caption } => {
                match self.outline.task.artifacts.contains_key(artifact) {
                    true => line(caption, style).add(format!(" (image {artifact})"), DIM),
                    false => line(caption, style),
                }
            }
        }
    }
}
