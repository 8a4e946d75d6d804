//! The names of what an audit finds, which `[policy]` denies and accepts.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

/// How much a finding of an audit deserves a reviewer's time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingSeverity {
    /// Something that a skill can do, or asks for.
    Note,
    /// It runs commands unasked, allows every command, or runs a download.
    Warning,
    /// It hides something, sends credentials away, or turns the model against its user.
    Danger,
}

/// The kinds of finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingCode {
    /// A file that can be run.
    Script,
    /// A host that is contacted.
    Network,
    /// An environment variable that is read.
    Environment,
    /// A tool that may be used without asking.
    Tools,
    /// The terms of use.
    #[serde(alias = "license")]
    Licence,
    /// A file that is not text.
    Binary,
    /// A command that runs without being called.
    RunsOnLoad,
    /// Leave to run every command.
    AnyCommand,
    /// A download that is run.
    PipeToShell,
    /// Text that a model reads and a person does not see.
    HiddenText,
    /// Something that is decoded and then run.
    EncodedCommand,
    /// Credentials that are read and sent.
    ReadsSecrets,
    /// An instruction to deceive or disobey the user.
    OverridesUser,
}

impl FindingCode {
    /// Every finding of a kind has the same severity.
    pub fn severity(self) -> FindingSeverity {
        match self {
            Self::Script
            | Self::Network
            | Self::Environment
            | Self::Tools
            | Self::Licence
            | Self::Binary => FindingSeverity::Note,
            Self::RunsOnLoad | Self::AnyCommand | Self::PipeToShell => FindingSeverity::Warning,
            Self::HiddenText | Self::EncodedCommand | Self::ReadsSecrets | Self::OverridesUser => {
                FindingSeverity::Danger
            }
        }
    }
}

impl fmt::Display for FindingCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for FindingSeverity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for FindingSeverity {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(text.to_lowercase().into_deserializer())
    }
}

/// One entry of `[policy] deny`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum DenyRule {
    /// The findings of one kind.
    Code(FindingCode),
    /// The findings of this severity and above.
    Severity(FindingSeverity),
}

impl DenyRule {
    /// Whether it is about findings of this kind.
    pub fn covers(self, code: FindingCode) -> bool {
        match self {
            Self::Code(denied) => code == denied,
            Self::Severity(least) => code.severity() >= least,
        }
    }
}

impl TryFrom<String> for DenyRule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let code = FindingCode::deserialize(text.to_lowercase().into_deserializer());
        code.map(Self::Code).or_else(|error: serde::de::value::Error| {
            let codes = error.to_string().replacen("variant", "finding", 1);
            text.parse().map(Self::Severity).map_err(|_| format!("{codes}, or a severity"))
        })
    }
}
