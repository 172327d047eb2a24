//! Rust's attributes, Python's decorators and Java's annotations.

use super::{Code, Kind, Language};

/// An attribute, a decorator or an annotation.
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    /// The last name of its path: `skip` in `@pytest.mark.skip`.
    pub name: &'a str,
    pub arguments: Code<'a>,
    pub whole: Code<'a>,
    /// Whether it is about the enclosing module, as `#![…]` is.
    pub is_inner: bool,
}

impl<'a> Code<'a> {
    /// The attributes that a statement starts with, and the rest of it.
    pub fn attributes(mut self) -> (Vec<Attribute<'a>>, Self) {
        let mut attributes = Vec::new();
        while self.is(0, Kind::Sign) {
            let is_inner = self.at(1) == "!";
            let bracket = 1 + usize::from(is_inner);
            let content = match self.at(0) {
                "#" if self.at(bracket) == "[" => self.inside(bracket),
                "@" if self.at(1) != "interface" => self.from(1),
                _ => break,
            };
            let (names, next) = content.path();
            let is_call = content.at(next) == "(";
            let end = match self.language() {
                Language::Rust if self.at(0) == "#" => self.after(bracket),
                _ if is_call => 1 + content.after(next),
                _ => 1 + next,
            };
            attributes.push(Attribute {
                name: match names[..] {
                    ["case", _] => "case",
                    _ => names.last().copied().unwrap_or_default(),
                },
                arguments: if is_call {
                    content.inside(next)
                } else {
                    content.to(0)
                },
                whole: self.to(end),
                is_inner,
            });
            self = self.from(end);
        }
        (attributes, self)
    }
}

impl Attribute<'_> {
    /// Whether it makes a Rust or Java function a test.
    pub fn marks_test(&self) -> bool {
        self.name.ends_with("test")
            || self.name.ends_with("Test")
            || matches!(self.name, "test_case" | "test_matrix" | "quickcheck")
            || matches!(
                self.name,
                "TestFactory" | "TestTemplate" | "Property" | "Theory"
            )
    }

    /// Whether a Rust item is compiled only for tests.
    pub fn is_only_for_tests(&self) -> bool {
        let is_test = |condition: &Code<'_>| condition.text() == "test";
        let condition = self.arguments;
        self.name == "cfg"
            && (is_test(&condition)
                || (condition.at(0) == "all"
                    && condition.inside(1).split(&[","]).iter().any(is_test)))
    }
}
