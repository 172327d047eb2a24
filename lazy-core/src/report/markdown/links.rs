//! Where a report may point: link targets, images and bare URLs.

use super::{Inline, LinkTarget};
use crate::base::text;

const WEB_SCHEMES: [&str; 2] = ["http://", "https://"];

/// `None` for a destination that a reader must not be sent to, such as `javascript:`.
pub(super) fn target(url: &str) -> Option<LinkTarget> {
    if url.contains(|c: char| c.is_whitespace() || text::is_invisible(c)) {
        return None;
    }
    if let Some(id) = url.strip_prefix("#group-") {
        return Some(LinkTarget::Group(id.into()));
    }
    let mut schemes = WEB_SCHEMES.into_iter().chain(["mailto:"]);
    let allowed = schemes.any(|scheme| match url.split_at_checked(scheme.len()) {
        Some((start, rest)) => start.eq_ignore_ascii_case(scheme) && !rest.is_empty(),
        None => false,
    });
    allowed.then(|| LinkTarget::Web(url.into()))
}

/// The artifact that an image's source names. A remote image names none: fetching it would tell
/// its host that the report was read.
pub(super) fn artifact(source: &str) -> Option<String> {
    let name = source.strip_prefix("./").unwrap_or(source);
    let remote = name.contains("://") || name.starts_with("//") || name.starts_with("data:");
    (!remote && !name.is_empty()).then(|| text::visible_line(name).into())
}

/// `inlines`, with each bare URL in their text made a link.
pub(super) fn link_bare_urls(inlines: Vec<Inline>) -> Vec<Inline> {
    let mut linked = Vec::with_capacity(inlines.len());
    for inline in inlines {
        match inline {
            Inline::Text(text) => split_at_urls(&text, &mut linked),
            Inline::Emphasis(inner) => linked.push(Inline::Emphasis(link_bare_urls(inner))),
            Inline::Strong(inner) => linked.push(Inline::Strong(link_bare_urls(inner))),
            Inline::Strike(inner) => linked.push(Inline::Strike(link_bare_urls(inner))),
            other => linked.push(other),
        }
    }
    linked
}

fn split_at_urls(text: &str, inlines: &mut Vec<Inline>) {
    let plain = |text: &str| (!text.is_empty()).then(|| Inline::Text(text.into()));
    let mut done = 0;
    for (at, _) in text.match_indices("http") {
        let rest = &text[at..];
        if at < done || !WEB_SCHEMES.iter().any(|scheme| rest.starts_with(scheme)) {
            continue;
        }
        let url = leading_url(rest);
        if let Some(target) = target(url) {
            inlines.extend(plain(&text[done..at]));
            let children = vec![Inline::Text(url.into())];
            inlines.push(Inline::Link { target, children });
            done = at + url.len();
        }
    }
    inlines.extend(plain(&text[done..]));
}

/// A URL ends at a space or at a bracket that it did not open, less the sentence's punctuation.
fn leading_url(text: &str) -> &str {
    let mut open = 0;
    let mut ends = |c: char| {
        match c {
            '(' | '[' => open += 1,
            ')' | ']' => open -= 1,
            _ => {}
        }
        open < 0 || c.is_whitespace() || "<>\"“”—。，".contains(c)
    };
    let url = text.split(&mut ends).next().unwrap_or_default();
    url.trim_end_matches(['.', ',', ':', ';', '!', '?', '\''])
}
