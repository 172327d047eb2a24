//! What an agent does while it works on a prompt: its words, its tools, and its requests to use them.

use std::collections::HashMap;

use agent_client_protocol_schema::v1::{
    ContentBlock, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, SessionUpdate, ToolCallContent,
    ToolCallId, ToolCallStatus, ToolCallUpdate, ToolKind,
};
use lazy_core::internal::adapter::{MAX_TEXT_BYTES, text};
use serde_json::Value;

use crate::adapters::agents::protocol::AgentOutput;

/// The most unfinished tool calls that are remembered.
const MOST_CALLS: usize = 1000;

#[derive(Default)]
pub struct Updates {
    /// What the agent has said since it last used a tool.
    pub words: String,
    /// The cost of the whole session so far.
    pub cost_micros: Option<u64>,
    calls: HashMap<ToolCallId, Call>,
}

#[derive(Default)]
struct Call {
    title: String,
    kind: ToolKind,
    is_logged: bool,
}

impl Updates {
    pub fn update(&mut self, update: SessionUpdate, output: &mut AgentOutput) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) if self.words.len() < MAX_TEXT_BYTES => {
                self.words += text_of(&chunk.content);
                output.spoken += text_of(&chunk.content);
            }
            SessionUpdate::ToolCall(call) => _ = self.tool(call.into(), output),
            SessionUpdate::ToolCallUpdate(call) => _ = self.tool(call, output),
            SessionUpdate::UsageUpdate(usage) => {
                let dollars = usage.cost.filter(|cost| cost.currency == "USD");
                self.cost_micros = dollars.map(|cost| (cost.amount * 1e6).round() as u64);
            }
            _ => {}
        }
    }

    /// Logs what the agent has said.
    pub fn flush(&mut self, output: &mut AgentOutput) {
        output.say(&std::mem::take(&mut self.words));
    }

    /// Allows a tool this once: a lasting permission would be written to the user's settings.
    pub fn permit(
        &mut self,
        mut request: RequestPermissionRequest,
        read_only: bool,
        output: &mut AgentOutput,
    ) -> RequestPermissionResponse {
        request.tool_call.fields.status = Some(ToolCallStatus::InProgress);
        let writes = matches!(
            self.tool(request.tool_call, output),
            ToolKind::Edit
                | ToolKind::Delete
                | ToolKind::Move
                | ToolKind::Execute
                | ToolKind::SwitchMode
        );
        let wanted = match read_only && writes {
            true => PermissionOptionKind::RejectOnce,
            false => PermissionOptionKind::AllowOnce,
        };
        let chosen = request
            .options
            .into_iter()
            .find(|option| option.kind == wanted);
        RequestPermissionResponse::new(chosen.map_or(RequestPermissionOutcome::Cancelled, |it| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(it.option_id))
        }))
    }

    /// Logs a call once it starts, since a pending one may not have its real title yet.
    fn tool(&mut self, update: ToolCallUpdate, output: &mut AgentOutput) -> ToolKind {
        let (id, fields) = (update.tool_call_id, update.fields);
        let mut call = self.calls.remove(&id).unwrap_or_default();
        call.kind = fields.kind.unwrap_or(call.kind);
        if let Some(title) = &fields.title {
            call.title = text::shorten(title, 200).into();
        }
        let status = fields.status.unwrap_or(ToolCallStatus::Pending);
        if status != ToolCallStatus::Pending && !call.is_logged {
            self.flush(output);
            output.tool(&call.title, &Value::Null);
            call.is_logged = true;
        }
        let kind = call.kind;
        match status {
            ToolCallStatus::Failed => output.tool_failed(match fields.content.as_deref() {
                Some([ToolCallContent::Content(first), ..]) => text_of(&first.content),
                _ => "",
            }),
            ToolCallStatus::Completed => {}
            _ if self.calls.len() < MOST_CALLS => _ = self.calls.insert(id, call),
            _ => {}
        }
        kind
    }
}

fn text_of(block: &ContentBlock) -> &str {
    match block {
        ContentBlock::Text(content) => &content.text,
        _ => "",
    }
}
