//! Wording that messages share: counts, lists, slugs, suggestions and quoting.

mod escape;
mod paragraphs;

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

pub(crate) use escape::{Unit, has_escapes, has_lookalike, units};
pub use escape::{from_bytes, is_invisible, visible, visible_bytes, visible_json, visible_line};
pub use paragraphs::{Paragraph, paragraphs};

/// `1 file`, `2 files`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// `4,310`.
pub fn thousands(n: u64) -> String {
    match n {
        ..1000 => n.to_string(),
        _ => format!("{},{:03}", thousands(n / 1000), n % 1000),
    }
}

/// `a, b, c and 4 more`: the first `most` items, and how many were left out.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|i| i.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// One `  - item` line for each of the first `most` items, and how many were left out.
pub fn bullets<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(most);
    let mut lines: Vec<String> = first.map(|item| format!("  - {item}")).collect();
    match items.count() {
        0 => {}
        more => lines.push(format!("  ... and {more} more")),
    }
    lines.join("\n")
}

/// `6.2s`.
pub fn seconds(elapsed: Duration) -> String {
    format!("{:.1}s", elapsed.as_secs_f64())
}

/// `12 B`, `3.4 KiB`, `16 MiB`.
pub fn size(bytes: u64) -> String {
    let units = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
    match units.into_iter().find(|&(_, unit)| bytes >= unit) {
        Some((name, unit)) if bytes.is_multiple_of(unit) => format!("{} {name}", bytes / unit),
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} B"),
    }
}

/// The first `most` characters of `text`, with an ellipsis if there were more.
pub fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The first line that is not blank, trimmed.
pub fn first_line(text: &str) -> &str {
    text.trim().lines().next().unwrap_or_default().trim_end()
}

/// `text` on one line, with one space between its words.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The ASCII letters and digits of `text`, in lower case, with one `-` for each run of the rest.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}

/// The candidate that `given` was probably meant to be, if any is similar: one contains the other,
/// or they differ in at most a third of their characters.
pub fn nearest<T: AsRef<str>>(given: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let given = comparable(given);
    let is_part = |part: &str, whole: &str| part.len() >= 3 && whole.contains(part);
    let alike = candidates.into_iter().filter_map(|candidate| {
        let known = comparable(candidate.as_ref());
        let (edits, length) = (
            edits(&given, &known),
            given.chars().count().max(known.chars().count()),
        );
        let is_alike = 3 * edits <= length || is_part(&given, &known) || is_part(&known, &given);
        is_alike.then_some((edits, candidate))
    });
    alike
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

/// The edit distance between two names, ignoring case.
pub fn edits(one: &str, other: &str) -> usize {
    strsim::osa_distance(&comparable(one), &comparable(other))
}

/// Edit distance is quadratic in the lengths, and user input can be any length.
fn comparable(name: &str) -> String {
    shorten(name, 256).to_lowercase()
}

/// `word` as one argument of a POSIX shell, so that a suggested command can be pasted.
pub fn shell_quote(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:@%+=,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

/// The text of a file that a person saved: UTF-8, or UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (!is_damaged).then(|| text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_say_what_they_leave_out() {
        assert_eq!(list(["a", "b", "c"], 2), "a, b and 1 more");
        assert_eq!(bullets(["a", "b"], 1), "  - a\n  ... and 1 more");
    }

    #[test]
    fn only_a_name_that_is_alike_is_suggested() {
        let meant = |given| nearest(given, ["fix-parser", "title", "reason", "t"]);
        assert_eq!(meant("FIX_PARSRE"), Some("fix-parser"));
        assert_eq!(meant("parser"), Some("fix-parser"));
        assert_eq!(meant("titel"), Some("title"));
        for unrelated in ["allow_broken", "text", "u", ""] {
            assert_eq!(meant(unrelated), None, "{unrelated}");
        }
    }

    #[test]
    fn quoted_words_survive_a_shell() {
        assert_eq!(shell_quote("src/a.rs"), "src/a.rs");
        assert_eq!(shell_quote("it's $HOME"), r"'it'\''s $HOME'");
        assert_eq!(shell_quote(""), "''");
    }

    #[test]
    fn escapes_and_direction_marks_are_spelled_out() {
        assert_eq!(visible("a\x1b[2J\u{202e}\n"), "a<U+001B>[2J<U+202E>\n");
        assert_eq!(visible_line("a\nb"), r"a\nb");
    }

    #[test]
    fn sizes_use_the_largest_unit() {
        assert_eq!(
            [12, 1536, 16 << 20].map(size),
            ["12 B", "1.5 KiB", "16 MiB"]
        );
    }
}
