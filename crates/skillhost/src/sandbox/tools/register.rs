//! `register_skill`.

use serde::Deserialize;
use serde_json::json;
use skillhost_format::{Diagnostic, Header, Limits, Naming, SkillFiles, Strictness, lint};

use super::prepared::{Prepared, Unfit};
use super::schema;
use crate::conversation::{Extension, frame::inert};
use crate::sandbox::Sandbox;
use crate::sandbox::view::WorkingFolder;
use crate::{
    Catalog, Conversation, ConversationOptions, Error, ToolCall, ToolDefinition, ToolOutcome,
};

const NAME: &str = "register_skill";

/// An answer repeats what the model wrote, which can be of any size.
const LONGEST_ANSWER: usize = 4_000;

impl ConversationOptions {
    /// Offers the `register_skill` tool, which copies a skill that the model has prepared in the
    /// sandbox's working folder into the workspace's skills.
    ///
    /// The conversation then moves to the catalog that `rebuild` returns:
    /// `move || builder.build()`, or `move || live.refresh()`.
    pub fn register_skill(
        self,
        sandbox: Sandbox,
        rebuild: impl Fn() -> Result<Catalog, Error> + Send + Sync + 'static,
    ) -> Self {
        self.extension(RegisterSkill { sandbox, rebuild })
    }
}

struct RegisterSkill<F> {
    sandbox: Sandbox,
    rebuild: F,
}

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "folder")]
    path: String,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error("its SKILL.md cannot be read: {0}")]
    Unreadable(#[from] Diagnostic),
    #[error("the name `{0}` is taken; give the skill another")]
    Taken(String),
    #[error(transparent)]
    Host(#[from] Error),
}

impl<F: Fn() -> Result<Catalog, Error> + Send + Sync> Extension for RegisterSkill<F> {
    fn tools(&self, _: &Conversation) -> Vec<ToolDefinition> {
        let description = "Keep a new skill for later tasks. First write a folder under /workspace \
            with a SKILL.md (YAML frontmatter with `name` and `description`, then the instructions) \
            and any files that it needs. It is checked and copied. It cannot replace a skill.";
        let path =
            json!({"type": "string", "description": "The folder, such as /workspace/my-skill."});
        vec![ToolDefinition::new(NAME, description, schema(json!({"path": path}), "path"))]
    }

    fn call(&self, conversation: &mut Conversation, call: &ToolCall) -> Option<ToolOutcome> {
        if call.name != NAME {
            return None;
        }
        let Arguments { path } = match call.parse() {
            Ok(arguments) => arguments,
            Err(bad_arguments) => return Some(bad_arguments),
        };
        let mut outcome = match self.register(conversation.catalog(), &path) {
            Ok((name, warnings)) => self.adopt(conversation, &name, &warnings),
            Err(Refusal::Host(error)) => conversation.refusal(&error),
            Err(refusal) => ToolOutcome::error(format!("Not registered: {refusal}.")),
        };
        outcome.text = inert(&outcome.text[..outcome.text.floor_char_boundary(LONGEST_ANSWER)]);
        Some(outcome)
    }
}

impl<F: Fn() -> Result<Catalog, Error>> RegisterSkill<F> {
    /// Installs the skill at `path`, and returns its name and its lints.
    fn register(
        &self,
        current: &Catalog,
        path: &str,
    ) -> Result<(String, Vec<Diagnostic>), Refusal> {
        let workspace = &self.sandbox.workspace;
        let limits = &self.sandbox.manifests[1].limits;
        let latest = (self.rebuild)()?;
        let alone = WorkingFolder::exclude_commands(&self.sandbox)?;
        let working = WorkingFolder::new(&self.sandbox, &[current, &latest])?;
        let Prepared { folder, files, .. } = Prepared::read(&working, path, limits)?;
        // Installing takes the same lock.
        drop(alone);
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let (name, warnings) = examine(&files, &folder_name, limits)?;

        // It would also shadow a skill that this catalog leaves out, in the next one that does not.
        let widest = workspace.catalog().home_skills(workspace.user().is_some()).build()?;
        let pools = [current, &latest, &widest].into_iter().flat_map(Catalog::with_pools);
        let place = workspace.places().skills().join(&name);
        if pools.flat_map(Catalog::all).any(|skill| skill.name() == name) || place.exists() {
            return Err(Refusal::Taken(name));
        }
        workspace.project()?.copy_in(&name, &files, false).map_err(Error::from)?;
        Ok((name, warnings))
    }

    /// Moves the conversation to a catalog with the new skill, and says what the gate made of it.
    fn adopt(
        &self,
        conversation: &mut Conversation,
        name: &str,
        warnings: &[Diagnostic],
    ) -> ToolOutcome {
        let before = conversation.system_prompt("");
        let moved = (self.rebuild)().and_then(|catalog| conversation.set_catalog(&catalog));
        let mut text = match moved.and_then(|_| conversation.catalog().get_visible(name).map(drop))
        {
            Ok(()) => format!("Registered `{name}`. It can be loaded now."),
            Err(_) => format!("Registered `{name}`, but it is not offered in this conversation."),
        };
        text.extend(warnings.iter().map(|warning| format!("\nWarning: {warning}")));
        let system_prompt_changed = conversation.system_prompt("") != before;
        ToolOutcome { system_prompt_changed, ..ToolOutcome::ok(text) }
    }
}

/// A skill's name, and what is wrong with it short of being unreadable.
fn examine(
    files: &SkillFiles,
    folder_name: &str,
    limits: &Limits,
) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
    let text =
        files.skill_md().ok_or_else(|| Diagnostic::error("unreadable", "it is not a file"))?;
    let (Header { name, .. }, _) = Header::parse(text, Naming::Folder(folder_name), limits)?;
    let paths: Vec<_> = files.iter().map(|(path, _)| path.to_owned()).collect();
    let findings = lint(text, Naming::Folder(&name), &paths, Strictness::Lenient, limits);
    match findings.iter().find(|finding| finding.is_error()) {
        Some(error) => Err(error.clone()),
        None => Ok((name, findings)),
    }
}
