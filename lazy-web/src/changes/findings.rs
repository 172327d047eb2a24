//! Each file's findings, as the script gets them.

use std::collections::BTreeMap;

use lazy_core::internal::frontend::{FileFindings, PlacedFinding, Review};
use lazy_core::{Level, Side};
use serde::Serialize;

use crate::alerts;
use crate::visit::Visit;

#[derive(Serialize)]
pub struct Findings {
    placed: Vec<Placed>,
    uncovered: Vec<(u32, u32)>,
}

#[derive(Serialize)]
struct Placed {
    html: String,
    line: Option<(Side, u32)>,
    alert: bool,
}

pub fn by_file(visit: &Visit, review: &Review) -> BTreeMap<usize, Findings> {
    let placed = |found: &PlacedFinding| Placed {
        html: alerts::placed(visit, &review.outline.task, found).0,
        line: found.line,
        alert: found.level == Level::Alert,
    };
    let of = |found: &FileFindings| Findings {
        placed: found.placed.iter().map(placed).collect(),
        uncovered: found.uncovered.clone(),
    };
    let files = review.file_findings().iter();
    files.map(|(&file, found)| (file, of(found))).collect()
}
