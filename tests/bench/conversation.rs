//! Starting a conversation.

use std::hint::black_box;

use skillhost::{Catalog, Conversation, ConversationOptions};

use crate::measure::{Sample, race, time};
use crate::report::Report;
use crate::skills;

/// One start is too quick for the clock.
const STARTS: u32 = 2_000;

pub fn run(report: &mut Report) {
    let worlds = [10_000, 100].map(skills::world);
    let [many, few] = worlds.each_ref().map(|world| world.workspace().catalog().build().unwrap());
    let [many, few] = race(21, [&mut || start(&many), &mut || start(&few)]);
    let work = "Starting a conversation (prompt and tools), 10,000 skills";
    report.ratio(work, many, "100 skills", few, 1.0);
}

/// All that a host does before its first request. The warm-up round renders the shared index.
fn start(catalog: &Catalog) -> Sample {
    let all = time(|| {
        for _ in 0..STARTS {
            let chat = Conversation::new(catalog, ConversationOptions::new()).unwrap();
            black_box((chat.system_prompt("You help our customers."), chat.tools()));
        }
    });
    Sample { seconds: all.seconds / f64::from(STARTS), ..all }
}
