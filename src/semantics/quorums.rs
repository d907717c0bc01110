//! Random losses that let a bare quorum make progress while the others are left behind. Losses
//! that are drawn link by link seldom do, and the close calls of an algorithm all come from it.

use fastrand::Rng;

use super::run::Link;

/// `links` holds a matrix for each round, from receiver to sender.
pub(super) fn confine_to_quorums(links: &mut [Link], n: usize, rng: &mut Rng) {
    let subset = |size: usize, rng: &mut Rng| {
        let mut members: Vec<bool> = (0..n).map(|position| position < size).collect();
        rng.shuffle(&mut members);
        members
    };
    let size = match rng.u8(..4) {
        0 => rng.usize(1..=n),
        1 => n / 2 + 1,
        _ => rng.usize(n / 2 + 1..=(n - 1).max(n / 2 + 1)),
    };
    let mut quorum = subset(size, rng);
    let interrupted = rng.usize(..2 * links.len() / (n * n));
    for (round, matrix) in links.chunks_mut(n * n).enumerate() {
        if rng.u8(..6) == 0 {
            quorum = subset(size, rng);
        }
        let receivers = match rng.u8(..4) {
            _ if round == interrupted => subset(rng.usize(1..=n.div_ceil(2)), rng),
            0 => vec![true; n],
            _ => quorum.clone(),
        };
        let others_hear = rng.u8(..4);
        for (row, is_receiver) in matrix.chunks_mut(n).zip(receivers) {
            let senders = match others_hear {
                _ if is_receiver => &quorum,
                0 => &subset(size, rng),
                1 => &subset(rng.usize(..=n), rng),
                _ => &vec![false; n],
            };
            let lost = row
                .iter_mut()
                .zip(senders)
                .filter(|(_, is_heard)| !**is_heard);
            lost.for_each(|(link, _)| *link = Link::Lost);
        }
    }
}
