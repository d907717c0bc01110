//! Files that appear whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::failure::Failure;

/// Refuses, before any work is done, a path that cannot be written or that is one of `inputs`.
pub(crate) fn check_writable(path: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Failure::usage(format!("cannot write {}: {cause}", path.display()))
    };
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        Err(refuse(&"it is a folder"))
    } else if is_stream(path) {
        Ok(())
    } else if let Some(folder) = path
        .parent()
        .filter(|folder| *folder != "" && !folder.is_dir())
    {
        Err(refuse(&format!("there is no folder {}", folder.display())))
    } else if path.exists() && inputs.iter().any(|input| identity(input) == identity(path)) {
        Err(refuse(&"it is an input of this command"))
    } else {
        draft_beside(&resolved(path))
            .map(drop)
            .map_err(|error| refuse(&error.kind()))
    }
}

/// Refuses to replace a file that the user did not name, unless its text shows that we wrote it.
pub(crate) fn check_replaceable(
    path: &Path,
    flag: &str,
    is_ours: impl FnOnce(&str) -> bool,
) -> Result<(), Failure> {
    let is_absent = path.symlink_metadata().is_err();
    // Reading a pipe could wait for ever, and version control may have changed the line ends.
    let text = || fs::read_to_string(Some(path).filter(|path| path.is_file())?).ok();
    if is_absent || text().is_some_and(|text| is_ours(&text.replace("\r\n", "\n"))) {
        return Ok(());
    }
    Err(Failure::usage(format!(
        "will not replace {}, which heardof did not write or which was edited since; move it, or choose another `{flag}`",
        path.display()
    )))
}

/// Replaces the file in one step, keeping its permissions and any symbolic link to it.
pub(crate) fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Failure> {
    let written = match is_stream(path) {
        true => append(path, content.as_ref()),
        false => replace(&resolved(path), content.as_ref()),
    };
    written.map_err(|error| Failure::fault(format!("cannot write {}: {error}", path.display())))
}

pub(crate) fn create_folder(path: &Path) -> Result<(), Failure> {
    fs::create_dir_all(path).map_err(|error| {
        Failure::usage(format!(
            "cannot make the folder {}: {error}",
            path.display()
        ))
    })
}

/// A pipe, a device, or a name such as /dev/stdout for a file that is open already.
fn is_stream(path: &Path) -> bool {
    let open = ["/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|name| path.starts_with(name));
    open || fs::metadata(path).is_ok_and(|file| !file.is_file())
}

fn append(path: &Path, content: &[u8]) -> io::Result<()> {
    match fs::File::options()
        .append(true)
        .open(path)?
        .write_all(content)
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".heardof-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(path))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = draft_beside(path)?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(content)?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}
