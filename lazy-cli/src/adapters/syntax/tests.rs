use std::sync::LazyLock;
use std::time::Duration;

use lazy_core::internal::adapter::Syntax;

use super::parser::TreeSitter;

static SYNTAX: LazyLock<TreeSitter> =
    LazyLock::new(|| TreeSitter::with_patience(Duration::from_secs(600)));

/// Checks each definition, as `Owner::name first-last`.
#[track_caller]
fn outlines(path: &str, lines: &[&str], expected: &str) {
    let definitions = SYNTAX.definitions(&path.into(), lines.join("\n").as_bytes());
    let shown = definitions.iter().map(|found| {
        assert!(lines[found.name_line as usize - 1].contains(&found.name));
        let owner = found
            .owner
            .as_ref()
            .map_or(String::new(), |owner| format!("{owner}::"));
        format!(
            "{owner}{} {}-{}",
            found.name,
            found.lines.start(),
            found.lines.end()
        )
    });
    assert_eq!(shown.collect::<Vec<_>>().join(", "), expected);
    assert!(SYNTAX.defines(&path.into()));
}

#[test]
fn rust_definitions() {
    let source = [
        "#[derive(Clone)]",
        "struct Stack<T>(Vec<T>);",
        "impl<T> fmt::Debug for a::Stack<T> {",
        "    fn fmt(&self) { fn inner() {} }",
        "}",
        "trait Push { fn push(&mut self); }",
        "enum Side { Old } type Id = u8;",
        "mod tests { fn free() {} }",
    ];
    let expected = "Stack 1-2, Stack::fmt 4-4, inner 4-4, Push 6-6, Push::push 6-6, Side 7-7, Id 7-7, free 8-8";
    outlines("src/a.rs", &source, expected);
}

#[test]
fn typescript_definitions() {
    let source = [
        "export type Id = string; enum Side { Old }",
        "interface Store { get(id: Id): void }",
        "export abstract class Cart<T> {",
        "  add(item: T) {}",
        "  clear = () => {};",
        "}",
        "export const total = async (n: number) =>",
        "  n + 1;",
        "const limit = 3; function main() {}",
    ];
    let expected = "Id 1-1, Side 1-1, Store 2-2, Store::get 2-2, Cart 3-6, Cart::add 4-4, Cart::clear 5-5, total 7-8, main 9-9";
    outlines("a.ts", &source, expected);
    outlines("a.tsx", &source, expected);
    outlines("a.tsx", &["const Row = () => <tr id='a' />;"], "Row 1-1");
}

#[test]
fn javascript_definitions() {
    let source = [
        "class Cart { add() {} clear = () => <p /> }",
        "const api = { get() {}, put: () => {} };",
        "exports.run = function () {};",
        "function* ids() {}",
    ];
    let expected =
        "Cart 1-1, Cart::add 1-1, Cart::clear 1-1, api::get 2-2, api::put 2-2, run 3-3, ids 4-4";
    outlines("a.jsx", &source, expected);
}

#[test]
fn python_definitions() {
    let source = [
        "class Cart:",
        "    @property",
        "    def total(self):",
        "        return 1",
        "",
        "async def main(): pass",
        "type Pair[T] = tuple[T, T]",
    ];
    outlines(
        "a.py",
        &source,
        "Cart 1-4, Cart::total 2-4, main 6-6, Pair 7-7",
    );
}

#[test]
fn go_definitions() {
    let source = [
        "package a",
        "type Stack[T any] struct{}",
        "func (s *Stack[T]) Push(v T) {}",
        "func (Id) String() string {}",
        "type Reader interface { Read() }",
        "func main() {}",
    ];
    let expected =
        "Stack 2-2, Stack::Push 3-3, Id::String 4-4, Reader 5-5, Reader::Read 5-5, main 6-6";
    outlines("a.go", &source, expected);
}

#[test]
fn java_definitions() {
    let source = [
        "class Cart {",
        "  Cart() {}",
        "  @Override",
        "  public String toString() {}",
        "  record Item(int id) {}",
        "}",
        "enum Side { OLD }",
    ];
    let expected = "Cart 1-6, Cart::Cart 2-2, Cart::toString 3-4, Cart::Item 5-5, Side 7-7";
    outlines("A.java", &source, expected);
}

#[test]
fn ruby_definitions() {
    let source = [
        "class Shop::Cart",
        "  def empty?; end",
        "  def self.load; end",
        "end",
        "module Tax; end",
    ];
    outlines(
        "a.rb",
        &source,
        "Shop::Cart 1-4, Cart::empty? 2-2, Cart::load 3-3, Tax 5-5",
    );
}

#[test]
fn c_definitions() {
    let source = [
        "#define MAX(a, b) a",
        "struct node { int id; };",
        "typedef void (*visit)(struct node *);",
        "static char **",
        "names(void) {}",
    ];
    for path in ["a.c", "a.h"] {
        outlines(path, &source, "MAX 1-1, node 2-2, visit 3-3, names 4-5");
    }
}

#[test]
fn cpp_definitions() {
    let source = [
        "class Cart { void add(); int size() { return 0; } };",
        "template <class T>",
        "const T &shop::Stack<T>::top() const {}",
        "Cart::~Cart() {}",
        "using Id = int;",
    ];
    let expected =
        "Cart 1-1, Cart::add 1-1, Cart::size 1-1, Stack::top 2-3, Cart::~Cart 4-4, Id 5-5";
    outlines("a.cpp", &source, expected);
}

