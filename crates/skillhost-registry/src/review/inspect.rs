//! Holding skills to `deny` and `signers`. Every audit and every install goes through here.

use std::collections::BTreeSet;

use rayon::prelude::*;
use skillhost_format::{Diagnostic, Hint, LockedPack, LockedSkill, Pin};
use skillhost_system::real_path;

use super::audit::{Audit, AuditedSkill};
use super::authority::{Authority, Owner};
use super::finding::Finding;
use super::scan::{keep_new, licence_of, scan};
use super::signature::{Signature, verify};
use crate::address::is_path;
use crate::content::{Content, FileEntry, Files};
use crate::error::{ProjectError, ProjectResult, abridged, with_hint};
use crate::index::COMMUNITY;
use crate::resolve::{Rules, Scope};
use crate::shell::quoted;

/// A skill to look at.
pub(crate) struct Subject {
    /// As an agent would read them: renamed and patched.
    pub(crate) files: Files,
    /// From the workspace, or from the top of its source.
    pub(crate) folder: String,
    /// Its files at an earlier version, whose findings are no news.
    pub(crate) earlier: Option<Files>,
    pub(crate) has_local_edits: bool,
}

impl Subject {
    pub(crate) fn new(files: Files, folder: &str) -> Self {
        Self { files, folder: folder.into(), earlier: None, has_local_edits: false }
    }
}

/// What came of looking at skills of one pack.
#[derive(Default)]
pub(crate) struct Inspection {
    /// One for each skill, in the order asked.
    pub(crate) audits: Vec<Audit>,
    pub(crate) refusals: Vec<ProjectError>,
    /// What the lock should record. It is committed, so the user's own policy has no part in it.
    pub(crate) signers: Vec<String>,
}

impl Inspection {
    pub(crate) fn into_audit(self) -> Audit {
        let refusals = self.refusals.iter().map(refusal).collect();
        self.audits.into_iter().chain([Audit { refusals, ..Audit::default() }]).collect()
    }
}

/// An error of the policy's, for a command that only looks.
pub(crate) fn refusal(error: &ProjectError) -> Diagnostic {
    Diagnostic::error(error.code(), with_hint(error))
}

/// What the policies ask of a pack.
pub(crate) struct Demands {
    pub(crate) denials: bool,
    pub(crate) signatures: bool,
}

pub(crate) fn demands(scope: Scope, pack: &LockedPack) -> ProjectResult<Demands> {
    let authorities = Authority::of_pack(scope, pack)?;
    Ok(Demands {
        denials: authorities.iter().any(|authority| !authority.policy.deny.is_empty()),
        signatures: authorities.iter().any(Authority::wants_signatures),
    })
}

/// Looks at some of a pack's skills, which `read` is asked for one by one.
pub(crate) fn inspect(
    scope: Scope,
    pack: &LockedPack,
    skills: &[&LockedSkill],
    read: impl Fn(&LockedSkill) -> ProjectResult<Subject> + Sync,
) -> ProjectResult<Inspection> {
    let authorities = Authority::of_pack(scope, pack)?;
    let mut inspection = Inspection::default();
    let mut signatures = vec![None; skills.len()];
    for authority in &authorities {
        check_signatures(scope, authority, (pack, skills), &mut signatures, &mut inspection)?;
    }
    let limits = &scope.fetcher.context().limits;
    let looked = skills.par_iter().zip(signatures).map(|(skill, signature)| {
        let subject = read(skill)?;
        let names = (skill.name.as_str(), skill.source_name());
        let mut audit = audit_of(scope, &authorities, pack.pin.location(), names, &subject);
        for audited in &mut audit.audited {
            audited.pack = Some(pack.name.clone());
            signature.iter().for_each(|signature| audited.signature.clone_from(signature));
            if skill.patch.is_some() {
                audited.signature.modified_by("a patch");
            } else if subject.has_local_edits {
                audited.signature.modified_by("local edits");
            }
        }
        let is_refused = |it: &&Finding| authorities.iter().any(|authority| authority.refuses(it));
        let refused: Vec<_> = audit.findings.iter().filter(is_refused).cloned().collect();
        if let Some(earlier) = &subject.earlier {
            keep_new(&mut audit.findings, earlier, limits);
        }
        Ok((audit, refused))
    });
    let (audits, refused): (Vec<_>, Vec<_>) =
        looked.collect::<ProjectResult<Vec<_>>>()?.into_iter().unzip();
    for authority in &authorities {
        let refused: Vec<_> = refused.iter().flatten().filter(|it| authority.refuses(it)).collect();
        if !refused.is_empty() {
            inspection.refusals.push(denied(scope, authority, pack, &refused));
        }
    }
    Ok(Inspection { audits, ..inspection })
}

/// Looks at a skill that is of no pack. Nothing refuses it, but its findings can be accepted.
pub(crate) fn inspect_own(scope: Scope, name: &str, subject: &Subject) -> ProjectResult<Audit> {
    let audit = audit_of(scope, &Authority::all(scope, ".", None)?, ".", (name, name), subject);
    Ok([audit].into_iter().collect())
}

