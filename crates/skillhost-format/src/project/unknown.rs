//! Keys that a newer skillhost wrote. A team shares a lock among many versions, so an older one
//! must write back what it does not understand.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct UnknownKeys(BTreeMap<String, serde_json::Value>);

impl UnknownKeys {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Writes a line of TOML for each. A table is written inline, so it can stand among other keys.
    pub(super) fn write_toml(&self, out: &mut impl fmt::Write) -> fmt::Result {
        for (key, value) in &self.0 {
            if let Ok(value) = toml::Value::deserialize(value.clone()) {
                writeln!(out, "{} = {value}", toml_edit::Key::new(key))?;
            }
        }
        Ok(())
    }
}
