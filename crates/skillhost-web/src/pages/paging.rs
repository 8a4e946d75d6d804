//! Long lists, a page at a time.

use maud::{Markup, html};

use crate::exchange::Input;
use crate::view::links::link;
use crate::view::text::number;

const PAGE_SIZE: usize = 48;

#[derive(Clone, Copy)]
pub(crate) struct Paging {
    total: usize,
    /// Counted from 1.
    page: usize,
}

impl Paging {
    /// The page that `input` asks for, or the nearest that there is.
    pub(crate) fn new(total: usize, input: &Input) -> Self {
        let last = total.div_ceil(PAGE_SIZE).max(1);
        Self { total, page: input.get("page").parse().unwrap_or(1).clamp(1, last) }
    }

    pub(crate) fn cut<T>(self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        items.into_iter().take(self.end()).skip(self.start())
    }

    /// Links to the pages before and after, which carry the `kept` fields along.
    pub(crate) fn links(self, path: &str, kept: &[&str], input: &Input) -> Markup {
        let to = |page: usize| {
            let page = page.to_string();
            let kept = kept.iter().map(|&name| (name, input.get(name)));
            link(path, &kept.chain([("page", page.as_str())]).collect::<Vec<_>>())
        };
        html! {
            @if self.total > PAGE_SIZE {
                nav.row.apart aria-label="Pages" {
                    span.muted { (number(self.start() + 1)) "–" (number(self.end())) " of " (number(self.total)) }
                    div.row {
                        @if self.page > 1 { a.button rel="prev" href=(to(self.page - 1)) { "Previous" } }
                        @if self.end() < self.total { a.button rel="next" href=(to(self.page + 1)) { "Next" } }
                    }
                }
            }
        }
    }

    fn start(self) -> usize {
        (self.page - 1) * PAGE_SIZE
    }

    fn end(self) -> usize {
        self.total.min(self.page * PAGE_SIZE)
    }
}
