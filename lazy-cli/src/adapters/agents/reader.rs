//! Parses agent output into a `StepOutcome`, in bounded memory.

use lazy_core::internal::adapter::{
    AgentName, Capture, Exit, Output, StepEnd, StepOutcome, Stream,
};
use serde_json::Value;

use super::failure::{self, Failure};
use super::protocol::{AgentOutput, AgentProtocol, Verdict};
use super::version;

/// The rest of a longer line is dropped. Only an event that contains an image or a file comes near
/// it.
const LINE_BYTES: usize = 4 << 20;

pub struct OutputReader {
    agent: AgentName,
    pub protocol: Box<dyn AgentProtocol>,
    /// Whether the agent was given a conversation to resume.
    pub resumes: bool,
    pub parsed: AgentOutput,
    stdout: Channel,
    stderr: Channel,
}

#[derive(Default)]
struct Channel {
    /// The part of a line that has arrived.
    line: Vec<u8>,
    /// The lines that were not events.
    text: Capture,
}

impl OutputReader {
    pub fn new(agent: AgentName, protocol: Box<dyn AgentProtocol>) -> Self {
        Self {
            agent,
            protocol,
            resumes: false,
            parsed: AgentOutput::default(),
            stdout: Channel::default(),
            stderr: Channel::default(),
        }
    }

    pub fn push(&mut self, stream: Stream, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line = &mut self.channel(stream).line;
            line.extend(&part[..part.len().min(LINE_BYTES - line.len())]);
            if part.ends_with(b"\n") {
                self.end_line(stream);
            }
        }
    }

    /// Parses the last lines, which may lack their newlines.
    pub fn flush(&mut self) {
        self.end_line(Stream::Stdout);
        self.end_line(Stream::Stderr);
    }

    fn channel(&mut self, stream: Stream) -> &mut Channel {
        match stream {
            Stream::Stdout => &mut self.stdout,
            Stream::Stderr => &mut self.stderr,
        }
    }

    fn end_line(&mut self, stream: Stream) {
        let line = std::mem::take(&mut self.channel(stream).line);
        if stream == Stream::Stdout
            && self.protocol.has_events()
            && let Ok(event @ Value::Object(_)) = serde_json::from_slice(&line)
        {
            self.protocol.parse(&event, &mut self.parsed);
            // The id becomes an argument of the next step's command.
            self.parsed.conversation.take_if(|id| !is_id(id));
        } else if !line.is_empty() {
            self.channel(stream).text.push(&line);
            if stream == Stream::Stdout && !self.protocol.has_events() {
                self.parsed.spoken += &Output::from(&line[..]).0;
            }
            self.parsed.said.push(String::from_utf8_lossy(&line).into());
        }
    }

    /// The outcome of a step whose agent ended with `exit`.
    pub fn outcome(self, exit: &Exit) -> StepOutcome {
        let (agent, has_events) = (self.agent, self.protocol.has_events());
        let (Output(stdout), Output(stderr)) =
            (self.stdout.text.finish(), self.stderr.text.finish());
        // The ways in which a conversation can be damaged cannot be listed. So if a resumed agent
        // fails before it does anything, and does not name another cause, a new one is tried.
        let may_be_damaged = self.resumes && !self.parsed.used_tool;
        let failure = |how: &str, words: &str| match may_be_damaged || self.protocol.is_lost(words)
        {
            true => StepEnd::ConversationLost,
            false => StepEnd::Failed(explain(agent, how, words)),
        };
        // Only an error that the agent reports is trusted with a kind. What it prints may be about anything.
        let reported = |words: &str| {
            let kind = Failure::of(&bounded(words).0).filter(|_| !self.protocol.is_lost(words));
            let resets_at = self.parsed.limit_resets_at;
            match kind {
                Some(Failure::ContextFull) => StepEnd::ConversationFull,
                Some(Failure::RateLimit | Failure::Overloaded) => StepEnd::RateLimited {
                    cause: explain(agent, "failed", words),
                    resets_at: resets_at
                        .or_else(|| failure::resets_at(words, &jiff::ZonedDateTime::now())),
                },
                Some(_) => StepEnd::Failed(explain(agent, "failed", words)),
                None => failure("failed", words),
            }
        };
        let printed = if stderr.trim().is_empty() {
            &stdout
        } else {
            &stderr
        };
        let end = match (exit, &self.parsed.verdict) {
            (_, Some(Verdict::Hopeless(words))) => StepEnd::Failed(explain(agent, "failed", words)),
            (Exit::Cancelled, _) => StepEnd::Cancelled,
            (Exit::TimedOut, _) => StepEnd::TimedOut,
            (Exit::NotStarted(why), _) => StepEnd::Failed(format!(
                "The agent ({agent}) could not be started: {why}. Check that it is installed and \
                 on PATH, or choose another agent for the task."
            )),
            (_, Some(Verdict::ConversationLost)) => StepEnd::ConversationLost,
            (_, Some(Verdict::ConversationFull)) => StepEnd::ConversationFull,
            (_, Some(Verdict::Error(words))) => reported(words),
            (Exit::Code(0), None) if has_events => {
                failure("exited before it had finished", printed)
            }
            (Exit::Code(0), _) => StepEnd::Finished,
            (exit, _) => failure(&format!("failed ({exit})"), printed),
        };
        let message = match has_events {
            true => self.parsed.message.map(|message| bounded(&message).0),
            false => Some(stdout),
        };
        StepOutcome {
            end,
            message: message
                .map(|text| text.trim().to_owned())
                .filter(|text| !text.is_empty()),
            usage: self.parsed.usage,
        }
    }
}

fn is_id(id: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_graphic();
    (1..=256).contains(&id.len()) && !id.starts_with('-') && id.bytes().all(plain)
}

fn bounded(text: &str) -> Output {
    let mut capture = Capture::default();
    capture.push(text.as_bytes());
    capture.finish()
}

/// The cause of a failure: its kind, and the agent's last output, `words`.
fn explain(agent: AgentName, how: &str, words: &str) -> String {
    let words = bounded(words).last_lines().join("\n");
    // A custom agent's output may be about anything.
    let advice = advice(agent, &words).filter(|_| agent != AgentName::Custom);
    let cause = format!(
        "The agent ({agent}) {how}.{}\n{words}",
        advice.unwrap_or_default()
    );
    cause.trim_end().into()
}

fn advice(agent: AgentName, words: &str) -> Option<String> {
    Some(match Failure::of(words)? {
        Failure::Login => {
            " Its key or login was refused: sign in to it, or set a valid API key.".into()
        }
        Failure::NoCredit => " Its account has no credit left.".into(),
        Failure::RateLimit => " It hit a rate limit.".into(),
        Failure::Overloaded => " Its model is overloaded.".into(),
        Failure::UnknownFlag => {
            format!(
                " It may be too old: lazy needs {} or newer.",
                version::oldest(agent)?
            )
        }
        Failure::ContextFull => return None,
    })
}
