//! Filing a report.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use super::Agents;
use crate::base::{Coded, Problem, RaisedId, RepoPath, Result, TaskCode, list_problems, text};
use crate::diff::{Change, Side, count_lines};
use crate::ports::Rows;
use crate::report::{self, Presentation, Report, markdown};
use crate::services::Present;
use crate::task::{Action, Actor, CommitRange, Event, Filed, ImageRef, Task, WorkVersion};
use crate::view::Outline;
use crate::walkthrough::{
    self, CapExceeded, Group, OTHER_CHANGES_TITLE, Quotable, Refusal, ResolveFacts, Walkthrough,
};

/// What [`Project::report`](crate::Project::report) stored.
#[derive(Clone, Debug, serde::Serialize, JsonSchema)]
pub struct Filing {
    /// The number of the turn that the report belongs to.
    turn: usize,
    /// The ids of the walkthrough's groups, if the call had any.
    groups: Vec<String>,
    /// What the author may want to fix, such as files that no group names.
    notes: Vec<String>,
}

impl Filing {
    /// The number of the turn that the report belongs to.
    pub fn turn(&self) -> usize {
        self.turn
    }

    /// Things that the author may want to fix: files that no group names, and broken links.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// A report was refused.
#[derive(Clone, Debug, thiserror::Error)]
#[error("The report was refused:\n{}\n\n{}", list_problems(.problems), match .sections_stored {
    true => "Its sections were stored, and the reviewer will be told of this refusal. Any earlier walkthrough is kept. Call again with one that fits.",
    false => "Nothing was stored. Fix all of these, and call again.",
})]
pub struct ReportError {
    pub problems: Vec<Problem>,
    /// Whether the refusal was for a walkthrough over a size limit, in which case the sections were
    /// stored.
    pub sections_stored: bool,
}

impl Coded for ReportError {
    fn code(&self) -> &'static str {
        "report-refused"
    }

    fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

/// A report, validated against its task.
struct Examined {
    problems: Vec<Problem>,
    screenshots: Option<Vec<ImageRef>>,
    resolved: Option<(Walkthrough, Present)>,
    /// The limit that the walkthrough exceeds, if the sections are valid and can be stored.
    refused: Option<CapExceeded>,
}

#[doc(hidden)]
impl Agents {
    /// See [`Project::report`](crate::Project::report).
    pub(crate) fn report(&self, actor: &Actor, task: &TaskCode, report: &Report) -> Result<Filing> {
        let task = self.access.task_for(actor, Action::Report, task)?;
        let Examined {
            problems,
            screenshots,
            resolved,
            refused,
        } = self.examine(&task, report)?;
        if !problems.is_empty() && refused.is_none() {
            return Err(ReportError {
                problems,
                sections_stored: false,
            }
            .into());
        }

        let documents: Vec<_> = report
            .sections()
            .iter()
            .map(|section| markdown::parse(section.body()))
            .collect();
        let inline = documents.iter().flat_map(|document| document.images());
        let version = match &resolved {
            Some((_, present)) => Some(WorkVersion {
                head: present.commit.clone(),
                tree: present.range.head.clone(),
            }),
            None => self.checkouts.work_version(&task)?,
        };
        let screenshots = screenshots.filter(|_| refused.is_none()).map(|images| {
            let listed = images
                .into_iter()
                .map(|image| image.listed_at(version.as_ref()));
            listed.collect()
        });
        let event = Event::Reported {
            sections: report.sections().to_vec(),
            images: inline
                .filter_map(|name| task.artifact(name)?.to_image_ref(None))
                .collect(),
            raised: report
                .raised_item_ids()
                .iter()
                .filter_map(|id| RaisedId::parse(id))
                .collect(),
            walkthrough: resolved
                .as_ref()
                .map(|(walkthrough, _)| self.file(&task, walkthrough))
                .transpose()?,
            screenshots,
            refused,
            version,
        };
        let task = self.access.act(actor, Action::Report, &task.code, |_| {
            Ok(vec![event.clone()])
        })?;
        if refused.is_some() {
            return Err(ReportError {
                problems,
                sections_stored: true,
            }
            .into());
        }

        let mut filing = Filing {
            turn: task.turns.len(),
            groups: Vec::new(),
            notes: Vec::new(),
        };
        if let Some((walkthrough, Present { change, .. })) = &resolved {
            filing.groups = walkthrough
                .groups
                .iter()
                .map(|group| group.id.clone())
                .collect();
            filing.notes.extend(unnamed(walkthrough, change));
        }
        for name in documents.iter().flat_map(|document| document.images()) {
            if task
                .artifact(name)
                .and_then(|artifact| artifact.to_image_ref(None))
                .is_none()
            {
                filing.notes.push(format!("`{name}` is not an attached PNG, JPEG, GIF or WebP, so only its caption is shown."));
            }
        }
        let links: Vec<&str> = documents
            .iter()
            .flat_map(|document| document.group_links())
            .collect();
        if !links.is_empty() {
            filing
                .notes
                .extend(dead_links(&links, &self.changes.outline_of(task, None)?));
        }
        Ok(filing)
    }

    /// The problems that `report` would be refused for. Nothing is stored.
    pub fn report_problems(
        &self,
        actor: &Actor,
        task: &TaskCode,
        report: &Report,
    ) -> Result<Vec<Problem>> {
        Ok(self
            .examine(&self.access.task_for(actor, Action::Report, task)?, report)?
            .problems)
    }

