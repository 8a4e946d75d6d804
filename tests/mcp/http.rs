//! Who is answered over HTTP.

use serde_json::json;
use skillhost::{Catalog, ConversationOptions, InlineSkill, ToolNames};
use skillhost_mcp::{HttpOptions, Server};
use skillhost_tests::mcp::{Served, request};

use crate::harbour;

fn status(server: &Served, headers: &[(&str, &str)]) -> u16 {
    let post = headers.iter().fold(server.post(), |post, (name, value)| post.header(*name, *value));
    let reply = post.body(request("tools/list", json!({})).to_string()).send().unwrap();
    assert!(!reply.headers().contains_key("mcp-session-id"));
    reply.status().as_u16()
}

#[test]
fn only_known_hosts_and_origins_are_answered() {
    let world = harbour();
    let server = Served::start(&world, &["--allow-host", "Skills.Example"]);
    assert!(server.url.starts_with("http://127.0.0.1:"));
    for host in ["localhost:1", "[::1]", "skills.example:443", "SKILLS.example"] {
        assert_eq!(status(&server, &[("host", host)]), 200, "{host}");
        assert_eq!(status(&server, &[("origin", &format!("http://{host}"))]), 200, "{host}");
    }
    for host in ["other.example", "localhost.other.example", "localhost@other.example", "192.0.2.1"]
    {
        assert_eq!(status(&server, &[("host", host)]), 403, "{host}");
        assert_eq!(status(&server, &[("origin", &format!("http://{host}"))]), 403, "{host}");
    }
    assert_eq!(status(&server, &[("origin", "null")]), 403);
    assert_eq!(server.client.get(&server.url).send().unwrap().status(), 405);
}

#[test]
fn a_token_is_asked_of_every_request_but_the_health_check() {
    let mut world = harbour();
    world.set("SKILLHOST_TOKEN", "s3cret");
    let server = Served::start(&world, &[]);
    assert_eq!(status(&server, &[]), 401);
    for wrong in ["Bearer s3cre", "Bearer s3cret2", "Bearer ", "Basic s3cret", "s3cret"] {
        assert_eq!(status(&server, &[("authorization", wrong)]), 401, "{wrong}");
    }
    for right in ["Bearer s3cret", "bearer  s3cret"] {
        assert_eq!(status(&server, &[("authorization", right)]), 200, "{right}");
    }
    let top = server.client.post(format!("http://{}", server.address()));
    assert_eq!(top.send().unwrap().status(), 401);
    let health = server.client.get(format!("http://{}/health", server.address()));
    assert_eq!(health.send().unwrap().text().unwrap(), "ok\n");
    world.run(&["serve", "--help"]).ok().never_says("s3cret");
}

#[test]
fn a_server_that_cannot_or_should_not_start_says_why() {
    let world = harbour();
    let serve = |arguments: &[&str]| world.run(&[&["serve", "--http"], arguments].concat());
    serve(&["0.0.0.0:0"]).fails().says("needs a bearer token").says("SKILLHOST_TOKEN");
    serve(&["0", "--token", ""]).fails().says("one or more ASCII characters");
    serve(&["0", "--allow-host", "https://a.example/"]).fails().says("is not a host name");
    serve(&["eighty"]).exits(2).says("expected PORT or HOST:PORT");
    let first = Served::start(&world, &[]);
    serve(&[first.address()]).fails().says("cannot listen on").says("port 0");
}

#[tokio::test]
async fn a_program_serves_its_own_catalog_with_its_own_tool_names() {
    let tides = InlineSkill::new("tides", "Reads tide tables.", "Follow the moon.");
    let catalog = Catalog::builder().skill(tides).build().unwrap();
    let options = ConversationOptions::new().tool_names(ToolNames::default().load("use_skill"));
    let http = HttpOptions::new(([127, 0, 0, 1], 0).into());
    let server = Server::new(&catalog, options).unwrap().bind(http).await.unwrap();
    let url = format!("http://{}/mcp", server.address());
    tokio::spawn(server.serve(std::future::pending()));

    #[allow(deprecated, reason = "the client needs a provider, though it speaks no TLS")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let call = request("tools/call", json!({"name": "use_skill", "arguments": {"name": "tides"}}));
    let post = reqwest::Client::builder().no_proxy().build().unwrap().post(url).json(&call);
    let reply = post.header("accept", "application/json, text/event-stream").send().await.unwrap();
    assert!(reply.text().await.unwrap().contains("Follow the moon."));
}
