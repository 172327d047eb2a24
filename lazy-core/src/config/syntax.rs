//! Decoding and parsing the TOML, with specific errors for the damage that editors and word
//! processors do.

use toml::de::DeTable;

use super::MAX_CONFIG_BYTES;
use super::problem::{ConfigError, Problem, quoted};
use crate::base::text;

/// The text of a file, without a byte-order mark, and with `\n` for each line ending.
pub fn decode(bytes: &[u8]) -> Result<String, Problem> {
    if bytes.len() > MAX_CONFIG_BYTES {
        let limit = text::size(MAX_CONFIG_BYTES as u64);
        return Err(Problem::of_file(format!(
            "The file is larger than the limit of {limit}. Move long commands into scripts."
        )));
    }
    let text = text::decode(bytes).ok_or_else(|| undecodable(bytes))?;
    if text.contains('\0') {
        return Err(Problem::of_file(
            "The file holds NUL bytes, as UTF-16 without a byte-order mark does. Save it as UTF-8.",
        ));
    }
    // A carriage return left in a multi-line command would reach the shell.
    Ok(text.replace("\r\n", "\n"))
}

fn undecodable(bytes: &[u8]) -> Problem {
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Problem::of_file("The file is damaged UTF-16. Save it as UTF-8.");
    }
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    Problem::at(
        valid.split('\n').count(),
        "This is not UTF-8. Save the file as UTF-8.",
    )
}

/// Finds the line of a byte offset.
pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let rest = text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = [0].into_iter().chain(rest).collect();
        Self { starts }
    }

    /// Counted from 1.
    pub fn at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }
}

/// The document, or the first syntax error of each line.
pub fn parse<'a>(text: &'a str, lines: &Lines) -> Result<DeTable<'a>, ConfigError> {
    DeTable::parse(text)
        .map(toml::Spanned::into_inner)
        .map_err(|first| {
            let mut errors = vec![first];
            errors.extend(DeTable::parse_recoverable(text).1);
            let line_of = |error: &toml::de::Error| error.span().map(|span| lines.at(span.start));
            errors.sort_by_key(line_of);
            errors.dedup_by_key(|error| line_of(error));
            let problems = errors.iter().map(|error| match line_of(error) {
                Some(line) => {
                    let source = text[lines.starts[line - 1]..].lines().next();
                    Problem::at(line, explain(source.unwrap_or_default(), error.message()))
                }
                None => Problem::of_file(format!("The file is not TOML: {}.", error.message())),
            });
            ConfigError::new(problems.collect())
        })
}

fn explain(source: &str, message: &str) -> String {
    let fix = if source.contains(['“', '”', '„', '‘', '’']) {
        "The line has curly quotes. Use straight ones.".to_owned()
    } else if let Some(fix) = odd_space(source) {
        fix
    } else if source.contains('\r') {
        "A line ends in a lone carriage return. Save the file with LF or CRLF endings.".to_owned()
    } else if message.contains("escape") || message.contains("unicode") {
        "A backslash in double quotes starts an escape. Write paths with `/`, or use single quotes."
            .to_owned()
    } else if message.contains("duplicate") {
        "This key or table is defined twice. Keep one, and put a table's keys under one header."
            .to_owned()
    } else {
        format!("The parser says: {message}.")
    };
    let source = quoted(source.trim_matches([' ', '\t']));
    format!("{source} is not valid TOML. {fix}")
}

/// Describes the first character of `text` that is invisible, or looks like a space but is not one.
pub fn odd_space(text: &str) -> Option<String> {
    let is_odd = |c: &char| !c.is_ascii() && (c.is_whitespace() || text::is_invisible(*c));
    let odd = text.chars().find(is_odd)?;
    let code = u32::from(odd);
    Some(if odd.is_whitespace() {
        format!(
            "The line has a non-breaking or other special space (U+{code:04X}). Use a plain one."
        )
    } else {
        format!("It contains an invisible character (U+{code:04X}). Remove that character.")
    })
}
