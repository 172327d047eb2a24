//! The definitions in a syntax tree.
//!
//! Each pattern of a language's query captures a `@name`, and the whole as one of:
//!
//! | Capture | Is a definition | Owns the definitions directly inside it |
//! |---|---|---|
//! | `@function` | yes | no |
//! | `@type` | yes | yes |
//! | `@scope` | no | yes |
//!
//! A pattern may also capture an `@owner` that does not enclose it, such as a Go receiver.

use std::cmp::Reverse;

use lazy_core::internal::adapter::Definition;
use tree_sitter::{Node, Query, QueryMatch};

use super::search::Search;

/// Each step back through a definition's attributes costs a search of its siblings.
const MAX_ATTRIBUTES: usize = 32;

/// The definitions, in the order that they start.
pub(super) fn definitions(search: &Search<'_>) -> Option<Vec<Definition>> {
    let mut items = Vec::new();
    search.each(|found| items.extend(Item::of(search.query, found)))?;
    items.sort_by_key(|item| (item.whole.start_byte(), Reverse(item.whole.end_byte())));

    let spelled =
        |node: Node<'_>| String::from_utf8_lossy(&search.text[node.byte_range()]).into_owned();
    let mut enclosing: Vec<&Item<'_>> = Vec::new();
    let mut definitions = Vec::new();
    for item in &items {
        while enclosing
            .pop_if(|outer| outer.whole.end_byte() <= item.whole.start_byte())
            .is_some()
        {}
        let outer = enclosing.last().filter(|outer| outer.role != "function");
        if item.role != "scope" {
            definitions.push(Definition {
                name: spelled(item.name),
                owner: item.owner.or(outer.map(|outer| outer.name)).map(spelled),
                implements: outer.and_then(|outer| outer.implemented()).map(spelled),
                lines: item.first_line..=last_line(item.whole),
                name_line: first_line(item.name),
            });
        }
        enclosing.push(item);
    }
    Some(definitions)
}

struct Item<'a> {
    role: &'a str,
    whole: Node<'a>,
    name: Node<'a>,
    owner: Option<Node<'a>>,
    first_line: u32,
}

impl<'a> Item<'a> {
    fn of(query: &'a Query, found: &QueryMatch<'_, 'a>) -> Option<Self> {
        let (mut name, mut owner, mut whole) = (None, None, None);
        for capture in found.captures() {
            match query.capture_names()[capture.index as usize] {
                "name" => name = Some(capture.node),
                "owner" => owner = Some(capture.node),
                role => whole = Some((role, capture.node)),
            }
        }
        let (role, whole) = whole?;
        let scope = layers(name?)
            .filter_map(|layer| layer.child_by_field_name("scope"))
            .last();
        Some(Self {
            role,
            whole,
            name: layers(name?).last()?,
            owner: owner.or(scope).and_then(|owner| layers(owner).last()),
            first_line: first_line(with_attributes(whole)),
        })
    }

    /// The name of the trait, if this is an `impl Trait for Type`.
    fn implemented(&self) -> Option<Node<'a>> {
        layers(self.whole.child_by_field_name("trait")?).last()
    }
}

/// From a declarator or a type inwards to its bare name: `*T<U>::f(int)` ends at `f`.
fn layers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |node| match node.kind() {
        "parenthesized_declarator" | "reference_declarator" => node.named_child(0),
        "pointer_type" => node.named_children(&mut node.walk()).last(),
        "operator_cast" => None,
        _ => ["declarator", "name", "type"]
            .iter()
            .find_map(|f| node.child_by_field_name(f)),
    })
}

/// Where a definition starts, counting the decorators, attributes or template line above it.
fn with_attributes(node: Node<'_>) -> Node<'_> {
    let belongs = |above: &Node<'_>| {
        matches!(
            above.kind(),
            "attribute_item" | "decorator" | "template_parameter_list"
        )
    };
    let above = std::iter::successors(Some(node), |node| node.prev_named_sibling().filter(belongs));
    above.take(MAX_ATTRIBUTES).last().unwrap_or(node)
}

fn first_line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// A C macro includes its newline, and so ends at the start of a line that is not its own.
fn last_line(node: Node<'_>) -> u32 {
    let end = node.end_position();
    end.row as u32 + u32::from(end.column > 0)
}
