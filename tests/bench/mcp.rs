//! The MCP server under load.

use std::time::Instant;

use serde_json::{Value, json};
use skillhost::Skill;
use skillhost_tests::mcp::{Served, request};

use crate::report::Report;
use crate::skills;

const SKILLS: usize = 10_000;
const CLIENTS: usize = 200;
const ROUNDS: usize = 5;

/// The search index starts cold, so building it counts toward the peak.
pub fn run(report: &mut Report) {
    let world = skills::world(SKILLS);
    // Some of the corpus's skills are manual, and a server rightly refuses those.
    let catalog = world.workspace().catalog().build().unwrap();
    let visible: Vec<_> = catalog.visible().collect();
    let server = Served::start(&world, &[]);
    let start = Instant::now();
    let answered: Vec<_> = std::thread::scope(|scope| {
        let (server, visible) = (&server, &visible);
        let clients =
            (0..CLIENTS).map(|client| scope.spawn(move || visit(server, visible, client)));
        clients.collect::<Vec<_>>().into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    let work = format!(
        "MCP server, 10,000 skills, {CLIENTS} clients ({} requests in {:.1} s): peak memory",
        answered.len(),
        start.elapsed().as_secs_f64()
    );
    report.at_most(&work, peak_mb(&server), "MB", 150.0);
    let failed = answered.iter().filter(|&&is_answered| !is_answered).count();
    report.at_most("Its failed requests", failed as f64, "requests", 0.0);
}

/// What an agent does: connect and list everything, then search, load and read.
fn visit(server: &Served, skills: &[&Skill], client: usize) -> Vec<bool> {
    let info = json!({"name": "bench", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info});
    let mut requests = vec![("initialize", hello)];
    let lists = ["tools/list", "prompts/list", "resources/list", "skills/list"];
    requests.extend(lists.map(|method| (method, json!({}))));
    for round in 0..ROUNDS {
        let skill = skills[(client * ROUNDS + round) * 7 % skills.len()];
        let (name, text) = (skill.name(), skill.raw_text().unwrap());
        let query: String = text.chars().skip(60).take(300).collect();
        let call = |tool, arguments| ("tools/call", json!({"name": tool, "arguments": arguments}));
        requests.extend([
            call("search_skills", json!({"query": query})),
            call("load_skill", json!({"name": name})),
            ("resources/read", json!({"uri": format!("skill://{name}/SKILL.md")})),
        ]);
    }
    let is_answered = |(method, params)| {
        let reply = server.post().body(request(method, params).to_string()).send();
        let reply = reply.and_then(|reply| reply.json::<Value>()).unwrap_or_default();
        reply["result"].is_object() && reply["result"]["isError"] != true
    };
    requests.into_iter().map(is_answered).collect()
}

fn peak_mb(server: &Served) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}
