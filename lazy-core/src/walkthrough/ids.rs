//! The titles and ids of groups. An id outlives its walkthrough: links and sign-offs refer to it.

use super::refusal::Faults;
use super::{Group, OTHER_CHANGES_ID, OTHER_CHANGES_TITLE, ResolvedGroup};
use crate::base::quoted;
use crate::base::text::{self, single_spaced};

const MAX_ID_BYTES: usize = 64;

/// A title on one line, with single spaces.
pub(super) fn title(group: &Group) -> String {
    single_spaced(&group.title)
}

/// Each group's id: the one it was given, else the one its title had before, else a new slug.
pub(super) fn assign(
    groups: &[Group],
    previous: &[ResolvedGroup],
    faults: &mut Faults,
) -> Vec<String> {
    let mut ids: Vec<Option<String>> = Vec::new();
    for (g, group) in groups.iter().enumerate() {
        if let Some(fault) = title_fault(&title(group)) {
            faults.field(g, "title", fault);
        }
        let given = group.id().map(str::trim).filter(|id| !id.is_empty());
        if let Some(fault) = given.and_then(|id| id_fault(id, &ids)) {
            faults.field(g, "id", fault);
        }
        ids.push(given.map(Into::into));
    }
    // In two rounds, so that a new group's slug never takes the id that a later group inherits.
    for (g, group) in groups.iter().enumerate() {
        if ids[g].is_none() {
            let title = title(group);
            let namesakes = previous.iter().filter(|old| old.title == title);
            ids[g] = namesakes
                .map(|old| old.id.clone())
                .find(|id| is_free(id, &ids));
        }
    }
    for (g, group) in groups.iter().enumerate() {
        if ids[g].is_none() {
            let slug = slug(&group.title);
            let numbered = (2..).map(|n| format!("{slug}-{n}"));
            ids[g] = std::iter::once(slug.clone())
                .chain(numbered)
                .find(|id| is_free(id, &ids));
        }
    }
    ids.into_iter().flatten().collect()
}

fn holder(id: &str, ids: &[Option<String>]) -> Option<usize> {
    ids.iter().position(|taken| taken.as_deref() == Some(id))
}

fn is_free(id: &str, ids: &[Option<String>]) -> bool {
    id != OTHER_CHANGES_ID && holder(id, ids).is_none()
}

/// Never empty, and short enough to add a number to.
fn slug(title: &str) -> String {
    let mut slug = text::slug(title);
    slug.truncate(MAX_ID_BYTES - "-99".len());
    match slug.trim_end_matches('-') {
        "" => "group".into(),
        slug => slug.into(),
    }
}

fn title_fault(title: &str) -> Option<String> {
    let shown: String = title.chars().filter(|&c| !text::is_invisible(c)).collect();
    let shown = single_spaced(&shown);
    if shown.is_empty() {
        Some("the title is blank. Say in a few words what the group is about.".into())
    } else if shown.eq_ignore_ascii_case(OTHER_CHANGES_TITLE) {
        Some(format!(
            "\"{OTHER_CHANGES_TITLE}\" is the group that lazy appends for unclaimed files. \
             Choose another title, or leave these files unclaimed."
        ))
    } else {
        None
    }
}

/// An id is used unescaped in a URL's fragment and after `--region`.
fn id_fault(id: &str, earlier: &[Option<String>]) -> Option<String> {
    let well_formed = id.len() <= MAX_ID_BYTES
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let fault = if id.eq_ignore_ascii_case(OTHER_CHANGES_ID) {
        "is the id of the group that lazy appends for unclaimed files. Choose another.".into()
    } else if !well_formed {
        format!(
            "cannot be used in a link. Use up to {MAX_ID_BYTES} ASCII letters, digits, `-`, `_` and \
             `.`, starting with a letter or digit, such as `{}`.",
            slug(id)
        )
    } else {
        let first = holder(id, earlier)?;
        format!("is already the id of groups[{first}]. Give each group its own.")
    };
    Some(format!("{} {fault}", quoted(id)))
}
