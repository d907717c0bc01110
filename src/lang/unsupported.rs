//! The constructs that only the interpreter understands.

use super::{Algorithm, ExprKind, Span};

impl Algorithm {
    /// The first construct that the provers and exporters must refuse, with its place.
    pub fn unsupported(&self) -> Option<(&'static str, Span)> {
        if let Some(bound) = self
            .faults
            .crash
            .iter()
            .chain(&self.faults.byzantine)
            .next()
        {
            return Some(("`faults`", bound.span));
        }
        if let Some(certificate) = self.certificates.first() {
            return Some(("a certificate", certificate.span));
        }
        let mut parts = self.expressions().flat_map(|expr| expr.descendants());
        parts.find_map(|part| match part.kind {
            ExprKind::If(..) => Some(("a conditional expression", part.span)),
            ExprKind::Rank(_) => Some(("`rank`", part.span)),
            ExprKind::Consistent(_) => Some(("`consistent`", part.span)),
            _ => None,
        })
    }
}
