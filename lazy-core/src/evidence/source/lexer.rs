//! Splitting text into tokens, and pairing the two ends of each bracket and block.
//!
//! Python's indentation and Ruby's `end` become blocks like those in braces. Their tokens may be
//! empty.

use std::ops::Range;

use super::Language::{self, JavaScript, Python, Ruby, Rust};
use super::{Kind, Token, literals};

/// What closes a block that no bracket opened.
const KEYWORD: u8 = 0;

/// How many unclosed brackets a closing one may close with its own.
const MAX_UNCLOSED: usize = 4;

/// Whether a byte can be part of a name.
const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

struct Open {
    token: usize,
    closer: u8,
    /// The indentation of the line that opened it.
    indent: usize,
}

struct Lexer<'a> {
    language: Language,
    text: &'a [u8],
    at: usize,
    tokens: Vec<Token>,
    comments: Vec<Range<usize>>,
    open: Vec<Open>,
    starts_line: bool,
    line_start: usize,
    indent: usize,
    /// While the header of a Python or Ruby block is read: the depth of `open`, and its keyword.
    header: Option<(usize, &'a [u8])>,
    /// The Ruby here documents that start on the next line.
    heredocs: Vec<&'a [u8]>,
}

/// The tokens and the comments of `text`. Each of `unread` starts with a newline, and is one token.
pub(super) fn read(
    language: Language,
    text: &str,
    mut unread: &[Range<usize>],
) -> (Vec<Token>, Vec<Range<usize>>) {
    let mut lexer = Lexer {
        language,
        text: text.as_bytes(),
        at: 0,
        tokens: Vec::with_capacity((text.len() - unread.iter().map(Range::len).sum::<usize>()) / 6),
        comments: Vec::new(),
        open: Vec::new(),
        starts_line: true,
        line_start: 0,
        indent: 0,
        header: None,
        heredocs: Vec::new(),
    };
    while let Some(&byte) = lexer.text.get(lexer.at) {
        match byte {
            b' ' => {
                lexer.at += (lexer.text[lexer.at..].iter())
                    .take_while(|&&it| it == b' ')
                    .count()
            }
            b'\t' | b'\r' | 0x0c => lexer.at += 1,
            b'\n' => {
                while unread.first().is_some_and(|it| it.start < lexer.at) {
                    unread = &unread[1..];
                }
                match unread.first() {
                    Some(body) if body.start == lexer.at => lexer.push(Kind::Unread, body.end),
                    _ => lexer.newline(),
                }
            }
            b'#' | b'/' | b'=' | b'\\' if lexer.skip_comment() => {}
            _ => lexer.token(byte),
        }
    }
    while !lexer.open.is_empty() {
        lexer.close_unwritten();
    }
    (lexer.tokens, lexer.comments)
}

impl<'a> Lexer<'a> {
    fn newline(&mut self) {
        if self.language == Ruby {
            for name in std::mem::take(&mut self.heredocs) {
                self.push(Kind::Text, literals::heredoc_end(self.text, self.at, name));
            }
            if !matches!(self.previous(), b"," | b"&&" | b"||" | b"and" | b"or") {
                self.end_ruby_header();
            }
        }
        self.at += 1;
        (self.starts_line, self.line_start) = (true, self.at);
    }

