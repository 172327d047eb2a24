//! The list of keys that `?` shows.

use crate::ui::Page;
use crate::ui::styled::{BOLD, CYAN, PLAIN, line};

const HELP: [&[(&str, &str)]; 2] = [
    &[
        ("", "Moving"),
        ("Tab", "report or changes"),
        ("↓ ↑", "line"),
        ("PgDn PgUp", "page (or Ctrl-D, Ctrl-U)"),
        ("g G", "start, end"),
        ("j k", "next, previous hunk"),
        ("] [", "file"),
        ("} {", "group"),
        ("t", "go to file"),
        ("/ n N", "search, next, previous"),
        ("Enter", "follow a link; unfold"),
        ("%", "other end of a move"),
        ("", "Showing"),
        ("u", "unread only"),
        ("w", "walkthrough or raw files"),
        ("V", "since review, turn, commit"),
        ("r", "load the latest commit"),
        ("Esc", "inbox"),
        ("q", "quit"),
        ("o K", "second opinion; ask the agent"),
    ],
    &[
        ("", "Reading"),
        ("Space", "page down, then mark read"),
        ("m", "hunk read or unread"),
        ("v", "file read or unread"),
        ("e", "repeated edit read everywhere"),
        ("W", "see withdrawn hunks"),
        ("s Z", "sign off the group; undo"),
        ("", "Deciding"),
        ("c C", "comment or reply; on the task"),
        ("x O", "resolve, reopen a comment"),
        ("y x", "keep, dismiss a suggested one"),
        ("E D", "edit, delete your comment"),
        ("i A", "suggest a change, commit it"),
        ("d !", "decide a raised item, an alert"),
        ("p", "approve a protected file"),
        ("f F", "send feedback, a refusal"),
        ("X", "stop the agent"),
        ("S", "sync with the target"),
        ("a Q", "accept, take out of the queue"),
        ("R U", "reject; revert if accepted"),
    ],
];

pub fn help(page: &mut Page) {
    let cells = |entry: Option<&(&str, &str)>| match entry.copied().unwrap_or_default() {
        ("", heading) => [line("", PLAIN), line(heading, BOLD)],
        (keys, does) => [line(keys, CYAN), line(does, PLAIN)],
    };
    page.columns(
        (0..HELP[0].len().max(HELP[1].len()))
            .map(|row| {
                HELP.iter()
                    .flat_map(|column| cells(column.get(row)))
                    .collect()
            })
            .collect(),
    );
}
