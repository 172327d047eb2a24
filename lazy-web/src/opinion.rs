//! A second opinion, questions to the task's agent, and what agents have spent.

use axum::extract::{Path, Query};
use axum::routing::get;
use axum::{Json, Router};
use lazy_core::internal::frontend::text::{count, visible};
use lazy_core::internal::frontend::{About, CommentId, ConsultationEvent, Outline, Task, Topic};
use lazy_core::{Consultation, Ending, LineRange, ReviewOptions, Side, Spent, TaskCode};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::actions::{Acted, Done, action};
use crate::app::App;
use crate::error::WebError;
use crate::markdown::Context;
use crate::urls::Tab;
use crate::visit::Visit;
use crate::words;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/tasks/{code}/review", action(review))
        .route("/tasks/{code}/ask", action(ask))
        .route("/tasks/{code}/answer", get(answer_so_far))
        .route("/tasks/{code}/stop-consultation", action(stop))
}

/// For the line of findings in the header: a review that is under way, and a link to the first suggested comment.
pub fn status_links(visit: &Visit, task: &Task) -> Markup {
    let summary = visit.urls.tab(&task.code, Tab::Summary);
    html! {
        @if let Some(review) = task.running_review() {
            a.note href={ (summary) "#opinion" } { (review.agent()) " is reviewing" }
        }
        @if let Some(first) = task.suggested_comments().next().filter(|_| task.end.is_none()) {
            a #suggested .warn href=(visit.urls.comment(&task.code, first.id)) {
                (count(task.suggested_comments().count(), "suggested comment"))
            }
        }
    }
}

/// The last review by each agent, and the button that asks for one.
pub fn card(visit: &Visit, outline: &Outline) -> Result<Markup, WebError> {
    let (task, reviews) = (&outline.task, outline.task.latest_reviews());
    let can_start = visit.can_act(task) && task.running_review().is_none();
    let agents = match can_start && !outline.change.is_empty() {
        true => visit.project.agents().review_agents(task)?,
        false => Vec::new(),
    };
    Ok(html! {
        @if !reviews.is_empty() || !agents.is_empty() {
            section #opinion .card.divided {
                h2 { "Second opinion" }
                @for review in &reviews { (one_review(visit, outline, review)) }
                @if !agents.is_empty() {
                    form.buttons data-post=(visit.urls.at(&task.code, "review")) {
                        select name="agent" aria-label="The agent that is to review" {
                            @for agent in &agents { option { (agent) } }
                        }
                        button #ask-review .button type="submit" { "Ask for a review" }
                        @if !reviews.is_empty() {
                            button.button type="submit" data-body=(json!({ "full": true })) { "Review all of it again" }
                        } @else {
                            span.muted { "Its comments reach nobody until you keep them." }
                        }
                    }
                }
            }
        }
    })
}

fn one_review(visit: &Visit, outline: &Outline, review: &Consultation) -> Markup {
    let is_old = outline
        .head()
        .is_some_and(|head| head.as_str() != review.head());
    let verdict = review
        .message()
        .filter(|_| review.ending() == Some(Ending::Done));
    html! {
        article.thread id={ "review-" (review.number) } {
            header {
                (state(review))
                @if is_old { span.badge { "the task has changed since" } }
                (stop_button(visit, &outline.task, review))
            }
            @if let Some(text) = verdict { (Context::plain(&visit.urls, outline).text(text)) }
            (cause(review))
        }
    }
}

/// The answer in this thread that is under way, or that was cut short.
pub fn unfinished_answer(visit: &Visit, task: &Task, thread: CommentId) -> Markup {
    let answer = task.answer_to(thread);
    html! {
        @if let Some(answer) = answer.filter(|it| it.ending() != Some(Ending::Done)) {
            @let (number, runs) = (answer.number, answer.is_running());
            div.said.reply {
                header { (state(answer)) (stop_button(visit, task, answer)) }
                // While it runs the script writes here, and a redraw must not take its words back.
                div.spoken id={ "spoken-" (number) "-" (runs) } data-keep[runs] data-answer=[runs.then_some(number)] {
                    (visible(answer.message().unwrap_or_default().trim()))
                }
                (cause(answer))
            }
        }
    }
}

fn state(consultation: &Consultation) -> Markup {
    html! {
        span.running[consultation.is_running()] {
            (consultation.summary())
            @if let Some(until) = consultation.retry_at { " until " (words::time(until)) }
        }
    }
}

fn stop_button(visit: &Visit, task: &Task, consultation: &Consultation) -> Markup {
    html! {
        @if consultation.is_running() && visit.can_act(task) {
            button.button.small.stop type="button" data-post=(visit.urls.at(&task.code, "stop-consultation"))
                data-body=(json!({ "number": consultation.number })) { "Stop" }
        }
    }
}

