//! The process that parses: it reads requests from stdin, and writes an answer to each.

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::Syntax;
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::parser::TreeSitter;

/// The first argument that makes `lazy` a parser. Its number is that of the messages' format, so
/// that a `lazy` with another format refuses to start.
pub const PARSER_VERB: &str = "__parse-2";

/// A grammar that loops inside its scanner never looks at the parser's own deadline.
const MAX_TIME: Duration = Duration::from_secs(10);

const MAX_MEMORY_BYTES: u64 = 1 << 30;

/// No request or answer comes near this.
const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// What is asked about a file. Its text follows as a second message.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Spans(RepoPath),
    Definitions(RepoPath),
    Leaves(RepoPath),
}

pub(super) fn send(to: &mut impl Write, message: &[u8]) -> Option<()> {
    to.write_all(&u32::try_from(message.len()).ok()?.to_le_bytes())
        .ok()?;
    to.write_all(message).and_then(|()| to.flush()).ok()
}

pub(super) fn receive(from: &mut impl Read) -> Option<Vec<u8>> {
    let mut length = [0; 4];
    from.read_exact(&mut length).ok()?;
    let length = Some(u32::from_le_bytes(length) as usize).filter(|&it| it <= MAX_MESSAGE_BYTES)?;
    let mut message = vec![0; length];
    from.read_exact(&mut message).ok().map(|()| message)
}

/// Serves until stdin ends, or a request takes too long.
pub fn parser_main() -> ExitCode {
    for (resource, most) in [(Resource::Core, 0), (Resource::Data, MAX_MEMORY_BYTES)] {
        let (current, maximum) = (Some(most), Some(most));
        // This fails, harmlessly, if the limit is already lower.
        let _ = setrlimit(resource, Rlimit { current, maximum });
    }
    let ((ask, requests), (answer, answers)) = (channel::<(Request, Vec<u8>)>(), channel());
    thread::spawn(move || {
        let parser = TreeSitter::default();
        for (request, text) in requests {
            let _ = answer.send(match request {
                Request::Spans(path) => postcard::to_allocvec(&parser.spans(&path, &text)),
                Request::Leaves(path) => postcard::to_allocvec(&parser.leaves(&path, &text)),
                Request::Definitions(path) => {
                    postcard::to_allocvec(&parser.definitions(&path, &text))
                }
            });
        }
    });
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut serve = || {
        let request = postcard::from_bytes(&receive(&mut input)?).ok()?;
        ask.send((request, receive(&mut input)?)).ok()?;
        send(&mut output, &answers.recv_timeout(MAX_TIME).ok()?.ok()?)
    };
    while serve().is_some() {}
    ExitCode::SUCCESS
}
