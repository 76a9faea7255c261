//! Pads ragged sequences, looks up `f16` embeddings, and fills a key-value cache with no allocation per step.
//!
//! ```python
//! tokens = pad_sequence(prompts, batch_first=True, padding_value=PAD)
//! cache[:, :, :, :longest] = table[tokens].permute(2, 0, 3, 1, 4)
//! torch.index_select(table, 0, next_tokens, out=step)
//! cache[:, torch.arange(batch), :, lengths] = step
//! ```

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use half::f16;
use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*};

const PAD: u8 = 0;
const HEADS: usize = 4;
const WIDTH: usize = 16;
const CONTEXT: usize = 32;
/// Each byte is a token. The continuations stand in for what a model would sample.
const PROMPTS: [&str; 3] = ["To be, or not", "Call me", "It was the best of"];
const CONTINUATIONS: [&str; 3] = [" to be, ", " Ishmael", " times, "];

fn main() -> Result<()> {
    // For each token: its key and its value, for each head.
    let made_up = Array1::range(0.0_f32, (256 * 2 * HEADS * WIDTH) as f32, 1.0).sin();
    let mut table = made_up.cast::<f16>()?.into_shape_with_order((256, 2, HEADS, WIDTH))?;
    table.index_fill(0, [PAD], f16::ZERO)?;

    let tokens = PROMPTS.map(|text| aview1(text.as_bytes())).stack_padded(PadAt::End, PAD)?;
    let mut lengths = tokens.mapv(|token| token != PAD).count_axis(1)?;
    println!("tokens of shape {:?}, with lengths {lengths}", tokens.shape());

    // Keys and values, then (sequence, head, position, width).
    let mut cache = Array5::default((2, PROMPTS.len(), HEADS, CONTEXT, WIDTH));
    let embedded = table.take(0, &tokens)?;
    cache.index_put(ix![.., .., .., ..tokens.ncols()], embedded.permuted_axes([2, 0, 3, 1, 4]))?;

    let sampled = CONTINUATIONS.map(|text| aview1(text.as_bytes())).stack(0)?;
    let sequences = Array1::from_iter(0..PROMPTS.len());
    let mut step = Array4::default((PROMPTS.len(), 2, HEADS, WIDTH));
    let allocations = ALLOCATIONS.load(Relaxed);
    for next_tokens in sampled.columns() {
        table.index_select_into(0, next_tokens, &mut step)?;
        // Each sequence writes at its own position. The two index arrays are apart, so their axis comes first.
        cache.index_put(ix![.., &sequences, .., &lengths], &step)?;
        lengths += 1;
    }
    assert_eq!(ALLOCATIONS.load(Relaxed), allocations);
    println!("{} steps with no allocation, up to lengths {lengths}", sampled.ncols());

    for (sequence, (prompt, continuation)) in PROMPTS.iter().zip(CONTINUATIONS).enumerate() {
        let text = prompt.bytes().chain(continuation.bytes()).chain(std::iter::repeat(PAD));
        for (position, token) in text.take(CONTEXT).enumerate() {
            assert_eq!(cache.slice(s![.., sequence, .., position, ..]), table.index_axis(Axis(0), token.into()));
        }
    }
    println!("the cache holds each token's key and value, and zeros beyond");
    Ok(())
}

/// Counts allocations, to show that the steps make none.
struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes on each request.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}
