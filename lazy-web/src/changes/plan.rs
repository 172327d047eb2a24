//! The `ReadingPlan` as the page's scripts get it, with its prose rendered.

use std::collections::BTreeMap;

use lazy_core::Side;
use lazy_core::internal::frontend::markdown::Document;
use lazy_core::internal::frontend::text::visible_line;
use lazy_core::internal::frontend::{FileStatus, Outline, Part, ReadingPlan, ReadingScope, Region};
use maud::Markup;
use serde::Serialize;

use super::sheet::Sheet;

#[derive(Serialize)]
pub struct Plan<'a> {
    pub url: String,
    pub pin: BTreeMap<&'static str, String>,
    pub acts: bool,
    pub scoped: bool,
    pub unread: bool,
    pub files: Vec<File>,
    pub groups: Vec<Group<'a>>,
    pub steps: Vec<Step>,
    pub sheets: Vec<Sheet>,
}

impl Plan<'_> {
    /// The path of the file that `step` shows.
    pub fn label<'s>(&'s self, step: &'s Step) -> &'s str {
        let changed = step.file.map(|file| &self.files[file]);
        let label = changed.map(|file| file.label.as_ref().unwrap_or(&file.path));
        label
            .or(step.quote.as_ref().map(|quote| &quote.label))
            .map_or("", String::as_str)
    }
}

#[derive(Serialize)]
pub struct File {
    path: String,
    /// The path with its invisible characters escaped, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    status: FileStatus,
}

#[derive(Serialize)]
pub struct Group<'a> {
    #[serde(skip)]
    pub region: &'a Region,
    /// Its place in the walkthrough, from 1. Other changes has none.
    pub number: Option<usize>,
    id: &'a str,
    title: String,
    pub files: Vec<usize>,
}

#[derive(Default, Serialize)]
pub struct Step {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<Quoted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Serialize)]
struct Quoted {
    path: String,
    label: String,
    side: Side,
    lines: (u32, u32),
}

pub fn files(outline: &Outline) -> Vec<File> {
    let entries = outline.change.entries().iter();
    let files = entries.map(|entry| {
        let path = entry.path.to_text().into_owned();
        File {
            label: Some(entry.path.to_string()).filter(|label| *label != path),
            path,
            status: entry.status(),
        }
    });
    files.collect()
}

/// The groups that are shown, and every step from the page's top to its end.
pub fn steps<'a>(
    outline: &'a Outline,
    scope: &ReadingScope<'_>,
    prose: impl Fn(&Document) -> Markup,
) -> (Vec<Group<'a>>, Vec<Step>) {
    let fixed = |id: String, group| Step {
        id: Some(id),
        group,
        ..Step::default()
    };
    let (plan, regions) = (ReadingPlan::new(outline, scope), &outline.regions.list);
    let groups = plan.groups.into_iter().map(|group| {
        let region = &regions[group.region];
        Group {
            region,
            number: group.number,
            id: &region.id,
            title: visible_line(&region.title).into(),
            files: group.files,
        }
    });
    let (mut steps, mut group) = (vec![fixed("intro".into(), None)], None);
    for planned in &plan.steps {
        steps.push(match (planned.region, planned.position) {
            (Some(region), None) => {
                group = Some(group.map_or(0, |last: usize| last + 1));
                fixed(format!("group-{}", regions[region].id), group)
            }
            (Some(region), Some(position)) => Step {
                group,
                ..step(&planned.part, format!("{region}.{position}"), &prose)
            },
            (None, _) => step(&planned.part, String::new(), &prose),
        });
    }
    steps.push(fixed("end".into(), None));
    (groups.collect(), steps)
}

/// A whole file's key is its index. Any other part's is its `place` in the walkthrough.
fn step(part: &Part, place: String, prose: impl Fn(&Document) -> Markup) -> Step {
    let (key, note, quote) = match part {
        Part::Prose(document) => (None, Some(document), None),
        Part::File { file, note, quoted } => {
            let key = if quoted.is_empty() {
                file.to_string()
            } else {
                place
            };
            (Some(key), note.as_ref(), None)
        }
        Part::Snippet(snippet) => {
            let quote = Quoted {
                path: snippet.path.to_text().into(),
                label: snippet.path.to_string(),
                side: snippet.quote.side,
                lines: snippet.quote.lines.clone().into_inner(),
            };
            (Some(place), snippet.note.as_ref(), Some(quote))
        }
    };
    Step {
        key,
        file: part.file(),
        quote,
        note: note.map(|note| prose(note).into_string()),
        ..Step::default()
    }
}

/// The file or snippet whose step has this key.
pub fn part(outline: &Outline, key: &str) -> Option<Part> {
    let Some((region, part)) = key.split_once('.') else {
        return key
            .parse()
            .ok()
            .filter(|&file| file < outline.change.len())
            .map(Part::whole);
    };
    let region = outline.regions.list.get(region.parse::<usize>().ok()?)?;
    let part = region.parts.get(part.parse::<usize>().ok()?)?;
    (!matches!(part, Part::Prose(_))).then(|| part.clone())
}
