//! Picks a language model's next tokens: by sampling with a repetition penalty, top-k and top-p, then by beam search.
//!
//! ```python
//! seen = logits.gather(1, history)
//! logits = logits.scatter(1, history, torch.where(seen < 0, seen * PENALTY, seen / PENALTY))
//!
//! best, tokens = logits.topk(TOP_K)
//! chances = best.softmax(1)
//! running = chances.masked_fill(chances.cumsum(1) - chances >= TOP_P, 0).cumsum(1)
//! sampled = tokens.gather(1, (running >= dice * running[:, -1:]).int().argmax(1, keepdim=True))
//!
//! scores, picks = (scores.view(-1, 1) + logits.log_softmax(1)).view(PROMPTS, -1).topk(BEAMS)
//! parents = (picks // VOCABULARY + torch.arange(PROMPTS)[:, None] * BEAMS).flatten()
//! history = torch.cat([history[parents], picks.view(-1, 1) % VOCABULARY], 1)
//! cache = cache.index_select(1, parents)
//! ```

use ndarray::prelude::*;
use ndarray_ops::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const VOCABULARY: usize = 1000;
const PROMPTS: usize = 2;
const BEAMS: usize = 3;
/// The batch has a row for each beam of each prompt.
const ROWS: usize = PROMPTS * BEAMS;
const PENALTY: f32 = 1.3;
const TOP_K: usize = 20;
const TOP_P: f32 = 0.8;

fn log_softmax(logits: &Array2<f32>) -> Result<Array2<f32>> {
    let shifted = logits - logits.max_axis(1)?.insert_axis(Axis(1));
    Ok(&shifted - shifted.exp().sum_axis(Axis(1)).ln().insert_axis(Axis(1)))
}

/// Makes the tokens that a row already has less likely, by the same amount however often it has them.
fn penalise(logits: &mut Array2<f32>, history: &Array2<usize>) -> Result<()> {
    let seen = logits.gather(1, history)?;
    let lowered = seen.mapv(|logit| if logit < 0.0 { logit * PENALTY } else { logit / PENALTY });
    Ok(logits.scatter(1, history, lowered)?)
}

/// Draws a token for each row, given a column of random numbers in 0..1.
fn sample(logits: &Array2<f32>, dice: &Array2<f32>) -> Result<Array2<usize>> {
    let (best, tokens) = logits.topk(1, TOP_K, Sort::Descending)?;
    let mut chances = log_softmax(&best)?.exp();
    // Only the tokens before each one count against it, so the best always stays.
    let before = chances.cumsum(1)? - &chances;
    chances.masked_fill(before.mapv(|chance| chance >= TOP_P), 0.0)?;

    let running = chances.cumsum(1)?;
    let reached = (&running - dice * &running.slice(s![.., -1..])).mapv(|excess| excess >= 0.0);
    Ok(tokens.gather(1, reached.argmax_axis(1)?.insert_axis(Axis(1)))?)
}

struct Beams {
    /// The log-probability of each row's tokens.
    scores: Array1<f32>,
    history: Array2<usize>,
    /// Keys and values, then (row, head, position, width).
    cache: Array5<f32>,
}

/// Keeps each prompt's best continuations. A beam may have several of them, or none.
fn search(beams: &Beams, logits: &Array2<f32>) -> Result<Beams> {
    let totals = log_softmax(logits)? + beams.scores.slice(s![.., NewAxis]);
    let (scores, picks) = totals.to_shape((PROMPTS, BEAMS * VOCABULARY))?.topk(1, BEAMS, Sort::Descending)?;
    let first_rows = Array2::from_shape_fn((PROMPTS, 1), |(prompt, _)| prompt * BEAMS);
    let parents = (&picks / VOCABULARY + first_rows).into_flat();
    let tokens = (picks % VOCABULARY).into_flat();
    Ok(Beams {
        scores: scores.into_flat(),
        history: cat![1, beams.history.index_select(0, &parents)?, tokens]?,
        cache: beams.cache.index_select(1, &parents)?,
    })
}

/// Stands in for the keys and values that a model computes from these tokens.
fn cache_of(history: ArrayView2<usize>) -> Array5<f32> {
    Array5::from_shape_fn((2, ROWS, 4, history.ncols(), 8), |(kind, row, head, position, column)| {
        (history[[row, position]] * 64 + kind * 32 + head * 8 + column) as f32
    })
}

/// The penalty and the draw for one row, with loops and none of this crate.
fn sample_by_hand(logits: ArrayView1<f32>, history: ArrayView1<usize>, die: f32) -> usize {
    let mut weights = logits.exp();
    for &token in history {
        weights[token] = (logits[token] * PENALTY).min(logits[token] / PENALTY).exp();
    }
    let mut tokens = Vec::from_iter(0..VOCABULARY);
    tokens.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let mass = |count: usize| tokens[..count].iter().map(|&token| weights[token]).sum::<f32>();
    let kept = (1..=TOP_K).find(|&count| mass(count) >= TOP_P * mass(TOP_K)).unwrap();
    tokens[(0..kept).find(|&last| mass(last + 1) >= die * mass(kept)).unwrap()]
}

/// One prompt's best scores and histories, by writing out every continuation.
fn search_by_hand(beams: &Beams, logits: &Array2<f32>, prompt: usize) -> Vec<(f32, Vec<usize>)> {
    let mut continuations = Vec::new();
    for row in prompt * BEAMS..(prompt + 1) * BEAMS {
        let base = beams.scores[row] - logits.row(row).exp().sum().ln();
        for (token, logit) in logits.row(row).indexed_iter() {
            continuations.push((base + logit, [beams.history.row(row).to_vec(), vec![token]].concat()));
        }
    }
    continuations.sort_by(|a, b| b.0.total_cmp(&a.0));
    continuations[..BEAMS].to_vec()
}

fn main() -> Result<()> {
    let noise = Array2::from_shape_fn((ROWS, VOCABULARY), |(row, token)| ((row + 2) * token * token % 1009) as f32);
    let raw = 2.0 - 2.0 * (noise + Array1::linspace(1.0, 2.0, VOCABULARY)).ln();
    // Each row has said its favourite twice, so the penalty matters.
    let history = raw.argsort(1, Sort::Descending)?.take(1, [0, 2, 0, -1])?;
    let mut logits = raw.clone();
    penalise(&mut logits, &history)?;

    for throw in 0..100 {
        let dice = Array2::from_shape_fn((ROWS, 1), |(row, _)| ((throw * ROWS + row) as f32 * 0.618_034).fract());
        for ((row, _), &token) in sample(&logits, &dice)?.indexed_iter() {
            assert_eq!(token, sample_by_hand(raw.row(row), history.row(row), dice[[row, 0]]));
        }
    }
    println!("100 draws for each of {ROWS} rows match a plain loop");

    let before = Beams { scores: array![-1.0, -1.1, -4.0, -2.6, -2.2, -2.0], cache: cache_of(history.view()), history };
    let after = search(&before, &logits)?;
    let expected = (0..PROMPTS).flat_map(|prompt| search_by_hand(&before, &logits, prompt));
    for (row, (score, history)) in expected.enumerate() {
        assert!((after.scores[row] - score).abs() < 1e-4);
        assert_eq!(after.history.row(row), aview1(&history));
    }
    // The new token has not been through the model yet.
    assert_eq!(after.cache, cache_of(after.history.slice(s![.., ..-1])));
    println!("beams before:\n{:3}\nafter, each with its parent's cache:\n{:3}", before.history, after.history);
    Ok(())
}
