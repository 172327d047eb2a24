//! The lines of a commit's message that forges and release tools act on.
//!
//! Git finds no trailer in a paragraph that also has a line such as `Fixes #7`, which is how people
//! write them.

use std::sync::LazyLock;

use regex::Regex;

const BREAKING: [&str; 2] = ["BREAKING CHANGE: ", "BREAKING-CHANGE: "];

/// Such as `Fixes #7`, or `Closes owner/repo#7, #8.`
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let words = "close[sd]?|fix(e[sd])?|resolve[sd]?|refs?";
    let issue = r"([a-z0-9_./-]*#[0-9]+|https://[!-~]+/[0-9]+)";
    Regex::new(&format!(
        r"(?i-u)^({words}) {issue}((,| and|, and)? (({words}) )?{issue})*\.?$"
    ))
    .expect("the pattern is valid")
});

/// Whether git reads `line` as a trailer, if the rest of its paragraph are trailers too.
pub(super) fn is_trailer(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(key, _)| {
        key.starts_with(|c: char| c.is_ascii_alphanumeric())
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    })
}

/// Whether `line` refers to issues or announces a breaking change.
pub(super) fn is_footer(line: &str) -> bool {
    is_breaking(line) || REFERENCE.is_match(line)
}

fn is_breaking(line: &str) -> bool {
    BREAKING.iter().any(|start| line.starts_with(start))
}

/// Such as `Reviewed-by: Name <email>`.
fn is_credit(line: &str) -> bool {
    is_trailer(line) && line.to_ascii_lowercase().contains("-by: ") && line.ends_with('>')
}

/// The footers and credits of `body` wherever they stand, and the trailers beside them, each on one
/// line.
pub(crate) fn footers(body: &str) -> Vec<String> {
    let lines = Vec::from_iter(body.lines().map(str::trim_end));
    let mut found: Vec<String> = Vec::new();
    for paragraph in lines.split(|line| line.is_empty()) {
        let is_kept = |line: &&str| is_footer(line) || is_credit(line);
        let has_one = paragraph.iter().any(is_kept);
        let is_all = has_one && paragraph.iter().all(|it| is_kept(it) || is_trailer(it));
        let mut goes_on = false;
        for line in paragraph {
            if is_all || is_kept(line) {
                goes_on = is_breaking(line);
                found.push((*line).into());
            } else if let Some(last) = found.last_mut().filter(|_| goes_on) {
                last.extend([" ", line.trim_start()]);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::footers;

    #[test]
    fn footers_are_found_as_people_write_them_and_prose_is_not() {
        let body = "Note: this is prose.\nFixes #3 only in part, since\n\n\
                    Closes #1, #2.\r\nChange-Id: I12\n\n\
                    BREAKING CHANGE: `a` is gone.\nUse `b`.\nReviewed-by: A <a@example.com>\nBye\n\n    \
                    Fixes #4";
        let expected = [
            "Closes #1, #2.",
            "Change-Id: I12",
            "BREAKING CHANGE: `a` is gone. Use `b`.",
            "Reviewed-by: A <a@example.com>",
        ];
        assert_eq!(footers(body), expected);
    }
}
