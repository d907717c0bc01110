//! Only the kernel can construct a proof. `scripts/plant-faults` asks the compiler to confirm it.

use syn::{Item, Visibility};

use crate::support::read;

#[test]
fn lemmas_and_theorems_have_private_fields_and_no_derived_constructor() {
    let file = syn::parse_file(&read("src/kernel/theorem.rs")).unwrap();
    let mut seen = Vec::new();
    for item in file.items {
        assert!(
            !matches!(item, Item::Mod(_)),
            "a module within it could reach the fields"
        );
        let Item::Struct(item) = item else { continue };
        let is_private = |field: &syn::Field| matches!(field.vis, Visibility::Inherited);
        assert!(item.fields.iter().all(is_private), "{}", item.ident);
        for derive in item.attrs.iter().filter(|it| it.path().is_ident("derive")) {
            let each = derive.parse_nested_meta(|it| {
                assert!(
                    it.path.is_ident("Clone") || it.path.is_ident("Debug"),
                    "{}",
                    item.ident
                );
                Ok(())
            });
            each.unwrap();
        }
        seen.push(item.ident.to_string());
    }
    for name in ["Kernel", "Lemma", "Theorem"] {
        assert!(seen.iter().any(|it| it == name), "{name} has moved");
    }
}

#[test]
fn the_kernel_stays_small_and_has_no_clock_thread_or_tuning() {
    let paths = std::fs::read_dir("src/kernel")
        .unwrap()
        .map(|it| it.unwrap().path());
    let paths = paths.map(|it| it.display().to_string());
    let code: String = paths
        .filter(|it| !it.ends_with("tests.rs"))
        .map(|it| read(&it))
        .collect();
    assert!(code.lines().count() < 1500, "{}", code.lines().count());
    for word in ["std::time", "std::thread", "crate::budget", "tracing"] {
        assert!(!code.contains(word), "{word}");
    }
}
