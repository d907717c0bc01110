//! The build script: lists the files of `algorithms/` for the binary to include.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=algorithms");
    let mut entries = String::new();
    for prefix in ["", "broken/"] {
        let mut names = Vec::new();
        let files = fs::read_dir(format!("algorithms/{prefix}"));
        for file in files.into_iter().flatten() {
            let file = file?.file_name().to_string_lossy().into_owned();
            let name = file.strip_suffix(".ho").filter(|_| !file.starts_with('.'));
            names.extend(name.map(|name| format!("{prefix}{name}")));
        }
        names.sort();
        for name in names {
            let path = format!("/algorithms/{name}.ho");
            let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))");
            entries += &format!("({name:?}, {text}),\n");
        }
    }
    let list = PathBuf::from(env::var("OUT_DIR")?).join("bundled.rs");
    Ok(fs::write(list, format!("&[\n{entries}]\n"))?)
}
