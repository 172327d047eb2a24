//! The first screen of rows as plain markup, which is painted while the scripts load. The scripts
//! draw the same rows in the same places, and remove the preview.

use maud::{Markup, PreEscaped, html};

use super::plan::{Plan, Step};
use super::sheet::Sheet;

/// More than a tall window holds.
const ROWS: usize = 60;

/// The steps that follow the first heading. It ends at one that the script may draw closed.
pub fn draw(plan: &Plan<'_>) -> Markup {
    let first = if plan.groups.is_empty() { 1 } else { 2 };
    let (mut room, mut drawn) = (ROWS, Vec::new());
    for step in plan
        .steps
        .iter()
        .skip(first)
        .take_while(|step| step.id.is_none())
    {
        let sheet = (plan.sheets.iter()).find(|sheet| step.key.as_ref() == Some(&sheet.key));
        match sheet.filter(|sheet| room > 0 && !sheet.read.contains('1')) {
            Some(sheet) => drawn.push(file(plan, step, sheet, &mut room)),
            None if step.key.is_none() => drawn.push(note(step)),
            None => break,
        }
    }
    html! { @if room < ROWS { .preview { @for step in drawn { (step) } } } }
}

fn note(step: &Step) -> Markup {
    html! { @if let Some(note) = &step.note { .note { (PreEscaped(note)) } } }
}

fn file(plan: &Plan<'_>, step: &Step, sheet: &Sheet, room: &mut usize) -> Markup {
    let label = plan.label(step);
    let (directory, name) = label.split_at(label.rfind('/').map_or(0, |slash| slash + 1));
    let open = sheet
        .stretches
        .iter()
        .filter(|stretch| stretch.fold.is_none() && stretch.run.is_none());
    let shown = open.map_while(|stretch| {
        let markup = stretch.html.as_ref().filter(|_| *room > 0)?;
        *room = room.saturating_sub(stretch.rows.unwrap_or(0));
        Some((stretch.rows.is_some(), PreEscaped(markup)))
    });
    html! {
        section.file {
            header.head { span.chevron aria-expanded="true" {} span.path { span.directory { (directory) } span.name { (name) } } }
            (note(step))
            @for (has_rows, markup) in shown {
                @if has_rows { .rows { (markup) } } @else { .heading { span.chevron aria-expanded="true" {} .about { (markup) } } }
            }
            .foot {}
        }
    }
}
