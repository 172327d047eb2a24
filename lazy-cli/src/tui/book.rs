//! A tour's lines. A file is diffed when it first comes into view, and coloured just after.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use lazy_core::Project;
use lazy_core::internal::frontend::{Highlighting, Part, ReadMarks, Review};

use super::cursor::Text;
use super::paging::Paging;
use crate::ui::styled::{Line, RED};
use crate::ui::{Excerpt, Painter, Theme, Tour};

/// Reading files has a fixed cost, so short stops are read together, up to about a screenful.
const BATCH_LINES: usize = 60;

/// How many stops are kept before those far from the screen are dropped.
const KEPT: usize = 400;

/// Everything needed to diff a stop, on any thread.
#[derive(Clone)]
pub struct Source {
    pub project: Project,
    pub review: Arc<Review>,
    pub read: Arc<ReadMarks>,
    pub tour: Arc<Tour>,
}

impl Source {
    pub fn excerpts(
        &self,
        stops: &[usize],
        detail: Highlighting,
    ) -> lazy_core::Result<Vec<(usize, Excerpt)>> {
        let parts: Vec<&Part> = stops
            .iter()
            .map(|&stop| &self.tour.stops[stop].part)
            .collect();
        let mut excerpts = Vec::new();
        self.project.reviews().paint(
            &self.review.outline,
            &self.read,
            &parts,
            detail,
            |at, canvas| (stops[at], Excerpt::of(parts[at], canvas)),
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

    /// Replaces the tour, whose stops need not be the old one's.
    pub fn set_tour(&mut self, tour: Tour) {
        self.source.tour = Arc::new(tour);
        self.excerpts.clear();
        self.unfolded.clear();
        self.paging = Paging::default();
    }

    pub fn is_shown(&self, stop: usize) -> bool {
        !self.unread_only
            || self.unfolded.contains(&stop)
            || self.source.tour.stops[stop].is_unread(&self.source.review)
    }

    pub fn excerpt(&self, stop: usize) -> Option<&Excerpt> {
        self.excerpts.get(&stop).map(|(excerpt, _)| excerpt)
    }

    pub fn lacks_colour(&self, stop: usize) -> bool {
        matches!(self.excerpts.get(&stop), Some((_, Highlighting::Plain)))
    }

    pub fn add_colour(&mut self, stop: usize, excerpt: Excerpt) {
        self.excerpts.insert(stop, (excerpt, Highlighting::Syntax));
        self.laid_out.remove(&stop);
    }

    /// About how many lines a stop has, without reading its file.
    fn length(&self, stop: usize) -> usize {
        let Source { review, tour, .. } = &self.source;
        let lines = tour.stops[stop].marks(review).into_iter().map(|at| {
            let file = &review.reading.files[at.file];
            let is_folded = file.read[at.mark] || tour.repeats.contains_key(&at);
            1 + if is_folded {
                0
            } else {
                file.summary.marks[at.mark].row_count()
            }
        });
        2 + lines.sum::<usize>()
    }

    fn load(&mut self, stop: usize) -> lazy_core::Result<()> {
        if self.excerpts.len() > KEPT {
            self.excerpts
                .retain(|other, _| other.abs_diff(stop) < KEPT / 4);
            self.laid_out.clear();
        }
        let neighbours: Box<dyn Iterator<Item = usize>> =
            match self.excerpts.contains_key(&(stop + 1)) {
                true => Box::new((0..stop).rev()),
                false => Box::new(stop + 1..self.chunks()),
            };
        let (mut stops, mut lines) = (vec![stop], self.length(stop));
        for near in neighbours.filter(|&near| self.is_shown(near)) {
            lines += self.length(near);
            if lines > BATCH_LINES || self.excerpts.contains_key(&near) {
                break;
            }
            stops.push(near);
        }
        let excerpts = self
            .source
            .excerpts(&stops, Highlighting::Plain)?
            .into_iter();
        self.excerpts
            .extend(excerpts.map(|(stop, excerpt)| (stop, (excerpt, Highlighting::Plain))));
        Ok(())
    }

    fn lay_out(&mut self, stop: usize) -> lazy_core::Result<Vec<Line>> {
        if !self.is_shown(stop) {
            return Ok(Vec::new());
        }
        if !self.excerpts.contains_key(&stop) {
            self.load(stop)?;
        }
        let (Source { review, tour, .. }, unfolded) = (&self.source, self.unfolded.contains(&stop));
        let unread_only = self.unread_only && !unfolded;
        let painter = Painter {
            review,
            tour,
            theme: self.theme,
            width: self.width,
            unread_only,
            unfolded,
        };
        Ok(painter.stop(&tour.stops[stop], &self.excerpts[&stop].0))
    }
}

impl Text for Book {
    fn chunks(&self) -> usize {
        self.source.tour.stops.len()
    }

    fn chunk(&mut self, stop: usize) -> Rc<[Line]> {
        if !self.laid_out.contains_key(&stop) {
            let lines = self
                .lay_out(stop)
                .unwrap_or_else(|error| Line::sentence(&error.to_string(), RED).wrap(self.width));
            let lines = lines
                .into_iter()
                .flat_map(|line| line.fold(self.width))
                .collect();
            self.laid_out.insert(stop, lines);
        }
        Rc::clone(&self.laid_out[&stop])
    }
}
