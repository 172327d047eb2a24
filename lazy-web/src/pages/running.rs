//! Queueing an accept and running the check, which send their progress to the page.
//!
//! The answer is a stream of server-sent events. Closing the page does not stop the work.

use std::convert::Infallible;

use axum::body::Bytes;
use axum::extract::Path;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use lazy_core::internal::frontend::text::{visible, visible_bytes};
use lazy_core::{
    AcceptOptions, Blocker, CheckIn, Notice, Progress, TaskCode, UnknownChoice, Watch,
};
use maud::html;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::next_task;
use crate::actions::{Done, parse};
use crate::error::WebError;
use crate::remedies;
use crate::visit::{Shown, Visit};

/// How many events are buffered for a slow reader. Beyond that, live output is dropped; the stored
/// record still has it.
const BACKLOG: usize = 256;

/// The fields of the Accept tab's options. An empty one is not set.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Chosen {
    style: String,
    message: String,
    reason: String,
    /// Whether to check in a fresh checkout.
    fresh: bool,
    /// Whether to run the check without the runs that test the tests.
    once: bool,
}

impl Chosen {
    fn add_to(self, mut options: AcceptOptions) -> Result<AcceptOptions, WebError> {
        if !self.style.is_empty() {
            let unknown = |error: UnknownChoice| WebError::bad_request(error.to_string());
            options = options.with_style(self.style.parse().map_err(unknown)?);
        }
        if !self.message.trim().is_empty() {
            options = options.with_message(self.message);
        }
        if !self.reason.trim().is_empty() {
            options = options.with_reason(self.reason);
        }
        if self.fresh {
            options = options.with_check_in(CheckIn::Merge);
        }
        Ok(options)
    }
}

pub async fn accept(
    visit: Visit,
    Path(code): Path<TaskCode>,
    body: Bytes,
) -> Result<impl IntoResponse, WebError> {
    let (shown, chosen): (Shown, Chosen) = (parse(&body)?, parse(&body)?);
    let unnamed = || {
        WebError::bad_request(
            "An accept must name the `base` and `head` that were reviewed. Reload the page.",
        )
    };
    let options =
        AcceptOptions::default().with_head(shown.range()?.ok_or_else(unnamed)?.head.as_str());
    let options = chosen.add_to(options)?;
    Ok(stream(visit, move |visit, watch| {
        let queue = visit.project.queue();
        let verdict = queue.add(&visit.actor, &code, &options.with_watch(watch))?;
        if !verdict.passes() {
            return Ok(refusal(visit, "The accept was refused", verdict.blockers()));
        }
        let notes = Vec::from_iter(
            verdict
                .notices()
                .iter()
                .map(Notice::message)
                .map(String::from),
        );
        let done = Done::noting(format!("Queued {code} to land."), &notes);
        Ok(json!({ "done": Done { go: Some(next_task(visit, &code)), ..done } }))
    }))
}

pub async fn check(
    visit: Visit,
    Path(code): Path<TaskCode>,
    body: Bytes,
) -> Result<impl IntoResponse, WebError> {
    let Chosen { fresh, once, .. } = parse(&body)?;
    Ok(stream(visit, move |visit, watch| {
        let (accepts, check_in) = (visit.project.accepts(), fresh.then_some(CheckIn::Merge));
        let checked = accepts.check(&visit.actor, &code, check_in, &watch)?;
        if let Some(blocker) = checked.blocker() {
            return Ok(refusal(
                visit,
                "The check did not pass",
                std::slice::from_ref(blocker),
            ));
        }
        let mut notes = checked.notes().to_vec();
        if !once {
            notes.extend(accepts.test_the_tests(&visit.actor, &code, &watch)?.notes);
        }
        Ok(json!({ "done": Done::noting("The check passed.".into(), &notes) }))
    }))
}

fn refusal(visit: &Visit, title: &str, blockers: &[Blocker]) -> Value {
    let drawn = html! {
        @for blocker in blockers { div data-refused=(blocker.code()) { (remedies::explain(visit, &blocker.explain())) } }
    };
    json!({ "refused": { "title": title, "html": drawn.0 } })
}

/// Sends the progress of `work`, and finally its result.
fn stream(
    visit: Visit,
    work: impl FnOnce(&Visit, Watch) -> Result<Value, WebError> + Send + 'static,
) -> impl IntoResponse {
    let (sender, mut receiver) = mpsc::channel(BACKLOG);
    let observer = sender.clone();
    let watch = visit.watch().with_observer(move |progress| {
        let event = match progress {
            Progress::Step(step) => json!({ "step": visible(step) }),
            Progress::Output(bytes) => {
                let kept = bytes.iter().copied().filter(|&byte| byte != b'\r');
                json!({ "output": visible_bytes(&kept.collect::<Vec<u8>>()) })
            }
            _ => return,
        };
        let _ = observer.try_send(event);
    });
    tokio::spawn(async move {
        let work = |visit: &Visit| work(visit, watch).map_err(|error| error.with_controls(visit));
        let last = visit.run(work).await;
        let _ = sender
            .send(last.unwrap_or_else(|error| error.to_json()))
            .await;
    });
    let event = |value: Value| Ok::<_, Infallible>(Event::default().data(value.to_string()));
    let events = futures_util::stream::poll_fn(move |task| {
        receiver.poll_recv(task).map(|next| next.map(event))
    });
    // nginx would hold the events back, and give up on a check that is silent for a minute.
    (
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(KeepAlive::default()),
    )
}
