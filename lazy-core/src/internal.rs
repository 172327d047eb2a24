//! Items shared by the crates of this workspace. They are not public API, and may change in any
//! release.

/// The ports, and the values that pass through them. Only `adapters/` and `open.rs` import these.
pub mod adapter {
    pub use crate::base::{Time, text};
    pub use crate::check::{Capture, Exit, Output, RunCapture, Stream};
    pub use crate::config::AgentName;
    pub use crate::config::ForgeKind;
    pub use crate::diff::{
        Blob, Change, Changelogs, Content, Definition, Digest, Entry, Leaf, LfsPointer,
        MAX_DIFF_BYTES, Mode, ObjectId, Span, Token,
    };
    pub use crate::ports::{
        Advance, Advanced, AgentRunner, AgentStep, Cache, Checkout, CommitDiff, Committed,
        Container, Converters, Duplicates, FileRead, FileSearch, FileVisitor, GateCheckouts, Git,
        HeadMerge, Hook, HookCall, HookEnd, HookView, Hooks, Host, Landing, Lock, Merge,
        MergedHead, NewCommit, NextCommit, People, PortError, PortResult, Prepare,
        PreparedCheckout, PreviewCommit, Process, QueueWorker, Recovery, Renames, Reopened, Repair,
        Restored, Rows, ScanMode, Scratch, Script, Snapshot, StepEnd, StepOutcome, Store, Syntax,
        TargetSetup, Textconv, Upstream, WorkerLog, Worktrees,
    };
    pub use crate::ports::{Authorship, Pruner, Pruning, TaskRefs};
    pub use crate::ports::{Connection, GitRemotes, Lease, Push, Pushed};
    pub use crate::ports::{
        DescribedPull, Forge, ForgeSettings, Forges, MergeReply, NewPull, PullEdit, PullMerge,
    };
    pub use crate::project::Ports;
    pub use crate::task::RemoteBranch;
    pub use crate::task::Step;
    pub use crate::task::{
        Busy, Commit, Kept, MAX_TEXT_BYTES, Metered, Operation, Person, PersonId, Record,
        ReflogEntry, Role, Stamp, Task, TaskRow, Uncommitted, Usage,
    };
    pub use crate::task::{CiState, ForgeComment, Job, PullRequest, PullState};
    pub use crate::team::{Credential, Member};
    pub use crate::view::Shown;
}

/// The requests and view types used by the commands, the terminal UI, the pages and the MCP tools.
pub mod frontend {
    pub use crate::accept::{BlockerKind, CONFIG_FILE, Remedy, WorktreeStatus};
    pub use crate::base::{CommentId, RaisedId, Time, list_problems, text};
    pub use crate::base::{Explanation, Offer, Printed};
    pub use crate::check::{Exit, Output, Run, Stream};
    pub use crate::config::{AgentName, Runner, TEMPLATE};
    pub use crate::diff::ShortDiff;
    pub use crate::diff::{
        Digest, Entry, FileDiff, FileKind, FileStatus, LfsPointer, LineEnding, Lines, Mark, Match,
        ObjectId, PatchFor, Piece, Row, RowKind, RowShape, Token,
    };
    pub use crate::evidence::{FindingKind, Level};
    pub use crate::ports::{Committed, Container, PortResult, Process, Script, Worktrees};
    pub use crate::report::{NO_BEHAVIOR_CHANGE, RasterFormat, markdown};
    pub use crate::services::{ReadMarks, Settings, Syncing};
    pub use crate::task::PullEvent;
    pub use crate::task::{
        Action, ArtifactError, CommentStatus, CommitRange, Decision, Delivery, Denied, Event,
        ImageRef, InQueue, MAX_ARTIFACT_BYTES, MAX_TEXT_BYTES, Message, MessageId, Outcome,
        Override, Person, PersonId, QueueEvent, Raised, Record, Reviewer, Role, Ruling, Task,
        TextError, ThreadEvent, Turn, TurnEvent, Who, WorkVersion, required_text,
    };
    pub use crate::task::{CommentKind, ConsultationEvent, Severity, Step, Topic};
    pub use crate::team::{Credential, Member, Purpose};
    pub use crate::usecases::About;
    pub use crate::usecases::AllTasks;
    pub use crate::usecases::BranchChoices;
    pub use crate::usecases::{
        Approvable, Dashboard, Highlighting, Image, Log, OnShow, PollState, SignOffUndo,
    };
    pub use crate::usecases::{ChangeSoFar, FileSoFar};
    pub use crate::view::markdown_body;
    pub use crate::view::{
        Badge, Block, Bucket, Canvas, ChangeSummary, FileReading, InboxRow, JumpLinks, MarkRef,
        OLDER_THAN_LAST_COMMIT, Outline, Part, Place, PlacedComment, ProtectedFile, QueueProgress,
        Reading, ReadingPlan, ReadingScope, ReadingStep, Region, RegionsReview, ReportHistory,
        ReportView, Review, SectionView, SignOff, Spot, Tally, Tone, describe, json,
    };
    pub use crate::view::{BulkAction, InboxSection, Waiting};
    pub use crate::view::{Choice, Partial, Selection};
    pub use crate::view::{FileFindings, PlacedFinding};
    pub use crate::view::{FoldLabel, FoldedRows, ToRead};
    pub use crate::view::{Has, ListFilter};
    pub use crate::wording::{DetailView, FindingView, REMOVE_SECRETS};
}
