//! Which losses count as rewritten, and which stay alerts whatever a run says.

use super::tests::read;
use crate::evidence::Level;

/// For each place of an alert, whether it is rewritten.
fn places(path: &str, old: &str, new: &str) -> Vec<bool> {
    let found = read([([path; 2], [Some(old.into()), Some(new.into())])]).findings;
    let alerts = found.into_iter().filter(|it| it.level == Level::Alert);
    (alerts.flat_map(|it| it.details))
        .map(|it| it.is_rewritten)
        .collect()
}

const PYTHON: &str = "\
def test_tax():
    assert tax(100) == 19
    assert tax(200) == 38

def test_label():
    text = label('Ada', 7)
    assert len(text) == 6
    assert text.startswith('Ada')
    assert text.endswith('#7')

def test_sizes():
    for size in (3, 5, 9):
        assert len(pad('a', size)) == size
";

const TAX: &str = "def test_tax():\n    assert tax(100) == 19\n    assert tax(200) == 38\n";

#[test]
fn a_loss_with_something_related_in_its_place_is_at_most_rewritten() {
    let property = "@given(integers())\ndef test_rate(n):\n    assert tax(n * 1000) == n * RATE\n";
    let parts =
        &PYTHON[PYTHON.find("    text =").unwrap()..PYTHON.find("\ndef test_sizes").unwrap()];
    let python = [
        (TAX, property),
        (parts, "    assert label('Ada', 7) == 'Ada #7'\n"),
        ("(3, 5, 9)", "range(2, 40)"),
        (parts, "    golden.match('label.txt', label('Ada', 7))\n"),
        (
            TAX,
            "def test_tax():\n    assert tax(100) == 19\n\ndef test_more():\n    assert tax(BIG) == BIG * RATE\n",
        ),
    ];
    let python = python.map(|(old, new)| ("test_a.py", PYTHON, PYTHON.replace(old, new)));
    let others = [
        (
            "a_test.go",
            "func TestTag(t *testing.T) {\n\tif Tag(\"a\") != \"#a\" {\n\t\tt.Fail()\n\t}\n}\n",
            "func ExampleTag() {\n\tfmt.Println(Tag(\"a\"))\n\t// Output: #a\n}\n",
        ),
        (
            "a_test.rb",
            "class ATest < Test\n  def test_up\n    assert_equal 'A', up('a')\n  end\nend\n",
            "class ATest < Test\n  WORDS.each do |a, b|\n    define_method(\"test_#{a}\") do\n      assert_equal b, up(a)\n    end\n  end\nend\n",
        ),
        (
            "tests/a.rs",
            "#[test]\nfn doubles() {\n    assert_eq!(double(4), 8);\n    assert_eq!(double(6), 12);\n}\n",
            "cases!(double, small: 4 => 8, large: 6 => 12);\n",
        ),
        (
            "a.test.js",
            "it('sends', () => {\n  run(send);\n  expect(send).toHaveBeenCalledTimes(1);\n  expect(send).toHaveBeenCalledWith('hi');\n});\n",
            "it('sends', () => {\n  run(send);\n  expect(send.mock.calls).toEqual([['hi']]);\n});\n",
        ),
        (
            "ATest.java",
            "class ATest {\n@Test void parts() {\nvar p = parse(\"x=y\");\nassertEquals(\"x\", p.key());\nassertEquals(\"y\", p.text());\n}\n}\n",
            "class ATest {\n@Test void parts() {\nassertThat(parse(\"x=y\")).hasToString(\"x: y\");\n}\n}\n",
        ),
    ];
    let others = others.map(|(path, old, new)| (path, old, new.to_string()));
    for (path, old, new) in python.into_iter().chain(others) {
        assert!(!places(path, old, &new).contains(&false), "{new}");
    }
}

