//! The official Python and TypeScript clients, directly and through nginx as the docs set it up.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use skillhost_tests::mcp::Served;
use skillhost_tests::{Run, World, binary, checkout, corpus, program};

use crate::harbour;
use crate::resources::write_awkward_skills;

/// Runs `official.py` with the Python that `MCP_PYTHON` names, which has `requirements.txt`.
fn official(world: &World) -> Option<Command> {
    let python = std::env::var("MCP_PYTHON").unwrap_or("the Python of MCP_PYTHON".into());
    let mut command = world.program(program(&python)?);
    command.arg(checkout().join("tests/mcp/official.py"));
    Some(command)
}

/// Runs `official.cjs` with the packages that `npm ci` has put in the folder that `MCP_NODE` names.
fn typescript(world: &World) -> Option<Command> {
    let folder = std::env::var("MCP_NODE").unwrap_or("the folder of MCP_NODE".into());
    // This program comes with one of the client's own dependencies.
    program(&format!("{folder}/node_modules/.bin/node-which"))?;
    let mut command = world.program(program("node")?);
    command.env("NODE_PATH", format!("{folder}/node_modules"));
    command.arg(checkout().join("tests/mcp/official.cjs"));
    Some(command)
}

/// What the client got on stdio and on HTTP.
fn tours(world: &World, mode: &str, arguments: &[&str]) -> Option<[Value; 2]> {
    let (mut on_stdio, mut on_http) = (official(world)?, official(world)?);
    on_stdio.args(["tour", mode]).arg(binary()).args(["serve", "--quiet"]).args(arguments);
    let server = Served::start(world, arguments);
    on_http.args(["tour", mode, &server.url]);
    Some([on_stdio, on_http].map(|mut client| Run::of(&mut client).ok().json()))
}

#[test]
fn both_protocols_work_on_both_transports_and_mended_skills_verify() {
    let world = harbour();
    write_awkward_skills(&world);
    for (mode, protocol) in [("legacy", "2025-11-25"), ("auto", "2026-07-28")] {
        let Some(tours) = tours(&world, mode, &[]) else { return };
        let tools = ["load_skill", "read_skill_file", "search_skills"];
        let all =
            json!({"protocol": protocol, "tools": tools, "listed": 9, "loaded": 9, "files": 11});
        assert_eq!(tours, [all.clone(), all]);
    }
}

/// Frontmatter that some agent accepts, and that one of the two clients does not.
fn disputed_fields() -> Vec<String> {
    let fields = [
        "metadata:\n  version: 1.10\n  tags: [a, b]\n  team: {lead: true}\n  none:",
        "metadata: just text",
        "metadata:",
        "compatibility: [linux, macos]",
        "compatibility: ''",
        "a: &shared [1]\nb: *shared",
        "a: !!str 1",
        "a: !custom b",
        "id: 007",
        "ids: [007, 0b1, -0x1, +1, 1., 1_000]",
        "a: 1e999",
        "a: .inf",
        "a: 123456789012345678901234567890",
        "a: \"two\n  lines\"",
        "a: [two,\n  lines]",
        "a: |2\n    indented",
        "a: \" starts with a space\\nand has two lines\\u2028\\x85\\x7f\"",
        "404: missing",
        "? complex\n: key",
        "__proto__: a\nb:\n  __proto__: c",
        "<<: {a: b}",
    ];
    let large = [
        format!("compatibility: {}", "a".repeat(501)),
        format!("a: {}{}", "[".repeat(31), "]".repeat(31)),
    ];
    fields.into_iter().map(str::to_owned).chain(large).collect()
}

#[test]
fn both_clients_list_and_verify_every_skill_however_its_frontmatter_is_written() {
    let world = harbour();
    write_awkward_skills(&world);
    for (number, fields) in disputed_fields().iter().enumerate() {
        let text = format!("---\nname: odd-{number}\ndescription: Odd.\n{fields}\n---\nBody.\n");
        world.write(format!(".agents/skills/odd-{number}/SKILL.md"), text);
    }
    world.write(".agents/skills/fence/SKILL.md", "--- \nname: fence\ndescription: Spaced.\n---\n");
    for name in ["技能", "विधि", "café", "007", "true"] {
        world.skill(format!(".agents/skills/{name}"), "Oddly named.", "");
    }
    let visible = world.workspace().catalog().build().unwrap().visible().count();
    assert_eq!(visible, 38);
    let server = Served::start(&world, &[]);
    let program = binary().display().to_string();
    for (mode, target) in
        [("legacy", &[&*program, "serve", "--quiet"][..]), ("auto", &[&server.url])]
    {
        let (Some(mut python), Some(mut node)) = (official(&world), typescript(&world)) else {
            return;
        };
        let names = Run::of(python.args(["check", mode]).args(target)).ok().json();
        assert_eq!(names.as_array().unwrap().len(), visible, "{names}");
        assert_eq!(Run::of(node.arg(mode).args(target)).ok().json(), names);
    }
}

