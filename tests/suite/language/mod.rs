//! The language: what is accepted and what it means, what is rejected and how.

mod choices;
mod diagnostics;
mod faults;
mod limits;
mod meaning;
mod recovery;
mod saved_files;
mod warnings;

use crate::support::{Ran, Scratch, command, run};

/// `heardof check file.ho`, from the file's own folder so that messages hold no other path.
fn check(content: impl AsRef<[u8]>) -> Ran {
    let scratch = Scratch::new();
    scratch.write("file.ho", content);
    run(command(&["check", "file.ho"]).current_dir(scratch.root()))
}