#[test]
fn every_language_is_coloured() {
    for (path, source, expected) in [
        (
            "a.rs",
            "fn f(a: u8) { g(MAX, 1) } // c",
            "Keyword fn, Function f, Type u8, Function g, Constant MAX, Number 1, Comment // c",
        ),
        (
            "a.ts",
            "type A = 1; f(`a${b}`)",
            "Keyword type, Type A, Number 1, Function f, String `a, String `",
        ),
        (
            "a.tsx",
            "let a = <p id='b' />",
            "Keyword let, Type p, Property id, String 'b'",
        ),
        (
            "a.js",
            "return a.b(null)",
            "Keyword return, Function b, Constant null",
        ),
        (
            "a.py",
            "def f(): 'é'",
            "Keyword def, Function f, String 'é'",
        ),
        (
            "a.go",
            "func f() int { a.g() }",
            "Keyword func, Function f, Type int, Function g",
        ),
        (
            "A.java",
            "class A { int f() {} }",
            "Keyword class, Type A, Type int, Function f",
        ),
        (
            "Gemfile",
            "gem 'a', b # c",
            "Function gem, String 'a', Comment # c",
        ),
        (
            "a.c",
            "int f() { return 1; }",
            "Type int, Function f, Keyword return, Number 1",
        ),
        ("a.cc", "class A {};", "Keyword class, Type A"),
        (
            "a.json",
            r#"{"a": ["b", 1]}"#,
            r#"Property "a", String "b", Number 1"#,
        ),
        ("a.toml", "[a]\nb=true", "Type a, Property b, Constant true"),
        ("a.css", "p { top: 0 }", "Type p, Property top, Number 0"),
        (
            "a.sh",
            "if ls 'a'; then :; fi",
            "Keyword if, Function ls, String 'a', Keyword then, Function :, Keyword fi",
        ),
    ] {
        let spans = SYNTAX.spans(&path.into(), source.as_bytes());
        let shown = spans
            .into_iter()
            .map(|span| format!("{:?} {}", span.token, &source[span.range()]));
        assert_eq!(shown.collect::<Vec<_>>().join(", "), expected, "{path}");
    }
}

#[test]
fn broken_source_keeps_what_can_be_read() {
    let (path, source) = (
        "a.rs".into(),
        b"// caf\xe9\nfn whole() {}\nfn broken( {{ \"",
    );
    assert_eq!(SYNTAX.definitions(&path, source)[0].name, "whole");
    assert_eq!(SYNTAX.spans(&path, source)[0].bytes.start, 0);
}

#[test]
fn unknown_huge_and_minified_files_are_left_plain() {
    let function = "function f() {}";
    for (path, source) in [
        ("a.txt", function.into()),
        ("js", function.into()),
        ("a.js", function.repeat(1000)),
        ("a.js", format!("{function}\n").repeat(200_000)),
    ] {
        assert_eq!(SYNTAX.spans(&path.into(), source.as_bytes()), []);
        assert_eq!(SYNTAX.definitions(&path.into(), source.as_bytes()), []);
    }
    assert!(!SYNTAX.defines(&"a.json".into()));
}

#[test]
fn a_parse_that_exceeds_the_timeout_is_abandoned() {
    let source = "fn f() {}\n".repeat(10_000);
    let hasty = TreeSitter::with_patience(Duration::ZERO);
    assert_eq!(hasty.definitions(&"a.rs".into(), source.as_bytes()), []);
    assert_eq!(hasty.spans(&"a.rs".into(), source.as_bytes()), []);
}

#[test]
fn what_is_nested_very_deep_is_left_plain() {
    let source = format!(
        "// top\nfn f() {}1{}",
        "{\n".repeat(5000),
        "}\n".repeat(5000)
    );
    let spans = SYNTAX.spans(&"a.rs".into(), source.as_bytes());
    let coloured: Vec<_> = spans
        .into_iter()
        .map(|span| &source[span.range()])
        .collect();
    assert_eq!(coloured, ["// top", "fn", "f"]);
}

#[test]
fn windows_give_what_one_tree_gives() {
    let mut windowed = TreeSitter::with_patience(Duration::from_secs(600));
    windowed.window_bytes = 2048;
    let rust = "/// One.\n#[test]\nfn fN() {\n    g(r\"\n\nfn text() {}\n\n\", N);\n}\n\n";
    let python = "class CN:\n    def f(self):\n        '''\n\ndef text(): pass\n'''\n\n";
    for (path, start, item, end) in [
        ("a.rs", "", rust, "fn last() {}"),
        ("a.py", "", python, ""),
        (
            "a.c",
            "#ifdef A\r\n",
            "/*\r\n\r\nint a;\r\n*/\r\nint fN(void)\r\n{\r\n    return N;\r\n}\r\n\r\n",
            "",
        ),
    ] {
        let items = (0..200).map(|n| item.replace('N', &n.to_string()));
        let source = format!("{start}{}{end}", String::from_iter(items));
        let (path, source) = (path.into(), source.as_bytes());
        assert_eq!(
            windowed.spans(&path, source),
            SYNTAX.spans(&path, source),
            "{path}"
        );
        assert_eq!(
            windowed.definitions(&path, source),
            SYNTAX.definitions(&path, source),
            "{path}"
        );
    }

    // One item that is larger than a window.
    let table = format!(
        "int table[] = {{\n{}}};\n",
        "    0x01, 0x02,\n".repeat(1000)
    );
    let spans = windowed.spans(&"a.c".into(), table.as_bytes());
    let numbers = spans
        .iter()
        .filter(|span| table[span.range()].starts_with("0x0"));
    assert_eq!(numbers.count(), 2000);
}
