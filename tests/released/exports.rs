//! Every path that a release exported from `skillhost`. If one goes, this does not compile.
//!
//! `cargo-semver-checks` reads one crate at a time, so it cannot see what `skillhost` re-exports
//! from the others. It checks those items' methods and fields in the crate that defines them.

#![allow(deprecated, unused_imports, reason = "naming them is the test")]

mod root {
    use skillhost::{
        Activator, Adapter, AddRequest, Approval, AuthoringError, Catalog, CatalogBuilder,
        CatalogUpdate, Changes, Checked, Conversation, ConversationOptions, Cost, Delivery,
        Diagnostic, Document, Draft, Environment, Error, Event, Explanation, Fetcher, Header, Hint,
        Hit, ImportOptions, Index, IndexEntry, IndexFormat, InlineSkill, Limits, LiveCatalog,
        NewSkill, Origin, Outcome, Placement, PluginCheck, PluginEnableOptions, PluginError,
        PluginInfo, PluginInstallOptions, PluginList, PluginLocation, PluginOutcome,
        PluginSkillChanges, PluginSkillInfo, PluginSource, PluginState, Plugins, Profile, Progress,
        Project, ProjectError, Ranker, RankerError, Reason, RemoveOptions, Root, Routing,
        SavedConversation, Severity, Skill, SkillForecast, State, Strictness, SyncOptions,
        ToolCall, ToolDefinition, ToolNames, ToolOutcome, Turn, Unpacked, UpdateOptions, UserDirs,
        Workspace, check,
    };
}

mod format {
    use skillhost::format::{
        Agent, CODEX_POLICY_FILE, Dependency, Diagnostic, Digest, DiscoveryTable, Document,
        FileHash, FileHasher, Header, Hint, InstallTable, InstalledPack, InvalidDigest,
        InvalidPath, Limits, Lock, LockedPack, LockedSkill, Manifest, ManifestEditor, Naming,
        NotText, PackRequirement, PackTable, Pin, Places, PluginTable, Policy, Profile,
        ProjectFileError, Receipt, Receipts, Requirement, SKILL_FILE, SandboxTable, Severity,
        SkillFile, SkillFiles, SkillsTable, Strictness, Version, VersionRange, check_path, decode,
        invisible_characters, is_ignored, is_loose_skill, is_skill_file, lint, nearest,
        normalize_name, printable, with_name,
    };
}

mod registry {
    use skillhost::registry::{
        Action, AddRequest, Backup, COMMUNITY, CacheUsage, Concern, Copied, Drift, DriftKind,
        Fetcher, FileChange, FileDiff, Flag, ImportOptions, Listed, Offer, OfferedSkill, Outcome,
        Outdated, PackChange, Progress, Project, ProjectError, PublishError, PublishOptions,
        Published, Reference, Registry, RegistryReport, Release, ReleasedSkill, RemoveOptions,
        Resolved, SearchHit, SearchResults, SkillChange, SkillDiff, Source, SourceError, Stored,
        StoredFile, SyncOptions, UpdateOptions, Verification, Wanted, YankOptions, redact,
    };
}

mod sandbox {
    use skillhost::sandbox::{
        Backend, Bubblewrap, Command, Ending, Job, Mount, Output, Sandbox, SandboxError, Status,
    };
}

/// A program may pass a value from one crate's path to the other's, so both must name one type.
macro_rules! same_types {
    ($home:ident: $($name:ident),*) => {
        $(const _: fn(skillhost::$name) -> $home::$name = |value| value;)*
    };
}

same_types!(skillhost_format: Diagnostic, Document, Header, Limits, Profile, Severity, Strictness);
same_types!(skillhost_registry: AddRequest, Fetcher, ImportOptions, Outcome, Progress);
same_types!(skillhost_registry: Project, ProjectError, RemoveOptions, SyncOptions, UpdateOptions);
