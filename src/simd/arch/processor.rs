//! What a processor says of its make and its caches. Only the speed of large writes depends on it.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Processor {
    /// The bytes of its largest cache, if it tells.
    pub shared_cache: Option<usize>,
    pub composing_pays: Composing,
}

/// When stores past the cache gain even though they take long turns with a loop that reads from memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(dead_code, reason = "not every target can ask its processor")]
pub(crate) enum Composing {
    #[default]
    Never,
    /// Where that loop reads fewer bytes than it writes.
    WhileWidening,
    Always,
}

impl Processor {
    /// It is asked only once, since a virtual machine takes microseconds to answer.
    #[cfg(all(feature = "std", target_arch = "x86_64", not(target_env = "sgx"), not(miri)))]
    pub fn this() -> Self {
        static THIS: std::sync::OnceLock<Processor> = std::sync::OnceLock::new();
        *THIS.get_or_init(|| {
            x86::describe(|leaf, subleaf| {
                #[allow(unused_unsafe, reason = "Rust 1.89 needs it")]
                // SAFETY: every such processor has the instruction, and it takes any leaf.
                let answer = unsafe { core::arch::x86_64::__cpuid_count(leaf, subleaf) };
                [answer.eax, answer.ebx, answer.ecx]
            })
        })
    }

    #[cfg(not(all(feature = "std", target_arch = "x86_64", not(target_env = "sgx"), not(miri))))]
    pub fn this() -> Self {
        Self::default()
    }
}

#[cfg(all(feature = "std", target_arch = "x86_64", not(target_env = "sgx"), not(miri)))]
mod x86 {
    use super::{Composing, Processor};

    /// The first three registers of an answer to `cpuid`.
    type Answer = [u32; 3];

    const VENDOR: u32 = 0;
    const SIGNATURE: u32 = 1;
    const CACHES: u32 = 4;
    const FEATURES: u32 = 7;
    const EXTENDED: u32 = 0x8000_0000;
    const AMD_CACHES: u32 = EXTENDED + 0x1d;
    const AMD: u32 = u32::from_le_bytes(*b"Auth");
    const ZEN_1_AND_2: u32 = 0x17;
    const ZEN_3_AND_4: u32 = 0x19;
    const ZEN_5: u32 = 0x1a;
    const AVX512: u32 = 1 << 16;
    const MOST_CACHES: u32 = 8;

    pub fn describe(cpuid: impl Fn(u32, u32) -> Answer) -> Processor {
        let is_amd = cpuid(VENDOR, 0)[1] == AMD;
        let leaf = if is_amd { AMD_CACHES } else { CACHES };
        let has_leaf = cpuid(leaf & EXTENDED, 0)[0] >= leaf;
        let caches = (0..MOST_CACHES).take_while(|_| has_leaf).map_while(|k| cache_bytes(cpuid(leaf, k)));
        let [signature, ..] = cpuid(SIGNATURE, 0);
        let family = ((signature >> 8) & 0xf) + ((signature >> 20) & 0xff);
        // Zen 2 has not been timed, nor has any other make. Zen 4 differs from Zen 3 in having AVX-512.
        let composing_pays = match family {
            ZEN_1_AND_2 | ZEN_5 if is_amd => Composing::Always,
            ZEN_3_AND_4 if is_amd && cpuid(FEATURES, 0)[1] & AVX512 == 0 => Composing::WhileWidening,
            _ => Composing::Never,
        };
        Processor { shared_cache: caches.max(), composing_pays }
    }

    /// `None` after the last cache.
    fn cache_bytes([kind, geometry, sets]: Answer) -> Option<usize> {
        let [ways, partitions, line] = [geometry >> 22, (geometry >> 12) & 0x3ff, geometry & 0xfff];
        let counts_less_one = [ways, partitions, line, sets];
        (kind & 0x1f != 0)
            .then(|| counts_less_one.iter().fold(1, |bytes, &count| (count as usize + 1).saturating_mul(bytes)))
    }

    #[test]
    fn the_largest_cache_and_the_family_are_read() {
        let mock = |vendor: u32, signature: u32, features: u32, last_leaf: u32| {
            describe(move |leaf, subleaf| match (leaf, subleaf) {
                (VENDOR | EXTENDED, _) => [leaf + last_leaf, vendor, 0],
                (SIGNATURE, _) => [signature, 0, 0],
                (FEATURES, _) => [0, features, 0],
                (CACHES | AMD_CACHES, 0) => [0x21, (7 << 22) | 63, 63],
                (CACHES | AMD_CACHES, 1) => [0x63, (15 << 22) | 63, 8191],
                _ => [0, u32::MAX, u32::MAX],
            })
        };
        let with_8_mb = |composing_pays| Processor { shared_cache: Some(8 << 20), composing_pays };
        assert_eq!(mock(AMD, 0x0080_0f12, 0, 0x1f), with_8_mb(Composing::Always));
        assert_eq!(mock(AMD, 0x00a0_0f11, 0, 0x1f), with_8_mb(Composing::WhileWidening));
        assert_eq!(mock(AMD, 0x00a1_0f11, AVX512, 0x1f), with_8_mb(Composing::Never));
        assert_eq!(mock(AMD, 0x00b0_0f21, AVX512, 0x1f), with_8_mb(Composing::Always));
        assert_eq!(mock(u32::from_le_bytes(*b"Genu"), 0x0005_0657, 0, 0x16), with_8_mb(Composing::Never));
        assert_eq!(mock(AMD, 0x0010_0f42, 0, 3), Processor::default());
    }
}
