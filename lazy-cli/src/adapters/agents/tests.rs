use lazy_core::internal::adapter::AgentName::{self, Claude, Codex, Gemini};
use lazy_core::internal::adapter::text::is_invisible;
use lazy_core::internal::adapter::{Exit, StepEnd, Stream, Time};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::log::{self, Log};
use super::protocol::{self, Verdict};
use super::reader::OutputReader;

fn parse(agent: AgentName, events: &[Value]) -> OutputReader {
    let mut reader = OutputReader::new(agent, protocol::of(agent));
    for event in events {
        reader.push(Stream::Stdout, format!("{event}\n").as_bytes());
    }
    reader
}

fn cause(agent: AgentName, events: &[Value], status: i32) -> String {
    match parse(agent, events).outcome(&Exit::Code(status)).end {
        StepEnd::Failed(cause) | StepEnd::RateLimited { cause, .. } => cause,
        other => panic!("{other:?}"),
    }
}

#[test]
fn exit_0_is_not_success() {
    for agent in [Claude, Codex, Gemini] {
        assert!(cause(agent, &[], 0).contains("exited before it had finished"));
    }
    let refused = json!({ "type": "result", "subtype": "success", "is_error": true, "api_error_status": 429 });
    assert!(cause(Claude, &[refused], 0).contains("rate limit"));
    let cut = json!({ "id": 3, "result": { "stopReason": "refusal" } });
    assert!(cause(Gemini, &[cut], 0).contains("refusal"));
    assert!(cause(Codex, &[json!({ "type": "turn.completed" })], 1).contains("exit 1"));
}

#[test]
fn a_failure_is_explained_by_its_kind() {
    for (message, kind) in [
        ("unexpected status 401", "key or login was refused"),
        ("exceeded retry limit, last status: 429", "rate limit"),
        ("Selected model is at capacity", "overloaded"),
        (
            "Quota exceeded. Check your plan and billing details.",
            "no credit",
        ),
        (
            "error: unexpected argument '--json'",
            "lazy needs 0.122.0 or newer",
        ),
        ("request 14012 broke", "failed.\nrequest 14012 broke"),
    ] {
        let failed = json!({ "type": "turn.failed", "error": { "message": message } });
        assert!(cause(Codex, &[failed], 1).contains(kind), "{message}");
    }
}

#[test]
fn a_full_or_damaged_conversation_is_told_from_other_failures() {
    let end = |agent, events: &[Value]| {
        let mut reader = parse(agent, events);
        reader.resumes = true;
        reader.outcome(&Exit::Code(1)).end
    };
    let failed = |message: &str| json!({ "type": "turn.failed", "error": { "message": message } });
    for (agent, event) in [
        (
            Claude,
            json!({ "type": "result", "is_error": true, "terminal_reason": "prompt_too_long" }),
        ),
        (
            Codex,
            failed("Codex ran out of room in the model's context window."),
        ),
        (
            Gemini,
            json!({ "id": 3, "result": { "stopReason": "max_tokens" } }),
        ),
    ] {
        assert_eq!(end(agent, &[event]), StepEnd::ConversationFull);
    }
    let odd = failed("No tool output found for function call");
    let tool = json!({ "type": "item.started", "item": { "type": "command_execution" } });
    assert_eq!(end(Codex, &[]), StepEnd::ConversationLost);
    assert_eq!(
        end(Codex, std::slice::from_ref(&odd)),
        StepEnd::ConversationLost
    );
    assert!(matches!(end(Codex, &[tool, odd]), StepEnd::Failed(_)));
    assert!(matches!(
        end(Codex, &[failed("status 401")]),
        StepEnd::Failed(_)
    ));
}

#[test]
fn claude_names_the_end_of_its_limit() {
    let limit = json!({ "status": "rejected", "resetsAt": 1_800_000_000 });
    let events = [
        json!({ "type": "rate_limit_event", "rate_limit_info": limit }),
        json!({ "type": "result", "is_error": true, "api_error_status": 429 }),
    ];
    let StepEnd::RateLimited { resets_at, .. } = parse(Claude, &events).outcome(&Exit::Code(1)).end
    else {
        panic!("it is not a rate limit");
    };
    assert_eq!(resets_at, Some(Time(1_800_000_000_000)));
}

#[test]
fn an_invalid_key_is_not_retried_for_minutes() {
    let verdict = |error: &str, attempt: u64| {
        let retry =
            json!({ "type": "system", "subtype": "api_retry", "error": error, "attempt": attempt });
        parse(Claude, &[retry]).parsed.verdict
    };
    assert_eq!(
        [
            verdict("authentication_failed", 1),
            verdict("rate_limit", 9)
        ],
        [None, None]
    );
    assert!(matches!(
        verdict("authentication_failed", 3),
        Some(Verdict::Hopeless(_))
    ));
}

#[test]
fn an_id_that_could_be_an_option_is_not_kept() {
    let kept = |id: &str| {
        let started = json!({ "type": "thread.started", "thread_id": id });
        parse(Codex, &[started]).parsed.conversation.is_some()
    };
    assert_eq!(
        ["0a-1b", "--last", "", "a b"].map(kept),
        [true, false, false, false]
    );
}

