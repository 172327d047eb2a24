//! Changes to doctests. Each version's doctests are written out as ordinary tests, on the same
//! lines, and the rules about tests judge those.

use std::collections::HashMap;

use super::Hit;
use crate::diff::{FileDiff, Side};
use crate::evidence::FindingKind;
use crate::evidence::source::{Doctest, Language, Source, doctest_sign, doctests};
use crate::evidence::test_code::{ChangedTests, TestFile, cancel};

/// Adds the changed doctests to `tests`, and returns the hits that need no other file.
pub(super) fn find(diff: &FileDiff<'_>, language: Language, tests: &mut ChangedTests) -> Vec<Hit> {
    let sides = [Side::Old, Side::New];
    let edits_a_comment = |side| {
        let is_doc = |line: &[u8]| line.starts_with(b"///") || line.starts_with(b"//!");
        let mut lines = diff.edited_lines(side);
        lines.any(|(number, line)| number == 1 || is_doc(line.trim_ascii_start()))
    };
    if language == Language::Rust && !sides.into_iter().any(edits_a_comment) {
        return Vec::new();
    }
    if !(sides.into_iter()).any(|side| may_edit_one(diff, language, side)) {
        return Vec::new();
    }
    let found = sides.map(|side| doctests(language, diff.text(side)));
    if (found[0].iter().map(|it| &it.lines)).eq(found[1].iter().map(|it| &it.lines)) {
        return Vec::new();
    }
    let texts = found.each_ref().map(|found| written_out(language, found));
    let [old, new] = texts.each_ref().map(|text| TestFile {
        source: Source::new(language, text.as_bytes()),
        has_only_tests: true,
        is_collected: true,
    });
    let by_line = found.each_ref().map(|found| {
        let lines = found.iter().map(|it| (it.range.start as u32 + 1, it));
        lines.collect::<HashMap<_, _>>()
    });
    let changed = ChangedTests::between(Some(&old), Some(&new)).unwrap_or_default();
    for (mut old, mut new) in changed.functions {
        for (function, by_line) in [&mut old, &mut new].into_iter().zip(&by_line) {
            let Some(function) = function else { continue };
            // A finding quotes what the file says.
            let owner = function.name.split_once('_').map_or("", |(_, name)| name);
            function.name = format!("{owner} (doctest)").trim_start().into();
            for skip in &mut function.skips {
                if let Some(test) = by_line.get(&skip.line) {
                    skip.text = test.lines[0].into();
                }
            }
            for check in &mut function.checks {
                if let Some(test) = by_line.get(&check.line) {
                    let text = test.lines.join(" ");
                    check.text = text[..text.floor_char_boundary(400)].into();
                }
            }
        }
        // An example that checks nothing may go.
        if new.is_some() || old.as_ref().is_some_and(|it| it.can_fail()) {
            tests.functions.push((old, new));
        }
    }
    match language {
        Language::Python => newly_skipped(&found),
        _ => Vec::new(),
    }
}

/// Whether an edit touches the lines from the start of a doctest to the next blank one.
fn may_edit_one(diff: &FileDiff<'_>, language: Language, side: Side) -> bool {
    let Some(sign) = doctest_sign(language) else {
        return false;
    };
    let text = diff.text(side);
    let mut edits = (diff.edited(side).map(|lines| diff.bytes_of(side, lines))).peekable();
    let mut end = 0;
    memchr::memmem::find_iter(text, sign).any(|found| {
        if found < end {
            return false;
        }
        end = memchr::memrchr(b'\n', &text[..found]).map_or(0, |newline| newline + 1);
        while edits.next_if(|edit| edit.end < end).is_some() {}
        let lines = text[end..].split_inclusive(|&byte| byte == b'\n');
        let filled = lines.take_while(|line| !line.trim_ascii().is_empty());
        end += filled.map(<[u8]>::len).sum::<usize>();
        edits.peek().is_some_and(|edit| edit.start <= end)
    })
}

fn written_out(language: Language, tests: &[Doctest<'_>]) -> String {
    let mut lines = vec![String::new(); tests.last().map_or(0, |it| it.range.end)];
    // Methods of two classes may share a name. The later must not hide the earlier.
    let mut namesakes = HashMap::<&str, usize>::new();
    for test in tests {
        if language == Language::Python {
            if lines[test.owner_line].is_empty() {
                let count = namesakes.entry(test.owner).or_default();
                lines[test.owner_line] = format!("def test{count}_{}():", test.owner);
                *count += 1;
            }
            lines[test.range.start] = python_statement(test);
        } else {
            write_rust(test, &mut lines[test.range.clone()]);
        }
    }
    lines.join("\n")
}

fn write_rust(test: &Doctest<'_>, lines: &mut [String]) {
    let words = test.lines[0].trim_matches('`').split([',', ' ']);
    let attribute = |word: &str| match word {
        "" | "rust" | "test_harness" | "standalone_crate" => "",
        "should_panic" => "#[should_panic]",
        _ if word.starts_with("edition") => "",
        _ if word.starts_with("ignore-") => "#[cfg_attr(target, ignore)]",
        // `no_run`, `compile_fail` and any other language.
        _ => "#[ignore]",
    };
    let attributes: String = words.map(attribute).collect();
    // Another language may leave a quote or a bracket open.
    if !attributes.contains("#[ignore]") || test.lines.iter().any(|it| it.contains("assert")) {
        for (line, text) in lines.iter_mut().zip(&test.lines) {
            let shown = text.strip_prefix("# ").unwrap_or(text);
            *line = match shown.contains("fn main(") && shown.ends_with('{') {
                true => "{".into(),
                false if shown == "#" => String::new(),
                false => shown.into(),
            };
        }
    }
    lines[0] = format!("#[test] {attributes} fn test_{}() {{", test.owner);
    lines[lines.len() - 1] = "}".into();
}

/// The code of a Python example on one line and without comments, and the lines of its output.
fn python_parts<'a>(test: &'a Doctest<'a>) -> (String, &'a [&'a str]) {
    let more = test.lines[1..]
        .iter()
        .take_while(|it| it.starts_with("..."));
    let (code, output) = test.lines.split_at(1 + more.count());
    let code = code.iter().map(|line| {
        let line = &line[3..];
        line.split_once(" #").map_or(line, |(code, _)| code).trim()
    });
    (code.collect::<Vec<_>>().join(" "), output)
}

fn python_statement(test: &Doctest<'_>) -> String {
    let (code, output) = python_parts(test);
    let statement = match output {
        [] => format!(" {code}"),
        _ => format!(" assert {code} == {:?}", output.join(" ")),
    };
    statement.replace("\"\"\"", "").replace("'''", "")
}

/// The Python examples that ran, and now have `+SKIP`.
fn newly_skipped(found: &[Vec<Doctest<'_>>; 2]) -> Vec<Hit> {
    let is_skipped = |it: &&Doctest<'_>| it.lines.iter().any(|line| line.contains("+SKIP"));
    let [(mut was_skipped, mut ran), (mut skipped, mut runs)]: [(Vec<_>, Vec<_>); 2] =
        found.each_ref().map(|it| it.iter().partition(is_skipped));
    let code = |it: &&Doctest<'_>| python_parts(it).0;
    cancel(&mut was_skipped, &mut skipped, code);
    cancel(&mut ran, &mut runs, code);
    let hit = |it: &Doctest<'_>| {
        let line = it.range.start as u32 + 1;
        Hit::quoting(FindingKind::TestSkipped, line, it.lines[0])
    };
    (cancel(&mut ran, &mut skipped, code).into_iter().map(hit)).collect()
}
