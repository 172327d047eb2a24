//! The rule for format-only lines, on real syntax trees.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

use lazy_core::internal::adapter::{Blob, Content, Entry, Mode, ObjectId, Syntax};
use lazy_core::internal::frontend::{FileDiff, RowKind};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::parser::TreeSitter;

static SYNTAX: LazyLock<TreeSitter> =
    LazyLock::new(|| TreeSitter::with_patience(Duration::from_secs(600)));

/// The changed lines that are left to read, as in a patch, and how many are folded.
fn read(path: &str, old: &str, new: &str) -> (Vec<String>, usize) {
    let blob = |digit: &str| {
        let id = ObjectId::parse(&digit.repeat(40)).expect("it has forty digits");
        Some(Blob {
            mode: Mode::File,
            id,
        })
    };
    let entry = Entry {
        path: path.into(),
        old_path: None,
        old: blob("1"),
        new: blob("2"),
    };
    let diff = FileDiff::new(
        &entry,
        Content::Bytes(old.as_bytes()),
        Content::Bytes(new.as_bytes()),
    );
    let leaves = |text: &str| SYNTAX.leaves(&entry.path, text.as_bytes());
    let folds = match diff
        .may_be_reformatted()
        .then(|| leaves(old).zip(leaves(new)))
    {
        Some(Some((old, new))) => diff.format_folds(&old, &new).folds,
        _ => Vec::new(),
    };
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let (mut shown, mut folded) = (Vec::new(), 0);
    for row in (0..diff.hunk_count()).flat_map(|hunk| diff.hunk_shapes(hunk)) {
        let (lines, number, ranges) = match row.kind {
            RowKind::Context => continue,
            RowKind::Removed => (&old, row.old, folds.first().map(|fold| &fold.old)),
            RowKind::Added => (&new, row.new, folds.first().map(|fold| &fold.new)),
        };
        let index = number.expect("a changed row has its number") as usize - 1;
        match ranges
            .into_iter()
            .flatten()
            .any(|range| range.contains(&index))
        {
            true => folded += 1,
            false => shown.push(format!("{}{}", row.kind.sign(), lines[index])),
        }
    }
    (shown, folded)
}

#[test]
fn the_same_tokens_in_the_same_tree_leave_nothing_to_read() {
    let cases = [
        (
            "a.rs",
            "fn f(a:u8)->u8{a+1}\n",
            "fn f(a: u8) -> u8 {\n    a + 1\n}\n",
        ),
        (
            "a.rs",
            "/// Doc.\nfn f() {}\nfn g() {}",
            "/// Doc.\nfn f() {}\n\nfn g() {}\n",
        ),
        (
            "a.py",
            "def f(a,b):\n  if a:\n    b\n  else:\n    a\n",
            "def f(\n    a, b\n):\n    if a:\n        b\n    else:\n        a\n",
        ),
        (
            "a.js",
            "class A {\n  /**\n   * Doc.\n   */\n  f(){}\n}\n",
            "class A {\n\t/**\n\t * Doc.\n\t */\n\tf() {}\n}\n",
        ),
        (
            "a.ts",
            "let a:number[]=[1,2];\n",
            "let a: number[] = [\n  1,\n  2\n];\n",
        ),
        (
            "a.tsx",
            "<p>\n  <b/>\n  c\n</p>;\n",
            "<p>\n    <b />\n    c\n</p>;\n",
        ),
        (
            "a.go",
            "package a\nfunc f(){\nx:=1\n}\n",
            "package a\n\nfunc f() {\n\tx := 1\n}\n",
        ),
        (
            "a.ts",
            "// @ts-ignore\na(1,2);\n",
            "// @ts-ignore\n  a(1, 2);\n",
        ),
        ("A.java", "class A{int a;}\n", "class A {\n  int a;\n}\n"),
        (
            "a.rb",
            "def f(a,b)\n    a=b\nend\n",
            "def f(a, b)\n  a = b\nend\n",
        ),
        (
            "a.c",
            "int f(){return 1;}\n",
            "int f()\n{\n\treturn 1;\n}\n",
        ),
        (
            "a.cc",
            "namespace a{int b;}\n",
            "namespace a {\nint b;\n}\n",
        ),
        ("a.json", "{\"a\":[1,2]}\n", "{\n  \"a\": [1, 2]\n}\n"),
        ("a.toml", "a=[1,2]\n", "a = [\n  1,\n  2\n]\n"),
        (
            "a.css",
            "a{color:red;margin:0 1px}\n",
            "a {\n  color: red;\n  margin: 0 1px\n}\n",
        ),
        ("a.sh", "if a; then\nb  c\nfi\n", "if a; then\n  b c\nfi\n"),
    ];
    for (path, old, new) in cases {
        let saved: [fn(&str) -> String; 3] = [
            |it| it.into(),
            |it| it.replace('\n', "\r\n"),
            |it| format!("\u{feff}{it}"),
        ];
        for save in saved {
            let (shown, folded) = read(path, &save(old), &save(new));
            assert!(
                shown.is_empty() && folded > 0,
                "{path}: {:?} left {shown:?}",
                save(new)
            );
        }
    }
}

