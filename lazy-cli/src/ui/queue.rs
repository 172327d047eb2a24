//! The queue as styled lines.

use lazy_core::internal::frontend::{Outline, QueueProgress};

use super::Page;
use super::styled::{DIM, Line, RED, YELLOW, line};

/// How many of the running step's last lines are shown.
const LAST_LINES: usize = 5;

pub fn progress(page: &mut Page, progress: &QueueProgress) {
    if progress.step.is_empty() {
        return;
    }
    page.gap();
    page.say(Line::sentence(&progress.step, YELLOW));
    let lines = Vec::from_iter(progress.output.lines());
    page.indent(|page| {
        for text in &lines[lines.len().saturating_sub(LAST_LINES)..] {
            page.push(line(text, DIM).clip(page.width()));
        }
    });
}

/// The task's place in the queue, or why the queue did not land it.
pub fn state(page: &mut Page, outline: &Outline) {
    if let Some(entry) = outline.in_queue() {
        let (state, by) = (entry.state(), &entry.by);
        page.say(line(
            format!("In the queue, {state}. Queued by {by}."),
            YELLOW,
        ));
    }
    let notes = outline.task.queue.landing_notes();
    notes.iter().for_each(|note| page.message(note));
    if let Some(refusal) = outline.queue_refusal() {
        page.section("The queue did not land it", |page| {
            for blocker in refusal.blockers() {
                page.item(line("✗ ", RED), |page| page.message(blocker.message()));
            }
        });
    }
}