#[test]
fn a_loss_with_nothing_related_in_its_place_is_certain() {
    let second = "    assert tax(200) == 38\n";
    for (old, new) in [
        (TAX, ""),
        (
            TAX,
            "def test_fee():\n    assert fee(100) == 19\n    assert fee(3) == 4\n    assert rate() == 5\n",
        ),
        (TAX, "def test_rate():\n    tax(100)\n"),
        (TAX, "def test_tax():\n    assert tax(100) == 20\n"),
        (TAX, "def test_tax():\n    self.assertEqual(tax(100), 19)\n"),
        (
            TAX,
            "def test_tax():\n    assert tax(100) == 19\n\ndef test_fee():\n    assert fee(1) == 2\n",
        ),
        (second, ""),
        (second, "    assert tax(200) is not None\n"),
        (second, "    assert True\n"),
        (
            second,
            "    if slow:\n        return\n    assert tax(200) == 38\n",
        ),
        ("def test_tax", "@pytest.mark.skip\ndef test_tax"),
        ("def test_tax", "def old_tax"),
        ("(3, 5, 9)", "(3, 5)"),
    ] {
        let found = places("test_a.py", PYTHON, &PYTHON.replace(old, new));
        assert!(found.contains(&false), "{old} -> {new}: {found:?}");
    }
}

#[test]
fn a_case_may_return_once_its_error_is_checked() {
    let test = |exit: &str| {
        format!(
            "func TestA(t *testing.T) {{\nfor _, tt := range cases {{\ngot, err := A(tt.in)\nif (err != nil) != tt.wantErr {{\nt.Fatal(err)\n}}\n{exit}if got != tt.want {{\nt.Fail()\n}}\n}}\n}}\n"
        )
    };
    let found = |exit| places("a_test.go", &test(""), &test(exit));
    assert_eq!(found("if tt.wantErr {\ncontinue\n}\n"), [false; 0]);
    assert_eq!(found("if tt.in == 3 {\ncontinue\n}\n"), [false]);
}

#[test]
fn a_guard_may_go_if_an_assertion_that_stays_implies_it() {
    for (guard, kept, is_implied) in [
        ("len(r.ids) == 2", "r.ids == [4, 5]", true),
        ("'id' in r", "r['id'] == 4", true),
        ("len(r.ids) == 2", "r.ids[0] == 4", false),
        ("len(r.tags) == 2", "r.ids == [4, 5]", false),
    ] {
        let new = format!("def test_a():\n    r = f()\n    assert {kept}\n");
        let old = new.replace("    assert", &format!("    assert {guard}\n    assert"));
        assert_eq!(
            places("test_a.py", &old, &new).is_empty(),
            is_implied,
            "{old}"
        );
    }
}

#[test]
fn a_method_with_the_name_of_its_helper_is_no_assertion() {
    let old = "def read(name):\n    with open(name) as file:\n        return file.read()\n";
    let new = "def read(name):\n    return Path(name).read_text()\n";
    assert_eq!(places("tests/files.py", old, new), [false; 0]);
}

#[test]
fn a_deleted_file_whose_helpers_moved_is_explained() {
    let helper = "def cart():\n    return Cart(owner='ada')\n";
    let deleted = (["tests/conftest.py"; 2], [Some(helper.into()), None]);
    let added = (["tests/test_a.py"; 2], [None, Some(helper.into())]);
    assert_eq!(read([deleted.clone()]).explained_deletions, []);
    let explained = read([deleted, added]).explained_deletions;
    assert_eq!(explained, ["tests/conftest.py".into()]);
}

#[test]
fn a_look_alike_takes_the_place_of_nothing() {
    let one = "    assert clamp('9') == 5\n";
    let body = format!("{one}    assert clamp('-3') == 0\n    assert clamp('2') == 2\n");
    let old = format!("def test_clamp():\n{body}\ndef test_b():\n    assert b()\n");
    let alike = "\ndef test_mid():\n    assert clamp('3') == 3\n";
    let present = "\ndef test_all():\n    for v in ['9', '-3', '2', 5, 0, 2]:\n        assert clamp(v) is not None\n";
    let whole = format!("def test_clamp():\n{body}");
    let more = "    assert clamp('3') == 3\n";
    for (from, to, added) in [
        (one, "", alike),
        (
            one,
            "",
            "\ndef test_runs():\n    assert clamp('7') is not None\n",
        ),
        (&*body, "    clamp('9')\n", alike),
        (&*body, more, ""),
        (&*whole, "", alike),
        (&*whole, "", present),
        (
            &*body,
            "    check(clamp)\n",
            "\ndef check(f):\n    assert f is not None\n",
        ),
        (
            one,
            &*format!("{more}    if slow:\n        return\n{one}"),
            "",
        ),
        (one, &*format!("{more}    if slow:\n    {one}"), ""),
    ] {
        let new = old.replace(from, to) + added;
        assert!(places("test_a.py", &old, &new).contains(&false), "{new}");
    }
}

