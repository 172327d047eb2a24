//! Findings among the lines of a diff.

use anstyle::Style;
use lazy_core::Side;
use lazy_core::internal::frontend::text::list;
use lazy_core::internal::frontend::{
    DetailView, FileFindings, FindingView, Level, PlacedFinding, Review, Row,
};

use super::Page;
use super::styled::{DIM, GREEN, Line, PLAIN, RED, Subject, YELLOW, line};

/// Stands between the numbers and the sign of a line that no test ran.
const UNCOVERED: char = '▒';

/// One file's findings, while it is drawn.
pub struct Findings<'a> {
    file: Option<&'a FileFindings>,
    /// Those that are still to be shown.
    left: Vec<&'a PlacedFinding>,
}

impl<'a> Findings<'a> {
    pub fn of(review: &'a Review, file: Option<usize>) -> Self {
        let file = file.and_then(|file| review.file_findings().get(&file));
        let left = file.iter().flat_map(|file| &file.placed).collect();
        Self { file, left }
    }

    /// Draws those that are about the whole file.
    pub fn above(&mut self, page: &mut Page) {
        for found in self.left.extract_if(.., |found| found.line.is_none()) {
            placed(page, found, None);
        }
    }

    /// Draws those that are on `row`.
    pub fn under(&mut self, page: &mut Page, margin: &Line, row: &Row) {
        for found in self.left.extract_if(.., |found| is_on(found, row)) {
            page.margin(margin.clone(), |page| placed(page, found, None));
        }
    }

    pub fn has_alert_in(&self, rows: &[Row]) -> bool {
        let mut alerts = self.left.iter().filter(|it| it.level == Level::Alert);
        alerts.any(|found| rows.iter().any(|row| is_on(found, row)))
    }

    /// Draws the alerts whose lines were not drawn, unless they are `shown_elsewhere`.
    pub fn below(&self, page: &mut Page, shown_elsewhere: impl Fn(Side, u32) -> bool) {
        for found in self.left.iter().filter(|it| it.level == Level::Alert) {
            if let Some((side, at)) = found.line.filter(|&(side, at)| !shown_elsewhere(side, at)) {
                let old = if side == Side::Old { "old " } else { "" };
                placed(page, found, Some(format!("{old}line {at}")));
            }
        }
    }

    /// The `numbers` of `row`, which end with a space. It becomes a mark if no test ran the line.
    pub fn gutter(&self, row: &Row, numbers: &str, style: Style) -> Line {
        let is_uncovered = (self.file.zip(row.new)).is_some_and(|(file, at)| file.is_uncovered(at));
        match numbers.strip_suffix(' ').filter(|_| is_uncovered) {
            Some(numbers) => line(numbers, style).add(UNCOVERED, YELLOW),
            None => line(numbers, style),
        }
    }
}

fn is_on(found: &PlacedFinding, row: &Row) -> bool {
    match found.line {
        Some((Side::Old, line)) => row.old == Some(line),
        Some((Side::New, line)) => row.new == Some(line),
        None => false,
    }
}

/// The bullet and the style of a finding's title.
pub fn look(level: Level, dismissed_by: Option<&String>) -> (&'static str, Style) {
    match level {
        _ if dismissed_by.is_some() => ("• ", DIM),
        Level::Alert => ("! ", RED.bold()),
        Level::Note => ("• ", YELLOW),
        Level::Good => ("✓ ", GREEN),
    }
}

/// Empty if nobody has.
pub fn dismissed_by(who: Option<&String>) -> Line {
    who.map_or_else(Line::default, |who| {
        line(format!("dismissed by {who}"), DIM)
    })
}

fn placed(page: &mut Page, found: &PlacedFinding, location: Option<String>) {
    let (bullet, style) = look(found.level, found.dismissed_by.as_ref());
    let text = Line::dotted([
        Line::sentence(&found.label, style),
        line(location.unwrap_or_default(), PLAIN),
        Line::sentence(found.text.as_deref().unwrap_or_default(), PLAIN),
        dismissed_by(found.dismissed_by.as_ref()),
    ]);
    let draw = |page: &mut Page| page.item(line(bullet, style), |page| page.say(text));
    match found.can_be_dismissed {
        true => page.about(Subject::Alert(found.code, found.place), draw),
        false => draw(page),
    }
}

/// What to say once `alert` is dismissed, or restored.
pub fn dismissal(alert: &FindingView, dismissed: bool) -> String {
    let code = alert.code;
    let places = (alert.details.iter()).filter(|it| dismissed || it.dismissed_by.is_some());
    let places = list(places.filter_map(DetailView::location), 5);
    match dismissed {
        true => format!("Dismissed {code} in {places}. {}", alert.comes_back()),
        false => format!("Restored {code} in {places}."),
    }
}
