//! A task's pull request and its CI, as styled lines.

use lazy_core::CiState;
use lazy_core::internal::frontend::{Badge, Outline};

use super::Page;
use super::inbox::style_of;
use super::styled::{DIM, Line, PLAIN, line};

/// Without `all_jobs`, those that passed are left out.
pub fn draw(page: &mut Page, outline: &Outline, all_jobs: bool) {
    let (code, badges) = (&outline.task.code, outline.pull_badges());
    let Some(pull) = &outline.task.pull_request else {
        return;
    };
    let labels = badges
        .iter()
        .map(|badge| line(badge, style_of(badge.tone())).unbroken());
    page.say(Line::dotted(
        labels.chain([line(&pull.seen.url, PLAIN).unbroken()]),
    ));
    let jobs = (pull.jobs().iter())
        .filter(|job| all_jobs || job.state != CiState::Passed && pull.seen.state.is_open());
    page.indent(|page| {
        for job in jobs {
            let state = line(job.state.as_str(), style_of(job.state.tone())).pad(9);
            let link = job.url.as_ref().map(|url| format!("  {url}"));
            page.push(
                state
                    .add(&job.name, PLAIN)
                    .add(link.unwrap_or_default(), DIM),
            );
        }
    });
    if all_jobs && pull.jobs().is_empty() {
        page.hint("No CI job has reported. `lazy pull` asks again.");
    }
    if badges.contains(&Badge::PullDiffers) {
        page.hint(format!(
            "The pull request is at {}. `lazy publish {code}` pushes the task's commits, and `lazy pull` brings the forge's.",
            pull.seen.head.short()
        ));
    }
    if outline.has_failed_jobs() {
        page.hint(format!(
            "`lazy ci {code} --send` sends the failed jobs to the agent."
        ));
    }
    if let Some(warning) = outline.foreign_code_warning() {
        page.hint(warning);
    }
}
