//! The real adapters, behind wrappers that count each call and can make one fail.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_cli::OpenOptions;
use lazy_cli::adapters::git::Repository;
use lazy_core::internal::adapter::{
    Advance, Advanced, Blob, Busy, Cache, Change, Checkout, Commit, Committed, Digest, Entry, Exit,
    FileRead, FileSearch, FileVisitor, GateCheckouts, Git, Host, Landing, LfsPointer, Lock, Merge,
    MergedHead, NewCommit, ObjectId, PersonId, PortError, PortResult, Ports, Prepare,
    PreparedCheckout, PreviewCommit, Process, Record, Recovery, ReflogEntry, Renames, Reopened,
    Repair, Restored, Rows, ScanMode, Scratch, Script, Shown, Snapshot, Stamp, Store, Stream,
    TargetSetup, TaskRow, Time, Uncommitted, Upstream, Worktrees,
};
use lazy_core::{BranchName, Cancel, Project, RepoPath, TaskCode};

use crate::common::TestEnv;

/// The `nth` call of `method` fails, `after` it has taken effect or in its place.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub method: &'static str,
    pub nth: usize,
    pub after: bool,
}

#[derive(Default)]
pub struct Calls {
    pub fault: Option<Fault>,
    pub counts: Mutex<BTreeMap<&'static str, usize>>,
}

impl Calls {
    fn make<T>(&self, method: &'static str, call: impl FnOnce() -> PortResult<T>) -> PortResult<T> {
        let nth = *self
            .counts
            .lock()
            .unwrap()
            .entry(method)
            .and_modify(|count| *count += 1)
            .or_insert(1);
        match self
            .fault
            .filter(|fault| (fault.method, fault.nth) == (method, nth))
        {
            Some(fault) => {
                drop(fault.after.then(call));
                Err(PortError::new("injected", "This failure was injected."))
            }
            None => call(),
        }
    }
}

/// The project of `env`, with that environment in place of the developer's.
pub fn open(env: &TestEnv, calls: &Arc<Calls>) -> Project {
    let text = |text: &std::ffi::OsStr| text.to_str().unwrap().to_owned();
    let command = env.command("git", &env.repo);
    let variables = command
        .get_envs()
        .map(|(name, value)| (text(name), text(value.unwrap())));
    let repository =
        Repository::discover_with(variables.collect(), env.repo.as_path().try_into().unwrap())
            .unwrap();
    let repository = Arc::new(repository);
    let real = OpenOptions::new().ports(&env.repo).unwrap();
    Project::new(Ports {
        git: Arc::new(Faulty::<dyn Git>(repository.clone(), calls.clone())),
        worktrees: Arc::new(Faulty::<dyn Worktrees>(repository.clone(), calls.clone())),
        git_remotes: repository.clone(),
        landing: Arc::new(Faulty::<dyn Landing>(repository, calls.clone())),
        store: Arc::new(Faulty(real.store, calls.clone())),
        process: Arc::new(Faulty(real.process, calls.clone())),
        host: Arc::new(Faulty(real.host, calls.clone())),
        cache: Arc::new(Forgetful),
        ..real
    })
}

/// With no cache, every accept makes every call.
struct Forgetful;

impl Cache for Forgetful {
    fn get(&self, _: &Digest) -> Option<Vec<u8>> {
        None
    }

    fn put(&self, _: &Digest, _: &[u8]) {}
}

struct Faulty<T: ?Sized>(Arc<T>, Arc<Calls>);

/// Implements a port for `Faulty`. The methods after the `;` cannot fail.
macro_rules! wrap {
    ($port:ident { $($methods:tt)* }) => {
        wrap!($port for $port { $($methods)* });
    };
    ($port:ident for $wrapped:ident {
        $($method:ident($($arg:ident: $type:ty),*) -> $result:ty),* ;
        $($sure:ident($($sure_arg:ident: $sure_type:ty),*) -> $sure_result:ty),*
    }) => {
        impl $port for Faulty<dyn $wrapped> {
            $(fn $method(&self, $($arg: $type),*) -> PortResult<$result> {
                let name = concat!(stringify!($port), "::", stringify!($method));
                self.1.make(name, || self.0.$method($($arg),*))
            })*
            $(fn $sure(&self, $($sure_arg: $sure_type),*) -> $sure_result {
                self.0.$sure($($sure_arg),*)
            })*
        }
    };
}