#[test]
fn whitespace_that_means_something_is_never_folded() {
    let cases = [
        ("a.py", "if a:\n    b\n    c\n", "if a:\n    b\nc\n"),
        (
            "a.py",
            "for a in b:\n    if a:\n        c\n    else:\n        d\n",
            "for a in b:\n    if a:\n        c\nelse:\n        d\n",
        ),
        // The last line leaves the middle block without changing.
        (
            "a.py",
            "if a:\n  if b:\n    if c:\n        d\n    e\n",
            "if a:\n    if b:\n      if c:\n        d\n    e\n",
        ),
        ("a.py", "a = 1\nb = 2\n", "a = 1\n  b = 2\n"),
        ("a.py", "a = 1 + 2\n", "a = 1 +\n2\n"),
        ("a.py", "a = '''\n  b\n'''\n", "a = '''\n    b\n'''\n"),
        ("a.py", "a = '''b\nc'''\n", "a = '''b\n\nc'''\n"),
        ("a.py", "a = f'{b} {c}'\n", "a = f'{b}  {c}'\n"),
        ("a.py", "#!/bin/python\na\n", "\n#!/bin/python\na\n"),
        (
            "a.ts",
            "// @ts-ignore\na(1);\nb(2);\n",
            "// @ts-ignore\na(1); b(2);\n",
        ),
        (
            "a.js",
            "// eslint-disable-next-line\na();\n",
            "// eslint-disable-next-line\n\na();\n",
        ),
        (
            "a.py",
            "a(b,\n  c)  # type: ignore\n",
            "a(b, c)  # type: ignore\n",
        ),
        (
            "a.c",
            "int a;\nint b; // NOLINT\n",
            "int a; int b; // NOLINT\n",
        ),
        ("a.py", "a  # noqa\nb\n", "a\n# noqa\nb\n"),
        (
            "a.rs",
            "const A: &str = \"a\\n b\";\n",
            "const A: &str = \"a\\n  b\";\n",
        ),
        (
            "a.rs",
            "const A: &str = r\" a\";\n",
            "const A: &str = r\"  a\";\n",
        ),
        (
            "a.rs",
            "fn f() {\n    // a\n    b();\n}\n",
            "fn f() {\n    // a b();\n}\n",
        ),
        (
            "a.js",
            "function f() {\n  return a\n}\n",
            "function f() {\n  return\n    a\n}\n",
        ),
        ("a.js", "a = `${b} ${c}`\n", "a = `${b}${c}`\n"),
        ("a.js", "a = / b/\n", "a = /  b/\n"),
        ("a.jsx", "<p><b/> <i/></p>\n", "<p><b/>\n<i/></p>\n"),
        ("a.tsx", "<p>a <i/></p>\n", "<p>a<i/></p>\n"),
        (
            "a.go",
            "package a\n// int f();\nimport \"C\"\n",
            "package a\n// int f();\n\nimport \"C\"\n",
        ),
        ("a.c", "#define A(b) b\n", "#define A (b) b\n"),
        ("a.c", "#define A \\\nint b;\n", "#define A \\\n\nint b;\n"),
        ("a.rb", "a -1\n", "a - 1\n"),
        ("a.rb", "a = <<B\n c\nB\n", "a = <<B\n  c\nB\n"),
        ("a.css", "a:hover { b: c }\n", "a :hover { b: c }\n"),
        (
            "a.css",
            "a { b: calc(1px + 2px) }\n",
            "a { b: calc(1px+ 2px) }\n",
        ),
        ("a.toml", "\"a\\t b\" = 1\n", "\"a\\t  b\" = 1\n"),
        ("a.sh", "rm -r \"$a\"/b\n", "rm -r \"$a\" /b\n"),
        ("a.sh", "a \\\n  b\n", "a \\\n\n  b\n"),
        ("a.sh", "cat <<A\n b\nA\n", "cat <<A\n  b\nA\n"),
        ("a.sh", "a\nb\n", "a\r\nb\r\n"),
        ("a.yaml", "a:\n  b: c\n", "a:\n    b: c\n"),
        ("a.rs", "fn f( {\na\n}\n", "fn f( {\n    a\n}\n"),
    ];
    for (path, old, new) in cases {
        for (old, new) in [(old, new), (new, old)] {
            assert_eq!(read(path, old, new).1, 0, "{path}: {old:?} to {new:?}");
        }
    }
}

