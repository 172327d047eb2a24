//! Lockfiles, as a table of the packages that they add, remove and change.
//!
//! A reader for each format gives every line to a package, with a role. It knows only the lines
//! that the package manager writes; any other line is unknown, and is shown if it changes.

mod accounting;
mod go;
mod indented;
mod model;
mod npm;
mod pairs;
mod pnpm;
#[cfg(test)]
mod tests;
mod toml;
mod yarn;

use self::model::{Detail, Lockfile};
use super::lines::runs;
use super::{FileFolds, Fold, FoldKind};
use crate::base::RepoPath;
use crate::diff::{FileDiff, FileKind, Mode, Side};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// Cargo, uv and Poetry.
    Toml,
    Npm,
    Pnpm,
    Yarn,
    Go,
}

impl Format {
    fn of(path: &RepoPath) -> Option<Self> {
        match path.file_name() {
            b"Cargo.lock" | b"uv.lock" | b"poetry.lock" => Some(Self::Toml),
            // What uv writes beside a script.
            name if name.ends_with(b".py.lock") => Some(Self::Toml),
            b"package-lock.json" | b"npm-shrinkwrap.json" => Some(Self::Npm),
            b"pnpm-lock.yaml" => Some(Self::Pnpm),
            b"yarn.lock" => Some(Self::Yarn),
            b"go.sum" | b"go.work.sum" => Some(Self::Go),
            _ => None,
        }
    }

    /// `None` if the lines cannot be told apart by package.
    fn read(self, text: &[u8], detail: Detail) -> Option<Lockfile<'_>> {
        let text = std::str::from_utf8(text).ok()?;
        let lines = text.strip_prefix('\u{feff}').unwrap_or(text).lines();
        let lines: Vec<&str> = lines.collect();
        match self {
            Self::Toml => Some(toml::read(&lines, detail)),
            Self::Npm => npm::read(&lines, detail),
            Self::Pnpm => Some(pnpm::read(&lines, detail)),
            Self::Yarn => Some(yarn::read(&lines, detail)),
            Self::Go => Some(go::read(&lines, detail)),
        }
    }
}

impl FileDiff<'_> {
    /// Both sides, if they can be read.
    fn lockfiles(&self, format: Format, detail: Detail) -> Option<[Lockfile<'_>; 2]> {
        let mut blobs = self.entry.old.iter().chain(&self.entry.new);
        let is_plain = matches!(
            self.kind,
            FileKind::Text {
                old: None,
                new: None
            }
        ) && blobs.all(|blob| matches!(blob.mode, Mode::File | Mode::Executable))
            && (self.entry.names()).all(|name| Format::of(name) == Some(format));
        is_plain.then_some(())?;
        Some([
            format.read(self.text(Side::Old), detail)?,
            format.read(self.text(Side::New), detail)?,
        ])
    }

    /// Each package of a lockfile that has an alert: its first changed line, from 1, and what is wrong.
    pub(crate) fn lockfile_alerts(&self) -> Vec<(Side, u32, String)> {
        let format = Format::of(&self.entry.path);
        let Some([old, new]) = format.and_then(|format| self.lockfiles(format, Detail::Packages))
        else {
            return Vec::new();
        };
        let changed = [Side::Old, Side::New].map(|side| self.is_changed_by_line(side));
        let pairs = pairs::pairs([&old, &new]);
        let alerts = pairs.iter().filter_map(|pair| {
            let (alert, package) = (pair.alert?, pair.sides[1]?);
            let first_changed = |side: Side| {
                let mut lines = pair.sides[side as usize]?.lines.iter();
                Some((
                    side,
                    lines.find(|it| changed[side as usize][it.index])?.index,
                ))
            };
            let (side, index) = first_changed(Side::New)
                .or_else(|| first_changed(Side::Old))
                .or_else(|| Some((Side::New, package.lines.first()?.index)))?;
            let release = format!("{} {}", package.name, package.version.unwrap_or_default());
            let release = release[..release.floor_char_boundary(200)].trim_end();
            Some((side, index as u32 + 1, format!("{release}: {alert}")))
        });
        alerts.collect()
    }

    /// The table of packages, and the lines that it accounts for. `None` unless this is a lockfile.
    pub fn lockfile_folds(&self) -> Option<FileFolds> {
        let format = Format::of(&self.entry.path)?;
        let sides = [Side::Old, Side::New];
        let changed = sides.map(|side| self.is_changed_by_line(side));
        let nothing_folded = || FileFolds {
            unaccounted: changed.iter().flatten().filter(|it| **it).count() as u32,
            ..FileFolds::default()
        };
        let Some([old, new]) = self.lockfiles(format, Detail::Lines) else {
            return Some(nothing_folded());
        };
        let (packages, mut verdicts) = accounting::judge([&old, &new], &changed);
        if packages.is_empty() {
            return Some(nothing_folded());
        }
        let mut unaccounted = 0;
        let lines = [0, 1].map(|n| {
            let other_endings = self.has_other_ending_by_line(sides[n]);
            for (line, verdict) in verdicts[n].iter_mut().enumerate() {
                if other_endings[line] {
                    *verdict = Verdict::Unaccounted;
                }
                unaccounted += u32::from(changed[n][line] && *verdict == Verdict::Unaccounted);
            }
            let lines = verdicts[n].iter().zip(&changed[n]);
            runs(lines.map(|(verdict, changed)| *changed && *verdict == Verdict::Accounted))
        });
        Some(FileFolds {
            folds: Fold::unless_empty(FoldKind::Lockfile, lines),
            packages,
            unaccounted,
            ..FileFolds::default()
        })
    }
}

/// What becomes of a line, if it changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    /// It is folded.
    Accounted,
    /// It is shown, because its package has an alert.
    Alert,
    Unaccounted,
}
