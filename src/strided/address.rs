//! The one kind of pointer that crosses threads.

/// An address with no type, which any thread may hold.
///
/// It grants nothing. Whoever follows it does so in `unsafe` code, and says there why this thread may.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Address(*mut u8);

// SAFETY: no method reads or writes through the pointer, so safe code on another thread can only do arithmetic on it.
unsafe impl Send for Address {}
// SAFETY: `&Address` offers nothing but a copy, which is `Send`.
unsafe impl Sync for Address {}

impl Address {
    pub const NULL: Self = Self(core::ptr::null_mut());

    #[inline(always)]
    pub const fn of<T>(pointer: *const T) -> Self {
        Self(pointer.cast_mut().cast())
    }

    #[inline(always)]
    pub fn get<T>(self) -> *mut T {
        self.0.cast()
    }

    /// The address so many `steps` of `pitch` bytes further on.
    #[inline(always)]
    pub fn step(self, steps: usize, pitch: isize) -> Self {
        Self(self.0.wrapping_offset(pitch.wrapping_mul(steps as isize)))
    }
}
