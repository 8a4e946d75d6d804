//! Auditing every skill that a workspace has.

use std::collections::HashSet;
use std::path::Path;

use skillhost_format::{Diagnostic, Hint, SkillFiles};
use skillhost_registry::{AddRequest, Audit, Outcome};

use crate::error::Error;
use crate::skill::{Origin, Skill};
use crate::workspace::Workspace;

impl Workspace {
    /// What the skills here can do: installed and hand-written ones, those of extra roots and of
    /// approved plugins, and those of a monorepo's members. Hidden skills are among them. In a
    /// pack's repository, or with no other skills, it reads every skill folder in the workspace.
    ///
    /// ```
    /// use skillhost::format::FindingSeverity;
    /// use skillhost::{UserDirs, Workspace};
    ///
    /// let (folder, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// let skill = folder.path().join(".agents/skills/deploy");
    /// std::fs::create_dir_all(&skill)?;
    /// std::fs::write(skill.join("SKILL.md"), "---\nallowed-tools: Bash\n---\nDeploy the site.\n")?;
    ///
    /// let user = UserDirs::new(home.path(), home.path().join(".skillhost"));
    /// let audit = Workspace::at(folder.path())?.with_user(user).audit()?;
    /// let warning = audit.open_findings(FindingSeverity::Warning).next().ok_or("none")?;
    /// assert_eq!((warning.code.to_string().as_str(), warning.line), ("any-command", 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn audit(&self) -> Result<Audit, Error> {
        let (project, everything): (_, [&str; 0]) = (self.project()?, []);
        let mut audits = vec![project.audit(&everything)?];
        let catalog = self.catalog().build()?;
        let is_outside_project = |skill: &&Skill| {
            matches!(skill.origin(), Origin::Extra | Origin::Plugin) && skill.pack().is_none()
        };
        for skill in catalog.all().iter().filter(is_outside_project) {
            // A plugin's skills can be read only by running it, which takes an approval.
            let Ok(skill) = skill.for_review() else { continue };
            let mut audit = match files_of(&skill) {
                Ok(files) => project.audit_files(skill.name(), &files)?,
                Err(error) => {
                    let mut audit = Audit::default();
                    audit.unread.push(Diagnostic::error(error.code(), error.to_string()));
                    audit
                }
            };
            if let Some(folder) = skill.path().and_then(Path::parent) {
                for finding in &mut audit.findings {
                    finding.file = self.shown(&folder.join(&finding.path));
                }
            }
            audits.push(audit);
        }
        for member in self.members()? {
            let mut audit = member.project()?.audit(&everything)?;
            for finding in &mut audit.findings {
                finding.file = self.shown(&member.root().join(&finding.file));
            }
            audits.push(audit);
        }
        let known: HashSet<_> =
            audits.iter().flat_map(|it| &it.audited).map(|it| &it.name).collect();
        // That fails if there is no skill at all, which is nothing to report.
        if (known.is_empty() || self.manifest()?.pack.is_some())
            && let Ok(mut own) = project.audit_source(&AddRequest::new("."))
        {
            let files = audits.iter().flat_map(|it| &it.findings).map(|it| &it.file);
            let files: HashSet<_> = files.collect();
            own.findings.retain(|finding| !files.contains(&finding.file));
            own.audited.retain(|skill| !known.contains(&skill.name));
            own.refusals.clear();
            audits.push(own);
        }
        Ok(audits.into_iter().collect())
    }

    /// Like [`Project::diff_since`](crate::Project::diff_since), with the locks of a monorepo's members.
    pub fn diff_since(&self, reference: &str) -> Result<Outcome, Error> {
        let mut outcome = self.project()?.diff_since(reference)?;
        for member in self.members()? {
            outcome.absorb(member.project()?.diff_since(reference)?);
        }
        Ok(outcome)
    }

    fn shown(&self, path: &Path) -> String {
        let path = path.strip_prefix(self.root()).unwrap_or(path);
        skillhost_system::with_slashes(path)
    }
}

fn files_of(skill: &Skill) -> Result<SkillFiles, Error> {
    let mut files = SkillFiles::default();
    for path in skill.files()? {
        files.insert(&path, skill.read_file(&path)?, false)?;
    }
    Ok(files)
}
