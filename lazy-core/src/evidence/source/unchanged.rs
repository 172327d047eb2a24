//! The parts of a Rust file that a change leaves alone, and that need little reading.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};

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
    // The brace may be in a string or a comment.
    let inside = &text[body.clone()];
    let is_closed = memchr_iter(b'"', inside).count().is_multiple_of(2)
        && memchr_iter(b'*', inside).all(|star| star == 0 || inside[star - 1] != b'/');
    ((is_closed && length > 0).then(|| body.clone()), body.end)
}
