//! The inbox as styled lines.

use lazy_core::Status;
use lazy_core::internal::frontend::text::{count, first_line};
use lazy_core::internal::frontend::{Bucket, InboxRow};

use super::styled::{BOLD, DIM, GREEN, Line, PLAIN, RED, Subject, YELLOW, line};
use super::{Page, sizes};

/// A longer code pushes only its own row aside.
const CODE_WIDTH: usize = 24;

/// A fact up to this wide is kept on one line.
const FACT_WIDTH: usize = 50;

pub const EMPTY: &str = "There are no open tasks. `lazy create --goal TEXT` creates one, and `lazy link BRANCH` creates one from a branch.";

pub fn draw(page: &mut Page, rows: &[InboxRow]) {
    let codes = rows.iter().map(|row| row.task.code.as_str().len());
    let width = codes
        .filter(|&width| width <= CODE_WIDTH)
        .max()
        .unwrap_or(0);
    for bucket in rows.chunk_by(|a, b| a.bucket == b.bucket) {
        let title = format!("{} ({})", bucket[0].bucket.label(), bucket.len());
        page.section(title, |page| {
            bucket.iter().for_each(|row| task(page, row, width))
        });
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
    let (task, mut facts) = (&row.task, Vec::new());
    if task.blocking > 0 && task.status.is_open() {
        facts.push(line(count(task.blocking, "blocking item"), RED));
    }
    match task.ending.filter(|ending| ending.is_abnormal()) {
        _ if task.status == Status::Working => {
            facts.push(line(format!("working on turn {}", task.turns), YELLOW))
        }
        Some(ending) if task.status.is_open() => facts.extend([
            line(format!("turn {} {}", task.turns, ending.as_str()), RED),
            Line::sentence(&format!("`lazy unblock {}` resumes it", task.code), PLAIN),
        ]),
        _ => {}
    }
    match &row.summary {
        Some(Ok(summary)) => {
            let (files, left) = (summary.tally.files, summary.left_uncommitted);
            facts.extend((files + left == 0).then(|| line("no changes yet", DIM)));
            facts.extend((files > 0).then(|| sizes::size(&summary.tally)));
            facts.extend(
                (left > 0).then(|| line(format!("{} uncommitted", count(left, "file")), RED)),
            );
            facts.extend(
                (summary.conflicts > 0).then(|| line(count(summary.conflicts, "conflict"), RED)),
            );
        }
        Some(Err(problem)) => facts.push(Line::sentence(first_line(problem), RED)),
        None => {}
    }
    facts.extend(row.check_passed().map(|passed| match passed {
        true => line("check passed", GREEN),
        false => line("check did not pass", RED),
    }));
    if task.status.is_open() {
        facts.extend((task.queued > 0).then(|| line(format!("{} to send", task.queued), YELLOW)));
        facts.extend(
            task.parent
                .iter()
                .map(|parent| line(format!("subtask of {parent}"), DIM)),
        );
    }
    Line::dotted(facts.into_iter().map(|fact| {
        if fact.width() > FACT_WIDTH {
            fact
        } else {
            fact.unbroken()
        }
    }))
}