#[test]
fn only_the_lines_with_tokens_that_differ_are_left() {
    let old = "fn f() {\n  a(1);\n  b(2);\n  c(3);\n}\n";
    let (shown, _) = read(
        "a.rs",
        old,
        "fn f() {\n    a(1);\n    b(5);\n    c(3);\n}\n",
    );
    assert_eq!(shown, ["-  b(2);", "+    b(5);"]);
    let (shown, _) = read("a.rs", old, "fn f() {\n    a(1);\n    b();\n    c(3);\n}\n");
    assert_eq!(shown, ["-  b(2);", "+    b();"]);
    let (shown, _) = read("a.py", "a = (first)\n", "a = (\n    first,\n)\n");
    assert_eq!(shown.len(), 4, "a comma makes a tuple");
    let wrapped = "a = [\n    one,\n    two,\n    six,\n    ten,\n    more\n]\n";
    let (shown, _) = read("a.py", "a = [one, two, six, ten, less]\n", wrapped);
    assert_eq!(
        shown,
        ["-a = [one, two, six, ten, less]", "+    more", "+]"]
    );
}

#[test]
fn new_code_keeps_its_blank_lines_and_a_repeated_line_is_shown() {
    let old = "fn f(){}\n\nfn g() {\n    a();\n}\n";
    let new = "fn f() {}\n\nfn g() {\n    a();\n    a();\n}\n\nfn h() {}\n";
    let (shown, folded) = read("a.rs", old, new);
    assert_eq!((shown.len(), folded), (3, 2), "{shown:?}");
    let spaced = "fn f(){}\n\n\nfn g() {\n    a();\n}\n";
    assert_eq!(read("a.rs", old, spaced).1, 1);
    assert_eq!(read("a.rs", old, &spaced.replace("a()", "b()")).1, 0);
}

const REAL: [(&str, &str); 3] = [
    ("a.rs", include_str!("search.rs")),
    ("a.rs", include_str!("child.rs")),
    (
        "a.js",
        include_str!("../../../../lazy-web/assets/drafts.js"),
    ),
];

/// `text` with tabs for indentation, and with lines joined and broken at random.
fn reformatted(text: &str, random: &mut impl FnMut(Range<usize>) -> usize) -> String {
    let mut out = String::new();
    for line in text.lines() {
        let code = line.trim_start();
        let is_plain = !code.contains(['"', '\'', '`', '/', '*']);
        out += &"\t".repeat((line.len() - code.len()) / 2);
        out += &match is_plain && random(0..2) == 0 {
            true => code.replace(", ", ",\n\t").replace(" = ", "="),
            false => code.into(),
        };
        let joins =
            is_plain && code.ends_with(['(', ',']) && !code.contains("=>") && random(0..2) == 0;
        out.push(if joins { ' ' } else { '\n' });
    }
    out
}

#[test]
fn a_token_changed_at_random_in_reformatted_real_code_is_shown() {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut random = |range: Range<usize>| range.start + rng.next_u32() as usize % range.len();
    let (mut cases, mut with_folds) = (0, 0);
    for (path, old) in REAL {
        for _ in 0..40 {
            let clean = reformatted(old, &mut random);
            let visible = Vec::from_iter(clean.match_indices(|c: char| c.is_ascii_graphic()));
            let (at, character) = visible[random(0..visible.len())];
            let is_word = character.as_bytes()[0].is_ascii_alphanumeric();
            let replacement = match random(0..3) {
                0 => "",
                1 => &character.repeat(2),
                _ if is_word && character != "7" => "7",
                _ if character == "-" => "+",
                _ => "-",
            };
            let new = format!("{}{replacement}{}", &clean[..at], &clean[at + 1..]);
            let (shown, folded) = read(path, old, &new);
            let line = new
                .split('\n')
                .nth(new[..at].matches('\n').count())
                .unwrap();
            // A line that is now blank has no token to show, and one that was there may be context.
            let is_shown = shown.contains(&format!("+{line}"))
                || line.trim().is_empty()
                || old.lines().any(|it| it == line);
            let is_removal_shown = replacement.is_empty()
                && shown
                    .iter()
                    .any(|it| it.starts_with('-') && it.contains(character));
            assert!(
                !shown.is_empty() && (is_shown || is_removal_shown),
                "{line:?} is not in {shown:?}"
            );
            cases += 1;
            with_folds += usize::from(folded > 2 * shown.len());
        }
    }
    assert!(
        2 * with_folds > cases,
        "only {with_folds} of {cases} cases folded most lines"
    );
}
