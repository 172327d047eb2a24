//! From pulldown-cmark's events to the tree.

use std::iter::Peekable;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};

use super::{Alignment, Block, Document, Inline, ListItem, Row, links, plain_text};
use crate::base::text;

/// Markup nested deeper than this is kept as its text, so that nothing overflows a stack.
const MAX_DEPTH: usize = 16;

/// Parses CommonMark with tables, strikethrough and task lists. Any text is a document.
pub fn parse(source: &str) -> Document {
    read(source, false)
}

/// Like [`parse`], for text that may not be meant as Markdown: line breaks are kept.
pub fn parse_message(source: &str) -> Document {
    read(source, true)
}

fn read(source: &str, keeps_lines: bool) -> Document {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut reader = Reader {
        events: Parser::new_ext(source, options).peekable(),
        checked: None,
        keeps_lines,
    };
    Document {
        blocks: reader.blocks(0),
    }
}

/// Each method that reads an element is called after its start, and consumes its end.
struct Reader<'a> {
    events: Peekable<Parser<'a>>,
    /// The checkbox of the list item being read. It arrives among that item's inlines.
    checked: Option<bool>,
    keeps_lines: bool,
}

impl Reader<'_> {
    fn blocks(&mut self, depth: usize) -> Vec<Block> {
        let mut blocks = Vec::new();
        loop {
            // The items of a tight list hold their text without a paragraph.
            let loose_text = self.inline_run(0);
            if !loose_text.is_empty() {
                blocks.push(Block::Paragraph(links::link_bare_urls(loose_text)));
            }
            match self.events.next() {
                Some(Event::Start(tag)) => push_block(&mut blocks, self.block(tag, depth)),
                Some(Event::End(_)) | None => return blocks,
                Some(_) => blocks.push(Block::Rule),
            }
        }
    }

    fn block(&mut self, tag: Tag<'_>, depth: usize) -> Block {
        match tag {
            Tag::Paragraph => Block::Paragraph(self.line()),
            Tag::Heading { level, .. } => Block::Heading {
                level: level as u8,
                children: self.line(),
            },
            Tag::CodeBlock(kind) => Block::Code {
                language: language(&kind),
                text: self.flat_text(),
            },
            Tag::BlockQuote(_) if depth < MAX_DEPTH => Block::Quote(self.blocks(depth + 1)),
            Tag::List(start) if depth < MAX_DEPTH => Block::List {
                start,
                items: self.children(|reader| reader.list_item(depth + 1)),
            },
            Tag::Table(alignments) => {
                let mut rows: Vec<Row> = self.children(|row| row.children(Self::line));
                Block::Table {
                    alignments: alignments.into_iter().map(alignment).collect(),
                    head: rows.drain(..rows.len().min(1)).flatten().collect(),
                    rows,
                }
            }
            // Raw HTML, and whatever is nested too deep.
            _ => {
                let text = self.flat_text();
                let lines = text
                    .lines()
                    .flat_map(|l| [Inline::Break, Inline::Text(l.into())]);
                Block::Paragraph(lines.skip(1).collect())
            }
        }
    }

    fn children<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut children = Vec::new();
        while let Some(Event::Start(_)) = self.events.next() {
            children.push(read(self));
        }
        children
    }

    fn list_item(&mut self, depth: usize) -> ListItem {
        let outer = self.checked.take();
        let blocks = self.blocks(depth);
        let checked = std::mem::replace(&mut self.checked, outer);
        ListItem { checked, blocks }
    }

    /// The content of a paragraph, a heading or a cell.
    fn line(&mut self) -> Vec<Inline> {
        links::link_bare_urls(self.inlines(0))
    }

    fn inlines(&mut self, depth: usize) -> Vec<Inline> {
        let inlines = self.inline_run(depth);
        self.events.next();
        inlines
    }

    /// The inlines up to the next block or end, which it leaves unread.
    fn inline_run(&mut self, depth: usize) -> Vec<Inline> {
        let mut run = Vec::new();
        while let Some(event) = self.events.next_if(is_inline) {
            let read = match event {
                Event::Start(_) if depth >= MAX_DEPTH => vec![Inline::Text(self.flat_text())],
                Event::Start(tag) => span(tag, self.inlines(depth + 1)),
                Event::Code(code) => vec![Inline::Code(text::visible_line(&code).into())],
                Event::Text(words) | Event::InlineHtml(words) => {
                    let words = words.replace("\r\n", " ").replace('\n', " ");
                    vec![Inline::Text(text::visible(&words).into())]
                }
                Event::HardBreak => vec![Inline::Break],
                Event::SoftBreak if self.keeps_lines => vec![Inline::Break],
                Event::TaskListMarker(checked) => {
                    self.checked = Some(checked);
                    continue;
                }
                _ => vec![Inline::Text(" ".into())],
            };
            for inline in read {
                match (run.last_mut(), inline) {
                    (Some(Inline::Text(last)), Inline::Text(more)) => last.push_str(&more),
                    (_, inline) => run.push(inline),
                }
            }
        }
        run
    }

    /// All the text of an element, read without recursion.
    fn flat_text(&mut self) -> String {
        let mut flat = String::new();
        let mut open = 0_usize;
        for event in self.events.by_ref() {
            if !is_inline(&event) && matches!(event, Event::Start(_)) && !flat.is_empty() {
                flat.push('\n');
            }
            match event {
                Event::Start(_) => open += 1,
                Event::End(_) if open == 0 => break,
                Event::End(_) => open -= 1,
                Event::Text(t) | Event::Code(t) | Event::Html(t) | Event::InlineHtml(t) => {
                    flat.push_str(&t);
                }
                _ => flat.push(' '),
            }
        }
        text::visible(flat.replace("\r\n", "\n").trim_end_matches('\n')).into()
    }
}

