//! A TARGET: a `.ho` file, a config, or the name of a bundled algorithm.

use std::path::{Path, PathBuf};

use super::bundled;
use super::config::Config;
use super::failure::Failure;
use super::settings::Settings;
use crate::lang::{self, Algorithm, Diagnostic, Source};

pub(crate) struct Target {
    pub algorithm: Algorithm,
    /// What the config says, if there is one.
    pub settings: Settings,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    pub warning: Option<String>,
}

impl Target {
    /// Adds to `files` each file that it reads or misses, whether or not it succeeds.
    pub fn load(target: &str, files: &mut Vec<PathBuf>) -> Result<Self, Failure> {
        let path = Path::new(target);
        files.push(path.to_owned());
        if !path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("toml"))
        {
            let (algorithm, file) = load_algorithm(target, Path::new(""))?;
            return Ok(Self {
                algorithm,
                settings: Settings::default(),
                files: file.into_iter().collect(),
                warning: passed_over(target, Path::new("")),
            });
        }
        let config = Config::read(path)?;
        let (name, span) = config.algorithm();
        files.push(config.folder().join(name));
        let (source, file) = find(name, config.folder(), |message| {
            Failure::at(config.source(), &Diagnostic::error(message, span))
        })?;
        let algorithm = lang::load(source)?;
        Ok(Self {
            settings: config.settings(&algorithm)?,
            algorithm,
            files: [path.to_owned()].into_iter().chain(file).collect(),
            warning: passed_over(name, config.folder()),
        })
    }
}

/// The file `name` in `folder`, with its path, or else the bundled algorithm of that name.
pub(crate) fn load_algorithm(
    name: &str,
    folder: &Path,
) -> Result<(Algorithm, Option<PathBuf>), Failure> {
    let (source, file) = find(name, folder, Failure::usage)?;
    Ok((lang::load(source)?, file))
}

fn find(
    name: &str,
    folder: &Path,
    missing: impl FnOnce(String) -> Failure,
) -> Result<(Source, Option<PathBuf>), Failure> {
    let path = folder.join(name);
    let absent = matches!(path.try_exists(), Ok(false));
    match bundled::text(name) {
        Some(text) if !path.is_file() => Ok((Source::new(name, text), None)),
        _ if absent => Err(missing(not_found(name, &path))),
        _ => Ok((Source::read(&path)?, Some(path))),
    }
}

/// A warning if `name` stands for a bundled algorithm though `name.ho` lies in `folder`.
pub(crate) fn passed_over(name: &str, folder: &Path) -> Option<String> {
    let path = folder.join(name);
    let local = path.with_added_extension("ho");
    (bundled::text(name).is_some() && !path.is_file() && local.is_file()).then(|| {
        format!(
            "`{name}` is the bundled algorithm, not your file `{}`; write `{name}.ho` for that",
            local.display()
        )
    })
}

fn not_found(name: &str, path: &Path) -> String {
    let with_ending = path.with_added_extension("ho").is_file();
    let meant = with_ending.then(|| format!("{name}.ho"));
    let advice = match meant.as_deref().or_else(|| bundled::nearest(name)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`heardof list` shows those".to_owned(),
    };
    format!(
        "there is no file `{}` and no bundled algorithm of that name; {advice}",
        path.display()
    )
}
