//! The plain skills of a large root, kept in the cache so that a process need not read them again.
//!
//! A skill is plain if it is reached by no link, and has no warning, requirement or policy file.
//! Each has a row with its name; the rest of its header is read when someone asks.
//!
//! A row counts only while its `SKILL.md` has the metadata that it had, so an edit shows at once.
//! No verdict of the gate is kept here.

use std::ffi::OsString;
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use skillhost_format::{CODEX_POLICY_FILE, Header, SKILL_FILE};
use skillhost_system::OpenFolder;
use skillhost_system::atomic::write_cached;

use super::read::{Found, WORTH_STORING, read};
use super::setting::Setting;
use crate::packed::Packed;
use crate::pieces::{Draft, Pieces, Span, stored_file};
use crate::skill::{Descriptor, OnDisk, Rows, Shape, Shelving};
use crate::stamp::{Stamp, is_settled};

/// How many headers are read together.
const PAGE: usize = 16;
/// The file is written again when more than one row in this many has come, gone or changed. Until
/// then those skills are read each time.
const PATIENCE: usize = 64;

pub(super) struct Shelf {
    setting: Setting,
    file: PathBuf,
    /// What [`Table::trust`] should be.
    trust: Option<u64>,
    pieces: Option<Pieces>,
    table: Table,
    pages: Vec<OnceLock<Vec<Descriptor>>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Table {
    /// By row, and in order: the path of its folder from the root, with `/`.
    folders: Packed,
    names: Packed,
    rows: Vec<Row>,
    pages: Vec<Span>,
    /// Only on-demand skills, which are stored read-only, are trusted without a look at each. This
    /// is the stamp of the receipts and of the root, with the entries that have no row.
    trust: Option<(u64, Vec<String>)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Row {
    #[serde(with = "postcard::fixint::le")]
    file_stamp: u64,
    #[serde(with = "postcard::fixint::le")]
    skill_stamp: u64,
    is_manual: bool,
}

/// The two paths of a row.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Folder,
    File,
}

impl Shelf {
    /// A damaged or missing file gives an empty shelf.
    pub(super) fn open(cache: &Path, setting: Setting) -> Self {
        let Setting { root, real, limits, installed } = &setting;
        let trust = installed.as_ref().filter(|_| root.is_on_demand()).and_then(|installed| {
            let folder = real.metadata().ok().filter(is_settled)?;
            Some(Stamp::default().number(installed.stamp()?).file(&folder).finish())
        });
        let file = stored_file(cache, &[&root.path, real], &format!("{limits:?}"));
        let (pieces, table) = Pieces::open(&file).ok().unzip();
        let table: Table = table.unwrap_or_default();
        let pages = (0..table.rows.len().div_ceil(PAGE)).map(|_| OnceLock::new()).collect();
        Self { setting, file, trust, pieces, table, pages }
    }

    pub(super) fn rows(&self) -> u32 {
        self.table.rows.len() as u32
    }

    pub(super) fn real_root(&self) -> &Path {
        &self.setting.real
    }

    /// The root's entries that have no row, if the root and its rows need not be looked at.
    pub(super) fn trusted(&self) -> Option<Vec<(OsString, FileType)>> {
        let (_, others) = self.table.trust.as_ref().filter(|it| Some(it.0) == self.trust)?;
        let listed = |name: &String| {
            Some((name.into(), self.setting.real.join(name).symlink_metadata().ok()?.file_type()))
        };
        others.iter().map(listed).collect()
    }

    /// Whether a row's skill is as it was, in the `root` of this shelf.
    pub(super) fn holds(&self, root: &OpenFolder, row: u32) -> bool {
        let below = |file| [self.folder(row), file].join("/");
        let stamp = root.marks(&below(SKILL_FILE)).map(|it| Stamp::default().numbers(it).finish());
        stamp == Some(self.row(row).file_stamp) && !root.has(&below(CODEX_POLICY_FILE))
    }

    pub(super) fn folder(&self, row: u32) -> &str {
        self.table.folders.get(row as usize)
    }

    pub(super) fn row_of(&self, folder: &str) -> Option<u32> {
        self.table.folders.find(folder).map(|row| row as u32).filter(|&row| row < self.rows())
    }

    /// The row whose folder or `SKILL.md` has this real path.
    pub(super) fn row_at(&self, real: &Path) -> Option<(u32, Part)> {
        let path = slashed(real.strip_prefix(&self.setting.real).ok()?)?;
        match path.strip_suffix(SKILL_FILE).and_then(|rest| rest.strip_suffix('/')) {
            Some(folder) => Some((self.row_of(folder)?, Part::File)),
            None => Some((self.row_of(&path)?, Part::Folder)),
        }
    }

    /// A folder's path as a row would have it, unless a link leads to it.
    pub(super) fn key(&self, path: &Path, real: &Path) -> Option<String> {
        let below = path.strip_prefix(&self.setting.root.path).ok()?;
        slashed(below).filter(|_| real.strip_prefix(&self.setting.real) == Ok(below))
    }

