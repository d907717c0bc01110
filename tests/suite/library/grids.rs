//! Known boundaries, cell by cell.

use itertools::iproduct;

use crate::support::verify;

#[track_caller]
fn cell(name: &str, n: i32, params: &[(&str, i32)], safe: bool) {
    let mut flags = vec!["--property=agreement".to_owned(), format!("-n{n}")];
    flags.extend((params.iter()).map(|(name, value)| format!("--set={name}={value}")));
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let report = verify(&format!("algorithms/grids/{name}.ho"), &flags);
    report.expect(n, "agreement", if safe { "proved" } else { "violated" });
}

#[test]
fn flexible_paxos_agrees_exactly_when_its_quorums_meet() {
    for n in 2..=5 {
        for (q1, q2) in iproduct!(1..=n, 1..=n) {
            cell("flexible-paxos", n, &[("q1", q1), ("q2", q2)], q1 + q2 > n);
        }
    }
}

#[test]
fn a_t_e_alpha_agrees_exactly_within_the_weaker_bound() {
    for n in 3..=4 {
        for (t, e, alpha) in iproduct!(0..n, 0..n, 0..=1) {
            let safe = t >= 2 * (n - e - 1 + 2 * alpha);
            cell(
                "a-t-e-alpha",
                n,
                &[("T", t), ("E", e), ("alpha", alpha)],
                safe,
            );
        }
    }
}

#[test]
fn mostefaoui_raynal_agrees_exactly_with_majorities() {
    for n in 3..=5 {
        for q in 1..=n {
            cell("mostefaoui-raynal", n, &[("q", q)], 2 * q > n);
        }
    }
}
