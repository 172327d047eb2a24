//! Rows, word marks and excerpts.

use super::*;

#[test]
fn words_are_marked_between_like_lines_only() {
    let file = edited(
        "let a = f(1);\nreturn x;\n",
        "// a note\nlet a = g(1, 2);\nbreak\n",
    );
    assert_eq!(
        file.rows(),
        [
            "-let a = [f](1);",
            "-return x;",
            "+// a note",
            "+let a = [g](1[, 2]);",
            "+break"
        ]
    );
    assert_eq!(edited("a\n", "\ta \n").rows(), ["-a", "+[\t]a[ ]"]);
    assert_eq!(
        edited("日本語\n", "日本人\n").rows(),
        ["-日本[語]", "+日本[人]"]
    );
}

#[test]
fn colour_survives_word_marks_and_spans_lines() {
    let file = edited("\"a\nb c\" d\n", "\"a\nb \u{202e}\" d\n");
    let new = [Span {
        bytes: 0..9,
        token: Token::String,
    }];
    let row = &file.diff().hunk_rows(
        0,
        2..3,
        &Colours {
            old: &[],
            new: &new,
        },
    )[0];
    let pieces = row
        .pieces
        .iter()
        .map(|p| (&*p.text, p.token.is_some(), p.changed, p.escaped));
    assert_eq!(
        pieces.collect::<Vec<_>>(),
        [
            ("b ", true, false, false),
            ("<U+202E>", true, true, true),
            ("\"", true, false, false),
            (" d", false, false, false),
        ]
    );
}

#[test]
fn expanded_context_has_both_numbers() {
    let file = edited("a\nb\n", "x\na\nb\n");
    let rows = file.diff().lines(Side::New, 0..=9, &Colours::default());
    let numbers: Vec<_> = rows
        .iter()
        .map(|row| (row.kind.sign(), row.old, row.new))
        .collect();
    assert_eq!(
        numbers,
        [
            ('+', None, Some(1)),
            (' ', Some(1), Some(2)),
            (' ', Some(2), Some(3))
        ]
    );
}

#[test]
fn a_deletion_changes_the_lines_around_it_but_not_those_beside_it() {
    let file = edited(numbered(9, &[]), numbered(9, &[(5, "")]));
    let within = [4..=5, 1..=4, 5..=8].map(|lines| file.diff().changes_within(Side::New, &lines));
    assert_eq!(within, [true, false, false]);
}

#[test]
fn lines_are_followed_until_one_is_edited() {
    let from = b"a\nb\nc\n";
    assert_eq!(follow(from, b"x\na\nb\nc\n", 2..=3), Some(3..=4));
    assert_eq!(follow(from, b"a\nb\nx\nc\n", 2..=3), Some(2..=4));
    assert_eq!(
        follow(from, &utf16("b\nc\n", u16::to_le_bytes), 2..=2),
        Some(1..=1)
    );
    assert_eq!(follow(from, b"a\nB\nc\n", 1..=3), None);
    for missing in [0..=1, 3..=4, 1..=u32::MAX] {
        assert_eq!(follow(from, from, missing), None);
    }
}

#[test]
fn a_quote_is_safe_and_bounded() {
    assert_eq!(
        quote(b"a\x1b\r\nb\xff\n", 1..=9).unwrap(),
        "a<U+001B>\nb<FF>"
    );
    assert_eq!(quote(b"a\n", 2..=2), None);
    let long = quote(numbered(99, &[]).as_bytes(), 1..=99).unwrap();
    assert!(long.ends_with("line 40\n... and 59 more lines"));
}
