//! The flags that say which version of a source, and which part of it, is meant.

use skillhost::AddRequest;
use skillhost::format::VersionRange;

#[derive(Default, PartialEq, clap::Args)]
pub(super) struct Selection {
    /// Take only this skill (repeatable); `*` takes all
    #[arg(long = "skill", short, value_name = "NAME", value_delimiter = ',')]
    skills: Vec<String>,
    /// A version or a range, over a registry's versions or a repository's tags
    #[arg(long, value_name = "REQ", group = "reference")]
    version: Option<VersionRange>,
    /// A git tag
    #[arg(long, group = "reference")]
    tag: Option<String>,
    /// A git branch
    #[arg(long, group = "reference")]
    branch: Option<String>,
    /// A git commit
    #[arg(long, group = "reference")]
    rev: Option<String>,
    /// Look for skills only in this folder of the source
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    /// Ask only this registry
    #[arg(long, value_name = "NAME_OR_URL")]
    registry: Option<String>,
    /// What to call the pack, if it is not from a registry
    #[arg(long)]
    name: Option<String>,
    /// Also take a Claude-style plugin's commands, subagents, hooks and servers
    #[arg(long)]
    whole: bool,
}

impl Selection {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn request(&self, source: &str) -> AddRequest {
        let mut request = AddRequest::new(source);
        request.skills.clone_from(&self.skills);
        request.version.clone_from(&self.version);
        request.tag.clone_from(&self.tag);
        request.branch.clone_from(&self.branch);
        request.rev.clone_from(&self.rev);
        request.path.clone_from(&self.path);
        request.registry.clone_from(&self.registry);
        request.name.clone_from(&self.name);
        request.whole = self.whole;
        request.relative_to = std::env::current_dir().ok();
        request
    }
}
