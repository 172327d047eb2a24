//! JSON-RPC messages, one to a line, over any stream.
//!
//! rmcp's own transport drops a line that is broken, or too long and has its id last, and the
//! client then waits for ever. This transport answers with an error.

use std::io;

use lazy_core::internal::frontend::text;
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader,
};
use tokio::sync::mpsc::{Receiver, Sender, channel};

use crate::bulk;

const MAX_MESSAGE_BYTES: usize = 32 << 20;
/// How much of each end of an unreadable message is searched for its id.
const END_BYTES: usize = 512;
const BUFFER_BYTES: usize = 1 << 20;

/// The server's side of a connection.
pub struct Lines {
    incoming: Receiver<ClientJsonRpcMessage>,
    outgoing: Sender<ServerJsonRpcMessage>,
}

/// A transport, and the work of moving its messages, which ends when both sides have hung up.
pub fn connect(
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> (Lines, impl Future<Output = io::Result<()>>) {
    let ((received, incoming), (outgoing, to_write)) = (channel(1), channel(16));
    let reading = read(
        BufReader::with_capacity(BUFFER_BYTES, input),
        received,
        outgoing.clone(),
    );
    let pump = async { tokio::try_join!(reading, write(output, to_write)).map(drop) };
    (Lines { incoming, outgoing }, pump)
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let outgoing = self.outgoing.clone();
        async move {
            outgoing
                .send(message)
                .await
                .map_err(|_| io::ErrorKind::BrokenPipe.into())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn write(
    mut output: impl AsyncWrite + Unpin,
    mut messages: Receiver<ServerJsonRpcMessage>,
) -> io::Result<()> {
    while let Some(message) = messages.recv().await {
        let mut line = serde_json::to_vec(&message)?;
        line.push(b'\n');
        output.write_all(&line).await?;
        output.flush().await?;
    }
    Ok(())
}

async fn read(
    mut input: impl AsyncBufRead + Unpin,
    received: Sender<ClientJsonRpcMessage>,
    refused: Sender<ServerJsonRpcMessage>,
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if read_line(&mut input, &mut line, MAX_MESSAGE_BYTES + 1).await? == 0 {
            return Ok(());
        }
        let message = if line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n") {
            line = ends_of(line, &mut input).await?;
            Err(too_long())
        } else if line.trim_ascii().is_empty() {
            continue;
        } else if bulk::is_too_much(&line) {
            Err(too_much())
        } else {
            parse(&line)
        };
        let heard = match message {
            Ok(message) => received.send(message).await.is_ok(),
            Err(error) => refused
                .send(ServerJsonRpcMessage::error(error, id_of(&line)))
                .await
                .is_ok(),
        };
        if !heard {
            return Ok(());
        }
    }
}

/// Adds to `line` up to the next newline, but no more than `most` bytes.
async fn read_line(
    input: &mut (impl AsyncBufRead + Unpin),
    line: &mut Vec<u8>,
    most: usize,
) -> io::Result<usize> {
    input.take(most as u64).read_until(b'\n', line).await
}

/// Reads to the end of a long `line`, keeping only its two ends.
async fn ends_of(
    mut line: Vec<u8>,
    input: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<Vec<u8>> {
    loop {
        line.drain(END_BYTES..line.len() - END_BYTES);
        if line.ends_with(b"\n") || read_line(input, &mut line, BUFFER_BYTES).await? == 0 {
            return Ok(line);
        }
    }
}

fn too_long() -> ErrorData {
    let limit = text::size(MAX_MESSAGE_BYTES as u64);
    let message = format!(
        "A message may have at most {limit}, and this one has more. Nothing was done. Send less, \
         and attach a file by its path."
    );
    ErrorData::invalid_request(message, None)
}

fn too_much() -> ErrorData {
    let message = format!(
        "A message may have at most {}, and this one has more. Nothing was done. Send less: one \
         directory or glob claims many files.",
        bulk::LIMIT
    );
    ErrorData::invalid_request(message, None)
}

fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    serde_json::from_slice(line).map_err(|error| match error.is_data() {
        true => ErrorData::invalid_request(
            "That is not an MCP message. Send one JSON-RPC object per line.",
            None,
        ),
        false => ErrorData::parse_error(
            format!("The message is not valid JSON: {error}. Nothing was done."),
            None,
        ),
    })
}

/// The id of a message that cannot be parsed whole. Clients put it before or after the params, so
/// it is in a few members at one end that form an object by themselves.
fn id_of(line: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Envelope {
        id: RequestId,
    }

    let commas = |range: std::ops::Range<usize>| range.filter(|&at| line[at] == b',');
    let heads = commas(0..line.len().min(END_BYTES)).map(|at| [&line[..at], b"}"].concat());
    let tails = commas(line.len().saturating_sub(END_BYTES)..line.len())
        .map(|at| [b"{", &line[at + 1..]].concat());
    let envelope: Envelope = heads
        .chain(tails)
        .find_map(|part| serde_json::from_slice(&part).ok())?;
    Some(envelope.id)
}