fn cause(consultation: &Consultation) -> Markup {
    html! { @if let Some(cause) = consultation.cause() { p.message.bad { (words::with_code(cause)) } } }
}

/// The time, tokens and cost of the task's turns, reviews and questions.
pub fn spending(task: &Task) -> Markup {
    let (spending, parts) = (task.spending(), task.spending().parts());
    let row = |label: &str, spent: &Spent| {
        html! {
            tr {
                th scope="row" { (label) }
                td { (spent.time_label()) }
                td { (spent.tokens_label().unwrap_or_default()) }
                td { (spent.cost_label().unwrap_or_default()) }
            }
        }
    };
    html! {
        @if !parts.is_empty() {
            section #spending .card {
                h2 { "Time and cost" }
                table {
                    tbody { @for (label, spent) in &parts { (row(label, spent)) } }
                    @if parts.len() > 1 { tfoot { (row("In all", &spending.total())) } }
                }
            }
        }
    }
}

/// The event's line in the task's history, worded to follow the actor's name.
pub fn describe(task: &Task, event: &ConsultationEvent) -> Option<String> {
    match event {
        ConsultationEvent::Started(request) => matches!(request.topic, Topic::Review { .. })
            .then(|| format!("asked {} for a review", request.agent)),
        ConsultationEvent::Connected(_)
        | ConsultationEvent::RateLimited(..)
        | ConsultationEvent::Retried(_) => None,
        ConsultationEvent::Ended(number, _) => {
            let ended = task.consultation(*number)?;
            let about = ended
                .question()
                .map_or("a review".into(), |id| format!("question {id}"));
            Some(format!(
                "ended {about}: {} ({})",
                ended.summary(),
                ended.spent()
            ))
        }
    }
}

#[derive(Deserialize)]
struct Reviewer {
    agent: Option<String>,
    #[serde(default)]
    full: bool,
}

fn review(
    visit: &Visit,
    Outline { task, .. }: Outline,
    Reviewer { agent, full }: Reviewer,
) -> Acted {
    let options = ReviewOptions {
        agent,
        full,
        ..ReviewOptions::default()
    };
    let started = (visit.project.agents()).request_review(&visit.actor, &task.code, &options)?;
    Ok(Done::saying(match started {
        Some(review) => format!("{}.", review.summary()),
        None => "The task has no change that this agent has not reviewed.".into(),
    }))
}

#[derive(Deserialize)]
struct Question {
    body: String,
    /// The earlier question that it follows up on.
    id: Option<String>,
    file: Option<String>,
    side: Option<Side>,
    start: Option<u32>,
    end: Option<u32>,
}

fn ask(visit: &Visit, outline: Outline, asked: Question) -> Acted {
    if asked.file.is_some() != asked.start.is_some() {
        let message = "A question on lines needs both `file` and `start`.";
        return Err(WebError::bad_request(message));
    }
    let lines = asked.file.zip(asked.start).map(|(file, start)| LineRange {
        file,
        side: asked.side,
        start,
        end: asked.end.unwrap_or(start),
    });
    let about = (asked.id.as_deref().map(About::Thread)).or(lines.as_ref().map(About::Lines));
    let (agents, about) = (visit.project.agents(), about.unwrap_or(About::Task));
    let started = agents.ask_about(&visit.actor, &outline, &asked.body, about)?;
    Ok(Done {
        id: started.question(),
        ..Done::default()
    })
}

#[derive(Deserialize)]
struct Numbered {
    number: usize,
}

fn stop(visit: &Visit, Outline { task, .. }: Outline, Numbered { number }: Numbered) -> Acted {
    let agents = visit.project.agents();
    let consultation = agents.consultation(&task.code, number)?;
    agents.stop_consultation(&visit.actor, &consultation)?;
    let kept = match agents.consultation(&task.code, number)?.comments().len() {
        0 => String::new(),
        made => format!(" It had suggested {}.", count(made, "comment")),
    };
    Ok(Done::saying(format!("The agent is stopped.{kept}")))
}

async fn answer_so_far(
    visit: Visit,
    Path(code): Path<TaskCode>,
    Query(Numbered { number }): Query<Numbered>,
) -> Result<Json<Value>, WebError> {
    let read = move |visit: &Visit| Ok(visit.project.agents().consultation(&code, number)?);
    let answer = visit.run(read).await?;
    let text = visible(answer.message().unwrap_or_default().trim());
    Ok(Json(
        json!({ "text": text, "running": answer.is_running() }),
    ))
}
