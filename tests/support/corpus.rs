//! Real public skills, which are other people's work and so are not in this repository.

use std::env;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::OnceLock;

use serde_json::Value;

pub struct Corpus {
    /// Holds `skills.tar.gz`, `expected.jsonl`, `routing.jsonl` and `community.tsv`.
    pub folder: PathBuf,
    /// The archive, unpacked once for all tests. Do not write there.
    pub skills: PathBuf,
}

/// The corpus in `SKILLHOST_CORPUS` or `../shared/corpus`. Without it the test should return.
///
/// A skipped test passes, so a corpus that moved could go unnoticed. The test therefore fails if
/// the variable names no corpus, or if `CI` is set and `../shared` is there without one.
pub fn corpus() -> Option<&'static Corpus> {
    static CORPUS: OnceLock<Option<Corpus>> = OnceLock::new();
    let corpus = CORPUS.get_or_init(unpack).as_ref();
    if corpus.is_none() {
        crate::programs::skipped("there is no corpus");
    }
    corpus
}

impl Corpus {
    /// The lines of one of the `.jsonl` files.
    pub fn records(&self, file: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.folder.join(file)).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn unpack() -> Option<Corpus> {
    let (named, shared) = (env::var_os("SKILLHOST_CORPUS"), crate::checkout().join("../shared"));
    let is_expected = named.is_some() || (env::var_os("CI").is_some() && shared.exists());
    let folder = named.map_or_else(|| shared.join("corpus"), PathBuf::from);
    let archive = match File::open(folder.join("skills.tar.gz")) {
        Ok(archive) => archive,
        Err(error) if is_expected => panic!("no corpus in {}: {error}", folder.display()),
        Err(_) => return None,
    };
    let name = format!("corpus-{}", archive.metadata().unwrap().len());
    let skills = crate::binary().with_file_name(name);
    if !skills.exists() {
        let staged = tempfile::tempdir_in(skills.parent().unwrap()).unwrap();
        tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(&staged).unwrap();
        // Another test binary may have got there first.
        assert!(fs::rename(&staged, &skills).is_ok() || skills.exists());
    }
    Some(Corpus { folder, skills })
}
