//! What all of a server's clients share.

use std::sync::Arc;

use rmcp::ErrorData;
use skillhost::{Catalog, CatalogUpdate, Conversation, ConversationOptions, LiveCatalog, UsageLog};
use tokio::sync::{Semaphore, watch};

use crate::error::Error;
use crate::offer::refusal;

pub(crate) const MOST_REQUEST_BYTES: usize = 4 << 20;

/// Requests beyond this many wait their turn, so memory does not grow with the number of clients.
const AT_ONCE: usize = 4;

/// An MCP server for one catalog. It remembers nothing from one request to the next.
#[derive(Debug, Clone)]
pub struct Server {
    source: Source,
    options: ConversationOptions,
    usage: Option<UsageLog>,
    /// The tools that are not read-only. They may take minutes, so they have a queue of their own
    /// and never hold up a read.
    commands: Arc<[String]>,
    reading: Arc<Semaphore>,
    running: Arc<Semaphore>,
    changes: watch::Sender<()>,
}

#[derive(Debug, Clone)]
enum Source {
    Fixed(Catalog),
    Live(LiveCatalog),
}

impl Server {
    /// Serves a catalog that never changes. The options choose the tools and the index's budget.
    pub fn new(catalog: &Catalog, options: ConversationOptions) -> Result<Self, Error> {
        let options = options.stateless(true);
        let tools = Conversation::new(catalog, options.clone())?.tools().into_iter();
        Ok(Self {
            source: Source::Fixed(catalog.clone()),
            options,
            usage: None,
            commands: tools.filter(|tool| !tool.is_read_only).map(|tool| tool.name).collect(),
            reading: Semaphore::new(AT_ONCE).into(),
            running: Semaphore::new(AT_ONCE).into(),
            changes: watch::Sender::new(()),
        })
    }

    /// Serves a catalog as it changes, and tells the clients that listen.
    pub fn live(catalog: &LiveCatalog, options: ConversationOptions) -> Result<Self, Error> {
        let server = Self::new(&catalog.current(), options)?;
        let changes = server.changes.clone();
        catalog.subscribe(move |update| {
            if !matches!(update, CatalogUpdate::Failed(_)) {
                tracing::debug!("the catalog changed");
                changes.send_replace(());
            }
        });
        Ok(Self { source: Source::Live(catalog.clone()), ..server })
    }

    /// Counts each skill that a client loads: with the tool, as a prompt, or by reading its
    /// `SKILL.md` as a resource. Use this in place of [`ConversationOptions::record_usage`], which
    /// sees no resource, and counts each part of a long skill.
    #[must_use]
    pub fn record_usage(self, log: UsageLog) -> Self {
        Self { usage: Some(log), ..self }
    }

    pub(crate) fn usage(&self) -> Option<&UsageLog> {
        self.usage.as_ref()
    }

    /// The same server with the same queues, for a request that must not count as a load.
    pub(crate) fn uncounted(&self) -> Arc<Self> {
        Arc::new(Self { usage: None, ..self.clone() })
    }

    pub(crate) fn catalog(&self) -> Catalog {
        match &self.source {
            Source::Fixed(catalog) => catalog.clone(),
            Source::Live(live) => live.current(),
        }
    }

    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Does work that may touch the disk, on the catalog as it is when the work's turn comes.
    pub(crate) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Catalog) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<T, ErrorData> {
        self.in_turn(&self.reading, |server| work(&server.catalog())).await
    }

    /// Like [`Self::read`], in a new conversation. `tool` is the one that the work will call.
    pub(crate) async fn converse<T: Send + 'static>(
        self: &Arc<Self>,
        tool: Option<&str>,
        work: impl FnOnce(Conversation) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<T, ErrorData> {
        let is_command = self.commands.iter().any(|command| Some(command.as_str()) == tool);
        let queue = if is_command { &self.running } else { &self.reading };
        let converse = |server: &Self| {
            let mut options = server.options.clone();
            if let Some(log) = &server.usage {
                options = options.record_usage(log.clone());
            }
            let conversation = Conversation::new(&server.catalog(), options);
            work(conversation.map_err(|error| refusal::of_host(&error))?)
        };
        self.in_turn(queue, converse).await
    }

    async fn in_turn<T: Send + 'static>(
        self: &Arc<Self>,
        queue: &Arc<Semaphore>,
        work: impl FnOnce(&Self) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (turn, server) = (Arc::clone(queue).acquire_owned().await, Arc::clone(self));
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&server)
        });
        done.await.unwrap_or_else(|error| {
            tracing::error!(%error, "a request's work did not finish");
            Err(ErrorData::internal_error("the request failed", None))
        })
    }
}
