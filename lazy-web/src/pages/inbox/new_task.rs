//! The New task page: one task, several from a list, or one from a branch or a pull request.

use axum::Json;
use axum::extract::Query;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lazy_core::internal::frontend::text::{count, first_line, shorten, visible};
use lazy_core::internal::frontend::{Action, AgentName, BranchChoices, RasterFormat};
use lazy_core::{Checklist, Config, NewLink, NewTask, TaskCode};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::actions::Done;
use crate::error::WebError;
use crate::visit::Visit;
use crate::words;

/// What the tasks are made from.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    #[default]
    Goal,
    List,
    Branch,
    Pull,
}

/// Each with its word in the address, and its label.
const TABS: [(Source, &str, &str); 4] = [
    (Source::Goal, "goal", "One task"),
    (Source::List, "list", "From a list"),
    (Source::Branch, "branch", "Link a branch"),
    (Source::Pull, "pull", "Link a pull request"),
];

const EXAMPLE_LIST: &str =
    "- Retry a failed upload\n  Three tries, a second apart.\n- Remove the old exporter";

#[derive(Deserialize)]
pub struct Which {
    #[serde(default)]
    from: Source,
}

pub async fn page(visit: Visit, Query(Which { from }): Query<Which>) -> Result<Markup, WebError> {
    visit.actor.may(Action::Direct, None)?;
    let draw = move |visit: &Visit| {
        let tasks = visit.project.tasks();
        let choices = tasks.branch_choices()?;
        let settings = tasks.settings(None).unwrap_or_default();
        let has_remote = visit.project.remotes().exist()?;
        let body = html! {
            div #new .page {
                header.heading { h1 { "New task" } }
                nav #views aria-label="What to start from" {
                    @for (source, word, label) in TABS.into_iter().filter(|tab| has_remote || tab.0 != Source::Pull) {
                        a href={ "?from=" (word) } aria-current=[(source == from).then_some("page")] { (label) }
                    }
                }
                (form(visit, from, &choices, &settings.config))
            }
        };
        Ok(super::page(visit, "New task", "inbox/new-task.js", body))
    };
    visit.run(draw).await
}

fn form(visit: &Visit, from: Source, choices: &BranchChoices, config: &Config) -> Markup {
    let links = from == Source::Branch;
    if links && choices.others.is_empty() {
        return html! { p.card.muted { "There is no branch to link: each local branch is the default one, or has an open task." } };
    }
    html! {
        form #create .card action={ (visit.urls.base()) "/new" } method="post" {
            @for (source, word, _) in TABS { @if source == from { input type="hidden" name="from" value=(word); } }
            @match from {
                Source::Pull => {
                    label { span { "Pull request" } input type="text" name="pull" placeholder="Its number or address" autocomplete="off" required autofocus; }
                    p.hint { "It may come from a fork. None of its code runs until you ask for that." }
                },
                Source::Goal => (goal_fields()),
                Source::List => {
                    label { span { "Tasks" } textarea name="list" data-draft="new-list" placeholder=(EXAMPLE_LIST) required autofocus {} }
                    p.hint { "Each top-level item of a Markdown list is a task. Indent its prompt below it. Ticked items are skipped." }
                    div #preview aria-live="polite" {}
                },
                Source::Branch => {
                    label {
                        span { "Branch" }
                        select name="branch" required autofocus {
                            @for branch in &choices.others { option value=(branch) { (visible(branch.as_str())) } }
                        }
                    }
                    label { span { "Goal" } input type="text" name="goal" placeholder="The subject of its last commit" autocomplete="off"; }
                },
            }
            @if from != Source::Pull {
                div.choices {
                    label { span { "Target" } select name="target" required { (target_options(choices)) } }
                    @if !links { (agent_fields(config)) }
                }
            }
            div.buttons {
                @if from == Source::Pull {
                    button.button.primary type="submit" { "Link the pull request" }
                } @else if links {
                    button.button.primary type="submit" { "Link the branch" }
                } @else {
                    button #start .button.primary type="submit" { "Start" }
                    button #backlog .button type="submit" { "Add to the backlog" }
                }
                a.button.quiet href=(visit.urls.inbox()) { "Cancel" }
                span.hint { kbd { "Ctrl" } " " kbd { "Enter" } }
            }
        }
    }
}

fn goal_fields() -> Markup {
    html! {
        label {
            span { "Goal" }
            input type="text" name="goal" data-draft="new-goal" placeholder="What is to be done, in one line" autocomplete="off" required autofocus;
        }
        label {
            span { "Prompt" }
            textarea name="prompt" data-draft="new-prompt" placeholder="Details for the agent, in Markdown (optional)" {}
        }
        div.attach {
            button #attach .button.small type="button" { "Attach images" }
            input #files type="file" accept="image/png,image/jpeg,image/gif,image/webp" multiple hidden;
            span.hint { "Or paste or drop them here. The agent is told to look at them." }
        }
        ul #images aria-label="Attached images" hidden {}
    }
}

