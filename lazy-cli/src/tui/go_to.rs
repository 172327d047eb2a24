//! Going to a file by its name.

use super::app::App;
use super::dialog::Dialog;
use super::task::Tab;
use crate::ui::failure::Outcome;

const FILES_OFFERED: usize = 8;

impl App {
    pub fn ask_file(&mut self) -> Outcome {
        let review = self.review()?;
        let name = |file| review.outline.entry(file).path.to_text().into_owned();
        let paths: Vec<String> = review.outline.order().into_iter().map(name).collect();
        let dialog = Dialog::message("Go to file", "").with_prompt("go", |app, path| {
            let view = app.view()?;
            view.changes.go_to_file(view.review().outline.file(path)?);
            view.tab = Tab::Changes;
            Ok(())
        });
        self.dialog = Some(dialog.with_offers(move |typed| offers(&paths, typed)));
        Ok(())
    }
}

/// The paths that contain every word of `typed`. Matches in the file name come first.
fn offers(paths: &[String], typed: &str) -> Vec<String> {
    let typed = typed.to_lowercase();
    let holds = |text: &str| {
        let text = text.to_lowercase();
        typed.split_whitespace().all(|word| text.contains(word))
    };
    let mut found: Vec<&String> = paths.iter().filter(|path| holds(path)).collect();
    found.sort_by_cached_key(|path| !path.rsplit('/').next().is_some_and(holds));
    found.into_iter().take(FILES_OFFERED).cloned().collect()
}
