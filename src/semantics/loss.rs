//! Random patterns of message loss.

use fastrand::Rng;
use smallvec::SmallVec;

use super::Link;

/// A pattern of loss in one round.
#[derive(Clone, Copy)]
pub(super) enum Loss {
    None,
    /// Each message is lost with this probability.
    Independent(f32),
    /// Each process hears its own set of this size.
    Quorums(usize),
    /// All hear the same set of this size.
    Common(usize),
    /// Each hears its own side; the first side has this size.
    Partition(usize),
    /// This many hear everybody and the others nobody.
    Listeners(usize),
}

impl Loss {
    pub fn random(n: usize, rng: &mut Rng) -> Self {
        // Faults hide at the usual thresholds.
        let near = [
            n / 2,
            n / 2 + 1,
            n / 2 + 1,
            2 * n / 3,
            2 * n / 3 + 1,
            n - 1,
            rng.usize(..=n),
        ];
        let size = near[rng.usize(..near.len())];
        match rng.u8(..12) {
            0..=2 => Self::None,
            3 | 4 => Self::Independent(0.12),
            5 => Self::Independent(rng.f32()),
            6..=8 => Self::Quorums(size),
            9 => Self::Common(size),
            10 => Self::Partition(size),
            _ => Self::Listeners(size),
        }
    }

    pub fn apply(self, matrix: &mut [Link], n: usize, rng: &mut Rng) {
        let mut rank: SmallVec<[usize; 8]> = (0..n).collect();
        rng.shuffle(&mut rank);
        for (receiver, row) in matrix.chunks_mut(n).enumerate() {
            if matches!(self, Self::Quorums(_)) {
                rng.shuffle(&mut rank);
            }
            for (sender, link) in row.iter_mut().enumerate() {
                let heard = match self {
                    Self::None => true,
                    Self::Independent(loss) => rng.f32() >= loss,
                    Self::Quorums(size) | Self::Common(size) => rank[sender] < size,
                    Self::Partition(size) => (rank[sender] < size) == (rank[receiver] < size),
                    Self::Listeners(size) => rank[receiver] < size,
                };
                *link = if heard { Link::Intact } else { Link::Lost };
            }
        }
    }
}
