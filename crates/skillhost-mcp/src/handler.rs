//! The protocol's methods, each handed to the module that answers it.

use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use tokio::sync::watch;

use crate::caller::Caller;
use crate::changes::{Bookmark, Follower, Subscriptions};
use crate::offer::client::Client;
use crate::offer::resources::Read;
use crate::offer::{prompts, refusal, resources, skills, tools};
use crate::server::{SMALL_BYTES, Server};

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Answer<T> = Result<T, ErrorData>;

/// Answers one client on standard input, or one request over HTTP.
pub(crate) struct Handler {
    server: Arc<Server>,
    transport: Transport,
    promised: Bookmark,
}

pub(crate) enum Transport {
    /// There is a session, in which a client from before `subscriptions/listen` can be notified.
    Stdio { subscriptions: Subscriptions },
    /// The sender is dropped when the server is to stop.
    Http { stopping: watch::Receiver<()> },
}

impl Transport {
    pub(crate) fn stdio() -> Self {
        Self::Stdio { subscriptions: Subscriptions::default() }
    }

    async fn stopping(&self) {
        match self {
            Self::Stdio { .. } => std::future::pending().await,
            Self::Http { stopping } => drop(stopping.clone().changed().await),
        }
    }
}

impl Handler {
    pub(crate) fn new(server: Arc<Server>, transport: Transport) -> Self {
        Self { server, transport, promised: Bookmark::default() }
    }

    fn serving(&self, context: &Context) -> Arc<Server> {
        self.server.for_caller(Caller::of(context))
    }

    async fn instructions(&self, info: Option<Implementation>) -> Answer<Option<String>> {
        tracing::debug!(client = ?info.as_ref().map(|info| &info.name), "a client connected");
        let client = Client::of(info);
        self.server.converse(None, move |chat| Ok(tools::instructions(&chat, client))).await
    }
}

fn capabilities(can_notify: bool) -> ServerCapabilities {
    let offered = ServerCapabilities::builder().enable_tools().enable_prompts().enable_resources();
    let offered = offered.enable_skills_with_directory_read();
    if !can_notify {
        return offered.build();
    }
    let lists = offered.enable_tool_list_changed().enable_prompts_list_changed();
    lists.enable_resources_list_changed().enable_resources_subscribe().build()
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(capabilities(true))
            .with_server_info(Implementation::new("skillhost", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Answer<InitializeResult> {
        context.peer.set_peer_info(request.clone());
        self.promised.set(&self.server);
        let mut result = self.negotiate_initialize(&request)?;
        result.capabilities = capabilities(matches!(self.transport, Transport::Stdio { .. }));
        result.instructions = self.instructions(Some(request.client_info)).await?;
        Ok(result)
    }

    async fn discover(&self, context: Context) -> Answer<DiscoverResult> {
        let mut info = self.get_info();
        info.instructions = self.instructions(context.client_info()).await?;
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(&self, _: Page, context: Context) -> Answer<ListToolsResult> {
        let client = Client::of(context.client_info());
        self.serving(&context).converse(None, move |chat| Ok(tools::list(&chat, client))).await
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: Context,
    ) -> Answer<CallToolResponse> {
        let (name, client) = (call.name.clone(), Client::of(context.client_info()));
        let mut server = self.serving(&context);
        if tools::is_for_later_part(&call, client) {
            server = server.uncounted();
        }
        let result = server.converse(Some(&name), move |chat| tools::call(chat, call, client));
        Ok(result.await?.into())
    }

    async fn list_prompts(&self, page: Page, context: Context) -> Answer<ListPromptsResult> {
        self.serving(&context).read(|catalog| Ok(prompts::list(catalog, page))).await
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Answer<GetPromptResponse> {
        Ok(self.serving(&context).converse(None, |chat| prompts::get(chat, request)).await?.into())
    }

    async fn list_resources(&self, page: Page, context: Context) -> Answer<ListResourcesResult> {
        self.serving(&context).read(|catalog| Ok(resources::list(catalog, page))).await
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        _: Context,
    ) -> Answer<ListResourceTemplatesResult> {
        Ok(resources::templates())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Answer<ReadResourceResponse> {
        let server = self.serving(&context);
        let read = |room: usize| {
            let (uri, usage) = (request.uri.clone(), server.usage().cloned());
            server.read(move |catalog| resources::read(catalog, &uri, room, usage.as_ref()))
        };
        // A large file is not kept while it waits for room, but read again.
        let mut room = SMALL_BYTES;
        loop {
            match read(room).await? {
                Read::Whole(result) => return Ok(result.into()),
                Read::NeedsRoom(bytes) => server.reserve(bytes).await?,
            }
            room = usize::MAX;
        }
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        context: Context,
    ) -> Answer<ReadResourceDirectoryResult> {
        self.serving(&context)
            .read(move |catalog| resources::read_folder(catalog, &request.uri))
            .await
    }

    async fn list_skills(&self, page: Page, context: Context) -> Answer<ListSkillsResult> {
        self.serving(&context).read(|catalog| Ok(skills::list(catalog, page))).await
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        context: Context,
    ) -> Answer<GetSkillResult> {
        self.serving(&context).read(move |catalog| skills::get(catalog, &request.uri)).await
    }

    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Answer<CustomResult> {
        Err(refusal::of_method(&request.method))
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        // rmcp acknowledges the subscription before it calls `listen`, so the promise starts here.
        self.promised.set(&self.server);
        let mut accepted = asked.clone();
        accepted
            .resource_subscriptions
            .iter_mut()
            .for_each(|uris| uris.truncate(Subscriptions::MOST));
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        let subscriptions = Subscriptions::default();
        let mut follower = Follower::start(&self.server, &subscriptions, &self.promised).await?;
        for uri in context.accepted().resource_subscriptions.iter().flatten() {
            subscriptions.add(&self.server, uri).await?;
        }
        loop {
            let changes = tokio::select! {
                changes = follower.next() => changes?,
                () = context.cancelled() => return Ok(()),
                () = self.transport.stopping() => return Ok(()),
            };
            for change in changes {
                // The sink refuses the kinds that the client did not ask for, which is no failure.
                context.sink().send(change.notification()).await.ok();
            }
        }
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Transport::Stdio { subscriptions } = &self.transport else { return };
        let follower = Follower::start(&self.server, subscriptions, &self.promised).await;
        let Ok(mut follower) = follower else { return };
        tokio::spawn(async move {
            while let Ok(changes) = follower.next().await {
                for change in changes {
                    if context.peer.send_notification(change.notification()).await.is_err() {
                        return;
                    }
                }
            }
        });
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Answer<()> {
        match &self.transport {
            Transport::Stdio { subscriptions } => {
                subscriptions.add(&self.server, &request.uri).await
            }
            Transport::Http { .. } => Err(ErrorData::method_not_found::<SubscribeRequestMethod>()),
        }
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        if let Transport::Stdio { subscriptions } = &self.transport {
            subscriptions.remove(&request.uri);
        }
        Ok(())
    }
}
