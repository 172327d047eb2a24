//! Reading a Markdown list as tasks.
//!
//! Indentation alone decides what belongs to an item. A Markdown parser is stricter than people are:
//! to it, `  - detail` under `1. goal` is a new top-level item, and an indented list is code.

#[cfg(test)]
mod tests;

use regex::Regex;

use super::MAX_TEXT_BYTES;
use crate::base::{Coded, text};

/// The most tasks that one list may make.
const MAX_ITEMS: usize = 200;

const TICKS: [char; 5] = ['✅', '✓', '✔', '☑', '☒'];

/// Follows a sign that is to be drawn as an emoji.
const SELECTOR: char = '\u{fe0f}';

/// The top-level items of a Markdown list, for [`Tasks::create_from`](crate::Tasks::create_from).
///
/// ```
/// let list = lazy_core::Checklist::parse("- [x] Add a README\n- [ ] Retry uploads\n  Three times.")?;
/// assert_eq!(list.items()[0].goal(), "Retry uploads");
/// assert_eq!(list.items()[0].prompt(), Some("Three times."));
/// # Ok::<(), lazy_core::ChecklistError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checklist {
    items: Vec<ChecklistItem>,
    ticked: usize,
    /// The numbers of the lines with text that is neither in an item nor a heading.
    outside: Vec<usize>,
    /// The numbers of the lines with an item that is one space deeper than the item before.
    barely_indented: Vec<usize>,
}

/// An item that is not ticked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChecklistItem {
    goal: String,
    prompt: Option<String>,
}

impl ChecklistItem {
    /// The item's first line.
    pub fn goal(&self) -> &str {
        &self.goal
    }

    /// The lines below that, without their shared indentation.
    pub fn prompt(&self) -> Option<&str> {
        self.prompt.as_deref()
    }
}

/// The text cannot be read as a list of tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChecklistError {
    /// It has no item.
    #[error("The text has no list. Start each task on a new line with `- ` or `1. `.")]
    NoList,
    /// A code block or a comment that starts on this line would swallow every later item.
    #[error("The code block or comment on line {0} is never closed. Close it, and try again.")]
    Unclosed(usize),
    /// It is over 1 MiB, or has over 200 items.
    #[error("The list is over the limit of 1 MiB and {MAX_ITEMS} tasks. Split it.")]
    TooLong,
}

impl Coded for ChecklistError {
    fn code(&self) -> &'static str {
        match self {
            Self::NoList | Self::Unclosed(_) => "no-list",
            Self::TooLong => "over-limit",
        }
    }
}

/// An item as it is written.
struct Written<'a> {
    indent: usize,
    first: &'a str,
    rest: Vec<&'a str>,
}

