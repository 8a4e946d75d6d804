//! Each route of the web page: its status, its type of content, and the shape of any JSON.

use skillhost_tests::web::{Ui, client};

use crate::record::{Facts, binary, keeps, shape};
use crate::tour;

/// A form's fields are given in the query, which the server reads alike. Those that lack a field
/// are refused with 422, which still shows that the route exists: an unknown one gets 404.
const REQUESTS: [&str; 38] = [
    "GET ",
    "GET ?q=money&state=visible&origin=workspace&page=1",
    "GET app.css",
    "GET app.js",
    "GET icon.svg",
    "GET progress",
    "GET absent",
    "GET new",
    "POST new/preview?name=tone&description=Our+tone.&text=Brief.",
    "POST new?name=tone&description=Our+tone.&text=Brief.",
    "GET skills/refunds",
    "GET skills/refunds/files/limits.md",
    "GET skills/refunds/raw/limits.md",
    "GET skills/refunds/edit",
    "POST skills/refunds/preview?text=Changed.",
    "POST skills/refunds/edit?text=Changed.",
    "POST skills/refunds/switch?on=false",
    "POST skills/refunds/switch?on=true",
    "GET import",
    "POST import/upload",
    "POST import/url",
    "GET marketplace",
    "GET marketplace/listing?q=starter",
    "GET marketplace/packs/starter?registry=community",
    "POST marketplace/install?source=starter&version=1.0.0",
    "GET updates",
    "GET updates/listing",
    "POST updates?pack=starter",
    "GET plugins",
    "POST plugins/guide/enable",
    "POST plugins/guide/expose?skill=using-skillhost&on=true",
    "POST plugins/guide/disable",
    "GET profiles",
    "POST profiles/edit?name=support&scope=only&only=refunds&always=refunds",
    "GET profiles/edit?profile=support",
    "GET prompt?profile=support&format=xml&budget=2000",
    "POST profiles/remove?profile=support",
    "POST skills/refunds/remove",
];

#[test]
fn every_released_route_still_answers() {
    let world = tour::world();
    world.skill(".agents/skills/refunds", "Gives money back.", "Check the date.");
    world.write(".agents/skills/refunds/limits.md", "Thirty days.");
    let mut command = world.program(binary());
    command.args(["ui", "--no-open", "--offline"]);
    let (ui, client) = (Ui::of(command), client());
    let origin = url::Url::parse(&ui.url).unwrap().origin().ascii_serialization();

    let mut facts = Facts::new();
    for request in REQUESTS {
        let (method, path) = request.split_once(' ').unwrap();
        let sent = client.request(method.parse().unwrap(), ui.at(path)).header("origin", &origin);
        let reply = sent.send().unwrap();
        let kind = reply.headers().get("content-type").map_or("nothing", |v| v.to_str().unwrap());
        facts.insert(format!("{method} /{path} gives {} {kind}", reply.status().as_u16()));
        if kind == "application/json" {
            shape(&format!("{method} /{path} $"), &reply.json().unwrap(), &mut facts);
        }
    }
    keeps("pages", &facts);
}
