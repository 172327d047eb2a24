//! Everything that a person is shown about a task before they decide, as styled lines.

use lazy_core::internal::frontend::text::{count, shell_quote};
use lazy_core::internal::frontend::{
    FindingKind, FindingView, JumpLinks, NO_BEHAVIOR_CHANGE, OLDER_THAN_LAST_COMMIT, Outline, Part,
    Place, ReportHistory, ReportView, Review, ToRead,
};
use lazy_core::{SectionKind, Status};

use super::styled::{BOLD, CYAN, DIM, Line, MAGENTA, PLAIN, RED, Subject, YELLOW, line};
use super::{Page, Prose, findings, opinion, sizes, talk};

/// How many files a list names, in a change too large to name them all.
const FILES_LISTED: usize = 12;
const FILES_ALWAYS_LISTED: usize = 60;

/// The blockers and notices whose lists "Look here first" has already shown.
const LISTED_ABOVE: [&str; 4] = [
    "blocking-item",
    "protected-pending",
    "conflict",
    "check-inputs-changed",
];

pub fn draw(page: &mut Page, review: &Review, links: &JumpLinks) {
    let outline = &review.outline;
    header(page, outline);
    let to_read = sizes::to_read(review);
    standing(page, review, &to_read);
    super::pull_request::draw(page, outline, false);
    super::queue::state(page, outline);
    (review.behind.iter()).for_each(|behind| page.message(&super::inbox::behind_line(behind)));
    super::rounds::opening(page, review);
    screenshots(page, outline);
    let findings = review.findings();
    if !findings.is_empty() {
        page.section("Look here first", |page| {
            findings.iter().for_each(|found| finding(page, found));
            let is_open = |found: &&FindingView| found.can_be_sent() && found.can_be_dismissed();
            if let Some(alert) = findings.iter().find(is_open).filter(|_| outline.task.end.is_none()) {
                let (task, alert) = (&outline.task.code, alert.code);
                page.hint(format!(
                    "`lazy alerts send {task} {alert}` sends that alert to the agent, and `dismiss` in place of `send` dismisses it."
                ));
            }
        });
    }
    if !outline.task.raised.is_empty() {
        page.section("Raised items", |page| {
            for raised in &outline.task.raised {
                page.gap();
                talk::raised(page, outline, raised);
            }
        });
    }
    reports(page, Prose { outline, links });
    walkthrough(page, review, &to_read);
    opinion::section(page, outline);
    comments(page, review);
    gates(page, review);
}

/// What can be said before any file is read, with the names of the first `files`.
pub fn preview(page: &mut Page, outline: &Outline, files: usize) {
    header(page, outline);
    page.say(line(count(outline.change.len(), "file"), PLAIN));
    screenshots(page, outline);
    page.section("Look here first", |page| {
        page.hint("lazy is still looking.")
    });
    reports(page, Prose::new(outline));
    page.section("Files", |page| {
        for file in outline.order().into_iter().take(files) {
            page.push(line(&outline.entry(file).path, PLAIN));
        }
    });
}

fn header(page: &mut Page, outline: &Outline) {
    let task = &outline.task;
    page.item(line(format!("{}  ", task.code), CYAN.bold()), |page| {
        task.brief
            .goal
            .lines()
            .for_each(|text| page.say(line(text, BOLD)));
    });
    let branches = match task.branch_name() {
        Some(branch) => format!("{branch} → {}", task.target),
        None => format!("for {}", task.target),
    };
    let status = match task.landed() {
        Some(landed) => format!("accepted as {}", landed.commit.short()),
        None => task.status().to_string(),
    };
    let turn = task.turns.last().map(|turn| match turn.ending {
        Some(ending) => format!(
            "turn {}, {}",
            turn.number,
            ending.as_str().replace('_', " ")
        ),
        None => format!("turn {}", turn.number),
    });
    let parent = task
        .parent
        .as_ref()
        .map(|parent| format!("subtask of {parent}"));
    let head = outline.head().map(|head| format!("at {}", head.short()));
    let reverts = task.reverts.as_ref().map(|code| format!("reverts {code}"));
    let facts = [Some(status), Some(branches), head, turn, parent, reverts]
        .into_iter()
        .flatten();
    page.say(Line::dotted(facts.map(|fact| line(fact, PLAIN).unbroken())));
}

/// How much of the change is read and signed off, and what else there is to know of the task.
fn standing(page: &mut Page, review: &Review, to_read: &[ToRead]) {
    let task = &review.outline.task;
    if review.outline.range.is_some() {
        page.say(Line::dotted([
            super::folds::to_read(&ToRead::sum(to_read)),
            sizes::size(&review.reading.total()),
            sizes::sign_offs(&review.outline, &review.reading, None),
        ]));
    }
    if let Some(at) = task.running_turn().and_then(|turn| turn.retry_at) {
        let until = super::inbox::local_time(at);
        page.say(line(
            format!("The turn waits for a rate limit until {until}."),
            YELLOW,
        ));
    }
    opinion::spending(page, task);
    if let Some(reason) = task.end.as_ref().and_then(|end| end.reason.as_ref()) {
        page.message(&format!("Reason: {reason}"));
    }
    for revert in &review.reverted_by {
        if let Some(label) = revert.label() {
            page.say(line(format!("{label} {}.", revert.task), YELLOW));
        }
    }
    review.notes.iter().for_each(|note| page.message(note));
}

