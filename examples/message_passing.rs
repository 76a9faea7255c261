//! Two graph layers, a plain mean and attention with an edge softmax, which guess how Zachary's karate club split.
//!
//! ```python
//! mean = torch.zeros_like(x).index_reduce_(0, target, x[source], "mean", include_self=False)
//!
//! scores = (x[source] * x[target]).sum(1)
//! peak = torch.zeros(n).index_reduce_(0, target, scores, "amax", include_self=False)
//! weights = (scores - peak[target]).exp()
//! weights /= torch.zeros(n).index_add_(0, target, weights)[target]
//! attended = torch.zeros_like(x).index_add_(0, target, weights[:, None] * x[source])
//! ```
//!
//! The data is from W. W. Zachary, "An Information Flow Model for Conflict and Fission in Small Groups" (1977).

use ndarray::prelude::*;
use ndarray_ops::reduce::{Max, Mean, Sum};
use ndarray_ops::{Result, prelude::*};

const MEMBERS: usize = 34;
/// The instructor and the club's president.
const LEADERS: [usize; 2] = [0, 33];
/// Those who went with the president.
const OFFICERS: [usize; 17] = [9, 14, 15, 18, 20, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33];
#[rustfmt::skip]
const FRIENDS: [[u8; 2]; 78] = [
    [0, 1], [0, 2], [0, 3], [0, 4], [0, 5], [0, 6], [0, 7], [0, 8], [0, 10], [0, 11], [0, 12], [0, 13], [0, 17],
    [0, 19], [0, 21], [0, 31], [1, 2], [1, 3], [1, 7], [1, 13], [1, 17], [1, 19], [1, 21], [1, 30], [2, 3], [2, 7],
    [2, 8], [2, 9], [2, 13], [2, 27], [2, 28], [2, 32], [3, 7], [3, 12], [3, 13], [4, 6], [4, 10], [5, 6], [5, 10],
    [5, 16], [6, 16], [8, 30], [8, 32], [8, 33], [9, 33], [13, 33], [14, 32], [14, 33], [15, 32], [15, 33], [18, 32],
    [18, 33], [19, 33], [20, 32], [20, 33], [22, 32], [22, 33], [23, 25], [23, 27], [23, 29], [23, 32], [23, 33],
    [24, 25], [24, 27], [24, 31], [25, 31], [26, 29], [26, 33], [27, 33], [28, 31], [28, 33], [29, 32], [29, 33],
    [30, 32], [30, 33], [31, 32], [31, 33], [32, 33],
];

/// The edges never change, so they are checked and arranged once for all the layers.
struct Graph {
    source: Array1<u8>,
    target: Array1<u8>,
    /// For each member, the edges that arrive there.
    incoming: Groups,
    /// For each member, those at the other end of these edges.
    friends: Groups,
}

impl Graph {
    fn undirected(pairs: ArrayView2<u8>) -> Result<Self> {
        let source = [pairs.column(0), pairs.column(1)].cat(0)?;
        let target = [pairs.column(1), pairs.column(0)].cat(0)?;
        let incoming = Groups::new(&target, MEMBERS)?;
        let friends = incoming.reading(&source, MEMBERS)?;
        Ok(Self { source, target, incoming, friends })
    }

    /// Each member takes the mean of their friends. It reads `x` in place, and never makes `x[source]`.
    fn average(&self, x: &Array2<f64>) -> Result<Array2<f64>> {
        x.segment_reduce(0, &self.friends, Mean)
    }

    /// Each member listens most to the friends who already think alike.
    fn attend(&self, x: &Array2<f64>) -> Result<Array2<f64>> {
        let messages = x.take(0, &self.source)?;
        let scores = (&messages * x.take(0, &self.target)?).sum_axis(Axis(1));

        let peak = scores.segment_reduce(0, &self.incoming, Max)?;
        let weights = (scores - peak.take(0, &self.target)?).exp();
        let total = weights.segment_reduce(0, &self.incoming, Sum)?;
        let weights = weights / total.take(0, &self.target)?;

        (messages * weights.insert_axis(Axis(1))).segment_reduce(0, &self.incoming, Sum)
    }
}

/// A weighted mean of each member's friends, with dense matrices and none of this crate.
fn mix_densely(x: &Array2<f64>, weights: Array2<f64>) -> Array2<f64> {
    let are_friends = |a: usize, b: usize| FRIENDS.contains(&[a.min(b) as u8, a.max(b) as u8]);
    let weights = weights * Array2::from_shape_fn((MEMBERS, MEMBERS), |(a, b)| f64::from(are_friends(a, b)));
    weights.dot(x) / weights.sum_axis(Axis(1)).insert_axis(Axis(1))
}

fn main() -> Result<()> {
    let graph = Graph::undirected(aview2(&FRIENDS))?;

    // One column for each side. Only the leaders are sure of theirs.
    let mut averaged = Array2::zeros((MEMBERS, 2));
    let mut attended = averaged.clone();
    for _ in 0..30 {
        averaged.index_copy(0, LEADERS, Array2::eye(2))?;
        let expected = mix_densely(&averaged, Array2::ones((MEMBERS, MEMBERS)));
        averaged = graph.average(&averaged)?;
        assert!((&averaged - expected).abs().sum() < 1e-12);

        attended.index_copy(0, LEADERS, Array2::eye(2))?;
        let expected = mix_densely(&attended, attended.dot(&attended.t()).exp());
        attended = graph.attend(&attended)?;
        assert!((&attended - expected).abs().sum() < 1e-12);
    }

    let is_officer = Array1::from_iter(0..MEMBERS).isin(OFFICERS)?;
    for (layer, leaning) in [("mean", averaged), ("attention", attended)] {
        let guessed = leaning.argmax_axis(1)?.cast::<bool>()?;
        let wrong = (guessed ^ &is_officer).flatnonzero()?;
        println!("{layer}: {} of {MEMBERS} members placed rightly; wrong: {wrong}", MEMBERS - wrong.len());
        assert!(wrong.len() <= 2);
    }
    Ok(())
}
