//! Which certificates exist.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::evaluate::{Evaluated, Evaluator, Locals};
use super::world::World;
use super::{Certificates, Certified, Message, Value};
use crate::lang::{Base, Expr, ExprKind, Int, Type};

impl World<'_> {
    /// Whether this many processes that are not Byzantine, with all that are, make a certificate.
    fn are_enough(self, kind: usize, honest: usize) -> bool {
        let byzantine = self.processes.iter().filter(|own| own.is_byzantine());
        let mut locals = Locals::from_iter([Value::Int((honest + byzantine.count()).into())]);
        let condition = &self.algorithm.certificates[kind].condition;
        Evaluator::new(self, &mut locals).truth(condition) == Ok(true)
    }

    /// Whether the Byzantine processes alone are enough, so that every certificate exists.
    pub fn can_forge(self, kind: usize) -> bool {
        self.are_enough(kind, 0)
    }

    /// A certificate among these fields that does not exist.
    pub fn forgery(self, fields: &[Value]) -> Option<&Certified> {
        let mut held = fields.iter().filter_map(Value::certificate);
        held.find(|it| !self.certificates.contains(*it) && !self.can_forge(it.kind))
    }

    /// The certificates that come to exist when these messages are sent in `round`.
    pub fn certified_by(self, round: usize, sent: &[Option<Message>]) -> Certificates {
        let kinds = self.algorithm.certificates.iter();
        let mut made = Certificates::new();
        for kind in kinds.positions(|declared| declared.round == round) {
            let contents = sent.iter().flatten().map(|message| &message.fields[..]);
            for (signers, fields) in contents.sorted().dedup_with_count() {
                if self.are_enough(kind, signers) {
                    let (phase, fields) = (self.phase.clone(), fields.to_vec());
                    made.insert(Arc::new(Certified {
                        kind,
                        phase,
                        fields,
                    }));
                }
            }
        }
        made
    }

    /// The certificates of one kind that exist. If all do, those whose phase and fields are among
    /// the `numbers` for their type.
    pub fn existing(self, kind: usize, numbers: &dyn Fn(Base) -> Vec<Int>) -> Vec<Value> {
        if !self.can_forge(kind) {
            let listed = self.certificates.iter().filter(|it| it.kind == kind);
            return listed.cloned().map(Value::Certificate).collect();
        }
        let fields = self.algorithm.certified_fields(kind).iter();
        let contents = fields.map(|field| self.values(field.value.ty, numbers));
        let phases = numbers(Base::Int)
            .into_iter()
            .filter(|phase| *phase >= Int::ONE);
        let all = contents
            .multi_cartesian_product()
            .cartesian_product(phases.collect_vec());
        all.map(|(fields, phase)| {
            self.spend(1);
            Value::Certificate(Arc::new(Certified {
                kind,
                phase,
                fields,
            }))
        })
        .collect()
    }

    /// Everything that a forged field of this type can hold, as far as its numbers are `numbers`.
    pub fn values(self, ty: Type, numbers: &dyn Fn(Base) -> Vec<Int>) -> Vec<Value> {
        let mut values = match ty.base {
            Base::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Base::Int | Base::Value => numbers(ty.base).into_iter().map(Value::Int).collect(),
            Base::Proc => (0..self.instance.n).map(Value::Proc).collect(),
            Base::Enum(index) => {
                let constants = 0..self.algorithm.enums[index].constants.len();
                constants.map(Value::Constant).collect()
            }
            Base::Certificate(kind) => self.existing(kind, numbers),
        };
        values.extend(ty.optional.then_some(Value::None));
        values
    }
}

impl Evaluator<'_> {
    /// Whether `body` is `wanted` for some certificate that exists. If all of the infinitely many
    /// do, it tries the numbers in sight, their neighbours, and their offsets by its own literals.
    pub fn some_certificate(&mut self, kind: usize, body: &Expr, wanted: bool) -> Evaluated<bool> {
        let candidates = self
            .world
            .existing(kind, &|base| self.numbers_near(base, body));
        let mut found = false;
        for certificate in candidates {
            self.world.spend(1);
            self.locals.push(certificate);
            let truth = self.truth(body);
            self.locals.pop();
            found |= truth? == wanted;
        }
        Ok(found)
    }

    fn numbers_near(&self, base: Base, body: &Expr) -> Vec<Int> {
        let world = self.world;
        let mut seen = BTreeSet::from([Int::ONE, world.phase.clone(), world.instance.n.into()]);
        seen.extend(world.instance.params.iter().cloned());
        for own in world.processes {
            seen.extend(own.decision.iter().chain([&own.input]).cloned());
        }
        let held = world.processes.iter().flat_map(|own| &own.vars);
        let mut pending = held.chain(self.locals.iter()).collect_vec();
        while let Some(value) = pending.pop() {
            match value {
                Value::Int(number) => _ = seen.insert(number.clone()),
                Value::Certificate(certificate) => {
                    seen.insert(certificate.phase.clone());
                    pending.extend(&certificate.fields);
                }
                _ => {}
            }
        }
        let mut offsets = BTreeSet::from([Int::ZERO]);
        for part in body.descendants() {
            if let ExprKind::Literal(literal) = &part.kind {
                seen.insert(literal.clone());
                offsets.extend(
                    [literal.clone(), -literal]
                        .into_iter()
                        .filter(|_| base == Base::Int),
                );
            }
        }
        let near = itertools::iproduct!(&seen, &offsets, -1..=1_i8);
        let near = near.map(|(number, offset, step)| number + offset + Int::from(step));
        near.sorted().dedup().collect()
    }
}
