//! Moving about in a task's diff.

use std::ops::Range;
use std::sync::Arc;

use lazy_core::internal::frontend::{
    MarkRef, Part, Place, ReadMarks, ReadingPlan, ReadingScope, ReadingStep, Region, Review,
};

use super::book::{Book, Source};
use super::cursor::{At, Cursor, Text, Way};
use super::paging::lines_of;
use crate::ui::Theme;
use crate::ui::styled::{Line, Subject};

pub struct Changes {
    pub book: Book,
    pub cursor: Cursor,
    /// Whether it shows the raw files, and not the walkthrough.
    pub raw: bool,
    /// How many lines the window has.
    pub height: usize,
    /// The steps that were last displayed.
    pub on_screen: Range<usize>,
}

impl Changes {
    pub fn new(source: Source, theme: Theme) -> Self {
        Self {
            book: Book::new(source, theme),
            cursor: Cursor::default(),
            raw: false,
            height: 20,
            on_screen: 0..0,
        }
    }

    pub fn review(&self) -> &Arc<Review> {
        &self.book.source.review
    }

    pub fn steps(&self) -> &[ReadingStep] {
        &self.book.source.plan.steps
    }

    pub fn file(&self) -> Option<usize> {
        self.steps().get(self.cursor.at.chunk)?.part.file()
    }

    /// The region that the cursor is in or, among the raw files, that its file belongs to.
    pub fn region(&self) -> Option<&Region> {
        let (regions, file) = (&self.review().outline.regions.list, self.file());
        match self.steps().get(self.cursor.at.chunk)?.region {
            Some(region) => regions.get(region),
            None => regions
                .iter()
                .find(|region| file.is_some_and(|file| region.files.contains(&file))),
        }
    }

    /// The hunk that the cursor is in.
    pub fn mark(&mut self) -> Option<MarkRef> {
        let (file, At { chunk, line }) = (self.file()?, self.cursor.at);
        let lines = self.book.chunk(chunk);
        let mark = lines
            .get(..=line)?
            .iter()
            .rev()
            .flat_map(Line::subjects)
            .find_map(|subject| match subject {
                Subject::Mark(mark) => Some(Some(*mark)),
                Subject::Code(mark, _) => Some(*mark),
                _ => None,
            });
        Some(MarkRef { file, mark: mark?? })
    }

    /// The hunks that the row of `at` stands for in `step`, which are marked together.
    pub fn folded_with(&mut self, step: usize, at: MarkRef) -> Vec<MarkRef> {
        let lines = self.book.chunk(step);
        let is_drawn =
            |mark| (lines.iter()).any(|it| it.subjects().next() == Some(&Subject::Mark(mark)));
        let read = &self.review().reading.files[at.file].read;
        let mut runs = self
            .book
            .excerpt(step)
            .into_iter()
            .flat_map(|it| it.runs(read));
        let run = runs.find(|run| run[0].0.mark == Some(at.mark));
        let run = run.filter(|run| run.len() > 1 && !is_drawn(at.mark + 1));
        let marks = at.mark..at.mark + run.map_or(1, <[_]>::len);
        marks.map(|mark| MarkRef { mark, ..at }).collect()
    }

    /// The other end of the move whose row the cursor is on, or else of the hunk's first move.
    pub fn other_end(&mut self) -> Option<Place> {
        let (At { chunk, line }, mark) = (self.cursor.at, self.mark()?.mark);
        let lines = self.book.chunk(chunk);
        let hunk = lines_of(&lines, mark).into_iter();
        let mut subjects = std::iter::once(line)
            .chain(hunk)
            .flat_map(|at| lines[at].subjects());
        subjects.find_map(|subject| match subject {
            Subject::Place(place) => Some(*place),
            _ => None,
        })
    }

    /// The line of code under the cursor. On a hunk's heading, that is its first changed line.
    pub fn line(&mut self) -> Option<Place> {
        let (file, chunk) = (self.file()?, self.cursor.at.chunk);
        let (side, line) = match self.cursor.subjects(&mut self.book).first()? {
            Subject::Code(_, place) => (*place)?,
            Subject::Mark(mark) => self.book.excerpt(chunk)?.first_change(*mark)?,
            _ => return None,
        };
        Some(Place { file, side, line })
    }