impl Checklist {
    /// Reads every list in `markdown`. Headings, comments and front matter are ignored.
    pub fn parse(markdown: &str) -> Result<Self, ChecklistError> {
        if markdown.len() > MAX_TEXT_BYTES {
            return Err(ChecklistError::TooLong);
        }
        // A list that is piped from another tool may be coloured.
        let colour = Regex::new(r"\x1b\[[0-9;]*m").expect("the pattern is valid");
        let markdown = colour.replace_all(markdown.trim_start_matches('\u{feff}'), "");
        let markdown = markdown.replace("\r\n", "\n").replace('\r', "\n");
        let markdown = markdown.replace('\u{a0}', " ");
        let lines = Vec::from_iter(markdown.lines());
        let (mut list, mut written) = (Self::default(), Vec::<Written<'_>>::new());
        let (mut at, mut is_open) = (front_matter(&lines), false);
        while let Some(line) = lines.get(at) {
            let (depth, words) = (indent(line), line.trim());
            let end = end_of_block(&lines, at)?;
            let open = written.last_mut().filter(|_| is_open);
            let is_divider = is_rule(words) || is_heading(words);
            let first = after_marker(words).filter(|_| !is_divider);
            let belongs = open.as_ref().is_some_and(|item| match first {
                Some(_) => depth >= item.indent + 2,
                None if words.is_empty() || depth > item.indent => true,
                // As in Markdown, a line that directly follows an item goes on with it.
                None => !is_divider && !is_label(words) && !lines[at - 1].trim().is_empty(),
            });
            match (open, first) {
                _ if words.starts_with("<!--") => {}
                (Some(item), _) if belongs => item.rest.extend(&lines[at..end]),
                (open, Some(first)) => {
                    if open.is_some_and(|item| depth > item.indent) {
                        list.barely_indented.push(at + 1);
                    }
                    is_open = true;
                    written.push(Written {
                        indent: depth,
                        first,
                        rest: Vec::new(),
                    });
                }
                (_, None) => {
                    is_open = false;
                    let is_title = lines.get(end).is_some_and(|next| is_rule(next.trim()));
                    if !words.is_empty() && !is_divider && !is_title {
                        list.outside.push(at + 1);
                    }
                }
            }
            at = end;
        }
        written.iter().for_each(|item| list.add(item));
        match list.items.len() {
            0 if list.ticked == 0 => Err(ChecklistError::NoList),
            0..=MAX_ITEMS => Ok(list),
            _ => Err(ChecklistError::TooLong),
        }
    }

    fn add(&mut self, item: &Written<'_>) {
        let (is_ticked, first) = after_box(item.first);
        if is_ticked || is_struck(first) {
            self.ticked += 1;
            return;
        }
        let body = dedent(&item.rest);
        let (goal, prompt) = match first {
            "" => body.split_once('\n').unwrap_or((&body, "")),
            first => (first, body.as_str()),
        };
        let bold = goal.strip_prefix("**").and_then(|it| it.split_once("**"));
        let goal = bold.map_or(goal.into(), |(inside, rest)| format!("{inside}{rest}"));
        if !goal.trim().is_empty() {
            self.items.push(ChecklistItem {
                goal: goal.trim().into(),
                prompt: Some(prompt.trim().to_owned()).filter(|it| !it.is_empty()),
            });
        }
    }

    /// The items that are not ticked, in order.
    pub fn items(&self) -> &[ChecklistItem] {
        &self.items
    }

    /// How many items are ticked or struck through.
    pub fn ticked(&self) -> usize {
        self.ticked
    }

    /// Notes for the user on what makes no task, and on what may not be meant as one.
    pub fn notes(&self) -> Vec<String> {
        let lines = |numbers: &[usize]| match numbers {
            [] => None,
            [number] => Some(format!("line {number}")),
            _ => Some(format!("lines {}", text::list(numbers, 5))),
        };
        let ticked = format!("Skipped {}.", text::count(self.ticked, "ticked item"));
        let outside = lines(&self.outside).map(|lines| {
            format!("Left out the text on {lines}, which is in no item. Indent text under an item to make it that task's prompt.")
        });
        let barely_indented = lines(&self.barely_indented).map(|lines| {
            format!("An item that is indented by only one space, as on {lines}, is a task of its own. Indent it by two to make it part of the task above.")
        });
        let ticked = (self.ticked > 0).then_some(ticked);
        [ticked, outside, barely_indented]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// How many lines of YAML come before the document.
fn front_matter(lines: &[&str]) -> usize {
    match lines {
        [first, key, ..] if first.trim() == "---" && is_key(key) => {
            let close = lines[1..].iter().position(|line| line.trim() == "---");
            close.map_or(0, |close| close + 2)
        }
        _ => 0,
    }
}

fn is_key(line: &str) -> bool {
    line.starts_with(char::is_alphabetic) && line.contains(':')
}

/// The index after the code block or comment that starts at `at`, or else after that line.
fn end_of_block(lines: &[&str], at: usize) -> Result<usize, ChecklistError> {
    let words = lines[at].trim();
    let info = words.trim_start_matches(['`', '~']);
    let fence = &words[..words.len() - info.len()];
    let close = if words.starts_with("<!--") {
        (at..lines.len()).find(|&at| lines[at].contains("-->"))
    } else if fence.len() >= 3 && !info.contains('`') {
        let closes =
            |line: &str| line.starts_with(fence) && line.trim_matches(['`', '~']).is_empty();
        (at + 1..lines.len()).find(|&at| closes(lines[at].trim()))
    } else {
        Some(at)
    };
    (close.map(|close| close + 1)).ok_or(ChecklistError::Unclosed(at + 1))
}

/// The column at which the line's text starts.
fn indent(line: &str) -> usize {
    (line.chars().take_while(|c| c.is_whitespace())).fold(0, advance)
}

fn advance(column: usize, space: char) -> usize {
    match space {
        '\t' => (column / 4 + 1) * 4,
        _ => column + 1,
    }
}

/// `lines` without the indentation that they share.
fn dedent(lines: &[&str]) -> String {
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let shared = filled.map(|line| indent(line)).min().unwrap_or(0);
    let cut = |line: &&str| {
        let (mut column, mut rest) = (0, line.trim_end().chars());
        while column < shared
            && let Some(space) = rest.next()
        {
            column = advance(column, space);
        }
        " ".repeat(column.saturating_sub(shared)) + rest.as_str()
    };
    Vec::from_iter(lines.iter().map(cut))
        .join("\n")
        .trim()
        .into()
}

fn is_rule(words: &str) -> bool {
    let marks = || words.chars().filter(|c| !c.is_whitespace());
    marks().count() >= 3 && "-*_=".chars().any(|mark| marks().all(|c| c == mark))
}

fn is_heading(words: &str) -> bool {
    words.starts_with('#') && words.trim_start_matches('#').starts_with(' ')
}

/// Whether it introduces the next list, as `Frontend:` or `**Frontend**` does.
fn is_label(words: &str) -> bool {
    words.ends_with(':') || (words.starts_with("**") && words.ends_with("**"))
}

/// The text after a bullet or a number, if `words` start with one.
fn after_marker(words: &str) -> Option<&str> {
    let unnumbered = words.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match words.len() - unnumbered.len() {
        0 => words.strip_prefix(['-', '*', '+', '•', '◦', '▪', '–'])?,
        1..=3 => unnumbered.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    // People leave the space out, but `*word` is emphasis.
    let is_tight =
        rest.starts_with(|c: char| c.is_alphabetic() || c == '[') && !words.starts_with('*');
    (rest.is_empty() || rest.starts_with(char::is_whitespace) || is_tight).then(|| rest.trim())
}

/// Whether `first` starts with a ticked box, and its text after any box.
fn after_box(first: &str) -> (bool, &str) {
    let bare = first.trim_end_matches(SELECTOR);
    if bare.starts_with(TICKS) || bare.ends_with('✅') || bare.starts_with("(x) ") {
        return (true, first);
    }
    if let Some(rest) = first.strip_prefix(['☐', '⬜']) {
        return (false, rest.trim_start_matches(SELECTOR).trim());
    }
    let bold = (first.strip_prefix("**[")).and_then(|it| it.split_once("]**"));
    let boxed = bold.or_else(|| first.strip_prefix('[')?.split_once(']'));
    // `[x](url)` is a link.
    match boxed.filter(|(_, rest)| !rest.starts_with('(')) {
        Some((mark, rest)) if mark.trim().is_empty() => (false, rest.trim()),
        Some((mark, rest))
            if ["x", "X", "-"].contains(&mark.trim()) || mark.trim().starts_with(TICKS) =>
        {
            (true, rest)
        }
        _ => (false, first),
    }
}

/// Whether all of `first` is struck through, but for a remark. Other text after it is a new goal.
fn is_struck(first: &str) -> bool {
    let struck = first.strip_prefix("~~").and_then(|it| it.rsplit_once("~~"));
    struck.is_some_and(|(_, rest)| {
        rest.is_empty() || (rest.trim_start().starts_with('(') && rest.ends_with(')'))
    })
}
