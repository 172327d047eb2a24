//! Giving one version of a Rust file the `#[cfg(test)]` items of another.

use std::ops::Range;

/// A Rust file's lines, and which of them are test items.
pub struct RustFile<'a> {
    lines: Vec<&'a [u8]>,
    tests: Vec<Range<usize>>,
}

impl<'a> RustFile<'a> {
    /// `tests` are ranges of lines, counted from 0, in order and without overlap.
    pub fn new(text: &'a [u8], mut tests: Vec<Range<usize>>) -> Self {
        let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let mut end = 0;
        tests.retain(|item| {
            let fits = end <= item.start && item.start < item.end && item.end <= lines.len();
            end = if fits { item.end } else { end };
            fits
        });
        // A doc comment without its item does not compile.
        let mut end = 0;
        for item in &mut tests {
            while item.start > end && lines[item.start - 1].trim_ascii().starts_with(b"///") {
                item.start -= 1;
            }
            end = item.end;
        }
        Self { lines, tests }
    }

    pub fn has_tests(&self) -> bool {
        !self.tests.is_empty()
    }

    /// The lines of its test items, or of all the rest, without blank lines and indentation.
    pub fn part(&self, tests: bool) -> Vec<&'a [u8]> {
        let is_test = |line: usize| {
            let next = self.tests.partition_point(|item| item.end <= line);
            self.tests.get(next).is_some_and(|item| item.start <= line)
        };
        let lines = (0..self.lines.len()).filter(|&line| is_test(line) == tests);
        let lines = lines.map(|line| self.lines[line].trim_ascii());
        lines.filter(|line| !line.is_empty()).collect()
    }

    /// This file's code with the test items of `other`. Each takes the place of the item of its
    /// name, else goes into the block that it was in, else to the end.
    pub fn with_tests_of(&self, other: &Self) -> Vec<u8> {
        let mut places: Vec<_> = (self.tests.iter())
            .map(|item| Some((self.name(item), item.start)))
            .collect();
        let mut inserted: Vec<(usize, &Range<usize>)> = Vec::new();
        for item in &other.tests {
            let name = other.name(item);
            let same = (places.iter_mut()).find_map(|place| place.take_if(|(n, _)| *n == name));
            let place = same.map(|(_, line)| line).or_else(|| match name.0 {
                None => Some(self.lines.len()),
                Some(block) => Some(self.lines.iter().position(|line| *line == block)? + 1),
            });
            inserted.extend(place.map(|place| (place, item)));
        }
        inserted.sort_by_key(|&(place, _)| place);

        let mut text = Vec::new();
        let mut push = |lines: &[&[u8]]| {
            if text.last().is_some_and(|&byte| byte != b'\n') {
                text.push(b'\n');
            }
            text.extend(lines.concat());
        };
        let (mut inserted, mut own) = (inserted.iter().peekable(), self.tests.iter().peekable());
        for line in 0..=self.lines.len() {
            while let Some((_, item)) = inserted.next_if(|(place, _)| *place == line) {
                if line == self.lines.len() {
                    push(&[b"\n"]);
                }
                push(&other.lines[(*item).clone()]);
            }
            while own.next_if(|item| item.end <= line).is_some() {}
            if line < self.lines.len() && own.peek().is_none_or(|item| line < item.start) {
                push(&self.lines[line..=line]);
            }
        }
        // `cargo fmt --check` may be part of the check.
        text.truncate(text.trim_ascii_end().len());
        text.push(b'\n');
        text
    }

    /// The line that opens the block around an item, if any, and the item's own first line.
    fn name(&self, item: &Range<usize>) -> (Option<&'a [u8]>, &'a [u8]) {
        let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
        let depth = indent(self.lines[item.start]);
        let opens = |line: &&[u8]| indent(line) < depth && line.trim_ascii_end().ends_with(b"{");
        let before = &self.lines[..if depth == 0 { 0 } else { item.start }];
        let mut own = self.lines[item.clone()]
            .iter()
            .map(|line| line.trim_ascii());
        let first = own.find(|line| !line.starts_with(b"#") && !line.starts_with(b"//"));
        (
            before.iter().copied().rfind(opens),
            first.unwrap_or_default(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file<'a>(text: &'a str, tests: &[(usize, usize)]) -> RustFile<'a> {
        let tests = tests.iter().map(|&(start, end)| start..end);
        RustFile::new(text.as_bytes(), tests.collect())
    }

    fn mixed(code: &RustFile<'_>, tests: &RustFile<'_>) -> String {
        String::from_utf8(code.with_tests_of(tests)).unwrap()
    }

    #[test]
    fn a_module_takes_the_place_of_its_namesake() {
        let old = file("fn a() {}\n#[cfg(test)]\nmod t {\nold\n}", &[(1, 5)]);
        let new = file("#[cfg(test)]\nmod t {\nnew\n}\nfn b() {}\n", &[(0, 4)]);
        assert_eq!(
            mixed(&new, &old),
            "#[cfg(test)]\nmod t {\nold\n}\nfn b() {}\n"
        );
        assert_eq!(
            mixed(&old, &new),
            "fn a() {}\n#[cfg(test)]\nmod t {\nnew\n}\n"
        );
    }

    #[test]
    fn an_item_that_one_side_lacks_goes_into_its_block() {
        let plain = "impl A {\n    fn a() {}\n}\n";
        let helped = "impl A {\n    /// Doc.\n    #[cfg(test)]\n    fn h() {}\n    fn a() {}\n}\n\n#[cfg(test)]\nmod t;\n";
        let (without, with) = (file(plain, &[]), file(helped, &[(2, 4), (7, 9)]));
        assert_eq!(mixed(&without, &with), helped);
        assert_eq!(mixed(&with, &without), plain);
        assert_eq!(with.part(false), without.part(false));
    }
}
