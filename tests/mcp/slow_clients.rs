//! Clients that idle, stall, cancel or go.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use skillhost_tests::mcp::{Served, request};
use skillhost_tests::raw::{self, PATIENCE, until_closed};
use skillhost_tests::{World, program};

use crate::client::{Client, Piped};
use crate::harbour;

const BIG: usize = 15 << 20;

fn post(server: &Served, headers: &str, message: &Value) -> TcpStream {
    let (body, kind) = (message.to_string(), "application/json");
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-type: {kind}\r\n\
         accept: {kind}, text/event-stream\r\n{headers}content-length: {}",
        body.len()
    );
    raw::send(server.address(), &format!("{head}\r\n\r\n{body}"))
}

fn with_big_file() -> World {
    let world = harbour();
    world.write(".agents/skills/tides/big.txt", "x".repeat(BIG));
    world
}

fn ask_for_big_file(server: &Served) -> TcpStream {
    post(server, "", &request("resources/read", json!({"uri": "skill://tides/big.txt"})))
}

/// A client whose reply has begun, and that reads none of it.
fn stalled_reader(server: &Served) -> TcpStream {
    let stream = ask_for_big_file(server);
    stream.peek(&mut [0]).unwrap();
    stream
}

#[track_caller]
fn eventually(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE);
        sleep(Duration::from_millis(20));
    }
}

#[test]
fn clients_that_idle_or_trickle_are_dropped() {
    let world = harbour();
    let server = Served::start(&world, &["--client-timeout=2"]);
    raw::check_stalled_clients_are_dropped(server.address(), "/health", "/mcp");
}

#[cfg(unix)]
#[test]
fn idle_connections_give_way_before_the_descriptors_run_out() {
    let world = harbour();
    let serve = world.command(&["serve", "--quiet", "--http=0", "--client-timeout=9999"]);
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args(["-c", r#"ulimit -n 128; exec "$0" "$@""#]).arg(serve.get_program());
    limited.args(serve.get_args()).current_dir(serve.get_current_dir().unwrap()).env_clear();
    limited.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut server = Served::spawn(limited);
    let _idle: Vec<_> = (0..140).map(|_| raw::send(server.address(), "")).collect();
    assert!(server.load("tides").is_ok());
}

#[test]
fn a_stalled_reader_is_dropped_but_not_a_slow_one_or_a_quiet_stream() {
    let world = with_big_file();
    let server = Served::start(&world, &["--client-timeout=2"]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let listen = json!({"_meta": meta, "notifications": {"toolsListChanged": true}});
    let headers = "mcp-protocol-version: 2026-07-28\r\nmcp-method: subscriptions/listen\r\n";
    let stream = post(&server, headers, &request("subscriptions/listen", listen));

    let (stalled, mut slow) = (stalled_reader(&server), ask_for_big_file(&server));
    for _ in 0..50 {
        slow.read_exact(&mut [0; 64 << 10]).unwrap();
        sleep(Duration::from_millis(100));
    }
    assert!(until_closed(slow).ends_with('}'));
    assert!(until_closed(stalled).len() < BIG);

    world.skill(".agents/skills/nets", "Mends nets.", "");
    assert!(
        BufReader::new(stream).lines().any(|line| line.unwrap().contains("tools/list_changed"))
    );
}

#[test]
fn large_replies_wait_for_unread_ones_and_small_replies_do_not() {
    let world = with_big_file();
    let mut server = Served::start(&world, &["--client-timeout=9999"]);
    let stalled = [(); 4].map(|()| stalled_reader(&server));
    let waiting = ask_for_big_file(&server);
    waiting.set_read_timeout(Some(Duration::from_secs(3))).unwrap();
    assert!(waiting.peek(&mut [0]).is_err());
    assert!(server.load("tides").is_ok());
    drop(stalled);
    waiting.set_read_timeout(Some(PATIENCE)).unwrap();
    assert!(until_closed(waiting).len() > BIG);
}

#[cfg(unix)]
#[test]
fn stalled_clients_do_not_hold_up_shutdown() {
    let world = with_big_file();
    let mut server = Served::start(&world, &["--client-timeout=9999"]);
    let head = "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n";
    let _senders = ["", head, &format!("{head}\r\n")].map(|it| raw::send(server.address(), it));
    let _reader = stalled_reader(&server);
    server.terminate();
    eventually(|| server.child.try_wait().unwrap().is_some());
    assert!(server.child.wait().unwrap().success());
}

/// Checks that `stop` ends the command that `start` asks for.
fn check_command_is_stopped<T>(
    world: &World,
    start: impl FnOnce(Value) -> T,
    stop: impl FnOnce(T),
) {
    world.write("lock", "");
    let arguments = json!({"command": "flock lock sleep 9999"});
    let started =
        start(request("tools/call", json!({"name": "run_command", "arguments": arguments})));
    let is_running = || std::fs::File::open(world.path("lock")).unwrap().try_lock().is_err();
    eventually(is_running);
    stop(started);
    let stopped = Instant::now();
    eventually(|| !is_running());
    // The sandbox's own limit would end it too.
    assert!(stopped.elapsed() < Duration::from_secs(25));
}

#[test]
fn a_command_is_stopped_when_its_client_cancels_or_goes() {
    let Some(_) = program("bwrap") else { return };
    let world = harbour();
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});

    let mut client = Piped::start(&world, &["--allow-run"]);
    let piped = &mut client;
    let start = move |call: Value| {
        piped.send(call.to_string());
        piped
    };
    check_command_is_stopped(&world, start, |piped| piped.send(cancel.to_string()));
    assert!(client.load("tides").is_ok());

    let server = Served::start(&world, &["--allow-run"]);
    let start = |call: Value| post(&server, "", &call);
    check_command_is_stopped(&world, start, drop);
    check_command_is_stopped(&world, start, |call| {
        until_closed(post(&server, "user-agent: another\r\n", &cancel));
        call.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
        assert!(call.peek(&mut [0]).is_err());
        call.set_read_timeout(Some(PATIENCE)).unwrap();
        until_closed(post(&server, "", &cancel));
        assert!(until_closed(call).contains("was cancelled"));
    });
}
