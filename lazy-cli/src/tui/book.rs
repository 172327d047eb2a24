//! A plan's lines. A file is diffed when it first comes into view, and coloured just after.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use lazy_core::Project;
use lazy_core::internal::frontend::{Highlighting, Part, ReadMarks, ReadingPlan, Review};

use super::cursor::Text;
use super::paging::Paging;
use crate::ui::styled::{Line, RED};
use crate::ui::{Excerpt, Painter, Theme};

/// Reading files has a fixed cost, so short steps are read together, up to about a screenful.
const BATCH_LINES: usize = 60;

/// How many steps are kept before those far from the screen are dropped.
const KEPT: usize = 400;

/// Everything needed to diff a step, on any thread.
#[derive(Clone)]
pub struct Source {
    pub project: Project,
    pub review: Arc<Review>,
    pub read: Arc<ReadMarks>,
    pub plan: Arc<ReadingPlan>,
}

impl Source {
    pub fn excerpts(
        &self,
        steps: &[usize],
        detail: Highlighting,
    ) -> lazy_core::Result<Vec<(usize, Excerpt)>> {
        let parts: Vec<&Part> = steps
            .iter()
            .map(|&step| &self.plan.steps[step].part)
            .collect();
        let mut excerpts = Vec::new();
        self.project.reviews().paint(
            &self.review.outline,
            &self.read,
            &parts,
            detail,
            |at, canvas| (steps[at], Excerpt::of(parts[at], canvas)),
            |excerpt| {
                excerpts.push(excerpt);
                ControlFlow::Continue(())
            },
        )?;
        Ok(excerpts)
    }
}

pub struct Book {
    pub source: Source,
    pub theme: Theme,
    pub width: usize,
    pub unread_only: bool,
    pub unfolded: HashSet<usize>,
    pub paging: Paging,
    excerpts: HashMap<usize, (Excerpt, Highlighting)>,
    laid_out: HashMap<usize, Rc<[Line]>>,
}

impl Book {
    pub fn new(source: Source, theme: Theme) -> Self {
        Self {
            source,
            theme,
            width: 80,
            unread_only: false,
            unfolded: HashSet::new(),
            paging: Paging::default(),
            excerpts: HashMap::new(),
            laid_out: HashMap::new(),
        }
    }

    /// Call this after any change that affects the lines.
    pub fn lay_out_again(&mut self) {
        self.laid_out.clear();
    }

    /// Replaces the plan, whose steps need not be the old one's.
    pub fn set_plan(&mut self, plan: ReadingPlan) {
        self.source.plan = Arc::new(plan);
        self.excerpts.clear();
        self.unfolded.clear();
        self.paging = Paging::default();
    }

    pub fn is_shown(&self, step: usize) -> bool {
        !self.unread_only
            || self.unfolded.contains(&step)
            || self.source.plan.steps[step].is_unread(&self.source.review)
    }

    pub fn excerpt(&self, step: usize) -> Option<&Excerpt> {
        self.excerpts.get(&step).map(|(excerpt, _)| excerpt)
    }

    pub fn lacks_colour(&self, step: usize) -> bool {
        matches!(self.excerpts.get(&step), Some((_, Highlighting::Plain)))
    }

    pub fn add_colour(&mut self, step: usize, excerpt: Excerpt) {
        self.excerpts.insert(step, (excerpt, Highlighting::Syntax));
        self.laid_out.remove(&step);
    }

    /// About how many lines a step has, without reading its file.
    fn length(&self, step: usize) -> usize {
        let Source { review, plan, .. } = &self.source;
        let lines = plan.steps[step].marks(review).into_iter().map(|at| {
            let file = &review.reading.files[at.file];
            let is_folded = file.read[at.mark] || plan.repeats.contains_key(&at);
            1 + if is_folded {
                0
            } else {
                file.summary.marks[at.mark].row_count()
            }
        });
        2 + lines.sum::<usize>()
    }

    fn load(&mut self, step: usize) -> lazy_core::Result<()> {
        if self.excerpts.len() > KEPT {
            self.excerpts
                .retain(|other, _| other.abs_diff(step) < KEPT / 4);
            self.laid_out.clear();
        }
        let neighbours: Box<dyn Iterator<Item = usize>> =
            match self.excerpts.contains_key(&(step + 1)) {
                true => Box::new((0..step).rev()),
                false => Box::new(step + 1..self.chunks()),
            };
        let (mut steps, mut lines) = (vec![step], self.length(step));
        for near in neighbours.filter(|&near| self.is_shown(near)) {
            lines += self.length(near);
            if lines > BATCH_LINES || self.excerpts.contains_key(&near) {
                break;
            }
            steps.push(near);
        }
        let excerpts = self
            .source
            .excerpts(&steps, Highlighting::Plain)?
            .into_iter();
        self.excerpts
            .extend(excerpts.map(|(step, excerpt)| (step, (excerpt, Highlighting::Plain))));
        Ok(())
    }

    fn lay_out(&mut self, step: usize) -> lazy_core::Result<Vec<Line>> {
        if !self.is_shown(step) {
            return Ok(Vec::new());
        }
        if !self.excerpts.contains_key(&step) {
            self.load(step)?;
        }
        let (Source { review, plan, .. }, unfolded) = (&self.source, self.unfolded.contains(&step));
        let unread_only = self.unread_only && !unfolded;
        let painter = Painter {
            review,
            plan,
            theme: self.theme,
            width: self.width,
            unread_only,
            unfolded,
        };
        Ok(painter.step(&plan.steps[step], &self.excerpts[&step].0))
    }
}

impl Text for Book {
    fn chunks(&self) -> usize {
        self.source.plan.steps.len()
    }

    fn chunk(&mut self, step: usize) -> Rc<[Line]> {
        if !self.laid_out.contains_key(&step) {
            let lines = self
                .lay_out(step)
                .unwrap_or_else(|error| Line::sentence(&error.to_string(), RED).wrap(self.width));
            let lines = lines
                .into_iter()
                .flat_map(|line| line.fold(self.width))
                .collect();
            self.laid_out.insert(step, lines);
        }
        Rc::clone(&self.laid_out[&step])
    }
}
