//! What a random algorithm says of faulty processes and certificates.

use fastrand::Rng;

use super::expressions::{Scope, Term, Type, one_of};

/// A `faults` declaration, and the sets that it lets formulas name.
pub fn declaration(rng: &mut Rng, has_param: bool) -> (String, Vec<&'static str>) {
    let mut bound = || match has_param && rng.bool() {
        true => "k".into(),
        false => one_of(
            rng,
            &["1", "1", "1", "2", "(n - 1)/2", "(n - 1)/3", "n - 3"],
        ),
    };
    let (liars, crashes) = (bound(), bound());
    let all = vec!["faulty", "correct", "correct", "byzantine"];
    match rng.u8(..6) {
        0 | 1 => (format!("faults {crashes} crash"), all[..3].into()),
        2 => (format!("faults {liars} byzantine, {crashes} crash"), all),
        _ => (format!("faults {liars} byzantine"), all),
    }
}

/// The certificate `Q` of the first round, and the variable `held` that keeps one.
pub fn certificate(rng: &mut Rng) -> String {
    let enough = one_of(
        rng,
        &[
            "> n/2", "> n/2", "> 2n/3", ">= n - 1", ">= 2", ">= n", "> 0",
        ],
    );
    format!("certificate Q from r1 where signers {enough}\nvar held: Q? := none")
}

/// `scope` with the parts of the certificate `name`, whose round has these `fields`.
pub fn knowing(scope: &Scope, name: &str, fields: &[Term]) -> Scope {
    let phase = Term::new("phase", Type::Int);
    let parts = [&phase].into_iter().chain(fields).map(|part| Term {
        text: format!("{name}.{}", part.text),
        ..part.clone()
    });
    parts.fold(scope.clone(), |scope, part| scope.with(part))
}

/// The opening of an `if some` that gets hold of a certificate, and the name of that certificate.
pub fn acquisition(
    rng: &mut Rng,
    scope: &Scope,
    fields: &[Term],
    is_first: bool,
) -> (String, &'static str) {
    let name = if is_first { "c" } else { "m.held" };
    let filter = match rng.u8(..4) {
        0 => knowing(scope, name, fields).formula(rng, 0),
        1 => format!("(held = none or {name}.phase > held.phase)"),
        2 if is_first => "count(Q(inbox)) = 1".into(),
        2 => "m.held != held".into(),
        _ => "true".into(),
    };
    let opening = match is_first {
        true => format!("if some c in Q(inbox) where {filter} {{"),
        false => format!("if some m in inbox where m.held != none and {filter} {{"),
    };
    (opening, name)
}

/// Only `forall` ranges over certificates: where all exist, the interpreter tries only some, and
/// so can refute a formula but not confirm one.
pub fn claim_about_certificates(rng: &mut Rng, scope: &Scope, fields: &[Term]) -> String {
    match rng.u8(..6) {
        0 => "forall c, d in Q: c.phase = d.phase => c = d".into(),
        1 => "forall c in Q: c.phase < phase".into(),
        2 => "forall p, q in procs: p.held = none or q.held = none or p.held = q.held".into(),
        3 => {
            let (p, inner) = scope.bind(rng, "procs");
            let claim = knowing(&inner, &format!("{p}.held"), fields).formula(rng, 1);
            format!("forall {p} in procs: {p}.held = none or {claim}")
        }
        _ => format!(
            "forall c in Q: {}",
            knowing(scope, "c", fields).formula(rng, 1)
        ),
    }
}

/// An assumption or a good phase.
pub fn network(rng: &mut Rng, round: &str) -> String {
    match rng.u8(..6) {
        0 | 1 => "synchronous".into(),
        2 => format!("synchronous({round})"),
        3 => format!("consistent({round})"),
        4 => format!("synchronous and consistent({round})"),
        _ => format!("phase = 2 or consistent({round})"),
    }
}
