//! A model that makes the tool calls that it was given and then says "done", in each vendor's API.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::Uri;
use axum::routing::post;
use serde_json::{Value, json};
use skillhost_tests::Run;
use tokio::runtime::Runtime;

/// A tool call for the model to make.
#[derive(Clone)]
pub struct Call {
    pub tool: String,
    pub input: Value,
    /// For the older models of Codex, which call a tool by its namespace and run no JavaScript.
    pub namespace: Option<String>,
}

impl Call {
    pub fn new(tool: &str, input: Value) -> Self {
        Self { tool: tool.to_owned(), input, namespace: None }
    }

    pub fn in_namespace(self, namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..self }
    }
}

pub(super) struct Model {
    pub(super) url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _server: Runtime,
}

impl Model {
    pub(super) fn start(calls: Vec<Call>) -> Self {
        let requests = Arc::<Mutex<Vec<Value>>>::default();
        let (seen, calls) = (requests.clone(), Arc::new(Mutex::new(VecDeque::from(calls))));
        let answer = move |uri: Uri, body: String| async move {
            let request: Value = serde_json::from_str(&body).unwrap();
            // Agents also make requests on the side, as for a chat's title, and those offer no tools.
            let is_main = request["input"].is_array()
                || request["tools"].as_array().is_some_and(|it| !it.is_empty());
            let call = is_main.then(|| calls.lock().unwrap().pop_front()).flatten();
            let mut seen = seen.lock().unwrap();
            seen.extend(is_main.then_some(request));
            let id = format!("call_{}", seen.len());
            let events = match uri.path().rsplit('/').next() {
                Some("messages") => anthropic(&id, call),
                Some("responses") => openai(&id, call),
                _ => gemini(call),
            };
            ([("content-type", "text/event-stream")], events.iter().map(event).collect::<String>())
        };
        let router = Router::new().fallback(post(answer)).layer(DefaultBodyLimit::disable());
        let server = Runtime::new().unwrap();
        let listener = server.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        server.spawn(async { axum::serve(listener, router).await });
        Self { url, requests, _server: server }
    }

    pub(super) fn told(self, run: Run) -> Told {
        let requests = self.requests.lock().unwrap();
        let text = |request: Option<&Value>| {
            let request = request.unwrap_or_else(|| panic!("the model was never asked{run}"));
            strings(request).split_whitespace().collect::<Vec<_>>().join(" ")
        };
        Told { first: text(requests.first()), last: text(requests.last()), run }
    }
}

/// Every string in a request, with its white space collapsed.
pub struct Told {
    /// Before the model called any tool.
    pub first: String,
    /// After it had called them all. This holds the whole chat.
    pub last: String,
    /// What the agent printed.
    pub run: Run,
}

impl Told {
    #[track_caller]
    pub fn has(&self, text: &str) -> &Self {
        assert!(self.last.contains(text), "the model was not told {text:?}{}", self.excerpt());
        self
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        if let Some(at) = self.last.find(text) {
            let around = self.last.floor_char_boundary(at.saturating_sub(300))
                ..self.last.floor_char_boundary(at + 300);
            panic!("the model was told {text:?}: {}", &self.last[around]);
        }
        self
    }

    pub fn times(&self, text: &str) -> usize {
        self.last.matches(text).count()
    }

    fn excerpt(&self) -> String {
        let kept = tempfile::NamedTempFile::new().unwrap().keep().unwrap().1;
        std::fs::write(&kept, &self.last).unwrap();
        format!("; its last request is in {}{}", kept.display(), self.run)
    }
}

fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text} "),
        Value::Array(items) => items.iter().map(strings).collect(),
        Value::Object(fields) => fields.values().map(strings).collect(),
        _ => String::new(),
    }
}

fn event(data: &Value) -> String {
    let name = data["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    format!("{name}data: {data}\n\n")
}

fn anthropic(id: &str, call: Option<Call>) -> Vec<Value> {
    let (block, delta, stop) = match call {
        Some(Call { tool, input, .. }) => (
            json!({ "type": "tool_use", "id": id, "name": tool, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": "done" }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({ "id": id, "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

/// Codex gives its model one tool, `exec`, which runs JavaScript that calls the others.
fn openai(id: &str, call: Option<Call>) -> Vec<Value> {
    let item = match call {
        Some(Call { tool, input, namespace: Some(namespace) }) => {
            json!({ "type": "function_call", "call_id": id, "namespace": namespace, "name": tool, "arguments": input.to_string() })
        }
        Some(Call { tool, input, .. }) => {
            let script = format!("text(await tools.{tool}({input}))");
            json!({ "type": "custom_tool_call", "call_id": id, "name": "exec", "input": script })
        }
        None => {
            json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": "done" }] })
        }
    };
    vec![
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": id } }),
    ]
}

fn gemini(call: Option<Call>) -> Vec<Value> {
    let part = match call {
        Some(Call { tool, input, .. }) => {
            json!({ "functionCall": { "name": tool, "args": input } })
        }
        None => json!({ "text": "done" }),
    };
    vec![
        json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] }),
    ]
}
