//! A review as Markdown, for a pull request's body.
//!
//! The agent's text is written out again from its parsed form, so that it cannot hide what follows
//! it behind a comment or an open fence, or point to what exists only on this machine.

use super::{JumpLinks, OLDER_THAN_LAST_COMMIT, Part, Region, ReportHistory, Review};
use crate::base::text::{count, first_line};
use crate::evidence::FindingKind;
use crate::report::NO_BEHAVIOR_CHANGE;
use crate::report::markdown::{self, Alignment, Block, Inline, LinkTarget, Row};
use crate::wording::FindingView;

/// A pull request's body holds 65,536 characters.
const FILES_LISTED: usize = 20;

/// The findings that are about this machine, rather than the change.
fn is_local(kind: &FindingKind) -> bool {
    matches!(
        kind,
        FindingKind::Uncommitted { .. } | FindingKind::TurnFailed { .. }
    )
}

/// All of it, with the goal as its heading.
pub fn body(review: &Review, links: &JumpLinks) -> String {
    let goal = format!("# {}", escape(first_line(&review.outline.task.brief.goal)));
    [vec![goal], blocks(review, links)].concat().join("\n\n")
}

/// The result of the check, if it ran on the task's head. Its output stays on this machine.
pub(super) fn check(review: &Review) -> Option<String> {
    let check = review
        .check
        .as_ref()
        .filter(|it| Some(&it.head) == review.outline.head())?;
    let result = if check.run.passed() {
        "passed"
    } else {
        "did not pass"
    };
    let command = code(&crate::base::text::single_spaced(&check.run.command));
    Some(format!(
        "The check {command} **{result}** on {}.",
        check.head.short()
    ))
}

/// Everything below the heading.
pub(super) fn blocks(review: &Review, links: &JumpLinks) -> Vec<String> {
    let (task, writer) = (&review.outline.task, Writer { review, links });
    let mut out = Vec::new();
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            out.extend([format!("## {title}"), lines.join("\n")]);
        }
    };
    let images = task.screenshots.iter().map(|image| {
        let caption = image
            .caption
            .iter()
            .map(|caption| format!(": {}", escape(caption)));
        let age = match review.outline.outdates(image.version.as_ref()) {
            true => format!(" (**{OLDER_THAN_LAST_COMMIT}**)"),
            false => String::new(),
        };
        format!(
            "- {}{}{age}",
            code(&image.artifact),
            caption.collect::<String>()
        )
    });
    section("Screenshots", images.collect());
    let findings = review.findings();
    section(
        "Look here first",
        findings
            .iter()
            .filter(|found| !is_local(&found.kind))
            .map(finding)
            .collect(),
    );
    let raised = task.raised.iter().map(|raised| {
        let state = if raised.blocks() {
            "blocking"
        } else {
            raised.status()
        };
        format!("- {} ({state})", escape(&raised.item.title))
    });
    section("Raised items", raised.collect());
    let reports = ReportHistory::of(task);
    section(
        "Final message",
        reports
            .message()
            .iter()
            .map(|message| writer.blocks(&message.blocks))
            .collect(),
    );
    if let Some(report) = &reports.report {
        out.extend(
            reports
                .is_earlier
                .then(|| format!("**Earlier report, from turn {}**", report.turn)),
        );
        if review.outline.outdates(report.version.as_ref()) {
            out.push(format!(
                "**{OLDER_THAN_LAST_COMMIT}:** this report may not describe the code."
            ));
        }
        out.extend(
            report
                .no_behavior_change
                .then(|| format!("**{NO_BEHAVIOR_CHANGE}**")),
        );
        for section in &report.sections {
            out.extend([
                format!("## {}", section.kind.label()),
                writer.blocks(&section.document.blocks),
            ]);
        }
    }
    match review.outline.regions.list.as_slice() {
        [] if review.outline.change.is_empty() => {}
        [] => out.extend(["## Files".into(), writer.parts(&review.outline.raw_parts())]),
        regions => {
            out.push("## Walkthrough".into());
            out.extend(review.region_notes().iter().map(|note| escape(note)));
            out.extend(regions.iter().flat_map(|region| writer.region(region)));
        }
    }
    out.retain(|block| !block.is_empty());
    out
}

fn finding(finding: &FindingView) -> String {
    let details = finding.details.iter().take(FILES_LISTED).map(|detail| {
        let path = detail.location().map(|location| code(&location));
        let says = detail
            .agent_says
            .as_ref()
            .map(|says| format!("Agent says: *{}*", escape(says.trim())));
        let text = detail.text.as_ref().map(|text| text.replace('<', "\\<"));
        let words: Vec<String> = [path, text, says].into_iter().flatten().collect();
        format!("\n  - {}", words.join(" · "))
    });
    let dismissed = if finding.dismissed_by.is_some() {
        " (dismissed)"
    } else {
        ""
    };
    format!(
        "- **{}**{dismissed}{}",
        finding.title,
        details.collect::<String>()
    )
}

struct Writer<'a> {
    review: &'a Review,
    links: &'a JumpLinks,
}

