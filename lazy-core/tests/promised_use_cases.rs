//! The public API of the groups of use cases. If this stops compiling, so does an embedder's code:
//! add lines, and change none.

#![allow(clippy::type_complexity, reason = "signatures are spelled out")]

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use lazy_core::{
    AcceptOptions, Accepts, Actor, Agents, Blocker, BranchName, CheckIn, Checked, CloseOptions,
    Comment, Ending, FileChange, Finding, FindingDetail, Hunk, IdleTask, ItemDecision, Level, Line,
    LineRange, NewItem, NewLink, NewTask, OnConflict, Project, Queue, QueueEntry, QueueMessage,
    QueueOutcome, QueueResult, RaisedItem, RepoPath, Result, Revert, Reviews, Side, Started,
    Status, Stopped, Synced, TaskCode, TaskConflict, TaskDetails, TaskSummary, Tasks,
    ThreadMessage, TurnOptions, Verdict, Watch,
};
use lazy_core::{Behind, Pulled, Remotes, Unpushed};
use lazy_core::{Checklist, ChecklistError, ChecklistItem, Freed, GcOptions, Pruned};
use lazy_core::{CiState, PublishOptions, Published, PullState, PullSummary, Pulls};
use lazy_core::{CommentOutcome, Comparison, DiffOptions, WithdrawnHunk};
use lazy_core::{Consultation, ReviewOptions, Spending, Spent};
use lazy_core::{FileToRead, FoldKind, NextStep, PackageChange};

/// Holds functions and variants to their types.
macro_rules! promised {
    ($($($item:path),+ => $type:ty;)*) => { $($(const _: $type = $item;)+)* };
}

/// Holds types to their traits.
macro_rules! implemented {
    ($($($type:ty),+ => [$($bounds:tt)+];)*) => {
        $(const _: () = {
            const fn holds<T: $($bounds)+ + Send + Sync>() {}
            $(holds::<$type>();)+
        };)*
    };
}

promised! {
    NewTask::with_artifact => fn(NewTask, String, Vec<u8>) -> NewTask;
    Tasks::next => fn(&Tasks, &Actor, &[TaskCode]) -> Result<Option<TaskSummary>>;
    TaskSummary::next_step => fn(&TaskSummary) -> NextStep;
    NextStep::Answer, NextStep::SeeError, NextStep::Resume, NextStep::SeeRefusal => NextStep;
    NextStep::ResolveConflicts, NextStep::FixCheck, NextStep::ReplyOrClose => NextStep;
    NextStep::Review, NextStep::SendFeedback, NextStep::Approve, NextStep::SeeAlerts => NextStep;
    NextStep::Accept, NextStep::WaitForQueue, NextStep::WaitForAgent => NextStep;
    NextStep::FixCi, NextStep::FixPostTurn => NextStep;
    NextStep::RunCheck, NextStep::Start, NextStep::Nothing => NextStep;
}

promised! {
    Agents::request_review => fn(&Agents, &Actor, &TaskCode, &ReviewOptions) -> Result<Option<Consultation>>;
    Agents::ask => fn(&Agents, &Actor, &TaskDetails, &str, Option<&LineRange>) -> Result<Consultation>;
    Agents::follow => fn(&Agents, &Consultation, &Watch) -> Result<Consultation>;
    Agents::stop_consultation => fn(&Agents, &Actor, &Consultation) -> Result<()>;
    Stopped::Consultation => Stopped;
    ReviewOptions::with_agent, ReviewOptions::with_model => fn(ReviewOptions, String) -> ReviewOptions;
    ReviewOptions::with_full => fn(ReviewOptions, bool) -> ReviewOptions;
    Consultation::agent, Consultation::head => fn(&Consultation) -> &str;
    Consultation::message, Consultation::cause => fn(&Consultation) -> Option<&str>;
    Consultation::question => fn(&Consultation) -> Option<String>;
    Consultation::comments => fn(&Consultation) -> Vec<String>;
    Consultation::ending => fn(&Consultation) -> Option<Ending>;
    Consultation::spent => fn(&Consultation) -> Spent;
    Reviews::keep_comment, Reviews::dismiss_comment => fn(&Reviews, &Actor, &TaskCode, &str) -> Result<()>;
    Comment::is_suggested, Comment::is_dismissed, Comment::is_question => fn(&Comment) -> bool;
    Comment::severity => fn(&Comment) -> Option<&str>;
    TaskDetails::consultations => fn(&TaskDetails) -> &[Consultation];
    TaskDetails::spending => fn(&TaskDetails) -> Spending;
    TaskSummary::spending => fn(&TaskSummary) -> Spending;
    Spending::turns, Spending::reviews, Spending::questions, Spending::total => fn(&Spending) -> Spent;
    Spent::count => fn(&Spent) -> usize;
    Spent::elapsed => fn(&Spent) -> Duration;
    Spent::tokens => fn(&Spent) -> Option<u64>;
    Spent::cost_usd => fn(&Spent) -> Option<f64>;
}

