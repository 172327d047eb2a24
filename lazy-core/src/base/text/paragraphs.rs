//! The parts of one of lazy's messages, for a frontend that lays them out itself.

/// One part of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Paragraph<'a> {
    Text(String),
    /// What [`bullets`](super::bullets) wrote.
    List(Vec<&'a str>),
    /// Indented lines, or a run's transcript.
    Verbatim(String),
}

/// Splits `message` at its empty lines and its lists, and joins the lines that were wrapped for a
/// terminal. A transcript may hold any text, so it runs to the end of the message.
pub fn paragraphs(message: &str) -> Vec<Paragraph<'_>> {
    let (prose, transcript) = match message.split_once("\n\n  command: ") {
        Some((prose, rest)) => (prose, Some(format!("  command: {rest}"))),
        None => (message, None),
    };
    let (mut all, mut continues) = (Vec::new(), false);
    for line in prose.lines() {
        let item = (line.strip_prefix("  - ")).or_else(|| line.strip_prefix("  ... "));
        match (all.last_mut().filter(|_| continues), item) {
            _ if line.trim().is_empty() => {}
            (Some(Paragraph::List(items)), Some(item)) => items.push(item),
            (_, Some(item)) => all.push(Paragraph::List(vec![item])),
            (Some(Paragraph::Verbatim(text)), _) if line.starts_with("  ") => {
                *text += &format!("\n{line}");
            }
            _ if line.starts_with("  ") => all.push(Paragraph::Verbatim(line.into())),
            (Some(Paragraph::Text(text)), _) if is_wrapped(line) => *text += &format!(" {line}"),
            _ => all.push(Paragraph::Text(line.into())),
        }
        continues = !line.trim().is_empty();
    }
    all.extend(transcript.map(Paragraph::Verbatim));
    all
}

/// Whether `line` starts in mid-sentence, unlike `fatal: no such ref`.
fn is_wrapped(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    first.starts_with(char::is_lowercase) && !first.contains(':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_lines_are_joined_and_lists_and_output_are_kept_apart() {
        let message = "It failed in the task's\nown worktree:\n  - a\n  ... and 2 more\nfatal: no\n\n  git gc\n\n  command: make\n\n  - x\nand y";
        assert_eq!(
            paragraphs(message),
            [
                Paragraph::Text("It failed in the task's own worktree:".into()),
                Paragraph::List(vec!["a", "and 2 more"]),
                Paragraph::Text("fatal: no".into()),
                Paragraph::Verbatim("  git gc".into()),
                Paragraph::Verbatim("  command: make\n\n  - x\nand y".into()),
            ]
        );
    }
}
