//! The counts of a change, and what people have done to it: marks, sign-offs, approvals, comments.

use std::collections::BTreeMap;

use axum::Json;
use lazy_core::Side;
use lazy_core::internal::frontend::{
    Digest, FileReading, Mark, MarkRef, PlacedComment, ProtectedFile, Region, Review, Who, text,
};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::findings::{self, Findings};
use super::pin::{Pinned, unknown};
use super::sheet::bits;
use crate::comments;
use crate::error::WebError;
use crate::visit::Visit;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    /// Each file's added and removed lines, its rows, and its read marks.
    files: Vec<(u32, u32, usize, String)>,
    sign_offs: BTreeMap<String, Standing>,
    guards: BTreeMap<usize, String>,
    threads: Vec<Thread>,
    findings: BTreeMap<usize, Findings>,
    /// The places of each repeated edit: a file, a mark and a line.
    repeats: Vec<Vec<(usize, usize, u32)>>,
    notes: String,
    /// How many withdrawn hunks are not yet seen.
    withdrawn: usize,
    superseded: bool,
}

#[derive(Serialize)]
struct Standing {
    html: String,
    mine: bool,
    /// The digest that a sign-off from this page sends.
    digest: Digest,
}

#[derive(Serialize)]
struct Thread {
    id: String,
    html: String,
    resolved: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spot: Option<Spot>,
}

#[derive(Serialize)]
struct Spot {
    file: usize,
    side: Side,
    start: u32,
    end: u32,
}

#[derive(Deserialize)]
pub struct Marking {
    /// Each is a file, and the index of one of its marks.
    marks: Vec<(usize, usize)>,
    read: bool,
}

pub async fn mark_read(
    visit: Visit,
    pinned: Pinned,
    Json(Marking { marks, read }): Json<Marking>,
) -> Result<Json<Value>, WebError> {
    let mark = move |visit: &Visit| {
        let (project, outline) = (&visit.project, pinned.outline(visit)?);
        let files = project.reviews().reading(&visit.actor, &outline)?.files;
        let keyed = |&(file, mark): &(usize, usize)| {
            Some((file, files.get(file)?.summary.marks.get(mark)?.key))
        };
        let keys: Option<Vec<_>> = marks.iter().map(keyed).collect();
        project.reviews().mark_read(
            &visit.actor,
            &outline,
            &keys.ok_or_else(|| unknown("hunk"))?,
            read,
        )?;
        Ok(Json(json!({ "read": read })))
    };
    visit.run(mark).await
}

pub async fn show(visit: Visit, pinned: Pinned) -> Result<Json<State>, WebError> {
    let state = move |visit: &Visit| {
        let review = visit
            .project
            .reviews()
            .review_of(&visit.actor, pinned.folded_outline(visit)?)?;
        Ok(Json(State::of(
            visit,
            &review,
            pinned.is_superseded(visit)?,
        )))
    };
    visit.run(state).await
}

impl State {
    fn of(visit: &Visit, review: &Review, superseded: bool) -> Self {
        let outline = &review.outline;
        let counts = |FileReading { summary, read }: &FileReading| {
            let rows = summary.marks.iter().map(Mark::row_count).sum();
            (
                summary.added,
                summary.removed,
                rows,
                bits(read.iter().copied()),
            )
        };
        // A sign-off or an approval is for the whole change.
        let acts = visit.can_act(&outline.task) && outline.partial.is_none();
        let signable = outline
            .signable()
            .into_iter()
            .filter(|_| outline.partial.is_none());
        let sign_offs = signable.map(|region| {
            let id = region.map_or_else(String::new, |region| region.id.clone());
            (id, standing(visit, review, region, acts))
        });
        let new = html! { .guard.new { b { "Protected" } span { "This new file matches a protected pattern, and needs no approval." } } };
        let new = review
            .newly_protected
            .iter()
            .map(|&file| (file, new.0.clone()));
        let guards = (review.protected.iter())
            .filter_map(|protected| Some((protected.file?, guard(protected, acts).0)));
        Self {
            files: review.reading.files.iter().map(counts).collect(),
            sign_offs: sign_offs.collect(),
            guards: new.chain(guards).collect(),
            threads: (review
                .comments
                .iter()
                .map(|placed| thread(visit, review, placed)))
            .collect(),
            findings: findings::by_file(visit, review),
            repeats: repeats(review),
            notes: notes(review, superseded).0 + &crate::rounds::withdrawn(visit, review).0,
            withdrawn: review.reading.withdrawn.len(),
            superseded,
        }
    }
}

