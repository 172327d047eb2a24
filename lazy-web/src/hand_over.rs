//! Starting a task's next turn with another agent, another model or a new conversation.

use lazy_core::TurnOptions;
use lazy_core::internal::frontend::{AgentName, Outline, Task};
use maud::{Markup, html};
use serde::Deserialize;

use crate::actions::{Acted, Done};
use crate::error::WebError;
use crate::forms;
use crate::visit::Visit;

pub fn form(visit: &Visit, task: &Task) -> Result<Markup, WebError> {
    let settings = visit.project.tasks().settings(Some(&task.target))?;
    let config = &settings.config;
    let last = task.conversation().map(|conversation| conversation.agent);
    let present = task.brief.agent.or(config.agent_name()).or(last);
    let others = AgentName::ALL.iter().filter(|&&name| {
        Some(name) != present && (!name.needs_command() || !config.turn_command(name).is_empty())
    });
    let fields = html! {
        p.muted { "This starts the next turn, with your queued feedback. Later turns keep the agent and the model." }
        label.field {
            "Agent"
            select name="agent" autofocus {
                option value="" { @if let Some(name) = present { (name) " (as now)" } @else { "Default" } }
                @for name in others { option { (name) } }
            }
        }
        label.field {
            "Model"
            input type="text" name="model" value=[&task.brief.model] placeholder="The agent's default" autocomplete="off" spellcheck="false";
        }
        label.choice { input type="checkbox" name="fresh"; "Start a new conversation" }
        p.muted { "Another agent always starts a new one. It gets the goal, the last report and the open feedback." }
    };
    let submit = html! { button.button.primary type="submit" { "Start the turn" } };
    let title = format!("Agent and model of {}", task.code);
    Ok(forms::form(
        visit,
        task,
        "hand-over",
        &title,
        fields,
        submit,
    ))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    agent: String,
    model: Option<String>,
    fresh: bool,
}

pub fn start(visit: &Visit, Outline { task, .. }: Outline, choice: Choice) -> Acted {
    // A field that was left as it was asks for nothing.
    let agent = Some(choice.agent).filter(|agent| !agent.is_empty());
    let model = choice
        .model
        .filter(|model| task.brief.model.as_ref() != Some(model));
    let options = TurnOptions::default().with_fresh(choice.fresh);
    let options = agent.into_iter().fold(options, TurnOptions::with_agent);
    let options = model.into_iter().fold(options, TurnOptions::with_model);
    let agents = visit.project.agents();
    let started = agents.start_with(&visit.actor, &task.code, &options, &visit.watch())?;
    let message = format!("Started turn {} with {}.", started.turn(), started.agent());
    Ok(Done {
        reload: true,
        ..Done::noting(message, started.notes())
    })
}
