//! What forges and release tools act on in a commit's message: credits, references to issues, and
//! notes of a breaking change.
//!
//! Git finds no trailer in a paragraph that also has a line such as `Fixes #7`, which is how people
//! write them.

use std::sync::LazyLock;

use regex::Regex;

/// Such as `fixes #7` or `Closes owner/repo#7, #8`. A forge finds these in any sentence.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let words = "close[sd]?|fix(e[sd])?|resolve[sd]?|refs?";
    let issue = "([a-z0-9_./-]*#[0-9]+|https://[!-~]+/[0-9]+)";
    Regex::new(&format!(
        r"(?i-u)\b({words}) {issue}((,| and|, and) {issue})*"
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

/// Whether `line` starts with a reference to an issue, or with a note of a breaking change.
pub(super) fn is_footer(line: &str) -> bool {
    is_breaking(line) || REFERENCE.find(line).is_some_and(|it| it.start() == 0)
}

fn is_breaking(line: &str) -> bool {
    let starts = ["BREAKING CHANGE:", "BREAKING-CHANGE:", "BREAKING CHANGES:"];
    starts.iter().any(|start| line.starts_with(start))
}

/// Such as `Reviewed-by: Name <email>`.
pub(super) fn is_credit(line: &str) -> bool {
    is_trailer(line) && line.to_ascii_lowercase().contains("-by: ") && line.ends_with('>')
}

/// What two lines share if they say the same. A person is known by their email.
pub(super) fn meaning(line: &str) -> String {
    let parts = line.split_once(':').zip(line.rsplit_once('<'));
    match parts.filter(|_| is_credit(line)) {
        Some(((key, _), (_, email))) => format!("{key}:{email}").to_lowercase(),
        None => line.to_lowercase(),
    }
}

/// The footers and credits of `message` wherever they stand, and the trailers beside them, each on
/// one line.
pub(crate) fn footers(message: &str) -> Vec<String> {
    let lines = Vec::from_iter(message.lines().map(str::trim_end));
    let is_kept = |line: &&str| is_footer(line) || is_credit(line);
    let (mut found, mut goes_on) = (Vec::<String>::new(), false);
    for (number, paragraph) in lines.split(|line| line.is_empty()).enumerate() {
        // A subject such as `fix: parse` is no trailer.
        let has_trailers = number > 0
            && paragraph.iter().any(is_kept)
            && paragraph.iter().all(|it| is_kept(it) || is_trailer(it));
        // The text of a breaking change may start after an empty line.
        goes_on &= found.last().is_some_and(|last| last.ends_with(':'));
        for line in paragraph {
            if is_breaking(line) || is_credit(line) || (has_trailers && is_trailer(line)) {
                goes_on = is_breaking(line);
                found.push((*line).into());
            } else if goes_on
                && !is_footer(line)
                && let Some(last) = found.last_mut()
            {
                last.extend([" ", line.trim_start()]);
            } else {
                goes_on = false;
                let capitalised = |it: &str| it[..1].to_uppercase() + &it[1..];
                found.extend(REFERENCE.find_iter(line).map(|it| capitalised(it.as_str())));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::footers;

    #[test]
    fn footers_are_found_as_people_write_them() {
        let cases: [(&str, &[&str]); 7] = [
            ("fix: crash (fixes #20)", &["Fixes #20"]),
            ("x\n\nNote: prose on #1, which prefixes #2.", &[]),
            (
                "x\n\nCloses #1, #2.\r\nChange-Id: I1",
                &["Closes #1, #2", "Change-Id: I1"],
            ),
            (
                "x\n\n- fixes a/b#3 and resolves #4",
                &["Fixes a/b#3", "Resolves #4"],
            ),
            (
                "fix: x\nCo-authored-by: A <a@example.com>",
                &["Co-authored-by: A <a@example.com>"],
            ),
            (
                "x\n\nBREAKING CHANGE: `a` is gone.\nUse `b`.\nFixes #5\nBye",
                &["BREAKING CHANGE: `a` is gone. Use `b`.", "Fixes #5"],
            ),
            (
                "x\n\nBREAKING CHANGES:\n\n- a\n- b\n\nBye",
                &["BREAKING CHANGES: - a - b"],
            ),
        ];
        for (message, expected) in cases {
            assert_eq!(footers(message), expected, "{message:?}");
        }
    }
}
