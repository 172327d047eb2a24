//! What decides whether a line runs and who may call it, apart from its function or type.
//!
//! A guard is a line such as an `if` or a call around it, an `#if`, or an earlier `return` or
//! `private`. Nesting is read from indentation and brackets, so it needs no grammar.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::diff::Token;
use crate::diff::version::Version;

/// Of the guards that move with a line, this many are passed over.
const MAX_OWN_GUARDS: usize = 64;

/// A longer head of a block is known by its last lines.
const MAX_HEAD_LINES: usize = 32;

static SCOPE: LazyLock<Regex> = LazyLock::new(|| {
    starting(
        r"(?:(?:pub(?:\(.*\))?|export|public|final|abstract|unsafe|declare|inline) )*(?:impl|mod|namespace|module|class|extern)[ <]",
    )
});
static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| {
    starting(r"[)\]{}>]|(?:else|elif|elsif|except|catch|finally|rescue|ensure|where)\b")
});
static EXIT: LazyLock<Regex> = LazyLock::new(|| {
    starting(
        r"(?:return|raise|throw|break|continue|goto|next|(?:\w+(?:\.|::))*(?:_?[eE]xit|abort|panic|unreachable|unimplemented|todo|bail))(?:$|[;(!]| [^=:])",
    )
});
static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    starting(r"(?:private|protected|public|module_function)(?: slots)?\s*(?::|$|#)")
});
static CONDITIONAL: LazyLock<Regex> =
    LazyLock::new(|| starting(r"#\s*(if|ifn?def|else|elif\w*|endif)\b"));

pub(super) fn starting(pattern: &str) -> Regex {
    let mut builder = RegexBuilder::new(&format!("^(?:{pattern})"));
    builder.unicode(false).build().expect("it is valid")
}

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The innermost of some guards, by its index.
type Chain = Option<usize>;

struct Guard {
    line: usize,
    /// Of its text, and that of the guards around it.
    hash: u64,
    outer: Chain,
}

/// A line of code that later lines may be nested in.
#[derive(Clone, Copy)]
struct Open {
    line: usize,
    indent: usize,
    brackets: usize,
    /// A hash of its text, unless it only starts a definition or a module.
    head: Option<u64>,
    /// A hash of the `#[cfg]` attributes that the next line gets.
    cfg: Option<u64>,
    /// The guards of the lines inside it, and of those that follow it.
    inside: Chain,
    after: Chain,
}

/// The guards of each line of a file.
#[derive(Default)]
pub(super) struct Guards {
    all: Vec<Guard>,
    /// Those of the language, and those of the preprocessor.
    by_line: Vec<[Chain; 2]>,
}

impl Guards {
    /// `token_at` is for a byte, and `names` are the lines, from 0, that name a definition.
    pub fn new(
        version: &Version<'_>,
        token_at: impl Fn(usize) -> Option<Token>,
        names: &HashSet<usize>,
    ) -> Self {
        let mut guards = Self::default();
        let (mut open, mut conditions): (Vec<Open>, Vec<Chain>) = (Vec::new(), Vec::new());
        let (mut brackets, mut chain, mut comments) = (0_usize, None, 0);
        let is_text = |byte| matches!(token_at(byte), Some(Token::String | Token::Comment));
        for line in 0..version.line_count() {
            let (start, whole) = (version.offset(line), version.line(line));
            let whole = whole.strip_prefix(b"\xef\xbb\xbf").unwrap_or(whole);
            let start = start + version.line(line).len() - whole.len();
            let (text, indent) = (
                whole.trim_ascii(),
                whole.len() - whole.trim_ascii_start().len(),
            );
            let is_comment = text.is_empty()
                || [indent, indent + text.len() - 1]
                    .iter()
                    .all(|at| token_at(start + at) == Some(Token::Comment));
            let is_continued = line > 0
                && (token_at(start - 1) == Some(Token::String)
                    || version.line(line - 1).trim_ascii_end().ends_with(b"\\"));
            let is_directive = text.starts_with(b"#") && !text.starts_with(b"#[");
            guards
                .by_line
                .push([chain, conditions.last().copied().flatten()]);
            if is_continued {
                comments = 0;
            } else if is_comment || is_directive {
                comments += 1;
                // Without a grammar, this is how a comment starts.
                if !is_comment && (!text.starts_with(b"# ") || token_at(start + indent).is_some()) {
                    guards.read_directive(version, line, text, &mut conditions);
                }
            } else {
                let closed = text.iter().take_while(|byte| b")]}".contains(byte)).count();
                let place = (line, indent, brackets.saturating_sub(closed));
                chain = guards.read_code(version, place, text, names.contains(&line), &mut open);
                // A comment belongs to the code below it.
                for guards in &mut guards.by_line[line - comments..] {
                    guards[0] = chain;
                }
                comments = 0;
            }
            for (at, byte) in whole.iter().enumerate() {
                let is_quoted =
                    || at > 0 && whole[at - 1] == b'\'' && whole.get(at + 1) == Some(&b'\'');
                if b"()[]{}".contains(byte) && !is_text(start + at) && !is_quoted() {
                    brackets = match b"([{".contains(byte) {
                        true => brackets + 1,
                        false => brackets.saturating_sub(1),
                    };
                }
            }
        }
        guards
    }