    /// Skips a comment, or a backslash that joins two lines.
    fn skip_comment(&mut self) -> bool {
        let (text, at) = (self.text, self.at);
        let line_end = || memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |end| at + end);
        self.at = match (self.language, &text[at..]) {
            (_, [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..]) => {
                self.at = line_end() + 1;
                return true;
            }
            (Python | Ruby, [b'#', ..]) => line_end(),
            (Ruby, rest) if at == self.line_start && rest.starts_with(b"=begin") => {
                literals::after(text, at, b"\n=end")
            }
            (Python | Ruby, _) => return false,
            // An address in the text of a JSX element.
            (JavaScript, [b'/', b'/', ..])
                if text[..at].ends_with(b"http:") || text[..at].ends_with(b"https:") =>
            {
                self.push(Kind::Sign, at + 2);
                return true;
            }
            (_, [b'/', b'/', ..]) => line_end(),
            (_, [b'/', b'*', ..]) => literals::after(text, at + 2, b"*/"),
            _ => return false,
        };
        self.comments.push(at..self.at);
        true
    }

    fn token(&mut self, byte: u8) {
        let (text, at) = (self.text, self.at);
        if self.starts_line && self.language == Python && !self.in_brackets() {
            self.start_python_line();
        }
        if IN_WORD[byte as usize] || (byte == b'@' && self.language == Ruby) {
            return self.word();
        }
        match byte {
            b'(' => self.open(Kind::Bracket, b')', 1),
            b'[' => self.open(Kind::Bracket, b']', 1),
            b'{' if self.language == Python => self.open(Kind::Bracket, b'}', 1),
            b'{' => self.open(Kind::Block, b'}', 1),
            b')' | b']' | b'}' => {
                self.close(byte, at + 1);
                // In Ruby, a method's body may follow its parameters on the same line.
                let ends_parameters = byte == b')'
                    && self.language == Ruby
                    && self.header == Some((self.open.len(), b"def"));
                if ends_parameters && !text[self.at..].starts_with(b" = ") {
                    self.end_ruby_header();
                }
            }
            b'"' | b'\'' | b'`' => match literals::quoted(self.language, text, at) {
                Some(end) => self.push(Kind::Text, end),
                None => self.push(Kind::Sign, at + 1),
            },
            b':' if self.language == Python && self.in_header() => {
                self.header = None;
                self.open(Kind::Block, KEYWORD, 1);
            }
            b';' if self.language == Ruby && self.in_header() => {
                self.end_ruby_header();
                self.at += 1;
            }
            _ => match self.unquoted_literal(byte) {
                Some(end) => self.push(Kind::Text, end),
                None => self.sign(),
            },
        }
    }

    fn sign(&mut self) {
        let length = match &self.text[self.at..] {
            [b'=' | b'!', b'=', b'=', ..] | [b'.', b'.', b'.', ..] => 3,
            [b'=' | b'!' | b'<' | b'>' | b':' | b'+' | b'-', b'=', ..]
            | [b'=' | b'-', b'>', ..]
            | [b'\\', b'"' | b'\'', ..] => 2,
            [one @ (b'&' | b'|' | b':' | b'+' | b'-'), other, ..] if one == other => 2,
            _ => 1,
        };
        // `def name = value` has no `end`.
        if self.language == Ruby
            && self.header == Some((self.open.len(), b"def"))
            && self.text[self.at - 1..].starts_with(b" = ")
        {
            self.header = None;
        }
        self.push(Kind::Sign, self.at + length);
    }

    /// A regular expression, or one of Ruby's strings without quotes.
    fn unquoted_literal(&mut self, byte: u8) -> Option<usize> {
        let (text, at) = (self.text, self.at);
        match (self.language, byte) {
            (JavaScript | Ruby, b'/') if self.expects_value() => literals::regex(text, at),
            (Ruby, b'%') if self.expects_value() => literals::percent(text, at),
            (Ruby, b'<') => {
                let (name, end) = literals::heredoc_name(text, at)?;
                self.heredocs.push(name);
                Some(end)
            }
            _ => None,
        }
    }

    /// Whether a value can start here, so that `/` and `%` are not operators.
    fn expects_value(&self) -> bool {
        match self.tokens.last().map(|token| token.kind) {
            None | Some(Kind::Bracket | Kind::Block) => true,
            Some(Kind::Sign) => self.previous() != b"<",
            Some(Kind::Word) if self.language == Ruby => {
                self.text[self.at - 1].is_ascii_whitespace()
                    && self.text.get(self.at + 1) != Some(&b' ')
            }
            Some(Kind::Word) => matches!(self.previous(), b"return" | b"case" | b"of"),
            Some(_) => false,
        }
    }

    fn word(&mut self) {
        let (text, start) = (self.text, self.at);
        let is_number = text[start].is_ascii_digit();
        let end_of_word = |from: usize| {
            let rest = text[from..].iter();
            from + rest.take_while(|&&it| IN_WORD[it as usize]).count()
        };
        let mut end = end_of_word(start + 1);
        while is_number && matches!(text[end..], [b'.', b'0'..=b'9', ..]) {
            end = end_of_word(end + 1);
        }
        let word = &text[start..end];
        let string = match (self.language, word, text.get(end)) {
            _ if is_number => return self.push(Kind::Number, end),
            (Rust, b"r" | b"br" | b"cr", _) => literals::raw(text, end),
            (Python, [_] | [_, _], Some(b'"' | b'\''))
                if !matches!(word, b"if" | b"in" | b"or") =>
            {
                literals::quoted(Python, text, end)
            }
            (Ruby, ..) => return self.ruby_word(word, end),
            _ => None,
        };
        match string {
            Some(end) => self.push(Kind::Text, end),
            None => self.push(Kind::Word, end),
        }
    }

    fn start_python_line(&mut self) {
        self.indent = self.at - self.line_start;
        while (self.open.last()).is_some_and(|open| open.indent >= self.indent) {
            self.close_unwritten();
        }
        let rest = &self.text[self.at..];
        let length = rest.iter().take_while(|&&it| IN_WORD[it as usize]).count();
        let word = &rest[..length];
        let is_header = matches!(word, b"def" | b"async" | b"class" | b"with" | b"match")
            || matches!(
                word,
                b"if" | b"elif" | b"else" | b"for" | b"while" | b"case"
            )
            || matches!(word, b"try" | b"except" | b"finally");
        self.header = is_header.then_some((self.open.len(), word));
    }

    fn ruby_word(&mut self, word: &'a [u8], end: usize) {
        let rest = &self.text[end..];
        if matches!(rest, [b'?' | b'!', next, ..] if *next != b'=') {
            return self.push(Kind::Word, end + 1);
        }
        let is_symbol = self.text[..self.at].ends_with(b":") || rest.starts_with(b":");
        if is_symbol || matches!(self.previous(), b"." | b"def") {
            return self.push(Kind::Word, end);
        }
        let starts_value = self.starts_line || matches!(self.previous(), b"=" | b"(" | b";" | b"");
        match word {
            b"end" => return self.close(KEYWORD, end),
            b"do" | b"then" if self.in_header() => {
                self.end_ruby_header();
                self.at = end;
                return;
            }
            b"do" => return self.open(Kind::Block, KEYWORD, word.len()),
            b"begin" => {
                self.push(Kind::Word, end);
                return self.open(Kind::Block, KEYWORD, 0);
            }
            b"def" | b"class" | b"module" | b"case" => {}
            b"if" | b"unless" | b"while" | b"until" | b"for" if starts_value => {}
            b"else" | b"elsif" | b"when" | b"rescue" | b"ensure"
                if self.starts_line && !self.open.is_empty() && !self.in_brackets() =>
            {
                self.close_unwritten();
            }
            _ => return self.push(Kind::Word, end),
        }
        self.header = Some((self.open.len(), word));
        self.push(Kind::Word, end);
    }

    fn end_ruby_header(&mut self) {
        if self.in_header() {
            self.header = None;
            self.open(Kind::Block, KEYWORD, 0);
        }
    }

    fn in_header(&self) -> bool {
        (self.header).is_some_and(|(depth, _)| depth == self.open.len())
    }

    fn in_brackets(&self) -> bool {
        self.open.last().is_some_and(|open| open.closer != KEYWORD)
    }

    fn previous(&self) -> &'a [u8] {
        let text = self.text;
        (self.tokens.last()).map_or(b"", |token| &text[token.start as usize..token.end as usize])
    }

    fn push(&mut self, kind: Kind, end: usize) {
        self.tokens.push(Token {
            kind,
            starts_line: std::mem::take(&mut self.starts_line),
            start: self.at as u32,
            end: end as u32,
            partner: self.tokens.len() as u32,
        });
        self.at = end;
    }

    fn open(&mut self, kind: Kind, closer: u8, length: usize) {
        self.open.push(Open {
            token: self.tokens.len(),
            closer,
            indent: self.indent,
        });
        self.push(kind, self.at + length);
    }

    fn close(&mut self, closer: u8, end: usize) {
        let mut nearest = self.open.iter().rev().take(MAX_UNCLOSED);
        let Some(unclosed) = nearest.position(|open| open.closer == closer) else {
            return self.push(Kind::Sign, end);
        };
        (0..unclosed).for_each(|_| self.close_unwritten());
        self.push(Kind::Close, end);
        self.pair();
    }

    /// Closes the innermost bracket or block with an empty token, where the last token ends.
    fn close_unwritten(&mut self) {
        let end = self.tokens.last().map_or(0, |token| token.end);
        self.tokens.push(Token {
            kind: Kind::Close,
            starts_line: false,
            start: end,
            end,
            partner: 0,
        });
        self.pair();
    }

    fn pair(&mut self) {
        if let Some(open) = self.open.pop() {
            let last = self.tokens.len() - 1;
            self.tokens[open.token].partner = last as u32;
            self.tokens[last].partner = open.token as u32;
        }
    }
}
