//! Which tasks the inbox lists, as its address says, and the controls that change that.

use std::collections::BTreeSet;

use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{Has, InboxRow, InboxSection, ListFilter};
use maud::{Markup, html};
use serde::Deserialize;

use crate::error::WebError;
use crate::urls::encode;

/// The inbox's tabs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Show {
    #[default]
    All,
    You,
    Agent,
    Queue,
    Backlog,
    Ended,
}

/// Each with its word in the address, and its label.
const TABS: [(Show, &str, &str); 6] = [
    (Show::All, "all", "All"),
    (Show::You, "you", "Needs you"),
    (Show::Agent, "agent", "With the agent"),
    (Show::Queue, "queue", "In the queue"),
    (Show::Backlog, "backlog", "Backlog"),
    (Show::Ended, "ended", "Ended"),
];

impl Show {
    pub fn has(self, section: InboxSection) -> bool {
        match self {
            Self::All => true,
            Self::You => section.waits_for_person(),
            Self::Agent => section == InboxSection::WithAgent,
            Self::Queue => section == InboxSection::InQueue,
            Self::Backlog => section == InboxSection::Backlog,
            Self::Ended => section == InboxSection::Ended,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    q: String,
    has: String,
    target: String,
    pub show: Show,
    /// How many ended tasks to list.
    pub most: Option<u16>,
    /// Present when the page can wait for each task's folds.
    pub folded: Option<String>,
}

impl Filter {
    pub fn to_list_filter(&self) -> Result<ListFilter, WebError> {
        let unknown = |_| WebError::bad_request("There is no such filter. Open the inbox again.");
        let has = (!self.has.is_empty()).then(|| self.has.parse::<Has>().map_err(unknown));
        Ok(ListFilter {
            search: self.q.clone(),
            target: Some(self.target.clone()).filter(|target| !target.is_empty()),
            has: Vec::from_iter(has.transpose()?),
            ..ListFilter::default()
        })
    }

    /// Whether anything but the tab narrows the list.
    pub fn is_set(&self) -> bool {
        !(self.q.trim().is_empty() && self.has.is_empty() && self.target.is_empty())
    }

    /// The query of the tab `show`, with the same search.
    pub fn query(&self, show: &str) -> String {
        let fields = [("q", &self.q), ("has", &self.has), ("target", &self.target)];
        let set = fields.into_iter().filter(|(_, value)| !value.is_empty());
        set.fold(format!("?show={show}"), |query, (name, value)| {
            format!("{query}&{name}={}", encode(value))
        })
    }

    /// The search box and the menus. `open` has every open task.
    pub fn form(&self, open: &[InboxRow]) -> Markup {
        let mut targets = BTreeSet::from_iter(open.iter().map(|row| row.task.target.as_str()));
        targets.extend(Some(self.target.as_str()).filter(|target| !target.is_empty()));
        html! {
            form #filters role="search" data-keep {
                input #search type="search" name="q" value=(self.q) aria-label="Search tasks"
                    placeholder="Search by goal, code or branch" autocomplete="off" spellcheck="false";
                select name="has" aria-label="Filter by what a task has" {
                    option value="" { "Any state" }
                    @for has in Has::ALL {
                        @let word = has.to_string();
                        option value=(word) selected[word == self.has] { (label(has)) }
                    }
                }
                @if targets.len() > 1 || !self.target.is_empty() {
                    select name="target" aria-label="Filter by target" {
                        option value="" { "Any target" }
                        @for target in targets { option value=(target) selected[target == self.target] { (visible(target)) } }
                    }
                }
            }
        }
    }

    /// The tabs, each with how many of the `matching` open tasks it has.
    pub fn tabs(&self, matching: &[InboxRow]) -> Markup {
        let sections = Vec::from_iter(matching.iter().map(InboxRow::section));
        html! {
            nav #views aria-label="Which tasks" {
                @for (show, word, label) in TABS {
                    @let count = sections.iter().filter(|section| show.has(**section)).count();
                    a id={ "show-" (word) } href=(self.query(word)) data-query data-command={ "Show: " (label) }
                        aria-current=[(show == self.show).then_some("page")]
                    { (label) @if count > 0 { " " span.count { (count) } } }
                }
            }
        }
    }
}

fn label(has: Has) -> &'static str {
    match has {
        Has::Alerts => "Has alerts",
        Has::Conflicts => "Has conflicts",
        Has::Failure => "Has a failure",
        Has::Protected => "Has files to approve",
        Has::Unread => "Has unread changes",
        Has::Unsent => "Has unsent feedback",
    }
}
