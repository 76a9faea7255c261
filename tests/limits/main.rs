//! Sizes and memory, under an allocator that counts and has a cap.

mod extremes;
mod heap;
mod memory;
