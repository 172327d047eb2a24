//! Each kind of content and of entry, as rows and as a patch.

use super::*;
use crate::base::RepoPath;

#[test]
fn a_patch_has_gits_format() {
    let file = edited(
        "fn a() {\n 1\n 2\n 3\n 4\n}",
        "fn a() {\n 1\n 2\n 3\n 4\n}\n",
    );
    assert_eq!(
        file.patch(),
        "diff --git a/f b/f\nindex OLD..NEW 100644\n--- a/f\n+++ b/f\n@@ -3,4 +3,4 @@ fn a() {\n  \
         2\n  3\n  4\n-}\n\\ No newline at end of file\n+}\n"
    );
    assert_eq!(file.rows()[3..], ["-} (NoNewline)", "+}"]);
}

#[test]
fn entries_without_hunks_have_a_header_and_a_mark() {
    let deleted = edited("", "").with(|entry| entry.new = None);
    for (file, patch) in [
        (
            edited("a", "a").renamed(),
            "a/f b/g\nsimilarity index 100%\nrename from f\nrename to g",
        ),
        (
            edited("a", "a").mode(Mode::Executable),
            "a/f b/f\nold mode 100644\nnew mode 100755",
        ),
        (added(""), "a/f b/f\nnew file mode 100644\nindex 0..OLD"),
        (deleted, "a/f b/f\ndeleted file mode 100644\nindex OLD..0"),
    ] {
        assert_eq!(file.patch(), format!("diff --git {patch}\n"));
        assert_eq!((file.keys().len(), file.rows().len()), (1, 0));
    }
}

#[test]
fn a_file_that_becomes_a_link_is_two_sections() {
    let file = edited("a\n", "a\nb").mode(Mode::Link);
    assert_eq!(
        file.patch(),
        "diff --git a/f b/f\ndeleted file mode 100644\nindex OLD..0\n--- a/f\n+++ /dev/null\n\
         @@ -1 +0,0 @@\n-a\n\
         diff --git a/f b/f\nnew file mode 120000\nindex 0..NEW\n--- /dev/null\n+++ b/f\n\
         @@ -0,0 +1,2 @@\n+a\n+b\n\\ No newline at end of file\n"
    );
    assert_eq!(file.rows(), ["-a", "+a", "+b (NoNewline)"]);
}

#[test]
fn a_submodule_is_two_ids() {
    let file = edited("a", "b").mode(Mode::Submodule);
    assert_eq!(
        file.rows()[0],
        "-a (NoNewline)",
        "the file that it replaces is shown"
    );
    let file = file.with(|entry| entry.old.as_mut().unwrap().mode = Mode::Submodule);
    let [old, new] = [&file.entry.old, &file.entry.new].map(|b| b.clone().map(|b| b.id.into()));
    assert_eq!(file.diff().summary().kind, FileKind::Submodule { old, new });
    assert_eq!(
        file.patch(),
        "diff --git a/f b/f\nindex OLD..NEW 160000\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n\
         -Subproject commit OLD\n+Subproject commit NEW\n"
    );
}

#[test]
fn crlf_is_noted_where_it_is_the_change() {
    assert_eq!(edited("a\n", "a\r\n").rows(), ["-a", "+a (Crlf)"]);
    assert_eq!(edited("a\r\n", "a\n").rows(), ["-a (Crlf)", "+a"]);
    assert_eq!(edited("a\n", "a\nb\r\n").rows(), [" a", "+b (Crlf)"]);
    assert_eq!(edited("a\r\n", "a\r\nb\r\n").rows(), [" a", "+b"]);
    assert_eq!(added("a\rb\n").rows(), ["+a<U+000D>b"]);
}

