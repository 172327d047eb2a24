//! A step of the plan as styled lines: a region's heading, a paragraph, or a file's hunks.

use lazy_core::Side;
use lazy_core::internal::frontend::text::{self, count};
use lazy_core::internal::frontend::{
    Block, FoldedRows, LineEnding, MarkRef, Part, PlacedComment, ReadingPlan, ReadingStep, Review,
    Row, RowKind, Spot, describe,
};

use super::excerpt::place_of;
use super::findings::Findings;
use super::styled::{BOLD, CYAN, DIM, GREEN, Line, MAGENTA, PLAIN, RED, Subject, YELLOW, line};
use super::{Excerpt, Page, Prose, Theme, folds, sizes, talk};

/// How many read rows stay visible on each side of an unread one.
const CONTEXT: usize = 3;

/// How many places of a repeated edit are named with it. Each also has a line of its own.
const PLACES_NAMED: usize = 8;

/// How many lines of a long file are laid out before they are output.
const BATCH_LINES: usize = 1000;

#[derive(Clone, Copy)]
pub struct Painter<'a> {
    pub review: &'a Review,
    pub plan: &'a ReadingPlan,
    pub theme: Theme,
    pub width: usize,
    /// Whether to leave out the hunks that were read.
    pub unread_only: bool,
    /// Whether to show in full what was read or is folded, and every place of a repeated edit.
    pub unfolded: bool,
}

/// One file while it is drawn.
struct Sheet<'a> {
    painter: Painter<'a>,
    excerpt: &'a Excerpt,
    file: Option<usize>,
    /// The open comments that are still to be shown.
    comments: Vec<(&'a Spot, &'a PlacedComment)>,
    findings: Findings<'a>,
    out: &'a mut dyn FnMut(Vec<Line>),
}

impl Painter<'_> {
    pub fn step(self, step: &ReadingStep, excerpt: &Excerpt) -> Vec<Line> {
        let mut lines = Vec::new();
        self.stream(step, excerpt, &mut |batch| lines.extend(batch));
        lines
    }

    /// Hands the lines of `step` to `out`, a batch at a time.
    pub fn stream(self, step: &ReadingStep, excerpt: &Excerpt, out: &mut dyn FnMut(Vec<Line>)) {
        let (outline, mut page) = (&self.review.outline, Page::new(Some(self.width)));
        match (&step.part, step.region) {
            (_, Some(region)) if step.is_heading() => {
                page.push(line("━".repeat(self.width), CYAN));
                sizes::region(
                    &mut page,
                    outline,
                    &self.review.reading,
                    &outline.regions.list[region],
                );
            }
            (Part::Prose(document), _) => {
                page.margin(line("│ ", MAGENTA), |page| {
                    Prose::new(outline).blocks(page, &document.blocks)
                });
            }
            (part, _) => Sheet::new(self, part, excerpt, out).draw(&mut page, part),
        }
        page.gap();
        out(page.lines);
    }

    /// `path:line`, for a hunk.
    fn address(self, at: MarkRef) -> String {
        let hunk = &self.review.reading.files[at.file].summary.marks[at.mark];
        let line = if hunk.new.count > 0 {
            hunk.new.start
        } else {
            hunk.old.start
        };
        format!("{}:{line}", self.review.outline.entry(at.file).path)
    }
}

impl<'a> Sheet<'a> {
    fn new(
        painter: Painter<'a>,
        part: &Part,
        excerpt: &'a Excerpt,
        out: &'a mut dyn FnMut(Vec<Line>),
    ) -> Self {
        let file = part.file();
        let open = painter
            .review
            .comments
            .iter()
            .filter(|placed| placed.comment.resolved_by.is_none());
        let placed = open.filter_map(|placed| Some((placed.spot.as_ref()?, placed)));

        Self {
            painter,
            excerpt,
            file,
            out,
            findings: Findings::of(painter.review, file),
            comments: placed
                .filter(|(spot, _)| file.is_some() && spot.file == file)
                .collect(),
        }
    }