promised! {
    Reviews::folds => fn(&Reviews, &TaskDetails) -> Result<Vec<FileToRead>>;
    FileToRead::path => fn(&FileToRead) -> &RepoPath;
    FileToRead::to_read => fn(&FileToRead) -> u64;
    FileToRead::folded => fn(&FileToRead, FoldKind) -> u64;
    FileToRead::fold_at => fn(&FileToRead, Side, u32) -> Option<FoldKind>;
    FileToRead::packages => fn(&FileToRead) -> &[PackageChange];
    FoldKind::Moved, FoldKind::Format, FoldKind::Generated => FoldKind;
    FoldKind::Lockfile, FoldKind::Repeated => FoldKind;
}

promised! {
    Checklist::parse => fn(&str) -> std::result::Result<Checklist, ChecklistError>;
    Checklist::items => fn(&Checklist) -> &[ChecklistItem];
    Checklist::ticked => fn(&Checklist) -> usize;
    Checklist::notes => fn(&Checklist) -> Vec<String>;
    ChecklistItem::goal => fn(&ChecklistItem) -> &str;
    ChecklistItem::prompt => fn(&ChecklistItem) -> Option<&str>;
    Tasks::create_from => fn(&Tasks, &Actor, &Checklist, &NewTask) -> Result<Vec<TaskCode>>;
    Started::is_waiting => fn(&Started) -> bool;
    AcceptOptions::with_message => fn(AcceptOptions, String) -> AcceptOptions;
    Tasks::gc => fn(&Tasks, &Actor, GcOptions) -> Result<Pruned>;
    GcOptions::with_older_than => fn(GcOptions, Duration) -> GcOptions;
    GcOptions::with_dry_run => fn(GcOptions, bool) -> GcOptions;
}

const _: fn(Pruned) -> ([Freed; 3], usize, bool) =
    |it| ([it.cache, it.logs, it.trash], it.refs, it.dry_run);
const _: fn(Freed) -> (usize, u64) = |it| (it.files, it.bytes);

const _: fn(PackageChange) -> (String, [Option<String>; 3]) =
    |it| (it.name, [it.from, it.to, it.alert]);