#[test]
fn utf16_is_decoded_for_rows_and_binary_in_a_patch() {
    let file = edited(
        utf16("é\na\n", u16::to_le_bytes),
        utf16("é\nb\n", u16::to_le_bytes),
    );
    let label = Some(Encoding::Utf16Le);
    assert_eq!(
        file.diff().summary().kind,
        FileKind::Text {
            old: label,
            new: label
        }
    );
    assert_eq!(file.rows(), [" é", "-a", "+b"]);
    assert!(file.patch().contains("\nGIT binary patch\nliteral 10\n"));
    let mut patch = Vec::new();
    file.diff().write_whole_patch(&mut patch, PatchFor::Reader);
    assert!(patch.ends_with(b"\n-a\n+b\n"));
    assert_eq!(count_lines(&file.new), Some(2));
    assert_eq!(quote(&file.new, 1..=1).unwrap(), "é");
}

#[test]
fn a_change_of_encoding_is_never_invisible() {
    let big = |text| utf16(text, u16::to_be_bytes);
    assert_eq!(edited("a\n", big("a\n")).keys().len(), 1);
    assert_eq!(edited("a\n", big("b\n")).keys().len(), 2);
    assert_eq!(edited("a\n", "\u{feff}a\n").rows(), ["-a", "+<U+FEFF>a"]);
    for broken in [&b"\xfe\xff\x00a\xd8\x00"[..], b"\xfe\xff\x00a\x00"] {
        assert!(edited(big("a"), broken).rows()[1].starts_with("+<FE><FF><U+0000>a"));
    }
}

#[test]
fn latin1_is_compared_as_bytes() {
    assert_eq!(
        edited(b"caf\xe9\n", b"caf\xe8\n").rows(),
        ["-caf[<E9>]", "+caf[<E8>]"]
    );
}

#[test]
fn binary_and_huge_files_are_listed_with_their_sizes() {
    let file = added("a\0b");
    assert_eq!(
        file.diff().summary().kind,
        FileKind::Binary {
            old: None,
            new: Some(3)
        }
    );
    let mut patch = Vec::new();
    file.diff().write_whole_patch(&mut patch, PatchFor::Reader);
    assert!(patch.ends_with(b"\nBinary files /dev/null and b/f differ\n"));
    assert_eq!(
        (count_lines(&file.new), quote(&file.new, 1..=1)),
        (None, None)
    );

    let file = edited("a", "b");
    let diff = FileDiff::new(
        &file.entry,
        Content::Bytes(b"a"),
        Content::TooLarge(50 << 20),
    );
    assert_eq!(
        diff.summary().kind,
        FileKind::TooLarge {
            old: Some(1),
            new: Some(50 << 20)
        }
    );
    let mut patch = Vec::new();
    diff.write_patch(&mut patch, &|_| true);
    assert!(patch.ends_with(b"\nBinary files a/f and b/f differ\n"));
}

#[test]
fn odd_names_are_quoted_as_git_does() {
    for (path, label) in [
        (&b"a b"[..], "b/a b\t"),
        (b"-a*", "b/-a*"),
        (b"a\n\"\\\xff\x1b", r#""b/a\n\"\\\377\033""#),
    ] {
        let file = added("a\n").with(|entry| entry.path = RepoPath::from_bytes(path));
        assert!(
            file.patch().contains(&format!("\n+++ {label}\n")),
            "{label}"
        );
    }
}

#[test]
fn an_unchanged_megabyte_line_is_cut_and_says_so() {
    let line = "€".repeat(350_000);
    let file = edited(format!("{line}\na\n"), format!("{line}\nb\n"));
    let row = &file.diff().hunk_rows(0, 0..1, &Colours::default())[0];
    assert_eq!(row.text(), "€".repeat(3333));
    assert_eq!(row.cut, Some(1_050_000 - 9999));
    assert!(file.patch().len() > 1_050_000);
}

#[test]
fn long_files_get_the_smallest_diff() {
    let counts = |old: String, new: String| {
        let summary = edited(old, new).diff().summary();
        (summary.removed, summary.added)
    };
    let block = numbered(3000, &[]).replace("line", "new");
    let new = numbered(9000, &[(2, ""), (4000, &block), (8999, "x\n")]);
    assert_eq!(counts(numbered(9000, &[]), new), (3, 3001));
    let repetitive = "a\nb\nc\n".repeat(3000);
    assert_eq!(
        counts(format!("{repetitive}x\n"), format!("y\n{repetitive}")),
        (1, 1)
    );
}
