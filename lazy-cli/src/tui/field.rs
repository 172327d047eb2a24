//! A field that text is typed into.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::ui::styled::{Line, PLAIN, line};

#[derive(Debug, Default)]
pub struct Field {
    before: String,
    after: String,
}

impl Field {
    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    pub fn paste(&mut self, text: &str) {
        self.before += &text.replace("\r\n", "\n").replace('\r', "\n");
    }

    /// Applies the keys that a shell's prompt takes.
    pub fn press(&mut self, key: KeyEvent) {
        let Self { before, after } = self;
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => before.push('\n'),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = before.pop(),
            (KeyCode::Delete, _) if !after.is_empty() => _ = after.remove(0),
            (KeyCode::Left, _) => before.pop().into_iter().for_each(|c| after.insert(0, c)),
            (KeyCode::Right, _) if !after.is_empty() => before.push(after.remove(0)),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => {
                after.insert_str(0, &std::mem::take(before))
            }
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => {
                before.push_str(&std::mem::take(after))
            }
            (KeyCode::Char('u'), true) => before.clear(),
            (KeyCode::Char('k'), true) => after.clear(),
            (KeyCode::Char('w'), true) => {
                before.truncate(
                    before
                        .trim_end()
                        .trim_end_matches(|c: char| !c.is_whitespace())
                        .len(),
                );
            }
            (KeyCode::Char(c), false) => before.push(c),
            _ => {}
        }
    }

    /// Its lines, with a block where the next character goes.
    pub fn lines(&self) -> Vec<Line> {
        let under = self.after.chars().next().filter(|&c| c != '\n');
        let (before, after) = (
            self.before.split('\n'),
            &self.after[under.map_or(0, char::len_utf8)..],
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
