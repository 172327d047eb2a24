//! The displayed task.

use std::sync::Arc;

use lazy_core::internal::frontend::{
    JumpLinks, MarkRef, Outline, Place, ProtectedFile, ReadMarks, ReadingPlan, ReadingScope, Review,
};
use lazy_core::{Actor, DiffOptions, Project, TaskCode};

use super::book::Source;
use super::changes::Changes;
use super::cursor::Pane;
use super::search::Search;
use super::undo::Undoable;
use crate::ui::styled::Subject;
use crate::ui::{Page, Theme, report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Report,
    Changes,
}

/// A task as it was read from the project.
pub struct Snapshot {
    pub review: Review,
    read: ReadMarks,
    /// What is new in the task since `review` was loaded: a commit, or a walkthrough.
    newer: Option<&'static str>,
}

impl Snapshot {
    /// With `pinned`, the change and its walkthrough stay those of that outline.
    pub fn take(
        project: &Project,
        actor: &Actor,
        code: &TaskCode,
        pinned: Option<&Outline>,
    ) -> lazy_core::Result<Self> {
        let mut outline = project.reviews().outline(code)?;
        let walkthrough = |outline: &Outline| Some(outline.task.walkthrough.as_ref()?.digest);
        let mut newer = None;
        if let Some((pinned, range)) = pinned.and_then(|it| Some((it, it.whole_range()?))) {
            if Some(range) != outline.range.as_ref() {
                newer = Some("commit");
            } else if walkthrough(pinned) != walkthrough(&outline) {
                newer = Some("walkthrough");
            }
            if let Some(part) = pinned.range.clone().filter(|_| pinned.partial.is_some()) {
                let (ranges, bare) = ([part, range.clone()], pinned.ignores_whitespace());
                outline =
                    (project.reviews()).partial_outline(code, ranges, walkthrough(pinned), bare)?;
                outline.partial = pinned.partial.clone();
            } else if newer.is_some() {
                outline =
                    project
                        .reviews()
                        .outline_under(code, range.clone(), walkthrough(pinned))?;
            }
        }
        project.reviews().fold(&mut outline)?;
        Ok(Self {
            newer,
            ..Self::of(project, actor, outline)?
        })
    }

    pub fn of(project: &Project, actor: &Actor, outline: Outline) -> lazy_core::Result<Self> {
        Ok(Self {
            read: project.reviews().read_marks(actor, &outline)?,
            review: project.reviews().full_review(actor, outline)?,
            newer: None,
        })
    }
}

pub struct TaskView {
    pub tab: Tab,
    pub report: Pane,
    pub changes: Changes,
    pub newer: Option<&'static str>,
    /// Whether the store knows that the person has opened this change's code.
    pub is_code_noted: bool,
    pub search: Option<Search>,
    /// Which part of the change is shown.
    pub options: DiffOptions,
    /// Oldest first.
    pub undoable: Vec<Undoable>,
    links: JumpLinks,
    width: usize,
}

impl TaskView {
    pub fn new(project: Project, snapshot: Snapshot, theme: Theme) -> Self {
        let plan = Arc::new(ReadingPlan::with_repeats(
            &snapshot.review,
            &ReadingScope::default(),
        ));
        let source = Source {
            project,
            review: Arc::new(snapshot.review),
            read: Arc::new(snapshot.read),
            plan,
        };
        let mut view = Self {
            tab: Tab::Report,
            report: Pane::default(),
            changes: Changes::new(source, theme),
            newer: None,
            is_code_noted: false,
            search: None,
            options: DiffOptions::default(),
            undoable: Vec::new(),
            links: JumpLinks::new(),
            width: 80,
        };
        view.lay_out_report();
        view
    }

    pub fn review(&self) -> &Arc<Review> {
        self.changes.review()
    }

    pub fn code(&self) -> &TaskCode {
        &self.review().outline.task.code
    }

    pub fn update(&mut self, snapshot: Snapshot, links: Option<JumpLinks>) {
        if snapshot.review.outline.range != self.review().outline.range {
            // Both refer to files by their indexes in the old change.
            (self.search, self.links) = Default::default();
        }
        links.into_iter().for_each(|links| self.links = links);
        self.newer = snapshot.newer;
        if snapshot.review.outline.partial.is_none() {
            self.options = DiffOptions::default();
        }
        self.changes.update(snapshot.review, snapshot.read);
        self.lay_out_report();
    }

    pub fn resize(&mut self, report_width: usize, diff_width: usize) {
        if self.width != report_width {
            self.width = report_width;
            self.lay_out_report();
        }
        if self.changes.book.width != diff_width {
            self.changes.alter(|book| book.width = diff_width);
        }
    }

    /// What the line under the cursor is about.
    pub fn subjects(&mut self) -> Vec<Subject> {
        match self.tab {
            Tab::Report => self.report.subjects(),
            Tab::Changes => self.changes.cursor.subjects(&mut self.changes.book),
        }
    }

    /// The protected file that the cursor is in, or on a line about.
    pub fn protected(&mut self) -> Option<&ProtectedFile> {
        let subjects = self.subjects();
        let file = self.changes.file().filter(|_| self.tab == Tab::Changes);
        self.review().protected.iter().find(|protected| {
            (file.is_some() && protected.file == file)
                || subjects.contains(&Subject::Path(protected.path().clone()))
        })
    }

    /// Shows `marks` as read or unread, after that has been stored.
    pub fn set_read(&mut self, marks: &[MarkRef], read: bool) {
        self.changes.alter(|book| {
            let files = &mut Arc::make_mut(&mut book.source.review).reading.files;
            marks
                .iter()
                .for_each(|at| files[at.file].read[at.mark] = read);
        });
        self.lay_out_report();
    }

    /// Opens the changes at what a line of the report names. False if it names nothing there.
    pub fn follow(&mut self, subject: &Subject) -> bool {
        match subject {
            Subject::Region(id) => self.changes.go_to_region(id),
            Subject::Place(place) => self.changes.go_to_line(*place),
            Subject::Path(path) => match self.review().outline.change.position_by_either_name(path)
            {
                Some(file) => self.changes.go_to_file(file),
                None => return false,
            },
            Subject::Comment(id) => {
                let placed = self
                    .review()
                    .comments
                    .iter()
                    .find(|placed| placed.comment.id == *id);
                let spot = placed.and_then(|placed| placed.spot.as_ref());
                let place = spot.and_then(|spot| {
                    Some(Place {
                        file: spot.file?,
                        side: spot.side,
                        line: spot.end,
                    })
                });
                return place.is_some_and(|place| self.follow(&Subject::Place(place)));
            }
            _ => return false,
        }
        self.tab = Tab::Changes;
        true
    }

    fn lay_out_report(&mut self) {
        // The report is only ever shown with the whole change.
        if self.review().outline.partial.is_some() {
            return;
        }
        let mut page = Page::new(Some(self.width));
        report::draw(&mut page, self.review(), &self.links);
        self.report.set(page.lines, self.width);
    }
}
