//! The list of groups and files beside the code, on a wide screen.

use lazy_core::internal::frontend::{Region, Review};

use super::changes::Changes;
use crate::ui::Page;
use crate::ui::sizes::progress;
use crate::ui::styled::{BOLD, CYAN, DIM, GREEN, Line, PLAIN, line, tail};

pub const SIDEBAR_WIDTH: usize = 36;

/// The groups, and the files of the one that the cursor is in, around the cursor.
pub fn sidebar(changes: &Changes, height: usize) -> Vec<Line> {
    let (review, regions) = (changes.review(), &changes.review().outline.regions.list);
    let Some(here) = changes.region().filter(|_| !changes.raw) else {
        let all: Vec<usize> = (0..review.outline.change.len()).collect();
        return file_rows(changes, &all, height);
    };
    let (mut lines, mut files_at) = (Vec::new(), 0);
    for (number, region) in (1..).zip(regions) {
        lines.extend(heading(review, number, region, region.id == here.id));
        if region.id == here.id {
            files_at = lines.len();
        }
    }
    let room = height.saturating_sub(lines.len()).max(height / 2);
    let files = file_rows(changes, &here.files, room);
    let hidden = (files_at + files.len()).saturating_sub(height);
    lines.splice(files_at..files_at, files);
    lines.split_off(hidden)
}

/// A group's title, on as many lines as it takes.
fn heading(review: &Review, number: usize, region: &Region, is_here: bool) -> Vec<Line> {
    let (reading, style) = (&review.reading, if is_here { CYAN.bold() } else { BOLD });
    let signed = reading.is_signed(&review.outline, Some(region));
    let state = line(if signed { "signed " } else { "" }, GREEN)
        .join(progress(&reading.tally(&region.files)));
    let mut page = Page::new(Some(SIDEBAR_WIDTH.saturating_sub(state.width() + 2)));
    page.item(line(format!(" {number} "), style), |page| {
        page.say(line(&region.title, style))
    });
    let mut state = Some(state);
    let lines = page.lines.into_iter();
    lines
        .map(|title| title.spread(state.take().unwrap_or_default(), SIDEBAR_WIDTH - 1))
        .collect()
}

/// As many of `files` as there is `room` for, around the cursor's.
fn file_rows(changes: &Changes, files: &[usize], room: usize) -> Vec<Line> {
    let is_here = |file| Some(file) == changes.file();
    let here = files.iter().position(|&file| is_here(file)).unwrap_or(0);
    let first = here
        .saturating_sub(room / 2)
        .min(files.len().saturating_sub(room));
    let shown = files.iter().skip(first).take(room);
    shown
        .map(|&file| file_row(changes.review(), file, is_here(file)))
        .collect()
}

fn file_row(review: &Review, file: usize, is_here: bool) -> Line {
    let (path, tally) = (
        &review.outline.entry(file).path,
        review.reading.tally(&[file]),
    );
    let state = progress(&tally);
    let path = tail(
        &path.to_string(),
        SIDEBAR_WIDTH.saturating_sub(state.width() + 5),
    );
    let style = match (is_here, tally.unread) {
        (true, _) => PLAIN.invert(),
        (false, 0) => DIM,
        (false, _) => PLAIN,
    };
    line("   ", PLAIN)
        .add(path, style)
        .spread(state, SIDEBAR_WIDTH - 1)
}