wrap!(Git {
    tips(branches: &[&BranchName]) -> BTreeMap<BranchName, ObjectId>,
    branches() -> Vec<BranchName>,
    default_branch_hints() -> Vec<BranchName>,
    create_branch(branch: &BranchName, at: &ObjectId) -> (),
    delete_branch(branch: &BranchName, tip: &ObjectId) -> bool,
    keep(task: &TaskCode, objects: &[&ObjectId]) -> (),
    user_name() -> Option<String>,
    require_identity() -> (),
    tree_of(commit: &ObjectId) -> ObjectId,
    blob(id: &ObjectId) -> Vec<u8>,
    lfs_object(pointer: &LfsPointer) -> Option<Vec<u8>>,
    resolve(revision: &str) -> Option<ObjectId>,
    subject(commit: &ObjectId) -> String,
    is_ancestor(ancestor: &ObjectId, of: &ObjectId) -> bool,
    commits(from: &[ObjectId], except: &[ObjectId]) -> Vec<Commit>,
    reflog(branch: &BranchName) -> Vec<ReflogEntry>,
    messages(head: &ObjectId, except: &[ObjectId]) -> Vec<(ObjectId, String)>,
    authorship(head: &ObjectId, except: &[ObjectId]) -> Vec<lazy_core::internal::adapter::Authorship>,
    target_setup(target: &BranchName) -> TargetSetup,
    merge_bases(upstream: &Upstream, head: &ObjectId) -> Vec<ObjectId>,
    merge_into(upstream: &Upstream, head: &ObjectId) -> Merge,
    merge_pairs(upstream: &Upstream, pairs: &[[MergedHead<'_>; 2]]) -> Vec<Vec<RepoPath>>,
    with_merge_attribute(tip: &ObjectId, paths: &[&RepoPath]) -> BTreeSet<RepoPath>,
    generated(tip: &ObjectId, paths: &[&RepoPath]) -> BTreeSet<RepoPath>,
    attributes_digest(tip: &ObjectId) -> Digest,
    has_tree(tree: &ObjectId, beside: &[&ObjectId]) -> bool,
    keep_preview(preview: PreviewCommit<'_>) -> ObjectId,
    preview_sides(base: &ObjectId, head: &ObjectId) -> Option<(ObjectId, ObjectId)>,
    merge(upstream: &Upstream, head: &ObjectId) -> Merge,
    touched(upstream: &Upstream, heads: &[ObjectId]) -> Vec<RepoPath>,
    merge_heads(upstream: &Upstream, heads: &[&ObjectId]) -> Vec<Option<lazy_core::internal::adapter::HeadMerge>>,
    commit_diffs(head: &ObjectId, except: &[ObjectId]) -> Vec<lazy_core::internal::adapter::CommitDiff>,
    change(old: &ObjectId, new: &ObjectId, renames: Renames) -> Change,
    changed_paths(pairs: &[(ObjectId, ObjectId)]) -> Vec<Vec<RepoPath>>,
    paths(tree: &ObjectId) -> Vec<RepoPath>,
    lookup(tree: &ObjectId, paths: &[RepoPath]) -> Vec<Option<Blob>>,
    visit(entries: &[&Entry], visit: &FileVisitor<'_>) -> (),
    write_blobs(texts: &[&[u8]]) -> Vec<ObjectId>,
    edit_tree(base: &ObjectId, edits: &[(RepoPath, Option<Blob>)]) -> ObjectId,
    commit_unattended(commit: NewCommit<'_>) -> ObjectId,
    commit(commit: NewCommit<'_>) -> ObjectId;
});

wrap!(Worktrees {
    list() -> Vec<Checkout>,
    abort_merge(checkout: &Utf8Path) -> (),
    add(task: &TaskCode, branch: &BranchName, dir: Option<&Utf8Path>) -> Utf8PathBuf,
    scratch(commit: &ObjectId, dir: Option<&Utf8Path>) -> Box<dyn Scratch>,
    isolated(commit: &ObjectId, paths: &[RepoPath], dir: Option<&Utf8Path>) -> Box<dyn Scratch>,
    add_reopened(task: &TaskCode, branch: &BranchName, dir: Option<&Utf8Path>, reopened: Reopened<'_>) -> Utf8PathBuf,
    repair() -> Vec<Repair>,
    untracked_in_main(search: &dyn FileSearch) -> Vec<RepoPath>,
    copyable(paths: &[RepoPath], into: &Utf8Path) -> Vec<RepoPath>,
    copy_from_main(paths: &[RepoPath], into: &Utf8Path) -> (),
    stamps(checkout: &Utf8Path, paths: &[RepoPath]) -> BTreeMap<RepoPath, Stamp>,
    uncommitted(checkout: &Utf8Path) -> Uncommitted,
    snapshot(checkout: &Utf8Path, scan: ScanMode, except: &[RepoPath]) -> Snapshot,
    restore_trash(task: &TaskCode, checkout: &Utf8Path) -> Vec<Utf8PathBuf>,
    release_trash(task: &TaskCode) -> (),
    commit(checkout: &Utf8Path, message: &str, only: &[RepoPath], except: &[RepoPath]) -> Committed,
    begin_merge(checkout: &Utf8Path, upstream: &Upstream, message: &str) -> Vec<RepoPath>,
    remove(task: &TaskCode, checkout: &Utf8Path) -> Option<Utf8PathBuf>,
    read(checkout: &Utf8Path, path: &Utf8Path, limit: u64) -> FileRead,
    read_config(limit: u64) -> FileRead;
    trash(task: &TaskCode) -> Vec<Utf8PathBuf>,
    remove_abandoned_scratch() -> (),
    here() -> Option<&Utf8Path>,
    within_scratch(path: &Utf8Path) -> Option<Utf8PathBuf>
});

wrap!(GateCheckouts for Worktrees {
    untracked(checkout: &Utf8Path, except: &[RepoPath]) -> Vec<RepoPath>,
    files_below(checkout: &Utf8Path, path: &RepoPath, limit: usize) -> Vec<(RepoPath, Stamp)>,
    prepare(prepare: Prepare<'_>) -> Option<Box<dyn PreparedCheckout>>;
    has_prepared() -> bool,
    restore_abandoned(record: &mut dyn FnMut(&Restored, &TaskCode)) -> Vec<(TaskCode, PortError)>
});

wrap!(Landing {
    obstacle(branch: &BranchName, change: &Change, key: &Digest) -> Option<Busy>,
    untrusted(head: &ObjectId) -> Option<Busy>,
    advance(advance: Advance<'_>) -> Advanced,
    finish() -> (),
    recover() -> Recovery;
    has_journal() -> bool
});

wrap!(Store {
    revision() -> u64,
    require_writable() -> (),
    events(task: &TaskCode) -> Vec<Record>,
    append(version: usize, records: &[Record], row: &TaskRow) -> bool,
    rows(which: Rows<'_>) -> Vec<TaskRow>,
    put_blob(digest: &Digest, bytes: &[u8]) -> (),
    blob(digest: &Digest) -> Vec<u8>,
    marks(tasks: &[TaskCode], person: &PersonId) -> HashSet<Digest>,
    read_versions(tasks: &[TaskCode], person: &PersonId, paths: &[&RepoPath]) -> Vec<Entry>,
    add_marks(task: &TaskCode, person: &PersonId, marks: &[(&Entry, Digest)]) -> (),
    all_read_versions(task: &TaskCode, person: &PersonId) -> Vec<Entry>,
    restore_marks(task: &TaskCode, person: &PersonId, keys: &[Digest]) -> (),
    remove_marks(tasks: &[TaskCode], person: &PersonId, keys: &[Digest]) -> (),
    shown(task: &TaskCode, person: &PersonId) -> Option<Shown>,
    set_shown(task: &TaskCode, person: &PersonId, shown: &Shown) -> ();
});

wrap!(Process {
    run(script: Script<'_>, output: &mut dyn FnMut(Stream, &[u8]), cancel: &Cancel) -> (Exit, Duration);
    recover_if_killed(repository: &Utf8Path) -> Option<Box<dyn Lock>>
});

wrap!(Host {
    secret() -> String,
    try_lock(name: &str) -> Option<Box<dyn Lock>>,
    lock(name: &str) -> Box<dyn Lock>;
    now() -> Time,
    sleep(duration: Duration) -> (),
    together(jobs: &mut [&mut (dyn FnMut() + Send)]) -> ()
});
