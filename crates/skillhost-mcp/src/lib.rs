//! Serves a catalog of agent skills over the Model Context Protocol.
//!
//! Every client gets tools that load, read and search skills. Those that know them also get the
//! Skills extension, resources, prompts and notifications of changes.
//!
//! ```no_run
//! use skillhost::{ConversationOptions, Workspace};
//! use skillhost_mcp::Server;
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let catalog = Workspace::find(".")?.catalog().watch()?;
//! Server::live(&catalog, ConversationOptions::new())?.serve_stdio().await?;
//! # Ok(()) }
//! ```

mod batch;
mod caller;
mod changes;
mod error;
mod handler;
mod http;
mod offer;
mod server;
mod stdio;

pub use error::Error;
pub use http::{HttpOptions, HttpServer};
pub use server::Server;
