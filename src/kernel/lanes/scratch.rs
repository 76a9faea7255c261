//! Memory that a thread uses again for one batch after another.

use alloc::vec::Vec;

use bytemuck::{Pod, cast_slice_mut};

use crate::kernel::support::zeros;

/// The allocator refused some scratch.
#[derive(Debug, Default)]
pub(crate) struct NoMemory;

#[derive(Default)]
pub(crate) struct Scratch(Vec<u64>);

impl Scratch {
    /// So many slots, which hold anything.
    pub fn slots<T: Pod>(&mut self, len: usize) -> Result<&mut [T], NoMemory> {
        let bytes = len.checked_mul(size_of::<T>()).ok_or(NoMemory)?;
        if size_of_val(&self.0[..]) < bytes {
            // The old memory goes first.
            self.0 = Vec::new();
            self.0 = zeros(bytes.div_ceil(size_of::<u64>())).ok_or(NoMemory)?;
        }
        Ok(cast_slice_mut(&mut cast_slice_mut::<u64, u8>(&mut self.0)[..bytes]))
    }
}
