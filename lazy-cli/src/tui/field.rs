//! A field that text is typed into.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use crate::ui::styled::{Line, PLAIN, line};

#[derive(Debug, Default)]
pub struct Field(Input);

impl Field {
    pub fn text(&self) -> String {
        self.0.value().into()
    }

    pub fn paste(&mut self, text: &str) {
        let (before, after) = self.around_cursor();
        let before = before.to_owned() + &text.replace("\r\n", "\n").replace('\r', "\n");
        let cursor = before.chars().count();
        self.0 = Input::new(before + after).with_cursor(cursor);
    }

    /// Applies the keys that a shell's prompt takes.
    pub fn press(&mut self, key: KeyEvent) {
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => self.paste("\n"),
            // tui-input would delete the text after the cursor too.
            (KeyCode::Char('u'), true) => {
                self.0 = Input::from(self.around_cursor().1).with_cursor(0)
            }
            _ => _ = self.0.handle_event(&Event::Key(key)),
        }
    }

    fn around_cursor(&self) -> (&str, &str) {
        let text = self.0.value();
        let cursor = text.char_indices().nth(self.0.cursor());
        text.split_at(cursor.map_or(text.len(), |(at, _)| at))
    }

    /// Its lines, with a block where the next character goes.
    pub fn lines(&self) -> Vec<Line> {
        let (before, after) = self.around_cursor();
        let under = after.chars().next().filter(|&c| c != '\n');
        let (before, after) = (
            before.split('\n'),
            &after[under.map_or(0, char::len_utf8)..],
        );
        let mut lines: Vec<Line> = before.map(|text| line(text, PLAIN)).collect();
        let mut after = after.split('\n');
        let current = lines
            .pop()
            .unwrap_or_default()
            .add(under.unwrap_or(' '), PLAIN.invert());
        lines.push(current.add(after.next().unwrap_or_default(), PLAIN));
        lines.extend(after.map(|text| line(text, PLAIN)));
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_edited_where_the_cursor_is() {
        let mut field = Field::default();
        field.paste("one\r\ntwo 修正");
        for code in [
            KeyCode::Left,
            KeyCode::Backspace,
            KeyCode::Char('é'),
            KeyCode::Delete,
        ] {
            field.press(code.into());
        }
        assert_eq!(field.text(), "one\ntwo é");
        field.press(KeyEvent::new(KeyCode::Char('w'), KeyModifiers::CONTROL));
        assert_eq!(field.text(), "one\ntwo ");
    }
}