fn agent_fields(config: &Config) -> Markup {
    let can_run =
        |name: &AgentName| !name.needs_command() || !config.turn_command(*name).is_empty();
    html! {
        label {
            span { "Agent" }
            select name="agent" {
                option value="" { "Default" @if let Some(name) = config.agent_name() { " (" (name) ")" } }
                @for name in AgentName::ALL.iter().copied().filter(can_run) { option { (name) } }
            }
        }
        label { span { "Model" } input type="text" name="model" placeholder="Default" autocomplete="off" spellcheck="false"; }
    }
}

/// A branch is given as its full ref, since a task may have its name as a code.
fn target_options(choices: &BranchChoices) -> Markup {
    html! {
        @if choices.default.is_none() { option value="" { "Choose a target" } }
        @for branch in choices.default.iter().chain(&choices.others) {
            option value=(branch.to_ref()) { (visible(branch.as_str())) }
        }
        @if !choices.tasks.is_empty() {
            optgroup label="As a subtask of" { @for code in &choices.tasks { option { (code) } } }
        }
    }
}

/// The form's fields. A blank one counts as left out.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    from: Source,
    goal: String,
    prompt: String,
    list: String,
    branch: String,
    pull: String,
    target: String,
    agent: String,
    model: String,
    /// Each in base64.
    images: Vec<String>,
}

fn given(field: &str) -> Option<&str> {
    Some(field.trim()).filter(|field| !field.is_empty())
}

impl Fields {
    fn new_task(&self) -> Result<NewTask, WebError> {
        let mut new = NewTask::new(&self.goal).with_prompt(&self.prompt);
        if let Some(target) = given(&self.target) {
            new = new.with_parent(target);
        }
        if let Some(agent) = given(&self.agent) {
            let unknown = |error| WebError::bad_request(format!("The agent {error}."));
            new = new.with_agent(agent.parse::<AgentName>().map_err(unknown)?);
        }
        if let Some(model) = given(&self.model) {
            new = new.with_model(model);
        }
        for (number, encoded) in (1..).zip(&self.images) {
            let bytes = STANDARD.decode(encoded).unwrap_or_default();
            let format = RasterFormat::sniff(&bytes).ok_or_else(|| {
                WebError::bad_request(format!(
                    "Image {number} is not a PNG, JPEG, GIF or WebP. Remove it, or convert it."
                ))
            })?;
            let extension = format.media_type().trim_start_matches("image/");
            new = new.with_artifact(format!("image-{number}.{extension}"), bytes);
        }
        Ok(new)
    }

    fn new_link(&self) -> Result<NewLink, WebError> {
        let mut new = NewLink::default().with_branch(self.branch.parse()?);
        if let Some(goal) = given(&self.goal) {
            new = new.with_goal(goal);
        }
        if let Some(target) = given(&self.target) {
            new = new.with_parent(target);
        }
        Ok(new)
    }
}

#[derive(Serialize)]
pub struct Created {
    #[serde(flatten)]
    done: Done,
    /// The inbox starts these if the person asked for that, and shows them as they start.
    tasks: Vec<TaskCode>,
}

pub async fn create(visit: Visit, Json(fields): Json<Fields>) -> Result<Json<Created>, WebError> {
    let create = move |visit: &Visit| {
        let (all, actor) = (visit.project.tasks(), &visit.actor);
        let tasks = match fields.from {
            Source::Goal => vec![all.create(actor, fields.new_task()?)?],
            Source::List => {
                all.create_from(actor, &Checklist::parse(&fields.list)?, &fields.new_task()?)?
            }
            Source::Branch => vec![all.link(actor, fields.new_link()?)?],
            Source::Pull => {
                let (pulls, new) = (visit.project.pulls(), NewLink::default());
                vec![pulls.link(actor, &fields.pull, new, &visit.watch())?]
            }
        };
        let (made, go) = match &tasks[..] {
            [code] if matches!(fields.from, Source::Branch | Source::Pull) => {
                (code.to_string(), visit.urls.task(code))
            }
            [code] => (code.to_string(), visit.urls.inbox()),
            _ => (count(tasks.len(), "task"), visit.urls.inbox()),
        };
        let done = Done {
            go: Some(go),
            ..Done::saying(format!("Created {made}."))
        };
        Ok(Json(Created { done, tasks }))
    };
    visit.run(create).await
}

/// The tasks that a list would make.
pub async fn preview(visit: Visit, Json(fields): Json<Fields>) -> Result<Markup, WebError> {
    let draw = move |_: &Visit| {
        Ok(match Checklist::parse(&fields.list) {
            Err(error) => {
                html! { p.hint.problem { (words::with_code(&WebError::from(error).message)) } }
            }
            Ok(list) => html! {
                h2 { (count(list.items().len(), "task")) }
                ol {
                    @for item in list.items() {
                        li {
                            (visible(&shorten(item.goal(), 200)))
                            @if let Some(prompt) = item.prompt() { " " span.muted { (visible(&shorten(first_line(prompt), 100))) } }
                        }
                    }
                }
                @for note in list.notes() { p.hint { (words::with_code(&note)) } }
            },
        })
    };
    visit.run(draw).await
}
