//! The few facts about machines that several kernels rely on. No result depends on any of them.

pub const CACHE_LINE: usize = 64;
/// Bytes that one pass may touch and the next still find in the first-level cache.
pub const FIRST_CACHE: usize = 16 << 10;
/// The same for the second-level cache. It is also the size of a stage.
pub const SECOND_CACHE: usize = 256 << 10;
/// Bytes of a table beyond which a random row is seldom in a core's own caches.
pub const CORE_CACHES: usize = 1 << 20;
/// Bytes of an array beyond which it is seldom in any cache.
pub const SHARED_CACHE: usize = 8 << 20;

/// A threshold or the size of a block, which shrinks if [`is_shrunk`].
#[inline]
pub fn tuned(size: usize) -> usize {
    if is_shrunk() { size.isqrt() } else { size }
}

/// Whether tests have set `NDARRAY_OPS_GRAIN=1`, so that small cases reach every path and all work is shared.
#[inline]
pub fn is_shrunk() -> bool {
    #[cfg(feature = "std")]
    {
        static IS_SET: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
        *IS_SET.get_or_init(|| std::env::var_os("NDARRAY_OPS_GRAIN").is_some_and(|grain| grain == "1"))
    }
    #[cfg(not(feature = "std"))]
    false
}
