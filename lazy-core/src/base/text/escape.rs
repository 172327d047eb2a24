//! Escaping what a reader could not see: invisible characters, and bytes that are not UTF-8.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::{self, Write as _};
use std::sync::LazyLock;

use unicode_segmentation::UnicodeSegmentation;

/// The longest emoji has 35 bytes.
const MAX_EMOJI_BYTES: usize = 64;

/// Every sequence that Unicode lists as an emoji. The build script writes the file.
static EMOJI: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    HashSet::from_iter(include_str!(concat!(env!("OUT_DIR"), "/emoji.txt")).lines())
});

/// Whether `c` is invisible, controls a terminal, or changes the direction of the text around it.
/// That includes all of Unicode's `Default_Ignorable_Code_Point`.
pub fn is_invisible(c: char) -> bool {
    (c.is_control() && c != '\t' && c != '\n')
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
            | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// The smallest part of a text that is drawn on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit<'a> {
    /// A character, or a whole emoji.
    Plain(&'a str),
    /// Drawn as `<U+202E>`.
    Escaped(char),
    /// Not UTF-8. Drawn as `<E9>`.
    Byte(u8),
}

impl Unit<'_> {
    /// How many source bytes this unit covers.
    pub fn size(self) -> usize {
        match self {
            Self::Plain(text) => text.len(),
            Self::Escaped(c) => c.len_utf8(),
            Self::Byte(_) => 1,
        }
    }

    pub fn push_to(self, out: &mut String) {
        match self {
            Self::Plain(text) => out.push_str(text),
            _ => _ = write!(out, "{self}"),
        }
    }
}

impl fmt::Display for Unit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Plain(text) => f.write_str(text),
            Self::Escaped(c) => write!(f, "<U+{:04X}>", u32::from(c)),
            Self::Byte(byte) => write!(f, "<{byte:02X}>"),
        }
    }
}

/// The units of `bytes`. With `lookalikes`, the `<` of text that looks like an escape is escaped
/// too.
pub fn units(bytes: &[u8], lookalikes: bool) -> impl Iterator<Item = Unit<'_>> {
    bytes.utf8_chunks().flat_map(move |chunk| {
        let mut rest = chunk.valid();
        let in_emoji = |c| matches!(c, '\u{200d}' | '\u{fe0f}' | '\u{e007f}');
        let may_have_emoji = !rest.is_ascii() && rest.contains(in_emoji);
        let valid = std::iter::from_fn(move || {
            let c = rest.chars().next()?;
            let emoji = may_have_emoji.then(|| leading_emoji(rest)).flatten();
            let unit = match emoji {
                Some(emoji) => Unit::Plain(emoji),
                None if is_invisible(c) => Unit::Escaped(c),
                None if lookalikes && starts_like_escape(rest.as_bytes()) => Unit::Escaped(c),
                None => Unit::Plain(&rest[..c.len_utf8()]),
            };
            rest = &rest[unit.size()..];
            Some(unit)
        });
        valid.chain(chunk.invalid().iter().copied().map(Unit::Byte))
    })
}

/// The emoji that `text` starts with. Only a sequence that Unicode lists counts, so that joiners
/// and tags cannot carry hidden text.
fn leading_emoji(text: &str) -> Option<&str> {
    let start = &text[..text.floor_char_boundary(MAX_EMOJI_BYTES)];
    let cluster = start.graphemes(true).next()?;
    // A digit with only a variation selector still looks like that digit.
    let is_plain = cluster.as_bytes()[0].is_ascii() && !cluster.ends_with('\u{20e3}');
    (!is_plain && EMOJI.contains(cluster)).then_some(cluster)
}

fn starts_like_escape(text: &[u8]) -> bool {
    matches!(
        text,
        [b'<', b'U', b'+', ..] | [b'<', b'8' | b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', b'>', ..]
    )
}

/// Whether `bytes` contain text that looks like an escape, such as `<E9>`.
pub fn has_lookalike(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'<', bytes).any(|at| starts_like_escape(&bytes[at..]))
}

/// Whether any of `bytes` needs escaping, other than the CR of a CRLF.
pub fn has_escapes(bytes: &[u8]) -> bool {
    bytes.split(|&byte| byte == b'\n').any(|line| {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        units(line, false).any(|unit| !matches!(unit, Unit::Plain(_)))
    })
}

