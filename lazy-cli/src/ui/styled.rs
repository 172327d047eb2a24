//! Styled text: what the commands print and the terminal UI draws.
//!
//! Text enters through [`Line::add`] alone, which escapes anything that could control a terminal.

use std::fmt::{Display, Write as _};

use anstyle::{AnsiColor, Color, Style};
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{CommentId, Place, RaisedId};
use lazy_core::{RepoPath, Side, TaskCode};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

// These come from the terminal's own palette, so they suit its background.
pub const PLAIN: Style = Style::new();
pub const BOLD: Style = PLAIN.bold();
pub const DIM: Style = PLAIN.dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();

/// What some text is about, so that a key can act on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Task(TaskCode),
    Region(String),
    Path(RepoPath),
    Place(Place),
    Raised(RaisedId),
    Comment(CommentId),
    /// An alert by its code, and perhaps one of its places.
    Alert(&'static str, Option<lazy_core::internal::frontend::Digest>),
    /// The first line of what can be marked read, by the index of its mark.
    Mark(usize),
    /// A line of code, in the hunk with this mark if it is in one.
    Code(Option<usize>, Option<(Side, u32)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub style: Style,
    /// Whether wrapping must keep it on one line.
    whole: bool,
    subject: Option<Subject>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub spans: Vec<Span>,
    /// Whether the line is meant to be pasted, and so is never indented or wrapped.
    verbatim: bool,
}

/// A line of one span.
pub fn line(text: impl Display, style: Style) -> Line {
    Line::default().add(text, style)
}

/// The end of `path`, which says more than its start.
pub fn tail(path: &str, most: usize) -> String {
    match path.chars().count().checked_sub(most) {
        None | Some(0) => path.into(),
        Some(over) => "…".chars().chain(path.chars().skip(over + 1)).collect(),
    }
}

impl Line {
    /// Code or a command, to be pasted.
    pub fn verbatim(text: impl Display) -> Self {
        Self {
            verbatim: true,
            ..line(text, CYAN)
        }
    }

    /// A sentence from lazy, in which text between backticks is styled as code.
    pub fn sentence(text: &str, style: Style) -> Self {
        let (mut line, mut rest) = (Self::default(), text);
        while let Some((before, after)) = rest.split_once('`')
            && let Some((code, after)) = after.split_once('`')
        {
            line = line.add(before, style).code(format!("`{code}`"), style);
            rest = after;
        }
        line.add(rest, style)
    }

    pub fn add(mut self, text: impl Display, style: Style) -> Self {
        let text = visible(&text.to_string()).replace('\n', "\\n");
        self.spans.push(Span {
            text,
            style,
            whole: false,
            subject: None,
        });
        self
    }

    /// Adds code, which wrapping does not split.
    pub fn code(self, text: impl Display, around: Style) -> Self {
        let mut line = self.add(text, around.fg_color(CYAN.get_fg_color()));
        if let Some(span) = line.spans.last_mut() {
            span.whole = true;
        }
        line
    }

    /// Prevents wrapping from splitting this line.
    pub fn unbroken(mut self) -> Self {
        self.spans.iter_mut().for_each(|span| span.whole = true);
        self
    }

    pub fn join(mut self, other: Self) -> Self {
        self.spans.extend(other.spans);
        self
    }

    /// `parts` that are not empty, with a dot between them.
    pub fn dotted(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        parts
            .reduce(|all, part| all.add(" · ", DIM).join(part))
            .unwrap_or_default()
    }

    /// Gives a subject to the spans that have none yet.
    pub fn about(mut self, subject: &Subject) -> Self {
        for span in &mut self.spans {
            span.subject.get_or_insert_with(|| subject.clone());
        }
        self
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.spans.iter().filter_map(|span| span.subject.as_ref())
    }

    pub fn is_empty(&self) -> bool {
        self.spans.iter().all(|span| span.text.is_empty())
    }

    pub fn width(&self) -> usize {
        self.spans.iter().map(|span| span.text.width()).sum()
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| &*span.text).collect()
    }

    /// Adds spaces up to `width`.
    pub fn pad(self, width: usize) -> Self {
        let spaces = " ".repeat(width.saturating_sub(self.width()));
        self.add(spaces, PLAIN)
    }

    /// Puts spaces before it, up to `width`.
    pub fn pad_left(self, width: usize) -> Self {
        Self::default()
            .pad(width.saturating_sub(self.width()))
            .join(self)
    }

    /// Gives a background to the spans that have none.
    pub fn on(mut self, background: Option<Color>) -> Self {
        for span in &mut self.spans {
            span.style = span
                .style
                .bg_color(span.style.get_bg_color().or(background));
        }
        self
    }

    /// Puts `margin` before it, unless it is to be pasted.
    pub fn behind(self, margin: &Self) -> Self {
        if self.verbatim {
            self
        } else {
            margin.clone().join(self)
        }
    }

    /// Wraps the line between words. A word that is wider than `width` is not split.
    pub fn wrap(self, width: usize) -> Vec<Self> {
        if self.verbatim || self.width() <= width {
            return vec![self];
        }
        let mut words = vec![Self::default()];
        for span in &self.spans {
            for text in span.text.split_inclusive(|c| c == ' ' && !span.whole) {
                let last = words.len() - 1;
                words[last].spans.push(span.with_text(text));
                if text.ends_with(' ') && !span.whole {
                    words.push(Self::default());
                }
            }
        }
        let (mut lines, mut line, mut used) = (Vec::new(), Self::default(), 0);
        for word in words {
            let visible = word.text().trim_end().width();
            if used > 0 && visible > 0 && used + visible > width {
                lines.push(std::mem::take(&mut line));
                used = 0;
            }
            used += word.width();
            line = line.join(word);
        }
        lines.push(line);
        lines.into_iter().map(Self::trim_end).collect()
    }

    /// Breaks the line wherever it reaches `width`, with tabs expanded to spaces.
    pub fn fold(self, width: usize) -> Vec<Self> {
        if self.width() <= width && !self.spans.iter().any(|span| span.text.contains('\t')) {
            return vec![self];
        }
        let (mut lines, mut line, mut used) = (Vec::new(), Self::default(), 0);
        for span in &self.spans {
            let mut text = String::new();
            // An emoji is several characters, and is not as wide as their sum.
            for c in span.text.graphemes(true) {
                let (c, times) = if c == "\t" {
                    (" ", 4 - used % 4)
                } else {
                    (c, 1)
                };
                for _ in 0..times {
                    let wide = c.width();
                    if used > 0 && used + wide > width {
                        line.spans.push(span.with_text(&std::mem::take(&mut text)));
                        lines.push(std::mem::take(&mut line));
                        used = 0;
                    }
                    text.push_str(c);
                    used += wide;
                }
            }
            line.spans.push(span.with_text(&text));
        }
        lines.push(line);
        lines
    }

    /// The start of the line, with an ellipsis if it is wider than `width`.
    pub fn clip(self, width: usize) -> Self {
        match self.width() <= width {
            true => self,
            false => self
                .fold(width.saturating_sub(1))
                .swap_remove(0)
                .add("…", DIM),
        }
    }

    /// This text on the left and `right` on the right of one line. The left text is clipped if both
    /// do not fit.
    pub fn spread(self, right: Self, width: usize) -> Self {
        let room = width.saturating_sub(right.width() + 1);
        self.clip(room).pad(room + 1).join(right)
    }

    pub fn trim_end(mut self) -> Self {
        while let Some(span) = self.spans.last_mut() {
            span.text.truncate(span.text.trim_end().len());
            if !span.text.is_empty() {
                break;
            }
            self.spans.pop();
        }
        self
    }

    /// Appends the line and a newline to `out`, with escape sequences for its styles if `colour`.
    pub fn print(&self, out: &mut String, colour: bool) {
        for run in self.spans.chunk_by(|a, b| a.style == b.style) {
            let style = if colour { run[0].style } else { PLAIN };
            let _ = write!(out, "{style}");
            out.extend(run.iter().map(|span| &*span.text));
            let _ = write!(out, "{style:#}");
        }
        if !self.verbatim {
            out.truncate(out.trim_end_matches(' ').len());
        }
        out.push('\n');
    }
}

impl Span {
    fn with_text(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            style: self.style,
            whole: self.whole,
            subject: self.subject.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(lines: Vec<Line>) -> Vec<String> {
        lines.iter().map(Line::text).collect()
    }

    #[test]
    fn wrapping_splits_neither_words_nor_commands() {
        let sentence = Line::sentence("Run `lazy show fix`, then decide.", PLAIN);
        assert_eq!(
            texts(sentence.wrap(12)),
            ["Run", "`lazy show fix`,", "then decide."]
        );
        assert_eq!(texts(Line::verbatim("a b c").wrap(1)), ["a b c"]);
    }

    #[test]
    fn folding_counts_columns() {
        assert_eq!(texts(line("a\t修正b", PLAIN).fold(7)), ["a   修", "正b"]);
        assert_eq!(
            texts(line("❤\u{fe0f}ab", PLAIN).fold(3)),
            ["❤\u{fe0f}a", "b"]
        );
    }

    #[test]
    fn text_cannot_steer_the_terminal() {
        let mut out = String::new();
        line("\x1b[2J\n", RED).print(&mut out, true);
        assert_eq!(out, "\x1b[31m<U+001B>[2J\\n\x1b[0m\n");
    }
}
