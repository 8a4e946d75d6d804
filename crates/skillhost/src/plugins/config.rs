//! `[plugins.ID.config]`, as a plugin is sent it.

use std::collections::BTreeMap;

use skillhost_format::Digest;
use skillhost_plugin::__private::put;
use toml::{Table, Value};

/// The values of each dotted key. Sorted, so that tidying the manifest costs no approval.
#[derive(Debug, Clone, Default)]
pub(crate) struct Config(pub(crate) BTreeMap<String, Vec<String>>);

impl Config {
    pub(crate) fn new(table: &Table) -> Self {
        let mut config = Self::default();
        config.add(table, "");
        config
    }

    pub(crate) fn digest(&self) -> Digest {
        Digest::of_bytes(&self.records())
    }

    pub(crate) fn records(&self) -> Vec<u8> {
        let mut records = Vec::new();
        for (key, values) in &self.0 {
            put(&mut records, "config", key);
            values.iter().for_each(|value| put(&mut records, "value", value));
        }
        records
    }

    fn add(&mut self, table: &Table, prefix: &str) {
        let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), Into::into);
        for (key, value) in table {
            let key = format!("{prefix}{key}");
            match value {
                Value::Table(table) => self.add(table, &format!("{key}.")),
                Value::Array(items) => {
                    self.0.entry(key).or_default().extend(items.iter().map(text))
                }
                single => self.0.entry(key).or_default().push(text(single)),
            }
        }
    }
}
