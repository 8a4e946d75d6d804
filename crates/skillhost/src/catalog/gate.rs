//! The one function that decides who may see a skill, and says why not.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use serde::Serialize;
use skillhost_format::{Profile, Requirement};

use super::skill::Descriptor;
use crate::Environment;

/// Who may use a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum State {
    /// The model, the user and the program.
    Visible,
    /// The user and the program. To the model it does not exist.
    Manual,
    /// Nobody, for a [`Reason`].
    Hidden,
    /// Nobody, because another skill has its name.
    Shadowed,
}

/// Why a skill is hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// Nobody has enabled its plugin.
    PluginNotEnabled,
    /// The manifest exposes it, but this user has not approved the plugin's file.
    PluginNotApproved,
    /// The plugin's file or config has changed since it was approved.
    PluginChanged,
    /// Its plugin is enabled, but does not expose it.
    NotExposed,
    /// It was disabled.
    Disabled,
    /// The profile leaves it out.
    Profile,
    /// It needs a program, a variable or a system that is not here.
    Requirement,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How far a plugin's skill has come through the three steps.
#[derive(Debug, Clone)]
pub(crate) struct PluginStanding {
    pub(crate) id: String,
    pub(crate) version: String,
    pub(crate) is_enabled: bool,
    pub(crate) is_approved: bool,
    pub(crate) has_changed: bool,
    pub(crate) is_exposed: bool,
}

#[derive(Debug)]
pub(super) struct Gate {
    pub(super) disabled: BTreeSet<String>,
    /// What the user disabled for every workspace.
    pub(super) disabled_by_user: BTreeSet<String>,
    /// A skill must pass each: the named one, and those given in code.
    pub(super) profiles: Vec<(Option<String>, Profile)>,
    pub(super) environment: Environment,
}

/// Many skills ask for the same programs, and each look-up searches `PATH`.
pub(super) type Probed = HashMap<Requirement, bool>;

impl Gate {
    /// Why nobody may use this skill, if that is so.
    pub(super) fn judge(&self, skill: &Descriptor, probed: &mut Probed) -> Option<Reason> {
        let name = &skill.header.name;
        let mut is_met = |requirement: &Requirement| {
            *probed
                .entry(requirement.clone())
                .or_insert_with(|| self.environment.meets(requirement))
        };
        Some(match skill.plugin.as_deref() {
            Some(plugin) if !plugin.is_enabled => Reason::PluginNotEnabled,
            Some(plugin) if plugin.has_changed => Reason::PluginChanged,
            Some(plugin) if !plugin.is_approved => Reason::PluginNotApproved,
            Some(plugin) if !plugin.is_exposed => Reason::NotExposed,
            _ if skill.is_parked
                || self.disabled.contains(name)
                || self.disabled_by_user.contains(name) =>
            {
                Reason::Disabled
            }
            _ if !self.profiles.iter().all(|(_, profile)| profile.allows(name)) => Reason::Profile,
            _ if !skill.header.requirements.iter().all(&mut is_met) => Reason::Requirement,
            _ => return None,
        })
    }
}
