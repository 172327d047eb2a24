//! Direction overrides and invisible characters in code.

use super::Hit;
use crate::diff::{FileDiff, Side, invisible_characters};
use crate::evidence::test_code::cancel;
use crate::evidence::{DetailText, FindingKind, is_source};

/// Files that are no source code, and still tell a machine or an agent what to do.
const INSTRUCTIONS: [&str; 14] = [
    ".toml",
    ".yml",
    ".yaml",
    ".sql",
    ".gradle",
    ".tf",
    ".mdc",
    "package.json",
    "Makefile",
    "Dockerfile",
    "Gemfile",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
];

pub(super) fn find(diff: &FileDiff<'_>) -> Vec<Hit> {
    let text = diff.text(Side::New);
    let is_plain = |lines| text[diff.bytes_of(Side::New, lines)].is_ascii();
    let path = &diff.entry().path;
    let is_instructions = || {
        INSTRUCTIONS
            .iter()
            .any(|it| path.as_bytes().ends_with(it.as_bytes()))
    };
    if diff.edited(Side::New).all(is_plain) || !(is_source(path) || is_instructions()) {
        return Vec::new();
    }
    let hidden = |side| -> Vec<(u32, Vec<char>)> {
        let lines = diff.edited_lines(side).filter(|(_, line)| may_hide(line));
        let found = lines.map(|(number, line)| (number, hidden_in(line, number == 1)));
        found
            .filter(|(_, characters)| !characters.is_empty())
            .collect()
    };
    let mut added = hidden(Side::New);
    if !added.is_empty() {
        // To edit a line that had them adds none.
        cancel(&mut hidden(Side::Old), &mut added, |(_, characters)| {
            characters.clone()
        });
    }
    let hit = |(line, mut characters): (u32, Vec<char>)| {
        characters.sort_unstable();
        characters.dedup();
        Hit::new(
            FindingKind::HiddenCharacters,
            line,
            DetailText::Characters(characters),
        )
    };
    added.into_iter().map(hit).collect()
}

/// False for ASCII, and for the box drawing that fills the snapshots of some tests.
fn may_hide(line: &[u8]) -> bool {
    (line.windows(2)).any(|pair| pair[0] >= 0xc2 && !matches!(pair, [0xe2, 0x82..=0xbf]))
}

fn hidden_in(line: &[u8], is_first: bool) -> Vec<char> {
    let is_hidden = |&(at, character): &(usize, char)| {
        let before = (line[at.saturating_sub(4)..at].utf8_chunks().last())
            .and_then(|it| it.valid().chars().next_back());
        let follows_letter = before.is_some_and(|it| !it.is_ascii() && it.is_alphabetic());
        match character {
            _ if character.is_ascii() => false,
            '\u{feff}' => !(is_first && at == 0),
            // Persian, Hebrew and the scripts of India are spelt with joiners and direction marks.
            '\u{200c}'..='\u{200f}' | '\u{61c}' => {
                !follows_letter && !before.is_some_and(|it| ('\u{900}'..'\u{e00}').contains(&it))
            }
            '\u{fe0e}' | '\u{fe0f}' => {
                before.is_none_or(|it| it.is_ascii() || ('\u{fe00}'..='\u{fe0f}').contains(&it))
            }
            _ => true,
        }
    };
    (invisible_characters(line)
        .filter(is_hidden)
        .map(|(_, character)| character))
    .collect()
}
