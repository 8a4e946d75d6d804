//! Aligned columns that fit the terminal.

use std::io::{self, Write};

use console::{measure_text_width, truncate_str};

use super::span::{Span, dim};

const GAP: usize = 2;
/// No column is cut shorter than this.
const NARROWEST: usize = 10;

#[derive(Default)]
pub(crate) struct Table {
    rows: Vec<Vec<Span>>,
    has_headings: bool,
}

impl Table {
    pub(crate) fn new<const N: usize>(headings: [&str; N]) -> Self {
        Self { rows: vec![headings.map(dim).into()], has_headings: true }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Span>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub(super) fn write(&self, out: &mut impl Write, width: Option<usize>) -> io::Result<()> {
        let widths = self.widths(width);
        for row in &self.rows {
            let mut padding = 0;
            for (cell, &width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
                let text = if measure_text_width(&cell.text) > width {
                    truncate_str(&cell.text, width, "…")
                } else {
                    cell.text.as_str().into()
                };
                if !text.is_empty() {
                    write!(out, "{:padding$}{}", "", cell.style.apply_to(&text))?;
                    padding = 0;
                }
                padding += (width + GAP).saturating_sub(measure_text_width(&text));
                padding = padding.min(u16::MAX.into());
            }
            writeln!(out)?;
        }
        Ok(())
    }

    /// A column with nothing below its heading gets no room. The last column gives way first.
    fn widths(&self, available: Option<usize>) -> Vec<usize> {
        let widest = |column, rows: &[Vec<Span>]| {
            let cells = rows.iter().filter_map(|row| row.get::<usize>(column));
            cells.map(|cell| measure_text_width(&cell.text)).max().unwrap_or(0)
        };
        let (headings, body) = self.rows.split_at(self.has_headings.into());
        let mut widths: Vec<_> = (0..self.rows.iter().map(Vec::len).max().unwrap_or(0))
            .map(|column| match widest(column, body) {
                0 => 0,
                width => width.max(widest(column, headings)),
            })
            .collect();
        let needed: usize =
            widths.iter().filter(|&&width| width > 0).map(|width| width + GAP).sum();
        let mut excess = available.map_or(0, |available| needed.saturating_sub(available + GAP));
        for width in widths.iter_mut().rev() {
            let cut = excess.min(width.saturating_sub(NARROWEST));
            (*width, excess) = (*width - cut, excess - cut);
        }
        widths
    }
}