fn screenshots(page: &mut Page, outline: &Outline) {
    let task = &outline.task;
    let Some(first) = task.screenshots.first() else {
        return;
    };
    page.section("Screenshots", |page| {
        for image in &task.screenshots {
            page.item(line(format!("{}  ", image.artifact), CYAN), |page| {
                let outdated = outline.outdates(image.version.as_ref());
                let caption = line(image.caption.as_deref().unwrap_or_default(), PLAIN);
                let age = outdated.then(|| line(OLDER_THAN_LAST_COMMIT, YELLOW));
                page.say(Line::dotted([Some(caption), age].into_iter().flatten()));
            });
        }
        let (code, name) = (&task.code, shell_quote(&first.artifact));
        page.hint(format!("See them with `lazy dashboard {code}`, or save one with `lazy artifact get {code} {name} -o FILE`."));
    });
}

pub fn finding(page: &mut Page, finding: &FindingView) {
    let (bullet, style) = findings::look(finding.shown_level(), finding.dismissed_by.as_ref());
    // Never omit a protected file, since each needs a decision.
    let most = if finding.kind == FindingKind::Protected {
        usize::MAX
    } else {
        20
    };
    page.item(line(bullet, style), |page| {
        let dismissed = findings::dismissed_by(finding.dismissed_by.as_ref());
        let title = Line::dotted([Line::sentence(&finding.title, style), dismissed]);
        page.say(
            match finding.can_be_dismissed() || finding.kind.is_note_for_agent() {
                true => title.about(&Subject::Alert(finding.code, None)),
                false => title,
            },
        );
        // A run's output follows its files, however many there are.
        let output = finding.details.iter().position(|it| it.is_output);
        let (listed, output) = (finding.details).split_at(output.unwrap_or(finding.details.len()));
        for detail in listed.iter().take(most).chain(output) {
            let mut texts = detail.text.iter().flat_map(|text| text.lines());
            let text = Line::sentence(texts.next().unwrap_or_default(), PLAIN);
            page.say(match &detail.path {
                Some(path) => {
                    let subject = match (detail.file, detail.line, detail.side) {
                        (Some(file), Some(line), side) => {
                            Subject::Place(Place { file, side, line })
                        }
                        _ => Subject::Path(path.clone()),
                    };
                    let by =
                        (detail.dismissed_by.as_ref()).filter(|_| finding.dismissed_by.is_none());
                    let location = line(detail.location().unwrap_or_default(), PLAIN);
                    Line::dotted([location, text, findings::dismissed_by(by)]).about(&subject)
                }
                None => text,
            });
            texts.for_each(|text| page.say(line(text, PLAIN)));
            if let Some(says) = &detail.agent_says {
                page.item(line("  Agent says: ", MAGENTA), |page| {
                    says.lines()
                        .for_each(|text| page.say(line(text, PLAIN.italic())));
                });
            }
        }
        if listed.len() > most {
            page.hint(format!(
                "… and {} more, which `lazy show --json` lists.",
                listed.len() - most
            ));
        }
    });
}

fn reports(page: &mut Page, prose: Prose<'_>) {
    let task = &prose.outline.task;
    let reports = ReportHistory::of(task);
    if let Some(message) = reports.message() {
        page.section(
            format!("Final message of turn {}", task.turns.len()),
            |page| prose.blocks(page, &message.blocks),
        );
    }
    match (&reports.report, &task.brief.prompt) {
        (Some(report), _) => report_view(page, prose, report, reports.is_earlier),
        (None, Some(prompt)) if task.turns.is_empty() => {
            page.section("Prompt", |page| prose.text(page, prompt))
        }
        (None, _) => {}
    }
    let note = task.turns.last().and_then(|turn| turn.note.as_ref());
    if let Some(note) = note.filter(|note| reports.final_message.as_ref() != Some(note)) {
        page.section("Declared done", |page| prose.text(page, note));
    }
}

fn report_view(page: &mut Page, prose: Prose<'_>, report: &ReportView, is_earlier: bool) {
    if is_earlier {
        page.gap();
        page.say(line(
            format!("Earlier report, from turn {}", report.turn),
            YELLOW.bold(),
        ));
    }
    if prose.outline.outdates(report.version.as_ref()) {
        page.gap();
        let label = format!("{OLDER_THAN_LAST_COMMIT}: this report may not describe the code.");
        page.say(line(label, YELLOW.bold()));
    }
    if report.no_behavior_change {
        page.gap();
        page.say(line(NO_BEHAVIOR_CHANGE, BOLD));
    }
    for section in &report.sections {
        page.section(section.kind.label(), |page| match section.kind {
            SectionKind::HowToVerify => {
                for (number, step) in (1..).zip(section.document.steps()) {
                    page.gap();
                    prose.item(page, line(format!("{number}. "), BOLD), step);
                }
            }
            _ => prose.blocks(page, &section.document.blocks),
        });
    }
}