#[test]
fn only_mentions_of_files_are_escaped() {
    let dir = env!("CARGO_MANIFEST_DIR").into();
    assert_eq!(
        super::claude::without_mentions("@src/lib.rs, @property a@src\n@~/x @Cargo.toml#L2", dir),
        "\\@src/lib.rs, @property a@src\n\\@~/x \\@Cargo.toml#L2"
    );
}

#[test]
fn a_long_log_is_cut_and_is_read_in_whole_lines() {
    let dir = tempfile::tempdir().unwrap();
    let (home, line) = (dir.path().try_into().unwrap(), "é".repeat(3000));
    let mut writer = Log::open(home);
    (0..3000).for_each(|_| writer.write(&line));
    let (mut offset, mut lines) = (0, Vec::new());
    while let (text, next) = log::read(home, offset).unwrap()
        && next > offset
    {
        lines.extend(text.lines().map(String::from));
        offset = next;
    }
    assert!(
        lines
            .pop()
            .unwrap()
            .contains("16 MiB; the rest is not logged")
    );
    assert!(lines.len() == (16 << 20) / 6001 && lines.iter().all(|read| *read == line));
    assert_eq!(log::read(home, u64::MAX).unwrap(), (String::new(), offset));
}

/// An event of each kind that a protocol parses.
fn samples() -> Vec<Value> {
    let tokens = json!({ "input_tokens": 1, "cache_read_input_tokens": 2, "inputTokens": 3 });
    let blocks = json!([{ "type": "text", "text": "a" }, { "type": "tool_use", "input": {}, "is_error": true }]);
    let update =
        |update: Value| json!({ "method": "session/update", "params": { "update": update } });
    vec![
        json!({ "type": "system", "subtype": "init", "session_id": "s" }),
        json!({ "type": "system", "subtype": "api_retry", "error": "authentication_failed", "attempt": 3 }),
        json!({ "type": "assistant", "message": { "content": blocks } }),
        json!({ "type": "user", "message": { "content": blocks } }),
        json!({ "type": "result", "is_error": false, "result": "a", "errors": ["b"], "usage": tokens, "total_cost_usd": 1 }),
        json!({ "type": "thread.started", "thread_id": "t" }),
        json!({ "type": "item.started", "item": { "type": "command_execution", "command": "ls" } }),
        json!({ "type": "item.completed", "item": { "type": "agent_message", "text": "a" } }),
        json!({ "type": "item.completed", "item": { "type": "file_change", "changes": [{ "path": "a" }] } }),
        json!({ "type": "turn.failed", "error": { "message": "a" } }),
        json!({ "type": "turn.completed", "usage": tokens }),
        json!({ "id": 1, "result": { "protocolVersion": 1 } }),
        json!({ "id": 2, "result": { "sessionId": "s" } }),
        json!({ "id": 2, "error": { "code": 401, "message": "a" } }),
        json!({ "id": 3, "result": { "stopReason": "end_turn", "usage": tokens } }),
        json!({ "id": 4, "method": "session/request_permission", "params": { "options": [{ "kind": "allow_once" }] } }),
        update(json!({ "sessionUpdate": "agent_message_chunk", "content": { "text": "a" } })),
        update(json!({ "sessionUpdate": "tool_call", "title": "a" })),
    ]
}

/// Goes down into `value` along `path`, and puts `junk` there.
fn damage(value: &mut Value, path: &[usize], junk: Value) {
    let mut parts: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    match path.split_first().filter(|_| !parts.is_empty()) {
        Some((at, rest)) => damage(parts.swap_remove(at % parts.len()), rest, junk),
        None => *value = junk,
    }
}

fn line() -> impl Strategy<Value = Vec<u8>> {
    let junk = prop_oneof![
        select(vec![
            json!(null),
            json!(u64::MAX),
            json!(-1e300),
            json!([[]]),
            json!({}),
            json!("\x1b]0;\0")
        ]),
        any::<String>().prop_map(Value::from),
    ];
    let path = prop::collection::vec(0..8usize, 0..5);
    let event = (select(samples()), path, junk).prop_map(|(mut event, path, junk)| {
        damage(&mut event, &path, junk);
        event.to_string().into_bytes()
    });
    prop_oneof![4 => event, 1 => any::<Vec<u8>>()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if std::env::var_os("LAZY_TEST_LONG").is_some() { 100_000 } else { 1000 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_output_in_any_pieces_gives_one_safe_outcome(
        agent in select(vec![Claude, Codex, Gemini, AgentName::Custom]),
        lines in prop::collection::vec(line(), 0..10),
        piece in 1..100usize,
    ) {
        let printed = lines.join(&b'\n');
        let outcome = |piece| {
            let mut reader = parse(agent, &[]);
            printed.chunks(piece).for_each(|bytes| reader.push(Stream::Stdout, bytes));
            reader.flush();
            reader.outcome(&Exit::Code(0))
        };
        let whole = outcome(usize::MAX);
        prop_assert_eq!(&outcome(piece), &whole);
        let cause = if let StepEnd::Failed(cause) = &whole.end { Some(cause) } else { None };
        prop_assert!(whole.message.iter().chain(cause).all(|text| !text.contains(is_invisible)));
    }
}
