//! One client on standard input and output.

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde::de::IgnoredAny;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::error::Error;
use crate::handler::{Handler, Transport};
use crate::server::{MOST_REQUEST_BYTES, Server};

impl Server {
    /// Serves the client on standard input and output, until it closes the input.
    pub async fn serve_stdio(self) -> Result<(), Error> {
        let (input, relayed) = io::duplex(1 << 16);
        tokio::spawn(relay(relayed));
        let transport =
            AsyncRwTransport::new(input, io::stdout()).with_max_line_length(MOST_REQUEST_BYTES);
        let cause = match Handler::new(self.into(), Transport::stdio()).serve(transport).await {
            Ok(running) => running.waiting().await.err().map(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => None,
            Err(ServerInitializeError::ExpectedInitializeRequest(_)) => {
                Some("its first message was not a request".to_owned())
            }
            Err(error) => Some(error.to_string()),
        };
        cause.map_or(Ok(()), |cause| Err(Error::Connection { cause }))
    }
}

/// Passes standard input on. rmcp is silent about a line that is not JSON, which leaves its sender
/// waiting, so such a line becomes JSON that is no request, and is refused.
async fn relay(mut to: DuplexStream) -> io::Result<()> {
    let mut input = BufReader::new(io::stdin());
    let mut is_oversized = false;
    loop {
        let mut part = Vec::new();
        (&mut input).take(MOST_REQUEST_BYTES as u64).read_until(b'\n', &mut part).await?;
        if part.is_empty() {
            return Ok(());
        }
        let goes_on = part.len() == MOST_REQUEST_BYTES && !part.ends_with(b"\n");
        if is_oversized || goes_on {
            to.write_all(&part).await?;
        } else if let Ok(line) = skillhost::format::decode(&part)
            && (line.trim().is_empty() || serde_json::from_str::<IgnoredAny>(&line).is_ok())
        {
            to.write_all(format!("{}\n", line.trim()).as_bytes()).await?;
        } else {
            tracing::debug!(bytes = part.len(), "the client sent a line that is not JSON");
            to.write_all(b"{}\n").await?;
        }
        is_oversized = goes_on;
    }
}
