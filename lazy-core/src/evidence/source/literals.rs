//! Where a string, a character or a regular expression ends.

use super::Language::{self, Go, Java, JavaScript, Python, Ruby, Rust};
use super::MAX_DEPTH;

/// A `/` that no other follows within this many bytes is a division.
const MAX_REGEX_BYTES: usize = 2000;

/// The end of the literal whose quote is at `at`. `None` if the quote opens none, as in a Rust
/// lifetime or in the text of a JSX element.
pub(super) fn quoted(language: Language, text: &[u8], at: usize) -> Option<usize> {
    let quote = text[at];
    match (language, quote) {
        (Rust, b'\'') => rust_character(text, at),
        (Rust, b'"') => Some(closed_by(text, at + 1, b"\"")),
        (Python | Java, b'"' | b'\'') if text[at..].starts_with(&[quote; 3]) => {
            Some(closed_by(text, at + 3, &[quote; 3]))
        }
        (Go, b'`') => Some(after(text, at + 1, b"`")),
        (JavaScript, b'`') => Some(interpolated(text, at + 1, quote, b"${", 0)),
        (Ruby, b'"' | b'`') => Some(interpolated(text, at + 1, quote, b"#{", 0)),
        (Ruby, _) => Some(closed_by(text, at + 1, b"'")),
        (_, b'`') => None,
        _ => on_one_line(text, at + 1, quote),
    }
}

/// The offset after the next `end`, or the end of the text.
pub(super) fn after(text: &[u8], from: usize, end: &[u8]) -> usize {
    let mut starts = memchr::memchr_iter(end[0], &text[from..]).map(|at| from + at);
    (starts.find(|&at| text[at..].starts_with(end))).map_or(text.len(), |at| at + end.len())
}

fn closed_by(text: &[u8], mut at: usize, end: &[u8]) -> usize {
    while let Some(next) = (text.get(at..)).and_then(|rest| memchr::memchr2(end[0], b'\\', rest)) {
        at += next;
        if text[at..].starts_with(end) {
            return at + end.len();
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len()
}

fn on_one_line(text: &[u8], mut at: usize, quote: u8) -> Option<usize> {
    loop {
        at += memchr::memchr3(quote, b'\\', b'\n', text.get(at..)?)?;
        match &text[at..] {
            [b'\n', ..] => return None,
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            _ => return Some(at + 1),
        }
    }
}

/// A string that may hold code, which starts with `opener` and may hold strings in turn.
fn interpolated(text: &[u8], mut at: usize, quote: u8, opener: &[u8], depth: usize) -> usize {
    let mut braces = 0;
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            _ if braces == 0 && byte == quote => return at,
            _ if braces == 0 && text[at - 1..].starts_with(opener) => (braces, at) = (1, at + 1),
            _ if braces == 0 => {}
            b'{' => braces += 1,
            b'}' => braces -= 1,
            _ if byte == quote && depth < MAX_DEPTH => {
                at = interpolated(text, at, quote, opener, depth + 1);
            }
            b'\'' | b'"' => at = on_one_line(text, at, byte).unwrap_or(at),
            b'/' if text[at - 2] == b'(' => at = regex(text, at - 1).unwrap_or(at),
            _ => {}
        }
    }
    text.len()
}

fn rust_character(text: &[u8], at: usize) -> Option<usize> {
    let width = match *text.get(at + 1)? {
        b'\\' => return on_one_line(text, at + 1, b'\''),
        byte => (byte.leading_ones() as usize).max(1),
    };
    (text.get(at + 1 + width) == Some(&b'\'')).then_some(at + 2 + width)
}

/// The end of a Rust raw string, where `at` follows its `r`.
pub(super) fn raw(text: &[u8], at: usize) -> Option<usize> {
    let hashes = text[at..].iter().take_while(|&&byte| byte == b'#').count();
    (text.get(at + hashes) == Some(&b'"')).then(|| {
        let end = [b"\"", &text[at..at + hashes]].concat();
        after(text, at + hashes + 1, &end)
    })
}

/// The end of the regular expression whose `/` is at `start`.
pub(super) fn regex(text: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut in_class) = (start + 1, false);
    while at < start + MAX_REGEX_BYTES {
        match *text.get(at)? {
            b'\n' => return None,
            b'\\' => at += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
    None
}

/// The end of a Ruby literal such as `%w[a b]`, whose `%` is at `start`.
pub(super) fn percent(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1 + usize::from(b"qQwWiIrsx".contains(text.get(start + 1)?));
    let open = *text.get(at)?;
    let close = b")]}>|!/"[b"([{<|!/".iter().position(|&it| it == open)?];
    let mut depth = 1;
    while depth > 0 {
        at += 1;
        match text.get(at) {
            None => return Some(text.len()),
            Some(b'\\') => at += 1,
            Some(&byte) if byte == close => depth -= 1,
            Some(&byte) if byte == open => depth += 1,
            Some(_) => {}
        }
    }
    Some(at + 1)
}

/// The name of the Ruby here document whose `<<` is at `start`, and where that opener ends.
pub(super) fn heredoc_name(text: &[u8], start: usize) -> Option<(&[u8], usize)> {
    let rest = text[start..].strip_prefix(b"<<")?;
    let dash = usize::from(matches!(rest.first()?, b'~' | b'-'));
    let quote = usize::from(matches!(rest.get(dash)?, b'\'' | b'"'));
    let name = &rest[dash + quote..];
    let length = (name.iter())
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
        .count();
    let end = start + 2 + dash + quote + length + quote;
    let is_closed = quote == 0 || text.get(end - 1) == rest.get(dash);
    (length > 0 && is_closed && (dash == 1 || name[0].is_ascii_uppercase()))
        .then(|| (&name[..length], end))
}

/// The end of the line that closes the here document `name`.
pub(super) fn heredoc_end(text: &[u8], mut at: usize, name: &[u8]) -> usize {
    while at < text.len() {
        let end = after(text, at, b"\n");
        if text[at..end].trim_ascii() == name {
            return end - usize::from(text[end - 1] == b'\n');
        }
        at = end;
    }
    text.len()
}
