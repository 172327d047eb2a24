//! Reading the two sides of many files, on all cores.

use std::collections::{BTreeSet, VecDeque};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use lazy_core::internal::adapter::{
    Content, Entry, FileVisitor, MAX_DIFF_BYTES, Mode, ObjectId, PortResult,
};

use crate::adapters::git::command::Session;
use crate::adapters::git::{Repository, parse, threads};

/// The most entries that a worker asks for at once. Twice as many requests fit in any pipe's buffer,
/// so writing them never waits for git.
const BATCH: usize = 24;

/// Fewer entries than this are not worth another process.
const LEAST_PER_WORKER: usize = 4;

/// The buffer of a larger blob is freed, and not used for the next.
const MOST_KEPT_BYTES: usize = 256 << 10;

/// Each worker has a `cat-file` of its own, which inflates the next blob while this one is visited.
pub fn visit(git: &Repository, entries: &[&Entry], visit: &FileVisitor<'_>) -> PortResult<()> {
    fetch_missing(git, entries)?;
    let workers = threads::count(entries.len(), LEAST_PER_WORKER);
    let queue = Queue {
        entries,
        batch: (entries.len() / workers.max(1) / 4).clamp(1, BATCH),
        next: AtomicUsize::new(0),
        stopped: AtomicBool::new(false),
    };
    let work = |_| (queue.work(git, visit)).inspect_err(|_| queue.stopped.store(true, Relaxed));
    threads::each(workers, work).into_iter().collect()
}

/// In a partial clone, asks each promisor remote once for the blobs that are not here. `cat-file`
/// would fetch them one by one, and it reports any that are still missing afterwards.
fn fetch_missing(git: &Repository, entries: &[&Entry]) -> PortResult<()> {
    let packs = git.common_dir.join("objects/pack").read_dir_utf8();
    let mut packs = packs.into_iter().flatten().flatten();
    if !packs.any(|file| file.path().extension() == Some("promisor")) {
        return Ok(());
    }
    let config = git.user_config()?;
    let promisors = config.named("remote", "promisor").into_iter();
    let remotes = promisors.filter_map(|(name, value)| (value != "false").then_some(name));
    let mut missing = BTreeSet::from_iter(entries.iter().flat_map(|entry| wanted(entry)).flatten());
    let lines =
        |ids: &BTreeSet<&ObjectId>| String::from_iter(ids.iter().map(|id| format!("{id}\n")));
    for remote in remotes.chain(config.get("extensions.partialclone")) {
        // With `--missing`, git lists what it has, and fetches nothing.
        let words =
            "rev-list --objects --no-object-names --missing=allow-any --ignore-missing --stdin";
        for present in parse::ids(&git.git(words).input(lines(&missing)).run()?)? {
            missing.remove(&present);
        }
        if missing.is_empty() {
            break;
        }
        let words = "fetch --quiet --no-tags --no-write-fetch-head --no-auto-gc \
                     --recurse-submodules=no --filter=blob:none --stdin --";
        let call = git
            .git(words)
            .settings(&["fetch.negotiationAlgorithm=noop"]);
        if call
            .arg(remote)
            .input(lines(&missing))
            .output()?
            .status
            .success()
        {
            break;
        }
    }
    Ok(())
}

struct Queue<'a> {
    entries: &'a [&'a Entry],
    batch: usize,
    next: AtomicUsize,
    stopped: AtomicBool,
}

impl<'a> Queue<'a> {
    fn work(&self, git: &'a Repository, visit: &FileVisitor<'_>) -> PortResult<()> {
        let mut reader = Reader::start(git)?;
        let mut buffers = [Vec::new(), Vec::new()];
        let mut next = self.request_batch(&mut reader)?;
        while let Some((first, batch)) = next {
            // Git goes on with the next batch while this one is visited.
            next = self.request_batch(&mut reader)?;
            for (index, entry) in (first..).zip(batch) {
                let mut sides = [Content::Absent; 2];
                for ((side, id), buffer) in sides.iter_mut().zip(wanted(entry)).zip(&mut buffers) {
                    if id.is_some() {
                        *side = reader.receive(buffer)?;
                    }
                }
                if is_same_blob(entry) {
                    sides[1] = sides[0];
                }
                if self.stopped.load(Relaxed)
                    || visit(index, sides[0], sides[1]) == ControlFlow::Break(())
                {
                    self.stopped.store(true, Relaxed);
                    return Ok(());
                }
                for buffer in buffers.iter_mut().filter(|it| it.len() > MOST_KEPT_BYTES) {
                    *buffer = Vec::new();
                }
            }
        }
        Ok(())
    }

    /// Takes the next entries and asks for their blobs. The number is the index of the first.
    fn request_batch(
        &self,
        reader: &mut Reader<'a>,
    ) -> PortResult<Option<(usize, &'a [&'a Entry])>> {
        let first = self.next.fetch_add(self.batch, Relaxed);
        if first >= self.entries.len() {
            return Ok(None);
        }
        let batch = &self.entries[first..self.entries.len().min(first + self.batch)];
        reader.request(batch.iter().flat_map(|entry| wanted(entry)).flatten())?;
        Ok(Some((first, batch)))
    }
}

fn blob_ids(entry: &Entry) -> [Option<&ObjectId>; 2] {
    [&entry.old, &entry.new].map(|side| {
        let blob = side.as_ref().filter(|blob| blob.mode != Mode::Submodule);
        blob.map(|blob| &blob.id)
    })
}

fn is_same_blob(entry: &Entry) -> bool {
    let [old, new] = blob_ids(entry);
    old == new
}

/// The blobs to read for each side. One that is on both sides is read once.
fn wanted(entry: &Entry) -> [Option<&ObjectId>; 2] {
    let [old, new] = blob_ids(entry);
    [old, new.filter(|_| !is_same_blob(entry))]
}

/// A `cat-file`, and the blobs that it has yet to send.
struct Reader<'a> {
    git: &'a Repository,
    session: Session<'a>,
    requested: VecDeque<&'a ObjectId>,
}

impl<'a> Reader<'a> {
    fn start(git: &'a Repository) -> PortResult<Self> {
        // Each blob is read once, and filling git's larger default costs more than it saves.
        let call = git.git("cat-file --batch-command --buffer");
        Ok(Self {
            git,
            session: call.settings(&["core.deltaBaseCacheLimit=2m"]).start()?,
            requested: VecDeque::new(),
        })
    }

    fn request(&mut self, ids: impl IntoIterator<Item = &'a ObjectId>) -> PortResult<()> {
        let earlier = self.requested.len();
        self.requested.extend(ids);
        let lines =
            (self.requested.range(earlier..)).flat_map(|id| ["contents ", id.as_str(), "\n"]);
        (self.session).send(String::from_iter(lines.chain(["flush\n"])).as_bytes())
    }

    fn receive<'b>(&mut self, buffer: &'b mut Vec<u8>) -> PortResult<Content<'b>> {
        let id = self.requested.pop_front().expect("the blob was requested");
        if self.requested.len() >= BATCH {
            self.session.let_answers_gather();
        }
        let size = parse::blob_size(&self.session.line()?, id)?;
        if size > MAX_DIFF_BYTES {
            // Asking for every size first would cost more than a new process for the rare large one.
            self.session.kill();
            let rest = std::mem::replace(self, Self::start(self.git)?).requested;
            self.request(rest)?;
            return Ok(Content::TooLarge(size));
        }
        // A newline follows the content.
        self.session.read(size + 1, buffer)?;
        buffer.pop();
        Ok(Content::Bytes(buffer))
    }
}