promised! {
    Project::tasks => fn(&Project) -> &Tasks;
    Project::reviews => fn(&Project) -> &Reviews;
    Project::accepts => fn(&Project) -> &Accepts;
    Project::agents => fn(&Project) -> &Agents;

    Tasks::create => fn(&Tasks, &Actor, NewTask) -> Result<TaskCode>;
    NewTask::new => fn(String) -> NewTask;
    NewTask::with_code => fn(NewTask, TaskCode) -> NewTask;
    NewTask::with_prompt, NewTask::with_parent => fn(NewTask, String) -> NewTask;
    Tasks::link => fn(&Tasks, &Actor, NewLink) -> Result<TaskCode>;
    NewLink::with_branch => fn(NewLink, BranchName) -> NewLink;
    NewLink::with_code => fn(NewLink, TaskCode) -> NewLink;
    NewLink::with_goal, NewLink::with_parent => fn(NewLink, String) -> NewLink;
    Tasks::path => fn(&Tasks, &Actor, &TaskCode, &Watch) -> Result<PathBuf>;
    Tasks::sync => fn(&Tasks, &Actor, &TaskCode, OnConflict, &Watch) -> Result<Synced>;
    OnConflict::Refuse, OnConflict::LeaveInWorktree => OnConflict;
    Synced::commit => fn(&Synced) -> Option<&str>;
    Synced::conflicts => fn(&Synced) -> &[RepoPath];
    Tasks::close, Tasks::reject => fn(&Tasks, &Actor, &TaskCode, &CloseOptions, &Watch) -> Result<Vec<String>>;
    CloseOptions::with_reason => fn(CloseOptions, String) -> CloseOptions;
    CloseOptions::with_subtasks => fn(CloseOptions, bool) -> CloseOptions;
    Tasks::reopen => fn(&Tasks, &Actor, &TaskCode, &Watch) -> Result<Vec<String>>;
    Tasks::revert => fn(&Tasks, &Actor, &TaskCode, Option<&TaskCode>) -> Result<Revert>;
    Revert::code => fn(&Revert) -> &TaskCode;
    Revert::conflicts => fn(&Revert) -> &[RepoPath];
    TaskDetails::reverts => fn(&TaskDetails) -> Option<&TaskCode>;
    TaskDetails::reverted_by => fn(&TaskDetails) -> &[TaskCode];
    TaskDetails::conflicts_with => fn(&TaskDetails) -> &[TaskConflict];
    TaskSummary::conflicts_with => fn(&TaskSummary) -> &[TaskConflict];
    TaskSummary::check_passed => fn(&TaskSummary) -> Option<bool>;

    Agents::start => fn(&Agents, &Actor, &TaskCode, &Watch) -> Result<Started>;
    Agents::start_with => fn(&Agents, &Actor, &TaskCode, &TurnOptions, &Watch) -> Result<Started>;
    TurnOptions::default => fn() -> TurnOptions;
    TurnOptions::with_message, TurnOptions::with_agent => fn(TurnOptions, String) -> TurnOptions;
    TurnOptions::with_model => fn(TurnOptions, String) -> TurnOptions;
    TurnOptions::with_fresh => fn(TurnOptions, bool) -> TurnOptions;
    Started::turn => fn(&Started) -> usize;
    Started::notes => fn(&Started) -> &[String];
    Agents::wait => fn(&Agents, &Actor, &[TaskCode], Option<Duration>, &Watch) -> Result<Vec<IdleTask>>;
    IdleTask::code => fn(&IdleTask) -> &TaskCode;
    IdleTask::status => fn(&IdleTask) -> Status;
    IdleTask::ending => fn(&IdleTask) -> Option<Ending>;
    IdleTask::check_passed => fn(&IdleTask) -> Option<bool>;
    IdleTask::cause, IdleTask::final_message => fn(&IdleTask) -> Option<&str>;
    Ending::Done, Ending::NeedsDecision, Ending::Stopped, Ending::Failed, Ending::Interrupted => Ending;
    Ending::as_str => fn(Ending) -> &'static str;
    Agents::stop => fn(&Agents, &Actor, &TaskCode) -> Result<Stopped>;
    Stopped::Turn, Stopped::Leftovers, Stopped::Nothing => Stopped;
    Agents::raise => fn(&Agents, &Actor, &TaskCode, NewItem) -> Result<String>;
    NewItem::new => fn(String) -> NewItem;
    NewItem::with_blocking => fn(NewItem, bool) -> NewItem;
    NewItem::with_content => fn(NewItem, String) -> NewItem;
    NewItem::with_options => fn(NewItem, Vec<String>) -> NewItem;

    Reviews::diff => fn(&Reviews, &TaskDetails, Vec<&'static RepoPath>) -> Result<Vec<FileChange>>;
    FileChange::path => fn(&FileChange) -> &RepoPath;
    FileChange::path_on => fn(&FileChange, Side) -> Option<&RepoPath>;
    FileChange::notes => fn(&FileChange) -> &[String];
    FileChange::hunks => fn(&FileChange) -> &[Hunk];
    Hunk::is_read => fn(&Hunk) -> bool;
    Hunk::lines => fn(&Hunk) -> &[Line];
    Line::sign => fn(&Line) -> char;
    Line::number => fn(&Line, Side) -> Option<u32>;
    Line::text => fn(&Line) -> &str;
    Line::note => fn(&Line) -> Option<&'static str>;
    Reviews::mark_hunks_read, Reviews::mark_hunks_unread => fn(&Reviews, &Actor, &TaskDetails, &'static [Hunk]) -> Result<()>;

    Reviews::add_comment => fn(&Reviews, &Actor, &TaskDetails, &str, Option<&LineRange>) -> Result<String>;
    LineRange::new => fn(&RepoPath, Side, RangeInclusive<u32>) -> LineRange;
    Reviews::comments => fn(&Reviews, &TaskCode) -> Result<Vec<Comment>>;
    Comment::id, Comment::author => fn(&Comment) -> String;
    Comment::body => fn(&Comment) -> &str;
    Comment::path => fn(&Comment) -> Option<&RepoPath>;
    Comment::lines => fn(&Comment) -> Option<(Side, RangeInclusive<u32>)>;
    Comment::is_outdated, Comment::is_resolved => fn(&Comment) -> bool;
    Comment::replies => fn(&Comment) -> Vec<&str>;
    Reviews::reply => fn(&Reviews, &Actor, &TaskCode, &str, &str) -> Result<()>;
    Reviews::edit_comment => fn(&Reviews, &Actor, &TaskCode, &str, &str) -> Result<()>;
    Reviews::delete_comment, Reviews::reopen_comment => fn(&Reviews, &Actor, &TaskCode, &str) -> Result<()>;
    Reviews::suggest_change => fn(&Reviews, &Actor, &TaskDetails, &str, &LineRange, &str) -> Result<String>;
    Reviews::apply_suggestion => fn(&Reviews, &Actor, &TaskCode, &str, Option<&str>, &Watch) -> Result<String>;
    Comment::thread => fn(&Comment) -> Vec<ThreadMessage<'_>>;
    ThreadMessage::id, ThreadMessage::author => fn(&ThreadMessage<'static>) -> String;
    ThreadMessage::body => for<'a> fn(&'a ThreadMessage<'static>) -> &'a str;
    ThreadMessage::belongs_to => fn(&ThreadMessage<'static>, &Actor) -> bool;
    ThreadMessage::is_edited => fn(&ThreadMessage<'static>) -> bool;
    ThreadMessage::suggestion => fn(&ThreadMessage<'static>) -> Option<String>;
    ThreadMessage::applied_as => for<'a> fn(&'a ThreadMessage<'static>) -> Option<&'a str>;
    Reviews::resolve_comment => fn(&Reviews, &Actor, &TaskCode, &str) -> Result<()>;

    Reviews::raised_items => fn(&Reviews, &TaskCode) -> Result<Vec<RaisedItem>>;
    RaisedItem::id, RaisedItem::body => fn(&RaisedItem) -> String;
    RaisedItem::title => fn(&RaisedItem) -> &str;
    RaisedItem::options => fn(&RaisedItem) -> &[String];
    RaisedItem::is_blocking => fn(&RaisedItem) -> bool;
    RaisedItem::decision => fn(&RaisedItem) -> Option<ItemDecision>;
    RaisedItem::response => fn(&RaisedItem) -> Option<&str>;
    RaisedItem::promoted_to => fn(&RaisedItem) -> Option<&TaskCode>;
    Reviews::decide_item => fn(&Reviews, &Actor, &TaskCode, &str, ItemDecision, Option<&str>) -> Result<Option<TaskCode>>;
    ItemDecision::Respond, ItemDecision::Acknowledge, ItemDecision::Dismiss, ItemDecision::Promote => ItemDecision;

    TaskDetails::unapproved_files, TaskDetails::unapproved_secrets => fn(&TaskDetails) -> Vec<&RepoPath>;
    Reviews::approve_file, Reviews::approve_secrets => fn(&Reviews, &Actor, &TaskDetails, &RepoPath) -> Result<()>;

    Accepts::check => fn(&Accepts, &Actor, &TaskCode, Option<CheckIn>, &Watch) -> Result<Checked>;
    Checked::blocker => fn(&Checked) -> Option<&Blocker>;
    Checked::is_current => fn(&Checked) -> bool;
    Checked::stdout, Checked::stderr => fn(&Checked) -> &str;
    Checked::notes => fn(&Checked) -> &[String];
}

const _: fn(&TaskConflict) -> (&TaskCode, &[RepoPath]) = |it| (&it.task, &it.files);

promised! {
    Project::queue => fn(&Project) -> &Queue;
    Queue::add => fn(&Queue, &Actor, &TaskCode, &AcceptOptions) -> Result<Verdict>;
    Queue::cancel => fn(&Queue, &Actor, &TaskCode) -> Result<()>;
    Queue::entries => fn(&Queue) -> Result<Vec<QueueEntry>>;
    Queue::wait => fn(&Queue, &TaskCode, &Watch) -> Result<QueueResult>;
    Queue::resume => fn(&Queue) -> Result<()>;
    QueueEntry::task => fn(&QueueEntry) -> &TaskCode;
    QueueEntry::target => fn(&QueueEntry) -> &BranchName;
    QueueEntry::head => fn(&QueueEntry) -> &str;
    QueueEntry::is_checking => fn(&QueueEntry) -> bool;
    QueueResult::outcome => fn(&QueueResult) -> QueueOutcome;
    QueueResult::commit => fn(&QueueResult) -> Option<&str>;
    QueueResult::blockers, QueueResult::notices => fn(&QueueResult) -> &[QueueMessage];
    QueueResult::notes => fn(&QueueResult) -> &[String];
    QueueMessage::code, QueueMessage::message => fn(&QueueMessage) -> &str;
    QueueOutcome::Accepted, QueueOutcome::Refused, QueueOutcome::Failed, QueueOutcome::Cancelled => QueueOutcome;
}

promised! {
    DiffOptions::since_review => fn() -> DiffOptions;
    DiffOptions::turn => fn(usize) -> DiffOptions;
    DiffOptions::commit => fn(String) -> DiffOptions;
    DiffOptions::with_ignore_whitespace => fn(DiffOptions, bool) -> DiffOptions;
    Reviews::compare => fn(&Reviews, &Actor, &TaskDetails, &DiffOptions) -> Result<Comparison>;
    Comparison::files => fn(&Comparison) -> &[FileChange];
    Comparison::notes => fn(&Comparison) -> Vec<String>;
    Reviews::mark_compared_read => fn(&Reviews, &Actor, &Comparison, &'static [Hunk]) -> Result<()>;
    TaskDetails::withdrawn => fn(&TaskDetails) -> &[WithdrawnHunk];
    WithdrawnHunk::path => fn(&WithdrawnHunk) -> &RepoPath;
    WithdrawnHunk::line => fn(&WithdrawnHunk) -> Option<u32>;
    WithdrawnHunk::notes => fn(&WithdrawnHunk) -> &[String];
    WithdrawnHunk::text => fn(&WithdrawnHunk) -> String;
    Reviews::mark_withdrawn_seen => fn(&Reviews, &Actor, &TaskDetails, &'static [WithdrawnHunk]) -> Result<()>;
    Comment::outcome => fn(&Comment) -> Option<CommentOutcome>;
    Comment::outcome_diff => fn(&Comment) -> Option<String>;
    CommentOutcome::Changed, CommentOutcome::Replied, CommentOutcome::Untouched => CommentOutcome;
}

promised! {
    Project::pulls => fn(&Project) -> &Pulls;
    Pulls::trust => fn(&Pulls, &Actor, &TaskCode) -> Result<()>;
    Pulls::publish => fn(&Pulls, &Actor, &TaskCode, &PublishOptions) -> Result<Published>;
    Pulls::link => fn(&Pulls, &Actor, &str, NewLink, &Watch) -> Result<TaskCode>;
    Pulls::send_failed_jobs => fn(&Pulls, &Actor, &TaskCode, &Watch) -> Result<Option<Started>>;
    PublishOptions::with_draft, PublishOptions::with_unpushed, PublishOptions::with_no_verify => fn(PublishOptions, bool) -> PublishOptions;
    PublishOptions::with_head => fn(PublishOptions, String) -> PublishOptions;
    PublishOptions::with_watch => fn(PublishOptions, Watch) -> PublishOptions;
    Published::pull_request => fn(&Published) -> &PullSummary;
    Published::is_new => fn(&Published) -> bool;
    Published::notes => fn(&Published) -> &[String];
    TaskSummary::pull_request => fn(&TaskSummary) -> Option<&PullSummary>;
    TaskDetails::pull_request => fn(&TaskDetails) -> Option<PullSummary>;
    PullSummary::number => fn(&PullSummary) -> u64;
    PullSummary::url, PullSummary::head => fn(&PullSummary) -> &str;
    PullSummary::state => fn(&PullSummary) -> PullState;
    PullSummary::ci => fn(&PullSummary) -> CiState;
    PullState::Open, PullState::Draft, PullState::Merged, PullState::Closed => PullState;
    PullState::as_str => fn(PullState) -> &'static str;
    PullState::is_open => fn(PullState) -> bool;
    CiState::None, CiState::Pending, CiState::Passed, CiState::Failed => CiState;
    CiState::as_str => fn(CiState) -> &'static str;
}

implemented! {
    QueueEntry, QueueResult, QueueMessage => [Clone + std::fmt::Debug];
    QueueOutcome => [Copy + std::fmt::Debug + Eq];
    Tasks, Reviews, Accepts, Agents => [Sized];
    NewTask, NewItem, LineRange, Synced, Started, IdleTask, Checked => [Clone + std::fmt::Debug];
    FileChange, Hunk, Line, Comment, RaisedItem => [Clone + std::fmt::Debug];
    NewLink, CloseOptions => [Clone + std::fmt::Debug + Default];
    OnConflict, Ending, Stopped, ItemDecision => [Copy + std::fmt::Debug + Eq];
}

promised! {
    TaskDetails::findings => fn(&TaskDetails) -> Vec<Finding>;
    Finding::code, Finding::title => fn(&Finding) -> &str;
    Finding::level => fn(&Finding) -> Level;
    Finding::dismissed_by => fn(&Finding) -> Option<&str>;
    Finding::details => fn(&Finding) -> Vec<FindingDetail>;
    FindingDetail::path => fn(&FindingDetail) -> Option<&RepoPath>;
    FindingDetail::line => fn(&FindingDetail) -> Option<(Side, u32)>;
    FindingDetail::text => fn(&FindingDetail) -> Option<&str>;
    Level::Alert, Level::Note, Level::Good => Level;
    Accepts::run_evidence => fn(&Accepts, &Actor, &TaskCode, &Watch) -> Result<Vec<String>>;
    Reviews::dismiss_alert, Reviews::restore_alert => fn(&Reviews, &Actor, &TaskDetails, &str) -> Result<()>;
    Agents::send_alert => fn(&Agents, &Actor, &TaskDetails, &str, &Watch) -> Result<Option<Started>>;
}

promised! {
    Project::remotes => fn(&Project) -> &Remotes;
    Remotes::pull => fn(&Remotes, &Actor, &Watch) -> Result<Pulled>;
    Remotes::unpushed => fn(&Remotes, &Actor, &TaskCode, &AcceptOptions) -> Result<Option<Unpushed>>;
    Pulled::fast_forwarded => fn(&Pulled) -> Vec<&BranchName>;
    Pulled::accepted => fn(&Pulled) -> Vec<&TaskCode>;
    Pulled::problems => fn(&Pulled) -> Vec<String>;
    Pulled::notes => fn(&Pulled) -> &[String];
    Unpushed::description => fn(&Unpushed) -> &str;
    AcceptOptions::with_push => fn(AcceptOptions, bool) -> AcceptOptions;
    AcceptOptions::with_unpushed => fn(AcceptOptions, &Unpushed) -> AcceptOptions;
    Verdict::can_queue => fn(&Verdict) -> bool;
    TaskSummary::behind => fn(&TaskSummary) -> Option<&Behind>;
    TaskDetails::behind => fn(&TaskDetails) -> Option<&Behind>;
    Behind::commits => fn(&Behind) -> usize;
    Behind::has_diverged => fn(&Behind) -> bool;
}
