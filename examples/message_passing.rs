//! Graph attention with an edge softmax, which guesses how Zachary's karate club split.
//!
//! ```python
//! scores = (x[source] * x[target]).sum(1)
//! peak = torch.zeros(n).index_reduce_(0, target, scores, "amax", include_self=False)
//! weights = (scores - peak[target]).exp()
//! weights /= torch.zeros(n).index_add_(0, target, weights)[target]
//! x = torch.zeros_like(x).index_add_(0, target, weights[:, None] * x[source])
//! ```
//!
//! The data is from W. W. Zachary, "An Information Flow Model for Conflict and Fission in Small Groups" (1977).

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*, reduce::Max};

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

/// Each member takes a mean of their friends, and listens most to those who already think alike.
fn attend(x: &Array2<f64>, source: ArrayView1<u8>, target: ArrayView1<u8>) -> Result<Array2<f64>> {
    let messages = x.index_select(0, source)?;
    let scores = (&messages * x.index_select(0, target)?).sum_axis(Axis(1));

    let (mut peak, mut total) = (Array1::zeros(MEMBERS), Array1::zeros(MEMBERS));
    peak.index_reduce(0, target, &scores, Max.exclude_self())?;
    let weights = (scores - peak.index_select(0, target)?).exp();
    total.index_add(0, target, &weights)?;
    let weights = weights / total.index_select(0, target)?;

    let mut next = Array2::zeros(x.dim());
    next.index_add(0, target, messages * weights.insert_axis(Axis(1)))?;
    Ok(next)
}

/// The same layer with dense matrices and none of this crate.
fn attend_densely(x: &Array2<f64>) -> Array2<f64> {
    let are_friends = |a: usize, b: usize| FRIENDS.contains(&[a.min(b) as u8, a.max(b) as u8]);
    let weights =
        x.dot(&x.t()).exp() * Array2::from_shape_fn((MEMBERS, MEMBERS), |(a, b)| f64::from(are_friends(a, b)));
    weights.dot(x) / weights.sum_axis(Axis(1)).insert_axis(Axis(1))
}

fn main() -> Result<()> {
    let pairs = aview2(&FRIENDS);
    let edges = [pairs, pairs.slice(s![.., ..;-1])].cat(0)?;

    // One column for each side. Only the leaders are sure of theirs.
    let mut leaning = Array2::zeros((MEMBERS, 2));
    for _ in 0..30 {
        leaning.index_copy(0, &LEADERS, Array2::eye(2))?;
        let next = attend(&leaning, edges.column(0), edges.column(1))?;
        assert!((&next - attend_densely(&leaning)).abs().sum() < 1e-12);
        leaning = next;
    }

    let guessed = leaning.map_axis(Axis(1), |sides| sides[1] > sides[0]);
    let mut actual = Array1::from_elem(MEMBERS, false);
    actual.index_fill(0, &OFFICERS, true)?;
    let wrong = (guessed ^ actual).argwhere()?;
    println!("{} of {MEMBERS} members placed rightly; wrong: {}", MEMBERS - wrong.len(), wrong.column(0));
    assert!(wrong.len() <= 2);
    Ok(())
}