/// Agents seldom indent the command under a step of a list, which strictly ends the list.
fn push_block(blocks: &mut Vec<Block>, block: Block) {
    if let Block::Code { .. } = block
        && let Some(Block::List { items, .. }) = blocks.last_mut()
        && let Some(step) = items.last_mut()
    {
        step.blocks.push(block);
    } else {
        blocks.push(block);
    }
}

fn span(tag: Tag<'_>, children: Vec<Inline>) -> Vec<Inline> {
    let inline = match tag {
        Tag::Emphasis => Inline::Emphasis(children),
        Tag::Strong => Inline::Strong(children),
        Tag::Strikethrough => Inline::Strike(children),
        Tag::Link {
            link_type,
            dest_url,
            ..
        } => {
            let scheme = if link_type == LinkType::Email {
                "mailto:"
            } else {
                ""
            };
            match links::target(&format!("{scheme}{dest_url}")) {
                Some(target) => Inline::Link { target, children },
                None => return children,
            }
        }
        Tag::Image { dest_url, .. } => {
            let caption = plain_text(&children);
            match links::artifact(&dest_url) {
                Some(artifact) => Inline::Image { artifact, caption },
                None => Inline::Text(caption),
            }
        }
        _ => return children,
    };
    vec![inline]
}

fn is_inline(event: &Event<'_>) -> bool {
    match event {
        Event::Start(tag) => matches!(
            tag,
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
        ),
        Event::End(_) | Event::Rule => false,
        _ => true,
    }
}

/// The first word after a fence: `rust` in `rust,ignore`.
fn language(kind: &CodeBlockKind<'_>) -> Option<String> {
    let CodeBlockKind::Fenced(info) = kind else {
        return None;
    };
    let mut words = info.split(|c: char| !c.is_ascii_alphanumeric() && !"+#-_".contains(c));
    words
        .find(|word| !word.is_empty())
        .map(str::to_ascii_lowercase)
}

fn alignment(alignment: pulldown_cmark::Alignment) -> Alignment {
    match alignment {
        pulldown_cmark::Alignment::None | pulldown_cmark::Alignment::Left => Alignment::Left,
        pulldown_cmark::Alignment::Center => Alignment::Center,
        pulldown_cmark::Alignment::Right => Alignment::Right,
    }
}
