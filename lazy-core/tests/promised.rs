//! The public API. If this stops compiling, so does an embedder's code: add lines, and change none.

#![allow(clippy::type_complexity, reason = "signatures are spelled out")]

use std::collections::BTreeSet;
use std::str::FromStr;
use std::time::Duration;

use lazy_core::{
    AcceptFacts, AcceptOptions, Acceptance, Actor, Blocker, BranchName, Cancel, Cap, CapExceeded,
    ChangedFiles, CheckIn, Config, ConfigError, Error, Filing, Group, InvalidName, Item,
    MergeStyle, Notice, Partition, Presentation, Problem, Progress, Project, Refusal, Region,
    RepoPath, Report, Result, Screenshot, Section, SectionKind, Side, Status, TaskCode,
    TaskDetails, TaskSummary, Tier, UnknownChoice, UnknownSectionKind, Verdict, Watch, decide,
    partition,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Checks the types of functions and variants at compile time.
macro_rules! promised {
    ($($($item:path),+ => $type:ty;)*) => { $($(const _: $type = $item;)+)* };
}

/// Checks at compile time that types implement their traits.
macro_rules! implemented {
    ($($($type:ty),+ => [$($bounds:tt)+];)*) => {
        $(const _: () = {
            const fn holds<T: $($bounds)+ + std::fmt::Debug + Send + Sync>() {}
            $(holds::<$type>();)+
        };)*
    };
}

type Parse<T, E> = fn(&str) -> std::result::Result<T, E>;

promised! {
    Project::list => fn(&Project) -> Result<Vec<TaskSummary>>;
    Project::show => fn(&Project, &Actor, &TaskCode) -> Result<TaskDetails>;
    Project::report => fn(&Project, &Actor, &TaskCode, &Report) -> Result<Filing>;
    Project::accept => fn(&Project, &Actor, &TaskCode, &AcceptOptions) -> Result<Acceptance>;
    Error::code => fn(&Error) -> &'static str;
    Error::problems => fn(&Error) -> &[Problem];
    Error::from => fn(InvalidName) -> Error;
    Actor::Owner, Actor::Lead, Actor::TrustedLead => Actor;
    Actor::Agent => fn(TaskCode) -> Actor;

    TaskCode::from_str => Parse<TaskCode, InvalidName>;
    TaskCode::as_str => fn(&TaskCode) -> &str;
    BranchName::from_str => Parse<BranchName, InvalidName>;
    BranchName::as_str => fn(&BranchName) -> &str;
    RepoPath::from_bytes => fn(Vec<u8>) -> RepoPath;
    RepoPath::from_text => fn(&str) -> RepoPath;
    RepoPath::as_bytes => fn(&RepoPath) -> &[u8];
    RepoPath::to_text => fn(&RepoPath) -> std::borrow::Cow<'_, str>;
    Status::Backlog, Status::Working, Status::Parked => Status;
    Status::Accepted, Status::Rejected, Status::Closed => Status;
    Status::as_str => fn(Status) -> &'static str;
    Status::is_open => fn(Status) -> bool;

    TaskSummary::code => fn(&TaskSummary) -> &TaskCode;
    TaskSummary::goal => fn(&TaskSummary) -> &str;
    TaskSummary::status => fn(&TaskSummary) -> Status;
    TaskDetails::code => fn(&TaskDetails) -> &TaskCode;
    TaskDetails::goal => fn(&TaskDetails) -> &str;
    TaskDetails::status => fn(&TaskDetails) -> Status;
    TaskDetails::target => fn(&TaskDetails) -> &BranchName;
    TaskDetails::head => fn(&TaskDetails) -> Option<&str>;
    TaskDetails::sections => fn(&TaskDetails) -> Vec<Section>;
    TaskDetails::files => fn(&TaskDetails) -> Vec<&RepoPath>;
    TaskDetails::regions => fn(&TaskDetails) -> Vec<Region>;
    TaskDetails::verdict => fn(&TaskDetails) -> &Verdict;

    Report::new => fn(Vec<Section>) -> Report;
    Report::with_presentation => fn(Report, Presentation) -> Report;
    Report::with_raised_item_ids => fn(Report, Vec<String>) -> Report;
    Report::sections => fn(&Report) -> &[Section];
    Report::presentation => fn(&Report) -> Option<&Presentation>;
    Report::raised_item_ids => fn(&Report) -> &[String];
    Section::new => fn(SectionKind, String) -> Section;
    Section::kind => fn(&Section) -> SectionKind;
    Section::body => fn(&Section) -> &str;
    SectionKind::BehaviorChange, SectionKind::CapabilitiesLost, SectionKind::HowToVerify => SectionKind;
    SectionKind::Implementation, SectionKind::WhatWasDone, SectionKind::Commentary => SectionKind;
    SectionKind::from_str => Parse<SectionKind, UnknownSectionKind>;
    SectionKind::as_str, SectionKind::label => fn(SectionKind) -> &'static str;
    Presentation::new => fn() -> Presentation;
    Presentation::with_groups => fn(Presentation, Vec<Group>) -> Presentation;
    Presentation::with_screenshots => fn(Presentation, Vec<Screenshot>) -> Presentation;
    Presentation::groups => fn(&Presentation) -> Option<&[Group]>;
    Presentation::screenshots => fn(&Presentation) -> Option<&[Screenshot]>;
    Screenshot::new => fn(String) -> Screenshot;
    Screenshot::with_caption => fn(Screenshot, String) -> Screenshot;
    Screenshot::artifact => fn(&Screenshot) -> &str;
    Screenshot::caption => fn(&Screenshot) -> Option<&str>;
    Filing::turn => fn(&Filing) -> usize;
    Filing::notes => fn(&Filing) -> &[String];
    Problem::place, Problem::message => fn(&Problem) -> &str;

    partition => fn(&[Group], &ChangedFiles) -> std::result::Result<Partition, Refusal>;
    ChangedFiles::from_iter => fn(Vec<String>) -> ChangedFiles;
    ChangedFiles::with_rename => fn(ChangedFiles, &'static str, &'static str) -> ChangedFiles;
    ChangedFiles::paths => fn(&ChangedFiles) -> &[RepoPath];
    Group::new => fn(String, Tier, Vec<Item>) -> Group;
    Group::with_id, Group::with_summary => fn(Group, String) -> Group;
    Group::id, Group::summary => fn(&Group) -> Option<&str>;
    Group::title => fn(&Group) -> &str;
    Group::tier => fn(&Group) -> Tier;
    Group::items => fn(&Group) -> &[Item];
    Tier::Core, Tier::Tests, Tier::Docs, Tier::Generated, Tier::Other => Tier;
    Tier::as_str => fn(Tier) -> &'static str;
    Item::file, Item::prose => fn(String) -> Item;
    Item::snippet => fn(String, u32, u32) -> Item;
    Item::with_note => fn(Item, String) -> Item;
    Item::with_side => fn(Item, Side) -> Item;
    Side::Old, Side::New => Side;
    Partition::regions => fn(&Partition) -> &[Region];
    Partition::other_changes => fn(&Partition) -> Option<&Region>;
    Region::id, Region::title => fn(&Region) -> &str;
    Region::tier => fn(&Region) -> Tier;
    Region::files => fn(&Region) -> &[RepoPath];
    Refusal::problems => fn(&Refusal) -> &[Problem];
    Refusal::cap => fn(&Refusal) -> Option<CapExceeded>;
    CapExceeded::cap => fn(&CapExceeded) -> Cap;
    CapExceeded::limit, CapExceeded::sent => fn(&CapExceeded) -> usize;
    Cap::Groups, Cap::FileItems, Cap::SnippetsAndProse => Cap;
    Cap::limit => fn(Cap) -> usize;

    Config::parse => fn(&[u8]) -> std::result::Result<Config, ConfigError>;
    Config::warnings, Config::pre_accept => fn(&Config) -> &[String];
    Config::accept_check => fn(&Config) -> Option<&str>;
    Config::accept_check_timeout => fn(&Config) -> Duration;
    Config::accept_check_in => fn(&Config) -> CheckIn;
    Config::require_sign_off => fn(&Config) -> bool;
    Config::merge_style => fn(&Config) -> MergeStyle;
    Config::protects => fn(&Config, &RepoPath) -> bool;
    CheckIn::Worktree, CheckIn::Merge => CheckIn;
    CheckIn::from_str => Parse<CheckIn, UnknownChoice>;
    CheckIn::as_str => fn(CheckIn) -> &'static str;
    MergeStyle::Merge, MergeStyle::Squash => MergeStyle;
    MergeStyle::from_str => Parse<MergeStyle, UnknownChoice>;
    MergeStyle::as_str => fn(MergeStyle) -> &'static str;

    decide => fn(&AcceptFacts) -> Verdict;
    AcceptFacts::new => fn(TaskCode, BranchName) -> AcceptFacts;
    AcceptFacts::with_status => fn(AcceptFacts, Status) -> AcceptFacts;
    AcceptFacts::with_actor => fn(AcceptFacts, Actor) -> AcceptFacts;
    AcceptFacts::with_conflicts, AcceptFacts::with_unapproved => fn(AcceptFacts, Vec<RepoPath>) -> AcceptFacts;
    AcceptFacts::with_check => fn(AcceptFacts, &str, i32, Duration, &[u8], &[u8]) -> AcceptFacts;
    AcceptFacts::with_allow_broken => fn(AcceptFacts) -> AcceptFacts;
    Verdict::passes => fn(&Verdict) -> bool;
    Verdict::blockers => fn(&Verdict) -> &[Blocker];
    Verdict::notices => fn(&Verdict) -> &[Notice];
    Blocker::code => fn(&Blocker) -> &'static str;
    Blocker::message => fn(&Blocker) -> &str;
    Notice::code => fn(&Notice) -> &'static str;
    Notice::message => fn(&Notice) -> &str;

    AcceptOptions::with_head, AcceptOptions::with_reason => fn(AcceptOptions, String) -> AcceptOptions;
    AcceptOptions::with_approved => fn(AcceptOptions, String) -> AcceptOptions;
    AcceptOptions::with_check_in => fn(AcceptOptions, CheckIn) -> AcceptOptions;
    AcceptOptions::with_style => fn(AcceptOptions, MergeStyle) -> AcceptOptions;
    AcceptOptions::with_watch => fn(AcceptOptions, Watch) -> AcceptOptions;
    Acceptance::accepted => fn(&Acceptance) -> bool;
    Acceptance::commit => fn(&Acceptance) -> Option<&str>;
    Acceptance::verdict => fn(&Acceptance) -> &Verdict;
    Acceptance::notes => fn(&Acceptance) -> &[String];
    Watch::with_observer => fn(Watch, fn(Progress<'_>)) -> Watch;
    Watch::with_cancel => fn(Watch, Cancel) -> Watch;
    Progress::Step => fn(&'static str) -> Progress<'static>;
    Progress::Output => fn(&'static [u8]) -> Progress<'static>;
    Cancel::new => fn() -> Cancel;
    Cancel::cancel => fn(&Cancel);
    Cancel::is_cancelled => fn(&Cancel) -> bool;
}

implemented! {
    Project, Actor, TaskSummary, AcceptFacts, Partition, Region => [Clone];
    AcceptOptions, Watch, Cancel, Config, ChangedFiles => [Clone + Default];
    TaskDetails, Filing, Acceptance, Verdict, Blocker, Notice, Problem => [Clone + Serialize];
    Report, Section, Presentation, Screenshot, Group, Item => [Clone + Eq + Serialize + DeserializeOwned];
    TaskCode, BranchName, RepoPath => [Clone + Ord + std::hash::Hash + ToString + Serialize + DeserializeOwned];
    Status, SectionKind, Tier, CheckIn, MergeStyle => [Copy + Eq + ToString + Serialize + DeserializeOwned];
    Error, ConfigError, Refusal, InvalidName, UnknownChoice, UnknownSectionKind => [std::error::Error];
}

/// The names that the statements of `source` which begin with `start` bring in.
fn names<'a>(source: &'a str, start: &str) -> BTreeSet<&'a str> {
    let statements = source
        .split(start)
        .skip(1)
        .filter_map(|rest| rest.split(';').next());
    let items = statements.flat_map(|statement| statement.split(','));
    items
        .filter_map(|item| {
            item.rsplit([' ', '\n', ':', '{', '}'])
                .find(|word| !word.is_empty())
        })
        .collect()
}

#[test]
fn every_name_at_the_root_is_held_here() {
    assert_eq!(
        names(include_str!("../src/lib.rs"), "\npub use "),
        &names(include_str!("promised.rs"), "\nuse lazy_core")
            | &names(include_str!("promised_use_cases.rs"), "\nuse lazy_core")
    );
}