    fn draw(mut self, page: &mut Page, part: &Part) {
        let (outline, blocks) = (&self.painter.review.outline, &self.excerpt.blocks);
        let (note, quoted) = match part {
            Part::File { note, quoted, .. } => (note.as_ref(), Some(quoted)),
            Part::Snippet(snippet) => (snippet.note.as_ref(), None),
            Part::Prose(_) => (None, None),
        };
        self.title(page, part);
        self.findings.above(page);
        if let Some(note) = note {
            page.margin(line("│ ", MAGENTA), |page| {
                Prose::new(outline).blocks(page, &note.blocks)
            });
        }
        if blocks.is_empty() {
            page.hint("Its changes are in the snippets above.");
        }
        let reading = &self.painter.review.reading;
        let read = self.file.map_or(&[][..], |file| &reading.files[file].read);
        for run in self.excerpt.runs(read) {
            if !self.folded_hunks(page, run, read) {
                run.iter()
                    .for_each(|(block, rows)| self.block(page, block, rows));
            }
        }
        if let Some(quoted) = quoted {
            self.findings.below(page, |side, line| {
                (quoted.iter()).any(|quote| quote.side == side && quote.lines.contains(&line))
            });
            let in_snippet = |spot: &Spot| {
                quoted
                    .iter()
                    .any(|quote| quote.side == spot.side && quote.lines.contains(&spot.end))
            };
            for (_, placed) in self.comments.iter().filter(|(spot, _)| !in_snippet(spot)) {
                talk::comment(page, outline, placed, false);
            }
        }
    }

    fn title(&self, page: &mut Page, part: &Part) {
        let review = self.painter.review;
        let mut facts = Vec::new();
        let (path, name) = match part {
            Part::Snippet(snippet) => {
                let lines = &snippet.quote.lines;
                facts.push(line("snippet", DIM));
                facts.extend(
                    (snippet.quote.side == Side::Old).then(|| line("before the change", DIM)),
                );
                facts.extend(
                    self.file
                        .is_none()
                        .then(|| line("for context, as it was quoted", DIM)),
                );
                (
                    &snippet.path,
                    format!("{}:{}-{}", snippet.path, lines.start(), lines.end()),
                )
            }
            Part::Prose(_) => return,
            &Part::File { file, .. } => {
                let entry = review.outline.entry(file);
                facts.push(sizes::lines(&review.reading.tally(&[file])));
                facts.extend(
                    describe(entry, &review.reading.files[file].summary)
                        .iter()
                        .map(|said| line(said, YELLOW)),
                );
                (&entry.path, entry.path.to_string())
            }
        };
        if let Some(protected) = review
            .protected
            .iter()
            .find(|protected| self.file.is_some() && protected.file == self.file)
        {
            facts.push(match &protected.approved_by {
                Some(who) => line(format!("protected, approved by {who}"), GREEN),
                None => line("protected, needs approval", RED.bold()),
            });
        }
        let title = line("── ", DIM)
            .add(name, BOLD)
            .add("  ", PLAIN)
            .join(Line::dotted(facts));
        let rule = "─".repeat(page.width().saturating_sub(title.width() + 1));
        let title = if rule.is_empty() {
            title
        } else {
            title.add(format!(" {rule}"), DIM)
        };
        page.lines
            .extend(title.about(&Subject::Path(path.clone())).wrap(page.width()));
    }

    /// Draws one row for hunks that are wholly folded. Returns false if they need their own rows.
    fn folded_hunks(&self, page: &mut Page, run: &[(Block, Vec<Row>)], read: &[bool]) -> bool {
        let Some((mark, fold)) = run[0].0.mark.zip(run[0].0.whole_fold()) else {
            return false;
        };
        if self.painter.unfolded || run.iter().any(|(_, rows)| self.stays_open(rows)) {
            return false;
        }
        if read[mark] && self.painter.unread_only {
            return true;
        }
        let folds = run.iter().filter_map(|(block, _)| block.whole_fold());
        let label = fold.label(folds.map(|fold| fold.lines).sum());
        let head = match read[mark] {
            true => line(format!("✓ {}", label.words), DIM),
            false => line("● ", CYAN).join(folds::label(label)),
        };
        let head = Line::dotted([head, line(count(run.len(), "hunk"), DIM)]);
        page.push(head.clip(page.width()).about(&Subject::Mark(mark)));
        for (block, _) in run.iter().filter(|_| !read[mark]) {
            packages(page, block, Some(mark));
        }
        true
    }

    /// Whether a comment or an alert is on one of `rows`.
    fn stays_open(&self, rows: &[Row]) -> bool {
        (self.comments.iter()).any(|(spot, _)| rows.iter().any(|row| is_at(spot, row)))
            || self.findings.has_alert_in(rows)
    }

