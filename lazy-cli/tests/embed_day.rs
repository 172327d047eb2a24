//! A day's work through the promised Rust API alone.

use std::slice;
use std::time::Duration;

use lazy_core::{
    AcceptOptions, Actor, CloseOptions, Ending, FileChange, IdleTask, ItemDecision, LineRange,
    NewItem, NewLink, NewTask, OnConflict, Project, RepoPath, Side, Status, Stopped, TaskCode,
    Watch,
};

use crate::common::{LAZY, TestEnv, read};

const OWNER: &Actor = &Actor::Owner;

fn open(env: &TestEnv) -> Project {
    // The library runs git in this process's environment, which lacks the test's home.
    env.git(&["config", "user.name", "Test User"]);
    env.git(&["config", "user.email", "test@example.com"]);
    let options = lazy_cli::OpenOptions::new().with_program(LAZY);
    options.open(&env.repo).unwrap()
}

fn turn(project: &Project, task: &TaskCode) -> IdleTask {
    let (agents, watch) = (project.agents(), Watch::default());
    agents.start(OWNER, task, &watch).unwrap();
    let idle = agents.wait(OWNER, slice::from_ref(task), None, &watch);
    idle.unwrap().remove(0)
}

/// Each hunk as `PATH [read] LINE|LINE`.
fn hunks(files: &[FileChange]) -> Vec<String> {
    let hunks = files.iter().flat_map(|file| {
        file.hunks().iter().map(|hunk| {
            let lines = hunk.lines().iter();
            let lines = lines.map(|line| format!("{}{}", line.sign(), line.text()));
            let read = if hunk.is_read() { " [read]" } else { "" };
            format!("{}{read} {}", file.path(), Vec::from_iter(lines).join("|"))
        })
    });
    hunks.collect()
}

fn blockers(project: &Project, task: &TaskCode) -> Vec<&'static str> {
    let details = project.show(OWNER, task).unwrap();
    let blockers = details.verdict().blockers().iter();
    blockers.map(|blocker| blocker.code()).collect()
}

#[test]
fn a_task_goes_from_creation_to_landing() {
    let env = TestEnv::new();
    let agent = env.script_agent(
        r#"case $TURN.$LAZY_STEP in
            1.work) echo one >>a.txt; echo B >b.txt
                call lazy_raise '{"blocking":true,"title":"Loud?","options":["yes","no"]}' ;;
            2.work) echo new >c.txt; call lazy_reply '{"comment_id":"c1","body":"To count."}'
                call lazy_final ;;
            *.present) present ;;
        esac"#,
        "[permissions]\nprotected = ['b.txt']\n[automation]\naccept_check = 'cat c.txt'\n",
    );
    let (project, watch) = (open(&env), Watch::default());
    let (tasks, reviews) = (project.tasks(), project.reviews());
    let new = NewTask::new("Count up").with_prompt("Start at one.");
    let task = &tasks.create(OWNER, new).unwrap();
    assert_eq!(task.as_str(), "count-up");

    assert_eq!(turn(&project, task).ending(), Some(Ending::NeedsDecision));
    assert!(
        agent
            .prompt("count-up", 1, "work")
            .contains("Start at one.")
    );
    let item = reviews.raised_items(task).unwrap().remove(0);
    assert_eq!((item.title(), item.decision()), ("Loud?", None));
    assert!(item.is_blocking() && item.options() == ["yes", "no"]);
    let (respond, answer) = (ItemDecision::Respond, Some("Very loud."));
    let decided = reviews.decide_item(OWNER, task, &item.id(), respond, answer);
    assert_eq!(decided.unwrap(), None);
    assert_eq!(reviews.raised_items(task).unwrap()[0].response(), answer);

    let first = project.show(OWNER, task).unwrap();
    let files = reviews.diff(&first, first.files()).unwrap();
    assert_eq!(hunks(&files), ["a.txt  a|+one", "b.txt -b|+B"]);
    let added = &files[0].hunks()[0].lines()[1];
    assert_eq!(
        [Side::Old, Side::New].map(|side| added.number(side)),
        [None, Some(2)]
    );
    let all = files.iter().flat_map(FileChange::hunks);
    reviews.mark_hunks_read(OWNER, &first, all).unwrap();
    (reviews.mark_hunks_unread(OWNER, &first, files[1].hunks())).unwrap();
    let lines = LineRange::new(files[0].path(), Side::New, 2..=2);
    let id = reviews.add_comment(OWNER, &first, "Why one?", Some(&lines));

    let idle = turn(&project, task);
    assert_eq!(
        (idle.status(), idle.ending()),
        (Status::Parked, Some(Ending::Done))
    );
    let prompt = agent.prompt("count-up", 2, "work");
    assert!(prompt.contains("Why one?") && prompt.contains("Very loud."));
    reviews.resolve_comment(OWNER, task, &id.unwrap()).unwrap();
    let comment = reviews.comments(task).unwrap().remove(0);
    assert_eq!(comment.replies(), ["To count."]);
    assert_eq!(comment.path(), Some(files[0].path()));
    assert_eq!(comment.lines(), Some((Side::New, 2..=2)));
    assert!(comment.is_resolved() && !comment.is_outdated());

    env.commit(&env.repo, &[("d.txt", "d\n")]);
    let synced = tasks.sync(OWNER, task, OnConflict::Refuse, &watch).unwrap();
    let second = project.show(OWNER, task).unwrap();
    assert_eq!(synced.commit(), second.head());
    assert_eq!(
        hunks(&reviews.diff(&second, second.files()).unwrap()),
        ["a.txt [read]  a|+one", "b.txt -b|+B", "c.txt +new"]
    );
    // Earlier details go on describing the earlier commit.
    let absent = reviews.diff(&first, [&RepoPath::from_text("c.txt")]);
    assert_eq!(absent.unwrap_err().code(), "not-found");

    let checked = project.accepts().check(OWNER, task, None, &watch).unwrap();
    assert_eq!((checked.blocker(), checked.stdout()), (None, "new\n"));
    assert!(checked.is_current());
    assert_eq!(blockers(&project, task).len(), 1);
    let protected = second.unapproved_files()[0];
    let denied = reviews.approve_file(&Actor::TrustedLead, &second, protected);
    assert_eq!(denied.unwrap_err().code(), "not-allowed");
    reviews.approve_file(OWNER, &second, protected).unwrap();

    let options = AcceptOptions::default().with_head(second.head().unwrap());
    assert!(project.accept(OWNER, task, &options).unwrap().accepted());
    assert_eq!(env.git(&["show", "main:a.txt"]), "a\none");
}