    /// Applies `change` to the book, and keeps the cursor on what it was on.
    pub fn alter(&mut self, change: impl FnOnce(&mut Book)) {
        let path = self
            .file()
            .map(|file| self.review().outline.entry(file).path.clone());
        let (subject, mark) = (
            self.cursor.subjects(&mut self.book).into_iter().next(),
            self.mark(),
        );
        let commented = self.commented_line();
        change(&mut self.book);
        self.book.lay_out_again();
        let file = path.and_then(|path| self.review().outline.change.position(&path));
        if let Some(file) = file.filter(|&file| self.file() != Some(file)) {
            let of_mark = mark.and_then(|mark| self.step_of(MarkRef { file, ..mark }));
            self.cursor.at.chunk = of_mark.or(self.step_of_file(file)).unwrap_or(0);
        }
        if self.cursor.settle(&mut self.book, subject.as_ref()) {
            return;
        }
        if let Some((code, above)) = commented {
            self.cursor.row = self.cursor.row.saturating_sub(above);
            if self.cursor.settle(&mut self.book, Some(&code)) {
                return;
            }
        }
        let heading = mark.map(|at| Subject::Mark(at.mark));
        self.cursor.settle(&mut self.book, heading.as_ref());
    }

    /// If the cursor is on a comment: the line of code that it follows, and how far above that is.
    fn commented_line(&mut self) -> Option<(Subject, usize)> {
        let (At { chunk, line }, here) = (self.cursor.at, self.cursor.subjects(&mut self.book));
        here.iter().find(|it| matches!(it, Subject::Comment(_)))?;
        let lines = self.book.chunk(chunk);
        let mut above = lines[..=line].iter().rev().enumerate();
        above.find_map(|(distance, line)| {
            let code = line.subjects().find(|it| matches!(it, Subject::Code(..)))?;
            Some((code.clone(), distance))
        })
    }

    /// Updates to a later state of the same task.
    pub fn update(&mut self, review: Review, read: ReadMarks) {
        let key = |review: &Review| {
            let (outline, walkthrough) = (&review.outline, review.outline.task.walkthrough.clone());
            let regions: Vec<_> = outline
                .regions
                .list
                .iter()
                .map(|region| region.files.clone())
                .collect();
            let folds = outline.folds.as_ref().filter(|it| !it.files.is_empty());
            (
                outline.range.clone(),
                outline.partial.is_some(),
                walkthrough,
                regions,
                folds.map(|it| it.inputs),
            )
        };
        let plan = (key(&review) != key(self.review())).then(|| plan(&review, self.raw));
        self.alter(|book| {
            (book.source.review, book.source.read) = (Arc::new(review), Arc::new(read));
            plan.into_iter().for_each(|plan| book.set_plan(plan));
        });
    }

    pub fn toggle_raw(&mut self) {
        self.raw = !self.raw;
        let plan = plan(self.review(), self.raw);
        self.alter(|book| book.set_plan(plan));
    }

    pub fn toggle_unread_only(&mut self) {
        self.alter(|book| {
            book.unread_only = !book.unread_only;
            book.unfolded.clear();
        });
    }

    /// Shows in full what is folded in the file under the cursor, or folds it again.
    pub fn toggle_fold(&mut self) {
        let step = self.cursor.at.chunk;
        self.alter(|book| _ = book.unfolded.remove(&step) || book.unfolded.insert(step));
    }

    pub fn next_hunk(&mut self, way: Way) {
        if self.cursor.seek(&mut self.book, way, starts_hunk) {
            self.frame_hunk();
        }
    }

    /// Scrolls more of the unread hunk under the cursor into view. Returns false once all of it has
    /// been shown.
    pub fn page_through(&mut self) -> bool {
        let Some(at) = self.mark().filter(|&at| !self.review().reading.is_read(at)) else {
            return false;
        };
        let step = self.cursor.at.chunk;
        let lines = self.book.chunk(step);
        // A repeated edit is folded to its heading in all places but one.
        let is_folded =
            self.book.source.plan.repeats.contains_key(&at) && lines_of(&lines, at.mark).len() == 1;
        if is_folded && !self.book.unfolded.contains(&step) {
            self.toggle_fold();
            return true;
        }
        let unseen = self.book.paging.first_unseen(&lines, step, at.mark);
        if let Some(at) = unseen {
            self.cursor = Cursor { at, row: 0 };
        }
        unseen.is_some()
    }

    /// Moves to the start of the nearest step that is `wanted`.
    pub fn next_step(&mut self, way: Way, wanted: fn(&ReadingStep) -> bool) {
        let At { chunk, line } = self.cursor.at;
        let is_target =
            |&step: &usize| self.steps().get(step).is_some_and(wanted) && self.book.is_shown(step);
        let found = match way {
            Way::Down => (chunk + 1..self.steps().len()).find(is_target),
            Way::Up => (0..chunk + usize::from(line > 0)).rfind(is_target),
        };
        found.into_iter().for_each(|step| self.go_to_step(step));
    }

