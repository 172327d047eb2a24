//! A run of tokens, and the questions that rules ask about one.

use super::{Kind, Language, Source, Token};

/// How much of a piece of code a finding quotes.
const MAX_QUOTE_BYTES: usize = 400;

/// Stands for a name, a value or a piece of code when they are compared.
pub type Hash = u64;

/// A hash that is quick, and the same in every run.
pub fn hash(text: &str) -> Hash {
    let (chunks, rest) = text.as_bytes().as_chunks::<8>();
    let last = (rest.iter()).fold(1, |all, &byte| all << 8 | u64::from(byte));
    (chunks.iter()).fold(mix(0, last), |all, &it| mix(all, u64::from_le_bytes(it)))
}

fn mix(all: Hash, next: u64) -> Hash {
    (all.rotate_left(23) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Consecutive tokens of a [`Source`]. Indexes count from the first, and may be out of range.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    source: &'a Source<'a>,
    start: usize,
    end: usize,
}

impl<'a> Code<'a> {
    pub(super) fn whole(source: &'a Source<'a>) -> Self {
        Self {
            source,
            start: 0,
            end: source.tokens.len(),
        }
    }

    pub fn language(self) -> Language {
        self.source.language
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline]
    fn token(self, index: usize) -> Option<&'a Token> {
        (index < self.len()).then(|| &self.source.tokens[self.start + index])
    }

    /// Whether the token at `index` is one of `texts`. The rules spend most of their time here, so
    /// the length and the first byte are compared first.
    #[inline]
    fn is_among(self, index: usize, texts: &[&str]) -> bool {
        let token = &self.source.tokens[self.start + index];
        let own = &self.source.text.as_bytes()[token.start as usize..token.end as usize];
        (texts.iter().map(|text| text.as_bytes()))
            .any(|text| text.len() == own.len() && text.first() == own.first() && text == own)
    }

    /// The text of a token, or nothing.
    #[inline(always)]
    pub fn at(self, index: usize) -> &'a str {
        let text = |token: &Token| &self.source.text[token.start as usize..token.end as usize];
        self.token(index).map_or("", text)
    }

    /// The text of the token before `index`, or nothing.
    pub fn before(self, index: usize) -> &'a str {
        self.at(index.wrapping_sub(1))
    }

    pub fn kind(self, index: usize) -> Option<Kind> {
        self.token(index).map(|token| token.kind)
    }

    pub fn is(self, index: usize, kind: Kind) -> bool {
        self.kind(index) == Some(kind)
    }

    pub fn opens(self, index: usize) -> bool {
        matches!(self.kind(index), Some(Kind::Bracket | Kind::Block))
    }

    pub fn starts_line(self, index: usize) -> bool {
        self.token(index).is_some_and(|token| token.starts_line)
    }

    /// Whether the token at `index` closes a block.
    pub fn closes_block(self, index: usize) -> bool {
        self.token(index).is_some_and(|token| {
            token.kind == Kind::Close
                && self.source.tokens[token.partner as usize].kind == Kind::Block
        })
    }

    pub fn from(self, index: usize) -> Self {
        let start = self.start + index.min(self.len());
        Self { start, ..self }
    }

    pub fn to(self, index: usize) -> Self {
        let end = self.start + index.min(self.len());
        Self { end, ..self }
    }

    /// The index after the token at `index`, and after all that it opens.
    #[inline]
    pub fn after(self, index: usize) -> usize {
        let partner = self.token(index).map_or(0, |token| token.partner as usize);
        partner.saturating_sub(self.start).max(index) + 1
    }

    /// What the bracket or block at `index` holds. Empty for any other token.
    pub fn inside(self, index: usize) -> Self {
        self.to(self.after(index) - 1).from(index + 1)
    }

    /// The indexes of the tokens that are in no bracket or block.
    pub fn top(self) -> impl Iterator<Item = usize> + 'a {
        std::iter::successors(Some(0), move |&index| Some(self.after(index)))
            .take_while(move |&index| index < self.len())
    }

    /// The first of `texts` outside brackets and blocks.
    #[inline]
    pub fn find(self, texts: &[&str]) -> Option<usize> {
        self.top().find(|&index| self.is_among(index, texts))
    }

    /// Whether one of `texts` is a token at any depth.
    pub fn has(self, texts: &[&str]) -> bool {
        (0..self.len()).any(|index| self.is_among(index, texts))
    }

    pub fn starts_with(self, texts: &[&str]) -> bool {
        (texts.iter().enumerate()).all(|(index, text)| self.at(index) == *text)
    }

    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// The names and keywords, at any depth.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        (0..self.len())
            .filter(move |&index| self.is(index, Kind::Word))
            .map(move |index| self.at(index))
    }

    /// The parts between the `separators` that are outside brackets. None is empty.
    pub fn split(self, separators: &[&str]) -> Vec<Self> {
        let cuts = self.top().filter(|&at| self.is_among(at, separators));
        let mut start = 0;
        let part = |cut| self.to(cut).from(std::mem::replace(&mut start, cut + 1));
        let parts = cuts.chain([self.len()]).map(part);
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// The same code without the parentheses around all of it.
    pub fn unwrapped(mut self) -> Self {
        while self.at(0) == "(" && self.after(0) == self.len() {
            self = self.inside(0);
        }
        self
    }

    /// The names of a leading path such as `a.b.c` or `a::b`, and the index after it.
    pub fn path(self) -> (Vec<&'a str>, usize) {
        let (mut names, mut index) = (Vec::new(), 0);
        while self.is(index, Kind::Word) {
            names.push(self.at(index));
            if !matches!(self.at(index + 1), "." | "::") {
                return (names, index + 1);
            }
            index += 2;
        }
        (names, index)
    }

    /// The content of a string, without its prefix and quotes. Any other token is as it is written.
    pub fn unquoted(self, index: usize) -> &'a str {
        let (text, is_quote) = (self.at(index), |byte| matches!(byte, b'"' | b'\'' | b'`'));
        if !self.is(index, Kind::Text) {
            return text;
        }
        let start = text.bytes().take(4).position(is_quote).unwrap_or(0);
        let text = text[start..].trim_end_matches('#');
        let text = &text[text.bytes().take_while(|&it| is_quote(it)).count()..];
        &text[..text.len() - text.bytes().rev().take_while(|&it| is_quote(it)).count()]
    }

    /// Equal for code that differs only in layout, comments, quote style, commas and semicolons.
    pub fn key(self) -> Hash {
        let is_kept =
            |&index: &usize| !self.is(index, Kind::Close) && !self.is_among(index, &[",", ";"]);
        ((0..self.len()).filter(is_kept)).fold(0, |all, at| mix(all, hash(self.unquoted(at))))
    }

    /// The code as it is written.
    pub fn text(self) -> &'a str {
        match (self.token(0), self.token(self.len().wrapping_sub(1))) {
            (Some(first), Some(last)) => &self.source.text[first.start as usize..last.end as usize],
            _ => "",
        }
    }

    /// The start of the code, on one line.
    pub fn quote(self) -> String {
        let mut quote = String::with_capacity(self.text().len().min(MAX_QUOTE_BYTES + 4));
        for part in self.text().split_ascii_whitespace() {
            if !quote.is_empty() {
                quote.push(' ');
            }
            let room = MAX_QUOTE_BYTES.saturating_sub(quote.len());
            quote.push_str(&part[..part.floor_char_boundary(room)]);
            if part.len() > room {
                quote.push('…');
                break;
            }
        }
        quote
    }

    /// Whether it is known that the change leaves all from here to the end of `last` alone.
    pub fn is_unchanged_up_to(self, last: Self) -> bool {
        let (Some(first), Some(last)) = (self.token(0), last.token(last.len().wrapping_sub(1)))
        else {
            return false;
        };
        let stretches = &self.source.unchanged;
        let next = stretches.partition_point(|it| it.end < last.end as usize);
        (stretches.get(next)).is_some_and(|it| it.start <= first.start as usize)
    }

    pub fn line(self) -> u32 {
        let first = self.source.tokens.get(self.start);
        (self.source).line_at(first.map_or(0, |token| token.start as usize))
    }

    pub fn last_line(self) -> u32 {
        let last = self.token(self.len().wrapping_sub(1));
        last.map_or(self.line(), |it| self.source.line_at(it.end as usize))
    }
}