impl Writer<'_> {
    fn region(&self, region: &Region) -> [String; 5] {
        let tally = self.review.reading.tally(&region.files);
        [
            format!("### {}", escape(&region.title)),
            format!(
                "{}, +{} -{} ({})",
                count(tally.files, "file"),
                tally.added,
                tally.removed,
                region.tier.as_str()
            ),
            region.note.as_deref().map(escape).unwrap_or_default(),
            region
                .summary
                .as_deref()
                .map(|text| self.text(text))
                .unwrap_or_default(),
            self.parts(&region.parts),
        ]
    }

    fn parts(&self, parts: &[Part]) -> String {
        let (mut items, mut files, mut left_out) = (Vec::new(), 0, 0);
        for part in parts {
            let (name, note) = match part {
                Part::Prose(document) => {
                    items.push(format!("\n{}\n", self.blocks(&document.blocks)));
                    continue;
                }
                Part::File { note: None, .. } if files >= FILES_LISTED => {
                    left_out += 1;
                    continue;
                }
                Part::File { file, note, .. } => {
                    files += 1;
                    let (path, tally) = (
                        &self.review.outline.entry(*file).path,
                        self.review.reading.tally(&[*file]),
                    );
                    (
                        format!(
                            "{} +{} -{}",
                            code(&path.to_string()),
                            tally.added,
                            tally.removed
                        ),
                        note,
                    )
                }
                Part::Snippet(snippet) => {
                    let lines = &snippet.quote.lines;
                    (
                        code(&format!(
                            "{}:{}-{}",
                            snippet.path,
                            lines.start(),
                            lines.end()
                        )),
                        &snippet.note,
                    )
                }
            };
            let note = note
                .iter()
                .map(|note| format!("\n{}", self.blocks(&note.blocks)));
            items.push(item("- ", &(name + &note.collect::<String>())));
        }
        items.extend((left_out > 0).then(|| format!("- and {}", count(left_out, "more file"))));
        items.join("\n").trim().into()
    }

    fn text(&self, text: &str) -> String {
        self.blocks(&markdown::parse(text).blocks)
    }

    fn blocks(&self, blocks: &[Block]) -> String {
        blocks
            .iter()
            .map(|block| self.block(block))
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    fn block(&self, block: &Block) -> String {
        match block {
            Block::Paragraph(inlines) => self.inlines(inlines),
            Block::Heading { children, .. } => format!("#### {}", self.inlines(children)),
            Block::Code { language, text } => {
                let fence = backticks(text, 3);
                format!(
                    "{fence}{}\n{text}\n{fence}",
                    language.as_deref().unwrap_or_default().replace('`', "")
                )
            }
            Block::List { start, items } => {
                let items = (0..).zip(items).map(|(at, entry)| {
                    let bullet = start.map_or("- ".into(), |start| format!("{}. ", start + at));
                    let check = entry
                        .checked
                        .map_or("", |done| if done { "[x] " } else { "[ ] " });
                    item(&bullet, &format!("{check}{}", self.blocks(&entry.blocks)))
                });
                items.collect::<Vec<_>>().join("\n")
            }
            Block::Quote(blocks) => indent(&self.blocks(blocks), "> "),
            Block::Table {
                alignments,
                head,
                rows,
            } => {
                let row = |row: &Row| {
                    let cells = row
                        .iter()
                        .map(|cell| format!(" {} |", self.inlines(cell).replace('|', "\\|")));
                    format!("|{}", cells.collect::<String>())
                };
                let rule = alignments.iter().map(|alignment| match alignment {
                    Alignment::Left => " --- |",
                    Alignment::Center => " :-: |",
                    Alignment::Right => " --: |",
                });
                let top = [row(head), format!("|{}", rule.collect::<String>())];
                top.into_iter()
                    .chain(rows.iter().map(row))
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            Block::Rule => "---".into(),
        }
    }

    fn inlines(&self, inlines: &[Inline]) -> String {
        let inline = |inline: &Inline| match inline {
            Inline::Text(text) | Inline::Image { caption: text, .. } => escape(text),
            Inline::Code(name) => match self.links.get(name) {
                Some(place) => format!(
                    "{} ({})",
                    code(name),
                    escape(&place.address(&self.review.outline))
                ),
                None => code(name),
            },
            Inline::Emphasis(inner) => format!("*{}*", self.inlines(inner)),
            Inline::Strong(inner) => format!("**{}**", self.inlines(inner)),
            Inline::Strike(inner) => format!("~~{}~~", self.inlines(inner)),
            Inline::Link {
                target: LinkTarget::Group(_),
                children,
            } => self.inlines(children),
            Inline::Link {
                target: LinkTarget::Web(url),
                children,
            } => {
                let target = url.replace('<', "%3C").replace('>', "%3E");
                match markdown::plain_text(children) == *url {
                    true => format!("<{target}>"),
                    false => format!("[{}](<{target}>)", self.inlines(children)),
                }
            }
            Inline::Break => "\\\n".into(),
        };
        inlines.iter().map(inline).collect()
    }
}

/// `text` with `prefix` before each line, and no space at the end of an empty one.
fn indent(text: &str, prefix: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| match line.trim() {
        "" => format!("{}{line}", prefix.trim_end()),
        _ => format!("{prefix}{line}"),
    });
    lines.collect()
}

fn item(bullet: &str, text: &str) -> String {
    format!(
        "{bullet}{}",
        indent(text, &" ".repeat(bullet.len())).trim_start()
    )
}

/// `text` on one line, with nothing in it read as markup.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        // An underscore after a letter opens no emphasis.
        let is_markup = "\\`*[]<~".contains(c)
            || (c == '_' && !escaped.ends_with(char::is_alphanumeric))
            || ("#>".contains(c) && escaped.is_empty());
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(if c == '\n' { ' ' } else { c });
    }
    escaped
}

fn code(text: &str) -> String {
    let (ticks, space) = (
        backticks(text, 1),
        if text.contains('`') { " " } else { "" },
    );
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// At least `least` backticks, and more than `text` has in a row.
fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