#[test]
fn the_typescript_client_lists_every_real_skill() {
    let (Some(corpus), world) = (corpus(), World::new()) else { return };
    let Some(mut client) = typescript(&world) else { return };
    let catalog = world.workspace().catalog().root(&corpus.skills).build().unwrap();
    client.arg("auto").arg(binary()).args(["serve", "--quiet", "--root"]).arg(&corpus.skills);
    let names = Run::of(&mut client).ok().json();
    assert_eq!(names.as_array().unwrap().len(), catalog.visible().count());
}

#[test]
fn real_skills_are_listed_loaded_and_read_on_both_transports() {
    let Some(corpus) = corpus() else { return };
    let world = World::new();
    let visible =
        world.workspace().catalog().root(&corpus.skills).build().unwrap().visible().count();
    let Some(tours) = tours(&world, "auto", &["--root", corpus.skills.to_str().unwrap()]) else {
        return;
    };
    assert_eq!(tours[0], tours[1]);
    assert_eq!(tours[0]["listed"], visible);
    assert!(tours[0]["loaded"].as_u64() >= Some(60), "{tours:?}");
}

struct Nginx(Child);

impl Nginx {
    /// Starts with the configuration in `docs/guides/mcp.md`, and returns its URL.
    fn start(world: &World, replicas: &[Served; 2]) -> Option<(Self, String)> {
        let nginx = program("nginx")?;
        let docs = std::fs::read_to_string(checkout().join("docs/guides/mcp.md")).unwrap();
        let site = docs.split("```nginx").nth(1).unwrap().split("```").next().unwrap();
        let site = site.replace("10.0.0.11:7545", replicas[0].address());
        let site = site.replace("10.0.0.12:7545", replicas[1].address());
        let folder = world.root.join("nginx");
        let kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = kinds.map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let log = "log_format replica $upstream_addr; access_log access.log replica;";
        // Another test may take the port before nginx does.
        let attempt = |_| {
            let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
            let site = site.replace("listen 80;", &format!("listen {address};"));
            let process = "daemon off; master_process off; pid nginx.pid; events {}";
            let config = format!("{process} http {{ {temporary} {log} {site} }}");
            let config = world.write(folder.join("nginx.conf"), config);
            let mut command = world.program(&nginx);
            command.arg("-p").arg(&folder).arg("-c").arg(config).args(["-e", "error.log"]);
            let mut nginx = Self(command.spawn().unwrap());
            while !folder.join("nginx.pid").exists() || TcpStream::connect(address).is_err() {
                nginx.0.try_wait().unwrap().is_none().then_some(())?;
                std::thread::sleep(Duration::from_millis(20));
            }
            Some((nginx, format!("http://{address}/mcp")))
        };
        Some((0..3).find_map(attempt).expect("nginx does not start"))
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[cfg(unix)]
#[test]
fn one_client_is_served_by_two_replicas_and_goes_on_when_one_stops() {
    let mut world = harbour();
    world.set("SKILLHOST_TOKEN", "s3cret");
    for (mode, is_graceful) in [("legacy", true), ("auto", false)] {
        let mut replicas = [(); 2].map(|()| Served::start(&world, &[]));
        std::fs::remove_dir_all(world.root.join("nginx")).ok();
        let Some(mut client) = official(&world) else { return };
        let Some((_nginx, url)) = Nginx::start(&world, &replicas) else { return };
        client.args(["steps", mode, &url]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut client = client.spawn().unwrap();
        let mut reports = BufReader::new(client.stdout.take().unwrap()).lines();
        let mut step = || {
            writeln!(client.stdin.as_mut().unwrap()).unwrap();
            reports.next().expect("the client failed").unwrap()
        };

        let before = step();
        let log = world.read(world.root.join("nginx/access.log"));
        assert!(replicas.iter().all(|replica| log.contains(replica.address())), "{log}");
        if is_graceful {
            replicas[0].terminate()
        } else {
            replicas[0].child.kill().unwrap()
        }
        assert_eq!(step(), before);
        replicas[0].child.wait().unwrap();
        assert_eq!(step(), before);
        assert!(client.wait().unwrap().success());
    }
}
