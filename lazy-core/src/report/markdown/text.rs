//! A document as the text of a commit message.
//!
//! The text includes only what every frontend shows. A page does not show a link's URL or an
//! image's file name, and draws a diagram without its comments, so those are left out.

use super::{Block, Document, Inline, ListItem, Row};

impl Document {
    /// The document's text, with the markers of lists, quotes and code.
    pub fn commit_text(&self) -> String {
        blocks(&self.blocks)
    }
}

fn blocks(list: &[Block]) -> String {
    let mut text = String::new();
    for (at, drawn) in list.iter().map(block).enumerate() {
        if !text.is_empty() && !drawn.is_empty() {
            let goes_on = matches!(list[..=at], [.., Block::Paragraph(_), Block::List { .. }]);
            text.push_str(if goes_on { "\n" } else { "\n\n" });
        }
        text.push_str(&drawn);
    }
    text
}

fn block(block: &Block) -> String {
    match block {
        Block::Paragraph(children) | Block::Heading { children, .. } => inlines(children),
        Block::Code { language, .. } if language.as_deref() == Some("mermaid") => String::new(),
        Block::Code { text, .. } => prefixed(text, "    ", "    "),
        Block::List { start, items } => {
            let items = (0..).zip(items);
            let items = items.map(|(at, it)| item(it, start.map(|start| start + at)));
            items.collect::<Vec<_>>().join("\n")
        }
        Block::Quote(inner) => prefixed(&blocks(inner), "> ", "> "),
        Block::Table { head, rows, .. } => {
            let row = |row: &Row| {
                row.iter()
                    .map(|cell| inlines(cell))
                    .collect::<Vec<_>>()
                    .join(" | ")
            };
            std::iter::once(head)
                .chain(rows)
                .map(row)
                .collect::<Vec<_>>()
                .join("\n")
        }
        Block::Rule => String::new(),
    }
}

fn item(item: &ListItem, number: Option<u64>) -> String {
    let bullet = match (item.checked, number) {
        (Some(true), _) => "[x] ".into(),
        (Some(false), _) => "[ ] ".into(),
        (None, Some(number)) => format!("{number}. "),
        (None, None) => "- ".into(),
    };
    prefixed(&blocks(&item.blocks), &bullet, &" ".repeat(bullet.len()))
}

fn prefixed(text: &str, first: &str, others: &str) -> String {
    format!("{first}{}", text.replace('\n', &format!("\n{others}")))
}

fn inlines(list: &[Inline]) -> String {
    let inline = |inline: &Inline| match inline {
        Inline::Text(text) | Inline::Image { caption: text, .. } => text.clone(),
        Inline::Code(code) => format!("`{code}`"),
        Inline::Emphasis(children) | Inline::Strong(children) | Inline::Link { children, .. } => {
            inlines(children)
        }
        // Without the `~~` markers, struck-out text would say the opposite.
        Inline::Strike(children) => format!("~~{}~~", inlines(children)),
        Inline::Break => "\n".into(),
    };
    list.iter().map(inline).collect()
}
