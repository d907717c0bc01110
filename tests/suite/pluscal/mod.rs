//! The PlusCal export, under the real translator and TLC.