    fn block(&mut self, page: &mut Page, block: &Block, rows: &[Row]) {
        let Some(at) = self
            .file
            .zip(block.mark)
            .map(|(file, mark)| MarkRef { file, mark })
        else {
            return self.rows(page, block, rows);
        };
        let (painter, file) = (self.painter, &self.painter.review.reading.files[at.file]);
        let (hunk, is_read) = (&file.summary.marks[at.mark], file.read[at.mark]);
        if is_read && painter.unread_only {
            return;
        }
        let is_commented = self.comments.iter().any(|(spot, _)| {
            let lines = hunk.lines(spot.side);
            (lines.start..lines.start + lines.count).contains(&spot.end)
        });
        let places = painter.plan.repeats.get(&at).filter(|_| !is_read);
        let is_unread = |place: &&MarkRef| !painter.review.reading.is_read(**place);
        let shown_at = places
            .and_then(|places| places.iter().find(is_unread))
            .filter(|&&first| first != at);

        let (bullet, style) = if is_read {
            ("✓ ", DIM)
        } else {
            ("● ", CYAN)
        };
        let (old, new, added, removed) = (hunk.old, hunk.new, hunk.added, hunk.removed);
        let name = match (hunk.is_hunk(), new.count) {
            (false, _) => "the file itself".into(),
            (true, 0) => format!("old line {}", old.start),
            (true, _) => format!("line {}", new.start),
        };
        let remark = match shown_at {
            _ if is_read && hunk.is_hunk() => line(format!("read (+{added} -{removed})"), DIM),
            _ if is_read => line("read", DIM),
            Some(&first) => line(
                format!("the same edit as {}", painter.address(first)),
                YELLOW,
            ),
            None if block.replaces_read() => line("changed since you read it", YELLOW),
            None => Line::default(),
        };
        let heading = line(block.heading.as_deref().unwrap_or_default(), style);
        let head = Line::dotted([line(bullet, style).add(name, style), remark, heading]);
        page.push(head.clip(page.width()).about(&Subject::Mark(at.mark)));

        if let (Some(places), None) = (places, shown_at) {
            let named = text::list(
                places.iter().map(|&place| painter.address(place)),
                PLACES_NAMED,
            );
            let said = line(
                format!("This edit is made {} times: ", places.len()),
                YELLOW,
            )
            .add(named, DIM);
            page.about(Subject::Code(block.mark, None), |page| {
                page.indent(|page| page.say(said))
            });
        }
        if painter.unfolded || is_commented || !(is_read || shown_at.is_some()) {
            self.rows(page, block, rows);
        }
    }

    /// The rows of a block, with one row for each fold.
    fn rows(&mut self, page: &mut Page, block: &Block, rows: &[Row]) {
        packages(page, block, block.mark);
        let mut next = 0;
        for fold in &block.folds.folded {
            self.outside_snippets(page, block, &rows[..fold.rows.start], next);
            let is_open = self.painter.unfolded || self.stays_open(&rows[fold.rows.clone()]);
            self.fold(page, fold, block.mark, is_open);
            next = if is_open {
                fold.rows.start
            } else {
                fold.rows.end
            };
        }
        self.outside_snippets(page, block, rows, next);
    }

    /// The rows from `next` on, with one line in place of each run that a snippet above shows.
    fn outside_snippets(&mut self, page: &mut Page, block: &Block, rows: &[Row], mut next: usize) {
        let (excerpt, first) = (self.excerpt, next);
        let mark = block.mark.filter(|_| !self.painter.unfolded);
        let runs = mark.and_then(|mark| excerpt.in_snippets.get(&mark));
        let runs = runs.into_iter().flatten();
        for run in runs.filter(|run| first <= run.start && run.end <= rows.len()) {
            self.unfolded_rows(page, block, &rows[next..run.start]);
            next = run.end;
            let said = format!("⋯ {} shown in a snippet above", count(run.len(), "line"));
            let fold = line(excerpt.gutter([None, None]), PLAIN).add(said, DIM);
            page.push(fold.about(&Subject::Code(block.mark, None)));
            // The snippet has their comments too.
            let folded = &rows[run.clone()];
            (self.comments).retain(|(spot, _)| !folded.iter().any(|row| is_at(spot, row)));
        }
        self.unfolded_rows(page, block, &rows[next..]);
    }

