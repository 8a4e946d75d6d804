//! What a fetcher or a project reports while it works.

/// One event, from any of the threads that fetch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each event says what its fields are")]
pub enum Progress<'a> {
    /// An exchange with `url` began.
    #[non_exhaustive]
    Started { url: &'a str },
    /// Another `bytes` arrived from `url`.
    #[non_exhaustive]
    Received { url: &'a str, bytes: u64 },
    /// The exchange with `url` ended, well or not.
    #[non_exhaustive]
    Finished { url: &'a str },
    /// Another process holds the project, and the command waits for it.
    Waiting,
    /// Something was passed over or is being tried again, as `message` says.
    #[non_exhaustive]
    Warning { message: &'a str },
}