fn audit_of(
    scope: Scope,
    authorities: &[Authority],
    source: &str,
    (name, source_name): (&str, &str),
    Subject { files, folder, earlier, .. }: &Subject,
) -> Audit {
    let limits = &scope.fetcher.context().limits;
    let file_at = |path: &str| match folder.trim_end_matches('/') {
        "" | "." => path.to_owned(),
        folder => format!("{folder}/{path}"),
    };
    let real = is_path(source).then(|| real_path(&scope.base().join(source)).ok()).flatten();
    let absolute_source = real.map_or(source.into(), |real| real.display().to_string());
    // Most skills of an update have not changed, and then only a `deny` needs their findings.
    let is_known = earlier.as_ref() == Some(files)
        && authorities.iter().all(|authority| authority.policy.deny.is_empty());
    let mut findings = if is_known { Vec::new() } else { scan(name, files, limits) };
    for finding in &mut findings {
        finding.file = file_at(&finding.path);
        (finding.source, finding.source_name) = (source.into(), source_name.into());
        finding.absolute_source.clone_from(&absolute_source);
        finding.accepted = authorities.iter().any(|authority| authority.accepts(finding))
            && !authorities.iter().any(|authority| authority.refuses(finding));
    }
    let links = files.iter().filter(|(_, entry)| matches!(entry, FileEntry::Link(_)));
    let unread = links.map(|(path, _)| {
        Diagnostic::warning("unread", "is a link, and was not followed").in_file(file_at(path))
    });
    let (licence, signature) = (licence_of(files, limits), Signature::unchecked(files));
    let audited = vec![AuditedSkill { name: name.into(), pack: None, licence, signature }];
    Audit { findings, audited, unread: unread.collect(), refusals: Vec::new() }
}

/// A lock can claim any signer, so the signatures are checked each time, on upstream's own bytes.
fn check_signatures(
    scope: Scope,
    authority: &Authority,
    (pack, skills): (&LockedPack, &[&LockedSkill]),
    signatures: &mut [Option<Signature>],
    inspection: &mut Inspection,
) -> ProjectResult<()> {
    let Some(trust) = authority.trust()? else { return Ok(()) };
    let stored = scope.fetcher.fetch_locked(&pack.pin, skills)?;
    let remainders = scope.fetcher.remainders(&pack.pin, skills, &stored)?;
    let verified = stored.into_par_iter().zip(remainders).map(|(stored, remainder)| {
        Ok(verify(&Content::Stored(stored).into_files()?, &remainder, &trust))
    });
    let verified = verified.collect::<ProjectResult<Vec<_>>>()?;
    let (mut problems, mut signers) = (Vec::new(), BTreeSet::new());
    for ((skill, verified), known) in skills.iter().zip(verified).zip(signatures) {
        match verified {
            Ok(signed) => {
                if skill.patch.is_some() && authority.owner == Owner::User {
                    problems.push(format!("`{}` is changed by this workspace's patch", skill.name));
                }
                let signature = Signature::verified(&signed);
                signers.extend(signature.signer.clone());
                known.get_or_insert(signature);
            }
            Err(fault) => {
                problems.push(format!("`{}` {fault}", skill.name));
                *known = Some(Signature::failed(&fault));
            }
        }
    }
    if !problems.is_empty() {
        let (pack, whose) = (pack.name.clone(), authority.owner.whose());
        let problems = abridged(problems, MOST_REASONS);
        inspection.refusals.push(ProjectError::Unsigned { pack, whose, problems });
    } else if authority.owner != Owner::User {
        inspection.signers = signers.into_iter().collect();
    }
    Ok(())
}

const MOST_REASONS: usize = 10;

fn denied(
    scope: Scope,
    authority: &Authority,
    pack: &LockedPack,
    findings: &[&Finding],
) -> ProjectError {
    let owner = authority.owner;
    // The command must run beside the manifest that refuses, so paths must start there too.
    let above = (owner == Owner::Enclosing).then_some(authority.folder);
    let place =
        above.map(|it| format!("-C {} ", quoted(&it.to_string_lossy()))).unwrap_or_default();
    let spelled = |location: &str| {
        let folder = above.filter(|_| is_path(location));
        let spellings = folder.and_then(|folder| Rules(scope).spellings(location, folder).ok());
        spellings.into_iter().flatten().next().unwrap_or_else(|| location.into())
    };
    let is_global = owner == Owner::User || scope.workspace().is_none();
    let flag = if is_global { " --global" } else { "" };
    let is_patched = |finding: &&Finding| {
        pack.items().any(|skill| skill.name == finding.skill && skill.patch.is_some())
    };
    let mut hint = format!(
        "once you have read them, `skillhost {place}audit {} --accept{flag}` accepts them",
        as_typed(pack, spelled)
    );
    if findings.iter().any(is_patched) {
        hint += "; if a patch that you are making brings one, audit that skill by its name";
    }
    ProjectError::Denied {
        pack: pack.name.clone(),
        whose: owner.whose(),
        findings: abridged(findings.iter().map(ToString::to_string).collect(), MOST_REASONS),
        hint,
    }
}

/// The arguments that name exactly this state of a pack, and these skills of it.
fn as_typed(pack: &LockedPack, spelled: impl Fn(&str) -> String) -> String {
    let mut words = match (&pack.registry, &pack.version, &pack.pin) {
        (Some(registry), version, _) => {
            let version = version.as_ref().map(|it| format!("@{it}")).unwrap_or_default();
            let mut words = vec![format!("{}{version}", pack.name)];
            if registry != COMMUNITY {
                words.extend(["--registry".into(), spelled(registry)]);
            }
            words
        }
        (None, _, Pin::Git { url, commit }) => vec![spelled(url), "--rev".into(), commit.clone()],
        (None, _, pin) => vec![spelled(pin.location())],
    };
    if let Some(path) = pack.path.as_ref().filter(|_| pack.registry.is_none()) {
        words.extend(["--path".into(), path.clone()]);
    }
    if let Some(only) = pack.only.as_ref().filter(|only| !only.is_empty()) {
        words.extend(["--skill".into(), only.join(",")]);
    }
    if pack.parts.is_some() {
        words.extend(["--whole".into()]);
        words.extend(pack.registry.is_none().then(|| format!("--name={}", pack.name)));
    }
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}