    fn fold(&self, page: &mut Page, fold: &FoldedRows, mark: Option<usize>, is_open: bool) {
        let sign = if is_open { "▾ " } else { "▸ " };
        let bullet = line(self.excerpt.gutter([None, None]), PLAIN).add(sign, CYAN);
        page.about(Subject::Code(mark, None), |page| {
            page.item(bullet, |page| {
                page.say(folds::label(fold.label(fold.lines)))
            })
        });
    }

    fn unfolded_rows(&mut self, page: &mut Page, block: &Block, rows: &[Row]) {
        let stands_out =
            |row: &Row| !row.seen || self.comments.iter().any(|(spot, _)| is_at(spot, row));
        let near = |at: usize| &rows[at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1)];
        let shown = |at: usize| self.painter.unfolded || near(at).iter().any(stands_out);
        let shown: Vec<bool> = (0..rows.len()).map(shown).collect();
        let mut rest = rows;
        let margin = line(self.excerpt.gutter([None, None]), PLAIN);
        for run in shown.chunk_by(|a, b| a == b) {
            let (is_shown, (run, after)) = (run[0], rest.split_at(run.len()));
            rest = after;
            if !is_shown && run.len() > 1 {
                let fold = margin.clone().add(
                    format!("⋯ {} that you have read", count(run.len(), "line")),
                    DIM,
                );
                page.push(fold.about(&Subject::Code(block.mark, None)));
                continue;
            }
            for row in run {
                if page.lines.len() >= BATCH_LINES {
                    (self.out)(std::mem::take(&mut page.lines));
                }
                self.row(page, row, block.mark);
                self.findings.under(page, &margin, row);
                for (_, placed) in self.comments.extract_if(.., |(spot, _)| is_at(spot, row)) {
                    page.margin(margin.clone(), |page| {
                        talk::comment(page, &self.painter.review.outline, placed, true)
                    });
                }
            }
        }
    }

    fn row(&self, page: &mut Page, row: &Row, mark: Option<usize>) {
        let theme = self.painter.theme;
        // Rows that were already read are drawn like context, so that the rest stands out.
        let kind = if row.seen || row.dim {
            RowKind::Context
        } else {
            row.kind
        };
        let start = row.cut_before.map_or_else(Line::default, |bytes| {
            line(
                format!("[cut: {} unchanged] ", text::size(bytes.into())),
                YELLOW.bold(),
            )
        });
        let mut code = row.pieces.iter().fold(start, |code, piece| {
            code.add(
                &piece.text,
                if row.seen && !piece.escaped {
                    DIM
                } else {
                    theme.piece(piece, kind)
                },
            )
        });
        if let Some(bytes) = row.cut {
            code = code.add(
                format!(" [cut: {} more]", text::size(bytes.into())),
                YELLOW.bold(),
            );
        }
        if row.moved {
            code = code.add(" [before the move]", DIM);
        }
        match row.ending {
            Some(LineEnding::NoNewline) if row.kind == RowKind::Context => {}
            Some(ending) => code = code.add(format!(" [{}]", ending.label()), DIM),
            None => {}
        }
        let mut numbers = self.excerpt.gutter([row.old, row.new]);
        let place = place_of(row);
        let (room, row_background) = (
            page.width().saturating_sub(numbers.len() + 2).max(10),
            theme.row_background(kind, false),
        );
        for (at, code) in code.fold(room).into_iter().enumerate() {
            let sign = if at == 0 { row.kind.sign() } else { '↪' };
            let code =
                line(format!("{sign} "), theme.sign(kind)).join(if row_background.is_some() {
                    code.pad(room)
                } else {
                    code
                });
            let drawn = (self.findings.gutter(row, &numbers, theme.sign(kind)))
                .join(code.on(row_background));
            page.push(drawn.about(&Subject::Code(mark, place)));
            numbers = self.excerpt.gutter([None, None]);
        }
    }
}

/// Whether `row` is the last line of a comment's `spot`.
fn is_at(spot: &Spot, row: &Row) -> bool {
    Some(spot.end)
        == if spot.side == Side::Old {
            row.old
        } else {
            row.new
        }
}

/// The table of a lockfile, if it comes with `block`.
fn packages(page: &mut Page, block: &Block, mark: Option<usize>) {
    page.about(Subject::Code(mark, None), |page| {
        page.indent(|page| {
            folds::packages(page, &block.folds.packages);
            (block.folds.alert.iter()).for_each(|alert| page.say(line(alert, RED.bold())));
        })
    });
}