    fn examine(&self, task: &Task, report: &Report) -> Result<Examined> {
        let known: Vec<String> = task
            .raised
            .iter()
            .map(|raised| raised.id.to_string())
            .collect();
        let mut problems = report::validate(report, &known);
        let sections_valid = problems.is_empty();
        let presentation = report.presentation();
        let screenshots = presentation.and_then(|given| screenshots(task, given, &mut problems));
        let groups = presentation.and_then(Presentation::groups);
        let (resolved, refusal) = match groups
            .map(|groups| self.resolve(task, groups))
            .transpose()?
        {
            Some(Ok(resolved)) => (Some(resolved), None),
            Some(Err(refusal)) => (None, Some(refusal)),
            None => (None, None),
        };
        problems.extend(refusal.iter().flat_map(Refusal::problems).cloned());
        let refused = refusal
            .and_then(|refusal| refusal.cap())
            .filter(|_| sections_valid);
        Ok(Examined {
            problems,
            screenshots,
            resolved,
            refused,
        })
    }

    fn resolve(
        &self,
        task: &Task,
        groups: &[Group],
    ) -> Result<std::result::Result<(Walkthrough, Present), Refusal>> {
        let present = self.checkouts.present(task)?;
        let Present {
            range,
            change,
            root,
            ..
        } = &present;
        let root = root.as_ref().map(|root| root.as_str());
        let quotable = self.quotable(range, walkthrough::snippet_files(groups, change, root))?;
        let previous = task
            .walkthrough
            .as_ref()
            .and_then(|filed| self.log.walkthrough(&filed.digest).ok());
        let facts = ResolveFacts {
            change,
            tree: &range.head,
            root,
            previous: previous.as_ref(),
            quotable: &quotable,
        };
        Ok(walkthrough::resolve(groups, &facts).map(|walkthrough| (walkthrough, present)))
    }

    /// Those of `wanted` that exist, each with its number of lines.
    fn quotable(
        &self,
        range: &CommitRange,
        wanted: Vec<(RepoPath, Side)>,
    ) -> Result<BTreeMap<(RepoPath, Side), Quotable>> {
        let mut found = Vec::new();
        for (side, tree) in [(Side::Old, &range.base), (Side::New, &range.head)] {
            let paths: Vec<RepoPath> = wanted
                .iter()
                .filter(|(_, its)| *its == side)
                .map(|(path, _)| path.clone())
                .collect();
            if !paths.is_empty() {
                let blobs = self.git.lookup(tree, &paths)?;
                found.extend(
                    paths
                        .into_iter()
                        .zip(blobs)
                        .filter_map(|(path, blob)| Some((path, side, blob?))),
                );
            }
        }
        let lines = self.objects.map_blobs(
            &found
                .iter()
                .map(|(path, _, blob)| (path, blob))
                .collect::<Vec<_>>(),
            count_lines,
        )?;
        Ok(found
            .into_iter()
            .zip(lines)
            .map(|((path, side, blob), lines)| ((path, side), Quotable { blob, lines }))
            .collect())
    }

    fn file(&self, task: &Task, walkthrough: &Walkthrough) -> Result<Filed> {
        let (kept, digest) = self.host.both(
            || self.git.keep(&task.code, &[&walkthrough.tree]),
            || self.log.store_walkthrough(walkthrough),
        );
        kept?;
        let subtasks = self.store.rows(Rows::SubtasksOf(&task.code))?;
        Ok(Filed {
            digest: digest?,
            tree: walkthrough.tree.clone(),
            as_parent: subtasks.iter().any(|subtask| subtask.status.counts()),
        })
    }
}

/// The screenshots that a presentation lists, if it lists any. Invalid ones are added to
/// `problems`.
fn screenshots(
    task: &Task,
    presentation: &Presentation,
    problems: &mut Vec<Problem>,
) -> Option<Vec<ImageRef>> {
    let names: Vec<&str> = task.artifacts.keys().map(String::as_str).collect();
    let listed = presentation
        .screenshots()?
        .iter()
        .take(report::MAX_SCREENSHOTS)
        .enumerate();
    let images = listed.filter_map(|(index, listed)| {
        let artifact = task.artifact(listed.artifact());
        problems.extend(report::screenshot_problem(
            index,
            listed.artifact(),
            artifact.map(|found| found.image),
            &names,
        ));
        artifact?.to_image_ref(listed.caption())
    });
    Some(images.collect())
}

fn unnamed(walkthrough: &Walkthrough, change: &Change) -> Option<String> {
    let other = walkthrough.project(change).other;
    let paths = text::list(other.iter().map(|&file| &change.entries()[file].path), 20);
    let files = text::count(change.len(), "file");
    (!other.is_empty()).then(|| {
        format!(
            "{OTHER_CHANGES_TITLE} holds {} of {files}, which no group names: {paths}.",
            other.len()
        )
    })
}

fn dead_links(links: &[&str], outline: &Outline) -> Vec<String> {
    let ids: Vec<&str> = outline
        .regions
        .list
        .iter()
        .map(|region| region.id.as_str())
        .collect();
    let known = if ids.is_empty() {
        "There are no groups".into()
    } else {
        format!("The ids are: {}", ids.join(", "))
    };
    let dead = links.iter().filter(|link| !ids.contains(link)).take(20);
    dead.map(|link| {
        format!("The link #group-{link} matches no group, so it is shown as plain text. {known}.")
    })
    .collect()
}
