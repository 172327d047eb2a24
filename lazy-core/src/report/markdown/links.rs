//! Where a report may point: link targets, images and bare URLs.

use linkify::{LinkFinder, LinkKind};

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
    for link in LinkFinder::new().kinds(&[LinkKind::Url]).links(text) {
        if let Some(target) = target(link.as_str()) {
            inlines.extend(plain(&text[done..link.start()]));
            let children = vec![Inline::Text(link.as_str().into())];
            inlines.push(Inline::Link { target, children });
            done = link.end();
        }
    }
    inlines.extend(plain(&text[done..]));
}