#[test]
fn a_turn_is_stopped_and_its_task_is_ended_and_reopened() {
    let env = TestEnv::new();
    let agent = env.script_agent("echo kept >new.txt; hold working", "");
    let (project, watch) = (open(&env), Watch::default());
    let (tasks, agents) = (project.tasks(), project.agents());
    let new = NewTask::new("Wait").with_code("t".parse().unwrap());
    let codes = [tasks.create(OWNER, new).unwrap()];
    let task = &codes[0];
    let status = || project.show(OWNER, task).unwrap().status();

    assert_eq!(agents.start(OWNER, task, &watch).unwrap().turn(), 1);
    agent.await_hold("working");
    let wait = || agents.wait(OWNER, &codes, Some(Duration::ZERO), &watch);
    assert!(wait().unwrap().is_empty());
    assert_eq!(agents.stop(OWNER, task).unwrap(), Stopped::Turn);
    assert_eq!(wait().unwrap()[0].ending(), Some(Ending::Interrupted));

    let options = CloseOptions::default().with_reason("Not now.");
    tasks.reject(OWNER, task, &options, &watch).unwrap();
    assert_eq!(status(), Status::Rejected);
    tasks.reopen(OWNER, task, &watch).unwrap();
    let worktree = tasks.path(OWNER, task, &watch).unwrap();
    assert_eq!(read(&worktree, "new.txt"), "kept\n");

    let subtask = tasks.create(OWNER, NewTask::new("Part").with_parent("t"));
    let refused = tasks.close(OWNER, task, &options, &watch);
    assert_eq!(refused.unwrap_err().code(), "open-subtasks");
    (tasks.close(OWNER, task, &options.with_subtasks(true), &watch)).unwrap();
    let subtask = project.show(OWNER, &subtask.unwrap()).unwrap();
    assert_eq!([status(), subtask.status()], [Status::Closed; 2]);
}

