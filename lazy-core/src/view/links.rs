//! Jump links: from a backticked name in a report to its definition in the diff.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::diff::{Definition, FileDiff, Side};
use crate::report::markdown::Name;

/// A line of a changed file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: usize,
    pub side: Side,
    pub line: u32,
}

/// Where each name leads, by the name as it is written between the backticks.
pub type JumpLinks = BTreeMap<String, Place>;

impl Place {
    /// `path:line`, for where there can be no link.
    pub fn address(&self, outline: &super::Outline) -> String {
        let entry = outline.entry(self.file);
        match self.side {
            Side::New => format!("{}:{}", entry.path, self.line),
            Side::Old => {
                let path = entry.old_path.as_ref().unwrap_or(&entry.path);
                format!("{path}:{}, before the change", self.line)
            }
        }
    }

    /// The first of one side's `definitions` that has this name and contains a changed line.
    pub(crate) fn of(
        name: &Name,
        definitions: &[Definition],
        diff: &FileDiff<'_>,
        file: usize,
        side: Side,
    ) -> Option<Self> {
        // A free function's qualifier is its module, which a definition does not record.
        let owns = |owner: &String, definition: &Definition| match &definition.owner {
            Some(its) => its == owner || definition.implements.as_ref() == Some(owner),
            None => owner.starts_with(|c: char| !c.is_uppercase()),
        };
        let found = definitions.iter().find(|definition| {
            definition.name == name.name
                && name
                    .owner
                    .as_ref()
                    .is_none_or(|owner| owns(owner, definition))
                && diff.changes_within(side, &definition.lines)
        });
        found.map(|definition| Self {
            file,
            side,
            line: definition.name_line,
        })
    }
}
