//! What the agent says of its work: screenshots, behaviour, and the steps that verify it.

use lazy_core::SectionKind;
use lazy_core::internal::frontend::markdown::Block;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{JumpLinks, NO_BEHAVIOR_CHANGE, Outline, ReportHistory};
use maud::{Markup, html};

use super::Drawn;
use crate::error::WebError;
use crate::markdown::{self, Context};
use crate::visit::Visit;
use crate::words;

/// The displayed report, ready to be drawn.
pub struct Report<'a> {
    plain: Context<'a>,
    reports: ReportHistory,
    links: JumpLinks,
}

pub fn verify_page(visit: &Visit, outline: &Outline) -> Drawn {
    let steps = Report::of(visit, outline)?.verify();
    Ok(steps.unwrap_or_else(|| html! {
        div.empty { h1 { "Nothing to verify" } p { "The agent has given no steps to verify this task." } }
    }))
}

impl<'a> Report<'a> {
    pub fn of(visit: &'a Visit, outline: &'a Outline) -> Result<Self, WebError> {
        Ok(Self {
            plain: Context::plain(&visit.urls, outline),
            reports: ReportHistory::of(&outline.task),
            links: visit.project.reviews().jump_links(outline)?,
        })
    }

    fn context(&self) -> Context<'_> {
        Context {
            links: Some(&self.links),
            report_view: self.reports.report.as_ref(),
            ..self.plain
        }
    }

    /// Says which turn the report is from, unless that is the latest, and whether a commit came after it.
    fn age(&self) -> Markup {
        let earlier = self
            .reports
            .report
            .as_ref()
            .filter(|_| self.reports.is_earlier);
        html! {
            @if let Some(report) = earlier { span.badge { "From turn " (report.turn) } }
            @if let Some(report) = &self.reports.report { (words::age(self.plain.outline, report.version.as_ref())) }
        }
    }

    pub fn screenshots(&self) -> Markup {
        let images = &self.plain.outline.task.screenshots;
        html! {
            @if !images.is_empty() {
                section #screenshots .card {
                    h2 { "Screenshots" }
                    div.images {
                        @for image in images {
                            @let caption = image.caption.as_ref().unwrap_or(&image.artifact);
                            figure {
                                (self.plain.image(image, caption))
                                figcaption { (visible(caption)) (words::age(self.plain.outline, image.version.as_ref())) }
                            }
                        }
                    }
                }
            }
        }
    }

    /// What changed for a user. If the latest turn has no report, its final message comes first.
    pub fn behaviour(&self) -> Markup {
        use SectionKind::{BehaviorChange, CapabilitiesLost, WhatWasDone};
        let (final_message, report) = (&self.reports.message(), &self.reports.report);
        let sections = report.iter().flat_map(|report| &report.sections);
        html! {
            @if let Some(message) = final_message {
                section #final-message .card { h2 { "Final message" } div tabindex="0" { (markdown::render(message, &self.plain)) } }
            }
            @if report.as_ref().is_some_and(|report| report.no_behavior_change) {
                section #no-behavior-change .card { h2 { (NO_BEHAVIOR_CHANGE) (self.age()) } }
            }
            @for section in sections.filter(|it| matches!(it.kind, BehaviorChange | CapabilitiesLost | WhatWasDone)) {
                section.card.marked[section.kind == CapabilitiesLost].warn[section.kind == CapabilitiesLost] data-kind=(section.kind) {
                    h2 { (section.kind.label()) (self.age()) }
                    (markdown::render(&section.document, &self.context()))
                }
            }
            @if report.is_none() && final_message.is_none() {
                section #no-report .card { p.muted { "The agent has filed no report." } }
            }
        }
    }

    pub fn verify(&self) -> Option<Markup> {
        let sections = self
            .reports
            .report
            .iter()
            .flat_map(|report| &report.sections);
        let sections = sections.filter(|section| section.kind == SectionKind::HowToVerify);
        let steps: Vec<&[Block]> = sections
            .flat_map(|section| section.document.steps())
            .collect();
        (!steps.is_empty()).then(|| html! {
            section #verify .card {
                h2 { (SectionKind::HowToVerify.label()) (self.age()) }
                ol.steps { @for step in steps { li { div.prose { (self.context().blocks(step)) } } } }
            }
        })
    }
}
