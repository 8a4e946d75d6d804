//! The web page.

use skillhost_tests::web::{Ui, client};

use crate::measure::{race, time};
use crate::report::Report;
use crate::skills;

pub fn run(report: &mut Report) {
    let worlds = [10_000, 100].map(skills::world);
    let [many, few] = worlds.each_ref().map(Ui::start);
    let client = client();
    let load = |ui: &Ui| {
        time(|| client.get(&ui.url).send().unwrap().error_for_status().unwrap().bytes().unwrap())
    };
    let [many, few] = race(201, [&mut || load(&many), &mut || load(&few)]);
    report.ratio("The catalog page, 10,000 skills", many, "100 skills", few, 2.0);
}
