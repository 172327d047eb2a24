//! Upgrading a store of format 1, and sharing one with an older or a newer lazy.

use std::path::PathBuf;
use std::{fs, iter};

use lazy_cli::adapters::store::FORMAT_VERSION;
use rusqlite::Connection;
use serde_json::json;

use super::formats::restore;
use crate::common::accepting::{finish, spawn};
use crate::common::{LAZY, TestEnv, codes, program, scale};

fn file(env: &TestEnv, name: &str) -> PathBuf {
    env.repo.join(".git/lazy").join(name)
}

fn open(env: &TestEnv, name: &str) -> Connection {
    Connection::open(file(env, name)).unwrap()
}

fn header(db: &Connection) -> u32 {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
        .unwrap()
}

fn column(db: &Connection, sql: &str) -> Vec<String> {
    let mut select = db.prepare(sql).unwrap();
    let rows = select.query_map([], |row| row.get(0)).unwrap();
    rows.map(Result::unwrap).collect()
}

fn events(db: &Connection) -> Vec<String> {
    assert_eq!(column(db, "PRAGMA integrity_check"), ["ok"]);
    column(db, "SELECT record FROM events ORDER BY task, number")
}

#[test]
fn commands_that_start_at_once_migrate_once_after_a_backup() {
    let (env, _) = restore(1);
    let before = events(&open(&env, "lazy.db"));
    let children: Vec<_> = (0..3).map(|_| spawn(&env, &["member", "list"])).collect();
    for child in children {
        finish(&env, child).success();
    }
    for (name, format) in [("lazy.db", FORMAT_VERSION), ("lazy.db.format-1", 1)] {
        let db = open(&env, name);
        assert_eq!((header(&db), &events(&db)), (format, &before));
    }
}

#[test]
fn rows_are_rebuilt_from_events() {
    let (env, _) = restore(1);
    let shapeless = "UPDATE tasks SET row = '{}'";
    open(&env, "lazy.db").execute(shapeless, []).unwrap();
    let listed = env.json(&["list", "--all"]);
    assert_eq!(
        codes(&listed["tasks"]),
        ["open", "backlog", "rejected", "accepted"]
    );
    let outdated = "SELECT code FROM tasks WHERE row = '{}' OR row_version != version";
    assert_eq!(column(&open(&env, "lazy.db"), outdated), [""; 0]);
}

#[test]
fn kill_9_at_any_write_of_a_migration_loses_nothing() {
    let Some(strace) = program("killed migrations", "strace") else {
        return;
    };
    let (env, _) = restore(1);
    let original = fs::read(file(&env, "lazy.db")).unwrap();
    let before = events(&open(&env, "lazy.db"));
    let mut formats_left = Vec::new();
    let calls = [("pwrite64", scale(9, 1)), ("fsync", 1), ("/^rename", 1)];
    for (call, stride) in calls {
        for nth in iter::successors(Some(1), |nth| Some(nth + stride)) {
            fs::remove_dir_all(file(&env, "")).unwrap();
            crate::common::write(&file(&env, ""), "lazy.db", &original);
            let inject = format!("inject={call}:signal=KILL:when={nth}");
            let mut command = env.command(&strace, &env.repo);
            command.args(["-o", "/dev/null", "-e", &inject, LAZY, "member", "list"]);
            if command.output().unwrap().status.success() {
                assert!(nth > 1, "lazy never called {call}");
                break;
            }
            // A copy is inspected, so that it is lazy that recovers the original.
            for suffix in ["", "-wal"] {
                let bytes = fs::read(file(&env, &format!("lazy.db{suffix}")));
                fs::write(
                    file(&env, &format!("copy{suffix}")),
                    bytes.unwrap_or_default(),
                )
                .unwrap();
            }
            let left = open(&env, "copy");
            let is_migrated = left.table_exists(None, "format").unwrap();
            assert_eq!(is_migrated, header(&left) > 1, "{inject}");
            formats_left.push(header(&left));

            env.lazy(&["member", "list"]).success();
            for (name, format) in [("lazy.db", FORMAT_VERSION), ("lazy.db.format-1", 1)] {
                let db = open(&env, name);
                assert_eq!((header(&db), &events(&db)), (format, &before), "{inject}");
            }
        }
    }
    assert!(formats_left.contains(&1) && formats_left.contains(&FORMAT_VERSION));
}

#[test]
fn the_writes_of_a_running_lazy_of_format_1_are_kept() {
    let (env, _) = restore(1);
    let old = open(&env, "lazy.db");
    env.lazy(&["list"]).success();
    let backup = fs::read(file(&env, "lazy.db.format-1")).unwrap();
    // Its write probe, and a rejection with a row in its own shape.
    old.execute_batch(
        r#"PRAGMA user_version = 1;
        INSERT INTO events VALUES ('backlog', 2,
          '{"at":1,"by":"lead","event":{"ended":{"outcome":"rejected","span":null,"reason":null}}}');
        UPDATE tasks SET version = 2, open = 0, row = '{}' WHERE code = 'backlog';"#,
    )
    .unwrap();

    let listed = env.json(&["list", "--all"]);
    let mut tasks = listed["tasks"].as_array().unwrap().iter();
    let task = tasks.find(|task| task["code"] == "backlog").unwrap();
    assert_eq!(task["status"], "rejected");
    // So that the next lazy of format 1 to start refuses the store.
    assert_eq!(header(&old), FORMAT_VERSION);
    assert_eq!(fs::read(file(&env, "lazy.db.format-1")).unwrap(), backup);
}

#[test]
fn a_running_lazy_stops_writing_once_a_newer_one_has_migrated() {
    let env = TestEnv::new();
    env.create("t");
    let lead = env.lead();
    lead.ok("lazy_list", json!({}));
    let newer = open(&env, "lazy.db");
    newer.execute("UPDATE format SET version = 99", []).unwrap();
    let before = events(&newer);
    let refusal = lead.refused("lazy_close", json!({ "task_id": "t", "reason": "No." }));
    assert!(refusal.contains("has format 99"), "{refusal}");
    assert_eq!(events(&newer), before);
    assert_eq!(env.json(&["list"])["error"]["code"], "store-newer");
}

#[test]
fn an_unknown_event_is_newer_and_broken_json_is_damage() {
    let env = TestEnv::new();
    env.create("t");
    for (event, code) in [
        (r#"{"teleported":{}}"#, "store-newer"),
        (r#"{"turn":"paused"}"#, "store-newer"),
        (r#"{"turn":"#, "store-damaged"),
    ] {
        let record = format!(r#"{{"at":1,"by":"lazy","event":{event}}}"#);
        let insert = "REPLACE INTO events VALUES ('t', 2, ?)";
        open(&env, "lazy.db").execute(insert, [record]).unwrap();
        assert_eq!(env.json(&["show", "t"])["error"]["code"], code);
    }
}
