//! The coloured spans of a syntax tree, from its grammar's highlight query.

use std::cmp::Reverse;

use lazy_core::internal::adapter::{Span, Token};
use tree_sitter::Query;

use super::search::Search;

/// Turns off the parts of a grammar's query that would colour wrongly here.
pub(super) fn adapt(mut query: Query) -> Query {
    // Some grammars end with a pattern for every identifier, which would undo those before it.
    query.disable_capture("variable");
    for pattern in 0..query.pattern_count() {
        // These ask whether a name is a local variable, which is not tracked.
        if !query.property_predicates(pattern).is_empty() {
            query.disable_pattern(pattern);
        }
    }
    query
}

/// The innermost capture colours a byte, and of two with one range, the later pattern's.
pub(super) fn spans(search: &Search<'_>) -> Option<Vec<Span>> {
    let tokens: Vec<_> = search
        .query
        .capture_names()
        .iter()
        .map(|name| token(name))
        .collect();
    let mut captures = Vec::new();
    search.each(|found| {
        captures.extend(found.captures().iter().map(|capture| {
            // A large file has a hundred thousand of these, so they are kept small.
            let bytes = capture.node.start_byte() as u32..capture.node.end_byte() as u32;
            (
                bytes,
                found.pattern_index as u16,
                tokens[capture.index as usize],
            )
        }));
    })?;
    captures.sort_by_key(|(bytes, pattern, _)| (bytes.start, Reverse(bytes.end), *pattern));

    let mut spans: Vec<Span> = Vec::new();
    let mut at = 0;
    let mut paint = |end: u32, token| {
        match (token, spans.last_mut()) {
            _ if end <= at => return,
            (Some(token), Some(last)) if (last.token, last.bytes.end) == (token, at) => {
                last.bytes.end = end
            }
            (Some(token), _) => spans.push(Span {
                bytes: at..end,
                token,
            }),
            (None, _) => {}
        }
        at = end;
    };
    let mut open: Vec<(u32, Option<Token>)> = Vec::new();
    for (bytes, _, token) in captures {
        while let Some((end, token)) = open.pop_if(|(end, _)| *end <= bytes.start) {
            paint(end, token);
        }
        paint(bytes.start, open.last().and_then(|&(_, token)| token));
        open.push((bytes.end, token));
    }
    open.into_iter()
        .rev()
        .for_each(|(end, token)| paint(end, token));
    Some(spans)
}

/// A capture without a token is plain, even inside a coloured one: code in a template string.
fn token(capture: &str) -> Option<Token> {
    Some(match capture.split('.').next()? {
        "comment" => Token::Comment,
        "boolean" | "constant" | "escape" => Token::Constant,
        "function" => Token::Function,
        "keyword" => Token::Keyword,
        "number" => Token::Number,
        "attribute" | "property" => Token::Property,
        "string" => Token::String,
        "constructor" | "tag" | "type" => Token::Type,
        _ if capture == "variable.builtin" => Token::Keyword,
        _ => return None,
    })
}
