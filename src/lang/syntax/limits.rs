//! What the parser refuses as too large.

/// How deep blocks, `else if`s, brackets and operators may nest, all counted together.
/// It keeps every recursive pass over a tree within a small stack.
pub(crate) const MAX_NESTING: usize = 100;

pub(crate) const MAX_DIGITS: usize = 1000;
