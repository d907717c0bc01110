//! The best resilience and the smallest quorums that a condition allows.

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::condition::{Condition, Inequality, coordinate, linear, number};
use super::outcome::{Extent, Optimum};
use super::task::Task;
use crate::budget::thresholds::MAX_OPTIMISED_SIZES;
use crate::driver::Size;
use crate::lang::{Base, Expr, ExprKind};
use crate::tactics::Halt;

/// Every likely denominator divides this, so a bound grows by a whole number over so many n.
const PERIOD: i64 = 2520;
/// A parameter that can pass this many times n counts as unbounded.
const REACH: i64 = 16;
const MAX_N: u64 = 1 << 32;

/// Some parameters, kept equal, and the sign with which they are to be least.
struct Aim {
    axes: Vec<usize>,
    sign: i64,
}

struct Optimiser<'a> {
    arithmetic: Arithmetic<'a>,
    axes: usize,
}

/// A parameter is pushed against the first inequality that names it: safety comes before liveness.
pub(super) fn optima(task: Task, condition: &Condition) -> Result<Vec<Optimum>, Halt> {
    let axes = task.free_axes().len();
    let aim = |axis: usize| {
        let mut factors = condition
            .clauses
            .iter()
            .flatten()
            .map(|it| it.factors[axis]);
        let sign = factors.find(|factor| *factor != 0)?.signum();
        Some(Aim {
            axes: vec![axis],
            sign,
        })
    };
    let single = (1..axes).filter_map(aim).sorted_by_key(|aim| aim.sign);
    let single = single.collect_vec();
    let quorums = single.iter().filter(|aim| aim.sign > 0);
    let quorums = quorums.map(|aim| aim.axes[0]).collect_vec();
    let equal = (quorums.len() > 1).then_some(Aim {
        axes: quorums,
        sign: 1,
    });
    let arithmetic = Arithmetic::new(task)?;
    let (mut optimiser, mut found) = (Optimiser { arithmetic, axes }, Vec::new());
    for size in task.request.sizes.iter().take(MAX_OPTIMISED_SIZES) {
        for aim in single.iter().chain(&equal) {
            let pairs = aim.axes.iter().tuple_windows();
            let alike = pairs.map(|(&a, &b)| coordinate(a).equals(coordinate(b)));
            let region = Expr::all_of(alike.chain([condition.formula()]));
            let extent = match *size {
                Size::All => optimiser.bound(&region, aim)?,
                Size::Fixed(n @ ..=MAX_N) => optimiser.best(region, n as i64, aim, &single)?,
                Size::Fixed(_) => None,
            };
            found.extend(extent.map(|extent| Optimum {
                params: aim.axes.iter().map(|axis| axis - 1).collect(),
                is_largest: aim.sign < 0,
                extent,
            }));
        }
    }
    Ok(found)
}

impl Optimiser<'_> {
    /// The least that the aim's sign times its parameter can be.
    fn least(&mut self, region: &Expr, n: i64, aim: &Aim) -> Result<Option<i64>, Halt> {
        let region = Expr::all_of([region.clone(), coordinate(0).equals(number(n))]);
        let factors = Inequality::along(aim.axes[0], self.axes, aim.sign, 0).factors;
        self.arithmetic.least(&region, &factors, REACH * (n + 1))
    }

    /// The best point for the aim, and among those for each of the others in turn.
    fn best(
        &mut self,
        mut region: Expr,
        n: i64,
        aim: &Aim,
        others: &[Aim],
    ) -> Result<Option<Extent>, Halt> {
        for (position, aim) in [aim].into_iter().chain(others).enumerate() {
            match self.least(&region, n, aim)? {
                Some(least) => {
                    let is_best = coordinate(aim.axes[0]).equals(number(aim.sign * least));
                    region = Expr::all_of([region, is_best]);
                }
                None if position == 0 => return Ok(None),
                None => {}
            }
        }
        let region = Expr::all_of([region, coordinate(0).equals(number(n))]);
        Ok(self.arithmetic.example(&region)?.map(Extent::At))
    }

    /// Two large n give the slope, and the solver the offset that holds for all n. `None` if the
    /// file's own conditions say as much.
    fn bound(&mut self, region: &Expr, aim: &Aim) -> Result<Option<Extent>, Halt> {
        let near = self.least(region, PERIOD, aim)?;
        let Some((near, far)) = near.zip(self.least(region, 2 * PERIOD, aim)?) else {
            return Ok(None);
        };
        let divisor = (1..PERIOD).find(|it| it * (far - near) % PERIOD == 0);
        let divisor = divisor.unwrap_or(PERIOD);
        let slope = divisor * (far - near) / PERIOD;
        let mut factors = Inequality::along(aim.axes[0], self.axes, aim.sign * divisor, 0).factors;
        factors[0] = -slope;
        let Some(least) = self.arithmetic.least(region, &factors, REACH * PERIOD)? else {
            return Ok(None);
        };
        let beyond = Inequality { factors, least }.formula().negated();
        if !self.arithmetic.is_possible(&beyond)? {
            return Ok(None);
        }
        let rounding = if aim.sign > 0 { divisor - 1 } else { 0 };
        let sum = linear(&[aim.sign * slope], aim.sign * least + rounding);
        Ok(Some(Extent::Bound(match divisor {
            1 => sum,
            _ => Expr::plain(ExprKind::Div(Box::new(sum), divisor.into()), Base::Int),
        })))
    }
}
