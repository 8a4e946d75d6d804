//! What enabling a plugin would show, by asking the gate itself.

use serde::Serialize;

use super::info::{PluginInfo, PluginState};
use crate::catalog::CatalogBuilder;
use crate::error::Error;
use crate::skill::{Reason, State};

/// The gate's verdict on one skill, once its plugin is enabled.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SkillForecast {
    /// The skill.
    pub name: String,
    /// Who could use it.
    pub state: State,
    /// Why it would be hidden, if it would.
    pub reason: Option<Reason>,
}

impl PluginInfo {
    /// What would become of each skill in this catalog if the plugin were enabled, with its `expose`
    /// list or else all its skills. Nothing is approved, and none of its code runs.
    pub fn forecast(&self, catalog: CatalogBuilder) -> Result<Vec<SkillForecast>, Error> {
        if !self.problems.is_empty() {
            return Ok(Vec::new());
        }
        let exposed = self
            .skills
            .iter()
            .filter(|skill| skill.exposed || self.state == PluginState::NotEnabled);
        let catalog = self.path.iter().fold(catalog, CatalogBuilder::plugin_file);
        // Building runs no plugin, and this catalog is gone before anyone can read a skill of it.
        let catalog = catalog
            .approve_plugin(&self.id)
            .expose(&self.id, exposed.map(|skill| &skill.name))
            .build()?;
        let own = catalog.all().iter().filter(|skill| skill.plugin() == Some(&self.id));
        Ok(own
            .map(|skill| SkillForecast {
                name: skill.name().into(),
                state: skill.state(),
                reason: skill.reason(),
            })
            .collect())
    }
}
