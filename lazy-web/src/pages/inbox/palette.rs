//! The server's part of the command palette: the tasks that match what is typed.

use axum::Json;
use axum::extract::Query;
use lazy_core::TaskCode;
use lazy_core::internal::frontend::InboxRow;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::row::goal;
use crate::error::WebError;
use crate::visit::Visit;

const MOST_TASKS: usize = 20;

/// For every page's header.
pub fn search_button() -> Markup {
    html! {
        button #open-palette .button.quiet type="button" aria-label="Search tasks and commands" title="Search tasks and commands (Ctrl+K)" {
            svg width="15" height="15" viewBox="0 0 16 16" fill="none" stroke="currentColor" stroke-width="1.6" stroke-linecap="round" aria-hidden="true" {
                circle cx="7" cy="7" r="5" {}
                path d="m11 11 3.5 3.5" {}
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    q: String,
}

#[derive(Serialize)]
pub struct Found {
    code: TaskCode,
    goal: String,
    status: &'static str,
    url: String,
}

pub async fn tasks(
    visit: Visit,
    Query(search): Query<Search>,
) -> Result<Json<Vec<Found>>, WebError> {
    let find = move |visit: &Visit| {
        let found = |row: &InboxRow| Found {
            code: row.task.code.clone(),
            goal: goal(row),
            status: row.task.status.as_str(),
            url: visit.urls.task(&row.task.code),
        };
        let rows = visit.project.tasks().search(&search.q, MOST_TASKS)?;
        Ok(Json(rows.iter().map(found).collect()))
    };
    visit.run(find).await
}
