//! New comments and attributes that turn a warning off.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Hit;
use crate::diff::{FileDiff, Side};
use crate::evidence::FindingKind;
use crate::evidence::source::{Language, Source};
use crate::evidence::test_code::cancel;

/// What a comment says to a linter, a type checker or a coverage tool.
const IN_COMMENT: &str = r"noqa|NOQA|nosec|NOSONAR|NOPMD|nolint|lint:ignore|nosemgrep|:nocov:|pragma: no cover|(?:type|pyright|ty|pyrefly): ?ignore|pyre-(?:ignore|fixme)|(?:pylint|rubocop|standard|revive): ?(?:disable|todo)|mypy: ?(?:ignore|disable)|@ts-(?:ignore|nocheck|expect-error)|(?:es|ox|ts)lint[-:]disable|(?:biome|deno-lint)-ignore|(?:istanbul|c8|v8|coverage) ignore|CHECKSTYLE[:.]OFF|noinspection";

static COMMENT: LazyLock<Regex> = LazyLock::new(|| compile(&format!(r"(?:{IN_COMMENT}).*")));
static RUST: LazyLock<Regex> =
    LazyLock::new(|| compile(r"#!?\[(?:cfg_attr\(.*)?(?:allow|expect)\(.*"));
static JAVA: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r"(?:@Suppress(?:FB)?Warnings|{IN_COMMENT}).*")));

fn compile(pattern: &str) -> Regex {
    (RegexBuilder::new(pattern).unicode(false).build()).expect("the pattern is valid")
}

pub(super) fn find<'a>(
    diff: &FileDiff<'_>,
    language: Language,
    new: impl FnOnce() -> &'a Source<'a>,
) -> Vec<Hit> {
    let (pattern, signs) = match language {
        Language::Rust => (&RUST, [b'#'; 2]),
        Language::Python | Language::Ruby => (&COMMENT, [b'#'; 2]),
        Language::Java => (&JAVA, [b'/', b'@']),
        Language::JavaScript | Language::Go => (&COMMENT, [b'/'; 2]),
    };
    let markers = |side| -> Vec<(u32, &[u8], &[u8])> {
        let lines = diff.edited_lines(side);
        let lines = lines.filter(|(_, line)| memchr::memchr2(signs[0], signs[1], line).is_some());
        let marked = lines.filter_map(|(number, line)| Some((number, line, pattern.find(line)?)));
        (marked.map(|(number, line, found)| (number, line, found.as_bytes().trim_ascii())))
            .collect()
    };
    let has_one = |lines| {
        let edit = &diff.text(Side::New)[diff.bytes_of(Side::New, lines)];
        memchr::memchr2(signs[0], signs[1], edit).is_some() && pattern.is_match(edit)
    };
    if !diff.edited(Side::New).any(has_one) {
        return Vec::new();
    }
    let mut added = markers(Side::New);
    // A marker that only moved, or whose line was edited, is not new.
    cancel(&mut markers(Side::Old), &mut added, |&(.., marker)| marker);
    if added.is_empty() {
        return Vec::new();
    }
    // The same text in a string turns nothing off.
    let source = new();
    let code = source.code();
    let attributes = (0..code.len()).filter(|&at| matches!(code.at(at), "#" | "@"));
    let comments = source
        .comments()
        .filter(|(_, text)| language != Language::Rust && pattern.is_match(text.as_bytes()));
    let mut lines: Vec<u32> = attributes.map(|at| code.from(at).line()).collect();
    lines.extend(comments.map(|(line, _)| line));
    lines.sort_unstable();
    added.retain(|(number, ..)| lines.binary_search(number).is_ok());
    let hit = |(number, line, _)| {
        Hit::quoting(
            FindingKind::WarningSuppressed,
            number,
            &String::from_utf8_lossy(line),
        )
    };
    added.into_iter().map(hit).collect()
}
