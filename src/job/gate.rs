//! The last check of a `proved`, so that the driver need not be trusted to file theorems rightly.

use crate::driver::{Doubt, Remark, Verdict, Verification};
use crate::kernel::Claim;
use crate::lang::{Algorithm, Int};

/// Takes back each `proved` whose theorem is about something else than its finding.
pub(super) fn gate(algorithm: &Algorithm, params: &[Option<Int>], verification: &mut Verification) {
    for finding in &mut verification.findings {
        let n = finding.size.fixed();
        if let Verdict::Proved(theorem) = &finding.verdict
            && !theorem.covers(Claim::Property(finding.property), algorithm, params, n)
        {
            let remark = Remark::new("internal error: its theorem is about something else");
            finding.verdict = Verdict::Unknown(Doubt::Fault, remark);
        }
    }
}
