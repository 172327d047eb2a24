//! The examples in Rust's doc comments and in Python's docstrings, which are tests too.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::Language;

/// One fenced block of Rust, or one `>>>` of Python with its output.
pub struct Doctest<'a> {
    /// The name of the item that it documents. Empty for the file's own documentation.
    pub owner: &'a str,
    /// The line of that item, counted from 0.
    pub owner_line: usize,
    /// Counted from 0, with the fences.
    pub range: Range<usize>,
    /// Those lines, without indentation and `///`.
    pub lines: Vec<&'a str>,
}

/// What the first line of each doctest has. `None` for a language without doctests.
pub fn doctest_sign(language: Language) -> Option<&'static str> {
    match language {
        Language::Rust => Some("```"),
        Language::Python => Some(">>> "),
        _ => None,
    }
}

/// The doctests of a file, in order.
pub fn doctests(language: Language, text: &[u8]) -> Vec<Doctest<'_>> {
    let found = doctest_sign(language).and_then(|sign| memchr::memmem::find(text, sign.as_bytes()));
    let text = found.and_then(|_| str::from_utf8(text).ok());
    let text = text.unwrap_or_default().trim_start_matches('\u{feff}');
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    let line = |end| text[std::mem::replace(&mut start, end)..end].trim_ascii();
    let lines = Vec::from_iter(ends.map(line));
    match language {
        Language::Rust => of_rust(&lines),
        _ => of_python(&lines),
    }
}

/// The name after the first of `keywords` in `line`.
fn name_after<'a>(line: &'a str, keywords: &[&str]) -> Option<&'a str> {
    let words = line.split(|it: char| !it.is_alphanumeric() && it != '_');
    let mut words = words.filter(|word| !word.is_empty());
    words.find(|word| keywords.contains(word))?;
    words.find(|word| !keywords.contains(word))
}

fn of_rust<'a>(lines: &[&'a str]) -> Vec<Doctest<'a>> {
    const ITEMS: [&str; 8] = [
        "fn",
        "struct",
        "enum",
        "trait",
        "type",
        "const",
        "mod",
        "macro_rules",
    ];
    let (mut found, mut open) = (Vec::<Doctest<'a>>::new(), None::<Doctest<'a>>);
    // How many have their owner.
    let mut named = 0;
    for (at, &line) in lines.iter().enumerate() {
        let Some(text) = line.strip_prefix("///").or(line.strip_prefix("//!")) else {
            open = None;
            if named < found.len() && !line.starts_with(['#', '/']) {
                for test in &mut found[named..] {
                    test.owner = name_after(line, &ITEMS).unwrap_or_default();
                    test.owner_line = at;
                }
                named = found.len();
            }
            continue;
        };
        let text = text.trim_ascii();
        let is_fence = text.starts_with("```");
        if let Some(test) = &mut open {
            test.lines.push(text);
            test.range.end = at + 1;
            found.extend(open.take_if(|_| is_fence));
            if line.starts_with("//!") {
                named = found.len();
            }
        } else if is_fence {
            open = Some(Doctest {
                owner: "",
                owner_line: 0,
                range: at..at + 1,
                lines: vec![text],
            });
        }
    }
    found
}

fn of_python<'a>(lines: &[&'a str]) -> Vec<Doctest<'a>> {
    let mut found = Vec::<Doctest<'a>>::new();
    let (mut owner, mut owner_line, mut is_open) = ("", 0, false);
    for (at, &line) in lines.iter().enumerate() {
        if line.starts_with(">>> ") {
            is_open = true;
            found.push(Doctest {
                owner,
                owner_line,
                range: at..at,
                lines: Vec::new(),
            });
        }
        is_open &= !(line.is_empty() || line.starts_with("\"\"\"") || line.starts_with("'''"));
        if let Some(test) = found.last_mut().filter(|_| is_open) {
            test.lines.push(line);
            test.range.end = at + 1;
            is_open = !ends_docstring(line);
        } else if ["def ", "async def ", "class "]
            .iter()
            .any(|it| line.starts_with(it))
        {
            owner = name_after(line, &["def", "class"]).unwrap_or_default();
            owner_line = at;
        }
    }
    found
}

fn ends_docstring(line: &str) -> bool {
    line.ends_with("\"\"\"") || line.ends_with("'''")
}

/// `new`, with each edited doctest as it is in `old`. `None` if no doctest was edited.
pub fn with_old_doctests(language: Language, old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let [before, after] = [old, new].map(|text| {
        let mut tests = doctests(language, text);
        if tests.is_empty() {
            return tests;
        }
        // The examples of one docstring share their variables, so they go back together.
        tests.dedup_by(|next, first| {
            let is_joined = language == Language::Python && next.owner_line == first.owner_line;
            if is_joined {
                first.range.end = next.range.end;
                first.lines.append(&mut next.lines);
            }
            is_joined
        });
        // The quotes of a docstring must stay where they are.
        let lines = Vec::from_iter(str::from_utf8(text).unwrap_or_default().lines());
        let has_quotes = |line: &&str| line.contains("\"\"\"") || line.contains("'''");
        tests.retain(|it| !lines[it.range.clone()].iter().any(has_quotes));
        tests
    });
    let [had, has] = [&before, &after].map(|tests| {
        let texts = tests.iter().map(|it| (it.owner, &it.lines));
        texts.collect::<HashSet<_>>()
    });
    let is_edited = |it: &Doctest<'_>, others: &HashSet<(&str, &Vec<&str>)>| {
        !others.contains(&(it.owner, &it.lines))
    };
    let mut gone = HashMap::<_, VecDeque<_>>::new();
    for test in before.iter().filter(|it| is_edited(it, &has)) {
        gone.entry(test.owner).or_default().push_back(test);
    }
    let [old_lines, new_lines] =
        [old, new].map(|text| Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n')));
    let (mut text, mut done) = (Vec::new(), 0);
    for test in after.iter().filter(|it| is_edited(it, &had)) {
        if let Some(earlier) = gone.get_mut(test.owner).and_then(VecDeque::pop_front) {
            text.extend(new_lines[done..test.range.start].concat());
            text.extend(old_lines[earlier.range.clone()].concat());
            done = test.range.end;
        }
    }
    (done > 0).then(|| [text, new_lines[done..].concat()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_doctest_gets_its_old_text_back() {
        let rust = |value, code| format!("/// ```\n/// a({value});\n/// ```\nfn a() {{{code}}}\n");
        let python = |value, code| format!("def a():\n '''\n >>> a()\n {value}\n '''\n {code}\n");
        let cases: [(_, &dyn Fn(u8, u8) -> String); 2] =
            [(Language::Rust, &rust), (Language::Python, &python)];
        for (language, file) in cases {
            let mixed =
                |new: String| with_old_doctests(language, file(1, 1).as_bytes(), new.as_bytes());
            assert_eq!(mixed(file(2, 2)), Some(file(1, 2).into_bytes()));
            assert_eq!(mixed(file(1, 2)), None);
        }
    }
}
