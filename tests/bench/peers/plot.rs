//! The tools' times as a picture: a row for each work, on a scale from 1 ms to 100 s.

use super::TOOLS;
use crate::measure::Measured;

const COLOURS: [&str; 4] = ["#4f46e5", "#d97706", "#0d9488", "#6b7280"];
const DECADES: [&str; 6] = ["1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"];
const LEFT: f64 = 170.0;
const PER_DECADE: f64 = 110.0;
const ROW: usize = 36;

pub fn svg(rows: &[(&str, [Measured; 4])]) -> String {
    let bottom = 50 + rows.len() * ROW;
    let text = |x: f64, y: usize, anchor: &str, words: &str| {
        format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
    };
    let dot = |x: f64, y: usize, colour: &str| {
        format!(r#"<circle cx="{x:.0}" cy="{y}" r="6" fill="{colour}" fill-opacity=".85"/>"#)
    };
    let mut parts = vec![r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned()];
    for (decade, label) in (0..).zip(DECADES) {
        let x = LEFT + f64::from(decade) * PER_DECADE;
        parts.push(format!(r#"<path d="M{x} 45V{bottom}" stroke="gainsboro"/>"#));
        parts.push(text(x, bottom + 18, "middle", label));
    }
    for ((column, tool), colour) in (0..).zip(TOOLS).zip(COLOURS) {
        let x = LEFT + f64::from(column) * PER_DECADE;
        parts.push(
            dot(x, 20, colour) + &text(x + 12.0, 24, "start", &format!("{tool:?}").to_lowercase()),
        );
    }
    for (y, (work, times)) in (50 + ROW / 2..).step_by(ROW).zip(rows) {
        parts.push(text(LEFT - 15.0, y + 4, "end", &work.replace('`', "")));
        for (time, colour) in times.iter().zip(COLOURS) {
            parts.push(dot(LEFT + (time.median * 1e3).log10() * PER_DECADE, y, colour));
        }
    }
    let size =
        format!(r#"width="760" height="{}" font-family="sans-serif" font-size="13""#, bottom + 30);
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size}>\n{}\n</svg>\n", parts.join("\n"))
}