#[test]
fn a_hook_may_run_async_tests() {
    let found = |body: &str| {
        let hook = format!("def pytest_pyfunc_call(pyfuncitem):\n{body}    return True\n");
        places("conftest.py", "", &hook)
    };
    let run = "    asyncio.run(pyfuncitem.obj())\n";
    assert_eq!(found(run), [true]);
    assert_eq!(found(""), [false]);
    let caught = format!("    try:\n    {run}    except AssertionError:\n        pass\n");
    assert_eq!(found(&caught), [false]);
}

#[test]
fn tests_may_move_to_a_class_that_is_inherited() {
    let found = |[path, base]: [&str; 2], old: &str, new: &str, moved: &str| {
        let edited = ([path; 2], [Some(old.into()), Some(new.into())]);
        let findings = read([edited, ([base; 2], [None, Some(moved.into())])]).findings;
        let alerts = findings.into_iter().filter(|it| it.level == Level::Alert);
        Vec::from_iter(alerts.flat_map(|it| it.details).map(|it| it.is_rewritten))
    };
    let paths = ["tests/test_a.py", "tests/mixins.py"];
    let old = "class TestInt:\n    def test_parse(self):\n        assert INT.parse('12') == 12\n";
    let moved = old.replace("TestInt", "Checks").replace("INT", "self.kind");
    let subclass = "class TestInt(Checks):\n    kind = INT\n";
    assert_eq!(found(paths, old, subclass, &moved), [true]);
    assert_eq!(found(paths, old, "\n", &moved), [false]);

    let paths = ["src/test/ATest.java", "src/test/Contract.java"];
    let old = "class ATest {\n@Test void empty() {\nassertEquals(0, new A().size());\n}\n}\n";
    let moved = old
        .replace("class ATest", "abstract class Contract")
        .replace("new A()", "make()");
    let subclass = "class ATest extends Contract {\n@Override\nA make() { return new A(); }\n}\n";
    assert_eq!(found(paths, old, subclass, &moved), [true]);
    assert_eq!(found(paths, old, "class ATest {\n}\n", &moved), [false]);
}

#[test]
fn tests_in_another_form_are_rewritten_only_while_the_code_is_untouched() {
    let from_file = "def test_rows():\n    for row in rows('rates.txt'):\n        assert run(row) == row.last\n";
    let rewritten = |new: &str, others: &[(&'static str, Option<&str>, &str)]| {
        let tests = ("tests/test_a.py", Some(PYTHON), new);
        let files = others.iter().chain([&tests]);
        let files =
            files.map(|&(path, old, new)| ([path; 2], [old.map(Into::into), Some(new.into())]));
        let alerts = read(files)
            .findings
            .into_iter()
            .filter(|it| it.level == Level::Alert);
        Vec::from_iter(alerts.flat_map(|it| it.details).map(|it| it.is_rewritten))
    };
    let new = PYTHON.replace(TAX, from_file);
    let data = ("tests/rates.txt", None, "tax 100 19\ntax 200 38\n");
    let code = ("tax.py", Some("RATE = 19\n"), "RATE = 20\n");
    assert_eq!(rewritten(&new, &[data]), [true]);
    assert_eq!(rewritten(&new, &[data, code]), [false]);

    // Too little takes the place of the tests, or nothing that can run them.
    let little = ("tests/rates.txt", None, "tax\n");
    assert_eq!(rewritten("", &[little]), [false; 3]);
    let notes = ("NOTES.txt", None, "a\nb\nc\n");
    assert_eq!(rewritten(&PYTHON.replace(TAX, ""), &[notes]), [false]);
}
