//! What each key does.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::app::App;
use super::cursor::{Cursor, Text, Way};
use super::dialog::Dialog;
use super::task::Tab;
use crate::failure::Outcome;
use crate::ui::Page;
use crate::ui::styled::{BOLD, CYAN, PLAIN, Subject, line};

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
        ("", "Showing"),
        ("u", "unread only"),
        ("w", "walkthrough or raw files"),
        ("r", "load the latest commit"),
        ("Esc", "inbox"),
        ("q", "quit"),
    ],
    &[
        ("", "Reading"),
        ("Space", "mark read, go to next unread"),
        ("m", "hunk read or unread"),
        ("v", "file read or unread"),
        ("e", "repeated edit read everywhere"),
        ("s", "sign off the group"),
        ("", "Deciding"),
        ("c C", "comment on the line, the task"),
        ("x", "resolve a comment"),
        ("d", "decide a raised item"),
        ("p", "approve a protected file"),
        ("f", "send feedback, start the agent"),
        ("X", "stop the agent"),
        ("S", "sync with the target"),
        ("a", "accept"),
        ("R", "reject"),
    ],
];

fn help(page: &mut Page) {
    let cells = |entry: Option<&(&str, &str)>| match entry.copied().unwrap_or_default() {
        ("", heading) => [line("", PLAIN), line(heading, BOLD)],
        (keys, does) => [line(keys, CYAN), line(does, PLAIN)],
    };
    page.columns(
        (0..HELP[0].len())
            .map(|row| {
                HELP.iter()
                    .flat_map(|column| cells(column.get(row)))
                    .collect()
            })
            .collect(),
    );
}

