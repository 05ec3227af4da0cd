//! Finds the curve that passes nearest to some points.

use super::Curve;
use super::curve::Cubic;

/// A curve has four numbers, so more points than this only slow the search.
const MOST_POINTS: usize = 24;
/// The control times with which a curve's parameter is its time.
const EVEN: [u8; 2] = [42, 85];
const NEIGHBOURS: [[i8; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]];
/// How far from the best control times others are tried, whose weights may round better.
const POLISH: i8 = 2;

/// `points` are times and weights. The search ends once no weight is off by more than `enough`.
///
/// For given control times, the best control weights follow by least squares, so only the times are searched.
pub(super) fn curve_through(points: impl ExactSizeIterator<Item = [f64; 2]> + Clone, enough: f64) -> Curve {
    if points.clone().all(|[time, weight]| (time - weight).abs() <= enough) {
        return Curve::LINEAR;
    }
    let stride = points.len().div_ceil(MOST_POINTS);
    let points: Vec<_> = points.skip(stride / 2).step_by(stride).collect();
    let (mut times, mut step) = (EVEN, 32);
    let mut centre = Trial::new(times, &points);
    let mut best = centre;
    while step > 0 && best.worst > enough {
        let mut trials = NEIGHBOURS.iter().filter_map(|way| moved(times, way.map(|sign| sign * step)));
        let better = trials.find_map(|near| {
            let trial = Trial::new(near, &points);
            best = best.or_better(trial);
            (trial.squares < centre.squares).then_some((near, trial))
        });
        match better {
            Some(found) => (times, centre) = found,
            None => step /= 2,
        }
    }
    let square = (-POLISH..=POLISH).flat_map(|one| (-POLISH..=POLISH).map(move |other| [one, other]));
    for near in square.filter_map(|way| moved(times, way)) {
        if best.worst > enough {
            best = best.or_better(Trial::new(near, &points));
        }
    }
    best.curve
}

fn moved(times: [u8; 2], by: [i8; 2]) -> Option<[u8; 2]> {
    let near = [0, 1].map(|at| times[at].saturating_add_signed(by[at]).min(Curve::END));
    (near != times).then_some(near)
}

#[derive(Clone, Copy)]
struct Trial {
    curve: Curve,
    /// The sum of the squared errors before the weights are rounded, which is smooth enough to search.
    squares: f64,
    /// The largest error after they are.
    worst: f64,
}

impl Trial {
    fn new([x1, x2]: [u8; 2], points: &[[f64; 2]]) -> Self {
        // How much each control weight pulls at each point, and what they must give together.
        let mut rows = [[0.0; 3]; MOST_POINTS];
        for (row, &[time, weight]) in rows.iter_mut().zip(points) {
            let s = Cubic::new(x1, x2).solve(time);
            *row = [3.0 * (1.0 - s) * (1.0 - s) * s, 3.0 * (1.0 - s) * s * s, weight - s * s * s];
        }
        let rows = &rows[..points.len()];
        let sum = |one: usize, other: usize| rows.iter().map(|row| row[one] * row[other]).sum::<f64>();
        let (aa, ab, bb, ac, bc) = (sum(0, 0), sum(0, 1), sum(1, 1), sum(0, 2), sum(1, 2));
        // One point leaves a choice, and then both weights are the same.
        let determinant = aa * bb - ab * ab;
        let first = if determinant > 1e-12 {
            (ac * bb - bc * ab) / determinant
        } else {
            (ac + bc) / (aa + 2.0 * ab + bb)
        };
        let second_for = |first: f64| ((bc - ab * first) / bb).clamp(0.0, 1.0);
        let second = second_for(first.clamp(0.0, 1.0));
        let first = ((ac - ab * second) / aa).clamp(0.0, 1.0);

        let scale = f64::from(Curve::END);
        let y1 = (first * scale).round();
        let y2 = (second_for(y1 / scale) * scale).round();
        let errors =
            |first: f64, second: f64| rows.iter().map(move |[a, b, c]| (a * first + b * second - c).abs());
        Self {
            curve: Curve { x1, y1: y1 as u8, x2, y2: y2 as u8 },
            squares: errors(first, second).map(|error| error * error).sum(),
            worst: errors(y1 / scale, y2 / scale).fold(0.0, f64::max),
        }
    }

    fn or_better(self, other: Self) -> Self {
        if other.worst < self.worst { other } else { self }
    }
}