    /// Moves to the first unread hunk after a step's mark, wrapping around at the end. False if
    /// there is none.
    pub fn next_unread(&mut self, (here, mark): (usize, Option<MarkRef>)) -> bool {
        let (review, count) = (self.review(), self.steps().len());
        let steps = (0..=count)
            .filter(|_| count > 0)
            .map(|ahead| (ahead, (here + ahead) % count));
        let mut marks = steps.flat_map(|(ahead, step)| {
            let is_ahead =
                move |at: &MarkRef| ahead > 0 || mark.is_none_or(|mark| at.mark > mark.mark);
            self.steps()[step]
                .marks(review)
                .into_iter()
                .filter(is_ahead)
                .map(move |at| (step, at))
        });
        let found = marks.find(|&(_, at)| !review.reading.is_read(at));
        drop(marks);
        let Some((step, at)) = found else {
            return false;
        };
        self.cursor.at = At {
            chunk: step,
            line: 0,
        };
        self.cursor
            .settle(&mut self.book, Some(&Subject::Mark(at.mark)));
        self.cursor.row = self.height;
        self.frame_hunk();
        true
    }

    pub fn go_to_region(&mut self, id: &str) {
        if self.raw {
            self.toggle_raw();
        }
        let region = self
            .review()
            .outline
            .regions
            .list
            .iter()
            .position(|region| region.id == id);
        let found = self.steps().iter().position(|step| step.region == region);
        found.into_iter().for_each(|step| self.go_to_step(step));
    }

    pub fn go_to_file(&mut self, file: usize) {
        self.step_of_file(file)
            .into_iter()
            .for_each(|step| self.go_to_step(step));
    }

    /// Moves to a line, unfolding it if needed. If the line is in no hunk, moves to the next hunk.
    pub fn go_to_line(&mut self, Place { file, side, line }: Place) {
        let marks = &self.review().reading.files[file].summary.marks;
        let reaches = marks.iter().position(|mark| {
            let lines = mark.lines(side);
            line < lines.start + lines.count
        });
        let mark = reaches.unwrap_or(marks.len() - 1);
        let Some(step) = self.step_of(MarkRef { file, mark }) else {
            return;
        };
        let subject = Subject::Code(Some(mark), Some((side, line)));
        self.go_to_step(step);
        if !self.cursor.settle(&mut self.book, Some(&subject)) {
            self.book.unfolded.insert(step);
            self.book.lay_out_again();
            let _ = self.cursor.settle(&mut self.book, Some(&subject))
                || self
                    .cursor
                    .settle(&mut self.book, Some(&Subject::Mark(mark)));
        }
        self.cursor.row = self.height / 3;
    }

    fn go_to_step(&mut self, step: usize) {
        if !self.book.is_shown(step) {
            self.book.unfolded.insert(step);
            self.book.lay_out_again();
        }
        self.cursor = Cursor {
            at: At {
                chunk: step,
                line: 0,
            },
            row: 0,
        };
    }

    /// If the hunk that starts at the cursor is not fully visible, scrolls it up as far as possible
    /// while keeping its introduction on screen.
    fn frame_hunk(&mut self) {
        let (At { chunk, line }, book) = (self.cursor.at, &mut self.book);
        let length = 1 + book.chunk(chunk)[line..]
            .iter()
            .skip(1)
            .take_while(|line| !starts_hunk(line))
            .count();
        if self.cursor.row + length <= self.height {
            return;
        }
        let is_code = |line: &Line| {
            matches!(
                line.subjects().next(),
                Some(Subject::Mark(_) | Subject::Code(Some(_), _))
            )
        };
        let (mut at, mut introduction) = (self.cursor.at, 0);
        while introduction < self.height * 2 / 3
            && let Some(above) = at.next(book, Way::Up)
            && above.get(book).is_some_and(|line| !is_code(&line))
        {
            (at, introduction) = (above, introduction + 1);
        }
        self.cursor.row = introduction;
    }

    fn step_of(&self, at: MarkRef) -> Option<usize> {
        let shows = |step: &ReadingStep| {
            step.part.file() == Some(at.file) && step.marks(self.review()).contains(&at)
        };
        self.steps().iter().position(shows)
    }

    fn step_of_file(&self, file: usize) -> Option<usize> {
        self.steps()
            .iter()
            .position(|step| matches!(step.part, Part::File { file: its, .. } if its == file))
    }
}

fn plan(review: &Review, raw: bool) -> ReadingPlan {
    let scope = ReadingScope {
        raw,
        ..ReadingScope::default()
    };
    ReadingPlan::with_repeats(review, &scope)
}

fn starts_hunk(line: &Line) -> bool {
    matches!(line.subjects().next(), Some(Subject::Mark(_)))
}
