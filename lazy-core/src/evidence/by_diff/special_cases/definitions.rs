//! Which definition each line of a file is in, and by which names a test reaches it.

use std::collections::{HashMap, HashSet};

use super::lines::is_among;
use crate::evidence::by_diff::removed_names::definition;
use crate::evidence::source::{Code, Language};

/// The definitions of a file, known by their first lines and by indentation.
#[derive(Default)]
pub(super) struct Definitions<'a> {
    /// Each one's name, its first line and its parent.
    pub all: Vec<(&'a str, &'a str, Option<usize>)>,
    pub by_line: Vec<Option<usize>>,
    /// Whether each line has no indentation.
    pub outermost: Vec<bool>,
    /// Those that have each word.
    users: HashMap<&'a str, HashSet<usize>>,
}

impl<'a> Definitions<'a> {
    pub fn of(language: Language, text: &'a str, lines: &[(usize, Code<'a>)]) -> Self {
        let texts = Vec::from_iter(text.lines());
        let (mut found, mut open) = (Self::default(), Vec::<(usize, usize)>::new());
        for (number, line) in lines {
            let text = texts.get(*number).copied().unwrap_or_default();
            let indent = text.len() - text.trim_start().len();
            if !text.trim_start().starts_with([')', '{']) {
                while open.pop_if(|(its, _)| *its >= indent).is_some() {}
            }
            if let Some((name, _)) = definition(language, text.trim_end()) {
                found.all.push((name, text, open.last().map(|it| it.1)));
                open.push((indent, found.all.len() - 1));
            }
            let owner = open.last().map(|it| it.1);
            found.by_line.push(owner);
            found.outermost.push(indent == 0);
            for word in line.words() {
                found.users.entry(word).or_default().extend(owner);
            }
        }
        found
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.all.iter().map(|it| it.0)
    }

    /// The names of `definition`, and of those that use it in one or two steps.
    pub fn reaching(&self, definition: usize) -> Vec<&'a str> {
        let (name, _, parent) = self.all[definition];
        let is_implicit = name.starts_with("__") || is_among("constructor initialize", name);
        let mut found: HashSet<usize> = (parent.filter(|_| is_implicit).into_iter()).collect();
        found.insert(definition);
        for _ in 0..2 {
            let users = found
                .iter()
                .filter_map(|&at| self.users.get(self.all[at].0));
            found.extend(Vec::from_iter(users.flatten().copied()));
        }
        let names = found.into_iter().map(|at| self.all[at].0);
        names
            .filter(|it| !is_among("new from default", it))
            .collect()
    }
}
