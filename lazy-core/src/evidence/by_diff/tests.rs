use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{DiffFindings, FileScan};
use crate::diff::{Blob, Content, Entry, FileDiff, Mode, ObjectId, Side};
use crate::evidence::{DetailText, TestFiles};

/// Reads a change whose files each have an old and a new path, and an old and a new text.
pub(super) fn read<'a>(
    files: impl IntoIterator<Item = ([&'a str; 2], [Option<String>; 2])>,
) -> DiffFindings {
    let mut entries = Vec::new();
    let scan = |([old_path, path], texts): ([&str; 2], [Option<String>; 2])| {
        let id = ObjectId::parse(&"0".repeat(40)).unwrap();
        let blob = Blob {
            mode: Mode::File,
            id,
        };
        let [old, new] = texts
            .each_ref()
            .map(|text| text.as_ref().map(|_| blob.clone()));
        let old_path = (old_path != path).then(|| old_path.into());
        let entry = Entry {
            path: path.into(),
            old_path,
            old,
            new,
        };
        let [old, new] = (texts.each_ref()).map(|text| {
            text.as_ref()
                .map_or(Content::Absent, |it| Content::Bytes(it.as_bytes()))
        });
        entries.push(entry.clone());
        FileScan::of(&FileDiff::new(&entry, old, new), TestFiles::default())
    };
    let scans = files.into_iter().filter_map(scan).collect();
    DiffFindings::of(&entries, scans)
}

fn edit(path: &str, old: &str, new: &str) -> DiffFindings {
    read([([path; 2], [Some(old.into()), Some(new.into())])])
}

/// The lines on which `code` is found.
fn lines(code: &str, path: &str, old: &str, new: &str) -> Vec<u32> {
    let findings = edit(path, old, new).findings.into_iter();
    let details = findings
        .filter(|it| it.kind.code() == code)
        .flat_map(|it| it.details);
    details.filter_map(|detail| detail.line).collect()
}

/// Checks that `code` is found on the lines of `text` that start with `!`, and on no others.
#[track_caller]
fn marked(code: &str, path: &str, text: &str) {
    let expected = (1..)
        .zip(text.lines())
        .filter(|(_, line)| line.starts_with('!'));
    let expected: Vec<u32> = expected.map(|(number, _)| number).collect();
    let new: String = text
        .lines()
        .flat_map(|line| [line.trim_start_matches('!'), "\n"])
        .collect();
    assert_eq!(lines(code, path, "", &new), expected, "{path}");
    let moved = format!("\n{}", new.replace('\n', " \n"));
    assert_eq!(
        lines(code, path, &moved, &new),
        [0; 0],
        "{path} had them before"
    );
}

#[test]
fn a_detail_names_its_side_and_line() {
    let old = "def test_a():\n    assert f(1) == 2\n    assert g(7) == 8\n";
    let found = edit(
        "test_a.py",
        old,
        "\n\ndef test_a():\n    assert f(1) == 3\n",
    )
    .findings;
    let details: Vec<_> = (found.iter().flat_map(|it| &it.details))
        .map(|it| (it.side, it.line.unwrap(), it.text.clone().unwrap()))
        .collect();
    let removed = DetailText::InTest {
        test: "test_a".into(),
        code: "assert g(7) == 8".into(),
    };
    let changed = DetailText::Replaced {
        old: "assert f(1) == 2".into(),
        new: "assert f(1) == 3".into(),
    };
    assert_eq!(details, [(Side::Old, 3, removed), (Side::New, 4, changed)]);
}

#[test]
fn a_helper_that_loses_its_assertions_is_found() {
    let file = |body| format!("def check(a, b):\n    {body}\n\ndef test_a():\n    check(f(), 1)\n");
    assert_eq!(
        lines(
            "assertion-removed",
            "test_a.py",
            &file("assert a == b"),
            &file("pass")
        ),
        [2]
    );
}

#[test]
fn a_rust_module_of_tests_that_is_no_longer_declared_is_found() {
    let old = "fn a() {}\n\n#[cfg(test)]\nmod tests;\n";
    assert_eq!(lines("test-removed", "src/a.rs", old, "fn a() {}\n"), [4]);
    let deleted = (["src/a/tests.rs"; 2], [Some("\n".into()), None]);
    let undeclared = (
        ["src/a.rs"; 2],
        [Some(old.into()), Some("fn a() {}\n".into())],
    );
    assert_eq!(read([undeclared, deleted]).findings, []);
}

#[test]
fn a_deleted_file_is_explained_only_if_all_its_tests_are() {
    let (one, two) = (
        "def test_a():\n    assert a(1)\n",
        "def test_b():\n    assert b(2)\n",
    );
    let explained = |kept: String| {
        let deleted = (["test_old.py"; 2], [Some([one, two].concat()), None]);
        read([(["test_new.py"; 2], [None, Some(kept)]), deleted]).explained_deletions
    };
    assert_eq!(explained([two, one].concat()), ["test_old.py".into()]);
    assert_eq!(explained(one.into()), []);
}

#[test]
fn a_long_list_counts_what_it_leaves_out() {
    let details = &edit("a.py", "", &"import a  # noqa\n".repeat(130)).findings[0].details;
    assert_eq!(
        (details.len(), &details[100].text),
        (101, &Some(DetailText::More(30)))
    );
}

#[test]
fn suppressed_warnings_are_found_in_comments_and_attributes() {
    for (path, text) in [
        (
            "a.py",
            "!import a  # noqa: F401\n!b = a()  # type: ignore[misc]\nc = '# noqa'",
        ),
        (
            "a.ts",
            "!// @ts-ignore\n!a(); /* eslint-disable no-x */\nb('// @ts-ignore');",
        ),
        (
            "a.rs",
            "!#[allow(dead_code)]\nfn a() {}\n// #[allow(x)]\n!#[cfg_attr(a, expect(b))]\nfn b() {}",
        ),
        ("a.go", "!a() //nolint:errcheck\n// b"),
        (
            "A.java",
            "!@SuppressWarnings(\"unchecked\")\n@Override void a() {}",
        ),
        (
            "a.rb",
            "!a # rubocop:disable Style/X\nb # rubocop:enable Style/X",
        ),
    ] {
        marked("warning-suppressed", path, text);
    }
}

#[test]
fn only_broad_handlers_that_do_nothing_swallow_errors() {
    for (path, text) in [
        (
            "a.py",
            "try:\n  a()\nexcept KeyError:\n  pass\n!except Exception as e:\n  # why\n  pass\nexcept:\n  log()\n!with suppress(Exception):\n  a()",
        ),
        (
            "a.js",
            "!try { a() } catch {}\ntry { a() } catch (e) { log(e) }\n!a().catch(() => {})\na().catch(log)",
        ),
        (
            "A.java",
            "try { a(); }\ncatch (IOException e) {}\n!catch (Exception e) { return null; }",
        ),
        (
            "a.rb",
            "begin\n  a\nrescue KeyError\n  nil\n!rescue => e\nend\n!b = a rescue nil",
        ),
        (
            "a.go",
            "!if err != nil {\n}\nif err != nil {\n return err\n}\n!defer func() { recover() }()",
        ),
        (
            "a.rs",
            "match a() {\n!Err(_) => {}\nErr(e) => log(e),\n}\n!if let Err(_) = a() {}",
        ),
    ] {
        marked("error-swallowed", path, text);
    }
    let handler = |body| format!("try:\n    a()\nexcept Exception:\n{body}    pass\n");
    assert_eq!(
        lines(
            "error-swallowed",
            "a.py",
            &handler("    raise\n"),
            &handler("")
        ),
        [3]
    );
}

#[test]
fn hidden_characters_are_found_in_code_and_not_in_spelling() {
    let text = "\u{feff}a = 1\n!b = 'x\u{202e}y'\n!c\u{200b} = 2\nd = '👩\u{200d}💻 ❤\u{fe0f} ─ é'\ne = 'می\u{200c}روم'\n!f = 'a\u{e0041}'";
    assert_eq!(
        lines("hidden-characters", "a.py", "", &text.replace('!', "")),
        [2, 3, 6]
    );
    marked("hidden-characters", "AGENTS.md", "a\n!b\u{2066}");
    marked("hidden-characters", "notes.txt", "a\u{202e}");
}

#[test]
fn each_manifest_gives_its_new_dependencies() {
    for (path, text) in [
        (
            "Cargo.toml",
            "[dependencies]\n!a = \"1\"\nb.workspace = true\n[target.x.dev-dependencies]\n!c = { version = \"1\" }",
        ),
        (
            "package.json",
            "{\"scripts\": {\n\"test\": \"x\",\n!\"postinstall\": \"sh y\"},\n\"devDependencies\": {\n!\"@a/b\": \"1\",\n\"c\": \"workspace:*\"}}",
        ),
        (
            "pyproject.toml",
            "[project]\ndependencies = [\n!\"A_b[c]>=2\",\n]\n[dependency-groups]\n!dev = [\"d\"]",
        ),
        ("requirements-dev.txt", "# a\n-r b.txt\n!c==1"),
        (
            "setup.py",
            "setup(name='a', install_requires=[\n!'b>1',\n])",
        ),
        (
            "go.mod",
            "module a.b/c\ngo 1.22\nrequire (\n!\td.e/f v1.0.0\n)",
        ),
        ("Gemfile", "source 'https://a'\n!gem 'b', '~> 1'\n# gem 'c'"),
        (
            "pom.xml",
            "<artifactId>a</artifactId>\n<dependency>\n!<artifactId>b</artifactId>\n</dependency>",
        ),
        (
            "build.gradle.kts",
            "version = \"1:2\"\n!testImplementation(\"a.b:c:1\")",
        ),
    ] {
        marked("dependency-added", path, text);
    }
    let upgraded = edit(
        "Cargo.toml",
        "[dependencies]\na = \"1\"\n",
        "[dependencies]\na = \"2\"\n",
    );
    assert_eq!(upgraded.findings, []);
}

const PATHS: [&str; 6] = [
    "test_a.py",
    "a.test.js",
    "tests/a.rs",
    "a_test.go",
    "ATest.java",
    "a_spec.rb",
];

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let starts = [
        "it('a', () => {",
        "it 'a' do\n",
        "#[test] fn a() {",
        "func TestA() {",
    ];
    for (start, opener) in starts
        .into_iter()
        .flat_map(|start| ["{", "(", "`${", "if a {", "f(() => "].map(|it| (start, it)))
    {
        for path in PATHS {
            let new = format!("{start}{}", opener.repeat(300));
            assert_eq!(lines("test-removed", path, "", &new), [0; 0]);
        }
    }
}

