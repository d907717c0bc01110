//! The bundled algorithms and their known verdicts.
