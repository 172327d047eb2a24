//! The checks on a report that need neither the change nor the artifacts.

use super::Report;
use crate::base::{Problem, RaisedId, quoted, text};
use crate::walkthrough::Group;

/// The most text that a report may hold.
pub const MAX_REPORT_BYTES: usize = 1 << 20;
/// The most screenshots that a report may show.
pub const MAX_SCREENSHOTS: usize = 32;

/// Every problem in the report, except those of its groups and of its screenshots' artifacts.
pub fn validate(report: &Report, known_raised_ids: &[String]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let bytes = text_bytes(report);
    if bytes > MAX_REPORT_BYTES {
        let limit = text::size(MAX_REPORT_BYTES as u64);
        let message = format!(
            "it holds {bytes} bytes of text, and the limit is {limit}. \
             Shorten it, and attach long output with lazy_artifact_add."
        );
        problems.push(Problem::new("report", message));
    }
    if report.sections.is_empty() {
        let message = "a report needs at least one section. Add one, with a kind and a body.";
        problems.push(Problem::new("sections", message));
    }
    for (index, section) in report.sections.iter().enumerate() {
        if section.body.trim().is_empty() {
            let kind = section.kind;
            let message = format!("the {kind} section is blank. Write it, or leave it out.");
            problems.push(Problem::new(format!("sections[{index}].body"), message));
        }
    }
    if let Some(presentation) = &report.presentation {
        let screenshots = presentation.screenshots().map_or(0, <[_]>::len);
        if presentation.groups().is_none() && screenshots == 0 {
            let message = "it has neither groups nor screenshots. Add either, or leave it out.";
            problems.push(Problem::new("presentation", message));
        }
        if screenshots > MAX_SCREENSHOTS {
            let message = format!(
                "{screenshots} screenshots were sent, and the limit is {MAX_SCREENSHOTS}. \
                 Keep those that a reviewer most needs."
            );
            problems.push(Problem::new("presentation.screenshots", message));
        }
    }
    for (index, id) in report.raised_item_ids.iter().enumerate() {
        let is_known = |id| {
            known_raised_ids
                .iter()
                .any(|known| RaisedId::parse(known) == Some(id))
        };
        if !RaisedId::parse(id).is_some_and(is_known) {
            let fix = match known_raised_ids {
                [] => "Nothing has been raised: call lazy_raise first, or leave the id out".into(),
                known => format!("Its raised items are: {}", text::list(known, 20)),
            };
            let message = format!("{} is not a raised item of this task. {fix}.", quoted(id));
            problems.push(Problem::new(format!("raised_item_ids[{index}]"), message));
        }
    }
    problems
}

/// The agent's own words are counted, and not the JSON around them.
fn text_bytes(report: &Report) -> usize {
    let presentation = report.presentation.iter();
    let groups = presentation.clone().flat_map(|p| p.groups.iter().flatten());
    let screenshots = presentation.flat_map(|p| p.screenshots.iter().flatten());
    (report.sections.iter().map(|section| section.body()))
        .chain(report.raised_item_ids.iter().map(String::as_str))
        .chain(groups.flat_map(Group::texts))
        .chain(
            screenshots.flat_map(|image| [image.artifact(), image.caption().unwrap_or_default()]),
        )
        .map(str::len)
        .sum()
}