#[test]
fn a_program_acts_as_the_agent_of_a_linked_branch() {
    let env = TestEnv::new();
    let (project, watch) = (open(&env), Watch::default());
    let (tasks, reviews) = (project.tasks(), project.reviews());
    env.git(&["branch", "side"]);
    let link = NewLink::default().with_branch("side".parse().unwrap());
    let task = &tasks.link(OWNER, link.with_goal("Move a")).unwrap();
    let agent = &Actor::Agent(task.clone());
    let worktree = tasks.path(OWNER, task, &watch).unwrap();
    env.git_in(&worktree, &["mv", "a.txt", "moved.txt"]);
    let token = format!("ghp_{}\n", "R7kQ2mXv9LpT4wZs8NcB1yHd6JfG3aUe5Wio");
    env.commit(&worktree, &[("b.txt", "b\u{202e}"), ("token.txt", &token)]);

    let details = project.show(OWNER, task).unwrap();
    let files = reviews.diff(&details, details.files()).unwrap();
    assert_eq!(hunks(&files[..2]), ["b.txt -b|+b<U+202E>", "moved.txt "]);
    let unterminated = files[0].hunks()[0].lines()[1].note();
    assert_eq!(unterminated, Some("No newline at end of file"));
    assert_eq!(files[1].notes(), ["renamed from a.txt"]);
    assert_eq!(files[1].path_on(Side::Old).unwrap().to_text(), "a.txt");
    assert_eq!(files[2].path_on(Side::Old), None);

    assert_eq!(details.unapproved_secrets(), [files[2].path()]);
    (reviews.approve_secrets(OWNER, &details, files[2].path())).unwrap();
    assert_eq!(blockers(&project, task), [""; 0]);

    let id = reviews.add_comment(OWNER, &details, "Why?", None).unwrap();
    reviews.reply(agent, task, &id, "It fits.").unwrap();
    assert_eq!(reviews.comments(task).unwrap()[0].replies(), ["It fits."]);
    let item = NewItem::new("Move b").with_content("It is next.");
    let id = project.agents().raise(agent, task, item).unwrap();
    let promoted = reviews.decide_item(OWNER, task, &id, ItemDecision::Promote, None);
    let item = reviews.raised_items(task).unwrap().remove(0);
    assert_eq!(promoted.unwrap().as_ref(), item.promoted_to());
    assert_eq!(item.promoted_to().unwrap().as_str(), "move-b");
    assert_eq!(item.body(), "It is next.");

    // A hunk of an earlier commit marks nothing in a later one.
    env.commit(&worktree, &[("b.txt", "unseen\n")]);
    let later = project.show(OWNER, task).unwrap();
    let stale = reviews.mark_hunks_read(OWNER, &later, files[0].hunks());
    assert_eq!(stale.unwrap_err().code(), "not-shown");

    env.commit(&env.repo, &[("b.txt", "conflict\n")]);
    let sync = |on_conflict| tasks.sync(OWNER, task, on_conflict, &watch);
    assert_eq!(sync(OnConflict::Refuse).unwrap_err().code(), "conflict");
    let left = sync(OnConflict::LeaveInWorktree).unwrap();
    assert_eq!(left.conflicts(), [RepoPath::from_text("b.txt")]);
    assert!(read(&worktree, "b.txt").contains("<<<<<<<"));
}

#[test]
fn a_second_round_is_read_commit_by_commit() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("new.txt", "1\n2\n"), ("gone.txt", "x\n")]);
    let (project, task) = (open(&env), "t".parse::<TaskCode>().unwrap());
    let (reviews, show) = (project.reviews(), || project.show(OWNER, &task).unwrap());
    let whole = || reviews.diff(&show(), show().files()).unwrap();
    let all = whole();
    let all = all.iter().flat_map(FileChange::hunks);
    reviews.mark_hunks_read(OWNER, &show(), all).unwrap();
    env.commit(&tree, &[("new.txt", "one\n2\n")]);
    env.commit(&tree, &[("new.txt", "one\ntwo\n")]);
    env.git_in(&tree, &["rm", "-q", "gone.txt"]);
    env.git_in(&tree, &["commit", "-qm", "Remove"]);
    let read = |revision| {
        let options = lazy_core::DiffOptions::commit(revision);
        let commit = reviews.compare(OWNER, &show(), &options).unwrap();
        let hunks = commit.files()[0].hunks();
        reviews.mark_compared_read(OWNER, &commit, hunks).unwrap();
    };
    read("HEAD~2");
    assert_eq!(hunks(&whole()), ["new.txt +one|+two"]);
    read("HEAD~1");
    assert_eq!(hunks(&whole()), ["new.txt [read] +one|+two"]);

    let details = show();
    let withdrawn = Vec::from_iter(details.withdrawn().iter().map(|hunk| hunk.text()));
    assert_eq!(withdrawn, ["+x"]);
    (reviews.mark_withdrawn_seen(OWNER, &details, details.withdrawn())).unwrap();
    assert_eq!(show().withdrawn(), []);
}
