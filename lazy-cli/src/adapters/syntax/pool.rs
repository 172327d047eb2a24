//! The `Syntax` port on a few child processes. A file that crashes one is shown without colour.

use std::collections::HashSet;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use camino::Utf8PathBuf;
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Definition, Digest, Leaf, Span, Syntax};
use serde::de::DeserializeOwned;

use super::child::{PARSER_VERB, Request, receive, send};
use super::parser::{has_definitions, language_to_parse};

/// A tree takes many times the memory of its text, which the allocator then keeps. So files over
/// this size are all parsed by the first process.
const LARGE_BYTES: usize = 16 << 10;

pub(super) struct ParserPool {
    named: Option<Utf8PathBuf>,
    program: OnceLock<Option<PathBuf>>,
    slots: OnceLock<Vec<Mutex<Option<Parser>>>>,
    next: AtomicUsize,
    /// The files that have crashed a process, which are not tried again.
    failed: Mutex<HashSet<Digest>>,
}

impl ParserPool {
    pub fn new(named: Option<Utf8PathBuf>) -> Self {
        Self {
            named,
            program: OnceLock::new(),
            slots: OnceLock::new(),
            next: AtomicUsize::new(0),
            failed: Mutex::default(),
        }
    }

    fn program(&self) -> Option<&Path> {
        let name = self.named.as_ref().map_or("lazy", |named| named.as_str());
        self.program
            .get_or_init(|| which::which(name).ok())
            .as_deref()
    }

    /// A free slot if there is one, else each in turn.
    fn slot(&self, text: &[u8]) -> MutexGuard<'_, Option<Parser>> {
        let slots = self.slots.get_or_init(|| {
            let count = thread::available_parallelism().map_or(1, usize::from);
            (0..count.min(super::MAX_PROCESSES.load(Ordering::Relaxed)))
                .map(|_| Mutex::default())
                .collect()
        });
        if text.len() > LARGE_BYTES {
            return lock(&slots[0]);
        }
        let free = slots.iter().find_map(|slot| slot.try_lock().ok());
        free.unwrap_or_else(|| {
            lock(&slots[self.next.fetch_add(1, Ordering::Relaxed) % slots.len()])
        })
    }

    fn ask<T: DeserializeOwned>(
        &self,
        request: fn(RepoPath) -> Request,
        path: &RepoPath,
        text: &[u8],
    ) -> Option<T> {
        language_to_parse(path, text)?;
        let file = Digest::of_parts([path.as_bytes(), text]);
        if lock(&self.failed).contains(&file) {
            return None;
        }
        let mut slot = self.slot(text);
        let mut parser = match slot.take().and_then(Parser::if_running) {
            Some(parser) => parser,
            None => Parser::start(self.program()?)?,
        };
        let answer = parser.ask(&request(path.clone()), text);
        match answer {
            Some(_) => *slot = Some(parser),
            None => _ = lock(&self.failed).insert(file),
        }
        answer
    }
}

impl Syntax for ParserPool {
    fn defines(&self, path: &RepoPath) -> bool {
        has_definitions(path) && self.program().is_some()
    }

    fn spans(&self, path: &RepoPath, text: &[u8]) -> Vec<Span> {
        self.ask(Request::Spans, path, text).unwrap_or_default()
    }

    fn leaves(&self, path: &RepoPath, text: &[u8]) -> Option<Vec<Leaf>> {
        self.ask(Request::Leaves, path, text)?
    }

    fn definitions(&self, path: &RepoPath, text: &[u8]) -> Vec<Definition> {
        let ask = || self.ask(Request::Definitions, path, text);
        self.defines(path).then(ask).flatten().unwrap_or_default()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A child process, which ends when this is dropped or this process does.
struct Parser(Child);

impl Parser {
    fn start(program: &Path) -> Option<Self> {
        let mut command = Command::new(program);
        // With a group of its own, a Ctrl-C that is meant for the pager does not reach it.
        command.arg(PARSER_VERB).current_dir("/").process_group(0);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        command.spawn().ok().map(Self)
    }

    fn if_running(mut self) -> Option<Self> {
        matches!(self.0.try_wait(), Ok(None)).then_some(self)
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request, text: &[u8]) -> Option<T> {
        let input = self.0.stdin.as_mut()?;
        send(input, &postcard::to_allocvec(request).ok()?)?;
        send(input, text)?;
        postcard::from_bytes(&receive(self.0.stdout.as_mut()?)?).ok()
    }
}

impl Drop for Parser {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
