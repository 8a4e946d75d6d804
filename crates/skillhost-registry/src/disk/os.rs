//! What differs between systems.

use std::fs::{Metadata, Permissions};
use std::io;
use std::path::Path;

/// Swaps two entries in one step. `false` means that this system or file system cannot.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub(super) fn exchange(a: &Path, b: &Path) -> io::Result<bool> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    use rustix::io::Errno;

    match renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE) {
        Ok(()) => Ok(true),
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP | Errno::XDEV) => Ok(false),
        Err(errno) => {
            let error = io::Error::from(errno);
            Err(io::Error::new(
                error.kind(),
                format!("failed to replace `{}`: {error}", b.display()),
            ))
        }
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(super) fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
    Ok(false)
}

#[cfg(unix)]
pub(super) use fs_err::{os::unix::fs::symlink, remove_file as remove_link};
#[cfg(windows)]
pub(super) use fs_err::{os::windows::fs::symlink_dir as symlink, remove_dir as remove_link};

/// Whether making a link failed because there are no links here, or none for this user.
pub(super) fn means_no_links(error: &io::Error) -> bool {
    cfg!(windows)
        || matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported)
}

#[cfg(unix)]
pub(super) fn with_read_only(permissions: Permissions, read_only: bool) -> Permissions {
    use std::os::unix::fs::PermissionsExt;

    // `set_readonly(false)` would let everyone write, not only the owner.
    let mode = permissions.mode();
    Permissions::from_mode(if read_only { mode & !0o222 } else { mode | 0o200 })
}

#[cfg(not(unix))]
pub(super) fn with_read_only(mut permissions: Permissions, read_only: bool) -> Permissions {
    permissions.set_readonly(read_only);
    permissions
}

/// The permissions that `old` has, but executable as `new` is; `None` if `new` has them already.
#[cfg(unix)]
pub(super) fn with_access_of(old: &Metadata, new: &Metadata) -> Option<Permissions> {
    use std::os::unix::fs::PermissionsExt;

    let [was, is] = [old, new].map(|metadata| metadata.permissions().mode() & 0o7777);
    let mode = match (was & 0o100, is & 0o100) {
        // We must be able to move and empty a folder.
        _ if old.is_dir() => was | 0o700,
        (0, 0o100) => was | ((was & 0o444) >> 2),
        (0o100, 0) => was & !0o111,
        _ => was & 0o777,
    };
    (mode != is).then(|| Permissions::from_mode(mode))
}

#[cfg(not(unix))]
pub(super) fn with_access_of(_: &Metadata, _: &Metadata) -> Option<Permissions> {
    None
}