fn standing(visit: &Visit, review: &Review, region: Option<&Region>, acts: bool) -> Standing {
    let given = review.reading.sign_offs(&review.outline, region);
    let me = visit.actor.person_id();
    let is_me = |who: &Who| matches!(who, Who::Person(person) if Some(&person.id) == me.as_ref());
    let mine = given.iter().any(|one| one.current && is_me(&one.by));
    let html = html! {
        @for one in &given {
            @if one.current {
                span.signed { "Signed off by " (one.by) }
            } @else {
                span.signed.stale { "Changed since " (one.by) " signed off" }
            }
        }
        @if acts { button.button.small { @if mine { "Take back" } @else { "Sign off" } } }
    };
    Standing {
        html: html.0,
        mine,
        digest: review.reading.digest(&review.outline.change, region),
    }
}

fn guard(protected: &ProtectedFile, acts: bool) -> Markup {
    let approved = protected.approved_by.is_some();
    html! {
        .guard.approved[approved] {
            b { "Protected" }
            span {
                @match &protected.approved_by {
                    Some(who) => { "Approved by " (who) ". " }
                    None => "This change needs approval. ",
                }
                @match &protected.reason {
                    Some(reason) => { "The agent says: " q { (text::visible(reason)) } }
                    None => "The agent gave no reason.",
                }
            }
            @if acts {
                button.button.small data-approve=(protected.path().to_text()) data-approved=(!approved) {
                    @if approved { "Take back" } @else { "Approve" }
                }
            }
        }
    }
}

/// An outdated comment has no spot, and still has its file.
fn thread(visit: &Visit, review: &Review, placed: &PlacedComment) -> Thread {
    let change = &review.outline.change;
    let spot = placed.spot.as_ref().and_then(|spot| {
        Some(Spot {
            file: spot.file?,
            side: spot.side,
            start: spot.start,
            end: spot.end,
        })
    });
    Thread {
        id: placed.comment.id.to_string(),
        html: comments::thread(visit, &review.outline, placed).0,
        resolved: placed.comment.resolved_by.is_some(),
        file: (placed.lines()).and_then(|(path, ..)| change.position_by_either_name(path)),
        spot,
    }
}

fn repeats(review: &Review) -> Vec<Vec<(usize, usize, u32)>> {
    let place = |MarkRef { file, mark }| {
        let lines = review.reading.files[file].summary.marks[mark].new;
        (file, mark, lines.start + lines.count / 2)
    };
    let edits = review.repeats().into_iter();
    edits
        .map(|places| places.into_iter().map(place).collect())
        .collect()
}

fn notes(review: &Review, superseded: bool) -> Markup {
    let regions = &review.outline.regions;
    // A small change needs no walkthrough, so do not mention that it has none.
    let quiet = regions.list.is_empty() && review.outline.task.refused.is_none();
    html! {
        @if superseded { span.remark { "The agent has filed a new walkthrough. Reload to read it." } }
        @for note in review.region_notes().iter().filter(|_| !quiet) { span.remark { (note) } }
        @if let Some(work) = review.uncommitted_work() {
            @let paths = work.details.iter().filter_map(|detail| detail.path.as_ref());
            span.remark {
                (work.title) @if !work.details.is_empty() { ": " (text::list(paths, 5)) }
            }
        }
    }
}
