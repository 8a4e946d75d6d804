//! HTTP on a bare socket, for a client that is slow or stops halfway.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

/// Longer than anything should take.
pub const PATIENCE: Duration = Duration::from_secs(100);

/// Connects, and sends this much.
pub fn send(address: &str, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

/// All that comes until the server hangs up, which it must.
#[track_caller]
pub fn until_closed(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    if let Err(error) = stream.read_to_end(&mut bytes) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Checks that a server whose client timeout is short drops each kind of stalled client.
pub fn check_stalled_clients_are_dropped(address: &str, get: &str, post: &str) {
    let head = |line: &str| format!("{line} HTTP/1.1\r\nhost: localhost\r\n");
    let (get, post) = (head(&format!("GET {get}")), head(&format!("POST {post}")));
    let with_body = format!("{post}content-length: 99999\r\n\r\n");
    let silent = send(address, "");
    let kept_alive = send(address, &format!("{get}\r\n"));
    let stalled_body = send(address, &with_body);
    std::thread::scope(|scope| {
        for start in [format!("{get}x: "), with_body] {
            scope.spawn(move || {
                let mut trickle = send(address, &start);
                let is_dropped = (0..1000).any(|_| {
                    std::thread::sleep(PATIENCE / 1000);
                    trickle.write_all(b"x").is_err()
                });
                assert!(is_dropped, "{start}");
            });
        }
    });
    assert_eq!(until_closed(silent), "");
    assert!(until_closed(kept_alive).starts_with("HTTP/1.1 200"));
    let refusal = until_closed(stalled_body);
    assert!(
        refusal.starts_with("HTTP/1.1 408") && refusal.contains("--client-timeout"),
        "{refusal}"
    );
}
