//! The Regions tab: each region's size, what is unread, its owner and its sign-offs.

use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{Outline, Region, Review, SignOff, Who};
use maud::{Markup, html};
use serde_json::json;

use super::Drawn;
use crate::markdown::Context;
use crate::urls::Tab;
use crate::visit::Visit;
use crate::words;

pub fn body(visit: &Visit, outline: &Outline) -> Drawn {
    let review = visit
        .project
        .reviews()
        .review_of(&visit.actor, outline.clone())?;
    let regions = &outline.regions.list;
    Ok(html! {
        h1 { "Regions" }
        @for note in review.region_notes() { p.card.marked.note.message { (words::with_code(&note)) } }
        @if !regions.is_empty() || !outline.change.is_empty() {
            ol #regions .card.rows {
                @for region in regions { (row(visit, &review, Some(region))) }
                @if regions.is_empty() { (row(visit, &review, None)) }
            }
        }
    })
}

/// With no `region`, the whole change.
fn row(
    visit: &Visit,
    Review {
        outline, reading, ..
    }: &Review,
    region: Option<&Region>,
) -> Markup {
    let (urls, task) = (&visit.urls, &outline.task);
    let tally = region.map_or_else(|| reading.total(), |region| reading.tally(&region.files));
    let (id, sign_offs) = (
        region.map(|region| &region.id),
        reading.sign_offs(outline, region),
    );
    let digest = reading.digest(&outline.change, region);
    let me = Who::Person(visit.member.person.clone());
    let signed = sign_offs
        .iter()
        .any(|given| given.current && given.by.is(&me));
    html! {
        li.region id=[id.map(|id| format!("region-{id}"))] {
            div.about {
                @if let Some(region) = region {
                    h2 {
                        a href=(urls.region(&task.code, &region.id)) data-stop { (visible(&region.title)) }
                        span.badge { (region.tier) }
                    }
                    @if let Some(summary) = &region.summary { (Context::plain(urls, outline).text(summary)) }
                    @if let Some(note) = &region.note { p.muted { (visible(note)) } }
                } @else {
                    h2 { a href=(urls.tab(&task.code, Tab::Changes)) data-stop { "The whole change" } }
                }
                p.facts { (words::size(&tally)) @if tally.files > 0 { (words::unread(&tally)) } }
                @if !sign_offs.is_empty() { p.facts { @for given in &sign_offs { (sign_off(given)) } } }
            }
            div.controls {
                @if let Some(region) = region { (owner(visit, outline, region)) }
                @if visit.can_act(task) && tally.files > 0 {
                    button.button.sign type="button" data-post=(urls.at(&task.code, "sign-off"))
                        data-body=(json!({ "region": id, "signed": !signed, "digest": digest })) { @if signed { "Take back" } @else { "Sign off" } }
                }
            }
        }
    }
}

fn sign_off(given: &SignOff) -> Markup {
    html! {
        span.badge.good[given.current].warn[!given.current] {
            @if given.current { "Signed off by " (given.by) } @else { "Changed since " (given.by) " signed off" }
        }
    }
}

fn owner(visit: &Visit, Outline { task, .. }: &Outline, region: &Region) -> Markup {
    let owner = task.owners.get(&region.id).map(|name| visible(name));
    html! {
        @if visit.can_act(task) {
            form.owner data-post=(visit.urls.at(&task.code, "owner")) data-body=(json!({ "region": region.id })) {
                input type="text" name="owner" value=[owner] placeholder="No owner" autocomplete="off" aria-label={ "Owner of " (region.title) };
            }
        } @else if let Some(owner) = owner { span.muted { "Owner: " (owner) } }
    }
}
