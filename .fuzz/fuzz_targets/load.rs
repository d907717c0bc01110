//! Any text is an algorithm or gets a message, and how it was saved does not change which.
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

libfuzzer_sys::fuzz_target!(|text: &str| {
    let clean = outcome(text);
    if let Err(message) = &clean {
        assert!(message.contains("fuzzed.ho:"), "no place in {message}");
    }
    if !text.contains('\r') {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(clean, outcome(&saved));
    }
});
