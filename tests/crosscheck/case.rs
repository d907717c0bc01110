//! One algorithm at one instance, made from a seed.

use std::fmt;

use fastrand::Rng;

use super::{generate, mutate};
use crate::lang::{Algorithm, Source, load};
use crate::semantics::{Instance, random_instances};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Plain,
    /// With faulty processes, certificates or both.
    Faulty,
}

impl Family {
    pub const ALL: [Self; 2] = [Self::Plain, Self::Faulty];
}

pub struct Case {
    pub seed: u64,
    pub algorithm: Algorithm,
    pub instance: Instance,
}

impl Case {
    pub fn new(family: Family, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(2 * seed + family as u64);
        let is_mutant = rng.u8(..6) == 0;
        loop {
            let algorithm = match is_mutant {
                true => mutate::algorithm(family, rng),
                false => {
                    let text = generate::text(family, rng.fork());
                    load(Source::new("case", &text)).unwrap_or_else(|it| panic!("{it}\n{text}"))
                }
            };
            let n = [2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7][rng.usize(..11)];
            let unset = vec![None; algorithm.params.len()];
            let instances = random_instances(&algorithm, n, &unset, rng);
            let instance = match family {
                Family::Plain => rng.choice(instances),
                // A bound on faults is of most interest where it is highest.
                Family::Faulty => instances.into_iter().max_by_key(|it| it.params.clone()),
            };
            if let Some(instance) = instance {
                return Self {
                    seed,
                    algorithm,
                    instance,
                };
            }
        }
    }

    pub fn text(&self) -> &str {
        self.algorithm.source.text()
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "# -n {}", self.instance.n)?;
        for (name, value) in self.algorithm.params.iter().zip(&self.instance.params) {
            write!(f, " --set {name}={value}")?;
        }
        write!(f, "\n{}", self.text())
    }
}
