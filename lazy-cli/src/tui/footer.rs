//! The last line of the screen: the result of the last key, else the keys that apply.

use std::collections::HashSet;

use lazy_core::internal::frontend::CommentStatus;

use super::app::App;
use super::task::{Tab, TaskView};
use crate::ui::styled::{BOLD, DIM, Line, PLAIN, Subject, line};

pub fn footer(app: &mut App, width: usize) -> Line {
    if let Some(flash) = &app.flash {
        return line(" ", PLAIN).join(flash.clone());
    }
    let fixed = |keys: Vec<(&str, &'static str)>| {
        keys.into_iter()
            .map(|(key, does)| (key.to_owned(), does))
            .collect()
    };
    let keys: Vec<(String, &str)> = match (&app.job, &app.dialog, &mut app.task) {
        (Some(_), ..) => fixed(vec![("Esc", "stop")]),
        (_, Some(dialog), _) => dialog.keys(),
        (.., Some(view)) => fixed(task_keys(view)),
        (.., None) if app.opening.is_some() => fixed(vec![("Esc", "inbox"), ("q", "quit")]),
        (.., None) if !app.queue.entries.is_empty() => fixed(vec![
            ("Enter", "open"),
            ("j k", "move"),
            ("Q", "take out of the queue"),
            ("?", "help"),
            ("q", "quit"),
        ]),
        (.., None) => fixed(vec![
            ("Enter", "open"),
            ("j k", "move"),
            ("e", "ended tasks"),
            ("?", "help"),
            ("q", "quit"),
        ]),
    };
    let hints = keys
        .into_iter()
        .map(|(key, does)| line(format!(" {key}"), BOLD).add(format!(" {does} "), DIM));
    let fits = |all: Line, hint: Line| {
        if all.width() + hint.width() <= width {
            all.join(hint)
        } else {
            all
        }
    };
    hints.fold(Line::default(), fits)
}

/// The keys that matter most where the cursor is, and then others for as long as there is room.
fn task_keys(view: &mut TaskView) -> Vec<(&'static str, &'static str)> {
    let (mut keys, subjects) = (vec![("?", "help")], view.subjects());
    let outline = &view.review().outline;
    keys.extend(outline.in_queue().map(|_| ("Q", "take out of the queue")));
    let refusal = outline.queue_refusal().filter(|it| it.is_for_agent());
    keys.extend(refusal.map(|_| ("F", "send the refusal")));
    let has_withdrawn = !view.review().reading.withdrawn.is_empty();
    keys.extend(has_withdrawn.then_some(("W", "withdrawn")));
    let is_whole = outline.partial.is_none();
    keys.extend((!is_whole).then_some(("V", "view")));
    let in_changes = view.tab == Tab::Changes;
    let mark = view.changes.mark().filter(|_| in_changes);
    let is_pending = view
        .protected()
        .is_some_and(|file| file.approved_by.is_none());
    keys.extend(is_pending.then_some(("p", "approve")));
    match subjects.first() {
        Some(Subject::Comment(id)) => {
            let placed = view
                .review()
                .comments
                .iter()
                .find(|it| it.comment.id == *id);
            let can_apply =
                placed.is_some_and(|it| it.comment.messages().any(|m| it.can_apply(&m)));
            keys.extend(can_apply.then_some(("A", "apply")));
            match placed.map(|it| it.comment.status()) {
                Some(CommentStatus::Suggested) => keys.extend([("y", "keep"), ("x", "dismiss")]),
                Some(CommentStatus::Question) => keys.push(("K", "ask more")),
                _ => {}
            }
            keys.extend([("x", "resolve"), ("c", "reply"), ("E D", "edit, delete")]);
        }
        Some(Subject::Alert(..)) => keys.push(("!", "send or dismiss")),
        Some(Subject::Raised(_)) => keys.push(("d", "decide")),
        Some(_) if !in_changes => keys.push(("Enter", "open")),
        _ => {}
    }
    let has_suggested = view
        .review()
        .outline
        .task
        .suggested_comments()
        .next()
        .is_some();
    keys.extend(has_suggested.then_some(("y", "suggested")));
    if mark.is_some_and(|at| view.changes.book.source.plan.repeats.contains_key(&at)) {
        keys.push(("e", "read everywhere"));
    }
    keys.extend(match in_changes {
        true => [
            ("Space", "read"),
            ("j k", "hunk"),
            ("c", "comment"),
            ("s", "sign off"),
            ("a", "accept"),
            ("Tab", "report"),
        ],
        false => [
            ("Tab", "changes"),
            ("Space", "first unread"),
            ("c", "comment"),
            ("a", "accept"),
            ("Esc", "inbox"),
            ("] [", "next link"),
        ],
    });
    keys.extend([
        ("Z", "undo"),
        ("f", "send"),
        ("/", "search"),
        ("t", "file"),
        ("u", "unread"),
        ("w", "raw"),
        ("q", "quit"),
    ]);
    keys.extend(is_whole.then_some(("V", "view")));
    keys.retain(|(key, _)| is_whole || !matches!(*key, "s" | "p"));
    // A key's first meaning is the one that it has here.
    let mut listed: HashSet<&str> = HashSet::from_iter(view.undoable.is_empty().then_some("Z"));
    keys.retain(|&(key, _)| listed.insert(key));
    keys
}
