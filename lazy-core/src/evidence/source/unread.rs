//! The parts of a Rust file that the rules about tests need not read.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};

use super::inline_tests::first_test_attribute;

/// The bodies, without their braces, of the outermost `impl` blocks that have no test code. They
/// are known by rustfmt's layout.
pub(super) fn plain_impls(text: &[u8]) -> Vec<Range<usize>> {
    static CLOSER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\n}\n"));
    static HEADER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\nimpl"));
    static OPENER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("{\n"));
    let mut start = 0;
    let body = |end: usize| {
        let item = &text[std::mem::replace(&mut start, end)..end];
        let header = HEADER.find_iter(item).last()?;
        let opener = header + OPENER.find(&item[header..])?;
        let inside = &item[opener + 1..];
        let is_plain = memchr(b'}', &item[header..opener]).is_none()
            && is_closed(inside)
            && first_test_attribute(item).is_none();
        is_plain.then_some(end - inside.len()..end)
    };
    CLOSER.find_iter(text).filter_map(body).collect()
}

/// Whether the brace after `body` is outside any string or comment.
fn is_closed(body: &[u8]) -> bool {
    memchr_iter(b'"', body).count().is_multiple_of(2)
        && memchr_iter(b'*', body).all(|star| star == 0 || body[star - 1] != b'/')
}

/// The bodies, without their braces, of the test functions that lie wholly in one of `stretches`.
/// They are known by rustfmt's layout. Any other is left out, and so is read in full.
pub(super) fn test_bodies(text: &[u8], stretches: &[Range<usize>]) -> Vec<Range<usize>> {
    static ATTRIBUTE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("#[test"));
    let mut bodies = Vec::new();
    for stretch in stretches {
        let (text, mut at) = (&text[..stretch.end], stretch.start);
        while let Some(found) = ATTRIBUTE.find(&text[at..]) {
            let before = &text[at..at + found];
            let indent = &before[memrchr(b'\n', before).map_or(0, |end| end + 1)..];
            let (body, end) = body_after(text, at + found, indent);
            bodies.extend(body);
            at = end;
        }
    }
    bodies
}

/// The body of the function whose attribute is at `at`, and where to search on.
fn body_after(text: &[u8], mut at: usize, indent: &[u8]) -> (Option<Range<usize>>, usize) {
    loop {
        let Some(length) = memchr(b'\n', &text[at..]) else {
            return (None, text.len());
        };
        let line = text[at..at + length].trim_ascii_start();
        at += length + 1;
        if line.starts_with(b"fn ") && line.ends_with(b" {") {
            break;
        } else if !line.starts_with(b"#[") {
            return (None, at);
        }
    }
    let closer = [b"\n", indent, b"}\n"].concat();
    let Some(length) = memchr::memmem::find(&text[at - 1..], &closer) else {
        return (None, text.len());
    };
    let body = at - 1..at - 1 + length;
    let is_whole = length > 0 && is_closed(&text[body.clone()]);
    (is_whole.then(|| body.clone()), body.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_impl_without_test_code_is_left_unread() {
        let text = "use a;\nimpl A {\n    fn latest() {}\n}\n\
                    \n#[cfg(test)]\nimpl B {\n    fn b() {}\n}\n\
                    \nimpl C {\n    #[cfg(test)]\n    fn c() {}\n}\n\
                    \nimpl D {}\nmod e {\n    fn e() {}\n}\n\
                    \nimpl F {\n    const F: &str = \"\n}\n\";\n}\n";
        let bodies = plain_impls(text.as_bytes()).into_iter().map(|it| &text[it]);
        assert_eq!(Vec::from_iter(bodies), ["\n    fn latest() {}"]);
    }
}
