//! Reads the lines of standard input as messages.

use std::io::{self, BufRead, BufReader, Read};

use rmcp::ErrorData;
use rmcp::model::ClientJsonRpcMessage;
use tokio::sync::mpsc;

use crate::batch::{self, Envelope};
use crate::server::{MOST_REQUEST_BYTES, too_large};

/// A message, or the reply that refuses it.
pub(super) type Message = Result<ClientJsonRpcMessage, Vec<u8>>;

#[derive(Default)]
pub(super) struct Line {
    pub(super) messages: Vec<Message>,
    pub(super) is_batch: bool,
}

impl Line {
    fn refused(error: ErrorData, envelope: Envelope) -> Self {
        Self { messages: vec![Err(batch::failure(error, envelope.id))], is_batch: false }
    }
}

/// The thread is not waited for, since a read of standard input cannot be called off.
pub(super) fn lines() -> io::Result<mpsc::Receiver<Line>> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::Builder::new().name("skillhost-stdin".into()).spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(line) = read(&mut input)
            && sender.blocking_send(line).is_ok()
        {}
    })?;
    Ok(lines)
}

fn read(input: &mut impl BufRead) -> Option<Line> {
    let (mut line, mut start) = (OneLine { input, has_ended: false }, Vec::new());
    (&mut line).take(MOST_REQUEST_BYTES as u64 + 1).read_to_end(&mut start).ok()?;
    if start.len() > MOST_REQUEST_BYTES {
        // The sender waits for a reply with its id, which may come last.
        let envelope = serde_json::from_reader(BufReader::new(start.chain(&mut line)));
        io::copy(&mut line, &mut io::sink()).ok()?;
        return Some(Line::refused(too_large(), envelope.unwrap_or_default()));
    }
    (!start.is_empty()).then(|| parse(&start))
}

fn parse(bytes: &[u8]) -> Line {
    let Ok(text) = skillhost::format::decode(bytes) else {
        return Line::refused(invalid(), Envelope::default());
    };
    let json = text.trim().as_bytes();
    match batch::split(json) {
        Some(Ok(batch)) => {
            let messages = batch.iter().filter_map(|json| message(json.get().as_bytes()));
            Line { messages: messages.collect(), is_batch: true }
        }
        Some(Err(error)) => Line::refused(error, Envelope::default()),
        None if json.is_empty() => Line::default(),
        None => Line { messages: message(json).into_iter().collect(), is_batch: false },
    }
}

/// A notification is never answered, even one that cannot be read.
fn message(json: &[u8]) -> Option<Message> {
    let error = match serde_json::from_slice(json) {
        Ok(message) => return Some(Ok(message)),
        Err(error) => error,
    };
    tracing::debug!(%error, bytes = json.len(), "the client sent something that is no message");
    let Envelope { id, method } = Envelope::of(json);
    (id.is_some() || method.is_none()).then(|| Err(batch::failure(invalid(), id)))
}

fn invalid() -> ErrorData {
    ErrorData::invalid_request("Invalid request", None)
}

/// Reads up to and including the next line break.
struct OneLine<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for OneLine<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let ready = self.input.fill_buf()?;
        let ready = &ready[..ready.len().min(buffer.len())];
        let end = ready.iter().position(|&byte| byte == b'\n');
        let count = end.map_or(ready.len(), |end| end + 1);
        buffer[..count].copy_from_slice(&ready[..count]);
        self.input.consume(count);
        self.has_ended = end.is_some();
        Ok(count)
    }
}
