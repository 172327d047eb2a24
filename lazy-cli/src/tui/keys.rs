//! What each key does.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::app::{App, not_here};
use super::cursor::{Cursor, Text, Way};
use super::dialog::Dialog;
use super::help::help;
use super::task::Tab;
use crate::ui::failure::Outcome;
use crate::ui::styled::Subject;

pub fn is_interrupt(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL)
}

impl App {
    pub fn handle(&mut self, event: Event) -> Outcome {
        if let Some(opening) = self.opening.as_mut().filter(|_| self.dialog.is_none()) {
            // After another held key, `q` may be text for the prompt that the earlier key opens.
            let key = event.as_key_event().filter(|_| opening.held.is_empty());
            match key.map(|key| key.code) {
                _ if event.as_key_event().is_some_and(is_interrupt) => self.is_over = true,
                Some(KeyCode::Char('q')) => self.is_over = true,
                Some(KeyCode::Esc) => return self.show_inbox(),
                _ if event.is_key() || event.is_paste() => opening.held.push(event),
                _ => {}
            }
            return Ok(());
        }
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

        if let Some(job) = &self.job {
            if is_interrupt(key) || key.code == KeyCode::Esc {
                job.cancel.cancel();
            }
            return Ok(());
        }
        if let Some(dialog) = self.dialog.take() {
            return dialog.press(self, key);
        }
        match key.code {
            _ if is_interrupt(key) => self.is_over = true,
            _ if self.travel(key.code, control) || control => {}
            KeyCode::Char('q') => self.is_over = true,
            KeyCode::Char('?') => self.dialog = Some(Dialog::new("Keys", help)),
            code if self.task.is_some() => return self.press_in_task(code),
            code => return self.press_in_inbox(code),
        }
        Ok(())
    }

    /// Moves the cursor of the current view. Returns false if the key is not a movement key.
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
            KeyCode::Char('Q') => {
                if let Some(Subject::Task(code)) = self.inbox.pane.subjects().first() {
                    return self.ask_cancel(code.clone());
                }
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
        if self.press_in_part(code)? {
            return Ok(());
        }
        match code {
            KeyCode::Esc => self.show_inbox(),
            KeyCode::Char('V') => self.ask_selection(),
            KeyCode::Char('W') => self.show_withdrawn(),
            KeyCode::Char('r') => self.reload(true),
            KeyCode::Char('/') => self.ask_search(),
            KeyCode::Char('n') => self.next_match(Way::Down),
            KeyCode::Char('N') => self.next_match(Way::Up),
            KeyCode::Char('t') => self.ask_file(),
            KeyCode::Char('s') => self.sign_off(),
            KeyCode::Char('c') => self.comment(true),
            KeyCode::Char('C') => self.comment(false),
            KeyCode::Char('x') => self.dismiss_or_resolve(),
            KeyCode::Char('y') => self.keep(),
            KeyCode::Char('o') => self.ask_second_opinion(),
            KeyCode::Char('K') => self.ask_question(),
            KeyCode::Char('O') => self.ask_reopen(),
            KeyCode::Char('E') => self.ask_edit(),
            KeyCode::Char('D') => self.ask_delete(),
            KeyCode::Char('i') => self.ask_suggestion(),
            KeyCode::Char('A') => self.ask_apply(),
            KeyCode::Char('Z') => self.undo(),
            KeyCode::Char('d') => self.decide_item(),
            KeyCode::Char('!') => self.ask_alert(),
            KeyCode::Char('p') => self.approve(),
            KeyCode::Char('f') => self.ask_send(),
            KeyCode::Char('X') => self.ask_stop(),
            KeyCode::Char('S') => self.ask_sync(),
            KeyCode::Char('a') => self.ask_accept(),
            KeyCode::Char('Q') => {
                let code = self.view()?.code().clone();
                self.ask_cancel(code)
            }
            KeyCode::Char('F') => self.send_refusal(),
            KeyCode::Char('R') => self.ask_reject(),
            KeyCode::Char('U') => self.ask_revert(),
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
                [Subject::Alert(..), ..] => return self.ask_alert(),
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
            KeyCode::Char(']') => changes.next_step(Way::Down, |step| step.part.file().is_some()),
            KeyCode::Char('[') => changes.next_step(Way::Up, |step| step.part.file().is_some()),
            KeyCode::Char('}') => changes.next_step(Way::Down, |step| step.is_heading()),
            KeyCode::Char('{') => changes.next_step(Way::Up, |step| step.is_heading()),
            KeyCode::Char('u') => changes.toggle_unread_only(),
            KeyCode::Char('w') => changes.toggle_raw(),
            KeyCode::Enter | KeyCode::Char('z') => changes.toggle_fold(),
            KeyCode::Char('%') => {
                let end = changes.other_end();
                changes.go_to_line(end.ok_or_else(|| not_here("This hunk has no moved code."))?);
            }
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
