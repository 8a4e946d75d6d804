//! The table of results, printed a row at a time.

use crate::measure::Measured;

#[derive(Default)]
pub struct Report {
    /// The works that every tool did, for the plot.
    pub races: Vec<(&'static str, [Measured; 4])>,
}

impl Report {
    pub fn start() -> Self {
        if !crate::peers::is_isolated() {
            println!("| Work | skillhost | Compared with | Result | Target | Met |");
            println!("|---|---|---|---|---|---|");
        }
        Self::default()
    }

    /// Our time as a share of another's, which should be at most `target`.
    pub fn ratio(
        &mut self,
        work: &str,
        ours: Measured,
        rival: &str,
        theirs: Measured,
        target: f64,
    ) {
        let ratio = ours.median / theirs.median;
        let (ours, theirs, met) = (shown(ours), shown(theirs), met(ratio, target));
        let ours = if work.is_empty() { "" } else { &ours };
        let digits = if ratio < 0.1 { 3 } else { 2 };
        println!("| {work} | {ours} | {rival}: {theirs} | {ratio:.digits$}× | {target}× | {met} |");
    }

    /// Ours, `skillcask`'s, `skills`' and `apm`'s times. The target is set against the fastest peer.
    pub fn peers(
        &mut self,
        work: &'static str,
        [ours, cask, skills, apm]: [Measured; 4],
        target: f64,
    ) {
        self.races.push((work, [ours, cask, skills, apm]));
        self.ratio(work, ours, "`skillcask`", cask, target);
        self.ratio("", ours, "`skills`", skills, 1.0);
        self.ratio("", ours, "`apm`", apm, 1.0);
    }

    /// A size or a count, which should be at most `target`.
    pub fn at_most(&mut self, work: &str, value: f64, unit: &str, target: f64) {
        println!("| {work} | | | {value:.0} {unit} | {target} {unit} | {} |", met(value, target));
    }
}

fn met(value: f64, target: f64) -> &'static str {
    if value <= target { "yes" } else { "**no**" }
}

fn shown(Measured { median, spread, peak_mb }: Measured) -> String {
    let time = match median {
        ..1e-3 => format!("{:.1} µs", median * 1e6),
        ..1.0 => format!("{:.1} ms", median * 1e3),
        _ => format!("{median:.2} s"),
    };
    let memory = if peak_mb > 0.0 { format!(", {peak_mb:.0} MB") } else { String::new() };
    format!("{time} ±{:.0}%{memory}", spread * 50.0)
}
