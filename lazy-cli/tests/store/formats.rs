//! Stores that earlier binaries wrote. `fixtures/README.md` says how one is made.

use std::collections::BTreeSet;
use std::fs;

use insta::assert_snapshot;
use lazy_cli::adapters::store::FORMAT_VERSION;
use lazy_core::internal::frontend::{Event, Record, TurnEvent};
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::common::{TestEnv, codes, write};

/// A repository with the fixture of this format, and the records as they were written.
pub fn restore(format: u32) -> (TestEnv, Vec<Value>) {
    let dir = format!(
        "{}/tests/store/fixtures/format-{format}",
        env!("CARGO_MANIFEST_DIR")
    );
    let env = TestEnv::without_repo();
    env.git(&["init", "-q", "-b", "unborn"]);
    env.git(&[
        "fetch",
        "-q",
        &format!("{dir}/repo.bundle"),
        "refs/*:refs/*",
    ]);
    env.git(&["switch", "-q", "main"]);
    let store = env.repo.join(".git/lazy/lazy.db");
    write(
        &env.repo,
        &store,
        fs::read(format!("{dir}/lazy.db")).unwrap(),
    );

    let db = rusqlite::Connection::open(store).unwrap();
    let mut select = db.prepare("SELECT record FROM events").unwrap();
    let rows = select.query_map([], |row| row.get::<_, String>(0)).unwrap();
    let records = rows.map(|text| serde_json::from_str(&text.unwrap()).unwrap());
    (env, records.collect())
}

/// The name of each variant of `T`, which serde lists when it is given another.
fn kinds<T: DeserializeOwned + std::fmt::Debug>() -> BTreeSet<String> {
    let error = serde_json::from_value::<T>(json!("?"))
        .unwrap_err()
        .to_string();
    error
        .split('`')
        .skip(3)
        .step_by(2)
        .map(Into::into)
        .collect()
}

fn kind(event: &Value) -> Option<String> {
    let tagged = || event.as_object()?.keys().next().cloned();
    event.as_str().map(Into::into).or_else(tagged)
}

/// Whether `read` has all that `written` has. It may have gained fields.
fn holds(read: &Value, written: &Value) -> bool {
    match (read, written) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, field)| holds(&read[name], field))
        }
        (Value::Array(read), Value::Array(written)) => {
            read.len() == written.len() && read.iter().zip(written).all(|(a, b)| holds(a, b))
        }
        _ => read == written,
    }
}

#[test]
fn the_newest_fixture_has_every_kind_of_event() {
    let (_env, records) = restore(FORMAT_VERSION);
    let events = records.iter().map(|record| &record["event"]);
    let in_turns =
        (events.clone()).filter_map(|event| kind(&event["turn"]).or(kind(&event["in_turn"][1])));
    assert_eq!(kinds::<TurnEvent>(), in_turns.collect());
    assert_eq!(kinds::<Event>(), events.filter_map(kind).collect());
}

#[test]
fn every_record_of_every_format_is_read_whole_with_its_git_objects() {
    // A digest is as long as an object id, and is lazy's own.
    let id = Regex::new(r#"("(?:digests?|change|places)":\[?)?"([0-9a-f]{40})""#).unwrap();
    for format in 1..=FORMAT_VERSION {
        let (env, records) = restore(format);
        for written in &records {
            let read: Record = serde_json::from_value(written.clone()).unwrap();
            assert!(holds(&json!(read), written), "{written}");
        }
        let text = json!(records).to_string();
        let objects = id.captures_iter(&text).filter(|id| id.get(1).is_none());
        let ids: BTreeSet<_> = objects.map(|id| id[2].to_owned()).collect();
        assert!(!ids.is_empty());
        for id in ids {
            env.git(&["cat-file", "-e", &id]);
        }
    }
}

#[test]
fn format_1_opens_with_its_review_as_it_was_left() {
    let (env, _) = restore(1);
    let tasks = env.json(&["list", "--all"]);
    let mut shown = String::new();
    for code in codes(&tasks["tasks"]) {
        let task = env.lazy(&["show", code, "--json"]).success().json();
        shown += &format!("{code}: {} {}\n", task["status"], task["size"]);
    }
    let open = env.json(&["show", "open"]);
    for field in [
        "/report/sections",
        "/protected",
        "/maintained",
        "/screenshots",
        "/turns/0/usage",
        "/raised/0/response",
        "/comments/0/replies",
    ] {
        shown += &format!("{field}: {}\n", open.pointer(field).unwrap());
    }
    let region = &env.json(&["regions", "open"])["regions"][0];
    shown += &format!(
        "{} {} {}\n",
        region["files"], region["owner"], region["sign_off"]
    );
    assert_snapshot!(shown, @r#"
    open: "parked" {"files":3,"added":3,"removed":1,"hunks":3,"unread":1}
    backlog: "backlog" {"files":0,"added":0,"removed":0,"hunks":0,"unread":0}
    rejected: "rejected" {"files":1,"added":1,"removed":0,"hunks":1,"unread":1}
    accepted: "accepted" {"files":1,"added":1,"removed":0,"hunks":1,"unread":1}
    /report/sections: [{"kind":"behavior_change","body":"Uploads retry. ![After](shot.gif)"}]
    /protected: [{"path":"test.txt","approved":true,"reason":"The limit changed."}]
    /maintained: [{"title":"changelog","touched":false,"reason":"No user sees it."}]
    /screenshots: [{"artifact":"shot.gif","caption":"After"}]
    /turns/0/usage: {"input_tokens":100,"cached_tokens":0,"output_tokens":20,"cost_usd":0.25}
    /raised/0/response: "Yes"
    /comments/0/replies: [{"id":"c1.1","by":"the agent of open","body":"It is usual.","edited":false,"suggestion":null,"applied":null}]
    ["retry.txt","test.txt"] "reviewer-one" {"by":"Test User","current":true}
    "#);

    let notes = env.lazy(&["artifact", "get", "open", "notes.txt"]);
    assert_eq!(notes.stdout, "notes\n");
    let members = env.lazy(&["member", "list"]).success().stdout;
    assert!(members.contains("reviewer-one") && members.contains("viewer-one"));

    env.lazy(&["reopen", "rejected"]).success();
    let worktree = env.lazy(&["path", "rejected"]).success().stdout;
    let draft = fs::read_to_string(format!("{}/draft.txt", worktree.trim_end()));
    assert_eq!(draft.unwrap(), "draft\n");
}
