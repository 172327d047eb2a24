//! The inbox as styled lines.

use std::collections::BTreeSet;

use lazy_core::Behind;
use lazy_core::internal::frontend::text::first_line;
use lazy_core::internal::frontend::{Badge, Bucket, InboxRow, InboxSection, Time, Tone};

use super::styled::{BOLD, CYAN, DIM, GREEN, Line, PLAIN, RED, Subject, YELLOW, line};
use super::{Page, folds, sizes};

/// A longer code shifts only its own row.
const CODE_WIDTH: usize = 24;

/// A fact up to this wide is kept on one line.
const FACT_WIDTH: usize = 50;

pub const EMPTY: &str = "There are no open tasks. `lazy create --goal TEXT` creates one, and `lazy link BRANCH` creates one from a branch.";

pub fn draw(page: &mut Page, rows: &[InboxRow]) {
    let width = code_width(rows);
    for (title, rows) in sections(rows) {
        page.section(title, |page| {
            rows.iter().for_each(|row| task(page, row, width))
        });
    }
    let behind = rows.iter().flat_map(|row| &row.behind);
    for line in BTreeSet::from_iter(behind.map(behind_line)) {
        page.gap();
        page.message(&line);
    }
}

/// The sections' titles together, and then one line for each task.
pub fn draw_short(page: &mut Page, rows: &[InboxRow]) {
    let sections = sections(rows);
    page.say(Line::dotted(
        sections
            .iter()
            .map(|(title, _)| line(title, BOLD).unbroken()),
    ));
    let steps = rows.iter().map(|row| row.next_step().to_string().len());
    let (code_width, step_width) = (code_width(rows), steps.max().unwrap_or(0));
    for row in sections.iter().flat_map(|(_, rows)| rows) {
        let style = if row.section().waits_for_person() {
            PLAIN
        } else {
            DIM
        };
        let code = line(&row.task.code, BOLD).pad(code_width).add("  ", PLAIN);
        let step = line(row.next_step(), style)
            .pad(step_width)
            .add("  ", PLAIN);
        page.push(
            code.join(step)
                .join(facts(row))
                .clip(page.width())
                .trim_end(),
        );
    }
}

fn code_width(rows: &[InboxRow]) -> usize {
    let widths = rows.iter().map(|row| row.task.code.as_str().len());
    widths
        .filter(|&width| width <= CODE_WIDTH)
        .max()
        .unwrap_or(0)
}

/// The title and the rows of each section that has any.
fn sections(rows: &[InboxRow]) -> Vec<(String, Vec<&InboxRow>)> {
    let buckets = rows.chunk_by(|a, b| a.bucket == b.bucket);
    let sections = buckets.flat_map(|bucket| {
        let (stuck, rest): (Vec<&InboxRow>, Vec<&InboxRow>) =
            (bucket.iter()).partition(|row| row.section() == InboxSection::NeedsAttention);
        [
            (InboxSection::NeedsAttention.label(), stuck),
            (bucket[0].bucket.label(), rest),
        ]
    });
    let filled = sections.filter(|(_, rows)| !rows.is_empty());
    Vec::from_iter(filled.map(|(label, rows)| (format!("{label} ({})", rows.len()), rows)))
}

/// That a target is behind, and the next step.
pub fn behind_line(behind: &Behind) -> String {
    match behind.has_diverged() {
        true => format!("{behind} Rebase or merge it with git."),
        false => format!("{behind} `lazy pull` updates it."),
    }
}

fn task(page: &mut Page, row: &InboxRow, code_width: usize) {
    let task = &row.task;
    let code = line(&task.code, BOLD).pad(code_width).add("  ", PLAIN);
    let body = |page: &mut Page| {
        let words = task.headline.as_deref().unwrap_or(first_line(&task.goal));
        let words = match row.bucket {
            Bucket::Ended => line(format!("{}  ", task.status), DIM).add(words, PLAIN),
            _ => line(words, PLAIN),
        };
        page.push(words.clip(page.width()));
        let facts = facts(row);
        if !facts.is_empty() {
            page.say(facts);
        }
    };
    page.about(Subject::Task(task.code.clone()), |page| {
        page.item(code, body)
    });
}

fn facts(row: &InboxRow) -> Line {
    let badges = row.badges();
    let is_about_agent = |badge: &&Badge| {
        matches!(
            badge,
            Badge::BlockingItems(_)
                | Badge::Working { .. }
                | Badge::WaitsForAgent
                | Badge::RateLimited { .. }
                | Badge::TurnFailed { .. }
        )
    };
    let (before, after) = badges.split_at(badges.iter().take_while(is_about_agent).count());
    let mut facts = Vec::from_iter(before.iter().map(badge));
    if matches!(before.last(), Some(Badge::TurnFailed { .. }))
        && row.next_step() == lazy_core::NextStep::Resume
    {
        let hint = format!("`lazy unblock {}` resumes it", row.task.code);
        facts.push(Line::sentence(&hint, PLAIN));
    }
    let to_read = row.summary.iter().flatten().flat_map(|it| &it.to_read);
    facts.extend(to_read.map(folds::to_read));
    facts.extend(size(row));
    facts.extend(after.iter().map(badge));
    Line::dotted(facts.into_iter().map(|fact| {
        if fact.width() > FACT_WIDTH {
            fact
        } else {
            fact.unbroken()
        }
    }))
}

fn badge(badge: &Badge) -> Line {
    let style = style_of(badge.tone());
    match badge {
        Badge::RateLimited { until } => {
            line(format!("{badge} until {}", local_time(*until)), style)
        }
        _ => line(badge, style),
    }
}

pub fn style_of(tone: Tone) -> anstyle::Style {
    match tone {
        Tone::Neutral => DIM,
        Tone::Active => CYAN,
        Tone::Good => GREEN,
        Tone::Warning => YELLOW,
        Tone::Bad => RED,
    }
}

/// `14:05`, or `Fri 14:05` if that is not today.
pub fn local_time(at: Time) -> String {
    let now = jiff::ZonedDateTime::now();
    let at = jiff::Timestamp::from_millisecond(at.0 as i64).unwrap_or_default();
    let at = at.to_zoned_datetime(now.time_zone().clone());
    let format = if at.date() == now.date() {
        "%H:%M"
    } else {
        "%a %H:%M"
    };
    at.strftime(format).to_string()
}

/// The size of the task's change, or why it cannot be read.
fn size(row: &InboxRow) -> Option<Line> {
    match row.summary.as_ref()? {
        Ok(summary) if summary.tally.files > 0 => Some(sizes::size(&summary.tally)),
        Ok(summary) => (summary.left_uncommitted == 0).then(|| line("no changes yet", DIM)),
        Err(problem) => Some(Line::sentence(first_line(problem), RED)),
    }
}
