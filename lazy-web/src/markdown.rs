//! An agent's Markdown as HTML, drawn from the core's safe tree.

use lazy_core::internal::frontend::markdown::{
    Alignment, Block, Document, Inline, LinkTarget, Row, parse,
};
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{ImageRef, JumpLinks, Outline, ReportView};
use maud::{Markup, html};

use crate::urls::Urls;

/// What the links and images of a text lead to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub urls: &'a Urls,
    pub outline: &'a Outline,
    pub links: Option<&'a JumpLinks>,
    /// The report that the text is from, which holds its images by hash.
    pub report_view: Option<&'a ReportView>,
}

pub fn render(document: &Document, context: &Context<'_>) -> Markup {
    html! { div.prose { (context.blocks(&document.blocks)) } }
}

/// A panel of code, with a button that copies it.
pub fn panel(text: &str) -> Markup {
    html! {
        div.panel {
            pre tabindex="0" { code { (text) } }
            button.button.small type="button" data-copy { "Copy" }
        }
    }
}

impl<'a> Context<'a> {
    /// For a text that is not part of a report.
    pub fn plain(urls: &'a Urls, outline: &'a Outline) -> Self {
        Self {
            urls,
            outline,
            links: None,
            report_view: None,
        }
    }

    pub fn text(&self, markdown: &str) -> Markup {
        render(&parse(markdown), self)
    }

    /// An image from the store, which a click opens over the page.
    pub fn image(&self, image: &ImageRef, caption: &str) -> Markup {
        let url = self.urls.image(&self.outline.task.code, image);
        html! { a.image href=(url) data-lightbox { img src=(url) alt=(visible(caption)); } }
    }

    pub fn blocks(&self, blocks: &[Block]) -> Markup {
        html! { @for block in blocks { (self.block(block)) } }
    }

    fn block(&self, block: &Block) -> Markup {
        html! {
            @match block {
                Block::Paragraph(children) => p { (self.inlines(children)) },
                // Below the page's own headings, so that an agent's heading cannot be mistaken for
                // one of them.
                Block::Heading { level: ..=2, children } => h3 { (self.inlines(children)) },
                Block::Heading { children, .. } => h4 { (self.inlines(children)) },
                Block::Code { language, text } => {
                    @if language.as_deref().is_some_and(|name| name.eq_ignore_ascii_case("mermaid")) {
                        figure.diagram data-diagram=(text) { pre { code { (text) } } }
                    } @else { (panel(text)) }
                },
                Block::List { start, items } => {
                    @let items = html! {
                        @for item in items {
                            li {
                                @if let Some(checked) = item.checked { input type="checkbox" disabled checked[checked]; }
                                (self.blocks(&item.blocks))
                            }
                        }
                    };
                    @if let Some(start) = start { ol start=(start) { (items) } } @else { ul { (items) } }
                },
                Block::Quote(blocks) => blockquote { (self.blocks(blocks)) },
                Block::Table { alignments, head, rows } => (self.table(alignments, head, rows)),
                Block::Rule => { hr; },
            }
        }
    }

    fn table(&self, alignments: &[Alignment], head: &Row, rows: &[Row]) -> Markup {
        let class = |alignment: &Alignment| match alignment {
            Alignment::Left => None,
            Alignment::Center => Some("center"),
            Alignment::Right => Some("right"),
        };
        html! {
            table {
                thead { tr { @for (cell, at) in head.iter().zip(alignments) { th class=[class(at)] { (self.inlines(cell)) } } } }
                tbody {
                    @for row in rows {
                        tr { @for (cell, at) in row.iter().zip(alignments) { td class=[class(at)] { (self.inlines(cell)) } } }
                    }
                }
            }
        }
    }

    fn inlines(&self, inlines: &[Inline]) -> Markup {
        html! { @for inline in inlines { (self.inline(inline)) } }
    }

    fn inline(&self, inline: &Inline) -> Markup {
        let (urls, task) = (self.urls, &self.outline.task);
        html! {
            @match inline {
                Inline::Text(text) => (text),
                Inline::Code(code) => @match self.links.and_then(|links| links.get(code)) {
                    Some(place) => {
                        @let path = &self.outline.entry(place.file).path;
                        a.jump href=(urls.line(&task.code, path, place.side, place.line)) title={ (path) ":" (place.line) } { code { (code) } }
                    },
                    None => code { (code) },
                },
                Inline::Emphasis(children) => em { (self.inlines(children)) },
                Inline::Strong(children) => strong { (self.inlines(children)) },
                Inline::Strike(children) => s { (self.inlines(children)) },
                Inline::Link { target: LinkTarget::Web(url), children } => {
                    a href=(url) title=(url) target="_blank" rel="noopener noreferrer" { (self.inlines(children)) }
                },
                Inline::Link { target: LinkTarget::Group(id), children } => @match self.outline.region(id) {
                    Ok(region) => a.jump href=(urls.group(&task.code, &region.id)) { (self.inlines(children)) },
                    Err(_) => (self.inlines(children)),
                },
                Inline::Image { artifact, caption } => @match self.report_view.and_then(|report_view| report_view.image(task, artifact)) {
                    Some(image) => (self.image(&image, caption)),
                    None => (caption),
                },
                Inline::Break => { br; },
            }
        }
    }
}
