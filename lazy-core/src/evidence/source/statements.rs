//! Splitting a block into statements, and a statement into its clauses.

use super::Language::{Go, Java, JavaScript, Python, Ruby, Rust};
use super::{Code, Kind};

/// One part of a statement such as `if … else …` or `try … catch …`.
#[derive(Clone, Copy)]
pub struct Clause<'a> {
    /// From its keyword up to its block.
    pub head: Code<'a>,
    /// What its last block holds. Empty if it ends in none.
    pub body: Code<'a>,
}

impl Clause<'_> {
    /// Whether it handles an error of the first clause.
    pub fn is_handler(self) -> bool {
        matches!(self.head.at(0), "catch" | "except" | "rescue")
    }
}

fn starts_clause(word: &str) -> bool {
    matches!(word, "else" | "elif" | "elsif" | "when")
        || matches!(word, "catch" | "except" | "rescue" | "finally" | "ensure")
}

impl<'a> Code<'a> {
    /// The statements of a block. Attributes and decorators are part of the statement below them.
    pub fn statements(self) -> Vec<Self> {
        let (mut statements, mut start) = (Vec::new(), 0);
        let (mut in_decorator, mut has_block, mut has_arrow) = (false, false, false);
        for index in self.top() {
            let text = match self.is(index, Kind::Sign) {
                true => self.at(index),
                false => "",
            };
            let is_separator = match (text, self.language()) {
                (";", Go) => has_block || !matches!(self.at(start), "if" | "for" | "switch"),
                (";", _) => true,
                (",", Rust) => has_arrow,
                _ => false,
            };
            if is_separator || (index > start && !in_decorator && self.breaks_before(index)) {
                statements.push(self.to(index).from(start));
                start = index + usize::from(is_separator);
                (has_block, has_arrow) = (false, false);
            }
            if index == start || self.starts_line(index) {
                in_decorator = text == "@" && self.language() == Python;
            }
            has_block |= self.is(index, Kind::Block);
            has_arrow |= text == "=>";
        }
        statements.push(self.from(start));
        statements.retain(|statement| !statement.is_empty());
        statements
    }

    fn breaks_before(self, index: usize) -> bool {
        let ends_at_block = matches!(self.language(), Rust | Java);
        if ends_at_block && !self.closes_block(index - 1) {
            return false;
        }
        let (previous, text) = (self.before(index), self.at(index));
        if ends_at_block {
            return matches!(text, "#" | "@")
                || (self.is(index, Kind::Word)
                    && !matches!(text, "else" | "catch" | "finally" | "in" | "as"));
        }
        if !self.starts_line(index) || self.continues_with_clause(index) {
            return false;
        }
        let ends_in_operator = self.is(index - 1, Kind::Sign)
            && !matches!(previous, "++" | "--" | "!" | ">" | "|" | ":" | "...");
        let starts_with_operator = matches!(text, "." | "&&" | "||" | "?" | ":" | "&" | "+")
            || (text == "{" && previous == ")" && self.language() == JavaScript);
        self.language() == Python || !(ends_in_operator || starts_with_operator)
    }

    fn continues_with_clause(self, index: usize) -> bool {
        self.closes_block(index.wrapping_sub(1))
            && starts_clause(self.at(index))
            && (self.language() == Ruby || !matches!(self.at(index), "when" | "ensure"))
    }

    /// The clauses of a statement: at least one.
    pub fn clauses(self) -> Vec<Clause<'a>> {
        let cuts = self.top().filter(|&at| self.continues_with_clause(at));
        let mut start = 0;
        let part = |cut| self.to(cut).from(std::mem::replace(&mut start, cut));
        (cuts.chain([self.len()]).map(part).map(Self::clause)).collect()
    }

    fn clause(self) -> Clause<'a> {
        let (head, body) = match self.top().last() {
            Some(last) if self.is(last, Kind::Block) => (self.to(last), self.inside(last)),
            _ => (self, self.to(0)),
        };
        // `if (a) return;` has no block, and Ruby's `return if a` has its condition last.
        let is_control = matches!(self.at(0), "if" | "for" | "while") && self.at(1) == "(";
        let modifier = || head.find(&["if", "unless"]).filter(|&at| at > 0);
        match self.language() {
            JavaScript | Java if is_control && head.len() > self.after(1) => Clause {
                head: self.to(self.after(1)),
                body: self.from(self.after(1)),
            },
            Ruby if head.len() == self.len() => match modifier() {
                Some(at) => Clause {
                    head: self.from(at),
                    body: self.to(at),
                },
                None => Clause { head, body },
            },
            _ => Clause { head, body },
        }
    }

    /// The name and the value, if this statement gives a value to a single name.
    pub fn assignment(self) -> Option<(&'a str, Self)> {
        let equals = self.find(&["=", ":="])?;
        let is_keyword = |word: &str| {
            matches!(
                word,
                "let" | "const" | "var" | "static" | "mut" | "export" | "pub"
            )
        };
        let name = match self.language() {
            Java => equals.checked_sub(1)?,
            _ => (0..equals).find(|&at| !is_keyword(self.at(at)))?,
        };
        (self.is(name, Kind::Word) && (name + 1 == equals || self.at(name + 1) == ":"))
            .then(|| (self.at(name), self.from(equals + 1)))
    }
}
