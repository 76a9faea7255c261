//! The one kind of pointer that crosses threads.

/// An address with no type, which any thread may hold.
///
/// It grants nothing. Whoever follows it does so in `unsafe` code, and says there why this thread may.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shared(*mut u8);

// SAFETY: no method reads or writes through the pointer, so safe code on another thread can only do arithmetic on it.
unsafe impl Send for Shared {}
// SAFETY: `&Shared` offers nothing but a copy, which is `Send`.
unsafe impl Sync for Shared {}

impl Shared {
    pub const NULL: Self = Self(core::ptr::null_mut());

    #[inline(always)]
    pub const fn new<T>(pointer: *const T) -> Self {
        Self(pointer.cast_mut().cast())
    }

    #[inline(always)]
    pub fn get<T>(self) -> *mut T {
        self.0.cast()
    }
}
