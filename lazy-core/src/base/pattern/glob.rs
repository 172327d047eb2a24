//! Matching one glob. Compiling a glob costs more than matching it against a whole change, so globs
//! that use only `*` and `**` are not compiled.

use regex::Regex;

use super::{PatternError, glob_regex};

/// A glob is compiled at a cost that grows with its wildcards, and recursively for its braces.
pub(super) const MAX_WILDCARDS: usize = 64;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

pub(crate) fn is_glob(text: &str) -> bool {
    text.contains(WILDCARDS)
}

#[derive(Clone, Debug)]
pub(super) struct Glob {
    /// What every match starts with.
    pub prefix: String,
    matcher: Matcher,
}

#[derive(Clone, Debug)]
enum Matcher {
    /// The runs of components between the `**`s. Each component is the pieces between its `*`s.
    Stars(Vec<Vec<Vec<Vec<u8>>>>),
    Compiled(Regex),
}

impl Glob {
    pub fn new(text: &str) -> Result<Self, PatternError> {
        if text.matches(WILDCARDS).count() > MAX_WILDCARDS {
            return Err(PatternError::TooComplex);
        }
        let prefix = text
            .split(['*', '?', '[', '{', '\\'])
            .next()
            .unwrap_or_default()
            .into();
        let matcher = stars(text).map_or_else(|| compiled(text), Ok)?;
        Ok(Self { prefix, matcher })
    }

    /// A literal that every match contains. It may be empty.
    pub fn longest_literal(&self) -> &[u8] {
        let Matcher::Stars(runs) = &self.matcher else {
            return &[];
        };
        let pieces = runs.iter().flatten().flatten();
        pieces
            .max_by_key(|piece| piece.len())
            .map_or(&[], Vec::as_slice)
    }

    pub fn matches(&self, path: &[u8]) -> bool {
        path.starts_with(self.prefix.as_bytes()) && self.matcher.matches(path)
    }
}

fn stars(text: &str) -> Option<Matcher> {
    let mut components: Vec<&str> = text.split('/').collect();
    let odd =
        |component: &&str| component.is_empty() || component.contains(['?', '[', '{', '}', '\\']);
    if components.iter().any(odd) {
        return None;
    }
    // A trailing `**` matches at least one component.
    if components.last() == Some(&"**") {
        components.push("*");
    }
    let pieces = |component: &&str| component.split('*').map(Into::into).collect();
    let runs = components.split(|component| *component == "**");
    Some(Matcher::Stars(
        runs.map(|run| run.iter().map(pieces).collect()).collect(),
    ))
}

fn compiled(text: &str) -> Result<Matcher, PatternError> {
    glob_regex::compile(text).map(Matcher::Compiled)
}

impl Matcher {
    fn matches(&self, path: &[u8]) -> bool {
        let runs = match self {
            Self::Compiled(regex) => return regex.is_match(&String::from_utf8_lossy(path)),
            Self::Stars(runs) => runs,
        };
        let fits =
            |pieces: &Vec<Vec<u8>>, component: &&[u8]| holds_in_order(pieces, component, &u8::eq);
        let mut components = path.split(|&byte| byte == b'/');
        // Most paths fail on their file name, so check that before splitting the whole path.
        let name = runs
            .last()
            .and_then(|run| run.last())
            .zip(components.clone().next_back());
        name.is_some_and(|(pieces, name)| fits(pieces, &name))
            && holds_in_order(runs, &components.by_ref().collect::<Vec<_>>(), &fits)
    }
}

/// Whether `items` start with the first of `runs`, end with the last, and contain the others in
/// between, in order. Matching each run at its first position never rules out a later run.
fn holds_in_order<P, T>(runs: &[Vec<P>], items: &[T], fits: &impl Fn(&P, &T) -> bool) -> bool {
    let is = |run: &[P], items: &[T]| {
        run.len() == items.len() && run.iter().zip(items).all(|(part, item)| fits(part, item))
    };
    let [first, middle @ .., last] = runs else {
        return runs.iter().all(|only| is(only, items));
    };
    let Some(end) = items
        .len()
        .checked_sub(last.len())
        .filter(|&end| end >= first.len())
    else {
        return false;
    };
    let after = |rest: &'_ [T], run: &Vec<P>| {
        rest.windows(run.len())
            .position(|window| is(run, window))
            .map(|at| at + run.len())
    };
    let mut middle = middle.iter().filter(|run| !run.is_empty());
    is(first, &items[..first.len()])
        && is(last, &items[end..])
        && middle
            .try_fold(first.len(), |from, run| {
                Some(from + after(&items[from..end], run)?)
            })
            .is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn joined(components: &'static [&'static str]) -> impl Strategy<Value = String> {
        prop::collection::vec(select(components), 1..5).prop_map(|components| components.join("/"))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn stars_match_as_the_compiled_glob_does(
            glob in joined(&["**", "**", "*", "a", "b", "a*", "*a", "a*a", "*b*", "a**", "**a", "***", ".*", "a*b*a"]),
            paths in prop::collection::vec(joined(&["a", "b", "aa", "ab", "aba", ".a", "é", "*"]), 40),
        ) {
            let (direct, compiled) = (stars(&glob).unwrap(), compiled(&glob).unwrap());
            for path in paths {
                prop_assert_eq!(direct.matches(path.as_bytes()), compiled.matches(path.as_bytes()), "{}", path);
            }
        }
    }
}