    /// A hash of the guards of `line`, without the innermost ones whose lines are `left_out`.
    pub fn of(&self, line: usize, left_out: impl Fn(usize) -> bool) -> u64 {
        hash(self.by_line[line].map(|chain| {
            let outwards = std::iter::successors(chain, |&at| self.all[at].outer);
            let mut guards = outwards.map(|at| &self.all[at]).enumerate();
            let first = guards.find(|(n, guard)| *n == MAX_OWN_GUARDS || !left_out(guard.line));
            first.map(|(_, guard)| guard.hash)
        }))
    }

    fn add(&mut self, outer: Chain, line: usize, text: u64) -> Chain {
        let hash = hash((outer.map(|at| self.all[at].hash), text));
        self.all.push(Guard { line, hash, outer });
        Some(self.all.len() - 1)
    }

    fn read_directive(
        &mut self,
        version: &Version<'_>,
        line: usize,
        text: &[u8],
        conditions: &mut Vec<Chain>,
    ) {
        let Some(found) = CONDITIONAL.captures(text) else {
            return;
        };
        let outer = conditions.last().copied().flatten();
        if !found[1].starts_with(b"if") {
            conditions.pop();
        }
        let name = text[found[0].len()..].trim_ascii();
        let is_include_guard = &found[1] == b"ifndef"
            && line + 1 < version.line_count()
            && version
                .line(line + 1)
                .trim_ascii()
                .strip_prefix(b"#define ")
                == Some(name);
        if is_include_guard {
            conditions.push(outer);
        } else if &found[1] != b"endif" {
            conditions.push(self.add(outer, line, hash(text)));
        }
    }

    /// Returns the guards of the line, and leaves it `open`.
    fn read_code(
        &mut self,
        version: &Version<'_>,
        (line, indent, brackets): (usize, usize, usize),
        text: &[u8],
        is_definition: bool,
        open: &mut Vec<Open>,
    ) -> Chain {
        let has_ended = |it: &mut Open| {
            it.brackets > brackets || (it.brackets == brackets && it.indent >= indent)
        };
        let previous = std::iter::from_fn(|| open.pop_if(has_ended)).last();
        let around = open.last().and_then(|parent| parent.inside);
        let own = previous.map_or(around, |previous| previous.after);
        let cfg = previous.and_then(|previous| previous.cfg);
        let head = match previous.filter(|_| CONTINUATION.is_match(text)) {
            // A condition may take several lines.
            Some(previous) if text.starts_with(b")") || text.starts_with(b"{") => {
                let lines = previous.line.max(line.saturating_sub(MAX_HEAD_LINES))..=line;
                let lines = lines.map(|line| version.line(line).trim_ascii());
                (previous.head).map(|head| lines.fold(head, |head, line| hash((head, line))))
            }
            Some(previous) => previous.head.map(|head| hash((head, text))),
            None if is_definition || SCOPE.is_match(text) => cfg,
            None => Some(hash((cfg, text))),
        };
        let mut inside = head.map_or(own, |head| self.add(own, line, head));
        let mut after = own;
        if SECTION.is_match(text) {
            after = match text {
                b"public" => around,
                _ => self.add(around, line, hash(text)),
            };
            inside = after;
        } else if EXIT.is_match(text) {
            after = inside;
        }
        // Tests often move between a module with `#[cfg(test)]` and a file of their own.
        let is_cfg = text.starts_with(b"#[cfg(") && text != b"#[cfg(test)]";
        open.push(Open {
            line,
            indent,
            brackets,
            head,
            cfg: match is_cfg {
                true => Some(hash((cfg, text))),
                false => cfg.filter(|_| text.starts_with(b"#[")),
            },
            inside,
            after,
        });
        own
    }
}
