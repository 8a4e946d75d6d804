//! Accepts connections, and ends those that are of no more use.

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Router, middleware};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_io_timeout::TimeoutStream;

use crate::body;

/// How long a server waits for a client, unless it is told otherwise.
pub const CLIENT_TIMEOUT: Duration = Duration::from_secs(30);

/// A timeout is added to the clock, which the longest durations would overflow.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);
const MOST_CONNECTIONS: u64 = 4096;
/// A connection younger than this may be about to send its request, and is not closed to make room.
const YOUNG: Duration = Duration::from_secs(1);

/// Why connections are asked to close once they have no request under way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    Crowded,
    Stopping,
}

/// The connections that still had a request under way at shutdown. Dropping this cuts them off.
#[derive(Debug)]
#[must_use]
pub struct Closing(JoinSet<()>);

impl Closing {
    /// Ready when each has sent its reply.
    pub async fn finished(mut self) {
        while self.0.join_next().await.is_some() {}
    }
}

/// Serves until `shutdown` is ready. A client has `timeout` to send a request's headers, to send
/// more of its body, and to read more of a reply.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    timeout: Duration,
    shutdown: impl Future<Output = ()>,
) -> Closing {
    let timeout = timeout.min(LONGEST_TIMEOUT);
    let router = router.layer(middleware::from_fn_with_state(timeout, body::pace));
    let (mut open, most, mut shutdown) = (JoinSet::new(), most_connections(), pin!(shutdown));
    let close = watch::Sender::new(Reason::Crowded);
    let mut reminder = tokio::time::interval(YOUNG);
    reminder.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        let is_full = open.len() as u64 >= most;
        tokio::select! {
            (stream, peer) = Listener::accept(&mut listener), if !is_full => {
                open.spawn(converse(stream, peer, router.clone(), timeout, close.subscribe()));
            }
            _ = reminder.tick(), if is_full => {
                tracing::warn!("the limit of {most} connections is reached, so new ones wait");
                close.send_replace(Reason::Crowded);
            }
            Some(_) = open.join_next() => {}
            () = &mut shutdown => break,
        }
    }
    close.send_replace(Reason::Stopping);
    Closing(open)
}

/// Some descriptors are left over, or the requests that got in could open no file.
fn most_connections() -> u64 {
    #[cfg(unix)]
    if let Some(files) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return MOST_CONNECTIONS.min(files - (files / 2).min(128));
    }
    MOST_CONNECTIONS
}

async fn converse(
    stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    timeout: Duration,
    mut close: watch::Receiver<Reason>,
) {
    stream.set_nodelay(true).ok();
    // Linux would take megabytes at once and then nothing for long, so a slow reader would look
    // like one that has stopped.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_notsent_lowat(64 << 10).ok();
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(timeout));

    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    // Without `writev` hyper copies a reply, and `keep_until_sent` would let go too soon.
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(timeout)
        .writev(true)
        .serve_connection(TokioIo::new(Box::pin(stream)), service);
    let mut connection = pin!(connection);
    let asked_to_close = async {
        tokio::select! {
            () = sleep(YOUNG) => {}
            _ = close.wait_for(|&reason| reason == Reason::Stopping) => return,
        }
        close.changed().await.ok();
    };
    let ended = tokio::select! {
        ended = &mut connection => ended,
        () = asked_to_close => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = ended {
        tracing::debug!(%peer, ?error, ?timeout, "a connection was ended");
    }
}
