//! The tests inside a Rust source file.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Code, Kind, Language, MAX_DEPTH, Source};

/// The lines of the outermost `#[cfg(test)]` items and `#[test]` functions of a Rust file, with
/// their attributes. Lines count from 0, and the ranges are in order.
pub fn inline_tests(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if start_of_inline_tests(text).is_some() {
        collect(Source::new(Language::Rust, text).code(), 0, &mut found);
    }
    found
}

fn collect(block: Code<'_>, depth: usize, found: &mut Vec<Range<usize>>) {
    for statement in block.statements() {
        let (attributes, item) = statement.attributes();
        let mut outer = attributes.iter().filter(|attribute| !attribute.is_inner);
        let first = outer.clone().next();
        if let Some(first) = first
            && outer.any(|it| it.is_only_for_tests() || it.marks_test())
        {
            found.push(first.whole.line() as usize - 1..statement.last_line() as usize);
        } else if depth < MAX_DEPTH && item.find(&["mod", "impl"]).is_some() {
            for block in item.top().filter(|&at| item.is(at, Kind::Block)) {
                collect(item.inside(block), depth + 1, found);
            }
        }
    }
}

/// An offset before which a Rust file has no test code, found without reading it: the blank line
/// above the first attribute that mentions `test`. `None` if there is no such attribute.
pub fn start_of_inline_tests(text: &[u8]) -> Option<usize> {
    static BLANK_LINE: &[u8] = b"\n\n";
    let first = first_test_attribute(text)?;
    let start = memchr::memmem::rfind(&text[..first], BLANK_LINE).map_or(0, |at| at + 2);
    // An indented attribute is inside an item, which must be read from its start.
    Some(if text[start].is_ascii_whitespace() {
        0
    } else {
        start
    })
}

/// An offset in the first attribute that mentions `test`.
pub(super) fn first_test_attribute(text: &[u8]) -> Option<usize> {
    static TEST: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("test"));
    TEST.find_iter(text).find(|&at| {
        let near = &text[at.saturating_sub(80)..at];
        let line = &near[memchr::memrchr(b'\n', near).map_or(0, |end| end + 1)..];
        line.trim_ascii_start().starts_with(b"#[") && !line.contains(&b'"')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inline_tests_are_the_outermost_items_for_tests() {
        let text = r##"#![allow(unused)]
#[cfg(test)]
use std::fmt;
const A: &str = r#"#[cfg(test)] mod x { "#;
#[cfg(not(test))]
fn real<'a>(a: &'a str) -> char { '}' }
mod inner {
    #[tokio::test]
    async fn bare() {}
}
#[allow(dead_code)]
#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a() {} // }
}
fn last() {}
"##;
        assert_eq!(inline_tests(text.as_bytes()), [1..3, 7..9, 10..16]);
        assert!(inline_tests(b"fn test() {}").is_empty());
    }
}
