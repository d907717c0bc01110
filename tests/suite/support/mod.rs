//! Runs the binary and reads its answers.
