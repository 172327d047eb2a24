//! The panel at the foot of the screen: something to read, a choice, or text to type.

use std::rc::Rc;

use ratatui::crossterm::event::{KeyCode, KeyEvent};

use super::app::App;
use super::field::Field;
use super::keys::is_interrupt;
use crate::ui::Page;
use crate::ui::failure::Outcome;
use crate::ui::styled::{Line, PLAIN, RED, line};

/// The action that an answer triggers. It gets the text that was typed or picked, if any.
type OnAnswer = Rc<dyn Fn(&mut App, &str) -> Outcome>;

/// What a dialog offers for the text that has been typed so far, best first.
type Offers = Box<dyn Fn(&str) -> Vec<String>>;

pub struct Dialog {
    pub title: String,
    /// Why the last answer was refused. What was typed is still there.
    pub error: Option<String>,
    /// The first line displayed, when not all fit.
    pub top: usize,
    body: Box<dyn Fn(&mut Page)>,
    choices: Vec<(char, &'static str, OnAnswer)>,
    prompt: Option<Prompt>,
}

struct Prompt {
    field: Field,
    verb: &'static str,
    on_answer: OnAnswer,
    /// If there are offers, the answer is the selected one.
    offers: Option<(Offers, usize)>,
    /// Whether the last key was a cancel, which must be pressed again to confirm.
    is_cancelling: bool,
}

impl Dialog {
    pub fn new(title: impl Into<String>, body: impl Fn(&mut Page) + 'static) -> Self {
        Self {
            title: title.into(),
            error: None,
            top: 0,
            body: Box::new(body),
            choices: Vec::new(),
            prompt: None,
        }
    }

    pub fn message(title: impl Into<String>, message: impl Into<String>) -> Self {
        let message = message.into();
        Self::new(title, move |page| page.message(&message))
    }

    pub fn with_choice(
        mut self,
        key: char,
        label: &'static str,
        on_answer: impl Fn(&mut App) -> Outcome + 'static,
    ) -> Self {
        self.choices
            .push((key, label, Rc::new(move |app, _| on_answer(app))));
        self
    }

    /// Asks for text. `verb` says what Enter does with it.
    pub fn with_prompt(
        self,
        verb: &'static str,
        on_answer: impl Fn(&mut App, &str) -> Outcome + 'static,
    ) -> Self {
        let prompt = Prompt {
            field: Field::default(),
            verb,
            on_answer: Rc::new(on_answer),
            offers: None,
            is_cancelling: false,
        };
        Self {
            prompt: Some(prompt),
            ..self
        }
    }

    pub fn with_offers(mut self, offers: impl Fn(&str) -> Vec<String> + 'static) -> Self {
        if let Some(prompt) = &mut self.prompt {
            prompt.offers = Some((Box::new(offers), 0));
        }
        self
    }

    /// Whether this dialog takes text, in which case its end must stay visible rather than its
    /// start.
    pub fn is_prompt(&self) -> bool {
        self.prompt.is_some()
    }

    pub fn lines(&self, width: usize) -> Vec<Line> {
        let mut page = Page::new(Some(width));
        (self.body)(&mut page);
        for text in self.error.iter().flat_map(|error| error.lines()) {
            page.say(Line::sentence(text, RED));
        }
        if let Some(Prompt { field, offers, .. }) = &self.prompt {
            let typed = field
                .lines()
                .into_iter()
                .flat_map(|text| text.fold(width.saturating_sub(2)));
            page.item(line("> ", PLAIN), |page| page.lines.extend(typed));
            if let Some((offers, picked)) = offers {
                for (at, offer) in offers(&field.text()).iter().enumerate() {
                    page.push(if at == *picked {
                        line("▸ ", PLAIN).add(offer, PLAIN.invert())
                    } else {
                        line(format!("  {offer}"), PLAIN)
                    });
                }
            }
        }
        page.lines
            .into_iter()
            .flat_map(|line| line.fold(width))
            .collect()
    }

    /// Its keys, each with what it does.
    pub fn keys(&self) -> Vec<(String, &'static str)> {
        if self
            .prompt
            .as_ref()
            .is_some_and(|prompt| prompt.is_cancelling)
        {
            return vec![
                ("Esc".into(), "again to discard the text"),
                ("←".into(), "keep writing"),
            ];
        }
        let mut keys: Vec<_> = self
            .choices
            .iter()
            .map(|(key, label, _)| (key.to_string(), *label))
            .collect();
        if let Some(prompt) = &self.prompt {
            keys.push(("Enter".into(), prompt.verb));
            keys.extend(prompt.offers.as_ref().map(|_| ("↑↓".into(), "pick")));
        }
        keys.push((
            "Esc".into(),
            if keys.is_empty() { "close" } else { "cancel" },
        ));
        keys
    }

    pub fn paste(&mut self, text: &str) {
        self.prompt
            .iter_mut()
            .for_each(|prompt| prompt.field.paste(text));
    }

    /// Handles a key, and puts itself back in `app` unless the dialog is finished.
    pub fn press(mut self, app: &mut App, key: KeyEvent) -> Outcome {
        let cancels = is_interrupt(key) || key.code == KeyCode::Esc;
        if let Some(prompt) = &mut self.prompt {
            // A single word, such as a search, is easy to retype, so discard it without
            // confirmation.
            let is_long = prompt.field.text().trim().contains(char::is_whitespace);
            prompt.is_cancelling = cancels && is_long && !prompt.is_cancelling;
        }
        let choice = self
            .choices
            .iter()
            .find(|(letter, ..)| key.code == KeyCode::Char(*letter) && key.modifiers.is_empty());
        match (&mut self.prompt, key.code) {
            (Some(prompt), _) if prompt.is_cancelling => {}
            _ if cancels => return Ok(()),
            _ if let Some((.., on_answer)) = choice => return on_answer(app, ""),
            (Some(prompt), KeyCode::Enter) if key.modifiers.is_empty() => {
                let answered = prompt
                    .answer()
                    .map_or(Ok(()), |answer| (prompt.on_answer)(app, &answer));
                if answered.is_err() {
                    app.dialog = Some(self);
                }
                return answered;
            }
            (Some(prompt), _) => prompt.press(key),
            (None, KeyCode::Down | KeyCode::Char('j')) => self.top += 1,
            (None, KeyCode::Up | KeyCode::Char('k')) => self.top = self.top.saturating_sub(1),
            (None, KeyCode::PageDown | KeyCode::Char(' ')) => self.top += 15,
            (None, KeyCode::PageUp) => self.top = self.top.saturating_sub(15),
            (None, KeyCode::End | KeyCode::Char('G')) => self.top = usize::MAX / 2,
            (None, KeyCode::Home | KeyCode::Char('g')) => self.top = 0,
            (None, KeyCode::Char('q' | 'n' | '?')) => return Ok(()),
            (None, KeyCode::Enter) if self.choices.is_empty() => return Ok(()),
            (None, _) => {}
        }
        app.dialog = Some(self);
        Ok(())
    }
}

impl Prompt {
    fn answer(&self) -> Option<String> {
        match &self.offers {
            Some((offers, picked)) => offers(&self.field.text()).into_iter().nth(*picked),
            None => Some(self.field.text()),
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.field.press(key);
        if let Some((offers, picked)) = &mut self.offers {
            *picked = match key.code {
                KeyCode::Down | KeyCode::Tab => {
                    (*picked + 1).min(offers(&self.field.text()).len().saturating_sub(1))
                }
                KeyCode::Up | KeyCode::BackTab => picked.saturating_sub(1),
                _ => 0,
            };
        }
    }
}
