//! The transport. rmcp's own knows no batches, and piles up the replies that are not read.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use rmcp::RoleServer;
use rmcp::model::*;
use rmcp::transport::Transport;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::JoinHandle;

use super::input::{self, Line};
use crate::batch::Replies;
use crate::caller::Hold;

/// With this many replies unread, the client's further requests wait.
const MOST_UNREAD: usize = 16;

/// A line to write, and what to drop once it is written.
type Outgoing = (Vec<u8>, Box<dyn Send>);

pub(super) struct Pipe {
    lines: mpsc::Receiver<Line>,
    received: VecDeque<ClientJsonRpcMessage>,
    unanswered: HashMap<RequestId, Unanswered>,
    pipeline: Arc<Semaphore>,
    output: mpsc::UnboundedSender<Outgoing>,
}

struct Unanswered {
    hold: Hold,
    batch: Option<Arc<Batch>>,
}

/// Shared by its unanswered requests, and sent when the last is answered or cancelled.
struct Batch {
    replies: Mutex<Replies>,
    output: mpsc::UnboundedSender<Outgoing>,
}

impl Batch {
    fn push(&self, id: Option<RequestId>, reply: &[u8]) {
        self.replies.lock().unwrap_or_else(PoisonError::into_inner).push(id, reply);
    }

    /// `kept` stays until the batch is written, if this was its last request.
    fn release(self: Arc<Self>, kept: impl Send + 'static) {
        if let Some(Self { replies, output }) = Arc::into_inner(self)
            && let Some(line) =
                replies.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
        {
            output.send((line, Box::new(kept))).ok();
        }
    }
}

impl Pipe {
    /// The task ends when the pipe is dropped and all that it sent is written.
    pub(super) fn open() -> io::Result<(Self, JoinHandle<io::Result<()>>)> {
        let (output, outgoing) = mpsc::unbounded_channel();
        let pipe = Self {
            lines: input::lines()?,
            received: VecDeque::new(),
            unanswered: HashMap::new(),
            pipeline: Semaphore::new(MOST_UNREAD).into(),
            output,
        };
        Ok((pipe, tokio::spawn(write(outgoing))))
    }

    fn take_in(&mut self, line: Line) {
        let batch = || Arc::new(Batch { replies: Mutex::default(), output: self.output.clone() });
        let batch = line.is_batch.then(batch);
        for message in line.messages {
            match (message, &batch) {
                (Ok(mut message), _) => {
                    self.track(&mut message, batch.clone());
                    self.received.push_back(message);
                }
                (Err(refusal), Some(batch)) => batch.push(None, &refusal),
                (Err(refusal), None) => drop(self.output.send((refusal, Box::new(())))),
            }
        }
        batch.into_iter().for_each(|batch| batch.release(()));
    }

    fn track(&mut self, message: &mut ClientJsonRpcMessage, batch: Option<Arc<Batch>>) {
        // rmcp sends no reply to a cancelled request, and only one to two that share an id.
        let forgotten = match message {
            JsonRpcMessage::Request(JsonRpcRequest { id, request, .. }) => {
                let hold = Hold::within(&self.pipeline);
                request.extensions_mut().insert(hold.clone());
                self.unanswered.insert(id.clone(), Unanswered { hold, batch })
            }
            JsonRpcMessage::Notification(JsonRpcNotification {
                notification: ClientNotification::CancelledNotification(cancelled),
                ..
            }) => cancelled.params.request_id.as_ref().and_then(|id| self.unanswered.remove(id)),
            _ => None,
        };
        forgotten.and_then(|it| it.batch).into_iter().for_each(|batch| batch.release(()));
    }

    fn put_out(
        &mut self,
        message: &ServerJsonRpcMessage,
        done: oneshot::Sender<()>,
    ) -> io::Result<()> {
        let line = serde_json::to_vec(message)?;
        let id = match message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        match id.and_then(|id| self.unanswered.remove(id)) {
            Some(Unanswered { hold, batch: Some(batch) }) => {
                batch.push(id.cloned(), &line);
                batch.release((hold, done));
                Ok(())
            }
            single => {
                let sent = self.output.send((line, Box::new((single, done))));
                sent.map_err(|_| io::ErrorKind::BrokenPipe.into())
            }
        }
    }
}

impl Transport<RoleServer> for Pipe {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (done, written) = oneshot::channel();
        let queued = self.put_out(&message, done);
        async move {
            written.await.ok();
            queued
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.received.is_empty() {
            let line = tokio::select! {
                line = self.lines.recv() => line?,
                () = self.output.closed() => return None,
            };
            self.take_in(line);
        }
        self.received.pop_front()
    }

    async fn close(&mut self) -> io::Result<()> {
        let batches = self.unanswered.drain().filter_map(|(_, request)| request.batch);
        batches.for_each(|batch| batch.release(()));
        Ok(())
    }
}

async fn write(mut outgoing: mpsc::UnboundedReceiver<Outgoing>) -> io::Result<()> {
    let mut stdout = tokio::io::stdout();
    while let Some((mut line, _kept)) = outgoing.recv().await {
        line.push(b'\n');
        stdout.write_all(&line).await?;
        stdout.flush().await?;
    }
    Ok(())
}
