//! Folds as styled lines: the row that stands for folded lines, and a lockfile's table.

use lazy_core::PackageChange;
use lazy_core::internal::frontend::text::{count, visible_line};
use lazy_core::internal::frontend::{FoldLabel, ToRead};

use super::Page;
use super::styled::{BOLD, CYAN, DIM, GREEN, Line, PLAIN, RED, Subject, YELLOW, line};

/// `40 lines moved to src/b.rs:3 · parse · Parser → top level`.
pub fn label(FoldLabel { words, link, notes }: FoldLabel) -> Line {
    let mut said = line(words, CYAN);
    if let Some((place, name)) = link {
        let link = line(name, CYAN.underline()).about(&Subject::Place(place));
        said = said.add(" ", PLAIN).join(link);
    }
    Line::dotted(std::iter::once(said).chain(notes.iter().map(|note| line(note, DIM))))
}

/// `212 lines to read, of 4,310`, if anything is folded.
pub fn to_read(lines: &ToRead) -> Line {
    match lines.has_folds() {
        true => line(lines, BOLD),
        false => Line::default(),
    }
}

/// `folded: 120 moved, 8 repeated`, if anything is.
pub fn reasons(lines: &ToRead) -> Line {
    match lines.has_folds() {
        true => line(format!("folded: {}", lines.reasons()), CYAN),
        false => Line::default(),
    }
}

/// `2 packages with an alert`, if any has one.
pub fn alerts(packages: &[PackageChange]) -> Line {
    match packages.iter().filter(|it| it.alert.is_some()).count() {
        0 => Line::default(),
        n => line(format!("{} with an alert", count(n, "package")), RED.bold()),
    }
}

pub fn packages(page: &mut Page, packages: &[PackageChange]) {
    let row = |package: &PackageChange| {
        let sign = match (&package.from, &package.to) {
            (None, _) => line("+", GREEN),
            (_, None) => line("-", RED),
            _ => line("~", YELLOW),
        };
        let versions = package.from.iter().chain(&package.to);
        let versions = Vec::from_iter(versions.map(|version| visible_line(version)));
        let alert = visible_line(package.alert.as_deref().unwrap_or_default());
        vec![
            sign,
            line(visible_line(&package.name), PLAIN),
            Line::dotted([line(versions.join(" → "), PLAIN), line(alert, RED.bold())]),
        ]
    };
    if !packages.is_empty() {
        page.columns(packages.iter().map(row).collect());
    }
}
