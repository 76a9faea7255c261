//! Deposits the mass, momentum and energy of particles on a periodic grid, with the same bits on any number of threads.
//!
//! ```python
//! cell, within = np.divmod(positions, 1)
//! for corner in [(0, 0), (0, 1), (1, 0), (1, 1)]:
//!     i, j = ((cell + corner) % side).astype(int).T
//!     np.add.at(grid, (i, j), np.abs(1 - within - corner).prod(1)[:, None] * moments)
//! ```

use ndarray::prelude::*;
use ndarray_ops::{prelude::*, reduce::Sum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PARTICLES: usize = 500_000;
const SIDE: usize = 512;
const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];

/// Cloud in cell: a particle is shared among the four nodes around it, each getting more the nearer it is.
fn deposit(positions: &Array2<f64>, moments: &Array2<f64>) -> Result<Array3<f64>> {
    let mut grid = Array3::zeros((SIDE, SIDE, moments.ncols()));
    for corner in &CORNERS {
        let node = positions.floor() + aview1(corner);
        let share = (1.0 - (positions - &node).abs()).product_axis(Axis(1));
        let node = node.par_cast::<usize>()? % SIDE;
        grid.par_index_put_reduce(ix![node.column(0), node.column(1)], moments * share.insert_axis(Axis(1)), Sum)?;
    }
    Ok(grid)
}

/// The same with a loop and none of this crate.
fn deposit_by_hand(positions: &Array2<f64>, moments: &Array2<f64>) -> Array3<f64> {
    let mut grid = Array3::zeros((SIDE, SIDE, moments.ncols()));
    for [right, up] in CORNERS {
        for (at, moments) in positions.rows().into_iter().zip(moments.rows()) {
            let x = at[0].floor() + right;
            let y = at[1].floor() + up;
            let share = (1.0 - (at[0] - x).abs()) * (1.0 - (at[1] - y).abs());
            grid.slice_mut(s![x as usize % SIDE, y as usize % SIDE, ..]).scaled_add(share, &moments);
        }
    }
    grid
}

fn main() -> Result<()> {
    // A spiral galaxy: crowded in the middle, so that the work is far from even.
    let radius = Array1::linspace(0.0_f64, 1.0, PARTICLES).powi(3);
    let angle = Array1::range(0.0, PARTICLES as f64, 1.0) * 2.399_963;
    let positions = [angle.cos() * &radius, angle.sin() * &radius].stack(1)? * 255.9 + 256.0;
    let moments =
        [Array1::ones(PARTICLES), -angle.sin() * &radius, angle.cos() * &radius, radius.pow2() / 2.0].stack(1)?;

    let expected = deposit_by_hand(&positions, &moments);
    for threads in [1, 2, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let grid = pool.install(|| deposit(&positions, &moments))?;
        assert_eq!(grid.mapv(f64::to_bits), expected.mapv(f64::to_bits));
        let mass = grid.slice(s![.., .., 0]).sum();
        let centre = grid[[SIDE / 2, SIDE / 2, 0]];
        println!("{threads} thread(s): mass {mass:.3}, of which {centre} at the centre (bits {:x})", centre.to_bits());
    }
    println!("every node has the bits of a sequential loop");
    Ok(())
}
