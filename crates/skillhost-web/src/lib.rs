//! A local web page for managing agent skills. It holds no rules: whatever it does, a program can
//! do through [`skillhost`].
//!
//! ```no_run
//! use skillhost::{UserDirs, Workspace};
//!
//! let workspace = Workspace::find(".")?.with_user(UserDirs::from_env()?);
//! let server = skillhost_web::Server::bind(workspace.clone(), workspace.catalog(), 0)?;
//! println!("{}", server.url());
//! server.run()?;
//! # Ok::<(), skillhost::Error>(())
//! ```

// The modules, in layers. Each uses only those in the groups above its own.

mod sync;
mod view;

mod activity;
mod exchange;

mod app;

mod pages;

mod http;

pub use http::Server;