    /// Writes the file again if that is due, given the rows that held and the skills that were read.
    pub(super) fn refresh(&self, rows: &[u32], found: &[&Found]) {
        // Most roots are small, and every command passes here.
        if rows.len() + found.len() < WORTH_STORING {
            return;
        }
        let new: Vec<_> =
            found.iter().filter_map(|it| Some((self.plain_folder(it)?, it))).collect();
        let count = rows.len() + new.len();
        let changes = new.len() + self.table.rows.len() - rows.len();
        let may_be_trusted =
            self.trust.is_some() && self.trust != self.table.trust.as_ref().map(|it| it.0);
        if count < WORTH_STORING || changes <= count / PATIENCE && !may_be_trusted {
            return;
        }
        let kept =
            rows.iter().map(|&at| (self.folder(at), &self.descriptor(at).header, self.row(at)));
        let new = new.iter().map(|(folder, Found { header, place, .. })| {
            let skill_stamp = place.skill_stamp(header);
            (
                &**folder,
                header,
                Row { file_stamp: place.stamp, skill_stamp, is_manual: header.manual },
            )
        });
        let mut all: Vec<_> = kept.chain(new).collect();
        all.sort_by_key(|(folder, ..)| *folder);
        if let Err(error) = self.write(&all) {
            tracing::debug!(%error, "the headers were not stored");
        }
    }

    fn write(&self, skills: &[(&str, &Header, Row)]) -> io::Result<()> {
        let (mut draft, mut table) = (Draft::default(), Table::default());
        for page in skills.chunks(PAGE) {
            for (folder, header, row) in page {
                table.folders.push(folder);
                table.names.push(&header.name);
                table.rows.push(*row);
            }
            let headers: Vec<_> = page.iter().map(|(_, header, _)| header.as_plain()).collect();
            table.pages.push(draft.add(&headers)?);
        }
        table.trust = self.trust.and_then(|trust| {
            let name =
                |entry: io::Result<std::fs::DirEntry>| entry.ok()?.file_name().into_string().ok();
            let mut others: Vec<_> =
                self.setting.real.read_dir().ok()?.map(name).collect::<Option<_>>()?;
            others.retain(|name| table.folders.find(name).is_none());
            Some((trust, others))
        });
        write_cached(&self.file, &draft.finish(&table)?)
    }

    fn plain_folder(&self, skill: &Found) -> Option<String> {
        let (Found { header, place, .. }, Setting { root, installed, .. }) = (skill, &self.setting);
        header
            .as_plain()
            .filter(|_| skill.is_plain && place.is_settled && place.shape == Shape::Folder)?;
        // What no receipt covers must not be trusted.
        if root.is_on_demand() {
            installed.as_ref()?.pack_of(&place.path)?;
        }
        let is_own_file = place.real_file() == place.real_folder().join(SKILL_FILE);
        self.key(place.folder()?, place.real_folder()).filter(|_| is_own_file)
    }

    fn row(&self, row: u32) -> Row {
        self.table.rows.get(row as usize).copied().unwrap_or_default()
    }

    fn skill_md(&self, root: &Path, row: u32) -> PathBuf {
        let mut file = root.to_owned();
        file.extend(self.folder(row).split('/').chain([SKILL_FILE]));
        file
    }

    fn page(&self, page: usize) -> Vec<Descriptor> {
        let stored = self.pieces.as_ref().zip(self.table.pages.get(page));
        let stored = stored.and_then(|(pieces, span)| pieces.piece(span).ok()?.decode().ok());
        let stored: Vec<Option<_>> = stored.unwrap_or_else(|| {
            // The next process writes it anew.
            fs_err::remove_file(&self.file).ok();
            Vec::new()
        });
        let mut stored = stored.into_iter();
        let describe = |row: usize| {
            let (row, Setting { root, real, .. }) = (row as u32, &self.setting);
            let real = self.skill_md(real, row);
            let folder = real.parent().unwrap_or(&real);
            let mut place =
                OnDisk::new(self.skill_md(&root.path, row), &real, folder, Shape::Folder);
            (place.stamp, place.is_settled) = (self.row(row).file_stamp, true);
            let header = stored.next().flatten().map(Header::from_plain);
            self.setting.describe(header.unwrap_or_else(|| self.read_again(row, &place)), place)
        };
        (page * PAGE..self.table.rows.len().min((page + 1) * PAGE)).map(describe).collect()
    }

    /// The header of a row whose page is damaged. What the gate has judged stays as it was.
    fn read_again(&self, row: u32, place: &OnDisk) -> Header {
        let metadata = place.real_file().symlink_metadata().ok();
        let found = metadata.and_then(|it| read(place.clone(), &it, &self.setting.limits).ok());
        let (name, is_manual) = (self.name(row), self.is_manual(row));
        let is_as_judged = |header: &Header| {
            header.name == name && header.manual == is_manual && header.as_plain().is_some()
        };
        found.map(|found| found.header).filter(is_as_judged).unwrap_or_else(|| {
            Header::from_plain(([name, name, ""].map(String::from), [is_manual, false, false]))
        })
    }
}

impl Rows for Shelf {
    fn shelving(&self) -> Shelving {
        self.setting.shelving()
    }

    fn name(&self, row: u32) -> &str {
        self.table.names.get(row as usize)
    }

    fn is_manual(&self, row: u32) -> bool {
        self.row(row).is_manual
    }

    fn stamp(&self, row: u32) -> u64 {
        self.row(row).skill_stamp
    }

    fn descriptor(&self, row: u32) -> &Descriptor {
        let (page, at) = (row as usize / PAGE, row as usize % PAGE);
        &self.pages[page].get_or_init(|| self.page(page))[at]
    }
}

fn slashed(path: &Path) -> Option<String> {
    Some(path.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}
