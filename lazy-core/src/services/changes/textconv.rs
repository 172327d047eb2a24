//! Showing binary files through the `textconv` commands that the target's attributes choose.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::{BranchName, Result};
use crate::diff::{Content, Entry, FileDiff, FileKind, FileSummary, ObjectId, Side};
use crate::ports::Textconv;
use crate::services::Changes;
use crate::task::CommitRange;
use crate::view::Outline;

/// The commit whose attributes select a command, and the commit that is checked out for it to run
/// in.
#[derive(Serialize)]
struct ConverterSource {
    tip: ObjectId,
    scripts: ObjectId,
}

/// The driver and the summary of each file of a change that has a converted diff, by its index.
type Summaries = BTreeMap<usize, (String, FileSummary)>;

/// Runs `textconv` on the entries that have a converter.
pub(crate) struct Converter<'a> {
    textconv: Box<dyn Textconv + 'a>,
    /// The driver of each entry that has one, by its index.
    drivers: BTreeMap<usize, String>,
}

impl Converter<'_> {
    /// Calls `work` with the converted diff of the entry `at`, or with `stored` if there is none.
    pub fn with_diff<T>(
        &self,
        at: usize,
        stored: &FileDiff<'_>,
        work: impl FnOnce(&FileDiff<'_>) -> T,
    ) -> T {
        let is_binary = matches!(stored.kind(), FileKind::Binary { .. });
        let Some(driver) = self.drivers.get(&at).filter(|_| is_binary) else {
            return work(stored);
        };
        let entry = stored.entry();
        let texts = [Side::Old, Side::New].map(|side| {
            let blob = entry.blob(side);
            blob.map(|blob| self.textconv.convert(driver, &entry.path, &blob.id))
        });
        let sides = texts.each_ref().map(|text| match text {
            Some(text) => text.as_deref().map(Content::Bytes),
            None => Some(Content::Absent),
        });
        match sides {
            [Some(old), Some(new)] => work(
                stored
                    .converted(driver, old, new)
                    .as_ref()
                    .unwrap_or(stored),
            ),
            _ => work(stored),
        }
    }
}

impl Changes {
    /// The summary of each file of the change of `range`, as it is shown for a task on `target`.
    pub(crate) fn shown_summaries(
        &self,
        target: &BranchName,
        range: &CommitRange,
    ) -> Result<Vec<FileSummary>> {
        let mut summaries = self.objects.summaries(range)?;
        let is_binary = |summary: &FileSummary| matches!(summary.kind, FileKind::Binary { .. });
        if summaries.iter().any(is_binary)
            && let Some((_, converted)) = self.converted(target, range)?
        {
            for (file, (_, summary)) in converted {
                summaries[file] = summary;
            }
        }
        Ok(summaries)
    }

    /// `None` unless one of `entries` is a file of `outline` that has a converted diff.
    pub(crate) fn converter(
        &self,
        outline: &Outline,
        entries: &[&Entry],
    ) -> Result<Option<Converter<'_>>> {
        let converted = |range| self.converted(&outline.task.target, range);
        let converted = outline.range.as_ref().map(converted).transpose()?;
        let Some((source, summaries)) = converted.flatten() else {
            return Ok(None);
        };
        let driver = |(at, entry): (usize, &&Entry)| {
            let file = outline.change.position(&entry.path)?;
            let (driver, _) = summaries.get(&file)?;
            (outline.entry(file) == *entry).then(|| (at, driver.clone()))
        };
        let drivers = BTreeMap::from_iter(entries.iter().enumerate().filter_map(driver));
        if drivers.is_empty() {
            return Ok(None);
        }
        let textconv = self.converters.open(&source.tip, &source.scripts)?;
        Ok(Some(Converter { textconv, drivers }))
    }

    /// Only summaries are cached, never the text, because a converter may decrypt secrets.
    fn converted(
        &self,
        target: &BranchName,
        range: &CommitRange,
    ) -> Result<Option<(ConverterSource, Summaries)>> {
        let setup = self.git.target_setup(target)?;
        if !setup.has_textconv {
            return Ok(None);
        }
        let Some((tip, scripts)) = self
            .branches
            .tip(target)?
            .zip(self.branches.top_level_tip(target)?)
        else {
            return Ok(None);
        };
        let source = ConverterSource { tip, scripts };
        let summaries = self
            .objects
            .cached("converted", (range, &source, setup.rules), || {
                let change = self.objects.change(range)?;
                let textconv = self.converters.open(&source.tip, &source.scripts)?;
                let paths = Vec::from_iter(change.entries().iter().map(|entry| &entry.path));
                let (files, drivers): (Vec<usize>, Vec<String>) = (0..change.len())
                    .zip(textconv.drivers(&paths)?)
                    .filter_map(|(file, driver)| Some((file, driver?)))
                    .unzip();
                let entries = Vec::from_iter(files.iter().map(|&file| &change.entries()[file]));
                let drivers = drivers.into_iter().enumerate().collect();
                let converter = Converter { textconv, drivers };
                let summaries = self.objects.map_files(&entries, |at, old, new| {
                    let stored = FileDiff::new(entries[at], old, new);
                    let summary = |diff: &FileDiff<'_>| {
                        (diff.kind() != stored.kind()).then(|| diff.summary())
                    };
                    let summary = converter.with_diff(at, &stored, summary)?;
                    Some((files[at], (converter.drivers[&at].clone(), summary)))
                })?;
                Ok(Summaries::from_iter(summaries.into_iter().flatten()))
            })?;
        Ok(Some((source, summaries)))
    }
}
