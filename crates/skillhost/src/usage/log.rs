//! The counts on disk: in the user's state, a folder for each workspace and a file for each skill.
//!
//! An agent's hook records loads, and the agent waits for it. So a load rewrites one short line in
//! place, under that file's own lock, and does not wait for the disk. After a power cut a file may
//! be damaged, which loses one skill's count and nothing else.

use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use fs_err::File;
use serde::{Deserialize, Serialize};
use skillhost_format::{Diagnostic, Digest, decode, normalize_name};

use super::snapshot::{Loads, UsageSnapshot};
use crate::error::Error;
use crate::workspace::Workspace;

/// A change to the format takes a new number.
const FOLDER: &str = "usage-v1";
/// Comes before a skill's name, since Windows allows no file to be called `con` or `aux`.
const PREFIX: &str = "skill-";
/// Past this many skills in one workspace, those that were loaded longest ago are forgotten.
const MOST_SKILLS: usize = 4_000;
/// Far more than a record takes.
const MOST_BYTES: u64 = 1_024;

/// Where one user's loads of skills in one workspace are counted, from [`Workspace::usage_log`].
///
/// It holds names, counts and times, and nothing else. Any number of threads and processes may
/// use it at once.
///
/// ```
/// use skillhost::{UserDirs, Workspace};
///
/// let (folder, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
/// let workspace = Workspace::at(&folder)?.with_user(UserDirs::new(home.path(), home.path()));
///
/// let log = workspace.usage_log()?;
/// log.record("refunds")?;
/// assert_eq!(log.snapshot()?.loads("refunds"), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct UsageLog {
    folder: PathBuf,
}

/// What one file holds, as JSON.
#[derive(Serialize, Deserialize)]
struct Record {
    loads: u64,
    /// In seconds since 1970.
    last_used: u64,
}

impl Workspace {
    /// The count of the skills that are loaded here. It needs [`Workspace::with_user`].
    pub fn usage_log(&self) -> Result<UsageLog, Error> {
        let key = Digest::of_path(self.root()).hex();
        let state = &self.user().ok_or(Error::NoUser)?.state;
        Ok(UsageLog { folder: state.join(FOLDER).join(&key[..32]) })
    }
}

impl UsageLog {
    /// Counts one load of a skill, now. The name is normalised, and is not looked up in any catalog.
    pub fn record(&self, name: &str) -> Result<(), Error> {
        let unknown = || Error::UnknownSkill { name: name.to_owned(), nearest: Vec::new() };
        let name = normalize_name(name).ok_or_else(unknown)?;
        let path = self.folder.join(format!("{PREFIX}{name}"));
        if !path.exists() {
            fs_err::create_dir_all(&self.folder)?;
            self.make_room()?;
        }
        let mut file = File::options().read(true).write(true).create(true).open(path)?;
        file.file().lock()?;
        let written = add_one(&mut file);
        // Closing is not enough while a process that another thread starts has a copy of the file.
        file.file().unlock()?;
        tracing::debug!(skill = name, "counted a load");
        Ok(written?)
    }

    /// The counts as they are now.
    pub fn snapshot(&self) -> Result<UsageSnapshot, Error> {
        let mut snapshot = UsageSnapshot::default();
        for (name, path) in self.files()? {
            let bytes = read_shared(&path)?;
            // A file is empty between its creation and its first record.
            if bytes.is_empty() {
                continue;
            }
            match parse(&bytes) {
                Ok(loads) => drop(snapshot.skills.insert(name, loads)),
                Err(cause) => {
                    let message =
                        format!("the count of `{name}` is damaged, and is taken as zero: {cause}");
                    snapshot
                        .diagnostics
                        .push(Diagnostic::warning("damaged-count", message).in_file(path));
                }
            }
        }
        Ok(snapshot)
    }

    /// Each skill's name and file.
    fn files(&self) -> io::Result<Vec<(String, PathBuf)>> {
        let entries = match fs_err::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let named = entries.flatten().filter_map(|entry| {
            Some((entry.file_name().to_str()?.strip_prefix(PREFIX)?.to_owned(), entry.path()))
        });
        Ok(named.collect())
    }

    /// Forgets a tenth of a full folder, so that this work is seldom needed.
    fn make_room(&self) -> io::Result<()> {
        let mut files = self.files()?;
        if files.len() >= MOST_SKILLS {
            files.sort_by_cached_key(|(_, path)| path.metadata().and_then(|it| it.modified()).ok());
            for (_, path) in &files[..files.len() - MOST_SKILLS * 9 / 10] {
                // Another process may be making room too.
                fs_err::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

fn add_one(file: &mut File) -> io::Result<()> {
    let loads = parse(&read(file)?).map_or(0, |loads| loads.count).saturating_add(1);
    let last_used = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let line = serde_json::to_string(&Record { loads, last_used })? + "\n";
    file.rewind()?;
    file.write_all(line.as_bytes())?;
    file.set_len(line.len() as u64)
}

/// Reads a file between two writes. One that was forgotten meanwhile is empty.
fn read_shared(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    file.file().lock_shared()?;
    let bytes = read(&mut file);
    file.file().unlock()?;
    bytes
}

fn read(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn parse(bytes: &[u8]) -> Result<Loads, Box<dyn std::error::Error>> {
    let Record { loads, last_used } = serde_json::from_str(&decode(bytes)?)?;
    let last = UNIX_EPOCH.checked_add(Duration::from_secs(last_used));
    Ok(Loads { count: loads, last: last.ok_or("its time is out of range")? })
}