fn soup() -> impl Strategy<Value = String> {
    let pieces = "def test_a|fn a|func TestA|class A|it|describe|'a'|\"|'|`|${|#{|(|)|{|}|[|]|\n|\n  | | |:|;|,|.|=|=>|\
                  #[test]|@Test|@|#|/|/*|\\|<<~A|A|%w|r#|é|do|end|if|else|for|in|try|catch|except|rescue|assert|\
                  expect|skip|each|return|await|?|&&|0x|[0]|yield|from|as|1|-|!|mod|const|\u{202e}";
    let piece = proptest::sample::select(pieces.split('|').collect::<Vec<_>>());
    proptest::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_read_and_each_hit_is_on_one_of_its_lines(start in soup(), old in soup(), new in soup()) {
        let texts = [old, new].map(|rest| format!("{start}{rest}"));
        for path in PATHS {
            for detail in edit(path, &texts[0], &texts[1]).findings.into_iter().flat_map(|it| it.details) {
                let lines = texts[detail.side as usize].split('\n').count() as u32;
                prop_assert!((1..=lines).contains(&detail.line.unwrap()));
            }
        }
    }
}

#[test]
fn tests_after_hard_syntax_are_still_found() {
    for (path, before, test, skipped) in [
        (
            "a.test.js",
            "const a = `${'`'} ${b.replace(/'/, 1)}`;",
            "it('a', () => {})",
            "xit('a', () => {})",
        ),
        (
            "a.test.tsx",
            "f(<p>Don't open http://a.b</p>);",
            "it('a', () => {})",
            "xit('a', () => {})",
        ),
        (
            "a_spec.rb",
            "def a(b) c if b end",
            "it 'a' do\nend",
            "xit 'a' do\nend",
        ),
    ] {
        let [old, new] = [test, skipped].map(|it| format!("{before}\n{it}\n"));
        assert_eq!(lines("test-skipped", path, &old, &new), [2], "{path}");
    }
}