fn walkthrough(page: &mut Page, review: &Review, to_read: &[ToRead]) {
    let (outline, code) = (&review.outline, &review.outline.task.code);
    if outline.range.is_none() {
        return;
    }
    let title = if outline.regions.list.is_empty() {
        "Files"
    } else {
        "Walkthrough"
    };
    page.section(title, |page| {
        review
            .region_notes()
            .iter()
            .for_each(|note| page.hint(note));
        if outline.regions.list.is_empty() {
            parts(
                page,
                review,
                to_read,
                &outline.raw_parts(),
                &format!("lazy diff {code}"),
            );
        }
        for region in &outline.regions.list {
            page.gap();
            sizes::region(page, outline, &review.reading, region);
            let rest = format!("lazy diff {code} --region {}", shell_quote(&region.id));
            page.item(line("   ", PLAIN), |page| {
                parts(page, review, to_read, &region.parts, &rest)
            });
        }
    });
}

/// The files and notes of `parts`. `rest` is the command that lists the files which are left out.
fn parts(page: &mut Page, review: &Review, to_read: &[ToRead], parts: &[Part], rest: &str) {
    let prose = Prose::new(&review.outline);
    let most = match review.outline.change.len() {
        ..=FILES_ALWAYS_LISTED => usize::MAX,
        _ => FILES_LISTED,
    };
    let files = parts.iter().filter_map(|part| match part {
        Part::File { file, note, .. } => Some((*file, note.is_some())),
        _ => None,
    });
    let is_listed = |&(at, (_, noted)): &(usize, (usize, bool))| at < most || noted;
    let listed = files.clone().enumerate().filter(is_listed);
    let listed: Vec<usize> = listed.map(|(_, (file, _))| file).collect();
    let left_out = files.count() - listed.len();
    let mut rows = listed
        .iter()
        .zip(sizes::files(
            &review.outline,
            &review.reading,
            to_read,
            &listed,
        ))
        .peekable();
    for part in parts {
        let note = match part {
            Part::Prose(document) => {
                prose.blocks(page, &document.blocks);
                continue;
            }
            Part::File { file, note, .. } => {
                page.lines
                    .extend(rows.next_if(|(next, _)| *next == file).map(|(_, row)| row));
                note
            }
            Part::Snippet(snippet) => {
                let (path, lines) = (&snippet.path, &snippet.quote.lines);
                let place = line(format!("{path}:{}-{}", lines.start(), lines.end()), PLAIN);
                page.push(
                    place
                        .add("  snippet", DIM)
                        .about(&Subject::Path(path.clone())),
                );
                &snippet.note
            }
        };
        if let Some(note) = note {
            prose.item(page, line("  ↳ ", MAGENTA), &note.blocks);
        }
    }
    if left_out > 0 {
        page.hint(format!(
            "… and {}, which `{rest}` lists.",
            count(left_out, "more file")
        ));
    }
}

fn comments(page: &mut Page, review: &Review) {
    let (resolved, open): (Vec<_>, Vec<_>) = (review.comments.iter())
        .filter(|placed| !placed.opens_round())
        .partition(|placed| placed.comment.resolved_by.is_some());
    if resolved.is_empty() && open.is_empty() {
        return;
    }
    page.section("Comments", |page| {
        talk::comments(page, &review.outline, open);
        opinion::how_to_keep(page, &review.outline.task);
        if !resolved.is_empty() {
            let (resolved, code) = (
                count(resolved.len(), "resolved comment"),
                &review.outline.task.code,
            );
            page.hint(format!("`lazy comments {code}` also shows {resolved}."));
        }
    });
}

/// The blockers and notices of an accept.
fn gates(page: &mut Page, review: &Review) {
    let verdict = &review.verdict;
    let gate = |page: &mut Page, bullet: Line, code: &str, message: &str| {
        page.gap();
        page.item(bullet, |page| page.message(&brief(code, message)));
    };
    if !verdict.notices().is_empty() {
        page.section("Before you accept", |page| {
            for notice in verdict.notices() {
                gate(page, line("• ", YELLOW), notice.code(), notice.message());
            }
        });
    }
    if !verdict.passes() && review.outline.task.status() != Status::Accepted {
        page.section("What blocks accept", |page| {
            for blocker in verdict.blockers() {
                gate(
                    page,
                    line("✗ ", RED.bold()),
                    blocker.code(),
                    blocker.message(),
                );
            }
        });
    }
}

/// `message` with no empty lines, and without its list if that was given above.
fn brief(code: &str, message: &str) -> String {
    let mut lines: Vec<String> = message
        .lines()
        .filter(|text| !text.is_empty())
        .map(Into::into)
        .collect();
    if LISTED_ABOVE.contains(&code) && lines.len() > 1 {
        lines.retain(|text| !text.starts_with("  - ") && !text.starts_with("  ... and"));
        lines[0] = format!(
            "{} (listed above).",
            lines[0].trim_end_matches(':').trim_end_matches(" in")
        );
    }
    lines.join("\n")
}
