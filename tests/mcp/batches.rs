//! Several messages in one array.

use serde_json::{Value, json};
use skillhost_tests::mcp::Served;

use crate::client::Piped;
use crate::harbour;

fn call(id: usize, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

#[test]
fn a_batch_gets_one_array_with_a_reply_to_each_request() {
    let world = harbour();
    let (mut piped, served) = (Piped::start(&world, &[]), Served::start(&world, &[]));
    let post = |batch: &Value| {
        served.post().header("mcp-protocol-version", "2025-03-26").json(batch).send().unwrap()
    };
    let note = json!({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"});
    assert_eq!(post(&json!([note])).status(), 202);
    piped.send(json!([note]).to_string());
    let mut ask = |batch: Value| -> [Value; 2] {
        piped.send(batch.to_string());
        [piped.receive(), post(&batch).json().unwrap()]
    };

    let read = |id| call(id, "resources/read", json!({"uri": "skill://tides/references/ports.md"}));
    let batch = (0..40).map(read).chain([note, json!(7), call(40, "resources/eat", json!({}))]);
    for replies in ask(batch.collect()) {
        let replies = replies.as_array().unwrap();
        let to = |id: Value| replies.iter().find(|reply| reply["id"] == id).unwrap();
        assert_eq!(replies.len(), 42);
        assert!(
            (0..40).all(|id| to(id.into())["result"]["contents"][0]["text"] == "Brest, Cork.\n")
        );
        assert_eq!(to(40.into())["error"]["code"], -32601);
        assert_eq!(to(Value::Null)["error"]["code"], -32600);
    }
    for reply in ask((0..1001).map(read).collect()) {
        assert!(reply["error"]["message"].as_str().unwrap().contains("1000 messages"));
    }
}

#[test]
fn a_line_past_the_limit_is_refused_by_its_id_with_the_limit() {
    let world = harbour();
    let mut client = Piped::start(&world, &[]);
    client.send(format!(r#"{{"method": "ping", "params": "{}", "id": 9}}"#, "x".repeat(5 << 20)));
    let reply = client.receive();
    assert_eq!(reply["id"], 9);
    assert!(reply["error"]["message"].as_str().unwrap().contains("4 MiB"));
}