impl App {
    pub fn handle(&mut self, event: Event) -> Outcome {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => return self.press(key),
            // Anywhere else, pasted text would act as keys.
            Event::Paste(text) => self
                .dialog
                .iter_mut()
                .for_each(|dialog| dialog.paste(&text)),
            _ => {}
        }
        Ok(())
    }

    fn press(&mut self, key: KeyEvent) -> Outcome {
        self.flash = None;
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        let is_interrupt = control && key.code == KeyCode::Char('c');
        if let Some(job) = &self.job {
            if is_interrupt || key.code == KeyCode::Esc {
                job.cancel.cancel();
            }
            return Ok(());
        }
        if let Some(dialog) = self.dialog.take() {
            return dialog.press(self, key);
        }
        match key.code {
            _ if is_interrupt => self.is_over = true,
            _ if self.travel(key.code, control) || control => {}
            KeyCode::Char('q') => self.is_over = true,
            KeyCode::Char('?') => self.dialog = Some(Dialog::new("Keys", help)),
            code if self.task.is_some() => return self.press_in_task(code),
            code => return self.press_in_inbox(code),
        }
        Ok(())
    }

    /// Moves the cursor of whatever is on show. False if that is not what the key does.
    fn travel(&mut self, code: KeyCode, control: bool) -> bool {
        let (cursor, text): (&mut Cursor, &mut dyn Text) = match &mut self.task {
            Some(view) if view.tab == Tab::Changes => {
                (&mut view.changes.cursor, &mut view.changes.book)
            }
            Some(view) => (&mut view.report.cursor, &mut view.report.lines),
            None => (&mut self.inbox.pane.cursor, &mut self.inbox.pane.lines),
        };
        let page = self.height.saturating_sub(2).max(1);
        match (code, control) {
            (KeyCode::PageDown, _) | (KeyCode::Char('f'), true) => {
                cursor.scroll(text, Way::Down, page)
            }
            (KeyCode::PageUp, _) | (KeyCode::Char('b'), true) => cursor.scroll(text, Way::Up, page),
            (KeyCode::Char('d'), true) => cursor.scroll(text, Way::Down, page / 2),
            (KeyCode::Char('u'), true) => cursor.scroll(text, Way::Up, page / 2),
            (KeyCode::Home | KeyCode::Char('g'), _) => cursor.end(text, Way::Up),
            (KeyCode::End | KeyCode::Char('G'), _) => cursor.end(text, Way::Down),
            _ => return false,
        }
        if self.task.is_none() {
            self.inbox.pane.snap();
        }
        true
    }

    fn press_in_inbox(&mut self, code: KeyCode) -> Outcome {
        match code {
            KeyCode::Down | KeyCode::Char('j') => self.inbox.pane.hop(Way::Down),
            KeyCode::Up | KeyCode::Char('k') => self.inbox.pane.hop(Way::Up),
            KeyCode::Char('e') => {
                self.inbox.all = !self.inbox.all;
                return self.show_inbox();
            }
            KeyCode::Enter => {
                if let Some(Subject::Task(code)) = self.inbox.pane.subjects().first() {
                    return self.open(code);
                }
            }
            _ => {}
        }
        self.inbox.pane.snap();
        Ok(())
    }

    fn press_in_task(&mut self, code: KeyCode) -> Outcome {
        match code {
            KeyCode::Esc => self.show_inbox(),
            KeyCode::Char('r') => self.reload(true),
            KeyCode::Char('/') => self.ask_search(),
            KeyCode::Char('n') => self.next_match(Way::Down),
            KeyCode::Char('N') => self.next_match(Way::Up),
            KeyCode::Char('t') => self.ask_file(),
            KeyCode::Char('s') => self.sign_off(),
            KeyCode::Char('c') => self.comment(true),
            KeyCode::Char('C') => self.comment(false),
            KeyCode::Char('x') => self.resolve(),
            KeyCode::Char('d') => self.decide_item(),
            KeyCode::Char('p') => self.approve(),
            KeyCode::Char('f') => self.ask_send(),
            KeyCode::Char('X') => self.ask_stop(),
            KeyCode::Char('S') => self.ask_sync(),
            KeyCode::Char('a') => self.ask_accept(),
            KeyCode::Char('R') => self.ask_reject(),
            _ if self.view()?.tab == Tab::Report => self.press_in_report(code),
            _ => self.press_in_changes(code),
        }
    }

    fn press_in_report(&mut self, code: KeyCode) -> Outcome {
        let view = self.view()?;
        let report = &mut view.report;
        match code {
            KeyCode::Down | KeyCode::Char('j') => {
                _ = report.cursor.seek(&mut report.lines, Way::Down, |_| true)
            }
            KeyCode::Up | KeyCode::Char('k') => {
                _ = report.cursor.seek(&mut report.lines, Way::Up, |_| true)
            }
            KeyCode::Char(']' | '}') => report.hop(Way::Down),
            KeyCode::Char('[' | '{') => report.hop(Way::Up),
            KeyCode::Tab | KeyCode::BackTab => view.tab = Tab::Changes,
            KeyCode::Char(' ') => return self.start_reading(),
            KeyCode::Char('u' | 'w') => {
                view.tab = Tab::Changes;
                return self.press_in_changes(code);
            }
            KeyCode::Enter => match report.subjects().as_slice() {
                [Subject::Raised(_), ..] => return self.decide_item(),
                subjects => _ = subjects.iter().any(|subject| view.follow(subject)),
            },
            _ => {}
        }
        Ok(())
    }

    fn press_in_changes(&mut self, code: KeyCode) -> Outcome {
        let view = self.view()?;
        let changes = &mut view.changes;
        match code {
            KeyCode::Down => _ = changes.cursor.seek(&mut changes.book, Way::Down, |_| true),
            KeyCode::Up => _ = changes.cursor.seek(&mut changes.book, Way::Up, |_| true),
            KeyCode::Char('j') => changes.next_hunk(Way::Down),
            KeyCode::Char('k') => changes.next_hunk(Way::Up),
            KeyCode::Char(']') => changes.next_stop(Way::Down, |stop| stop.part.file().is_some()),
            KeyCode::Char('[') => changes.next_stop(Way::Up, |stop| stop.part.file().is_some()),
            KeyCode::Char('}') => changes.next_stop(Way::Down, |stop| stop.is_heading),
            KeyCode::Char('{') => changes.next_stop(Way::Up, |stop| stop.is_heading),
            KeyCode::Char('u') => changes.toggle_unread_only(),
            KeyCode::Char('w') => changes.toggle_raw(),
            KeyCode::Enter => changes.toggle_fold(),
            KeyCode::Tab | KeyCode::BackTab => view.tab = Tab::Report,
            KeyCode::Char(' ') => return self.read_hunk(),
            KeyCode::Char('m') => return self.toggle_hunk(),
            KeyCode::Char('v') => return self.toggle_file(),
            KeyCode::Char('e') => return self.read_repeats(),
            _ => {}
        }
        Ok(())
    }
}
