//! Any text is an algorithm or gets a message, and how it was saved does not change which.
//! Reading goes on after an error: each message has a place, and a mistake hides no later one.
//!
//! From the root of the repository, with `cargo-fuzz` installed:
//!
//! ```text
//! mkdir -p .fuzz/corpus/load
//! cargo fuzz run --fuzz-dir .fuzz --sanitizer none load .fuzz/corpus/load \
//!     algorithms tests/inputs -- -dict=.fuzz/tokens.dict -max_total_time=600
//! ```

#![no_main]

use heardof::Algorithm;

fn outcome(text: &str) -> Result<(), String> {
    let loaded = Algorithm::parse("fuzzed.ho", text);
    loaded.map(drop).map_err(|error| error.to_string())
}

fn lines_starting(message: &str, start: &str) -> usize {
    let lines = message.lines();
    lines.filter(|it| it.trim_start().starts_with(start)).count()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let clean = outcome(text);
    match &clean {
        Err(message) => {
            let places = lines_starting(message, "--> fuzzed.ho:");
            let errors = lines_starting(message, "error");
            assert!((1..=places).contains(&errors), "no place in {message}");
        }
        Ok(()) => {
            let message = outcome(&format!("{text}\n; var 1\n; var 2")).unwrap_err();
            assert!(lines_starting(&message, "error") >= 2, "{message}");
        }
    }
    if !text.contains('\r') {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(clean, outcome(&saved));
    }
});
