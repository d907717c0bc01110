//! Each proof feature beside its broken twin.