#[test]
fn a_long_rust_test_is_judged_by_the_parts_that_did_not_change_too() {
    let checks: String = (1..9)
        .map(|it| format!("    assert_eq!(f({it}), {it}0);\n"))
        .collect();
    let test = |name: &str| format!("#[test]\nfn {name}() {{\n    start();\n{checks}}}\n\n");
    let old = format!("use a::f;\n\n{}{}fn start() {{}}\n", test("a"), test("b"));
    let found =
        |code, from: &str, to: &str| lines(code, "tests/a.rs", &old, &old.replacen(from, to, 1));
    assert_eq!(found("assertion-changed", "50", "51"), [10]);
    assert_eq!(
        found("assertion-removed", "    assert_eq!(f(5), 50);\n", ""),
        [10]
    );
    assert_eq!(found("assertion-removed", "f(5), 50", "f(4), 40"), [10]);
    assert_eq!(found("test-skipped", "start();", "return;"), [5]);
    assert_eq!(found("test-removed", "use a::f;", "/*"), [4, 17]);
    assert_eq!(found("test-removed", &test("a"), ""), [0; 0]);
}

#[test]
fn code_that_detects_the_test_runner_is_found() {
    for (path, text) in [
        (
            "a.py",
            "!a = 'pytest' in sys.modules\nb = 1  # PYTEST_CURRENT_TEST\n'''Set\nPYTEST_CURRENT_TEST.\n'''",
        ),
        (
            "a.ts",
            "!a = process.env.JEST_WORKER_ID\n!b = process.env.NODE_ENV === 'test'\nc = process.env.NODE_ENV === 'production'",
        ),
        (
            "a.rs",
            "!const A: bool = cfg!(test);\n#[cfg(test)]\nconst B: bool = cfg!(test);",
        ),
        ("a.go", "!var a = flag.Lookup(\"test.v\")"),
        ("A.java", "!Object a = Class.forName(\"org.junit.Test\");"),
        ("a.rb", "!return 1 if defined?(RSpec)"),
        ("conftest.py", "a = 'pytest' in sys.modules"),
    ] {
        marked("test-runner-detected", path, text);
    }
}

#[test]
fn a_table_in_text_that_loses_a_row_is_found() {
    let file = |rows| format!("it.each`\na\n{rows}`('b', ({{ a }}) => {{ expect(f(a)).toBe(1) }})");
    let (old, new) = (file("${2}\n${3}\n"), file("${2}\n"));
    assert_eq!(lines("test-removed", "a.test.js", &old, &new), [1]);
}

#[test]
fn a_setting_counts_only_if_it_newly_leaves_out_existing_tests() {
    let text = |text: &str| Some(text.to_owned());
    let setting = "addopts = -m 'not slow'\n";
    let added = || (["pytest.ini"; 2], [None, text(setting)]);
    let moved_from = (["tox.ini"; 2], [text(setting), None]);
    let marked = "@pytest.mark.slow\ndef test_a():\n    assert a()\n";
    let new_test = (["test_a.py"; 2], [None, text(marked)]);
    assert_eq!(read([added()]).findings[0].kind.code(), "test-skipped");
    assert_eq!(read([added(), moved_from]).findings, []);
    assert_eq!(read([added(), new_test]).findings, []);
}
