//! Why a walkthrough is refused.

use std::fmt;

use super::{CapExceeded, Group, caps};
use crate::base::{Problem, list_problems};

/// Groups that do not partition the change. The refusal lists every problem, so that one retry is
/// enough. If a cap is exceeded, nothing else is checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Refusal {
    problems: Vec<Problem>,
    cap: Option<CapExceeded>,
}

impl Refusal {
    /// The problems, in the order of the groups and their items. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The cap that was exceeded, or the first if there were several.
    pub fn cap(&self) -> Option<CapExceeded> {
        self.cap
    }

    pub(super) fn check_caps(groups: &[Group]) -> Result<(), Self> {
        let exceeded = caps::exceeded(groups);
        let problem = |over: &CapExceeded| {
            let message = format!("the walkthrough has {over}. {}", over.cap().fix());
            Problem::new("presentation.groups", message)
        };
        exceeded.first().map_or(Ok(()), |&first| {
            Err(Self {
                problems: exceeded.iter().map(problem).collect(),
                cap: Some(first),
            })
        })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the walkthrough was refused:\n{}",
            list_problems(&self.problems)
        )
    }
}

/// The problems found so far, each under its group and, if it has one, its item.
#[derive(Default)]
pub(super) struct Faults(Vec<((usize, Option<usize>), Problem)>);

impl Faults {
    pub fn field(&mut self, group: usize, field: &str, message: impl Into<String>) {
        let place = format!("presentation.groups[{group}].{field}");
        self.0.push(((group, None), Problem::new(place, message)));
    }

    pub fn item(&mut self, group: usize, item: usize, message: impl Into<String>) {
        let place = format!("presentation.groups[{group}].items[{item}]");
        self.0
            .push(((group, Some(item)), Problem::new(place, message)));
    }

    pub fn verdict(mut self) -> Result<(), Refusal> {
        if self.0.is_empty() {
            return Ok(());
        }
        self.0.sort_by_key(|&(position, _)| position);
        let problems = self.0.into_iter().map(|(_, problem)| problem).collect();
        Err(Refusal {
            problems,
            cap: None,
        })
    }
}
