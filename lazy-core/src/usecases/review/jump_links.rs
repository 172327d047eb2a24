//! Finding the definitions that a report's names link to.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::Reviews;
use crate::base::Result;
use crate::diff::{Content, FileDiff, Side};
use crate::report::markdown::Name;
use crate::view::{JumpLinks, Outline, Place, ReportHistory};

#[doc(hidden)]
impl Reviews {
    /// The link target, if any, of each backticked name in the displayed report.
    pub fn jump_links(&self, outline: &Outline) -> Result<JumpLinks> {
        let mut names = ReportHistory::of(&outline.task)
            .report
            .map(|report| report.names())
            .unwrap_or_default();
        names.sort_by(|a, b| a.written.cmp(&b.written));
        names.dedup_by(|a, b| a.written == b.written);
        let mut files = outline.order();
        files.retain(|&file| !names.is_empty() && self.syntax.defines(&outline.entry(file).path));
        if files.is_empty() {
            return Ok(JumpLinks::new());
        }
        let written: Vec<&String> = names.iter().map(|name| &name.written).collect();
        self.objects
            .cached("links", (&outline.range, written, &files), || {
                self.search(outline, &names, &files)
            })
    }

    fn search(&self, outline: &Outline, names: &[Name], files: &[usize]) -> Result<JumpLinks> {
        let entries: Vec<_> = files.iter().map(|&file| outline.entry(file)).collect();
        // For each name, the first place so far, with its file's rank in the walkthrough.
        let found: Mutex<Vec<Option<(usize, Place)>>> = Mutex::new(vec![None; names.len()]);
        let lock = || found.lock().unwrap_or_else(PoisonError::into_inner);
        self.git.visit(&entries, &|rank, old, new| {
            let is_open =
                |best: &Option<(usize, Place)>| best.is_none_or(|(earlier, _)| earlier > rank);
            let mut open: Vec<usize> = lock()
                .iter()
                .enumerate()
                .filter(|(_, best)| is_open(best))
                .map(|(at, _)| at)
                .collect();
            let mut diff = None;
            for (side, content) in [(Side::New, new), (Side::Old, old)] {
                let Content::Bytes(bytes) = content else {
                    continue;
                };
                let text = String::from_utf8_lossy(bytes);
                if !open.iter().any(|&at| has_word(&text, &names[at].name)) {
                    continue;
                }
                let diff = diff.get_or_insert_with(|| FileDiff::new(entries[rank], old, new));
                let definitions = self
                    .syntax
                    .definitions(&entries[rank].path, diff.text(side));
                open.retain(|&at| {
                    let place = Place::of(&names[at], &definitions, diff, files[rank], side);
                    if let (Some(place), best) = (place, &mut lock()[at])
                        && is_open(best)
                    {
                        *best = Some((rank, place));
                    }
                    place.is_none()
                });
            }
            ControlFlow::Continue(())
        })?;
        let places = lock().clone().into_iter().zip(names);
        Ok(places
            .filter_map(|(best, name)| Some((name.written.clone(), best?.1)))
            .collect())
    }
}

/// Whether `word` occurs in `text`, other than as part of a longer name.
fn has_word(text: &str, word: &str) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let alone = |(at, _): (usize, &str)| {
        !text[..at].ends_with(in_name) && !text[at + word.len()..].starts_with(in_name)
    };
    text.contains(word) && text.match_indices(word).any(alone)
}
