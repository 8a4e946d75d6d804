//! Many short texts in one, which loads from the cache without an allocation for each.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Packed {
    text: String,
    ends: Vec<u32>,
}

impl Packed {
    pub(crate) fn push(&mut self, text: &str) {
        self.text += text;
        self.ends.push(self.text.len() as u32);
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Empty if there is no such text.
    pub(crate) fn get(&self, number: usize) -> &str {
        let start = self.ends.get(number.wrapping_sub(1)).map_or(0, |&end| end as usize);
        let text = self.ends.get(number).and_then(|&end| self.text.get(start..end as usize));
        text.unwrap_or_default()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|number| self.get(number))
    }

    /// The number of a text, if they were pushed in order.
    pub(crate) fn find(&self, text: &str) -> Option<usize> {
        self.count_up_to(text).checked_sub(1).filter(|&last| self.get(last) == text)
    }

    /// How many are not after this text, if they were pushed in order.
    pub(crate) fn count_up_to(&self, text: &str) -> usize {
        let number = |end: &u32| self.ends.element_offset(end).unwrap_or_default();
        self.ends.partition_point(|end| self.get(number(end)) <= text)
    }
}
