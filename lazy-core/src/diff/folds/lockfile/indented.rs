//! Lines of keys and values that nest by indentation, as pnpm and Yarn write them.

use std::sync::LazyLock;

use regex::Regex;

use super::model::{unquoted, whole};

/// A value that ends on its line, and is no YAML anchor, alias or tag.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let items = r#"(?:'[^']*')?(?:[^'"{}\[\]#]| '[^']*')*"#;
    whole(&format!(
        r#"|"[^"\\]*"|'(?:[^']|'')*'|\{{{items}\}}|\[{items}\]|[^"'{{\[|>&*!#% ][^"]*"#
    ))
});

/// Neither tool nests more deeply than this.
const MAX_DEPTH: usize = 8;

/// The keys that are open, each with its indentation.
#[derive(Default)]
pub(super) struct Nesting<'a>(Vec<(usize, &'a str)>);

impl<'a> Nesting<'a> {
    /// Reads a line that is not blank. Returns its value, unless that is not a plain one.
    pub fn read(&mut self, line: &'a str) -> Option<&'a str> {
        let text = line.trim_start_matches(' ');
        let indent = line.len() - text.len();
        self.0.retain(|&(outer, _)| outer < indent);
        self.0.truncate(MAX_DEPTH);
        let parts = split(text).filter(|(_, value)| VALUE.is_match(value));
        self.0.push((indent, parts.map_or(text, |(key, _)| key)));
        parts
            .filter(|_| indent == 2 * (self.0.len() - 1))
            .map(|(_, value)| value)
    }

    /// The keys above the last line, and then its own.
    pub fn path(&self) -> Vec<&'a str> {
        self.0.iter().map(|&(_, key)| key).collect()
    }
}

/// The key and the value. An item of a list has the key `-`.
fn split(text: &str) -> Option<(&str, &str)> {
    let end = match text.chars().next()? {
        quote @ ('"' | '\'') => text[1..].find(quote)? + 2,
        '{' | '[' | '|' | '>' | '&' | '*' | '!' | '#' | '?' | '<' | '\t' => return None,
        _ => text.split(' ').next()?.trim_end_matches(':').len(),
    };
    let (key, rest) = text.split_at(end);
    // Yarn 1 writes no colon before a value.
    let value = rest.strip_prefix(": ").or(rest.strip_prefix(' '));
    let value = value.or((rest == ":").then_some(""))?;
    (!key.contains('\\')).then_some((unquoted(key), value))
}
