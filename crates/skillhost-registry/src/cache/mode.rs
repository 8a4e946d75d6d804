//! The executable bit, where the system has one.

use std::fs::Metadata;
use std::io;
use std::path::Path;

/// Fails if the file exists.
pub(crate) fn create_file(path: &Path, executable: bool) -> io::Result<fs_err::File> {
    let mut options = fs_err::OpenOptions::new();
    #[cfg(unix)]
    fs_err::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if executable { 0o777 } else { 0o666 },
    );
    #[cfg(not(unix))]
    let _ = executable;
    options.write(true).create_new(true).open(path)
}

#[cfg(unix)]
pub(crate) fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
pub(crate) fn is_executable(_: &Metadata) -> bool {
    false
}
