//! Ways in which a change could be mistaken for another, or be hidden.

use super::*;

/// Functions with these names and one body, of which `edited` has a line changed.
fn twins(names: &[&str], edited: &str) -> String {
    let function = |name: &&str| {
        let changed = [(9, "changed\n")];
        let body = numbered(17, if *name == edited { &changed } else { &[] });
        format!("fn {name}() {{\n{body}}}\n")
    };
    names.iter().map(function).collect()
}

#[test]
fn a_key_names_which_of_two_equal_places_changed() {
    let keys = |names: &[&str], name| edited(twins(names, ""), twins(names, name)).keys();
    assert_ne!(keys(&["a", "b"], "a"), keys(&["a", "b"], "b"));
    // The target adds a third above them.
    assert_eq!(keys(&["a", "b"], "a"), keys(&["c", "a", "b"], "a"));
    assert_ne!(keys(&["a", "b"], "a"), keys(&["c", "a", "b"], "c"));
}

#[test]
fn no_two_places_of_a_repetitive_file_share_a_key() {
    let old = "a\nb\n".repeat(40);
    let keys = (0..=80).flat_map(|line| {
        let (before, after) = old.split_at(2 * line);
        edited(&old, format!("{before}x\n{after}")).keys()
    });
    assert_eq!(keys.collect::<std::collections::HashSet<_>>().len(), 81);
}

#[test]
fn a_key_is_the_same_among_many_hunks_as_alone() {
    let changes: Vec<_> = (1..100).map(|n| (10 * n, "x\n")).collect();
    let file = |changes| edited(numbered(1000, &[]), numbered(1000, changes));
    assert_eq!(file(&changes).keys()[..1], file(&changes[..1]).keys());
}

#[test]
fn an_edit_includes_the_lines_between_its_changes() {
    let edit = |old, new| edited(old, new).diff().summary().marks[0].edit();
    let around_save = edit("a\nsave\n", "a\nlock\nsave\nunlock\n");
    assert_eq!(
        around_save,
        edit("b\nsave\nc\n", "b\nlock\nsave\nunlock\nc\n")
    );
    assert_ne!(
        around_save,
        edit("a\ncharge\n", "a\nlock\nunlock\ncharge\n")
    );
    assert_ne!(
        around_save,
        edit("a\ncharge\n", "a\nlock\ncharge\nunlock\n")
    );
}

#[test]
fn a_nul_hides_no_code() {
    let comment = added("// a \0 in a comment\nrun()\n");
    assert_eq!(comment.rows(), ["+// a <U+0000> in a comment", "+run()"]);
    let padded = format!("/*{}*/\nrun()\n", "\0".repeat(500));
    for file in [
        added(&padded).with(|entry| entry.path = "src/auth.js".into()),
        added(format!("#!/bin/node\n{padded}")),
        edited("walk()\n", &padded),
    ] {
        assert_eq!(file.rows().last().unwrap(), "+run()");
    }
    assert_eq!(added(&padded).rows(), [""; 0]);
}

#[test]
fn the_edit_of_a_long_line_is_never_cut() {
    let long = "é".repeat(7500);
    let rows = |old: String, new: String| {
        edited(old, new)
            .diff()
            .hunk_rows(0, 0..9, &Colours::default())
    };
    let at_end = rows(format!("{long}a\n"), format!("note\n{long}evil\n"));
    assert_eq!(drawn(&at_end[2]), format!("+{}[evil]", "é".repeat(100)));
    assert_eq!((at_end[2].cut_before, at_end[2].cut), (Some(14_800), None));

    let removal = rows(format!("{long}check(){long}\n"), format!("{long}{long}\n"));
    assert!(drawn(&removal[0]).contains("[check()]"));
    assert_eq!(drawn(&removal[1]), format!("+{}", "é".repeat(200)));

    for old in [format!("a{long}a\n"), "short\n".into()] {
        assert_eq!(
            rows(old, format!("b{long}b\n"))[1].text(),
            format!("b{long}b")
        );
    }
}

#[test]
fn a_byte_never_looks_like_the_text_of_its_escape() {
    let texts = |old: &[u8], new: &[u8]| {
        let rows = edited(old, new)
            .diff()
            .hunk_rows(0, 0..2, &Colours::default());
        rows.iter().map(Row::text).collect::<Vec<_>>()
    };
    assert_eq!(texts(b"<82>\n", b"\x82\n"), ["<U+003C>82>", "<82>"]);
    assert_eq!(texts(b"Pool<DB>\r\n", b"a\r\n"), ["Pool<DB>", "a"]);
    let file = edited(b"x \x82\xa0\n", b"x \x82\xa2\n");
    let found = file.diff().search("x", 9, |found| found.text.to_owned());
    assert_eq!(found, ["x <82><A0>", "x <82><A2>"]);
}

#[test]
fn a_word_mark_never_splits_an_emoji() {
    let rows = edited("it is ❤ now\n", "it is ❤\u{fe0f} now\n").rows();
    assert_eq!(rows[1], "+it is [❤\u{fe0f}] now");
}

#[test]
fn repeated_text_gets_a_short_diff() {
    let counts = |old: String, new: String| {
        let summary = edited(old, new).diff().summary();
        (summary.removed, summary.added)
    };
    let (half, block) = (
        numbered(6000, &[]),
        numbered(2500, &[]).replace("line", "new"),
    );
    let new = format!("{block}{half}{}", numbered(5999, &[]));
    assert_eq!(counts(half.repeat(2), new), (1, 2500));
    let same = "a\nb\n".repeat(20);
    assert_eq!(counts(format!("x\n{same}"), format!("{same}x\n")), (1, 1));
}
