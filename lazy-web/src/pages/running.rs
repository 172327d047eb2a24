//! Queueing an accept and running the check, which send their progress to the page.
//!
//! The answer is a stream of server-sent events. Closing the page does not stop the work.

use std::convert::Infallible;

use axum::Json;
use axum::extract::Path;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use lazy_core::internal::frontend::text::{visible, visible_bytes};
use lazy_core::{AcceptOptions, Blocker, Notice, Progress, TaskCode, Watch};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::next_task;
use crate::actions::{Done, Nothing};
use crate::error::WebError;
use crate::visit::{Shown, Visit};

/// How many events are buffered for a slow reader. Beyond that, live output is dropped; the stored
/// record still has it.
const BACKLOG: usize = 256;

pub async fn accept(
    visit: Visit,
    Path(code): Path<TaskCode>,
    Json(shown): Json<Shown>,
) -> Result<impl IntoResponse, WebError> {
    let unnamed = || {
        WebError::bad_request(
            "An accept must name the `base` and `head` that were reviewed. Reload the page.",
        )
    };
    let options =
        AcceptOptions::default().with_head(shown.range()?.ok_or_else(unnamed)?.head.as_str());
    Ok(stream(visit, move |visit, watch| {
        let queue = visit.project.queue();
        let verdict = queue.add(&visit.actor, &code, &options.with_watch(watch))?;
        if !verdict.passes() {
            return Ok(refusal("The accept was refused", verdict.blockers()));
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
    _: Json<Nothing>,
) -> impl IntoResponse {
    stream(visit, move |visit, watch| {
        Ok(
            match visit
                .project
                .accepts()
                .check(&visit.actor, &code, None, &watch)?
                .blocker()
            {
                Some(blocker) => refusal("The check did not pass", std::slice::from_ref(blocker)),
                None => {
                    let tested =
                        (visit.project.accepts()).test_the_tests(&visit.actor, &code, &watch)?;
                    json!({ "done": Done::noting("The check passed.".into(), &tested.notes) })
                }
            },
        )
    })
}

fn refusal(title: &str, blockers: &[Blocker]) -> Value {
    let messages: Vec<_> = blockers
        .iter()
        .map(|blocker| visible(blocker.message()))
        .collect();
    json!({ "refused": { "title": title, "messages": messages } })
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
        let last = visit.run(|visit| work(visit, watch)).await;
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
