//! No two files import each other. A name counts as an import of the file that defines it,
//! whichever module re-exports it.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::Visit;
use syn::{Item, UseTree, Visibility};

use super::layout::sources;

/// The folders in which some files still import each other. This list may only shrink.
const FOLDERS_WITH_CYCLES: &[&str] = &["logic"];

type Path = Vec<String>;

#[derive(Default)]
struct File {
    defined: BTreeSet<String>,
    /// What each `use` binds.
    aliases: BTreeMap<String, Path>,
    globs: Vec<Path>,
    /// The paths in its code, and those that it imports for itself rather than to export them.
    mentioned: Vec<Path>,
}

impl File {
    fn add_use(&mut self, mut path: Path, tree: &UseTree, is_private: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_private);
            }
            UseTree::Group(group) => {
                return (group.items.iter())
                    .for_each(|it| self.add_use(path.clone(), it, is_private));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        self.mentioned.extend(is_private.then(|| path.clone()));
        self.aliases
            .insert(alias.unwrap_or_else(|| path.last().unwrap().clone()), path);
    }
}

impl Visit<'_> for File {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            // Inline modules hold unit tests.
            Item::Mod(_) => return,
            Item::Use(it) => {
                return self.add_use(
                    Path::new(),
                    &it.tree,
                    matches!(it.vis, Visibility::Inherited),
                );
            }
            Item::Const(it) => Some(&it.ident),
            Item::Enum(it) => Some(&it.ident),
            Item::Fn(it) => Some(&it.sig.ident),
            Item::Static(it) => Some(&it.ident),
            Item::Struct(it) => Some(&it.ident),
            Item::Trait(it) => Some(&it.ident),
            Item::Type(it) => Some(&it.ident),
            _ => None,
        };
        self.defined.extend(name.map(ToString::to_string));
        syn::visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        (self.mentioned).push(
            path.segments
                .iter()
                .map(|it| it.ident.to_string())
                .collect(),
        );
        syn::visit::visit_path(self, path);
    }
}

/// Each file under the path of its module.
struct Crate(BTreeMap<Path, File>);

impl Crate {
    fn parse<'a>(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let files = sources.into_iter().map(|(name, text)| {
            let steps = name.trim_end_matches(".rs").split('/');
            let module = steps
                .filter(|it| !["mod", "lib"].contains(it))
                .map(String::from);
            let mut file = File::default();
            file.visit_file(&syn::parse_file(text).unwrap());
            (module.collect(), file)
        });
        Self(files.collect())
    }

    /// The module that defines the item which `path` names in `module`. `seen` ends the search
    /// where globs or aliases lead back to each other.
    fn definer(
        &self,
        module: &[String],
        path: &[String],
        seen: &mut BTreeSet<(Path, Path)>,
    ) -> Option<Path> {
        let ((first, rest), file) = (path.split_first()?, self.0.get(module)?);
        if path.len() > 12 || !seen.insert((module.to_vec(), path.to_vec())) {
            return None;
        }
        let child = [module, &path[..1]].concat();
        match first.as_str() {
            "crate" => self.definer(&[], rest, seen),
            "self" => self.definer(module, rest, seen),
            "super" => self.definer(module.split_last()?.1, rest, seen),
            _ if !rest.is_empty() && self.0.contains_key(&child) => {
                self.definer(&child, rest, seen)
            }
            _ if file.defined.contains(first) => Some(module.to_vec()),
            _ => match file.aliases.get(first) {
                Some(target) => self.definer(module, &[target, rest].concat(), seen),
                None => (file.globs.iter())
                    .filter(|glob| {
                        glob[0] != *first && !file.globs.iter().any(|it| it[0] == *first)
                    })
                    .find_map(|glob| self.definer(module, &[glob, path].concat(), seen)),
            },
        }
    }

    fn cycles(&self) -> Vec<(String, String)> {
        let mut imports = BTreeSet::new();
        for (module, file) in &self.0 {
            let definers = (file.mentioned.iter())
                .filter_map(|path| self.definer(module, path, &mut BTreeSet::new()));
            imports.extend(definers.map(|definer| (module.join("/"), definer.join("/"))));
        }
        let mutual =
            |(a, b): &&(String, String)| a < b && imports.contains(&(b.clone(), a.clone()));
        imports.iter().filter(mutual).cloned().collect()
    }
}

#[test]
fn a_cycle_is_seen_through_re_exports_and_a_re_export_is_none() {
    let cycles = |second: &str| {
        let files = [
            ("lib.rs", "mod m;"),
            (
                "m/mod.rs",
                "mod a; mod b; pub use a::*; pub use b::B as Renamed; pub struct Shared;",
            ),
            ("m/a.rs", "use super::{Renamed, Shared}; pub fn f() {}"),
            ("m/b.rs", second),
        ];
        Crate::parse(files).cycles()
    };
    assert_eq!(cycles("pub struct B(super::Shared);"), []);
    let mutual = [("m/a".to_owned(), "m/b".to_owned())];
    assert_eq!(cycles("pub struct B; fn g() { crate::m::f() }"), mutual);
    assert_eq!(
        cycles("use super::a; pub struct B; fn g() { a::f() }"),
        mutual
    );
}

#[test]
fn no_two_files_import_each_other() {
    let sources = sources();
    let cycles = Crate::parse(sources.iter().map(|(name, text)| (&**name, &**text))).cycles();
    let is_in = |folder: &str, (a, b): &(String, String)| {
        [a, b]
            .iter()
            .all(|it| format!("{it}/").starts_with(&format!("{folder}/")))
    };
    let (known, new): (Vec<_>, Vec<_>) =
        (cycles.iter()).partition(|cycle| FOLDERS_WITH_CYCLES.iter().any(|it| is_in(it, cycle)));
    println!("in the listed folders: {known:?}");
    assert!(new.is_empty(), "these import each other: {new:?}");
}
