//! Searching the whole change, and going to a file by its name.

use std::ops::ControlFlow;

use lazy_core::Project;
use lazy_core::internal::diff::{FileDiff, Match};
use lazy_core::internal::review::{Outline, Place};

use super::app::{App, not_here};
use super::cursor::Way;
use super::dialog::Dialog;
use super::task::Tab;
use crate::failure::Outcome;
use crate::ui::styled::{Line, PLAIN, Subject};

const FILES_OFFERED: usize = 8;

impl App {
    pub fn ask_search(&mut self) -> Outcome {
        let dialog = Dialog::message("Search the whole change", "");
        self.dialog = Some(dialog.with_prompt("search", |app, text| app.search(text)));
        Ok(())
    }

    fn search(&mut self, text: &str) -> Outcome {
        let (review, project) = (self.review()?, self.project.clone());
        if text.is_empty() {
            return Err(not_here("Type what to search for."));
        }
        // The matches start at the file under the cursor, and go round.
        let (mut files, view) = (review.outline.order(), self.view()?);
        let here = files
            .iter()
            .position(|&file| Some(file) == view.changes.file());
        files.rotate_left(here.unwrap_or(0));
        let found = matches(&project, &review.outline, &files, text)?;
        if found.is_empty() {
            return Err(not_here(format!("No line of the change holds `{text}`.")));
        }
        let last = found.len() - 1;
        view.found = (found, last);
        self.next_match(Way::Down)
    }

    pub fn next_match(&mut self, way: Way) -> Outcome {
        let view = self.view()?;
        let (found, at) = &mut view.found;
        let count = Some(found.len())
            .filter(|&count| count > 0)
            .ok_or_else(|| not_here("Search with `/` first."))?;
        *at = (*at + if way == Way::Down { 1 } else { count - 1 }) % count;
        let (place, number) = (found[*at], *at + 1);
        view.follow(&Subject::Place(place));
        self.flash = Some(Line::sentence(
            &format!("Match {number} of {count}. `n` next, `N` previous."),
            PLAIN,
        ));
        Ok(())
    }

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

/// The paths that hold every word of `typed`, first those whose file names do.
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

/// The rows of `files` that hold `text`.
fn matches(
    project: &Project,
    outline: &Outline,
    files: &[usize],
    text: &str,
) -> lazy_core::Result<Vec<Place>> {
    let search = |at: usize, diff: &FileDiff<'_>| {
        diff.search(text, usize::MAX, |Match { side, line, .. }| Place {
            file: files[at],
            side,
            line,
        })
    };
    let (entries, mut found): (Vec<_>, _) = (
        files.iter().map(|&file| outline.entry(file)).collect(),
        Vec::new(),
    );
    project.each_diff(&entries, search, |places| {
        found.extend(places);
        ControlFlow::Continue(())
    })?;
    Ok(found)
}