/// `text` with each [invisible](is_invisible) character outside an emoji escaped, as in `<U+001B>`.
/// The result is safe to print on a terminal.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    units(text.as_bytes(), false).for_each(|unit| unit.push_to(&mut shown));
    shown.into()
}

/// Like [`visible`], for a name that must stay on one line.
pub fn visible_line(text: &str) -> Cow<'_, str> {
    match visible(text) {
        shown if shown.contains(['\n', '\t']) => {
            shown.replace('\n', "\\n").replace('\t', "\\t").into()
        }
        shown => shown,
    }
}

/// Like [`visible`], for lines of any encoding. A CRLF is kept. If anything is escaped, so is text
/// that looks like an escape, so that different bytes never look the same.
pub fn visible_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if !has_escapes(bytes) {
        return from_bytes(bytes);
    }
    let (mut shown, mut units) = (String::new(), units(bytes, true).peekable());
    while let Some(unit) = units.next() {
        match (unit, units.peek()) {
            (Unit::Escaped('\r'), Some(Unit::Plain("\n"))) => shown.push('\r'),
            _ => unit.push_to(&mut shown),
        }
    }
    shown.into()
}

/// `bytes` as text, with each byte that is not UTF-8 escaped, as in `<E9>`.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for &byte in chunk.invalid() {
            Unit::Byte(byte).push_to(&mut text);
        }
    }
    text.into()
}

/// The same JSON, with each [invisible](is_invisible) character as a `\u` escape. A serializer
/// escapes only the ASCII controls.
pub fn visible_json(json: &str) -> Cow<'_, str> {
    if !json.contains(is_invisible) {
        return json.into();
    }
    let mut shown = String::with_capacity(json.len() + 8);
    for unit in units(json.as_bytes(), false) {
        match unit {
            Unit::Escaped(c) => {
                for half in c.encode_utf16(&mut [0; 2]) {
                    let _ = write!(shown, "\\u{half:04x}");
                }
            }
            _ => unit.push_to(&mut shown),
        }
    }
    shown.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENGLAND: &str = "🏴\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}";

    #[test]
    fn real_emoji_stay_whole() {
        for emoji in ["❤\u{fe0f}", "1\u{fe0f}\u{20e3}", "👩\u{200d}💻", ENGLAND] {
            let text = format!("a{emoji}{emoji} b");
            assert_eq!(visible(&text), text);
        }
    }

    #[test]
    fn every_skin_tone_is_listed_and_a_selector_may_be_left_out() {
        let tones = emojis::iter().flat_map(|it| it.skin_tones().into_iter().flatten());
        for emoji in emojis::iter().chain(tones).map(emojis::Emoji::as_str) {
            assert!(EMOJI.contains(emoji), "{emoji:?}");
        }
        assert!(EMOJI.contains("🏳\u{200d}🌈"));
        assert!(!EMOJI.contains("👩\u{fe0f}\u{200d}💻"));
    }

    #[test]
    fn the_parts_of_emoji_are_spelled_out_anywhere_else() {
        for (text, shown) in [
            ("a\u{fe0f}b", "a<U+FE0F>b"),
            ("1\u{fe0f}2", "1<U+FE0F>2"),
            (
                "a\u{fe0e}\u{fff0}\u{1bca0}\u{1d173}",
                "a<U+FE0E><U+FFF0><U+1BCA0><U+1D173>",
            ),
            ("❤\u{fe0f}\u{fe0f}", "❤<U+FE0F><U+FE0F>"),
            ("💻\u{200d}👩", "💻<U+200D>👩"),
            (
                "🏴\u{e0072}\u{e006d}\u{e007f}",
                "🏴<U+E0072><U+E006D><U+E007F>",
            ),
        ] {
            assert_eq!(visible(text), shown);
            assert_eq!(visible(shown), shown);
        }
    }

    #[test]
    fn bytes_differ_from_text_that_reads_like_them() {
        assert_eq!(
            visible_bytes(b"-<82>\r\n+\x82\r\n"),
            "-<U+003C>82>\r\n+<82>\r\n"
        );
        assert_eq!(visible_bytes(b"Pool<DB>\r\n"), "Pool<DB>\r\n");
    }

    #[test]
    fn json_keeps_its_value() {
        let value = serde_json::json!(["a\u{fe0f}\u{e0041}\u{9b}", ENGLAND]);
        let shown = visible_json(&value.to_string()).into_owned();
        assert!(shown.starts_with(r#"["a\ufe0f\udb40\udc41\u009b","#));
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&shown).unwrap(),
            value
        );
    }
}
