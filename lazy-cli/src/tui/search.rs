//! Searching the whole change in the background.

use std::ops::ControlFlow;

use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{FileDiff, Match, Outline, Place};
use lazy_core::{Cancel, Project};

use super::app::{App, not_here};
use super::cursor::{At, Way};
use super::dialog::Dialog;
use super::task::{Tab, TaskView};
use crate::ui::failure::Outcome;
use crate::ui::styled::{Line, PLAIN, Subject};

/// The last search. Dropping it stops it.
#[derive(Default)]
pub struct Search {
    cancel: Cancel,
    /// `None` while it runs, and never empty.
    found: Option<Vec<Place>>,
    /// The match that was last visited.
    at: Option<usize>,
}

impl Search {
    pub fn is_running(&self) -> bool {
        self.found.is_none()
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl App {
    pub fn ask_search(&mut self) -> Outcome {
        let dialog = Dialog::message("Search the whole change", "");
        self.dialog = Some(dialog.with_prompt("search", |app, text| app.search(text.into())));
        Ok(())
    }

    fn search(&mut self, text: String) -> Outcome {
        if text.is_empty() {
            return Err(not_here("Type what to search for."));
        }
        // The matches start at the file under the cursor, and wrap around.
        let (review, view) = (self.review()?, self.view()?);
        let mut files = review.outline.order();
        let here = files
            .iter()
            .position(|&file| Some(file) == view.changes.file());
        files.rotate_left(here.unwrap_or(0));
        let (from, wanted) = (position(view), text.clone());
        let cancel = view.search.insert(Search::default()).cancel.clone();
        let cancelled = cancel.clone();
        self.spawn(
            move |project, _| matches(project, &review.outline, &files, &wanted, &cancel),
            move |app, found| match cancelled.is_cancelled() {
                true => Ok(()),
                false => app.show_matches(&text, found, from),
            },
        );
        Ok(())
    }

    /// Goes to the first match, unless the cursor has moved since the search started at `from`.
    fn show_matches(
        &mut self,
        text: &str,
        found: lazy_core::Result<Vec<Place>>,
        from: Position,
    ) -> Outcome {
        let is_busy = self.dialog.is_some() || self.job.is_some();
        let view = self.view()?;
        view.search = None;
        let found = found?;
        if found.is_empty() {
            return Err(not_here(format!(
                "No line of the change contains `{text}`."
            )));
        }
        let lines = count(found.len(), "line");
        view.search.insert(Search::default()).found = Some(found);
        match is_busy || position(view) != from {
            true => self.done(
                format!("Found `{text}` in {lines}. `n` goes to the first."),
                &[],
            ),
            false => self.next_match(Way::Down),
        }
    }

    pub fn next_match(&mut self, way: Way) -> Outcome {
        let view = self.view()?;
        let search = view
            .search
            .as_mut()
            .ok_or_else(|| not_here("Search with `/` first."))?;
        let found = search
            .found
            .as_ref()
            .ok_or_else(|| not_here("The search is still running."))?;
        let count = found.len();
        let at = match way {
            Way::Down => search.at.map_or(0, |at| (at + 1) % count),
            Way::Up => (search.at.unwrap_or(0) + count - 1) % count,
        };
        let place = found[*search.at.insert(at)];
        view.follow(&Subject::Place(place));
        let said = format!("Match {} of {count}. `n` next, `N` previous.", at + 1);
        self.flash = Some(Line::sentence(&said, PLAIN));
        Ok(())
    }
}

/// The current tab, and the cursor of each tab.
type Position = (Tab, [At; 2]);

fn position(view: &TaskView) -> Position {
    (view.tab, [view.report.cursor.at, view.changes.cursor.at])
}

/// The rows of `files` that contain `text`.
fn matches(
    project: &Project,
    outline: &Outline,
    files: &[usize],
    text: &str,
    cancel: &Cancel,
) -> lazy_core::Result<Vec<Place>> {
    let search = |at: usize, diff: &FileDiff<'_>| {
        let file = files[at];
        diff.search(text, usize::MAX, |Match { side, line, .. }| Place {
            file,
            side,
            line,
        })
    };
    let entries: Vec<_> = files.iter().map(|&file| outline.entry(file)).collect();
    let mut found = Vec::new();
    project
        .reviews()
        .each_diff(outline, &entries, search, |places| {
            found.extend(places);
            match cancel.is_cancelled() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
    Ok(found)
}
